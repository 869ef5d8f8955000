-- One tick: bodies act, meters drain, rules run, bodies die, fields grow.
local dead = require("world.sim.dead")
local meters = require("world.sim.meters")
local setup = require("world.sim.setup")
local steps = require("world.sim.steps")
local turns = require("world.sim.turns")

local attend = steps.attend

---@param run Run
---@param kind Kind
---@param is_alone boolean whether it is the only kind, and so counts its own bodies
---@return fun(tick: integer)
local function in_id_order(run, kind, is_alone)
  local own_rule, w, always = kind.tick, run.w, kind.is_driven
  return function(tick)
    local live, bodies, rule, is_driven = run, kind.bodies, own_rule, always
    local count = is_alone and #bodies or kind.acting_count
    if is_alone then
      local counts = live.counts
      counts.body_ticks = counts.body_ticks + count
    end
    local first = 1
    -- Until some body has a plan, a kind with only a `tick` needs nothing but that called.
    if rule and not is_driven then
      first = count + 1
      for i = 1, count do
        if live.has_planned then
          first = i
          break
        end
        local me = bodies[i]
        if me.alive then
          live.acting = me
          rule(me, w)
        end
      end
    end
    for i = first, count do
      local me = bodies[i]
      if (is_driven or live.has_planned and (me._plan or me._verb)) and me._next <= tick and me.alive then
        live.acting = me
        attend(live, me, kind, tick)
      end
      if rule and me.alive then
        live.acting = me
        rule(me, w)
      end
    end
  end
end

---@param run Run
---@param first Kind a shuffled kind, or the first of the mixed ones
---@param tick integer
local function act_shuffled(run, first, tick)
  local world, w, order, count, shuffle_in = run.world, run.w, first.shuffled or {}, 0, run.generator.shuffle_in
  -- Kept from tick to tick, since growing a list costs as much as shuffling it.
  first.shuffled = order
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
      if (kind.is_driven or run.has_planned and (me._plan or me._verb)) and me._next <= tick then
        attend(run, me, kind, tick)
        if not me.alive then rule = nil end
      end
      if rule then rule(me, w) end
    end
  end
end

---@param run Run
---@return fun(tick: integer)
local function compile_acting(run)
  local kinds, actings, has_mixed = run.world.kinds, {}, false
  if not kinds[2] and kinds[1] and kinds[1].order == "id" then return in_id_order(run, kinds[1], true) end
  for _, kind in ipairs(kinds) do
    if kind.order == "id" then
      actings[#actings + 1] = in_id_order(run, kind, false)
    elseif kind.order == "shuffled" or not has_mixed then
      has_mixed = has_mixed or kind.order == "mixed"
      actings[#actings + 1] = function(tick) act_shuffled(run, kind, tick) end
    end
  end
  return function(tick)
    -- Counted first, so that a body born during the tick waits for the next.
    for k = 1, #kinds do
      local count = #kinds[k].bodies
      kinds[k].acting_count, run.counts.body_ticks = count, run.counts.body_ticks + count
    end
    for i = 1, #actings do
      actings[i](tick)
    end
  end
end

---@param run Run
---@return (fun(tick: integer): boolean?)? work says true if it changed no meter; nothing if there is none to do
local function compile_drained(run)
  local rules, w, mechanics = run.world.rules, run.w, run.world.mechanics
  local own = mechanics and mechanics:compiled("drained")
  if not rules[1] then return own end
  return function(tick)
    local is_untouched = not own or own()
    for r = 1, #rules do
      if (tick + 1) % (rules[r].every or 1) == 0 then
        rules[r].run(w)
        is_untouched = false
      end
    end
    return is_untouched
  end
end

---Compiles the tick, leaving out the parts that this world has no use for.
---@param run Run
---@return fun()
return function(run)
  local world, w = run.world, run.w
  local kinds, fields, mechanics = world.kinds, world.fields[1] and world.fields, world.mechanics
  local act, drained = compile_acting(run), compile_drained(run)
  local drain, clamp = meters.compile(run, true), meters.compile(run, false)
  local before, acted = mechanics and mechanics:compiled("before"), mechanics and mechanics:compiled("acted")
  local after, paid = mechanics and mechanics:compiled("after"), mechanics and mechanics:compiled("paid")

  return function()
    local live, tick = run, w.tick
    if live.has_asked then turns.close(live) end
    if live.kept.between_episodes then
      w.tick = tick + 1
      return setup.next_episode(live)
    end
    live.between_ticks = false
    if before then before() end
    act(tick)
    live.acting = nil
    if acted then acted() end

    local at_bound = drain()
    if drained and drained(tick) ~= true then at_bound = clamp() end
    if at_bound then meters.bury(live) end

    if fields then
      for f = 1, #fields do
        fields[f]:update(w, tick)
      end
    end
    w.tick = tick + 1
    if after then after() end
    if paid then paid() end
    for k = 1, #kinds do
      if kinds[k].has_dead then dead.sweep(live) end
    end
    live.between_ticks = true
  end
end
