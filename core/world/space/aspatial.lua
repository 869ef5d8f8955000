-- A space with no axes: everyone is in one room, at no distance from anyone else.
local Cartesian = require("world.space.cartesian")
local faults = require("sandbox.faults")

---@class Aspatial: Cartesian
local Aspatial = setmetatable({ is_one_room = true }, Cartesian)
Aspatial.__index = Aspatial

---@return Aspatial
function Aspatial.new()
  local space = Cartesian.new({ type = "aspatial", size = {}, metric = "euclidean", reach = 0, moves = {} })
  space.text = "no space"
  return setmetatable(space, Aspatial) --[[@as Aspatial]]
end

local function nowhere() faults.raise("this world is aspatial, so it has no places. Give it a grid, or drop this") end

---@param _ Body
---@param x? number
function Aspatial:place(_, x)
  if x then nowhere() end
end

Aspatial.move = Aspatial.place

---@return boolean
function Aspatial:has_lost() return false end

---@param body Body
---@protected
function Aspatial:settle(body)
  if body.x or body.y then nowhere() end
end

---@param point any
---@param radius number any above 0 takes in everyone
---@param kind? string
---@return Body[]
function Aspatial:near(point, radius, kind) return radius > 0 and Cartesian.near(self, point, radius, kind) or {} end

return Aspatial
