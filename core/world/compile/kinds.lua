-- Compiles kinds of body, and the meters that they carry.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local meters = require("world.sim.meters")
local population = require("world.sim.population")
local typos = require("world.values.typos")

---@class Kind: Declaration
---@field sight number
---@field state table<string, any> a new body's fields, meters included
---@field state_names string[]
---@field hidden table<string, true>
---@field track string[] the fields that are logged with each sample
---@field meters Declaration[]
---@field meter_named table<string, Declaration>
---@field charged { move: Charges, interact: Charges }
---@field has_verb table<string, Verb>
---@field is_driven boolean whether its bodies need attention even with nothing in their mailboxes
---@field guard? fun(body: Body, key: any, value: any) hears of each field that a body gains
---@field metatable? table of its bodies
---@field bodies Body[] in id order; the dead leave at the end of the tick

local kinds = {}

local ORDERS = { id = true, shuffled = true, mixed = true }

---@param kind Declaration
---@param name any
---@param value any
---@param space Space
---@param place Place
local function add_state(kind, name, value, space, place)
  expect.value(expect.title("kind", kind) .. ": the name of a state or meter", name, "name", place)
  local taken = population.RESERVED[name] or kind.state[name] ~= nil
  for _, axis in ipairs(space.axes) do
    taken = taken or axis == name
  end
  if taken then
    faults.raise('a body of kind "' .. kind.name .. '" has "' .. name .. '" already. Choose another name', place, name)
  end
  kind.state[name], kind.state_names[#kind.state_names + 1] = value, name
end

---@param meter Declaration
---@param world Compiled
---@param difficulty number
local function compile_meter(meter, world, difficulty)
  local what = expect.title("meter", meter)
  if meter.min >= meter.max or meter.initial < meter.min or meter.initial > meter.max then
    faults.raise(what .. " needs min below max, and initial between them", meter.place)
  end
  meters.set_drain(meter, difficulty)
  for _, kind in ipairs(population.kinds(world, meter.kinds, what, meter.place)) do
    add_state(kind, meter.name, meter.initial, world.space, meter.place)
    kind.meters[#kind.meters + 1], kind.meter_named[meter.name] = meter, meter
    for key, charges in next, kind.charged do
      local charge = { name = meter.name, amount = meter[key], min = meter.min, max = meter.max }
      if charge.amount ~= 0 then charges[#charges + 1] = charge end
    end
  end
end

---@param kind Declaration
---@param space Space
local function compile_track(kind, space)
  local what, fields, taken = expect.title("kind", kind) .. ": track", copy.set(kind.state_names), {}
  local place = faults.narrow(kind.place, kind.track and "track")
  for _, axis in ipairs(space.axes) do
    fields[axis] = true
  end
  kind.track = expect.list_of(kind.track)
  for _, name in ipairs(kind.track) do
    expect.known(what, "state, meter or coordinate", name, fields, place)
    if taken[name] then faults.raise(what .. ' names "' .. name .. '" twice', place) end
    taken[name] = true
  end
end

---@param world Compiled
---@param design Design
---@param problems Problems
function kinds.compile(world, design, problems)
  world.kinds = problems:each(design.kinds, function(kind)
    local what, written = expect.title("kind", kind), kind.state or {}
    kind.state, kind.state_names, kind.meters, kind.meter_named = {}, {}, {}, {}
    kind.charged = { move = {}, interact = {} }
    kind.guard = typos.field_guard(kind --[[@as Kind]], population.RESERVED)
    kind.is_driven = kind.habit ~= nil or kind.sight > 0
    expect.known(what, "order", kind.order, ORDERS, kind.place)
    for _, name in ipairs(keys.sorted(written)) do
      add_state(kind, name, written[name], world.space, kind.place)
    end
    if type(kind.count) == "function" then kind.count = kind.count(design.params) end
    expect.value(what .. ": count", kind.count, "whole?", kind.place, "count")
  end)
  world.kind_named, world.space.kinds = copy.by_name(world.kinds), world.kinds
  world.meters = problems:each(design.meters, function(meter) compile_meter(meter, world, design.world.difficulty) end)
  world.meter_named = copy.by_name(world.meters)

  world.tracking = {}
  problems:each(world.kinds, function(kind)
    compile_track(kind, world.space)
    if kind.track[1] then table.insert(world.tracking, kind) end
    local names, states = expect.list_of(kind.hidden), copy.set(kind.state_names)
    kind.hidden = {}
    for _, name in ipairs(names) do
      kind.hidden[name] = expect.known(expect.title("kind", kind) .. ": hidden", "state", name, states, kind.place)
    end
  end)
end

---@param kind Declaration
---@param verb_named table<string, Verb>
function kinds.give_verbs(kind, verb_named)
  kind.has_verb = {}
  for _, name in ipairs(kind.verbs and expect.list_of(kind.verbs) or keys.sorted(verb_named)) do
    local verb = expect.known(expect.title("kind", kind), "verb", name, verb_named, kind.place)
    kind.has_verb[name] = verb.enabled ~= false and verb or nil
  end
end

return kinds
