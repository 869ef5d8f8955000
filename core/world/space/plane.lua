-- A space of two axes, whose queries are answered from indexes. Each index is built when a query first needs it, so a
-- kind that no one looks for costs nothing to move. None of them is saved.
local Buckets = require("world.space.buckets")
local Cartesian = require("world.space.cartesian")
local Census = require("world.space.census")
local copy = require("world.values.copy")
local geometry = require("world.space.geometry")
local in_id_order = require("world.values.body").in_id_order
local is_shut_corner = require("world.space.walls").is_shut_corner

local floor = math.floor

---@class Plane: Cartesian
---@field width number
---@field height number
---@field length? fun(dx: number, dy: number): number unless the metric is Euclidean
---@field protected members table<string, Members> by kind, and for EVERYONE
---@field protected least_side number of a bucket
---@field protected widest number the radius from which a query would meet itself round a wrapped edge
local Plane = copy.shallow(Cartesian)
Plane.__index = Plane

---@class Members
---@field indexes (Buckets|Census)[] all that a move of one of them must update
---@field buckets table<number, Buckets> by side
---@field serving table<number, Buckets> by radius
---@field censuses table<number, Census> by radius
---@field census_count integer

local EVERYONE = "*"

local MOST_CENSUSES, WIDEST_CENSUS, TRIES = 4, 6, 12

---@param shape table
---@return Plane
function Plane.new(shape)
  local plane = Cartesian.new(shape) --[[@as table]]
  local add = geometry.METRICS[plane.metric].add
  if plane.metric ~= "euclidean" then plane.length = function(dx, dy) return add(add(0, dx), dy) end end
  plane.least_side = plane.cells and 4 or 1 / 1048576
  while not plane.cells and plane.least_side * 32 < math.max(plane.width, plane.height) do
    plane.least_side = plane.least_side * 2
  end
  plane.widest = plane.boundary == "wrap" and math.min(plane.width, plane.height) / 2 or math.huge
  return setmetatable(plane, Plane)
end

---@param kind string
---@return Members
---@protected
function Plane:members_of(kind)
  local members = self.members[kind]
  if members then return members end
  members = { indexes = {}, buckets = {}, serving = {}, censuses = {}, census_count = 0 }
  for i, index in ipairs(kind ~= EVERYONE and self:members_of(EVERYONE).indexes or {}) do
    members.indexes[i] = index
  end
  self.members[kind] = members
  return members
end

