-- Does some work on a run, and adds the tick and the body to any fault of the world's.
local faults = require("sandbox.faults")

---@param run Run
---@param sources Sources
---@param work fun(): any
---@return any value, Fault? fault
return function(run, sources, work)
  run.changing = false
  local value, fault = faults.guard(sources, work)
  if not fault then return value end
  -- A wrong name or argument from the caller is no fault of the world's, and the run can go on.
  if run.changing or run.acting or fault.file and not fault.is_refusal then
    fault.tick, fault.body = run:whereabouts()
  end
  run.acting, fault.printed, run.report.printed = nil, run.report.printed, {}
  return nil, fault
end
