-- Effects: things that go on happening to a body, an item, an affordance or the world, for a while.
local Body = require("world.values.body")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local hooks = require("world.mechanics.hooks")

---@class Effect
---@field name string
---@field holder any
---@field ticks integer how many it has left
---@field intensity number
---@field ended? boolean

local DEEPEST = 10
local HOOKS = { "on_spawn", "on_tick", "on_despawn", "on_interrupt" }
local POLICIES = { stack = true, renew = true, merge = true, replace = true }
local CHANGES = { ticks = "count?", intensity = "number?" }

---@type table<string, fun(holder: any, mechanics: Mechanics): any>
local CAN_HOLD = {
  world = function(holder) return holder == nil end,
  body = Body.is,
  item = function(holder) return type(holder) == "table" and holder.item end,
  affordance = function(holder, mechanics) return copy.by_name(mechanics.design.affordances)[holder or false] end,
}

---@param mechanics Mechanics
return function(mechanics)
  local run, depth = mechanics.live, 0
  local named = copy.by_name(mechanics.problems:each(mechanics.design.effects, function(effect)
    local what = expect.title("effect", effect)
    expect.known(what, "scope", effect.scope, CAN_HOLD, effect.place)
    expect.known(what, "reapply policy", effect.reapply, POLICIES, effect.place)
    for _, key in ipairs(HOOKS) do
      effect[key] = hooks.compile(mechanics, effect, key, what, nil, effect.scope)
    end
  end))

  ---@param effect Effect
  ---@param key string
  local function fire(effect, key)
    local hook = named[effect.name][key]
    if not hook then return end
    if depth >= DEEPEST then
      faults.raise("effects apply one another over 10 deep. Break the loop", named[effect.name].place)
    end
    depth = depth + 1
    hook(effect.holder, effect, effect.intensity)
    depth = depth - 1
  end

  ---@param holder any
  ---@param name? string
  ---@return Effect[] oldest first
  local function held_by(holder, name)
    local list = {}
    for _, effect in ipairs(run.kept.effects) do
      if effect.holder == holder and not effect.ended and effect.name == (name or effect.name) then
        list[#list + 1] = effect
      end
    end
    return list
  end

  ---@param effect Effect
  ---@param hook? string
  local function finish(effect, hook)
    effect.ended = true
    if hook then fire(effect, hook) end
  end

  function mechanics.apply(name, holder, changes)
    local declared = expect.known("w:apply", "effect", name, named)
    if not CAN_HOLD[declared.scope](holder, mechanics) then
      faults.raise('effect "' .. name .. '" has the scope ' .. declared.scope .. ", and got " .. expect.show(holder))
    end
    if changes then expect.keys("w:apply", changes, CHANGES) end
    local ticks, intensity = (changes or {}).ticks or declared.ticks, (changes or {}).intensity or declared.intensity
    local old = declared.reapply ~= "stack" and held_by(holder, name)[1]
    if old and declared.reapply == "renew" then
      old.ticks = ticks
      return old
    elseif old and declared.reapply == "merge" then
      fire(old, "on_interrupt")
      old.intensity = old.intensity + intensity
      return old
    end
    if old then finish(old, "on_interrupt") end
    local effect = { name = name, holder = holder, ticks = ticks, intensity = intensity }
    if declared.scope == "body" and not holder.alive or declared.scope == "item" and holder.gone then return effect end
    table.insert(run.kept.effects, effect)
    fire(effect, "on_spawn")
    return effect
  end

  mechanics.effects_of = held_by
  mechanics:offer("apply", function(_, ...) return mechanics.apply(...) end)
  mechanics:offer("effects", function(_, holder, name) return held_by(holder, name) end)
  mechanics:offer("dispel", function(_, name, holder)
    expect.known("w:dispel", "effect", name, named)
    for _, effect in ipairs(held_by(holder, name)) do
      finish(effect, "on_interrupt")
    end
  end)

  local function sweep()
    local active = {}
    for _, effect in ipairs(run.kept.effects or {}) do
      active[#active + 1] = named[effect.name] and not effect.ended and effect or nil
    end
    run.kept.effects = active
  end
  local function drop(holder)
    for _, effect in ipairs(held_by(holder)) do
      finish(effect)
    end
  end
  mechanics:on("prepare", sweep)
  mechanics:on("left", drop)
  mechanics:on("vanished", drop)
  mechanics:on("drained", function()
    local effects = run.kept.effects
    for i = #effects, 1, -1 do
      local effect = effects[i]
      if not effect.ended then
        effect.ticks = effect.ticks - 1
        fire(effect, "on_tick")
        if effect.ticks <= 0 and not effect.ended then finish(effect, "on_despawn") end
      end
    end
    sweep()
  end)
  mechanics:on("read", function(me, reading)
    local told = {}
    for _, effect in ipairs(run.kept.effects) do
      local declared = named[effect.name]
      if declared.observable and not effect.ended and (effect.holder == me or effect.holder == nil) then
        local what = declared.what and " (" .. declared.what .. ")" or ""
        told[#told + 1] = effect.name .. what .. " for " .. expect.show(effect.ticks) .. " more ticks"
      end
    end
    mechanics.tell(reading, "You are under: ", told)
  end)
end
