-- Takes what a move or an interaction costs from a body's meters.

---@alias Charges { name: string, amount: number, min: number, max: number }[]

---@param me Body
---@param charges Charges
return function(me, charges)
  for i = 1, #charges do
    local charge = charges[i]
    local name = charge.name
    local value = me[name] - charge.amount
    if value < charge.min then
      value = charge.min
    elseif value > charge.max then
      value = charge.max
    end
    me[name] = value
  end
end
