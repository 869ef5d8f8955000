-- Scenarios: tests that found a world, drive it and read it back.
--
--   local scenario = require("scenario")
--   scenario("pickers pick", function(s)
--     local run = s:found("orchard.lua", { seed = 1 })
--     run:advance(100)
--     s:less(4, run:measures().picked)
--   end)
local keys = require("keys")
local numbers = require("numbers")

---@type { name: string, body: fun(s: table) }[]
local declared = {}

local scenario = {}

---A run that lives in the host. Its methods are the library's, in snake case.
---@param call fun(port: string, ...): any
---@param id integer
---@return table
local function remote_run(call, id)
  local run = {}
  return setmetatable(run, {
    __index = function(_, method)
      return function(self, ...)
        if self ~= run then error("write run:" .. method .. "(…) with a colon, not a dot", 2) end
        local result = call("run", id, method, ...)
        return result
      end
    end,
  })
end

---@param value any
---@return string
local function shown(value)
  if type(value) == "string" then return '"' .. value .. '"' end
  return type(value) == "number" and numbers.text(value) or type(value) == "table" and "a table" or tostring(value)
end

---@param got any
---@param wanted any
---@param path string
---@return string? where they first differ
local function difference(got, wanted, path)
  if type(got) ~= "table" or type(wanted) ~= "table" then
    return got ~= wanted and "expected " .. shown(wanted) .. path .. ", and got " .. shown(got) or nil
  end
  for _, t in ipairs({ wanted, got }) do
    for _, key in ipairs(keys.sorted(t)) do
      local found = difference(got[key], wanted[key], (path == "" and " at " or path .. ".") .. tostring(key))
      if found then return found end
    end
  end
end

---@param call fun(port: string, ...): any
---@return table
local function stage(call)
  local s = {}
  local function add(name, method)
    s[name] = function(self, ...)
      if self ~= s then error("write s:" .. name .. "(…) with a colon, not a dot", 2) end
      local result, why = method(...)
      if why then error(why, 2) end
      return result
    end
  end
  add("found", function(world, options) return remote_run(call, call("found", world, options)) end)
  add("load", function(bytes, options) return remote_run(call, call("load", bytes, options)) end)
  add("equal", function(got, wanted) return nil, difference(got, wanted, "") end)
  add("less", function(a, b)
    local holds = type(a) == "number" and type(b) == "number" and a < b
    return nil, not holds and "expected " .. shown(a) .. " to be less than " .. shown(b)
  end)
  return s
end

---@return string[]
function scenario.names()
  local names = {}
  for i, each in ipairs(declared) do
    names[i] = each.name
  end
  return names
end

---@param index integer
---@param call fun(port: string, ...): any
function scenario.run(index, call) declared[index].body(stage(call)) end

return setmetatable(scenario, {
  __call = function(_, name, body)
    if type(name) ~= "string" or type(body) ~= "function" then
      error('a scenario is a name and a function: scenario("name", function(s) … end)', 2)
    end
    declared[#declared + 1] = { name = name, body = body }
  end,
})
