-- A grid or a continuous space with any number of axes. Its queries look at every body; `Plane` indexes them.
local expect = require("world.expect")
local faults = require("sandbox.faults")
local geometry = require("world.space.geometry")
local numbers = require("numbers")

local concat, floor, unpack = table.concat, math.floor, table.unpack or unpack

---@class Point The axes are x, y and z, and then x4, x5 and so on.
---@field x number
---@field y number
---@field [string] any

---@class Space
---@field type "grid"|"continuous"|"aspatial"
---@field size number[]
---@field axes string[]
---@field width? number
---@field height? number
---@field text string the space in words
---@field boundary string
---@field metric string
---@field reach number how near a thing must be to be underfoot
---@field moves Move[]
---@field cells? integer how many a grid has
---@field walls? table<integer, true>
---@field places? table<string, Point[]>
---@field is_one_room? boolean
---@field distance fun(a: Point, b: Point): number
---@field protected present Body[] in id order
local Space = {}
Space.__index = Space

local AXES = { "x", "y", "z" }
local TRIES = 32

---@param space table the space's checked declaration
---@return Space
function Space.new(space)
  local extents, cells = {}, 1
  space.axes, space.present = {}, {}
  for i, extent in ipairs(space.size) do
    space.axes[i], extents[i] = AXES[i] or string.format("x%d", i), numbers.text(extent)
    if space.type == "grid" then cells = cells * extent end
  end
  space.width, space.height, space.cells = space.size[1], space.size[2], space.type == "grid" and cells or nil
  space.text = concat(extents, " by ") .. (space.cells and "" or ", continuous")
  space.distance = geometry.ruler(space, space.metric)
  return setmetatable(space, Space)
end

---On a grid, the number of a point's cell, from 0. Elsewhere, just a number that changes when the point does.
---@param point Point
---@return number
function Space:cell_of(point)
  local cell = 0
  for i = #self.axes, 1, -1 do
    cell = cell * (self.cells and self.size[i] or 3) + point[self.axes[i]]
  end
  return cell
end

---@param cell integer
---@return Point
function Space:point_of(cell)
  local point, size = {}, self.size
  for i = 1, #size do
    point[self.axes[i]], cell = cell % size[i], floor(cell / size[i])
  end
  return point
end

---@param point Point
---@return number[]
function Space:coordinates(point)
  local list = {}
  for i, axis in ipairs(self.axes) do
    list[i] = point[axis]
  end
  return list
end

---@param point Point
---@return string
function Space:written(point)
  local list = {}
  for i, axis in ipairs(self.axes) do
    list[i] = numbers.text(point[axis], self.cells and 14 or 3)
  end
  return concat(list, ",")
end

---A point from `{ 2, 3 }` or `{ x = 2, y = 3 }`. Axes that are left out are 0.
---@param written table
---@return Point
function Space:point(written)
  local point = {}
  for i, axis in ipairs(self.axes) do
    point[axis] = written[axis] or written[i] or 0
  end
  return point
end

---@param i integer an axis
---@param value number
---@return boolean
function Space:spans(i, value)
  return value >= 0 and (value < self.size[i] or value == self.size[i] and not self.cells and self.boundary ~= "wrap")
end

---Whether a body could stand at a point.
---@param point Point
---@return boolean
function Space:holds(point)
  for i, axis in ipairs(self.axes) do
    if not self:spans(i, point[axis]) then return false end
  end
  return not (self.walls and self.walls[floor(point.y) * self.width + floor(point.x)])
end

---@param ... number a coordinate for each axis
---@return boolean
function Space:contains(...) return self:holds(self:point({ ... })) end

