-- The geometry of carrying a run into a space that has grown, shrunk or gained walls.
local copy = require("world.values.copy")

local floor, max, min = math.floor, math.max, math.min

local resize = {}

local ENOUGH_ROOM = 400
local NUMBER = "%d[%d.e+-]*"

---@param text string of a space
---@return string form the same for spaces that differ only in size
function resize.form_of(text) return (string.gsub(text, NUMBER, "N")) end

---@param space Shape a grid
---@param old_text string of the grid that it was
---@param offset? number[] how far all that was in that has moved
---@return fun(cell: integer): integer? new_cell nothing for one that is now outside
function resize.cell_mapper(space, old_text, offset)
  local old_size = {}
  string.gsub(old_text, NUMBER, function(extent) old_size[#old_size + 1] = floor(tonumber(extent) or 0) end)
  return function(cell)
    local new, stride = 0, 1
    for i = 1, #old_size do
      local value = cell % old_size[i] + (offset and offset[i] or 0)
      if not space:spans(i, value) then return nil end
      new, stride, cell = new + value * stride, stride * space.size[i], floor(cell / old_size[i])
    end
    return new
  end
end

---@param space Shape
---@param point Point
---@return boolean
function resize.is_inside(space, point)
  for i, axis in ipairs(space.axes) do
    if not space:spans(i, point[axis]) then return false end
  end
  return true
end

---@param space Shape
---@param start Point
---@return integer cells that can be walked to, up to a number that is enough
local function room_round(space, start)
  local queue, seen = { start }, { [space:cell_of(start)] = true }
  for _, point in ipairs(queue) do
    if queue[ENOUGH_ROOM] then return ENOUGH_ROOM end
    for _, exit in ipairs(space:exits(point)) do
      local cell = space:cell_of(exit.to)
      if not seen[cell] then
        seen[cell], queue[#queue + 1] = true, exit.to
      end
    end
  end
  return #queue
end

---The nearest point where a body can stand. Of several, it is the one with most room, so that none is walled in.
---@param space Shape
---@param from Point
---@return Point?
function resize.nearest_open(space, from)
  local centre = {}
  for i, axis in ipairs(space.axes) do
    local last = space.cells and space.size[i] - 1 or space.size[i] * (space.boundary == "wrap" and 0.999 or 1)
    centre[axis] = space:spans(i, from[axis]) and from[axis] or max(0, min(last, from[axis]))
  end
  if space:holds(centre) then return centre end
  for steps = 1, space.width + space.height do
    local best, most_room = nil, 0
    for dy = -steps, steps do
      local dx = steps - math.abs(dy)
      for x = centre.x - dx, centre.x + dx, max(1, 2 * dx) do
        local point = copy.shallow(centre)
        point.x, point.y = x, centre.y + dy
        local room = most_room < ENOUGH_ROOM and space:holds(point) and room_round(space, point) or 0
        if room > most_room then
          best, most_room = point, room
        end
      end
    end
    if best then return best end
  end
end

return resize
