-- A space of two axes, whose queries are answered from indexes.
local Indexed = require("world.space.indexed")
local Space = require("world.space.space")
local in_id_order = require("world.values.body").in_id_order
local plain = require("world.values.copy")

---@class Plane: Indexed
local Plane = plain.shallow(Indexed)
Plane.__index = Plane

local EVERYONE = Indexed.EVERYONE

---@param shape table
---@return Plane
function Plane.new(shape)
  return setmetatable(Indexed.new(shape), Plane) --[[@as Plane]]
end

---Where else a point seems to be, from the far side of a wrapped edge that is within `radius` of it.
---@param value number
---@param radius number
---@param extent number
---@return number?
local function image(value, radius, extent)
  return value < radius and value + extent or value + radius >= extent and value - extent or nil
end

---@param point Point
---@param radius number
---@param kind? string
---@return Body[] others the living, in id order
function Plane:near(point, radius, kind)
  kind = kind or EVERYONE
  local members, cell = self.members[kind], point._cell
  local buckets = members and members.serving[radius] or self:buckets(kind, radius)
  if radius == 0 and cell and self.cells then return buckets:on(cell, point) end
  local found, x, y = {}, point.x + 0.0, point.y + 0.0
  if radius >= self.widest then
    local everyone = {}
    buckets:gather(everyone, x, y, self.width + self.height, point)
    for _, other in ipairs(everyone) do
      if self.distance(point, other) <= radius then found[#found + 1] = other end
    end
    return in_id_order(found)
  end
  buckets:gather(found, x, y, radius, point)
  if self.boundary == "wrap" then
    local far_x, far_y = image(x, radius, self.width), image(y, radius, self.height)
    if far_x then buckets:gather(found, far_x, y, radius, point) end
    if far_y then buckets:gather(found, x, far_y, radius, point) end
    if far_x and far_y then buckets:gather(found, far_x, far_y, radius, point) end
  end
  return found[2] and in_id_order(found) or found
end

---@param point Point
---@param radius number
---@param kind? string
---@return integer
function Plane:count(point, radius, kind)
  local members, cell = self.members[kind or EVERYONE], point._cell
  local census = cell and (members and members.censuses[radius] or self:census(kind or EVERYONE, radius))
  if not census then return #self:near(point, radius, kind) end
  local count = census.counts[cell] or 0
  return point.alive and (point.kind == kind or not kind) and count - 1 or count
end

---@param me Body
---@param radius number
---@param first? string
---@param second? string
---@return integer count, number dx, number dy, number first_sum, number second_sum
function Plane:survey(me, radius, first, second)
  if self.length or radius >= self.widest then return Space.survey(self, me, radius, first, second) end
  local members, x, y = self.members[me.kind], me.x + 0.0, me.y + 0.0
  local buckets = members and members.serving[radius] or self:buckets(me.kind, radius)
  local key_a, key_b = first or "id", second or "id"
  local count, dx, dy, a, b = buckets:total(x, y, radius, me, key_a, key_b)
  if self.boundary == "wrap" then
    local far_x, far_y = image(x, radius, self.width), image(y, radius, self.height)
    for side = far_x and 1 or 2, far_x and far_y and 3 or far_y and 2 or 1 do
      local more, more_x, more_y, more_a, more_b =
        buckets:total(side ~= 2 and far_x or x, side ~= 1 and far_y or y, radius, me, key_a, key_b)
      count, dx, dy, a, b = count + more, dx + more_x, dy + more_y, a + more_a, b + more_b
    end
  end
  return count, dx, dy, first and a or 0.0, second and b or 0.0
end

---@return table<integer, integer>
---@protected
function Plane:occupancy() return self:census(EVERYONE, 0).counts end

return Plane
