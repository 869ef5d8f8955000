-- Checks a world's declarations against each other, and arranges them for the tick.
local Field = require("world.field")
local args = require("world.args")
local expect = require("world.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local law = require("world.law")
local new_space = require("world.space")
local population = require("world.population")
local resolve_params = require("world.params")
local verbs = require("world.verbs")

---@class Kind: Declaration
---@field sight number
---@field state table<string, any> a new body's fields, meters included
---@field meters Declaration[]
---@field has_verb table<string, Verb>
---@field bodies Body[] in id order; the dead leave at the end of the tick

---@class Compiled
---@field name string
---@field what? string
---@field hz integer
---@field measure_every integer
---@field seam { max_steps: integer, horizon_ticks: integer, fresh_ticks: integer }
---@field witness table<string, integer>
---@field prompts table<string, string>
---@field state table
---@field params table<string, any>
---@field declared_params table[]
---@field space Grid
---@field fields Field[]
---@field kinds Kind[]
---@field kind_named table<string, Kind>
---@field verbs Verb[]
---@field verb_named table<string, Verb>
---@field rules Declaration[]
---@field measures Declaration[]
---@field input_named table<string, Declaration>
---@field command_named table<string, Declaration>
---@field law string[] each clause as a sentence
---@field profiles table<string, true>
---@field setup? fun(w: World)
---@field player? fun(w: World): Body

local SEAM = { max_steps = 6, horizon_ticks = 160, fresh_ticks = 200 }
local WITNESS = {
  sighting_weight = 2,
  first_heard_weight = 7,
  heard_weight = 5,
  death_weight = 8,
  look_ticks = 10,
  forget_ticks = 200,
}
local PROMPTS = {
  system = "string?",
  plan = "string?",
  line = "string?",
  retell = "string?",
  greet = "string?",
  turn = "string?",
  questions = "string?",
  reflect = "string?",
}
local ORDERS = { id = true, shuffled = true }

---@param world Declaration
---@param key string
---@param defaults table<string, integer>
---@return table<string, integer>
local function settings(world, key, defaults)
  local written, rules, values = world[key] or {}, {}, {}
  for name in next, defaults do
    rules[name] = string.find(name, "_weight$") and "weight?" or "count?"
  end
  expect.keys(key, written, rules, world.place)
  for name, default in next, defaults do
    values[name] = written[name] or default
  end
  return values
end

---@generic T
---@param list T[]
---@return table<string, T>
local function by_name(list)
  local named = {}
  for _, item in ipairs(list) do
    named[item.name] = item
  end
  return named
end

---@param value any a table, or a function of the parameters that gives one
---@param params table
---@return any
local function given(value, params)
  if type(value) == "function" then return value(params) end
  return value
end

---@param kind Declaration
---@param name any
---@param place Place
local function check_free(kind, name, place)
  expect.value('kind "' .. kind.name .. '": the name of a state or meter', name, "name", place)
  if population.RESERVED[name] or kind.state[name] ~= nil then
    faults.raise('a body of kind "' .. kind.name .. '" has "' .. name .. '" already. Choose another name', place, name)
  end
end

---@param kind Declaration
---@param verb_named table<string, Verb>
local function compile_kind(kind, verb_named)
  local what, written = 'kind "' .. kind.name .. '"', kind.state or {}
  kind.sight, kind.state, kind.meters, kind.bodies = kind.sight or 0, {}, {}, {}
  expect.known(what, "order", kind.order or "id", ORDERS, kind.place)
  for _, name in ipairs(keys.sorted(written)) do
    check_free(kind, name, kind.place)
    kind.state[name] = written[name]
  end
  kind.has_verb = kind.verbs and {} or verb_named
  for _, name in ipairs(expect.list_of(kind.verbs)) do
    kind.has_verb[name] = expect.known(what, "verb", name, verb_named, kind.place)
  end
end

---@param meter Declaration
---@param kind_named table<string, Kind>
local function compile_meter(meter, kind_named)
  local what = 'meter "' .. meter.name .. '"'
  meter.min, meter.passive = meter.min or 0, meter.passive or 0
  if meter.min >= meter.max or meter.initial < meter.min or meter.initial > meter.max then
    faults.raise(what .. " needs min below max, and initial between them", meter.place)
  end
  for _, name in ipairs(meter.kinds and expect.list_of(meter.kinds) or keys.sorted(kind_named)) do
    local kind = expect.known(what, "kind", name, kind_named, meter.place)
    check_free(kind, meter.name, meter.place)
    kind.state[meter.name], kind.meters[#kind.meters + 1] = meter.initial, meter
  end
end

---@param kind Declaration
local function compile_hidden(kind)
  local names = expect.list_of(kind.hidden)
  local states = {}
  kind.hidden = {}
  for name in next, kind.state do
    states[name] = true
  end
  for _, name in ipairs(names) do
    kind.hidden[name] = expect.known('kind "' .. kind.name .. '": hidden', "state", name, states, kind.place)
  end
end

---@param declared Declared
---@param options FoundOptions
---@return Compiled
return function(declared, options)
  local world, families, singles = declared.world, declared.families, declared.singles
  local params, declared_params = resolve_params(world, options.params or {})
  local space = new_space(given(world.space, params), world.place)
  local verb_named, kind_named = by_name(families.verb), by_name(families.kind)
  expect.keys("prompts", world.prompts or {}, PROMPTS, world.place)

  local fields = {}
  for i, field in ipairs(families.field) do
    fields[i] = Field.new(field, space)
  end
  for _, verb in ipairs(families.verb) do
    verbs.compile(verb)
    for _, arg in ipairs(space.is_one_room and verb.args or {}) do
      if arg.type == "place" then faults.raise("an aspatial world has no place to name", verb.place, arg.name) end
    end
  end
  for _, input in ipairs(families.input) do
    input.args = args.compile(input, 'input "' .. input.name .. '"')
  end
  for _, kind in ipairs(families.kind) do
    compile_kind(kind, verb_named)
  end
  for _, meter in ipairs(families.meter) do
    compile_meter(meter, kind_named)
  end
  for _, kind in ipairs(families.kind) do
    compile_hidden(kind)
  end

  local written_law = options.law and { value = options.law, place = {} } or singles.law or { value = {} }
  local sentences, profiles = law.compile(given(written_law.value, params), verb_named, written_law.place)

  return {
    name = world.name,
    what = world.what,
    hz = world.hz or 10,
    measure_every = world.measure_every or 100,
    seam = settings(world, "seam", SEAM),
    witness = settings(world, "witness", WITNESS),
    prompts = world.prompts or {},
    state = world.state or {},
    params = params,
    declared_params = declared_params,
    space = space,
    fields = fields,
    kinds = families.kind,
    kind_named = kind_named,
    verbs = families.verb,
    verb_named = verb_named,
    rules = families.rule,
    measures = families.measure,
    input_named = by_name(families.input),
    command_named = by_name(families.command),
    law = sentences,
    profiles = profiles,
    setup = singles.setup and singles.setup.value,
    player = singles.player and singles.player.value,
  }
end
