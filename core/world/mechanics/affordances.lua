-- Affordances: what they cost and give, when they are open, and the verb INTERACT that uses them.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local hooks = require("world.mechanics.hooks")
local hours = require("world.mechanics.hours")
local interact = require("world.mechanics.interact")
local meters = require("world.sim.meters")

local AMOUNTS = { "costs", "gains", "costs_per_tick", "gains_per_tick" }
local HOOKS = { "on_start", "on_tick", "on_completion", "on_early_exit", "on_failure" }
local OF_SEVERAL_TICKS = { "dual", "costs_per_tick", "gains_per_tick", "on_tick", "on_completion", "on_early_exit" }

---@param mechanics Mechanics
---@param affordance Declaration
local function compile(mechanics, affordance)
  local world, what, place = mechanics.world, expect.title("affordance", affordance), affordance.place
  for _, key in ipairs(OF_SEVERAL_TICKS) do
    if affordance[key] and affordance.ticks == 1 then
      faults.raise(what .. ": `" .. key .. "` belongs to an affordance of several ticks. Give it `ticks`", place, key)
    end
  end
  if affordance.ticks > 1 and not mechanics.clock then
    if not affordance.dual then
      faults.raise(what .. " takes several ticks, which needs a clock. Add one, or say dual = true", place, "ticks")
    end
    affordance.ticks = 1
  end
  affordance.hours = affordance.hours and hours.compile(mechanics, affordance.hours, what, place)
  affordance.modulations, affordance.barred = {}, {}
  for _, key in ipairs(AMOUNTS) do
    local function amounts() return meters.amounts(world, affordance[key], what .. ": " .. key, place) end
    affordance[key] = mechanics.problems:try(amounts) or {}
    for _, kind in ipairs(world.kinds) do
      for _, each in ipairs(affordance[key]) do
        affordance.barred[kind.name] = affordance.barred[kind.name] or not kind.meter_named[each.name]
      end
    end
  end
  for _, key in ipairs(HOOKS) do
    affordance[key] = hooks.compile(mechanics, affordance, key, what, "affordance")
  end
end

---@param mechanics Mechanics
---@param named table<string, Declaration>
local function compile_modulations(mechanics, named)
  mechanics.problems:each(mechanics.design.modulations, function(modulation)
    local what, place = expect.title("modulation", modulation), modulation.place
    expect.known(what, "meter", modulation.meter, mechanics.world.meter_named, place)
    for _, name in ipairs(expect.list_of(modulation.affordances)) do
      table.insert(expect.known(what, "affordance", name, named, place).modulations, modulation)
    end
  end)
end

---@param mechanics Mechanics
---@param affordance Declaration
---@param me Body
---@return string?
local function told(mechanics, affordance, me)
  local text, hidden =
    mechanics.surroundings:whereabouts(me, affordance.name), mechanics.world.kind_named[me.kind].hidden
  if not text or affordance.barred[me.kind] then return nil end
  local notes = { affordance.what }
  for _, key in ipairs(AMOUNTS) do
    local amounts = (affordance.ticks > 1 or not string.find(key, "_")) and meters.text(affordance[key], hidden) or ""
    if amounts ~= "" then notes[#notes + 1] = string.gsub(key, "_", " ") .. " " .. amounts end
  end
  if affordance.ticks > 1 then notes[#notes + 1] = "takes " .. expect.show(affordance.ticks) .. " ticks" end
  if not interact.is_open(mechanics, affordance) then notes[#notes + 1] = "shut now" end
  return notes[1] and text .. " (" .. table.concat(notes, ", ") .. ")" or text
end

---@param mechanics Mechanics
return function(mechanics)
  local run, world = mechanics.live, mechanics.world
  local sound = mechanics.problems:each(mechanics.design.affordances, function(each) compile(mechanics, each) end)
  local named, deployed = copy.by_name(sound), mechanics.deployed or {}
  local is_grid = world.space.cells ~= nil
  compile_modulations(mechanics, named)

  mechanics:add_verb({
    name = "INTERACT",
    what = "use what is here",
    useful = function(me)
      if is_grid and not run.affordances_by_cell[me._cell] then return false end
      local here = interact.underfoot(mechanics, me)
      for i = 1, #here do
        if interact.admits(mechanics, here[i], me) then return true end
      end
      return false
    end,
    run = function(me, _, step) step.used = interact.run(mechanics, me) end,
    memory = { text = "{me} used {used}", weight = 2, when = function(_, _, step) return step.used end },
  }, mechanics.design.world.moves and #world.space.moves + 1 or 1)

  mechanics:offer("is_open", function(_, name)
    local affordance = expect.known("w:is_open", "affordance", name, named)
    return affordance.enabled and interact.is_open(mechanics, affordance)
  end)
  mechanics:offer("set_open", function(_, name, open)
    expect.known("w:set_open", "affordance", name, named)
    expect.value("w:set_open's second argument", open, "boolean?")
    run.kept.forced = run.kept.forced or {}
    run.kept.forced[name] = open
  end)
  local seated = {}
  for _, affordance in ipairs(deployed) do
    if affordance.ticks > 1 or affordance.capacity then seated[#seated + 1] = affordance end
  end
  if seated[1] then mechanics:on("acted", function() interact.release_seats(mechanics, seated) end) end
  mechanics:on("read", function(me, reading)
    local list = {}
    for _, affordance in ipairs(deployed) do
      list[#list + 1] = told(mechanics, affordance, me)
    end
    mechanics.tell(reading, "", list)
  end)
end
