-- One lane: a run's state, set aside. All the lanes of a Lua share one compiled world and take turns in its run.
local Run = require("world.run")
local beginning = require("world.sim.setup")
local in_id_order = require("world.space.by_id")
local new_generator = require("world.stdlib.random")
local population = require("world.sim.population")
local restore = require("world.save.restore")
local snapshot = require("world.save.snapshot")

---@class Lane
---@field number integer from 0
---@field first_seed number that of its first episode; each later one has the next
---@field episode integer from 0, and -1 before the first
---@field learners (Body|false)[] false for one whose episode is over
---@field [string] any what it has set aside

local lane = {}

---Ties the lanes of one Lua to their run.
---@param run Run
---@return fun(it: Lane) enter puts a lane's state into the run
---@return fun(it: Lane) park takes out what a tick may have changed
function lane.swapper(run)
  local w, kinds, fields, space = run.w, run.world.kinds, run.world.fields, run.world.space --[[@as table]]
  local save, resume, kind_count, field_count = run.generator.save, run.generator.resume, #kinds, #fields

  local function enter(it)
    local into = run
    w.tick = it.tick
    w.state = it.state
    into.next_id, into.has_asked, into.kept, into.dead = it.next_id, it.has_asked, it.kept, it.dead
    into.by_id, into.by_name, into.affordances_by_cell = it.by_id, it.by_name, it.affordances_by_cell
    space.members, space.present = it.members, it.present
    for k = 1, kind_count do
      kinds[k].bodies = it[k]
    end
    for f = 1, field_count do
      fields[f].cells = it[-f]
    end
    resume(it.a, it.b)
  end

  local function park(it)
    it.tick, it.state, it.next_id, it.has_asked = w.tick, w.state, run.next_id, run.has_asked
    it.a, it.b = save()
    for k = 1, kind_count do
      it[k] = kinds[k].bodies
    end
    for f = 1, field_count do
      it[-f] = fields[f].cells
    end
  end

  return enter, park
end

---Takes out what only a new episode or a loaded one replaces.
---@param it Lane
---@param run Run
local function adopt(it, run)
  local space = run.world.space --[[@as table]]
  it.by_id, it.by_name, it.kept, it.affordances_by_cell = run.by_id, run.by_name, run.kept, run.affordances_by_cell
  it.members, it.present, it.dead = space.members, space.present, run.dead
end

---Drops the space's indexes. Laying out builds some that the episode may never ask for, and each move would keep up.
---@param run Run
local function unindex(run)
  local space = run.world.space --[[@as table]]
  space.members, space.present = space.members and {}, {}
  for _, me in ipairs(in_id_order(population.living(run))) do
    space:enter(me, run.generator.uniform)
  end
end

---@param run Run
local function vacate(run)
  local world = run.world
  Run.empty(run)
  for _, kind in ipairs(world.kinds) do
    kind.bodies = {}
  end
  for _, field in ipairs(world.fields) do
    field.cells = {}
  end
  unindex(run)
end

---Lays out the lane's next episode as a run founded with that episode's seed would be, but for what is persistent.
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
  unindex(run)
  adopt(it, run)
end

---@param it Lane entered
---@param run Run
---@return table
function lane.save(it, run)
  local ids = {}
  for i, me in ipairs(it.learners) do
    ids[i] = me and me.id
  end
  return { first_seed = it.first_seed, episode = it.episode, learners = ids, snapshot = snapshot.take(run) }
end

---@param it Lane
---@param run Run
---@param saved table
function lane.load(it, run, saved)
  vacate(run)
  restore(run, saved.snapshot)
  adopt(it, run)
  it.first_seed, it.episode, it.learners = saved.first_seed, saved.episode, {}
  for i, id in ipairs(saved.learners) do
    it.learners[i] = id and run.by_id[id]
  end
end

return lane
