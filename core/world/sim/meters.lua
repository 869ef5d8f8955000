-- Drains meters, keeps them within their bounds, and buries those who have reached a lethal one.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local population = require("world.sim.population")
local steps = require("world.sim.steps")

local settle = {}

---@param run Run
local function check_meters(run)
  for _, me in ipairs(population.living(run)) do
    for _, meter in ipairs(run.world.kind_named[me.kind].meters) do
      local value = me[meter.name]
      if type(value) ~= "number" or value ~= value then
        run.acting = me
        expect.value('meter "' .. meter.name .. '"', value, "number", meter.place)
      end
    end
  end
end

---Runs ticks. Asking each meter's type costs more than draining it, so that waits until draining has failed.
---@param run Run
---@param work function
---@return any result of `work`
function settle.explaining(run, work)
  local value, fault = faults.attempt(work)
  if not fault then return value end
  if run.is_settling then check_meters(run) end
  faults.throw(fault)
end

---@param run Run
---@param kind Kind
---@param draining boolean
---@return fun(): boolean? at_bound
local function settler(run, kind, draining)
  -- Lists, because Lua finds a place in one faster than a field by its name.
  local all_names, all_drains, all_mins, all_maxes, meters = {}, {}, {}, {}, kind.meters
  for m, meter in ipairs(meters) do
    all_names[m], all_drains[m], all_mins[m], all_maxes[m] =
      meter.name, draining and meter.drain or 0, meter.min, meter.max
  end
  return function()
    local bodies, names, drains, mins, maxes, at_bound = kind.bodies, all_names, all_drains, all_mins, all_maxes, nil
    run.is_settling = true
    for b = 1, #bodies do
      local me = bodies[b]
      for m = 1, me.alive and #names or 0 do
        local name = names[m]
        local value = me[name] - drains[m]
        if value <= mins[m] then
          me[name], at_bound = mins[m], at_bound or meters[m].lethal_min
        elseif value < maxes[m] then
          me[name] = value
        elseif value == value then
          me[name], at_bound = maxes[m], at_bound or meters[m].lethal_max
        else
          check_meters(run)
        end
      end
    end
    run.is_settling = false
    return at_bound
  end
end

---@param run Run
---@param draining boolean or else it only clamps
---@return fun(): boolean? settle says whether any body now stands at a lethal bound
function settle.compile(run, draining)
  local settlers = {}
  for _, kind in ipairs(run.world.kinds) do
    settlers[#settlers + 1] = kind.meters[1] and settler(run, kind, draining)
  end
  if #settlers == 1 then return settlers[1] end
  return function()
    local at_bound
    for k = 1, #settlers do
      at_bound = settlers[k]() or at_bound
    end
    return at_bound
  end
end

---@param run Run
function settle.bury(run)
  for _, me in ipairs(population.living(run)) do
    local meters = run.world.kind_named[me.kind].meters
    for m = 1, #meters do
      local meter = meters[m]
      local value = me[meter.name]
      if meter.lethal_min and value <= meter.min or meter.lethal_max and value >= meter.max then
        steps.leave(run, me, true)
      end
    end
  end
end

return settle
