-- Tells of steps that were refused when they came due. Each is counted once: here, or as a row of the host's ledger.
local args = require("world.sim.args")

---@class Failure Why a step ended early. With no `check` nothing refused it, and a routine's `unless` called it off.
---@field check? string
---@field why? string
---@field clause? integer
---@field step? Step the one that was refused
---@field nth? integer its place in the innermost routine

local stumbles = {}

---@param run Run
---@param me Body
---@param failure Failure
---@return table
local function report(run, me, failure)
  local stumble =
    { tick = run.w.tick, body = me.id, verb = failure.step.verb, check = failure.check, why = failure.why }
  table.insert(run.report.stumbles, stumble)
  if run.trace then run.trace:refused(me, failure) end
  return stumble
end

---For a step of a plan that has had its verdict.
---@param run Run
---@param me Body
---@param failure Failure
function stumbles.count(run, me, failure)
  local counts = run.counts.refused_when_due
  counts[failure.check] = (counts[failure.check] or 0) + 1
  report(run, me, failure)
end

---@param run Run
---@param verb string
---@param check string
---@param why string
function stumbles.count_habit(run, verb, check, why)
  local counts = run.counts
  counts.refused_habits[check] = (counts.refused_habits[check] or 0) + 1
  counts.last_refused_habit = verb .. ", by " .. check .. ": " .. why
end

---For a step that no verdict has covered, which the host enters in the ledger.
---@param run Run
---@param me Body
---@param failure Failure
---@param is_habit? boolean a habit may meet one refusal at every tick, so its repeats are only counted
function stumbles.enter(run, me, failure, is_habit)
  local step = failure.step
  if not step then return end
  if is_habit and me._last_refusal == failure.why then
    return stumbles.count_habit(run, step.verb, failure.check, failure.why)
  end
  if is_habit then me._last_refusal = failure.why end
  local stumble = report(run, me, failure)
  stumble.from = is_habit and "habit" or me._open_plan == "world" and "world" or nil
  stumble.clause, stumble.step = failure.clause, args.shown_step(step, run.world.verb_named[step.verb])
  run.report.rows = (run.report.rows or 0) + 1
end

return stumbles
