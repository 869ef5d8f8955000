-- Replays a tape with no host. Prints the digest, the digest by way of a snapshot, and then the verdicts and all rows.
package.path = "core/?.lua;core/?/init.lua"
local json = require("json")
local mind = require("mind")
local read = rawget(_G, "read_file")
local path, tape = arg[1], read and read(arg[2]) or assert(io.open(arg[2], "rb")):read("*a")

local straight = mind.found(path, { tape = tape, read = read })
local half = math.floor(straight.last_tick / 2)
local verdicts = straight:advance(half).verdicts
local resumed = mind.found(path, { tape = tape, read = read, snapshot = straight:snapshot() })
for _, verdict in ipairs(straight:advance(straight.last_tick - half).verdicts) do
  table.insert(verdicts, verdict)
end
resumed:advance(resumed.last_tick - half)

local rows = {}
for _, body in ipairs(resumed:bodies()) do
  rows[#rows + 1] = { body = body.id, rows = json.list(resumed:memories(body.id)) }
end
print(
  json.encode({ digests = { straight:digest(), resumed:digest() }, verdicts = json.list(verdicts), streams = rows })
)
