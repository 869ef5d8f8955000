-- One tick: bodies act, meters drain, rules run, bodies die, fields grow.
local expect = require("world.expect")
local population = require("world.population")
local steps = require("world.steps")

local attend, floor, type = steps.attend, math.floor, type

---@param bodies Body[]
---@param count integer
---@param uniform fun(): number
---@return Body[]
local function shuffled(bodies, count, uniform)
  local order = {}
  for i = 1, count do
    local j = floor(uniform() * i) + 1
    order[i] = order[j]
    order[j] = bodies[i]
  end
  return order
end

---@param run Run
---@param kind Kind
---@param tick integer
local function act(run, kind, tick)
  local count, rule, w = kind.acting_count, kind.tick, run.w
  local bodies = kind.order == "shuffled" and shuffled(kind.bodies, count, run.generator.uniform) or kind.bodies
  for i = 1, count do
    local me = bodies[i]
    if me._next <= tick and me.alive then
      run.acting = me
      attend(run, me, kind, tick)
    end
    if rule and me.alive then
      run.acting = me
      rule(me, w)
    end
  end
  run.acting = nil
end

---Drains and clamps one meter of one kind.
---@param run Run
---@param bodies Body[]
---@param meter Declaration
---@param drain number
---@return boolean at_bound whether any body now stands at a lethal bound
local function settle_meter(run, bodies, meter, drain)
  local name, min, max, at_bound = meter.name, meter.min, meter.max, false
  for i = 1, #bodies do
    local me = bodies[i]
    local value = me[name]
    if me.alive then
      value = type(value) == "number" and value - drain or value
      if not (type(value) == "number" and value > min and value < max) then
        if type(value) ~= "number" or value ~= value then
          run.acting = me
          expect.value('meter "' .. name .. '"', value, "number", meter.place)
        end
        at_bound = at_bound or (value <= min and meter.lethal_min) or (value >= max and meter.lethal_max) or false
        value = value <= min and min or max
      end
      me[name] = value
    end
  end
  return at_bound
end

---@param run Run
---@param draining boolean
---@return boolean at_bound
local function settle_meters(run, draining)
  local at_bound, kinds = false, run.world.kinds
  for k = 1, #kinds do
    local meters = kinds[k].meters
    for m = 1, #meters do
      at_bound = settle_meter(run, kinds[k].bodies, meters[m], draining and meters[m].passive or 0) or at_bound
    end
  end
  return at_bound
end

---@param run Run
local function bury(run)
  for _, me in ipairs(population.living(run)) do
    for _, meter in ipairs(run.world.kind_named[me.kind].meters) do
      local value = me[meter.name]
      if meter.lethal_min and value <= meter.min or meter.lethal_max and value >= meter.max then
        steps.leave(run, me, true)
      end
    end
  end
end

---@param run Run
return function(run)
  local world, w = run.world, run.w
  local tick, kinds, rules, fields = w.tick, world.kinds, world.rules, world.fields

  -- Counted first, so that a body born during the tick waits for the next.
  for k = 1, #kinds do
    local count = #kinds[k].bodies
    kinds[k].acting_count, run.counts.body_ticks = count, run.counts.body_ticks + count
  end
  for k = 1, #kinds do
    act(run, kinds[k], tick)
  end

  local at_bound, ruled = settle_meters(run, true), false
  for r = 1, #rules do
    if (tick + 1) % (rules[r].every or 1) == 0 then
      rules[r].run(w)
      ruled = true
    end
  end
  if ruled then at_bound = settle_meters(run, false) end
  if at_bound then bury(run) end

  for f = 1, #fields do
    fields[f]:update(w, tick)
  end
  population.sweep(run)
  w.tick = tick + 1
end
