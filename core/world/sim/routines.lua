-- Carries out a routine: a verb made of steps, each of which the seam judges as it comes due.
local copy = require("world.values.copy")
local plans = require("world.sim.plans")
local seam = require("world.sim.seam")
local steps = require("world.sim.steps")
local witness = require("world.sim.witness")

local routines = {}

---@type Failure
local CALLED_OFF = {}

---@param routine Verb
---@param nth integer
---@return string
function routines.title(routine, nth) return string.format('routine "%s", step %d', routine.name, nth) end

---A step takes from its routine each argument of the same name that it does not give.
---@param verb Verb
---@param written table
---@param outer Step
---@param routine Verb
---@return table
local function with_arguments(verb, written, outer, routine)
  local given = copy.shallow(written)
  for _, arg in ipairs(verb.args) do
    if given[arg.name] == nil and routine.has_arg[arg.name] then given[arg.name] = outer[arg.name] end
  end
  return given
end

---@param run Run
---@param me Body
---@param course Course
---@param wait Wait
---@param step Step the routine's
local function take_wait(run, me, course, wait, step)
  local tick = run.w.tick
  course._verb = nil
  if me._merged then witness.flush(run, me) end
  if type(wait) ~= "function" then
    course._next = plans.end_of(wait, tick)
  elseif not wait(me, run.w, step) then
    course._next, course.begun = tick + 1, course.begun - 1
  end
end

---@param run Run
---@param me Body
---@param routine Verb
---@param step Step
---@param course Course
---@return Failure?
local function take_next(run, me, routine, step, course)
  course.begun = course.begun + 1
  local written = routine.steps[course.begun]
  if type(written) == "function" then
    written = written(me, run.w, step)
    if not written or step._course ~= course then return end
    written = plans.checked_step(run.world, written, routines.title(routine, course.begun), routine.place)
  end
  if written.wait and not written.verb then return take_wait(run, me, course, written.wait, step) end

  local verb = run.world.verb_named[written.verb]
  local inner, why = seam.shape(verb, with_arguments(verb, written, step, routine))
  if why then return { check = "shape", why = why, step = inner } end
  return steps.judged_start(run, me, course, verb, inner, false, true)
end

---Takes a routine through one tick. A wait that is over takes no time, so the next step starts in the same tick.
---@param run Run
---@param me Body
---@param routine Verb
---@param step Step
---@param tick integer
---@return integer? free_at if it is done
---@return Failure?
function routines.proceed(run, me, routine, step, tick)
  local course = step._course
  if routine.unless and routine.unless(me, run.w, step) then return nil, CALLED_OFF end
  -- World code may end the routine from inside any of its steps.
  while step._course == course do
    local is_last = course.begun == #routine.steps and not course._step
    if is_last and course._next <= tick + 1 then return math.max(tick, course._next) end
    if course._next > tick then return end
    local failure
    if course._step then
      failure = steps.continue(run, me, course, tick)
    else
      failure = take_next(run, me, routine, step, course)
    end
    if failure and failure.check and not failure.nth then
      failure.nth = course.begun
      failure.why = string.format("step %d of %s: %s", course.begun, routine.name, failure.why)
    end
    if failure then return nil, failure end
  end
end

return routines
