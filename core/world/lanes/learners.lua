-- Which bodies learn, and how an action reaches one.
local Body = require("world.values.body")
local actions = require("world.views.actions")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local population = require("world.sim.population")
local turns = require("world.sim.turns")

local rawset = rawset

---@class Learner The same part in each episode: the body of that name, or else the nth of a kind.
---@field label string
---@field name? string
---@field kind? string
---@field nth? integer

local learners = {}

---@param run Run as it was founded
---@param wanted? string[] names of bodies and of kinds; every kind that is rewarded by default
---@return Learner[]
function learners.choose(run, wanted)
  local world, chosen, taken, known = run.world, {}, {}, copy.shallow(run.world.kind_named) --[[@as table]]
  local reward = world.design.reward
  local rewarded = population.kinds(world, reward.kinds, "reward", reward.place)
  local is_rewarded = copy.by_name(rewarded)
  local function add(me, learner)
    learner.label = Body.name(me)
    if not is_rewarded[me.kind] then
      faults.raise(
        learner.label .. " is never rewarded, so it cannot learn. Add its kind to the reward's",
        faults.GIVEN
      )
    end
    if taken[me] then faults.raise("learners: " .. learner.label .. " is named twice", faults.GIVEN) end
    chosen[#chosen + 1], taken[me] = learner, true
  end
  for _, me in ipairs(population.living(run)) do
    known[Body.name(me)] = true
  end
  local function add_kind(kind)
    for nth, me in ipairs(kind.bodies) do
      add(me, { kind = kind.name, nth = nth })
    end
  end
  for _, kind in ipairs(wanted and {} or rewarded) do
    add_kind(kind)
  end
  for _, name in ipairs(wanted or {}) do
    if world.kind_named[name] then
      add_kind(world.kind_named[name])
    else
      local me = population.find(run, name) or expect.known("learners", "body or kind", name, known, faults.GIVEN)
      add(me, { name = name })
    end
  end
  if not chosen[1] then
    faults.raise(
      "no body is there to learn when an episode begins. Spawn one of a rewarded kind in setup",
      reward.place
    )
  end
  return chosen
end

---Finds the learners of a new episode, and takes them from their habits.
---@param run Run
---@param chosen Learner[]
---@param bodies (Body|false)[] filled in; false for one that this episode lacks
function learners.cast(run, chosen, bodies)
  local any = false
  for i, learner in ipairs(chosen) do
    local me = learner.name and population.find(run, learner.name)
      or learner.kind and run.world.kind_named[learner.kind].bodies[learner.nth]
    bodies[i] = me and me.alive and me or false
    if bodies[i] then
      -- It has no memory stream, so it need never note who has come into sight.
      me.player, me._look, any = true, math.huge, true
    end
  end
  if not any then faults.raise("this episode begins with none of the learners. Spawn one in each", {}) end
end

---An action whose verb does nothing, takes one tick and is never refused.
---@param world Compiled
---@return integer? id from 0
function learners.idle_action(world)
  for i, action in ipairs(actions.list(world)) do
    local verb = world.verb_named[action.step.verb]
    local does_something = verb.run or verb.each or verb.steps or verb.speech or verb.ticks ~= 1
    if not (does_something or verb.when or verb.check or verb.useful or verb.clauses or verb.enabled == false) then
      return i - 1
    end
  end
end

---The seam judges every step when it comes due. Judging it beforehand too matters only where that could refuse it.
---@param world Compiled
---@param kind Kind
---@return table<integer, Verb> verbs by the ids of the actions that it could not
local function foregone(world, kind)
  local found = {}
  for i, action in ipairs(kind.turns and {} or actions.list(world)) do
    local verb = kind.has_verb[action.step.verb]
    local is_bare = verb and not (verb.steps or verb.when or verb.check or verb.clauses or verb.args[1])
    found[i - 1] = is_bare and verb.ticks <= world.seam.horizon_ticks and verb or nil
  end
  return found
end

---@param run Run
---@param count integer of learners
---@return fun(me: Body, id: integer, learner: integer) propose takes an action's id, or -1 for none
function learners.proposer(run, count)
  local w, list, by_kind, shared_steps, plans = run.w, actions.list(run.world), {}, {}, {}
  for _, kind in ipairs(run.world.kinds) do
    by_kind[kind.name] = foregone(run.world, kind)
  end
  -- A free body takes its step in this very tick, so one plan serves every lane, as does a step that no one reads.
  for _, verb in ipairs(run.world.verbs) do
    shared_steps[verb] = (verb.ignores_step or not (verb.run or verb.each)) and { verb = verb.name } or nil
  end
  for i = 1, count do
    plans[i] = {}
  end
  return function(me, id, learner)
    local verb = by_kind[me.kind][id]
    if verb and me._next <= w.tick and not (me._step or me._asked or me._open_plan) then
      local plan = plans[learner]
      plan[1] = shared_steps[verb] or { verb = verb.name }
      rawset(me, "_plan", plan)
    elseif id < 0 or me.alive and not run:propose(me.id, { list[id + 1].step }).ok then
      turns.take_default(run, me)
    end
  end
end

return learners
