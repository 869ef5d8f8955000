-- The bodies in a space of coordinates. Its queries look at every one of them; `Plane` and `Volume` index them.
local Shape = require("world.space.shape")
local copy = require("world.values.copy")
local is_clear = require("world.space.walls").is_clear
local new_router = require("world.space.routes")
local sketch = require("world.space.sketch")

local floor, unpack = math.floor, table.unpack or unpack

---@class Cartesian: Shape
---@field private router fun(from: Point, goals: Point[]): Exit?
local Cartesian = copy.shallow(Shape)
Cartesian.__index = Cartesian
Cartesian.sketch = sketch

local TRIES = 32

---@param declaration table checked
---@return Cartesian
function Cartesian.new(declaration)
  local space = Shape.new(declaration) --[[@as table]]
  space.present, space.members = {}, {}
  space.router = new_router(space)
  return setmetatable(space, Cartesian)
end

---@param body Body
---@param ... number a coordinate for each axis; any left out stays as it is
function Cartesian:place(body, ...)
  local aim = { ... }
  for i, axis in ipairs(self.axes) do
    body[axis] = self:bounded(i, aim[i] or body[axis], body[axis])
  end
  body._cell = self:cell_of(body)
end

---Gives a new body its place, at random along each axis that it does not name.
---@param body Body
---@param uniform fun(): number
---@protected
function Cartesian:settle(body, uniform)
  -- A wall may have been built, or a door closed, where a body already stood.
  if body._cell and self.walls then return end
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
function Cartesian:enter(body, uniform)
  self:settle(body, uniform)
  if body.alive then self.present[#self.present + 1] = body end
end

---@param body Body
function Cartesian:remove(body)
  local present, id = self.present, body.id
  local low, high = 1, #present
  while low < high do
    local middle = floor((low + high) / 2)
    if present[middle].id < id then
      low = middle + 1
    else
      high = middle
    end
  end
  if present[low] == body then table.remove(present, low) end
end

---@param point Point
---@param radius number
---@param kind? string
---@return Body[] others the living, in id order
function Cartesian:near(point, radius, kind)
  local found, distance = {}, self.distance
  for _, other in ipairs(self.present) do
    if other ~= point and (not kind or other.kind == kind) and distance(point, other) <= radius then
      found[#found + 1] = other
    end
  end
  return found
end

---Whether no opaque wall stands between two points, the short way round.
---@param from Point
---@param to Point
---@return boolean
function Cartesian:visible(from, to)
  if not self.opaque then return true end
  local gaps = self:offset(from, to)
  return is_clear(self, from, gaps[1], gaps[2])
end

---Places and items are seen across the whole space, or within the window that `vision` leaves.
---@param me Body
---@param at Point
---@return boolean
function Cartesian:is_in_view(me, at)
  for _, gap in ipairs(self.window and self:offset(me, at) or {}) do
    if math.abs(gap) > self.window then return false end
  end
  return true
end

---@param vision { range?: number, radius?: integer }
---@return number? radius
function Cartesian:limit_view(vision)
  if self.is_one_room then return nil end
  self.window = vision.radius or math.max(1, math.ceil(vision.range * math.max(unpack(self.size)) / 2))
  return self.window
end

---@param from Point
---@param goals Point[]
---@return Exit?
function Cartesian:route(from, goals) return self.router(from, goals) end

---@param me Body
---@param radius number
---@param first? string
---@param second? string
---@return integer count, number dx, number dy, number first_sum, number second_sum
function Cartesian:survey(me, radius, first, second)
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
function Cartesian:occupancy()
  local counts = {}
  for _, body in ipairs(self.present) do
    counts[body._cell] = (counts[body._cell] or 0) + 1
  end
  return counts
end

---A random cell with no body or wall on it. Where there are no cells, any point is as good as empty.
---@param generator Generator
---@param taken? table<integer, any> more cells to keep off
---@return Point?
function Cartesian:empty_cell(generator, taken)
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
function Cartesian:place_at(body, point) self:place(body, unpack(self:coordinates(point), 1, #self.axes)) end

---@param body Body
---@param ... number
function Cartesian:move(body, ...) self:place_at(body, (self:step_from(body, { ... }))) end

---@param body Body
---@param target Point
function Cartesian:approach(body, target)
  local gaps = self:offset(body, target)
  for i = 1, #gaps do
    gaps[i] = math.max(-1, math.min(1, gaps[i]))
  end
  self:move(body, unpack(gaps))
end

---Makes one of the moves that nothing obstructs, at random.
---@param body Body
---@param generator Generator
function Cartesian:wander(body, generator)
  local open, moves, axes = {}, self.moves, self.axes
  local has_edges = self.boundary == "clamp" or self.boundary == "sticky"
  local count = 0
  for m = 1, #moves do
    local delta, obstructed = moves[m].delta, false
    if self.walls then obstructed = select(2, self:step_from(body, delta)) end
    for i = 1, has_edges and #axes or 0 do
      local aim = body[axes[i]] + (delta[i] or 0)
      if (aim < 0 or aim >= self.size[i]) and not self:spans(i, aim) then obstructed = true end
    end
    if not obstructed then
      count = count + 1
      open[count] = delta
    end
  end
  if count > 0 then self:place_at(body, (self:step_from(body, open[generator.below(count) + 1]))) end
end

return Cartesian
