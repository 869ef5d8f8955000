-- Chooses a world's space. Every space answers the same questions, so the rest of the engine never asks which it has.
local expect = require("world.expect")

---@class Point
---@field x number
---@field y number

local TYPES = { aspatial = "world.space.aspatial", grid = "world.space.grid" }

---@param declaration any
---@param place Place
---@return Grid
return function(declaration, place)
  expect.value("space", declaration, "table", place)
  return require(expect.known("space", "type", declaration.type, TYPES, place)).new(declaration, place)
end
