-- Recomputes derived variables. One that is read before its turn is computed then, so dependencies need no declaring.
local faults = require("sandbox.faults")
local population = require("world.sim.population")

---@param mechanics Mechanics
return function(mechanics)
  local run, derived = mechanics.live, {}
  for _, variable in ipairs(mechanics.design.variables) do
    derived[#derived + 1] = variable.derive and variable or nil
  end
  if not derived[1] then return end
  local guard = derived[1].guard

  local function compute(variable)
    local owners, before = variable.scope == "body" and population.living(run) or { false }, {}
    guard.stale[variable] = nil
    for i, me in ipairs(owners) do
      before[i] = variable:get(me)
    end
    guard.stale[variable] = function()
      faults.raise('"' .. variable.name .. '" is derived from itself. Its last value is the last argument of derive')
    end
    for i, me in ipairs(owners) do
      local value
      if me then
        value = variable.derive(me, run.w, before[i])
      else
        value = variable.derive(run.w, before[i])
      end
      variable:write(me, nil, value)
    end
    guard.stale[variable] = nil
  end

  local function recompute()
    guard.stale = {}
    for _, variable in ipairs(derived) do
      guard.stale[variable] = function() compute(variable) end
    end
    for _, variable in ipairs(derived) do
      if guard.stale[variable] then compute(variable) end
    end
    guard.stale = nil
  end
  mechanics:on("begun", recompute)
  mechanics:on("drained", recompute)
end
