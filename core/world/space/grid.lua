-- A square grid whose edges clamp, with bodies indexed in buckets of cells.
local expect = require("world.expect")
local faults = require("sandbox.faults")

local floor, sqrt, format = math.floor, math.sqrt, string.format

---@class Grid
---@field width integer
---@field height integer
---@field private across integer buckets in a row
---@field private buckets table<integer, Body[]>
local Grid = { type = "grid" }
Grid.__index = Grid

local BUCKET = 4
local MOST_CELLS = 16000000

---@param declaration any
---@param place Place
---@return Grid
function Grid.new(declaration, place)
  expect.keys("space", declaration, { type = "string", width = "count", height = "count" }, place)
  if declaration.width * 1.0 * declaration.height > MOST_CELLS then
    faults.raise(format("a grid has at most %d cells. Make it smaller", MOST_CELLS), place, "width")
  end
  local width, height = floor(declaration.width), floor(declaration.height)
  local grid = { width = width, height = height, across = floor(width / BUCKET) + 1, buckets = {} }
  grid.text = format("%d by %d", width, height)
  return setmetatable(grid, Grid)
end

---@param x number
---@param y number
---@return boolean
function Grid:contains(x, y) return x >= 0 and y >= 0 and x < self.width and y < self.height end

---@param a Point
---@param b Point
---@return number
function Grid.distance(a, b)
  local dx, dy = a.x - b.x + 0.0, a.y - b.y + 0.0
  return sqrt(dx * dx + dy * dy)
end

---@param body Body
function Grid:remove(body)
  local bucket = self.buckets[body._bucket]
  body._bucket = nil
  for i = 1, bucket and #bucket or 0 do
    if bucket[i] == body then
      bucket[i] = bucket[#bucket]
      bucket[#bucket] = nil
      return
    end
  end
end

---Stands a body on the cell nearest to x, y.
---@param body Body
---@param x number
---@param y number
function Grid:place(body, x, y)
  x = x < 0 and 0 or x >= self.width and self.width - 1 or floor(x)
  y = y < 0 and 0 or y >= self.height and self.height - 1 or floor(y)
  body.x, body.y, body._cell = x, y, y * self.width + x
  local index = floor(y / BUCKET) * self.across + floor(x / BUCKET) + 1
  if index == body._bucket or not body.alive then return end
  if body._bucket then self:remove(body) end
  local bucket = self.buckets[index] or {}
  self.buckets[index], bucket[#bucket + 1], body._bucket = bucket, body, index
end

---Takes in a body, on a random cell if it names none.
---@param body Body
---@param uniform fun(): number
function Grid:enter(body, uniform)
  local x = body.x or floor(uniform() * self.width)
  local y = body.y or floor(uniform() * self.height)
  if not self:contains(x, y) then
    local where = expect.show(x) .. ", " .. expect.show(y)
    faults.raise(where .. " is outside the grid of " .. self.text .. ", whose cells count from 0")
  end
  body._bucket = nil
  self:place(body, x, y)
end

---Whether `x` or `y` was assigned directly, which leaves the index behind.
---@param body Body
---@return boolean
function Grid:has_lost(body) return body._cell ~= body.y * self.width + body.x end

local function by_id(a, b) return a.id < b.id end

---The living bodies within `radius` of a point, other than the point itself. They come in id order,
---so that the order owes nothing to how the index was filled.
---@param point Point
---@param radius number
---@param kind? string
---@return Body[]
function Grid:near(point, radius, kind)
  local x, y, buckets, across = point.x, point.y, self.buckets, self.across
  local left, right, top, bottom = x - radius, x + radius, y - radius, y + radius
  left, right = left < 0 and 0 or floor(left / BUCKET), floor((right < self.width and right or self.width) / BUCKET)
  top, bottom = top < 0 and 0 or floor(top / BUCKET), floor((bottom < self.height and bottom or self.height) / BUCKET)
  local found, count, limit, in_order = {}, 0, radius * 1.0 * radius, true
  for row = top, bottom do
    for index = row * across + left + 1, row * across + right + 1 do
      local bucket = buckets[index]
      for i = 1, bucket and #bucket or 0 do
        local other = bucket[i]
        local dx, dy = other.x - x + 0.0, other.y - y + 0.0
        if dx * dx + dy * dy <= limit and other ~= point and (not kind or other.kind == kind) then
          if count > 0 and found[count].id > other.id then in_order = false end
          count = count + 1
          found[count] = other
        end
      end
    end
  end
  if not in_order then table.sort(found, by_id) end
  return found
end

return Grid
