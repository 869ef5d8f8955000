-- One tick: bodies act, meters drain, rules run, bodies die, fields grow.
local asking = require("world.asking")
local population = require("world.population")
local settle = require("world.settle")
local steps = require("world.steps")

local attend, settle_meters = steps.attend, settle.meters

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

local NO_WORK = {}

---@param run Run
return function(run)
  if run.has_asked then asking.close(run) end
  local world, w = run.world, run.w
  local tick, kinds, rules, fields, mechanics = w.tick, world.kinds, world.rules, world.fields, world.mechanics
  if run.kept.between_episodes then
    w.tick = tick + 1
    return run:reset()
  end
  local work = mechanics and mechanics.work or NO_WORK
  run.between_ticks = false
  if work.before then mechanics:run("before") end

  -- Counted first, so that a body born during the tick waits for the next.
  local counts, has_mixed = run.counts, false
  for k = 1, #kinds do
    local kind = kinds[k]
    local count = #kind.bodies
    kind.acting_count, counts.body_ticks = count, counts.body_ticks + count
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
  if work.acted then mechanics:run("acted") end

  local at_bound, is_settled, drained = settle_meters(run, true), true, work.drained or NO_WORK
  for i = 1, #drained do
    if drained[i]() ~= true then is_settled = false end
  end
  for r = 1, #rules do
    if (tick + 1) % (rules[r].every or 1) == 0 then
      rules[r].run(w)
      is_settled = false
    end
  end
  if not is_settled then at_bound = settle_meters(run, false) end
  if at_bound then settle.bury(run) end

  for f = 1, #fields do
    fields[f]:update(w, tick)
  end
  w.tick = tick + 1
  local after = work.after or NO_WORK
  for i = 1, #after do
    after[i]()
  end
  for k = 1, #kinds do
    if kinds[k].has_dead then population.sweep(run) end
  end
  run.between_ticks = true
end
