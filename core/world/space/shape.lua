-- The points of a grid or a continuous space with any number of axes, and the steps between them.
local Space = require("world.space.space")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local geometry = require("world.space.geometry")
local numbers = require("numbers")
local walls = require("world.space.walls")

local concat, floor = table.concat, math.floor

---@class Shape: Space Its axes are x, y and z, and then x4, x5 and so on.
---@field size number[]
---@field boundary string
---@field metric string
local Shape = copy.shallow(Space)
Shape.__index = Shape
Shape.unit = "cells"

local AXES = { "x", "y", "z" }

---@param space table the space's checked declaration
---@return Shape
function Shape.new(space)
  local extents, cells = {}, 1
  space.axes = {}
  for i, extent in ipairs(space.size) do
    space.axes[i], extents[i] = AXES[i] or string.format("x%d", i), numbers.text(extent)
    if space.type == "grid" then cells = cells * extent end
  end
  space.width, space.height, space.cells = space.size[1], space.size[2], space.type == "grid" and cells or nil
  space.text = concat(extents, " by ") .. (space.cells and "" or ", continuous")
  space.distance = geometry.ruler(space, space.metric)
  space.corners = space.walls and walls.corners(space)
  return setmetatable(space, Shape)
end

---On a grid, the number of a point's cell, from 0. Elsewhere, just a number that changes when the point does.
---@param point Point
---@return number
function Shape:cell_of(point)
  local cell = 0
  for i = #self.axes, 1, -1 do
    cell = cell * (self.cells and self.size[i] or 3) + point[self.axes[i]]
  end
  return cell
end

---@param cell integer
---@return Point
function Shape:point_of(cell)
  local point, size = {}, self.size
  for i = 1, #size do
    point[self.axes[i]], cell = cell % size[i], floor(cell / size[i])
  end
  return point
end

---@return table
function Shape:senses()
  return {
    form = "coordinates",
    axes = self.axes,
    size = self.size,
    is_grid = self.cells ~= nil,
    wraps = self.boundary == "wrap",
    metric = self.metric,
    reach = self.reach,
    window = self.window,
  }
end

---Bare coordinates are far fewer numbers to send than the ways that the host makes of them.
---@param me Point
---@param at? Point
---@return number[]
function Shape:sense(me, at) return self:coordinates(at or me) end

---@param point Point
---@return string
function Shape:describe(point)
  local list = {}
  for i, axis in ipairs(self.axes) do
    list[i] = numbers.text(point[axis], self.cells and 14 or 3)
  end
  return concat(list, ",")
end

---A point from `{ 2, 3 }` or `{ x = 2, y = 3 }`. Axes that are left out are 0.
---@param written table
---@return Point
function Shape:point(written)
  local point = {}
  for i, axis in ipairs(self.axes) do
    point[axis] = written[axis] or written[i] or 0
  end
  return point
end

---@param i integer an axis
---@param value number
---@return boolean
function Shape:spans(i, value)
  return value >= 0 and (value < self.size[i] or value == self.size[i] and not self.cells and self.boundary ~= "wrap")
end

---Whether a body could stand at a point.
---@param point Point
---@return boolean
function Shape:holds(point)
  for i, axis in ipairs(self.axes) do
    if not self:spans(i, point[axis]) then return false end
  end
  return not (self.walls and self.walls[floor(point.y) * self.width + floor(point.x)])
end

---@param ... number a coordinate for each axis
---@return boolean
function Shape:contains(...) return self:holds(self:point({ ... })) end

---As `point`, but refusing one where no body could stand.
---@param written table
---@param place? Place
---@return Point
function Shape:checked_point(written, place)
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

---@param written table one point, or a list of them
---@param what string
---@param place Place
---@return Point[]
function Shape:checked_points(written, what, place)
  local points = {}
  for i, each in ipairs((written.x or type(written[1]) == "number") and { written } or written) do
    expect.value(what .. ": each position", each, "table", place, "at")
    points[i] = self.is_one_room and {} or self:checked_point(each, faults.narrow(place, "at"))
  end
  return points
end

