-- A body's steps: starting one from its mailbox or its habit, carrying it over its span, and ending it.
--
-- The engine's own fields on a body:
--   _next   the next tick on which it needs attention     _plan     its mailbox: the steps still to start
--   _verb   the verb it started last                      _until    the tick on which that step's span ends
--   _step   that step, while it is spread over its span   _planned  whether it came from the mailbox
--
-- A table with all but `_plan` is a runner. A body is one, and a routine has its own, so its steps are run as any are.
local Body = require("world.values.body")
local dead = require("world.sim.dead")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local population = require("world.sim.population")
local seam = require("world.sim.seam")
local stumbles = require("world.sim.stumbles")
local verbs = require("world.sim.verbs")
local walking = require("world.sim.walking")
local witness = require("world.sim.witness")

local remove, type = table.remove, type

---@alias Runner Body|Course

---@class Course How far a step with no set span has come: a walk to its target, a routine, or a whole journey.
---@field goal? Point for a walk, where its target was last seen
---@field set_out? integer the tick at which that walk began
---@field begun? integer how many of a routine's steps have been started
---@field outline? string that routine's steps, to tell whether an edited world still has them
---@field is_replaced? boolean whether a new plan is waiting for it
---@field is_done? boolean
---@field [string] any

local steps = {}

local NO_ARGUMENTS = {}
local DEEPEST_ROUTINE = 8

---@param counts table<string, integer>
---@param key string
---@param amount integer
local function tally(counts, key, amount) counts[key] = (counts[key] or 0) + amount end

---@param runner Runner
---@param tick integer
---@return boolean
local function is_busy(runner, tick) return runner._verb ~= nil and (runner._step ~= nil or runner._until > tick) end

---Ends the step under way, leaving the runner free from tick `free_at`.
---@param run Run
---@param me Body
---@param runner Runner
---@param free_at integer
local function conclude(run, me, runner, free_at)
  local step, verb = runner._step, run.world.verb_named[runner._verb]
  if runner._planned and free_at < runner._until then
    tally(run.counts.planned_ticks, verb.name, free_at - runner._until)
  end
  runner._next, runner._until = free_at, free_at
  if not step then return end
  local course = step._course
  runner._step = nil
  if run.trace and not (course and course.goal) then run.trace:ended(step, "done") end
  if course then
    step._course = nil
    -- A step that was being walked to has not begun.
    if course.goal then return end
    if is_busy(course, free_at) then conclude(run, me, course, free_at) end
  end
  if verb.finish then verb.finish(me, run.w, step) end
  if verb.memory and (not course or course.is_done) then witness.step(run, me, verb, step) end
end

---@param run Run
---@param me Body
---@param runner Runner
---@param step Step
---@param tick integer
local function continue(run, me, runner, step, tick)
  local verb = run.world.verb_named[step.verb]
  local done = verb.names_things and seam.out_of_reach(run, me, verb, step) or verb.each(me, run.w, step) == "done"
  if runner._step ~= step then return end
  if run.trace and type(done) == "string" then run.trace:ended(step, "cut", done) end
  if done then return conclude(run, me, runner, tick + 1) end
  runner._next = tick + verb.every
  if runner._next >= runner._until then conclude(run, me, runner, runner._until) end
end

---Takes a step that has no set span through one tick. One that fails does so before it acts, and leaves the tick free.
---@param run Run
---@param me Body
---@param runner Runner
---@param step Step
---@param tick integer
---@return Failure?
local function pursue(run, me, runner, step, tick)
  local verb, course = run.world.verb_named[step.verb], step._course
  local free_at, failure, why
  runner._until = tick
  if course.goal then
    if not walking.is_needed(run, me, verb, step) then
      conclude(run, me, runner, tick)
      return steps.judged_start(run, me, runner, verb, step, runner._planned)
    end
    why = walking.advance(run, me, step[verb.walk.name], course, verb.walk.unseen)
  elseif verb.proceed then
    free_at, failure = verb.proceed(run, me, verb, step, tick)
  elseif verb.each(me, run.w, step) == "done" then
    free_at, why = tick + 1, verb.check(me, run.w, step)
  end
  if runner._step ~= step then return end
  failure = why and { check = "reach", why = why, step = step } or failure
  if failure then
    conclude(run, me, runner, tick)
    return failure
  end
  if runner._planned and free_at ~= tick then tally(run.counts.planned_ticks, verb.name, 1) end
  runner._next, runner._until = free_at or tick + 1, free_at or tick + 1
  if not free_at then return end
  course.is_done = true
  if runner == me and me._last_refusal then me._last_refusal = nil end
  conclude(run, me, runner, free_at)
