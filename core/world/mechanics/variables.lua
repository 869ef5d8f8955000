-- Compiles variables: their types, lifetimes and policies.
local Variable = require("world.mechanics.variable")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local normalize = require("world.mechanics.normalize")
local plain = require("world.values.copy")

local SCOPES =
  { world = "", body = "", item = "", pair = "", affordance = "", zone = "sized", group = "sized", message = "sized" }
local EXPOSABLE = { world = true, body = true, item = true }
local LIFETIMES = { tick = true, episode = true, persistent = true }
local EMPTY = { number = 0, boolean = false, text = "", list = {}, body = false }

---@param shape integer[]
---@param depth integer
---@return any
local function zeros(shape, depth)
  local list = {}
  for i = 1, shape[depth] or 0 do
    list[i] = zeros(shape, depth + 1)
  end
  return shape[depth] and list or 0
end

---@param variable Declaration
---@param key string
---@param allowed table<string, true>
---@return table<string, true>
local function roles(variable, key, allowed)
  local what, set = expect.title("variable", variable) .. ": " .. key, {}
  for _, role in ipairs(expect.list_of(variable[key])) do
    if set[role] then faults.raise(what .. " names " .. role .. " twice", variable.place, key) end
    set[role] = expect.known(what, "role", role, allowed, faults.narrow(variable.place, key))
  end
  return set
end

---@param variable Declaration
local function compile_policy(variable)
  local what, place = expect.title("variable", variable), variable.place
  local readers = roles(variable, "readable_by", { engine = true, agent = true })
  local is_exposed = roles(variable, "exposed_to", { agent = true }).agent
  variable.is_readable, variable.is_writable = readers.agent, roles(variable, "writable_by", { engine = true }).engine
  local function refuse(why, key) faults.raise(what .. why, place, key) end
  if not readers.engine then refuse(': readable_by must include "engine"', "readable_by") end
  if variable.derive and not variable.is_writable then
    refuse(" is derived, so the engine must write it", "writable_by")
  end
  if variable.normalize and not is_exposed then
    refuse(" is not exposed, so it has no use for normalize", "normalize")
  end
  if not is_exposed then return end
  if not readers.agent then refuse(' is exposed, so its readable_by must include "agent"', "exposed_to") end
  if not EXPOSABLE[variable.scope] then refuse(": only a world, body or item variable can be exposed", "exposed_to") end
  if variable.type == "list" then refuse(": a list has no fixed size, so it cannot be exposed", "exposed_to") end
  local is_numeric = variable.type == "number" or variable.type == "vector"
  if not variable.normalize and (is_numeric or variable.type == "text") then
    refuse(' is exposed, so it needs a normalize such as { type = "minmax", min = 0, max = 1 }', "exposed_to")
  end
  variable.encode, variable.encoding = normalize(variable.normalize or "binary", what, place)
  if not is_numeric and variable.encoding ~= "binary" and variable.encoding ~= "one_hot" then
    refuse(" is not a number, so normalize it as binary or one_hot", "normalize")
  end
  if variable.encoding == "rank_scaled" and (variable.scope ~= "body" or variable.type ~= "number") then
    refuse(": only a body's number can be ranked", "normalize")
  end
end

---@param mechanics Mechanics
---@param variable Declaration
local function compile(mechanics, variable)
  local what, place, design = expect.title("variable", variable), variable.place, mechanics.design
  local function refuse(why, key) faults.raise(what .. why, place, key) end
  expect.known(what, "type", variable.type, Variable.TYPES, place)
  expect.known(what, "lifetime", variable.lifetime, LIFETIMES, place)
  if (expect.known(what, "scope", variable.scope, SCOPES, place) == "sized") ~= (variable.extent ~= nil) then
    refuse(": a zone, group or message variable has an extent, and no other does", "scope")
  end
  if (variable.type == "vector") ~= (variable.shape ~= nil) then
    refuse(": a vector has a shape, and nothing else does")
  end
  for _, length in ipairs(variable.shape or {}) do
    expect.value(what .. ": each length in its shape", length, "count", place, "shape")
  end
  if variable.derive and variable.scope ~= "world" and variable.scope ~= "body" then
    refuse(": only a world or body variable can be derived", "derive")
  end
  if variable.lifetime == "persistent" and (variable.scope == "item" or variable.type == "body") then
    refuse(" cannot be persistent, since items and bodies last one episode", "lifetime")
  end
  for _, kind in ipairs(mechanics.world.kinds) do
    if kind.state[variable.name] ~= nil then refuse(" has the name of a meter or a state. Choose another") end
  end
  compile_policy(variable)
  variable.mechanics, variable.owners = mechanics, plain.by_name(design.affordances)
  if variable.initial == nil then
    variable.initial = variable.shape and zeros(variable.shape, 1) or EMPTY[variable.type]
  end
  setmetatable(variable, Variable):check(variable.initial, place)
end

---While a habit or a view runs, the variables are the agent's to read and no one's to write.
---@param kind Kind
---@param key "habit"|"view"
---@param guard table
local function as_agent(kind, key, guard)
  local own = kind[key]
  kind[key] = own
    and function(...)
      guard.minding = key
      local result = own(...)
      guard.minding = nil
      return result
    end
end

---@param value any
---@return string|number|boolean
local function readable(value)
  if type(value) ~= "table" then return value end
  if getmetatable(value) then return expect.show(value) end
  local words = {}
  for i, item in ipairs(value) do
    words[i] = type(item) == "table" and "(" .. tostring(readable(item)) .. ")" or expect.show(item)
  end
  return table.concat(words, " ")
end

---@param mechanics Mechanics
return function(mechanics)
  local run, guard = mechanics.live, {}
  local list = mechanics.problems:each(mechanics.design.variables, function(each) compile(mechanics, each) end)
  mechanics.design.variables, mechanics.variables = list, plain.by_name(list)
  for _, variable in ipairs(list) do
    variable.guard = guard
    -- Only these three are handed out, so that world code can reach neither the values nor the policy.
    mechanics:offer(variable.name, {
      get = function(_, ...) return variable:get(...) end,
      set = function(_, ...) return variable:set(...) end,
      add = function(_, ...) return variable:add(...) end,
    }, variable.place)
  end
  for _, kind in ipairs(mechanics.world.kinds) do
    as_agent(kind, "habit", guard)
    as_agent(kind, "view", guard)
  end

  mechanics:on("prepare", function()
    for _, variable in ipairs(list) do
      local kept = variable.lifetime == "persistent" and run.kept.lasting or run.kept
      kept.variables = kept.variables or {}
      kept.variables[variable.name] = kept.variables[variable.name] or {}
    end
  end)
  mechanics:on("before", function()
    for _, variable in ipairs(list) do
      if variable.lifetime == "tick" then run.kept.variables[variable.name] = {} end
    end
  end)
  mechanics:on("vanished", function(item)
    for _, variable in ipairs(list) do
      if variable.scope == "item" then variable:values()[item.id] = nil end
    end
  end)
  mechanics:on("read", function(me, reading)
    for _, variable in ipairs(list) do
      if variable.encode and variable.scope ~= "item" then
        reading.state[#reading.state + 1] = { name = variable.name, value = readable(variable:get(me)) }
      end
    end
  end)
end
