-- A body's steps: starting one from its mailbox or its habit, carrying it over its span, and ending it.
--
-- The engine's own fields on a body:
--   _next   the next tick on which it needs attention     _plan     its mailbox: the steps still to start
--   _verb   the verb it started last                      _until    the tick on which that step's span ends
--   _step   that step, while it is spread over its span   _planned  whether it came from the mailbox
local Body = require("world.values.body")
local dead = require("world.sim.dead")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local population = require("world.sim.population")
local seam = require("world.sim.seam")
local verbs = require("world.sim.verbs")
local witness = require("world.sim.witness")

local remove, type = table.remove, type

local steps = {}

local NO_ARGUMENTS = {}

---@param counts table<string, integer>
---@param key string
---@param amount integer
local function tally(counts, key, amount) counts[key] = (counts[key] or 0) + amount end

---Ends the step under way, leaving the body free from tick `free_at`.
---@param run Run
---@param me Body
---@param free_at integer
local function conclude(run, me, free_at)
  local step, verb = me._step, run.world.verb_named[me._verb]
  if me._planned and free_at < me._until then tally(run.counts.planned_ticks, verb.name, free_at - me._until) end
  me._next, me._until = free_at, free_at
  if not step then return end
  me._step = nil
  if verb.finish then verb.finish(me, run.w, step) end
  if verb.memory then witness.step(run, me, verb, step) end
end

---@param run Run
---@param me Body
---@param step Step
---@param tick integer
local function continue(run, me, step, tick)
  local verb = run.world.verb_named[step.verb]
  local done = verb.names_things and seam.out_of_reach(run, me, verb, step) or verb.each(me, run.w, step) == "done"
  if me._step ~= step then return end
  if done then return conclude(run, me, tick + 1) end
  me._next = tick + verb.every
  if me._next >= me._until then conclude(run, me, me._until) end
end

---@param run Run
---@param me Body
---@param verb Verb
---@param step Step
---@param planned boolean
local function start(run, me, verb, step, planned)
  local w, name = run.w, verb.name
  local tick, span = w.tick, verb.ticks == 1 and 1 or verbs.span(verb, step)
  if me._merged and me._merged.verb ~= name then witness.flush(run, me) end
  if planned then tally(run.counts.planned_ticks, name, span) end
  me._verb, me._until, me._next, me._planned = name, tick + span, tick + span, planned
  if verb.run then verb.run(me, w, step) end
  if verb.speech then return witness.speech(run, me, verb, step) end
  if not verb.each then return verb.memory and witness.step(run, me, verb, step) end
  if not me.alive then return end
  -- `each` runs at the end of each of its periods, so the last falls on the span's last tick.
  me._step, me._next = step, tick + (verb.every < span and verb.every or span) - 1
  if me._next == tick then continue(run, me, step, tick) end
end

---@param run Run
---@param me Body
---@return boolean started
local function follow_plan(run, me)
  local plan = me._plan
  local planned, step = not plan.unplanned, plan[1]
  if plan[2] then
    remove(plan, 1)
  else
    plan[1] = nil
  end
  local verb = run.world.verb_named[step.verb]
  local check, why = seam.due(run, me, verb, step)
  if check or not plan[1] then me._plan = nil end
  if not check then
    start(run, me, verb, step, planned)
    return true
  end
  tally(run.counts.refused_when_due, check, 1)
  local stumbles = run.report.stumbles
  stumbles[#stumbles + 1] = { tick = run.w.tick, body = me.id, verb = verb.name, check = check, why = why }
  return false
end

---What a body's habit would do now, if the seam allows it.
---@param run Run
---@param me Body
---@param kind Kind
---@param question? Question
---@return Step? step, Verb? verb
function steps.habit_step(run, me, kind, question)
  local choice = kind.habit(me, run.w, question)
  if not choice or not me.alive then return end
  local given = type(choice) == "table" and choice or NO_ARGUMENTS
  local name = given.verb or choice
  local verb = run.world.verb_named[name]
  if not verb then
    local what = 'the habit of "' .. kind.name .. '"'
    if type(name) ~= "string" then
      faults.raise(
        what .. ' must return a verb\'s name, a step such as { verb = "take", … }, or nothing',
        kind.place,
        "habit"
      )
    end
    expect.known(what, "verb", name, run.world.verb_named, kind.place)
  end

  local step, check, why = { verb = name }, nil, nil
  if given ~= NO_ARGUMENTS or verb.args[1] then
    step, why = seam.shape(verb, given)
    check = why and "shape"
  end
  if not check then
    check, why = seam.due(run, me, verb, step)
  end
  if not check then return step, verb end
  tally(run.counts.refused_habits, check, 1)
  run.counts.last_refused_habit = name .. ", by " .. check .. ": " .. why
end

---Gives a body its turn. The tick calls this only once `_next` has come.
---@param run Run
---@param me Body
---@param kind Kind
---@param tick integer
function steps.attend(run, me, kind, tick)
  local step = me._step
  if step then return continue(run, me, step, tick) end
  if kind.sight > 0 and tick >= (me._look or 0) then witness.look(run, me, kind.sight) end
  if me._plan and follow_plan(run, me) then return end
  if kind.habit and not kind.turns and (me.away or not me.player) and me._held ~= tick then
    local habitual, verb = steps.habit_step(run, me, kind)
    if habitual and verb then start(run, me, verb, habitual, false) end
  end
  if me._merged and me._next <= tick and not me._step then witness.flush(run, me) end
end

---Cuts short the step under way, if its verb allows that.
---@param run Run
---@param me Body
function steps.interrupt(run, me)
  local verb, tick = run.world.verb_named[me._verb or false], run.w.tick
  if verb and verb.interruptible and me._until > tick then conclude(run, me, tick) end
end

---Ends a body's life. What it was in the middle of is still written down.
---@param run Run
---@param body any
---@param witnessed boolean whether it dies in sight of others and stays readable, or just goes
function steps.leave(run, body, witnessed)
  if not Body.is(body) then expect.value("what leaves the world", body, "body") end
  if not body.alive then return end
  if body._verb and body._until > run.w.tick then conclude(run, body, run.w.tick) end
  if body._merged then witness.flush(run, body) end
  population.retire(run, body)
  if witnessed then
    dead.count(run, body)
    if not body._left then witness.death(run, body) end
  end
  if run.world.mechanics then run.world.mechanics:run("gone", body) end
  if witnessed then return end
  population.forget(run, body)
  local forgotten = run.kept.forgotten
  if forgotten and body.id <= forgotten.last_id then forgotten.removed[body.id] = true end
end

return steps
