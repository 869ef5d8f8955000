-- Loads a save with no host, plays on, and prints the next save in hex.
package.path = "core/?.lua;core/?/init.lua"
local json = require("json")

local module, world, ticks, file = arg[1], arg[2], math.floor(tonumber(arg[3]) or 0), arg[4]
local read = rawget(_G, "read_file")
local save = file and (read and read(file) or assert(io.open(file, "rb")):read("*a"))
local run = require(module).found(world, { save = save, read = read })
local loaded, requests = run:digest(), module == "mind" and #run:requests() or 0
run:advance(ticks)
local bytes, hex = run:save(), {}
for at = 1, #bytes do
  hex[at] = string.format("%02x", string.byte(bytes, at))
end
local result = { loaded = loaded, requests = requests, digest = run:digest(), patch = run.patch }
result.save = table.concat(hex)
print(json.encode(result))
