-- The main program of a Lua in a child process. It joins `host.boot` to the host through standard input and output.
-- src/runtime/frames.ts describes the frames.
local input, output, clock, exit = io.stdin, io.stdout, os.clock, os.exit
local byte, char, floor = string.byte, string.char, math.floor

-- A world branches a great deal, and by default LuaJIT spends most of a run compiling paths that are seldom taken.
-- Keep this below 250: at 1000 a run never ends.
local jit = rawget(_G, "jit")
if jit and jit.opt then jit.opt.start("hotexit=200") end

---@param kind string
---@param bytes string
local function send(kind, bytes)
  local size = #bytes + 1
  local head = char(floor(size / 16777216), floor(size / 65536) % 256, floor(size / 256) % 256, size % 256)
  output:write(head, kind, bytes)
  output:flush()
end

---@return string?
local function receive()
  local a, b, c, d, kind = byte(input:read(5) or exit(), 1, 5)
  local size = ((a * 256 + b) * 256 + c) * 256 + d - 1
  if char(kind) == "x" then return nil end
  return size > 0 and input:read(size) or ""
end

---@param kind string
---@return fun(bytes: string): string?
local function asker(kind)
  return function(bytes)
    send(kind, bytes)
    return receive()
  end
end

local read_core = asker("r")
local handle = assert(load(assert(read_core("host.boot")), "@core/host/boot.lua"))(read_core, asker("c"), clock)
send("a", "")
while true do
  send("a", handle(receive()))
end
