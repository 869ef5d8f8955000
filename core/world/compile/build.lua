-- Checks one level's declarations against each other, and arranges them for the tick.
local Field = require("world.space.field")
local add_mechanics = require("world.mechanics")
local args = require("world.sim.args")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local families = require("world.compile.families")
local faults = require("sandbox.faults")
local kinds = require("world.compile.kinds")
local law = require("world.sim.law")
local new_space = require("world.space")
local resolve_parts = require("world.compile.parts")
local routines = require("world.compile.routines")
local verbs = require("world.sim.verbs")

---@class Compiled
---@field name string
---@field what? string
---@field about? string
---@field labels Wordings
---@field design Design what it was compiled from
---@field version integer
---@field migrations Declaration[] oldest first
---@field hz integer
---@field measure_every integer
---@field seam { max_steps: integer, horizon_ticks: integer, fresh_ticks: integer }
---@field witness table<string, integer>
---@field prompts table<string, string>
---@field parts table<string, boolean|"words"> of a mind
---@field state table
---@field params table<string, any>
---@field space Space
---@field lacks_space? boolean whether a mistake kept it from being made, so that another stands in
---@field fields Field[]
---@field kinds Kind[]
---@field kind_named table<string, Kind>
---@field tracking Kind[] those that track any field
---@field meters Declaration[]
---@field meter_named table<string, Declaration>
---@field verbs Verb[]
---@field verb_named table<string, Verb>
---@field actions? Action[] once they have been listed
---@field rules Declaration[]
---@field measures Declaration[]
---@field inputs Declaration[]
---@field input_named table<string, Declaration>
---@field queries Declaration[]
---@field command_named table<string, Declaration>
---@field law string[] each clause as a sentence
---@field profiles table<string, true>
---@field setup? fun(w: World)
---@field player? fun(w: World): Body
---@field mechanics? Mechanics none in a world that declares nothing of that sort

local SEAM = { max_steps = 6, horizon_ticks = 160, fresh_ticks = 200 }
local WITNESS = {
  sighting_weight = 2,
  first_heard_weight = 7,
  heard_weight = 5,
  death_weight = 8,
  look_ticks = 10,
  forget_ticks = 200,
}
-- Stands in for a faulty space, so that the rest can still be checked.
local ANY_SPACE = { type = "grid", width = 4000, height = 4000 }

---@param world Declaration
---@param key string
---@param defaults table<string, integer>
---@return table<string, integer>
local function settings(world, key, defaults)
  if not world[key] then return defaults end
  local rules, values = {}, {}
  for name, default in next, defaults do
    rules[name], values[name] = string.find(name, "_weight$") and "weight?" or "count?", world[key][name] or default
  end
  expect.keys(key, world[key], rules, world.place)
  return values
end

---A copy of each list, since compiling changes declarations and the design must stay as it was written.
---@param design Design
---@return Design
local function working_copy(design)
  local copied = copy.shallow(design)
  for _, family in ipairs(families.LIST) do
    copied[family.key] = not family.single and {} or design[family.key]
    for i, declaration in ipairs(not family.single and design[family.key] or {}) do
      copied[family.key][i] = copy.shallow(declaration)
    end
  end
  return copied
end

---@param verb Declaration
---@param space Space
local function compile_verb(verb, space)
  for _, declared in ipairs(verbs.compile(verb).args) do
    local arg = declared.of or declared
    if arg.type == "point" then faults.raise('only an input takes a point. Use "place"', verb.place, arg.name) end
    if arg.type == "place" and space.is_linked then
      faults.raise('a place is an x and a y. Use a "choice" of names, or a "body"', verb.place, arg.name)
    elseif arg.type == "place" and #space.axes ~= 2 then
      local what = space.is_one_room and "an aspatial world has no place to name" or "a place is an x and a y"
      faults.raise(what .. ". Give the world a space of two axes", verb.place, arg.name)
    end
  end
end

---@param world Compiled
---@param owner Declaration a verb, an input or a query
---@param family string
local function look_up_names(world, owner, family)
  local has_places = world.mechanics and world.mechanics.places
  -- Places that could not be worked out have been reported, and each argument need not be.
  if world.mechanics and world.mechanics.lacks_places then return end
  for _, arg in ipairs(owner.args) do
    if has_places or args.is_named(arg.of or arg) then
      return require("world.mechanics.named_args")(world.mechanics, owner, family)
    end
  end
