-- A space of one axis, or of three or more. Each index is built when a query first needs it, and none is state.
local Cartesian = require("world.space.cartesian")
local copy = require("world.values.copy")
local in_id_order = require("world.values.body").in_id_order

local floor, max, min, next = math.floor, math.max, math.min, next

---Bodies filed in boxes along the first three axes. Two points are never nearer than they are along one axis, so
---under every metric the boxes round a point hold all of its neighbours.
---@class Boxes
---@field private space Shape
---@field private counts integer[] of boxes along each of three axes; 1 along one that the space lacks
---@field private scales number[] boxes to a unit of length
---@field private sets table<integer, table<Body, true>>
---@field private home table<Body, integer>
local Boxes = {}
Boxes.__index = Boxes

-- Along one axis, so that a box's number fits in 32 bits.
local MOST = 1024
-- Of a box's side. It takes in a neighbour that rounding would leave just outside.
local SLACK = 1 / 1048576

---@param space Shape
---@param side number the least that a box may measure
---@return Boxes
function Boxes.new(space, side)
  local counts, scales = {}, {}
  for i = 1, 3 do
    local extent = space.size[i]
    counts[i] = extent and max(1, floor(min(MOST, extent / side))) or 1
    scales[i] = extent and counts[i] / extent or 0
  end
  return setmetatable({ space = space, counts = counts, scales = scales, sets = {}, home = {} }, Boxes)
end

---Files a body where it now stands, or drops it if it has died.
---@param body Body
function Boxes:update(body)
  local key, old, sets, axes = nil, self.home[body], self.sets, self.space.axes
  for i = 1, body.alive and 3 or 0 do
    local count = self.counts[i]
    local box = count > 1 and floor(body[axes[i]] * self.scales[i]) or 0
    key = (key or 0) * count + (box < count and box or count - 1)
  end
  if key == old then return end
  if old then
    sets[old][body] = nil
    if not next(sets[old]) then sets[old] = nil end
  end
  self.home[body] = key
  if not key then return end
  sets[key] = sets[key] or {}
  sets[key][body] = true
end

---@param i integer an axis
---@param point Point
---@param radius number
---@return integer first, integer last where the space wraps, these may lie beyond its ends
---@private
function Boxes:span(i, point, radius)
  local count, scale = self.counts[i], self.scales[i]
  local at, reach = count > 1 and point[self.space.axes[i]] * scale, radius * scale + SLACK
  if not at or not (at >= 0 and at <= count) or 2 * reach + 1 >= count then return 0, count - 1 end
  local first, last = floor(at - reach), floor(at + reach)
  if self.space.boundary == "wrap" then return first, last end
  return first < 0 and 0 or first, last < count and last or count - 1
end

---@param point Point
---@param radius number
---@param kind? string
---@return Body[] others in no order
function Boxes:gather(point, radius, kind)
  local found, sets, counts, distance = {}, self.sets, self.counts, self.space.distance
  local first_x, last_x = self:span(1, point, radius)
  local first_y, last_y = self:span(2, point, radius)
  local first_z, last_z = self:span(3, point, radius)
  local across, down, deep = counts[1], counts[2], counts[3]
  for x = first_x, last_x do
    for y = first_y, last_y do
      local row = (x % across * down + y % down) * deep
      for z = first_z, last_z do
        local set = sets[row + z % deep]
        if set then
          for other in next, set do
            if other ~= point and (not kind or other.kind == kind) and distance(point, other) <= radius then
              found[#found + 1] = other
            end
          end
        end
      end
    end
  end
  return found
end

---@class Volume: Cartesian
---@field protected members { boxes?: table<number, Boxes>, on_cell?: table<integer, integer> }
local Volume = copy.shallow(Cartesian)
Volume.__index = Volume

-- Among this few bodies, looking at every one is quicker.
local FEW = 16
local NONE = {}

---@param shape table
---@return Volume
function Volume.new(shape)
  return setmetatable(Cartesian.new(shape), Volume) --[[@as Volume]]
end

---@param body Body
---@param old_cell? number where it was counted, if it was
---@private
function Volume:refile(body, old_cell)
  local on_cell = self.members.on_cell
  if on_cell and old_cell then on_cell[old_cell] = on_cell[old_cell] > 1 and on_cell[old_cell] - 1 or nil end
  if on_cell and body.alive then on_cell[body._cell] = (on_cell[body._cell] or 0) + 1 end
  for _, boxes in next, self.members.boxes or NONE do
    boxes:update(body)
  end
end

---@param body Body
---@param uniform fun(): number
function Volume:enter(body, uniform)
  Cartesian.enter(self, body, uniform)
  self:refile(body)
end

---@param body Body
---@param ... number
function Volume:place(body, ...)
  local old_cell = body._cell
  Cartesian.place(self, body, ...)
  if body.alive then self:refile(body, old_cell) end
end

---@param body Body no longer alive
function Volume:remove(body)
  Cartesian.remove(self, body)
  self:refile(body, body._cell)
end

---@param point Point
---@param radius number
---@param kind? string
---@return Body[] others the living, in id order
function Volume:near(point, radius, kind)
  local present, members = self.present, self.members
  if not present[FEW + 1] or not (radius >= 0 and radius < math.huge) then
    return Cartesian.near(self, point, radius, kind)
  end
  -- Sides come in powers of two, so that a radius that is worked out afresh for each query makes few indexes.
  local side = self.cells and 1 or self.size[1] / 1024
  while side < radius do
    side = side * 2.0
  end
  members.boxes = members.boxes or {}
  local boxes = members.boxes[side]
  if not boxes then
    boxes = Boxes.new(self, side)
    members.boxes[side] = boxes
    for i = 1, #present do
      boxes:update(present[i])
    end
  end
  return in_id_order(boxes:gather(point, radius, kind))
end

---@return table<integer, integer>
---@protected
function Volume:occupancy()
  self.members.on_cell = self.members.on_cell or Cartesian.occupancy(self)
  return self.members.on_cell
end

return Volume