end

---@param run Run
---@param me Body
---@param runner Runner
---@param verb Verb
---@param step Step
---@return Course? course none if the step takes its verb's span after all
local function course_of(run, me, runner, verb, step)
  local tick = run.w.tick
  if verb.walk and walking.is_needed(run, me, verb, step) then
    return { goal = run.world.space:point(step[verb.walk.name]), set_out = tick }
  end
  if not verb.proceed then return verb.is_journey and {} or nil end
  local depth = (runner._depth or 0) + 1
  if depth > DEEPEST_ROUTINE then
    local advice = "To repeat one, have a habit choose it again"
    faults.raise(string.format("routines are nested over %d deep. %s", DEEPEST_ROUTINE, advice), verb.place)
  end
  return { begun = 0, outline = verb.outline, _next = tick, _depth = depth }
end

---@param run Run
---@param me Body
---@param runner Runner
---@param verb Verb
---@param step Step
---@param planned boolean
---@param goes_all_the_way? boolean whether a journey goes on until it arrives, since later steps count on that
---@return Failure?
local function start(run, me, runner, verb, step, planned, goes_all_the_way)
  local w, name = run.w, verb.name
  local tick, span = w.tick, verb.ticks == 1 and 1 or verbs.span(verb, step)
  if me._merged and me._merged.verb ~= name then witness.flush(run, me) end
  if verb.is_open_ended or goes_all_the_way then
    local course = course_of(run, me, runner, verb, step)
    if course then
      runner._verb, runner._step, runner._planned, step._course = name, step, planned, course
      return pursue(run, me, runner, step, tick)
    end
  end
  if planned then tally(run.counts.planned_ticks, name, span) end
  runner._verb, runner._until, runner._next, runner._planned = name, tick + span, tick + span, planned
  if verb.run then verb.run(me, w, step) end
  if planned and run.trace and not verb.each then run.trace:acted(step, verb.speech and 1 or span) end
  if verb.speech then return witness.speech(run, me, verb, step) end
  if not verb.each then return verb.memory and witness.step(run, me, verb, step) end
  if not me.alive or runner._until < tick + span then return end
  -- `each` runs at the end of each of its periods, so the last falls on the span's last tick.
  runner._step, runner._next = step, tick + (verb.every < span and verb.every or span) - 1
  if runner._next == tick then continue(run, me, runner, step, tick) end
end

---Starts a step, if the seam allows it.
---@param run Run
---@param me Body
---@param runner Runner
---@param verb Verb
---@param step Step
---@param planned boolean
---@param goes_all_the_way? boolean
---@return Failure?
function steps.judged_start(run, me, runner, verb, step, planned, goes_all_the_way)
  local check, why, clause = seam.due(run, me, verb, step)
  if check then return { check = check, why = why, clause = clause, step = step } end
  return start(run, me, runner, verb, step, planned, goes_all_the_way)
end

---@param run Run
---@param me Body
---@param runner Runner
---@param tick integer
---@return Failure?
function steps.continue(run, me, runner, tick)
  local step = runner._step --[[@as Step]]
  if step._course then return pursue(run, me, runner, step, tick) end
  continue(run, me, runner, step, tick)
end

---Whether a new plan may cut short what is under way. A routine first finishes a step that cannot be.
---@param run Run
---@param runner Runner
---@param tick integer
---@return boolean
local function is_interruptible(run, runner, tick)
  local course = runner._step and runner._step._course
  if course and course.goal then return true end
  if not run.world.verb_named[runner._verb].interruptible then return false end
  return not (course and is_busy(course, tick)) or is_interruptible(run, course, tick)
end

