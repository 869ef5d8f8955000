-- A space of one axis, or of three or more. Each index is built when a query first needs it, and none is state.
local Boxes = require("world.space.boxes")
local Space = require("world.space.space")
local copy = require("world.values.copy")
local in_id_order = require("world.values.body").in_id_order

local next = next

---@class Volume: Space
---@field protected members { boxes?: table<number, Boxes>, on_cell?: table<integer, integer> }
local Volume = copy.shallow(Space)
Volume.__index = Volume

-- Among this few bodies, looking at every one is quicker.
local FEW = 16
local NONE = {}

---@param shape table
---@return Volume
function Volume.new(shape)
  return setmetatable(Space.new(shape), Volume) --[[@as Volume]]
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
  Space.enter(self, body, uniform)
  self:refile(body)
end

---@param body Body
---@param ... number
function Volume:place(body, ...)
  local old_cell = body._cell
  Space.place(self, body, ...)
  if body.alive then self:refile(body, old_cell) end
end

---@param body Body no longer alive
function Volume:remove(body)
  Space.remove(self, body)
  self:refile(body, body._cell)
end

---@param point Point
---@param radius number
---@param kind? string
---@return Body[] others the living, in id order
function Volume:near(point, radius, kind)
  local present, members = self.present, self.members
  if not present[FEW + 1] or not (radius >= 0 and radius < math.huge) then
    return Space.near(self, point, radius, kind)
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
  self.members.on_cell = self.members.on_cell or Space.occupancy(self)
  return self.members.on_cell
end

return Volume