---@param kind string
---@param index Buckets|Census
---@return any index
---@protected
function Plane:adopt(kind, index)
  for name, members in next, self.members do
    if kind == EVERYONE or kind == name then members.indexes[#members.indexes + 1] = index end
  end
  for _, each in ipairs(self.kinds) do
    for _, body in ipairs((kind == EVERYONE or kind == each.name) and each.bodies or {}) do
      index:update(body)
    end
  end
  return index
end

---@param kind string
---@param radius number
---@return Buckets
---@protected
function Plane:buckets(kind, radius)
  local members = self:members_of(kind)
  local side = radius < 1 and self.cells and 1 or self.least_side
  while side * 1.5 < radius and side < self.width do
    side = side * 2
  end
  members.buckets[side] = members.buckets[side] or self:adopt(kind, Buckets.new(self, side))
  -- A radius that is worked out afresh for each query would fill the table.
  if floor(radius * 2) == radius * 2 then members.serving[radius] = members.buckets[side] end
  return members.buckets[side]
end

---@param kind string
---@param radius number
---@return Census?
---@protected
function Plane:census(kind, radius)
  local members = self:members_of(kind)
  local is_worthwhile = radius == 0 or radius > 0 and radius <= WIDEST_CENSUS and members.census_count < MOST_CENSUSES
  if not members.censuses[radius] and self.cells and is_worthwhile and radius < self.widest then
    members.censuses[radius], members.census_count =
      self:adopt(kind, Census.new(self, radius)), members.census_count + 1
  end
  return members.censuses[radius]
end

---@param point Point
---@return number
function Plane:cell_of(point) return point.y * self.width + point.x end

---@param cell integer
---@return Point
function Plane:point_of(cell) return { x = cell % self.width, y = floor(cell / self.width) } end

---@param x number
---@param y number
---@return boolean
function Plane:contains(x, y)
  if self.cells and not self.walls then return x >= 0 and y >= 0 and x < self.width and y < self.height end
  return self:holds({ x = x, y = y })
end

---@param body Body
---@param target Point
function Plane:approach(body, target)
  if self.boundary == "wrap" or self.corners then return Cartesian.approach(self, body, target) end
  local dx, dy = target.x - body.x, target.y - body.y
  return self:place(
    body,
    body.x + (dx > 1 and 1 or dx < -1 and -1 or dx),
    body.y + (dy > 1 and 1 or dy < -1 and -1 or dy)
  )
end

---@param body Body
---@param uniform fun(): number
function Plane:enter(body, uniform)
  local x, y, width = body.x, body.y, self.width
  local is_open_grid = self.cells and not self.walls
  local column = is_open_grid and floor(x or uniform() * width)
  local row = is_open_grid and floor(y or uniform() * self.height)
  if
    column
    and row
    and column == (x or column)
    and row == (y or row)
    and column >= 0
    and row >= 0
    and column < width
    and row < self.height
  then
    body.x, body.y, body._cell = column, row, row * width + column
  else
    self:settle(body, uniform)
  end
  if not body.alive then return end
  local members = self.members[body.kind] or self:members_of(body.kind)
  local indexes = members.indexes
  for i = 1, #indexes do
    indexes[i]:update(body)
  end
end

---@param body Body no longer alive
function Plane:remove(body)
  local indexes = self.members[body.kind].indexes
  for i = 1, #indexes do
    indexes[i]:update(body, body.x, body.y)
  end
end

---@param body Body
---@param x number inside the space, as is y
---@param y number
---@protected
function Plane:put(body, x, y)
  local cell, walls, old_x, old_y = y * self.width + x, self.walls, body.x, body.y
  if walls and walls[cell] then return end
  body.x, body.y, body._cell = x, y, cell
  if not body.alive then return end
  local indexes = self.members[body.kind].indexes
  for i = 1, #indexes do
    indexes[i]:update(body, old_x, old_y)
  end
end

---@param body Body
---@param x number
---@param y? number
function Plane:place(body, x, y)
  y = y or body.y
  if not (x >= 0 and y >= 0 and x < self.width and y < self.height) then
    return self:put(body, self:bounded(1, x, body.x), self:bounded(2, y, body.y))
  end
  if self.cells then return self:put(body, floor(x), floor(y)) end
  return self:put(body, x + 0.0, y + 0.0)
end

---@param body Body
---@param point Point
function Plane:place_at(body, point) return self:place(body, point.x, point.y) end

---@param body Body
---@param dx number
---@param dy? number
function Plane:move(body, dx, dy)
  dy = dy or 0
  local x, y = body.x + dx, body.y + dy
  -- A single step has nothing to cross but a corner.
  local may_cross = self.walls and (self.corners or dx < -1 or dx > 1 or dy < -1 or dy > 1)
  if may_cross and self:is_walled_off(body, x, y) then return end
  return self:place(body, x, y)
end

---@param body Body
---@param generator Generator
function Plane:wander(body, generator)
  local moves, width, walls, old_x, old_y = self.moves, self.width, self.walls, body.x, body.y
  -- Drawing again at an edge keeps the open moves equally likely, without listing them.
  local tries = self.cells and TRIES or 0
  while tries > 0 do
    local delta = moves[generator.below(#moves) + 1].delta
    local x, y = old_x + delta[1], old_y + delta[2]
    if x >= 0 and y >= 0 and x < width and y < self.height then
      local cell = y * width + x
      if not (walls and (walls[cell] or self.corners and is_shut_corner(self, old_x, old_y, x, y))) then
        -- This is `put`, written out for the commonest move of all.
        body.x, body.y, body._cell = x, y, cell
        local indexes = self.members[body.kind].indexes
        if not (indexes[1] and body.alive) then return end
        for i = 1, #indexes do
          indexes[i]:update(body, old_x, old_y)
        end
        return
      end
    elseif self.boundary ~= "clamp" and self.boundary ~= "sticky" then
      local destination, obstructed = self:step_from(body, delta)
      if not obstructed then return self:place_at(body, destination) end
    end
    tries = tries - 1
  end
  return Cartesian.wander(self, body, generator)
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
  if self.length or radius >= self.widest then return Cartesian.survey(self, me, radius, first, second) end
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
