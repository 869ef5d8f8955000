-- A world's value for a person to read, with each body and object by its name.
local Body = require("world.values.body")
local Object = require("world.values.object")
local copy = require("world.values.copy")
local pretty = require("pretty")

---@param t table
---@return table|string
local function open(t) return Body.is(t) and Body.name(t) or Object.is(t) and t.name or copy.contents(t) end

---@param value any
---@return string
return function(value) return pretty(value, open) end
