-- Prints each member of a run, or of what it holds, that ticks have changed and that sim/state.lua does not list.
package.path = "core/?.lua;core/?/init.lua"
local shallow_copy = require("shallow_copy")
local state = require("world.sim.state")

-- These mean nothing from one tick to the next.
local SCRATCH = {
  run = { report = true, changing = true, is_settling = true, has_planned = true, park = true, enter = true },
  kinds = { acting_count = true, has_dead = true, shuffled = true, metatable = true, usual_types = true },
  world = { actions = true },
}

local function holders_in(run)
  local world = run.world
  local holders = { [run] = "run", [run.w] = "w", [world] = "world", [world.space] = "space" }
  if world.mechanics then holders[world.mechanics] = "mechanics" end
  for _, family in ipairs({ "kinds", "fields", "verbs", "meters" }) do
    for _, holder in ipairs(world[family]) do
      holders[holder] = family
    end
  end
  return holders
end

local function print_unlisted(run, path)
  local holders, before, listed = holders_in(run), {}, {}
  for holder in pairs(holders) do
    before[holder], listed[holder] = shallow_copy(holder), shallow_copy(SCRATCH[holders[holder]] or {})
  end
  state.each(run, function(part, holder) listed[holder][part.key] = true end)
  run:advance(120)
  run:reset()
  run:advance(5)
  for holder, name in pairs(holders) do
    for _, keyed in ipairs({ holder, before[holder] }) do
      for key in pairs(keyed) do
        if not listed[holder][key] and rawget(holder, key) ~= before[holder][key] then print(path, name, key) end
        listed[holder][key] = true
      end
    end
  end
end

for _, path in ipairs(arg) do
  require("world").found(path):within(function(run) print_unlisted(run, path) end)
end
