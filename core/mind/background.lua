-- Who a body is.

---@type Slot[]
local slots = {
  { name = "name", text = function(_, _, _, reading) return reading.name end },
  { name = "persona", part = "background", text = function(_, _, _, reading) return reading.persona end },
}

return { slots = slots }
