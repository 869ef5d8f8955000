-- One lane: a run's state, set aside. All the lanes of a Lua share one compiled world and take turns in its run.
local Body = require("world.values.body")
local new_generator = require("world.stdlib.random")
local population = require("world.sim.population")
local restore = require("world.save.restore")
local setup = require("world.sim.setup")
local snapshot = require("world.save.snapshot")
local state = require("world.sim.state")

---@class Lane
---@field number integer from 0
---@field first_seed number that of its first episode; each later one has the next
---@field episode integer from 0, and -1 before the first
---@field learners (Body|false)[] false for one whose episode is over
---@field [any] any what `state.swapper` has set aside

local lane = {}

---Lays out the lane's next episode as a run founded with that episode's seed would be, but for what is persistent.
---@param it Lane entered, unless it has had no episode
---@param run Run
function lane.begin(it, run)
  if it.episode < 0 then
    state.clear(run)
  else
    setup.clear(run)
    run.kept.lasting.episodes = it.episode + 1
  end
  it.episode, run.w.tick, run.next_id = it.episode + 1, 0, 1
  run.generator.restore(new_generator(it.first_seed + it.episode).save())
  setup.lay_out(run)
  -- Laying out builds indexes that the episode may never ask for, and that each move would keep up.
  run.world.space:unindex(Body.in_id_order(population.living(run)), run.generator.uniform)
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
  state.clear(run)
  restore(run, snapshot.open(saved.snapshot))
  it.first_seed, it.episode, it.learners = saved.first_seed, saved.episode, {}
  for i, id in ipairs(saved.learners) do
    it.learners[i] = id and run.by_id[id]
  end
end

return lane
