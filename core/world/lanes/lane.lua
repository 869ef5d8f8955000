-- One lane: a run's state, set aside. All the lanes of a Lua share one compiled world and take turns in its run.
local Run = require("world.run")
local beginning = require("world.beginning")
local new_generator = require("world.generator")
local snapshot = require("world.snapshot")

---@class Lane
---@field number integer from 0
---@field first_seed number that of its first episode; each later one has the next
---@field episode integer from 0, and -1 before the first
---@field learners (Body|false)[] false for one whose episode is over
---@field [string] any what it has set aside

local lane = {}

---Takes the lane's state out of the run. The generator is left to the caller, who knows when the last draw counted.
---@param it Lane
---@param run Run
function lane.park(it, run)
  local world, w = run.world, run.w
  local kinds, fields = world.kinds, world.fields
  it.tick, it.state, it.next_id, it.has_asked = w.tick, w.state, run.next_id, run.has_asked
  for k = 1, #kinds do
    it[k] = kinds[k].bodies
  end
  for f = 1, #fields do
    it[-f] = fields[f].cells
  end
end

---As `park`, with what only a new episode or a loaded one replaces.
---@param it Lane
---@param run Run
local function adopt(it, run)
  local space = run.world.space --[[@as table]]
  it.by_id, it.by_name, it.kept, it.members, it.present = run.by_id, run.by_name, run.kept, space.members, space.present
  it.sites_by_cell, it.a, it.b = run.sites_by_cell, run.generator.save()
  lane.park(it, run)
end

---@param it Lane
---@param run Run
function lane.enter(it, run)
  local world, w = run.world, run.w
  local kinds, fields, space = world.kinds, world.fields, world.space --[[@as table]]
  w.tick, w.state, run.next_id, run.has_asked = it.tick, it.state, it.next_id, it.has_asked
  run.by_id, run.by_name, run.kept, space.members, space.present = it.by_id, it.by_name, it.kept, it.members, it.present
  run.sites_by_cell = it.sites_by_cell
  for k = 1, #kinds do
    kinds[k].bodies = it[k]
  end
  for f = 1, #fields do
    fields[f].cells = it[-f]
  end
  run.generator.restore(it.a, it.b)
end

---@param run Run
local function vacate(run)
  local world = run.world
  local space = world.space --[[@as table]]
  Run.empty(run)
  space.members, space.present = space.members and {}, {}
  for _, kind in ipairs(world.kinds) do
    kind.bodies = {}
  end
  for _, field in ipairs(world.fields) do
    field.cells = {}
  end
end

---Lays out the lane's next episode, just as a run founded with that episode's seed would be, but for what is persistent.
---@param it Lane entered, unless it has had no episode
---@param run Run
function lane.begin(it, run)
  if it.episode < 0 then
    vacate(run)
  else
    beginning.clear(run)
    run.kept.lasting.episodes = it.episode + 1
  end
  it.episode, run.w.tick, run.next_id, run.has_asked = it.episode + 1, 0, 1, nil
  run.generator.restore(new_generator(it.first_seed + it.episode).save())
  beginning.lay_out(run)
  adopt(it, run)
end

---@param it Lane
---@param run Run
---@return table
function lane.save(it, run)
  local ids = {}
  for i, me in ipairs(it.learners) do
    ids[i] = me and me.id
  end
  lane.enter(it, run)
  return { first_seed = it.first_seed, episode = it.episode, learners = ids, snapshot = snapshot.take(run) }
end

---@param it Lane
---@param run Run
---@param saved table
function lane.load(it, run, saved)
  vacate(run)
  snapshot.restore(run, saved.snapshot)
  adopt(it, run)
  it.first_seed, it.episode, it.learners = saved.first_seed, saved.episode, {}
  for i, id in ipairs(saved.learners) do
    it.learners[i] = id and run.by_id[id]
  end
end

return lane
