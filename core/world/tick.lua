-- One tick: bodies act, meters drain, rules run, bodies die, fields grow.
local expect = require("world.expect")
local population = require("world.population")
local steps = require("world.steps")

local attend, type = steps.attend, type

---@param run Run
---@param kind Kind
---@param tick integer
local function act_in_id_order(run, kind, tick)
  local bodies, rule, w, is_driven = kind.bodies, kind.tick, run.w, kind.is_driven
  for i = 1, kind.acting_count do
    local me = bodies[i]
    if me._next <= tick and me.alive and (is_driven or me._plan or me._verb) then
      run.acting = me
      attend(run, me, kind, tick)
    end
    if rule and me.alive then
      run.acting = me
      rule(me, w)
    end
  end
end

---@param run Run
---@param first Kind a shuffled kind, or the first of the mixed ones
---@param tick integer
local function act_shuffled(run, first, tick)
  local world, w, order, count, shuffle_in = run.world, run.w, {}, 0, run.generator.shuffle_in
  for _, kind in ipairs(world.kinds) do
    if kind == first or kind.order == "mixed" and first.order == "mixed" then
      count = shuffle_in(order, count, kind.bodies, kind.acting_count)
    end
  end
  local kind_named = world.kind_named
  for i = 1, count do
    local me = order[i]
    if me.alive then
      local kind = kind_named[me.kind]
      local rule = kind.tick
      run.acting = me
      if (kind.is_driven or me._plan or me._verb) and me._next <= tick then
        attend(run, me, kind, tick)
        if not me.alive then rule = nil end
      end
      if rule then rule(me, w) end
    end
  end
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
    if me.alive then
      local value = me[name]
      if type(value) ~= "number" or value ~= value then
        run.acting = me
        expect.value('meter "' .. name .. '"', value, "number", meter.place)
      end
      value = value - drain
      if value <= min then
        value, at_bound = min, at_bound or meter.lethal_min or false
      elseif value >= max then
        value, at_bound = max, at_bound or meter.lethal_max or false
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
      at_bound = settle_meter(run, kinds[k].bodies, meters[m], draining and meters[m].drain or 0) or at_bound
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
---@param tick integer
local function act(run, tick)
  local kinds, has_mixed = run.world.kinds, false
  -- Counted first, so that a body born during the tick waits for the next.
  for k = 1, #kinds do
    local count = #kinds[k].bodies
    kinds[k].acting_count, run.counts.body_ticks = count, run.counts.body_ticks + count
  end
  for k = 1, #kinds do
    local kind = kinds[k]
    if kind.order == "id" then
      act_in_id_order(run, kind, tick)
    elseif kind.order == "shuffled" or not has_mixed then
      has_mixed = has_mixed or kind.order == "mixed"
      act_shuffled(run, kind, tick)
    end
  end
  run.acting = nil
end

---@param run Run
return function(run)
  local world, w = run.world, run.w
  local tick, rules, fields, mechanics = w.tick, world.rules, world.fields, world.mechanics
  if run.kept.between_episodes then
    w.tick = tick + 1
    return run:reset()
  end

  if mechanics then mechanics:run("before") end
  act(run, tick)
  if mechanics then mechanics:run("acted") end

  local at_bound = settle_meters(run, true)
  local ruled = mechanics and mechanics:run("drained")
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
  w.tick = tick + 1
  if mechanics then mechanics:run("after") end
  population.sweep(run)
end
