-- What a map's walls stop: one rule for moves, for lines of sight and for a field's neighbours.
local abs, ceil, floor, max, next = math.abs, math.ceil, math.floor, math.max, next

local walls = {}

---Where two walls meet at a corner with floor on both sides, each by the north-west cell of the four round it.
---@param space Shape
---@return table<integer, true>? corners nil if the map has none, as most do, so that nothing need look
function walls.corners(space)
  local is_wall, width, height, corners = space.walls or {}, space.width, space.height, {}
  local wraps = space.boundary == "wrap"
  for cell in next, is_wall do
    local x, y = cell % width, floor(cell / width)
    for dx = -1, 1, 2 do
      local row, below, beside = y * width, (y + 1) % height * width, (x + dx) % width
      local meets = is_wall[below + beside] and (wraps or beside == x + dx and y + 1 < height)
      if meets and not is_wall[row + beside] and not is_wall[below + x] then
        corners[row + (dx < 0 and beside or x)] = true
      end
    end
  end
  return next(corners) and corners or nil
end

---The same as `walls.corners`, from those that there were before one cell changed.
---@param space Shape its corners are changed in place
---@param cell integer
---@return table<integer, true>? corners
function walls.corners_after(space, cell)
  local is_wall, width, height, corners = space.walls or {}, space.width, space.height, space.corners or {}
  local wraps = space.boundary == "wrap"
  for x = cell % width - 1, cell % width do
    for y = floor(cell / width) - 1, floor(cell / width) do
      if wraps or x >= 0 and y >= 0 and x + 1 < width and y + 1 < height then
        local above, below, left, right = y % height * width, (y + 1) % height * width, x % width, (x + 1) % width
        local falling, rising = is_wall[above + left], is_wall[above + right]
        local is_shut = falling ~= rising and falling == is_wall[below + right] and rising == is_wall[below + left]
        corners[above + left] = is_shut or nil
      end
    end
  end
  return next(corners) and corners or nil
end

---Whether the step between two neighbouring cells goes between walls that meet at a corner. Either cell may lie
---beyond a wrapped edge.
---@param space Shape
---@param x integer
---@param y integer
---@param to_x integer
---@param to_y integer
---@return boolean
local function is_shut_corner(space, x, y, to_x, to_y)
  local corners = space.corners
  if not corners or x == to_x or y == to_y then return false end
  return corners[(y < to_y and y or to_y) % space.height * space.width + (x < to_x and x or to_x) % space.width] == true
end
walls.is_shut_corner = is_shut_corner

---Whether a straight line crosses no wall, and no corner where two meet. Its ends may be walls. Where it runs between
---two cells, either will do, which makes the answer the same from both ends.
---@param space Shape
---@param from Point
---@param dx number
---@param dy number
---@return boolean
function walls.is_clear(space, from, dx, dy)
  local is_wall, corners, width, height = space.walls or {}, space.corners, space.width, space.height
  local steps = max(abs(dx), abs(dy))
  local last_x, last_y = from.x, from.y
  for step = 1, steps - 1 do
    local exact_x, exact_y = from.x + dx * step / steps, from.y + dy * step / steps
    local x, y = floor(exact_x + 0.5), floor(exact_y + 0.5)
    if is_wall[y % height * width + x % width] then
      -- A step to or from one of the two passes the other, so if both are open, neither is behind a corner.
      x, y = ceil(exact_x - 0.5), ceil(exact_y - 0.5)
      if is_wall[y % height * width + x % width] then return false end
    end
    if corners and is_shut_corner(space, last_x, last_y, x, y) then return false end
    last_x, last_y = x, y
  end
  return not (corners and is_shut_corner(space, last_x, last_y, from.x + dx, from.y + dy))
end

return walls
