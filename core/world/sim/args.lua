-- The arguments of verbs and inputs: how they are declared, and whether a value has the right shape.
local Body = require("world.values.body")
local Object = require("world.values.object")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local numbers = require("numbers")
local settings = require("settings")
local spelling = require("spelling")

local byte, find, is_whole, show, type = string.byte, string.find, numbers.is_whole, expect.show, type

---@class Arg
---@field name string
---@field type "body"|"object"|"place_name"|"place"|"point"|"choice"|"boolean"|"integer"|"number"|"list"|"text"
---@field of? Arg what a list holds
---@field is_distinct? boolean whether a step may not name one of its items twice
---@field default? any
---@field min? number
---@field max? number for text, in characters; for a list, in items
---@field has_own_max? boolean for text, whether the world declared it
---@field suggest? number[] the values offered to a model
---@field options? string[]
---@field among? string|string[] the names of the places or objects that it may take
---@field lookup? NamedArg for a place's name or an object
---@field within? number
---@field unseen? boolean whether a body that is out of sight may be named, and walked to
---@field where? fun(other: Body, me: Body, w: World): any

local args = {}

local LONGEST_TEXT = 400
local USUAL_MOST_ITEMS, MOST_ITEMS = 10, 10000

---@param text string
---@return integer
local function characters(text)
  local count = 0
  for i = 1, #text do
    local code = byte(text, i)
    if code < 128 or code >= 192 then count = count + 1 end
  end
  return count
end

---@param value number
---@param arg Arg
---@return string?
local function out_of_range(value, arg)
  if arg.min and value < arg.min then return "at least " .. numbers.text(arg.min) end
  if arg.max and value > arg.max then return "at most " .. numbers.text(arg.max) end
end

local NUMERIC = { min = "number?", max = "number?", suggest = "list?", default = "number?" }

