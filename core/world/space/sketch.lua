-- The cells round a body, for a map in text. A space of more than two axes shows the slice that the body stands in.
local ceil, floor, max, min = math.ceil, math.floor, math.max, math.min

---@class Sketch
---@field left integer
---@field top integer
---@field rows string[][]
---@field bodies Body[] those that may lie on it
---@field draw fun(at: Point, glyph: string) does nothing for a location that is off it

---@param space Cartesian
---@param centre Body
---@param size { width: integer, height: integer } the most cells to draw
---@param paint fun(x: integer, y: integer): string the ground
---@return Sketch
return function(space, centre, size, paint)
  local across, down = ceil(space.width or 1), ceil(space.height or 1)
  local width, height = min(size.width, across), min(size.height, down)
  local left = max(0, min(floor(centre.x) - floor(width / 2), across - width))
  local top = max(0, min(floor(centre.y or 0) - floor(height / 2), down - height))
  local rows = {}
  for row = 1, height do
    rows[row] = {}
    for column = 1, width do
      local x, y = left + column - 1, top + row - 1
      rows[row][column] = space.walls and space.walls[y * across + x] and "#" or paint(x, y)
    end
  end

  local function draw(point, glyph)
    for i = 3, #space.axes do
      if floor(point[space.axes[i]]) ~= floor(centre[space.axes[i]]) then return end
    end
    local row, column = rows[min(floor(point.y or 0), down - 1) - top + 1], min(floor(point.x), across - 1) - left + 1
    if row and row[column] then row[column] = glyph end
  end
  return { left = left, top = top, rows = rows, bodies = space:near(centre, width + height), draw = draw }
end
