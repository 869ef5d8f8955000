-- Variables: their types, lifetimes and policies. Values are kept apart from bodies, so that every read and write
-- passes its policy.
local Body = require("world.values.body")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local normalize = require("world.mechanics.normalize")
local numbers = require("numbers")

---@class Variable: Declaration
---@field scope string
---@field mechanics Mechanics
---@field guard { minding?: string, stale?: table<Variable, function> } what is running now
---@field encode? Encoder if it is exposed
local Variable = {}
Variable.__index = Variable

Variable.TYPES =
  { number = "number", boolean = "boolean", text = "string", vector = "list", list = "list", body = "any" }

---@param value any
---@param shape integer[]
---@param depth integer
---@return boolean
local function has_shape(value, shape, depth)
  if not shape[depth] then return type(value) == "number" end
  if type(value) ~= "table" or #value ~= shape[depth] then return false end
  for _, item in ipairs(value) do
    if not has_shape(item, shape, depth + 1) then return false end
  end
  return true
end

---@param value any
---@param place? Place
function Variable:check(value, place)
  local what = expect.title("variable", self)
  expect.value(
    what,
    value,
    self.type == "body" and value ~= false and "body" or Variable.TYPES[self.type],
    place,
    self.name
  )
  if self.shape and not has_shape(value, self.shape, 1) then
    faults.raise(
      what .. " must be numbers in the shape " .. table.concat(expect.shown(self.shape), " by "),
      place,
      self.name
    )
  end
end

---The line of world code that is running, or else the declaration.
---@return Place
function Variable:blamed()
  local place = faults.here()
  return place.file and place or self.place
end

---@param place? Place
function Variable:check_writable(place)
  local why = self.derive and "is derived" or not self.is_writable and "has no writer"
  if why then faults.raise('"' .. self.name .. '" ' .. why .. ", so it cannot be written", place, self.name) end
end

---A body's key is its place in the episode's order of arrival, which is how a persistent value finds it again.
---@param owner any
---@return string|integer
function Variable:key_of(owner)
  local scope = self.scope
  if scope == "world" then return 1 end
  if scope == "body" or scope == "pair" then
    if Body.is(owner) then return owner.id - self.mechanics.live.kept.first_id + 1 end
  elseif scope == "item" then
    if type(owner) == "table" and owner.item then return owner.id end
  elseif scope == "affordance" then
    if self.owners[owner or false] then return owner end
  elseif type(owner) == "number" and owner >= 1 and owner <= self.extent and math.floor(owner) == owner then
    return math.floor(owner)
  end
  local wanted = self.extent and "a " .. scope .. " from 1 to " .. expect.show(self.extent) or "its " .. scope
  local message = '"' .. self.name .. '" is asked for by ' .. wanted .. ", and got " .. expect.show(owner)
  return faults.raise(message, self:blamed()) --[[@as any]]
end

---@return table values by key; what has not been written is absent
function Variable:values()
  local kept = self.mechanics.live.kept
  return (self.lifetime == "persistent" and kept.lasting or kept).variables[self.name]
end

---@param owner? any
---@param other? Body the second of a pair
---@return any
function Variable:get(owner, other)
  local guard = self.guard
  if guard.minding and not self.is_readable then
    faults.raise('"' .. self.name .. '" is hidden from a ' .. guard.minding .. '. Add "agent" to its readable_by')
  end
  if guard.stale and guard.stale[self] then guard.stale[self]() end
  local value = self:values()[self:key_of(owner)]
  if self.scope == "pair" then value = (value or {})[self:key_of(other)] end
  if value == nil then value = self.initial end
  return type(value) == "table" and copy.clone(value) or value
end

---Writes with no regard to policy.
---@param owner any
---@param other any
---@param value any
function Variable:write(owner, other, value)
  if
    not (self.type == "number" and numbers.is_finite(value) or self.type == "boolean" and type(value) == "boolean")
  then
    self:check(value, self:blamed())
  end
  local values, key = self:values(), self:key_of(owner)
  if self.scope == "pair" then
    local second = self:key_of(other)
    values[key] = values[key] or {}
    values, key = values[key], second
  end
  values[key] = copy.clone(value)
end

---@return any owner, any other, any value
function Variable:arguments(...)
  local first, second, third = ...
  self:check_writable()
  if self.guard.minding then
    faults.raise("a " .. self.guard.minding .. ' may not write "' .. self.name .. '". Use a verb')
  end
  if self.scope == "world" then return nil, nil, first end
  if self.scope == "pair" then return first, second, third end
  return first, nil, second
end

---@param ... any its owner or owners, if it has any, and then the value
function Variable:set(...) self:write(self:arguments(...)) end

---@param ... any as for `set`
function Variable:add(...)
  local owner, other, amount = self:arguments(...)
  expect.value('what is added to "' .. self.name .. '"', amount, "number")
  self:write(owner, other, self:get(owner, other) + amount)
end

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
  variable.mechanics, variable.owners = mechanics, copy.by_name(design.affordances)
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
  mechanics.design.variables, mechanics.variables = list, copy.by_name(list)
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
