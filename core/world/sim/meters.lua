-- Meters: draining and charging them, keeping them within their bounds, and burying those who reach a lethal one.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local numbers = require("numbers")
local population = require("world.sim.population")
local steps = require("world.sim.steps")

---@alias Amounts { name: string, amount: number }[]

local meters = {}

---@param meter Declaration
---@param difficulty number
function meters.set_drain(meter, difficulty)
  meter.drain = (difficulty == 1 and meter.passive or meter.passive * difficulty) - meter.recovery
end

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
function meters.explaining(run, work)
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
  local all_names, all_drains, all_mins, all_maxes, carried = {}, {}, {}, {}, kind.meters
  for m, meter in ipairs(carried) do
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
          me[name], at_bound = mins[m], at_bound or carried[m].lethal_min
        elseif value < maxes[m] then
          me[name] = value
        elseif value == value then
          me[name], at_bound = maxes[m], at_bound or carried[m].lethal_max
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
function meters.compile(run, draining)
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
function meters.bury(run)
  for _, me in ipairs(population.living(run)) do
    local carried = run.world.kind_named[me.kind].meters
    for m = 1, #carried do
      local meter = carried[m]
      local value = me[meter.name]
      if meter.lethal_min and value <= meter.min or meter.lethal_max and value >= meter.max then
        steps.leave(run, me, true)
      end
    end
  end
end

---@param me Body
---@param meter Declaration
---@param value number
function meters.set(me, meter, value)
  me[meter.name] = value < meter.min and meter.min or value > meter.max and meter.max or value
end

---@param world Compiled
---@param me Body
function meters.clamp(world, me)
  local carried = world.kind_named[me.kind].meters
  for i = 1, #carried do
    local meter = carried[i]
    local value = me[meter.name]
    if value < meter.min or value > meter.max then meters.set(me, meter, value) end
  end
end

---Checks a table such as `{ energy = 0.1 }`, and gives it a fixed order.
---@param world Compiled
---@param written? table
---@param what string
---@param place Place
---@return Amounts
function meters.amounts(world, written, what, place)
  local list = {}
  for i, name in ipairs(keys.sorted(written or {})) do
    expect.known(what, "meter", name, world.meter_named, place)
    list[i] = { name = name, amount = written and written[name] }
    expect.value(what .. ": " .. name, list[i].amount, "number", place, name)
  end
  return list
end

---@param amounts Amounts
---@param hidden table<string, true>
---@return string such as "energy 0.1, money 5"
function meters.text(amounts, hidden)
  local words = {}
  for _, each in ipairs(amounts) do
    if each.amount ~= 0 and not hidden[each.name] then
      words[#words + 1] = each.name .. " " .. numbers.text(each.amount, 4)
    end
  end
  return table.concat(words, ", ")
end

return meters
