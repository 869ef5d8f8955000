-- Drains meters, keeps them within their bounds, and buries those who have reached a lethal one.
local expect = require("world.expect")
local faults = require("sandbox.faults")
local population = require("world.population")
local steps = require("world.steps")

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
---@generic T
---@param run Run
---@param work fun(): T
---@return T?
function settle.explaining(run, work)
  local value, fault = faults.attempt(work)
  if not fault then return value end
  if run.is_settling then check_meters(run) end
  faults.throw(fault)
end

---@param run Run
---@param draining boolean
---@return boolean? at_bound whether any body now stands at a lethal bound
function settle.meters(run, draining)
  local kinds, at_bound = run.world.kinds, nil
  run.is_settling = true
  for k = 1, #kinds do
    local meters, bodies = kinds[k].meters, kinds[k].bodies
    for b = 1, meters[1] and #bodies or 0 do
      local me = bodies[b]
      for m = 1, me.alive and #meters or 0 do
        local meter = meters[m]
        local name = meter.name
        local value = me[name]
        if draining then value = value - meter.drain end
        if value > meter.min and value < meter.max then
          me[name] = value
        elseif value <= meter.min then
          me[name], at_bound = meter.min, at_bound or meter.lethal_min
        elseif value >= meter.max then
          me[name], at_bound = meter.max, at_bound or meter.lethal_max
        else
          check_meters(run)
        end
      end
    end
  end
  run.is_settling = false
  return at_bound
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
