-- The rules that say whether a step moved the work on.
local progress = {}

---@class tablua.Counts
---@field passed? integer
---@field total? integer

---@alias tablua.ProgressRule fun(outcome: table, before?: tablua.Counts): 0|1

---More checks passing is progress. So is completing a step, unless it is a change that left failing checks no better.
---@param outcome { verb: string, outcome: string, passed?: integer }
---@param before? tablua.Counts
---@param changes table<string, boolean>
---@return 0|1
function progress.judge(outcome, before, changes)
  before = before or {}
  local counted = outcome.passed and before.passed
  if counted and outcome.passed > before.passed then return 1 end
  if outcome.outcome ~= "complete" then return 0 end
  if changes[outcome.verb] and counted and before.total and before.passed < before.total then return 0 end
  return 1
end

---@param outcome tablua.Counts
---@param before? tablua.Counts
---@return boolean
function progress.regressed(outcome, before)
  return before and before.passed and outcome.passed and outcome.passed < before.passed or false
end

---The share of checks passing, or else the state's own `pass`.
---@param state { passed?: integer, total?: integer, pass?: number }
---@return number?
function progress.pass(state)
  local counted = type(state.passed) == "number" and type(state.total) == "number" and state.total > 0
  return counted and state.passed / state.total or state.pass
end

return progress