-- `rank` is the order in which a console takes them, so that text comes last. `wants` says what a value lacks.
local TYPES = {
  body = {
    rank = 1,
    keys = { within = "size?", where = "function?", unseen = "boolean?" },
    wants = function(value)
      if not (Body.is(value) or type(value) == "string" or is_whole(value)) then return "a body's name or id" end
    end,
  },
  -- Whether there is such a thing is left to grounding, since a list of them would tell of those that are not known.
  object = {
    rank = 2,
    keys = { among = "names?", within = "size?", where = "function?" },
    wants = function(value)
      if not (Object.is(value) or type(value) == "string") then return "an object's name" end
    end,
  },
  place_name = {
    rank = 2,
    keys = { among = "names?" },
    wants = function(value)
      if not (Object.is(value) or type(value) == "string") then return "a place's name" end
    end,
  },
  place = {
    rank = 2,
    keys = { within = "size?" },
    wants = function(value)
      if not (type(value) == "table" and is_whole(value.x) and is_whole(value.y)) then return "a cell, as { x, y }" end
    end,
  },
  -- For inputs, in a space of any shape.
  point = {
    rank = 2,
    keys = {},
    wants = function(value)
      if type(value) ~= "table" then return "a list of coordinates" end
    end,
  },
  choice = {
    rank = 3,
    keys = { options = "names", default = "string?" },
    wants = function(value, arg)
      for _, option in ipairs(arg.options) do
        if value == option then return nil end
      end
      return "one of " .. table.concat(arg.options, ", ")
    end,
  },
  boolean = {
    rank = 4,
    keys = { default = "boolean?" },
    wants = function(value)
      if type(value) ~= "boolean" then return "true or false" end
    end,
  },
  integer = {
    rank = 5,
    keys = NUMERIC,
    wants = function(value, arg) return not is_whole(value) and "a whole number" or out_of_range(value, arg) end,
  },
  number = {
    rank = 5,
    keys = NUMERIC,
    wants = function(value, arg) return not numbers.is_finite(value) and "a number" or out_of_range(value, arg) end,
  },
  list = {
    rank = 6,
    keys = { of = "string|table", min = "whole?", max = "count?", default = "list?" },
    wants = function(value, arg)
      if Body.is(value) or settings.misfit(value, "list") then return "a list" end
      local bound = out_of_range(#value, arg)
      return bound and "a list of " .. bound
    end,
  },
  text = {
    rank = 7,
    keys = { max = "count?", default = "string?" },
    wants = function(value, arg)
      if type(value) ~= "string" or not find(value, "[^ \t\r\n]") then return "some text" end
      if #value > 4 * arg.max or characters(value) > arg.max then
        return "at most " .. numbers.text(arg.max) .. " characters"
      end
    end,
  },
}

---@param list any[]
---@param arg Arg
---@return string? why
local function misfit_item(list, arg)
  for i, item in ipairs(list) do
    local wanted = TYPES[arg.of.type].wants(item, arg.of)
    if wanted then return string.format("item %d of %s must be %s, and got %s", i, arg.name, wanted, show(item)) end
  end
end

---@param value any
---@param arg Arg
---@return string? why
local function misfit(value, arg)
  local wanted = TYPES[arg.type].wants(value, arg)
  if not wanted then return arg.of and misfit_item(value, arg) end
  return arg.name
    .. " must be "
    .. wanted
    .. ", and got "
    .. (arg.of and wanted ~= "a list" and show(#value) or show(value))
end

---A step never shares a table with whoever wrote it, nor with a default.
---@param value any
---@param arg Arg
---@return any
local function own_copy(value, arg)
  if arg.type == "place" then return { x = value.x, y = value.y } end
  if not arg.of then return value end
  local list = {}
  for i, item in ipairs(value) do
    list[i] = own_copy(item, arg.of)
  end
  return list
end

---@param what string
---@param name string
---@param written table
---@param place Place
---@return Arg
local function compile_one(what, name, written, place)
  expect.value(what, written, "table", place)
  -- The type is looked at last, so that a misspelt `type` key is named as such.
  local kind, rules = TYPES[written.type], { type = "string" }
  for _, candidate in next, kind and { kind } or TYPES do
    for key, rule in next, candidate.keys do
      rules[key] = kind and rule or "any?"
    end
  end
  expect.keys(what, written, rules, place)
  kind = expect.known(what, "type", written.type, TYPES, place)

  local arg = copy.shallow(written)
  arg.name, arg.options = name, arg.options and expect.list_of(arg.options)
  if arg.type == "text" then
    arg.has_own_max = arg.max ~= nil
    arg.max = arg.max or LONGEST_TEXT
  end
  if arg.of then
    local of = type(arg.of) == "string" and { type = arg.of } or arg.of
    if of.type == "list" then faults.raise(what .. ": a list cannot hold lists", place, "of") end
    if of.default ~= nil then
      faults.raise(what .. ": give the default to the list, not its items", place, "default")
    end
    arg.of = compile_one(what .. ": of", name, of, place)
    arg.is_distinct = of.type == "body" or of.type == "object" or nil
    arg.min = arg.min or 1
    arg.max = arg.max or math.max(arg.min, USUAL_MOST_ITEMS)
    if arg.max > MOST_ITEMS then
      faults.raise(what .. ": a list has at most " .. show(MOST_ITEMS) .. " items", place, "max")
    end
    local why = arg.default and misfit(arg.default, arg)
    if why then faults.raise(what .. ": in the default, " .. why, place, "default") end
  end
  if arg.min and arg.max and arg.min > arg.max then faults.raise(what .. ": min is above max", place, "min") end
  for _, values in ipairs({ arg.suggest or {}, { arg.default } }) do
    for _, value in ipairs(values) do
      local wanted = kind.wants(value, arg)
      if wanted then faults.raise(what .. ": " .. show(value) .. " must be " .. wanted, place) end
    end
  end
  return arg
end

---@param owner Declaration
---@param what string
---@return Arg[]
function args.compile(owner, what)
  local list = {}
  for i, name in ipairs(keys.sorted(owner.args or {})) do
    expect.value(what .. ": an argument's name", name, "name", owner.place)
    if name == "verb" or name == "reason" then
      faults.raise(what .. ': every step has a "' .. name .. '" already. Rename the argument', owner.place, name)
    end
    list[i] = compile_one(what .. ', argument "' .. name .. '"', name, owner.args[name], owner.place)
  end
  table.sort(list, function(a, b)
    local a_rank, b_rank = TYPES[a.type].rank, TYPES[b.type].rank
    return a_rank < b_rank or a_rank == b_rank and a.name < b.name
  end)
  return list
end

---@param declared Arg[]
---@param given table
---@param shaped table
---@return string? why
local function stray_key(declared, given, shaped)
  for key in next, given do
    if shaped[key] == nil then
      -- Whichever `next` met first, the message names the same one on every Lua.
      for _, stray in ipairs(keys.sorted(given)) do
        if shaped[stray] == nil then
          return "there is no argument " .. show(stray) .. ". " .. spelling.hint(stray, copy.names(declared))
        end
      end
    end
  end
end

---Copies `given` into `shaped`, with defaults filled in.
---@param declared Arg[]
---@param given table
---@param shaped table holding any other keys that are allowed
---@return string? why the values do not fit
function args.shape(declared, given, shaped)
  local why
  for i = 1, #declared do
    local arg = declared[i]
    local value = given[arg.name]
    if value == nil then value = arg.default end
    local fault = misfit(value, arg)
    if fault then
      why = why or fault
    elseif type(value) == "table" then
      value = own_copy(value, arg)
    end
    shaped[arg.name] = value
  end
  return stray_key(declared, given, shaped) or why
end

---Whether a saved step suits the arguments of an edited world. Those that it lacks are given their defaults.
---@param declared Arg[]
---@param step Step
---@return boolean
function args.refit(declared, step)
  for _, arg in ipairs(declared) do
    if step[arg.name] == nil and arg.default ~= nil then step[arg.name] = own_copy(arg.default, arg) end
    local value = step[arg.name]
    -- A verb may work through a list by taking items from it, so its length says nothing.
    local check = arg.of and type(value) == "table" and not Body.is(value) and misfit_item or misfit
    if check(value, arg) then return false end
  end
  return true
end

---@param declared Arg[]
---@param step Step
---@return Body[] bodies all that a step names
function args.bodies(declared, step)
  local bodies = {}
  for _, arg in ipairs(declared) do
    if arg.type == "body" then bodies[#bodies + 1] = step[arg.name] end
    if arg.of and arg.of.type == "body" then
      for _, body in ipairs(step[arg.name]) do
        bodies[#bodies + 1] = body
      end
    end
  end
  return bodies
end

---A value as plain data for people to read, with a body by its name.
---@param value any
---@return any
function args.shown(value) return Body.is(value) and Body.name(value) or copy.shown(value) end

---@param step Step
---@param verb Verb
---@return table
function args.shown_step(step, verb)
  local copied = { verb = verb.name }
  for _, arg in ipairs(verb.args) do
    local value = step[arg.name]
    local is_list = arg.of and type(value) == "table" and value[1] ~= nil
    copied[arg.name] = is_list and {} or args.shown(value)
    for i, item in ipairs(is_list and value or {}) do
      copied[arg.name][i] = args.shown(item)
    end
  end
  return copied
end

---@param arg Arg
---@return boolean is_named whether it names a place or an object
function args.is_named(arg) return arg.type == "object" or arg.type == "place_name" end

---The part of an argument that is plain data. To a mind or a person, naming a place or an object is a choice.
---@param arg Arg
---@return table
function args.describe(arg)
  return {
    name = arg.name,
    type = args.is_named(arg) and "choice" or arg.type,
    min = arg.min,
    max = arg.max,
    default = arg.default and own_copy(arg.default, arg),
    of = arg.of and args.describe(arg.of),
    distinct = arg.is_distinct,
    options = arg.options or arg.suggest,
  }
end

return args
