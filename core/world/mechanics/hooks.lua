-- A hook is a function, or a table that says the same without code:
--   { add = { energy = 0.1 }, set = { rested = true }, effect = "caffeine", spawn = "cup", consume = true }
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")

---@alias Hook fun(who: any, subject?: any, scale?: number)

---@class Target Something that a declaration may read or write.
---@field get fun(owner: any, other?: any): any
---@field set fun(owner: any, other: any, value: any)
---@field scope string
---@field variable? Variable

local hooks = {}

local RULES =
  { add = "table?", set = "table?", effect = "names?", delay = "names?", spawn = "names?", consume = "boolean?" }

---A variable, or else a meter or a state of some kind.
---@param mechanics Mechanics
---@param name string
---@param what string
---@param place Place
---@param writing? boolean
---@return Target
function hooks.target(mechanics, name, what, place, writing)
  local variable, known = mechanics.variables[name], copy.shallow(mechanics.variables) --[[@as table]]
  if variable then
    if writing then variable:check_writable(place) end
    return {
      scope = variable.scope,
      variable = variable,
      get = function(owner, other) return variable:get(owner, other) end,
      set = function(owner, other, value) variable:write(owner, other, value) end,
    }
  end
  for _, kind in ipairs(mechanics.world.kinds) do
    for _, state in ipairs(kind.state_names) do
      known[state] = true
    end
  end
  expect.known(what, "meter, state or variable", name, known, place)
  local function holder(me)
    if me[name] == nil then faults.raise(what .. ": " .. expect.show(me) .. ' has no "' .. name .. '"', place, name) end
    return me
  end
  return {
    scope = "body",
    get = function(me) return holder(me)[name] end,
    set = function(me, _, value) holder(me)[name] = copy.clone(value) end,
  }
end

---@param scope string
---@param who_is string the scope of what the hook is given first
---@param subject_is? string and of what it is about
---@return (fun(who: any, subject: any): any)?
local function owner_finder(scope, who_is, subject_is)
  if scope == "world" then
    return function() end
  end
  if scope == who_is then
    return function(who) return who end
  end
  if scope == subject_is then
    return function(_, subject) return subject end
  end
end

---@param mechanics Mechanics
---@param written table
---@param what string
---@param place Place
---@param who_is string
---@param subject_is? string
---@return Hook[]
local function parts_of(mechanics, written, what, place, who_is, subject_is)
  local parts, design = {}, mechanics.design
  ---@return any finder
  local function owner_for(name, scope)
    return owner_finder(scope, who_is, subject_is)
      or faults.raise(what .. ': "' .. name .. '" belongs to a ' .. scope .. ", and there is none here", place, name)
  end
  for _, way in ipairs({ "add", "set" }) do
    for _, name in ipairs(keys.sorted(written[way] or {})) do
      local target, value = hooks.target(mechanics, name, what, place, true), written[way][name]
      local owner_of = owner_for(name, target.scope)
      if way == "add" or mechanics.world.meter_named[name] then
        expect.value(what .. ": " .. name, value, "number", place, name)
      end
      if target.variable then target.variable:check(value, place) end
      parts[#parts + 1] = function(who, subject, scale)
        local owner = owner_of(who, subject)
        target.set(owner, nil, way == "add" and target.get(owner) + value * (scale or 1) or value)
      end
    end
  end
  for _, name in ipairs(expect.list_of(written.effect)) do
    local owner_of = owner_for(name, expect.known(what, "effect", name, copy.by_name(design.effects), place).scope)
    parts[#parts + 1] = function(who, subject) mechanics.apply(name, owner_of(who, subject)) end
  end
  for _, name in ipairs(expect.list_of(written.delay)) do
    expect.known(what, "delayed command", name, copy.by_name(design.delayed), place)
    parts[#parts + 1] = function(who) mechanics.delay(name, who_is == "body" and who or nil) end
  end
  for _, name in ipairs(expect.list_of(written.spawn)) do
    expect.known(what, "item", name, copy.by_name(design.items), place)
    parts[#parts + 1] = function(who) mechanics.items:spawn(name, who_is == "body" and who or nil) end
  end
  if written.consume then
    local owner_of = owner_for("consume", "item")
    parts[#parts + 1] = function(who, subject) mechanics.items:remove(owner_of(who, subject)) end
  end
  return parts
end

---@param mechanics Mechanics
---@param holder table
---@param key string
---@param what string
---@param subject_is? string what the hook is about, beside who it happens to
---@param who_is? string a body by default
---@param place? Place the holder's by default
---@return Hook?
function hooks.compile(mechanics, holder, key, what, subject_is, who_is, place)
  local written, run = holder[key], mechanics.live
  if type(written) == "function" then
    return function(who, subject) written(who, run.w, subject) end
  end
  if not written then return nil end
  what, place = what .. ": " .. key, faults.narrow(place or holder.place, key)
  local parts = mechanics.problems:try(function()
    expect.keys(what, written, RULES, place)
    return parts_of(mechanics, written, what, place, who_is or "body", subject_is)
  end)
  return function(who, subject, scale)
    for i = 1, #parts do
      parts[i](who, subject, scale)
    end
  end
end

return hooks
