-- A run's state as bytes, and back into a world that may have been edited since.
local args = require("world.args")
local codec = require("codec")
local faults = require("sandbox.faults")
local plain = require("world.plain")
local population = require("world.population")
local state = require("world.state")

local snapshot = {}

local VERSION = 1

---@param run Run
---@return string bytes
function snapshot.take(run)
  local space = run.world.space
  return codec.encode({
    version = VERSION,
    world = run.world.name,
    space = space.text,
    counts = run.counts,
    nodes = (state.flatten(run)),
  })
end

---@param saved table
---@param defaults table
local function fill_gaps(saved, defaults)
  for name, value in next, defaults do
    if saved[name] == nil then saved[name] = plain.clone(value) end
  end
end

---Whether an edited world still has this step's verb, with arguments that the step can fill.
---@param world Compiled
---@param step Step
---@return boolean
local function still_fits(world, step)
  local verb = world.verb_named[step.verb]
  if not verb then return false end
  local given = {}
  for _, arg in ipairs(verb.args) do
    given[arg.name] = step[arg.name]
  end
  return args.shape(verb.args, given, step) == nil
end

---@param run Run
---@param body Body
local function restore_body(run, body)
  local world = run.world
  local kind = world.kind_named[body.kind]
  if not kind then
    faults.raise('the save has a body of kind "' .. body.kind .. '", which this world lacks. Declare it')
  end
  fill_gaps(body, kind.state)
  for _, step in ipairs(body._plan or {}) do
    if not still_fits(world, step) then body._plan = nil end
  end
  if body._step and not (still_fits(world, body._step) and world.verb_named[body._verb].each) then body._step = nil end
  if body._merged and not (still_fits(world, body._merged) and world.verb_named[body._merged.verb].memory) then
    body._merged = nil
  end
  if not world.verb_named[body._verb or false] then body._verb = nil end
  run.has_asked = run.has_asked or body._asked ~= nil
  world.space:enter(body, run.generator.uniform)
  population.enrol(run, body)
end

---@param run Run a run that has not been set up
---@param bytes string
function snapshot.restore(run, bytes)
  local saved, world = codec.decode(bytes), run.world
  if type(saved) ~= "table" or saved.version ~= VERSION then
    faults.raise("this snapshot is not in format 1. It may come from a newer Moonvale; upgrade to open it")
  end
  if saved.world ~= world.name then
    faults.raise(
      'this is a save of "' .. tostring(saved.world) .. '", and cannot be loaded into "' .. world.name .. '"'
    )
  end
  if saved.space ~= world.space.text then
    faults.raise(
      "the save's space is " .. saved.space .. ", and the world's is " .. world.space.text .. ". Make them alike"
    )
  end

  local root = state.unflatten(saved.nodes, world.kind_named)
  run.w.tick, run.w.state, run.next_id, run.outcome = root.tick, root.state, root.next_id, root.outcome
  run.counts, run.kept = saved.counts, root.kept or {}
  fill_gaps(run.w.state, world.state)
  for _, body in ipairs(root.bodies) do
    restore_body(run, body)
  end
  for _, field in ipairs(world.fields) do
    field.cells = root.fields[field.name] or {}
    if not root.fields[field.name] then field:fill(run.w) end
  end
  if world.mechanics then world.mechanics:run("prepare") end
  run.generator.restore(root.generator[1], root.generator[2])
end

return snapshot