end

---@param world Compiled
---@param owner Declaration an input or a query
---@param family string
---@param key string under which it declares the values that pass to or from the game
local function compile_values(world, owner, family, key)
  local values = { name = owner.name, place = owner.place, args = owner[key] }
  values.args = args.compile(values, expect.title(family, owner))
  look_up_names(world, values, family)
  owner[key] = values.args
end

---@param design Design
---@param problems Problems
---@return Declaration[]
local function ordered_migrations(design, problems)
  local taken = {}
  local migrations = problems:each(design.migrations, function(migration)
    local function refuse(why) faults.raise(expect.title("migration", migration) .. why, migration.place) end
    if migration.to == 1 then refuse(" would never run, since a world starts at version 1. Count from 2") end
    if migration.to > (design.world.version or 1) then
      refuse(" would never run. Give world.new version = " .. expect.show(migration.to))
    end
    if not (migration.run or migration.after) then refuse(" does nothing. Give it `run` or `after`") end
    if taken[migration.to] then
      refuse(" is the second to version " .. expect.show(migration.to) .. ". Join the two")
    end
    taken[migration.to] = true
  end)
  table.sort(migrations, function(a, b) return a.to < b.to end)
  return migrations
end

---@param written Design
---@param run Run
---@param problems Problems
---@return Compiled
return function(written, run, problems)
  local design = working_copy(written)
  local declared, params = design.world, design.params
  local function try(work) return (problems:try(work)) end
  local function resolve(key)
    if type(declared[key]) == "function" then declared[key] = try(function() return declared[key](params) end) end
    return declared[key]
  end

  resolve("layout")
  local space = resolve("space") and try(function() return new_space(declared.space, declared.place, design.spaces) end)
  if not space and not problems.list[1] then expect.value("space", declared.space, "table", declared.place, "space") end
  ---@type Compiled
  local world = { ---@diagnostic disable-line: missing-fields
    name = declared.name,
    what = declared.what,
    about = declared.about,
    design = written,
    version = math.floor(declared.version or 1),
    migrations = ordered_migrations(design, problems),
    hz = declared.hz,
    measure_every = declared.measure_every,
    seam = try(function() return settings(declared, "seam", SEAM) end) or SEAM,
    witness = try(function() return settings(declared, "witness", WITNESS) end) or WITNESS,
    prompts = declared.prompts or {},
    parts = try(function() return resolve_parts(resolve("parts"), declared.place) end)
      or resolve_parts(nil, declared.place),
    state = declared.state or {},
    params = params,
    space = space or new_space(ANY_SPACE, declared.place),
    lacks_space = not space or nil,
    fields = {},
    verbs = design.verbs,
    rules = design.rules,
    measures = design.measures,
    inputs = design.inputs,
    queries = design.queries,
    command_named = copy.by_name(design.commands),
    setup = design.setup and design.setup.value,
    player = design.player and design.player.value,
  }
  world.space.run = run
  problems:each(design.fields, function(field) world.fields[#world.fields + 1] = Field.new(field, world.space) end)
  kinds.compile(world, design, problems)
  routines.add_verbs(design.routines, world.verbs, problems)
  add_mechanics(world, design, run, problems)

  verbs.add_speech(world.verbs, declared.place, world.parts.conversation)
  world.verbs = problems:each(world.verbs, function(verb)
    compile_verb(verb, world.space)
    if verb.speech then verbs.add_line_keys(verb, world.parts) end
    look_up_names(world, verb, "verb")
  end)
  world.verb_named = copy.by_name(world.verbs)
  problems:each(world.kinds, function(kind) kinds.give_verbs(kind, world.verb_named) end)
  routines.check_steps(world, problems)
  world.input_named = copy.by_name(world.inputs)
  problems:each(world.inputs, function(input) compile_values(world, input, "input", "args") end)
  problems:each(world.queries, function(query)
    compile_values(world, query, "query", "args")
    compile_values(world, query, "query", "answer")
  end)

  local clauses = design.law and design.law.value or {}
  if type(clauses) == "function" then clauses = try(function() return clauses(params) or false end) end
  written.clauses, written.space, written.layout = clauses, declared.space, declared.layout
  world.law, world.profiles =
    law.compile(clauses == nil and {} or clauses, world, design.law and design.law.place, problems)
  return world
end
