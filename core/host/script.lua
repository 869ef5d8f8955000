-- The operations of a state that serves a script: the user's own program, with the host's ports.
local Modules = require("sandbox.modules")
local calendar = require("calendar")
local codec = require("codec")
local faults = require("sandbox.faults")
local harmless_globals = require("sandbox.globals")

local concat, floor, unpack = table.concat, math.floor, table.unpack or unpack

---What `require("host")` gives. A port named "db.exec" becomes the method `host.db:exec`.
---@param link Link
---@param ports string[]
---@param host? table its plain values, such as `ollama_url`
---@return table
local function host_module(link, ports, host)
  host = host or {}
  for _, port in ipairs(ports) do
    local object, method = string.match(port, "^([%w_]+)%.([%w_]+)$")
    if object then
      host[object] = host[object] or {}
      host[object][method] = function(self, ...)
        if self ~= host[object] then
          faults.raise("write " .. object .. ":" .. method .. "(…) with a colon, not a dot")
        end
        return link.call(port, ...)
      end
    else
      host[port] = function(...) return link.call(port, ...) end
    end
  end
  host.ranker = host.ranker or require("ports.ranker").new()
  return host
end

---@param link Link
---@return table
local function script_globals(link)
  local globals = harmless_globals()
  globals.coroutine = rawget(_G, "coroutine")

  function globals.print(...)
    local words = { ... }
    for i = 1, floor(select("#", ...)) do
      words[i] = type(words[i]) == "table" and require("pretty")(words[i]) or tostring(words[i])
    end
    link.call("print", concat(words, "\t"))
  end

  function globals.load(text, name, _, own_globals) return link.load(text, name, "t", own_globals or globals) end

  -- The time comes from the clock port, so that a host which swaps the port is obeyed here too.
  local function now() return floor(link.call("epoch")) end
  globals.os = {
    clock = link.seconds,
    time = function(date) return date and calendar.time(date) or now() end,
    date = function(format, time) return calendar.date(format or "%c", time or now()) end,
  }
  return globals
end

---@param link Link
---@return table<string, fun(...): any, Fault?>
return function(link)
  local modules ---@type Modules
  local returned ---@type any
  local operations = {}

  ---@class ScriptToRun: { name: string, source: string, arguments: any[], count: integer, wanted: boolean }
  ---@field ports string[]
  ---@field values? table

  ---@param script ScriptToRun
  function operations.run(script)
    local globals = script_globals(link)
    globals.arg = script.arguments
    link.loaded.host = host_module(link, script.ports, script.values)
    -- Core modules that a script loads share its clock, its `load` and its `print`.
    _G.os, _G.load, _G.print = globals.os, globals.load, globals.print
    modules = Modules.new({
      read = function(name) return link.call("module", name) end,
      globals = globals,
      provided = { host = link.loaded.host },
      fallback = link.load_core,
    })
    return faults.guard(modules, function()
      returned = modules:compile(script.name, script.source)(unpack(script.arguments, 1, script.count))
      -- A file may end by returning its module, which is no value to send back.
      if script.wanted or pcall(codec.encode, returned) then return returned end
    end)
  end

  ---Calls a method of what the script returned.
  ---@param name string
  ---@param arguments any[]
  ---@param count integer
  function operations.method(name, arguments, count)
    return faults.guard(modules, function() return (returned[name](returned, unpack(arguments, 1, count))) end)
  end

  ---@return string[] names of the scenarios that the script declared
  function operations.scenarios() return require("scenario").names() end

  ---@param index integer
  function operations.scenario(index)
    return faults.guard(modules, function() require("scenario").run(index, link.call) end)
  end

  return operations
end
