-- Bodies on a plane, filed in square buckets. Each bucket is kept in id order, so that neither a list of neighbours
-- nor a sum over them depends on how the bodies came to be where they are.
local ROUND_UP = require("world.space.geometry").ROUND_UP

local floor = math.floor

---@class Buckets
---@field private lists table<integer, Body[]>
---@field private home table<Body, Body[]>
---@field private scale number buckets to a unit of length; a power of two, so that scaling is exact
---@field private across integer
---@field private down integer
---@field private by_cell boolean
---@field private length? fun(dx: number, dy: number): number unless the metric is Euclidean
local Buckets = {}
Buckets.__index = Buckets

---@param plane Plane
---@param side number a power of two
---@return Buckets
function Buckets.new(plane, side)
  local by_cell = side == 1 and plane.cells ~= nil
  return setmetatable({
    lists = {},
    home = {},
    scale = 1 / side,
    across = by_cell and plane.width or floor(plane.width / side) + 1,
    down = floor(plane.height / side) + 1,
    by_cell = by_cell,
    length = plane.length,
  }, Buckets)
end

---Files a body where it now stands, or drops it if it has died.
---@param body Body
---@param _x? number where it stood, which a census needs and buckets do not
---@param _y? number
function Buckets:update(body, _x, _y)
  local home = self.home
  local list, old = nil, home[body]
  if body.alive then
    local key = self.by_cell and body._cell or floor(body.y * self.scale) * self.across + floor(body.x * self.scale)
    list = self.lists[key]
    if not list then
      list = { nil }
      self.lists[key] = list
    end
    if list == old then return end
    local at = #list
    while at > 0 and list[at].id > body.id do
      -- In two statements, since Luerl would change `at` before it used it as the key.
      list[at + 1] = list[at]
      at = at - 1
    end
    list[at + 1] = body
  end
  home[body] = list
  if not old then return end
  local at = #old
  local carried = old[at]
  old[at] = nil
  while carried ~= body do
    at = at - 1
    carried, old[at] = old[at], carried
  end
end

---The bodies on a cell, where each cell is a bucket.
---@param cell integer
---@param except any
---@return Body[]
function Buckets:on(cell, except)
  local here = self.lists[cell]
  if not here or not here[1] then return {} end
  -- Made with room for one, since growing a list costs more than making it.
  local found, count = { nil }, 0
  for i = 1, #here do
    if here[i] ~= except then
      count = count + 1
      found[count] = here[i]
    end
  end
  return found
end

---@param x number
---@param y number
---@param radius number
---@return integer left, integer right, integer top, integer bottom the last two as the keys that start their rows
---@private
function Buckets:box(x, y, radius)
  local scale, across, down = self.scale, self.across, self.down
  local left, right, top, bottom =
    (x - radius) * scale, (x + radius) * scale, (y - radius) * scale, (y + radius) * scale
  return left < 0 and 0 or floor(left),
    right < across and floor(right) or across - 1,
    top < 0 and 0 or floor(top) * across,
    (bottom < down and floor(bottom) or down) * across
end

---Appends the bodies within `radius` of x, y.
---@param found Body[]
---@param x number
---@param y number
---@param radius number
---@param except any
function Buckets:gather(found, x, y, radius, except)
  local left, right, top, bottom = self:box(x, y, radius)
  local lists, length, limit, count = self.lists, self.length, radius * ROUND_UP * radius, #found
  for row = top, bottom, self.across do
    for key = row + left, row + right do
      local list = lists[key]
      for i = 1, list and #list or 0 do
        local other = list[i]
        local dx, dy = other.x - x, other.y - y
        if (length and length(dx, dy) <= radius or not length and dx * dx + dy * dy <= limit) and other ~= except then
          count = count + 1
          found[count] = other
        end
      end
    end
  end
end

---Sums over the bodies within `radius` of x, y, by the Euclidean metric, without making a list of them.
---@param x number
---@param y number
---@param radius number
---@param me Body left out
---@param first string
---@param second string
---@return integer count, number dx, number dy, number first_sum, number second_sum
function Buckets:total(x, y, radius, me, first, second)
  local left, right, top, bottom = self:box(x, y, radius)
  local lists, limit, count, sum_x, sum_y, a, b = self.lists, radius * ROUND_UP * radius, 0, 0.0, 0.0, 0.0, 0.0
  for row = top, bottom, self.across do
    for key = row + left, row + right do
      local list = lists[key]
      if list then
        for i = 1, #list do
          local other = list[i]
          local dx, dy = other.x - x, other.y - y
          if dx * dx + dy * dy <= limit and other ~= me then
            count, sum_x, sum_y, a, b = count + 1, sum_x + dx, sum_y + dy, a + other[first], b + other[second]
          end
        end
      end
    end
  end
  return count, sum_x, sum_y, a, b
end

return Buckets