---Where a body that aims for `value` on axis `i` ends up.
---@param i integer
---@param value number
---@param old number
---@return number
function Shape:bounded(i, value, old)
  if not numbers.is_finite(value) then expect.value("a body's " .. self.axes[i], value, "number") end
  local extent = self.size[i]
  value = self.cells and floor(value) or value + 0.0
  if self:spans(i, value) then return value end
  return geometry.BOUNDARIES[self.boundary](value, old, self.cells and extent - 1 or extent, extent)
end

---On a map, whether walls lie between a point and where a body that aims for x, y would end up.
---@param from Point
---@param x number
---@param y number
---@return boolean
function Shape:is_walled_off(from, x, y)
  local to_x, to_y = self:bounded(1, x, from.x), self:bounded(2, y, from.y)
  -- A move over a wrapped edge goes the way that it was aimed, which need not be the short way.
  if self.boundary == "wrap" then
    to_x, to_y = floor(x), floor(y)
  end
  return not walls.is_clear(self, from, to_x - from.x, to_y - from.y)
end

---@param point Point
---@param delta number[] on a map, one of its moves
---@return Point destination, boolean obstructed whether an edge or a wall is in the way
function Shape:step_from(point, delta)
  local destination, obstructed = {}, false
  for i, axis in ipairs(self.axes) do
    local aim = point[axis] + (delta[i] or 0)
    destination[axis] = self:bounded(i, aim, point[axis])
    obstructed = obstructed or not self:spans(i, aim) and (self.boundary == "clamp" or self.boundary == "sticky")
  end
  if not self:holds(destination) then return point, true end
  if self.corners and self:is_walled_off(point, point.x + delta[1], point.y + delta[2]) then return point, true end
  return destination, obstructed
end

---@param point Point
---@param move Move
---@return Point destination, boolean obstructed
function Shape:take(point, move) return self:step_from(point, move.delta) end

---@param from Point
---@return integer ticks
function Shape:cost_to_leave(from)
  local ground = self.has_grounds and self.terrain.grounds[self:cell_of(from)]
  return ground and ground.cost or 1
end

---@param point Point
---@return Exit[] exits one for each move that nothing obstructs
function Shape:exits(point)
  local exits = {}
  for _, move in ipairs(self.moves) do
    local to, obstructed = self:step_from(point, move.delta)
    if not obstructed then exits[#exits + 1] = { name = move.name, to = to, cost = self:cost_to_leave(point) } end
  end
  return exits
end

---Distance by another metric than the space's own.
---@param metric string
---@param what string
---@param place Place
---@return fun(a: Point, b: Point): number
function Shape:ruler(metric, what, place)
  expect.known(what, "metric", metric, geometry.METRICS, place)
  return geometry.ruler(self, metric)
end

---On two axes, the corners of the largest square of cells that lies within a radius of a point.
---@param point Point
---@param radius number
---@return Point from, Point to
function Shape:box_round(point, radius)
  local ceil, max, min = math.ceil, math.max, math.min
  local half = radius / (self.metric == "euclidean" and math.sqrt(2) or self.metric == "manhattan" and 2 or 1)
  return { x = max(0, ceil(point.x - half)), y = max(0, ceil(point.y - half)) }, {
    x = min(ceil(self.size[1]) - 1, floor(point.x + half)),
    y = min(ceil(self.size[2]) - 1, floor(point.y + half)),
  }
end

---On a grid, the open cells whose coordinates are all multiples of `spacing`.
---@param spacing integer
---@return Point[]
function Shape:lattice(spacing)
  local points = {}
  for cell = 0, self.cells - 1 do
    local point, is_on = self:point_of(cell), true
    for _, axis in ipairs(self.axes) do
      is_on = is_on and point[axis] % spacing == 0
    end
    points[#points + 1] = is_on and self:holds(point) and point or nil
  end
  return points
end

---The shortest way from one point to another, axis by axis.
---@param from Point
---@param to Point
---@return number[]
function Shape:offset(from, to)
  local gaps = {}
  for i, axis in ipairs(self.axes) do
    gaps[i] = geometry.shortest(to[axis] - from[axis], self.boundary == "wrap" and self.size[i])
  end
  return gaps
end

return Shape
