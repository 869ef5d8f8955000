-- Reads a snapshot back into a world that may have been patched since. Saves, reloads and forks all come through here.
local Body = require("world.values.body")
local baseline = require("world.save.baseline")
local codec = require("codec")
local dead = require("world.sim.dead")
local declared = require("world.save.declared")
local defaults = require("world.save.defaults")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local names = require("world.save.names")
local patch = require("world.save.patch")
local population = require("world.sim.population")
local refit = require("world.save.refit")
local relocate = require("world.save.relocate")
local resize = require("world.space.resize")
local state = require("world.sim.state")
local steps = require("world.sim.steps")
local unflatten = require("world.save.unflatten")

---@class Loading A save on its way into a world.
---@field run Run which has its `w.state` and `kept` already
---@field saved table the snapshot
---@field bodies Body[] in id order, the dead among them
---@field fields table<string, number[]>
---@field stand_ins table<table, string>
---@field old Declarations
---@field new Declarations
---@field defaults_of table<Body, table> an outline of what was declared of each
---@field start? Start how its run began
---@field patch Patch
---@field told table<table, table<string, true>> by body or `w.state`, the paths that have been reported
---@field totals? table as they were before any migration's `after`
---@field is_unpatched boolean whether the world is known to be as it was
---@field is_migrated boolean
---@field is_resized? boolean
---@field offset? number[] how far migrations have shifted it
---@field new_cell? fun(cell: integer): integer?

local NONE = {}

---@param saved table
---@param world Compiled
local function check_fit(saved, world)
  if saved.world ~= world.name then
    faults.raise(
      'this is a save of "' .. tostring(saved.world) .. '", and cannot be loaded into "' .. world.name .. '"'
    )
  end
  if (saved.world_version or 1) > world.version then
    local versions = expect.show(saved.world_version) .. ", and the world is only at " .. expect.show(world.version)
    faults.raise('this save is from "' .. world.name .. '" at version ' .. versions .. ". Load it in the newer one")
  end
  if resize.form_of(saved.space) ~= resize.form_of(world.space.text) then
    local spaces = "the save's space is " .. saved.space .. ", and the world's is " .. world.space.text
    faults.raise(spaces .. ". A space may change its size, but not its type or its axes")
  end
end

---@param run Run
---@param saved table
---@param is_unedited? boolean
---@return Loading, table generator
local function begin(run, saved, is_unedited)
  local world, old_baseline = run.world, saved.baseline
  local root, stand_ins = unflatten(run, saved.nodes)
  state.restore(run, "digested", root)
  state.restore(run, "beside", saved)
  ---@type Loading
  local loading = {
    run = run,
    saved = saved,
    bodies = root.bodies,
    fields = root.fields,
    stand_ins = stand_ins,
    old = is_unedited and saved.version < 3 and declared.by(world) or declared.in_snapshot(saved),
    new = declared.by(world),
    defaults_of = {},
    told = {},
    patch = patch.new(saved.world_version or 1, world.version),
    is_migrated = (saved.world_version or 1) < world.version,
    -- Lanes have no baseline, and their saves are held to the world's hash.
    is_unpatched = is_unedited or not run.baseline or old_baseline ~= nil and baseline.is_current(run, old_baseline),
  }
  for _, body in ipairs(root.bodies) do
    loading.defaults_of[body] = loading.old.kinds[body.kind] or NONE
  end
  if run.baseline and old_baseline then
    run.baseline.seed, run.baseline.start, run.baseline.files =
      old_baseline.seed, old_baseline.start, old_baseline.files
    loading.start = not loading.is_unpatched and old_baseline.start and codec.decode(old_baseline.start) or nil
  end
  return loading, root.generator
end

---@param loading Loading
local function note_lost_params(loading)
  local run = loading.run
  for _, name in ipairs(keys.sorted(run.baseline.params)) do
    if rawget(run.world.params, name) == nil then
      table.insert(loading.patch.adjusted, 'the parameter "' .. name .. '" is gone, and its value is passed over')
    end
  end
end

---@param loading Loading
local function enter_bodies(loading)
  local run, world = loading.run, loading.run.world
  for _, body in ipairs(loading.bodies) do
    faults.debug.setmetatable(body, nil)
    Body.mark(body, world.kind_named[body.kind])
    run.has_planned = run.has_planned or body._plan ~= nil or body._verb ~= nil
    run.has_asked = run.has_asked or body._asked ~= nil
    world.space:enter(body, run.generator.uniform)
    population.enrol(run, body)
    if not body.alive and body.kind ~= names.DROPPED then dead.count(run, body) end
  end
end

---A migration may have set what only `w:spawn` otherwise can.
---@param loading Loading
local function check_migrated(loading)
  local is_taken = {}
  for _, body in ipairs(loading.bodies) do
    for _, key in ipairs({ "name", "called", "persona", "profile", "mind" }) do
      expect.value("after the migrations, the " .. key .. " of body " .. expect.show(body.id), body[key], "string?")
    end
    if body.name and body.kind ~= names.DROPPED then
      if is_taken[body.name] then
        faults.raise('after the migrations, two bodies are named "' .. body.name .. '". Give each its own name')
      end
      is_taken[body.name] = true
    end
  end
end

---@param loading Loading
local function remove_dropped(loading)
  local run = loading.run
  for _, body in ipairs(run.world.kind_named[names.DROPPED] and loading.bodies or NONE) do
    if body.kind == names.DROPPED then
      steps.leave(run, body, false)
      population.forget(run, body)
    end
  end
  run.world.kind_named[names.DROPPED] = nil
end

---@param run Run one whose state has been cleared
---@param saved table what `snapshot.open` gave
---@param is_unedited? boolean whether the world is known to be as it was, which an older format cannot tell
return function(run, saved, is_unedited)
  local world = run.world
  check_fit(saved, world)
  for _, module in ipairs(saved.modules or NONE) do
    -- An edit may have taken it away.
    faults.attempt(function() return run.sources:require(module) end)
  end
  local loading, generator = begin(run, saved, is_unedited)
  local migration = loading.is_migrated and require("world.save.migration")
  if migration then
    migration.edit_save(loading)
    check_migrated(loading)
    -- Dropped bodies are of this kind until they have left, as any other body does.
    local dropped = { name = names.DROPPED, bodies = {}, sight = 0, state = NONE } ---@type table
    world.kind_named[names.DROPPED] = dropped
  end

  relocate.follow_map(loading)
  names.follow_landmarks(loading)
  names.drop_unknown(loading)
  names.replace_stand_ins(loading)
  defaults.add(loading)
  refit.variables(loading)
  relocate.things(loading)
  refit.plans(loading)
  names.check_stand_ins(loading)
  enter_bodies(loading)
  refit.queries(loading)
  if world.mechanics then world.mechanics:run("prepare") end
  relocate.fields(loading)
  refit.items(loading)
  remove_dropped(loading)
  run.generator.restore(generator[1], generator[2])

  loading.totals = not loading.is_unpatched and baseline.totals(run) or nil
  if migration then
    migration.finish(loading)
    dead.sweep(run)
  end
  if not loading.is_unpatched then
    note_lost_params(loading)
    defaults.report(loading)
    require("world.save.missed")(loading)
  end
  run.report.patch = patch.finished(loading.patch)
end
