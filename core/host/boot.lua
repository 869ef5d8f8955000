-- The first chunk that every runtime runs. It returns the function that answers the host's messages.
--
-- A message is `{ operation, count, arguments… }` in the codec's bytes, and its answer is `{ true, result }` or
-- `{ false, fault }`. Lua's calls on the host's ports travel the other way in the same form. Before those comes
-- `{ "world" }` or `{ "script" }`, which loads the operations that this state is to serve.
--   read_core(name) -> the source of a core module, or nil
--   call_host(bytes) -> bytes, blocking until the host has answered
--   seconds() -> a steady clock
local read_core, call_host, seconds = ...

local load, error, floor, select = load, error, math.floor, select
local unpack = table.unpack or unpack

local loaded = {}

---@param name string
---@return any module nil if the core has none of that name
local function load_core(name)
  local text = loaded[name] == nil and read_core(name)
  if text then loaded[name] = assert(load(text, "@core/" .. string.gsub(name, "%.", "/") .. ".lua", "t"))(name) end
  return loaded[name]
end

_G.require = function(name) return load_core(name) or error('there is no core module "' .. name .. '"', 2) end

local codec = require("codec")
local faults = require("sandbox.faults")

-- User code runs among globals of its own. These go as well, so that no slip in the core can hand them over.
require("sandbox.globals")
require("sandbox.modules")
local UNSAFE = { "io", "os", "package", "debug", "dofile", "loadfile", "loadstring", "load", "jit", "module" }
for _, name in ipairs(UNSAFE) do
  _G[name] = nil
end
string.dump = nil -- luacheck: ignore 122

---@class Link What an operation may use of the runtime.
local link = { read_core = read_core, load_core = load_core, loaded = loaded, seconds = seconds, load = load }

---Calls one of the host's ports. Its failure is raised at the user's line.
---@param port string
---@return any
function link.call(port, ...)
  local answer = codec.decode(call_host(codec.encode({ port, floor(select("#", ...)), ... })))
  if answer[1] then return answer[2] end
  local place = faults.here()
  error(place.file and place.file .. ":" .. place.line .. ": " .. answer[2] or answer[2], 0)
end

---@type table<string, fun(...): any, Fault?>
local operations

---@param bytes string
---@return string
return function(bytes)
  local answer, fault = faults.guard({ texts = {}, origins = {} }, function()
    local message = codec.decode(bytes)
    if #message == 1 then
      operations = require("host." .. message[1])(link)
      return codec.encode({ true })
    end
    local result, failure = operations[message[1]](unpack(message, 3, message[2] + 2))
    return codec.encode(failure and { false, failure } or { true, result })
  end)
  return answer or codec.encode({ false, fault })
end