---@param run Run
---@param me Body
---@param step Step one that has no set span
---@param tick integer
---@return boolean has_taken_the_tick
local function keep_on(run, me, step, tick)
  local course = step._course
  if course.is_replaced and is_interruptible(run, me, tick) then
    if run.trace then run.trace:stopped(me, "cut") end
    conclude(run, me, me, tick)
    return me._next > tick or not me.alive
  end
  local plan = me._plan
  local failure = pursue(run, me, me, step, tick)
  if failure then
    if plan and me._plan == plan and not course.is_replaced then me._plan = nil end
    stumbles.enter(run, me, failure, not me._planned)
  end
  return me._next > tick or not me.alive
end

---Takes the waits that are over from the head of a mailbox.
---@param plan table[]
---@param tick integer
---@return boolean is_waiting
local function waits(plan, tick)
  while plan[1] and not plan[1].verb do
    local head = plan[1]
    if type(head.wait) == "number" then head.wait = { tick = tick + head.wait } end
    if head.wait.tick > tick then return true end
    remove(plan, 1)
  end
  return false
end

---@param run Run
---@param me Body
---@param tick integer
---@return boolean has_taken_the_tick
local function follow_plan(run, me, tick)
  local plan = me._plan
  local is_given = plan.is_given
  if is_given and waits(plan, tick) then return true end
  local planned, step = not plan.unplanned, plan[1]
  if plan[2] then
    remove(plan, 1)
  else
    plan[1] = nil
  end
  local verb = step and run.world.verb_named[step.verb]
  if not verb then
    me._plan = nil
    return false
  end
  local check, why, clause = seam.due(run, me, verb, step)
  if check or not plan[1] then me._plan = nil end
  if check then
    local report = is_given and stumbles.enter or stumbles.count
    report(run, me, { check = check, why = why, clause = clause, step = step })
    return false
  end
  if run.trace then run.trace:begun(me, step) end
  local failure = start(run, me, me, verb, step, planned, is_given)
  if not failure then return true end
  if me._plan == plan then me._plan = nil end
  stumbles.enter(run, me, failure)
  return me._next > tick or not me.alive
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
  stumbles.count_habit(run, name, check, why --[[@as string]])
end

---Gives a body its turn. The tick calls this only once `_next` has come.
---@param run Run
---@param me Body
---@param kind Kind
---@param tick integer
function steps.attend(run, me, kind, tick)
  local step = me._step
  if step and not step._course then return continue(run, me, me, step, tick) end
  if kind.sight > 0 and tick >= (me._look or 0) then witness.look(run, me, kind.sight) end
  if step and keep_on(run, me, step, tick) then return end
  if me._plan and follow_plan(run, me, tick) then return end
  if kind.habit and not kind.turns and (me.away or not me.player) and me._held ~= tick then
    local habitual, verb = steps.habit_step(run, me, kind)
    if habitual and verb then
      local failure = start(run, me, me, verb, habitual, false)
      if failure then stumbles.enter(run, me, failure, true) end
    elseif me._plan then
      -- The habit has given it one.
      follow_plan(run, me, tick)
    end
  end
  if me._merged and me._next <= tick and not me._step then witness.flush(run, me) end
end

---Ends the step under way, whatever its verb. A body that does this to itself has had its turn for this tick.
---@param run Run
---@param me Body
function steps.cut_short(run, me)
  local tick = run.w.tick
  if run.trace then run.trace:stopped(me, "cut") end
  if is_busy(me, tick) then conclude(run, me, me, run.acting == me and not run.between_ticks and tick + 1 or tick) end
end

---Follows each new plan. It cuts short the step under way, if its verb allows that.
---@param run Run
---@param me Body
function steps.interrupt(run, me)
  run.has_planned = true
  if not is_busy(me, run.w.tick) then return end
  if is_interruptible(run, me, run.w.tick) then return steps.cut_short(run, me) end
  local course = me._step and me._step._course
  if course then course.is_replaced = true end
end

---Ends a body's life. What it was in the middle of is still written down.
---@param run Run
---@param body any
---@param witnessed boolean whether it dies in sight of others and stays readable, or just goes
function steps.leave(run, body, witnessed)
  if not Body.is(body) then expect.value("what leaves the world", body, "body") end
  if not body.alive then return end
  if run.trace then run.trace:stopped(body, "died") end
  if is_busy(body, run.w.tick) then conclude(run, body, body, run.w.tick) end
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