---As `point`, but refusing one where no body could stand.
---@param written table
---@param place? Place
---@return Point
function Space:checked_point(written, place)
  local point = self:point(written)
  for _, axis in ipairs(self.axes) do
    expect.value(axis, point[axis], self.cells and "integer" or "number", place)
    point[axis] = self.cells and floor(point[axis]) or point[axis] + 0.0
  end
  if written[#self.axes + 1] or not self:holds(point) then
    local where = concat(expect.shown(written[1] and written or self:coordinates(point)), ", ")
    local what = self.cells and "the grid of " .. self.text .. ", whose cells count from 0"
      or "the space of " .. self.text
    faults.raise(where .. " is " .. (self.walls and "a wall, or " or "") .. "outside " .. what, place)
  end
  return point
end

---Where a body that aims for `value` on axis `i` ends up.
---@param i integer
---@param value number
---@param old number
---@return number
function Space:bounded(i, value, old)
  if not numbers.is_finite(value) then expect.value("a body's " .. self.axes[i], value, "number") end
  local extent = self.size[i]
  value = self.cells and floor(value) or value + 0.0
  if self:spans(i, value) then return value end
  return geometry.BOUNDARIES[self.boundary](value, old, self.cells and extent - 1 or extent, extent)
end

---@param point Point
---@param delta number[]
---@return Point destination, boolean obstructed whether an edge or a wall is in the way
function Space:step_from(point, delta)
  local destination, obstructed = {}, false
  for i, axis in ipairs(self.axes) do
    local aim = point[axis] + (delta[i] or 0)
    destination[axis] = self:bounded(i, aim, point[axis])
    obstructed = obstructed or not self:spans(i, aim) and (self.boundary == "clamp" or self.boundary == "sticky")
  end
  if not self:holds(destination) then return point, true end
  return destination, obstructed
end

---The shortest way from one point to another, axis by axis.
---@param from Point
---@param to Point
---@return number[]
function Space:offset(from, to)
  local gaps = {}
  for i, axis in ipairs(self.axes) do
    gaps[i] = geometry.shortest(to[axis] - from[axis], self.boundary == "wrap" and self.size[i])
  end
  return gaps
end

---@param body Body
---@param ... number a coordinate for each axis; any left out stays as it is
function Space:place(body, ...)
  local aim = { ... }
  for i, axis in ipairs(self.axes) do
    body[axis] = self:bounded(i, aim[i] or body[axis], body[axis])
  end
  body._cell = self:cell_of(body)
end

---Whether a coordinate was assigned directly, which leaves any index behind.
---@param body Body
---@return boolean
function Space:has_lost(body) return body._cell ~= self:cell_of(body) end

---Gives a new body its place, at random along each axis that it does not name.
---@param body Body
---@param uniform fun(): number
---@protected
function Space:settle(body, uniform)
  local point, drawn = {}, false
  for _ = 1, self.walls and TRIES * self.cells or 1 do
    for i, axis in ipairs(self.axes) do
      drawn = drawn or not body[axis]
      point[axis] = body[axis] or self.cells and floor(uniform() * self.size[i]) or uniform() * self.size[i]
    end
    if not drawn or self:holds(point) then break end
  end
  for axis, value in next, self:checked_point(point) do
    body[axis] = value
  end
  body._cell = self:cell_of(body)
end

---@param body Body
---@param uniform fun(): number
function Space:enter(body, uniform)
  self:settle(body, uniform)
  if body.alive then self.present[#self.present + 1] = body end
end

---@param body Body
function Space:remove(body)
  for i, other in ipairs(self.present) do
    if other == body then return table.remove(self.present, i) end
  end
end

---@param point Point
---@param radius number
---@param kind? string
---@return Body[] others the living, in id order
function Space:near(point, radius, kind)
  local found, distance = {}, self.distance
  for _, other in ipairs(self.present) do
    if other ~= point and (not kind or other.kind == kind) and distance(point, other) <= radius then
      found[#found + 1] = other
    end
  end
  return found
end

---@param point Point
---@param radius number
---@param kind? string
---@return integer
function Space:count(point, radius, kind) return #self:near(point, radius, kind) end

---@param me Body
---@param radius number
---@param first? string
---@param second? string
---@return integer count, number dx, number dy, number first_sum, number second_sum
function Space:survey(me, radius, first, second)
  local others, dx, dy, a, b = self:near(me, radius, me.kind), 0.0, 0.0, 0.0, 0.0
  for _, other in ipairs(others) do
    local gaps = self:offset(me, other)
    dx, dy = dx + (gaps[1] or 0), dy + (gaps[2] or 0)
    a, b = a + (first and other[first] or 0), b + (second and other[second] or 0)
  end
  return #others, dx, dy, a, b
end

---@return table<integer, integer> bodies by cell
---@protected
function Space:occupancy()
  local counts = {}
  for _, body in ipairs(self.present) do
    counts[body._cell] = 1
  end
  return counts
end

---A random cell with no body or wall on it. Where there are no cells, any point is as good as empty.
---@param generator Generator
---@param taken? table<integer, any> more cells to keep off
---@return Point?
function Space:empty_cell(generator, taken)
  local cells, walls = self.cells, self.walls
  if not cells then
    local point = {}
    for i, axis in ipairs(self.axes) do
      point[axis] = generator.uniform() * self.size[i]
    end
    return point
  end
  local counts, below = self:occupancy(), generator.below
  -- Guessing needs no list of empty cells, whose order would depend on its history. Only a full grid is searched.
  for _ = 1, TRIES do
    local cell = below(cells)
    if (counts[cell] or 0) == 0 and not (walls and walls[cell] or taken and taken[cell]) then
      return self:point_of(cell)
    end
  end
  local empty = {}
  for cell = 0, cells - 1 do
    if (counts[cell] or 0) == 0 and not (walls and walls[cell] or taken and taken[cell]) then
      empty[#empty + 1] = cell
    end
  end
  return empty[1] and self:point_of(empty[below(#empty) + 1])
end

---@param body Body
---@param point Point
function Space:place_at(body, point) self:place(body, unpack(self:coordinates(point), 1, #self.axes)) end

---@param body Body
---@param ... number
function Space:move(body, ...) self:place_at(body, (self:step_from(body, { ... }))) end

---@param body Body
---@param target Point
function Space:approach(body, target)
  local gaps = self:offset(body, target)
  for i = 1, #gaps do
    gaps[i] = math.max(-1, math.min(1, gaps[i]))
  end
  self:move(body, unpack(gaps))
end

---Makes one of the moves that nothing obstructs, at random.
---@param body Body
---@param generator Generator
function Space:wander(body, generator)
  local open = {}
  for _, move in ipairs(self.moves) do
    local destination, obstructed = self:step_from(body, move.delta)
    if not obstructed then open[#open + 1] = destination end
  end
  if open[1] then self:place_at(body, open[generator.below(#open) + 1]) end
end

return Space
