-- Lines of sight on a map whose walls are opaque.
local abs, ceil, floor, max = math.abs, math.ceil, math.floor, math.max

local sight = {}

---Whether no wall stands between two cells. A line that runs between two others needs only one of them open, which
---makes the answer the same from either end.
---@param space Space
---@param from Point
---@param to Point
---@return boolean
function sight.is_clear(space, from, to)
  local walls, width, height, gaps = space.walls or {}, space.width, space.height, space:offset(from, to)
  local steps = max(abs(gaps[1]), abs(gaps[2]))
  for step = 1, steps - 1 do
    local x, y = from.x + gaps[1] * step / steps, from.y + gaps[2] * step / steps
    local one = floor(y + 0.5) % height * width + floor(x + 0.5) % width
    local other = ceil(y - 0.5) % height * width + ceil(x - 0.5) % width
    if walls[one] and walls[other] then return false end
  end
  return true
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
