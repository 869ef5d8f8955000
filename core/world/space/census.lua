-- For every cell of a grid, how many bodies are within one radius of it. A move pays for two neighbourhoods, and a
-- count then costs one look-up, which wins wherever bodies count more often than they move.
local floor = math.floor

---@class Census
---@field counts table<integer, integer> by cell
---@field private plane Plane
---@field private reach integer
---@field private dx integer[] the neighbourhood, as steps east
---@field private dy integer[] and south
---@field private shifts integer[] and in cell numbers, which hold away from the edges
local Census = {}
Census.__index = Census

-- Up to this size the counts start as zeros, which makes them an array; a larger grid is mostly empty.
local MOST_FILLED = 262144

---@param plane Plane
---@param radius number
---@return Census
function Census.new(plane, radius)
  local reach, origin = floor(radius), { x = 0, y = 0 }
  local census = { plane = plane, reach = reach, counts = {}, dx = {}, dy = {}, shifts = {} }
  for dy = -reach, reach do
    for dx = -reach, reach do
      if plane.distance(origin, { x = dx, y = dy }) <= radius then
        local i = #census.shifts + 1
        census.dx[i], census.dy[i], census.shifts[i] = dx, dy, dy * plane.width + dx
      end
    end
  end
  local counts = census.counts
  for cell = 0, plane.cells <= MOST_FILLED and plane.cells - 1 or -1 do
    counts[cell] = 0
  end
  return setmetatable(census, Census)
end

---@param x integer
---@param y integer
---@param change integer
---@private
function Census:add(x, y, change)
  local counts, shifts, reach, plane = self.counts, self.shifts, self.reach, self.plane
  local width, height = plane.width, plane.height
  if x >= reach and y >= reach and x + reach < width and y + reach < height then
    local centre = y * width + x
    for i = 1, #shifts do
      local cell = centre + shifts[i]
      counts[cell] = (counts[cell] or 0) + change
    end
    return
  end
  local dx, dy, wraps = self.dx, self.dy, plane.boundary == "wrap"
  for i = 1, #shifts do
    local column, row = x + dx[i], y + dy[i]
    if wraps or column >= 0 and row >= 0 and column < width and row < height then
      local cell = row % height * width + column % width
      counts[cell] = (counts[cell] or 0) + change
    end
  end
end

---@param body Body
---@param old_x? integer where it was counted, if it was
---@param old_y? integer
function Census:update(body, old_x, old_y)
  if old_x and old_y then self:add(old_x, old_y, -1) end
  if body.alive then self:add(body.x, body.y, 1) end
end

return Census
