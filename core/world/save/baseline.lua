-- How a run began, and from which files. `setup` does not run again for a save, so a load holds this against a new game
-- in the patched files, and reports what differs: see missed.lua.
local codec = require("codec")
local digest = require("world.values.digest")
local faults = require("sandbox.faults")
local keys = require("keys")
local numbers = require("numbers")
local outline = require("world.save.outline")
local population = require("world.sim.population")

local find, next, type = string.find, next, type

---@class Baseline
---@field seed integer
---@field params table<string, any> those that were given
---@field start? string a `Start`, in the codec. A run from an older format has none
---@field files? table<string, string|true> the hash of each, once a save has needed it

---@class Start
---@field state table
---@field bodies table<string, table|string> those with names
---@field personas table<string, string> of the others, each with the kind of its body
---@field objects table|string
---@field totals table<string, table<string, number|string>> by family, and then by name

local baseline = {}

local MOST_BODIES, MOST_BODY_VALUES, MOST_VALUES, MOST_CELLS = 500, 200, 5000, 1021
local NONE = {}

---@param run Run
---@param owner? Body
---@param values table gains those that have been written
local function add_variables(run, owner, values)
  for name, variable in next, run.world.mechanics and run.world.mechanics.variables or NONE do
    if variable.scope == (owner and "body" or "world") and not variable.derive then
      values["'s variable " .. name] = variable:values()[variable:key_of(owner)]
    end
  end
end

---@param run Run
---@return table values `w.state`, and the world's variables
function baseline.state_of(run)
  local values = {}
  for key, value in next, run.w.state do
    values[key] = value
  end
  add_variables(run, nil, values)
  return values
end

---@param run Run
---@param me Body
---@return table values all that `setup` can have given it
function baseline.values_of(run, me)
  local values, blocks, notes, ties = {}, {}, {}, {}
  for key, value in next, me do
    if type(key) == "string" and not find(key, "^_") then values[key] = value end
  end
  values.id, values.alive, values.kind = nil, nil, nil
  for i, block in ipairs(me._usual or NONE) do
    blocks[i] = block.activity .. " at " .. block.place .. " from " .. numbers.text(block.hour)
  end
  for i, note in ipairs(me._notes or NONE) do
    notes[i] = note.text
  end
  for id, tie in next, me._ties or NONE do
    local other = run.by_id[id]
    if other and other.name then ties[other.name] = tie.given end
  end
  values["'s schedule"], values["'s notes"], values["'s ties"] = blocks, notes, ties
  add_variables(run, me, values)
  return values
end

---@param records? table[]
---@param key string
---@return table<string, integer>
local function counted(records, key)
  local counts = {}
  for _, record in ipairs(records or NONE) do
    counts[record[key]] = (counts[record[key]] or 0) + 1
  end
  return counts
end

---@param t? table
---@return integer
local function size_of(t) return #keys.split(t or NONE) end

---What has no name of its own to go by is only counted.
---@param run Run
---@return table<string, table<string, number|string>>
function baseline.totals(run)
  local kept, world = run.kept, run.world
  local totals = { kind = {}, field = {}, affordance = {}, network = {}, map = {} }
  totals.item = counted(kept.items and kept.items.list, "item")
  totals.effect, totals.delayed = counted(kept.effects, "name"), counted(kept.pending, "name")
  for _, kind in ipairs(world.kinds) do
    local count = 0
    for _, body in ipairs(kind.bodies) do
      if body.alive and not body.name then count = count + 1 end
    end
    totals.kind[kind.name] = count
  end
  for _, field in ipairs(world.fields) do
    local sum, count = 0.0, field.width * field.height
    for i = 1, count, math.ceil(count / MOST_CELLS) do
      sum = sum + field.cells[i]
    end
    totals.field[field.name] = numbers.text(sum, 9)
  end
  for _, affordance in ipairs(world.mechanics and world.mechanics.deployed or NONE) do
    local sites, places = kept.sites[affordance.name], {}
    for i, site in ipairs(type(affordance.at) == "function" and sites or NONE) do
      places[i] = world.space:describe(site)
    end
    if type(affordance.at) ~= "table" then
      totals.affordance[affordance.name] = places[1] and table.concat(places, " and ") or #sites
    end
  end
  for name, links in next, kept.links or NONE do
    totals.network[name] = 0
    for from, list in next, links.out do
      -- The links between named nodes are declared, and follow a patch by themselves.
      if type(from) ~= "string" then totals.network[name] = totals.network[name] + #list end
    end
  end
  totals.map.cells = kept.terrain and size_of(kept.terrain.walls) + size_of(kept.terrain.grounds)
  return totals
end

---@param run Run
---@return string[] files those of the world's own that it has read
local function files_read(run)
  local files = {}
  for file in next, run.sources.texts do
    if not find(file, "^core/") then files[#files + 1] = file end
  end
  return files
end

---@param run Run one that has just been founded
function baseline.record(run)
  local start, detailed = { bodies = {}, personas = {}, totals = baseline.totals(run) }, 0
  start.state = outline.of(baseline.state_of(run), MOST_VALUES)
  start.objects = outline.of(run.kept.objects or NONE, MOST_VALUES)
  for _, me in ipairs(population.living(run)) do
    if me.name then
      detailed = detailed + 1
      start.bodies[me.name] = detailed <= MOST_BODIES and outline.of(baseline.values_of(run, me), MOST_BODY_VALUES)
        or { persona = me.persona, ["(brief)"] = true }
    elseif me.persona then
      start.personas[me.persona] = me.kind
    end
  end
  run.baseline.start, run.baseline.files = codec.encode(start), {}
  for _, file in ipairs(files_read(run)) do
    run.baseline.files[file] = true
  end
end

---@param run Run
---@param file string
---@return string
local function hash_of(run, file)
  local text = run.sources.texts[file] or faults.attempt(function() return run.sources.read(file) end)
  return digest({ { list = { text or false }, pairs = NONE } })
end

---Only a save has its files hashed. A stored run's many snapshots are kept with the files themselves.
---@param run Run
function baseline.hash_files(run)
  local files = run.baseline and run.baseline.files or NONE
  for file, hash in next, files do
    if hash == true then files[file] = hash_of(run, file) end
  end
end

---Whether a run's files and parameters are sure to be those of a save's baseline.
---@param run Run
---@param old Baseline
---@return boolean
function baseline.is_current(run, old)
  if not (old.files and outline.is_same(old.params, run.baseline.params)) then return false end
  for _, file in ipairs(files_read(run)) do
    if not old.files[file] then return false end
  end
  for file, hash in next, old.files do
    if hash == true or hash ~= hash_of(run, file) then return false end
  end
  return true
end

return baseline
