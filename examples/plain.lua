-- A world in a plain Lua program. From the top of a clone: luajit examples/plain.lua
package.path = "core/?.lua;core/?/init.lua;" .. package.path
local run = require("world").found("worlds/orchard", { seed = 1, params = { pickers = 3 } })

local verdict = run:propose("Ash", { { verb = "take", who = "Wren", count = 1 } })
print(verdict.ok, verdict.check, verdict.why)

run:propose("Wren", { { verb = "take", who = "Ash", count = 2 } })
local report = run:advance(100)
print(report.events[#report.events].text, run:measures().picked, run:digest())
