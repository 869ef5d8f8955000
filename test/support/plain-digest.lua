-- Prints a world's digest after some ticks, and again after a snapshot halfway, with no host.
package.path = "core/?.lua;core/?/init.lua"
local world = require("world")
local path, half, read = arg[1], math.floor(tonumber(arg[2]) / 2), rawget(_G, "read_file")

local straight = world.found(path, { seed = 7, read = read })
straight:advance(half)
local resumed = world.found(path, { seed = 7, read = read, snapshot = straight:snapshot() })
straight:advance(half)
resumed:advance(half)
print(straight:digest() .. " " .. resumed:digest())
