-- Lines of sight on a map whose walls are opaque.
local walls = require("world.space.walls")

local sight = {}

---Whether no wall stands between two cells, the short way round.
---@param space Space
---@param from Point
---@param to Point
---@return boolean
function sight.is_clear(space, from, to)
  local gaps = space:offset(from, to)
  return walls.is_clear(space, from, gaps[1], gaps[2])
end

---@param space Space
---@param point Point
---@param bodies Body[]
---@return Body[] those that no wall hides from the point
function sight.unhidden(space, point, bodies)
  local seen = {}
  for _, body in ipairs(bodies) do
    if sight.is_clear(space, point, body) then seen[#seen + 1] = body end
  end
  return seen
end

return sight
