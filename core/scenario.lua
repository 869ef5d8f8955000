-- Scenarios: tests that found a world, drive it and read it back.
--
--   local scenario = require("scenario")
--   scenario("pickers pick", function(s)
--     local run = s:found("orchard.lua", { seed = 1 })
--     run:advance(100)
--     assert(run:measures().picked > 4)
--   end)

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
function scenario.run(index, call)
  declared[index].body({
    found = function(_, world, options) return remote_run(call, call("found", world, options)) end,
    load = function(_, bytes, options) return remote_run(call, call("load", bytes, options)) end,
  })
end

return setmetatable(scenario, {
  __call = function(_, name, body)
    if type(name) ~= "string" or type(body) ~= "function" then
      error('a scenario is a name and a function: scenario("name", function(s) … end)', 2)
    end
    declared[#declared + 1] = { name = name, body = body }
  end,
})
