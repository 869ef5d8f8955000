-- A world with no places: everyone is in one room, at no distance from anyone else.
local expect = require("world.expect")
local faults = require("sandbox.faults")

---@class Aspatial
---@field private present Body[] in id order
local Aspatial = { type = "aspatial", text = "no space", is_one_room = true }
Aspatial.__index = Aspatial

---@param declaration any
---@param place Place
---@return Aspatial
function Aspatial.new(declaration, place)
  expect.keys("an aspatial space", declaration, { type = "string" }, place)
  return setmetatable({ present = {} }, Aspatial)
end

local function nowhere() faults.raise("this world is aspatial, so it has no places. Give it a grid, or leave this out") end

Aspatial.place, Aspatial.contains = nowhere, nowhere

---@return number
function Aspatial.distance() return 0 end

---@return boolean
function Aspatial.has_lost() return false end

---@param body Body
function Aspatial:enter(body)
  if body.x or body.y then nowhere() end
  if body.alive then self.present[#self.present + 1] = body end
end

---@param body Body
function Aspatial:remove(body)
  for i, other in ipairs(self.present) do
    if other == body then return table.remove(self.present, i) end
  end
end

---@param point any
---@param radius number any above 0 takes in everyone
---@param kind? string
---@return Body[]
function Aspatial:near(point, radius, kind)
  local found = {}
  for _, other in ipairs(radius > 0 and self.present or {}) do
    if other ~= point and (not kind or other.kind == kind) then found[#found + 1] = other end
  end
  return found
end

return Aspatial
