-- Lays a world out, at its founding and again for each episode.
local copy = require("world.values.copy")
local dead = require("world.sim.dead")
local population = require("world.sim.population")
local state = require("world.sim.state")

local setup = {}

---@param run Run
function setup.lay_out(run)
  local world, w, mechanics = run.world, run.w, run.world.mechanics
  w.state = copy.clone(world.state)
  if mechanics then mechanics:run("prepare") end
  for _, field in ipairs(world.fields) do
    field:fill(w)
  end
  for _, kind in ipairs(world.kinds) do
    for _ = 1, kind.count or 0 do
      population.spawn(run, kind.name, nil, not world.space.has_own_nodes and w:empty_cell() or nil)
    end
  end
  if world.setup then world.setup(w) end
  if mechanics then mechanics:run("begun") end
  dead.sweep(run)
end

---Everyone goes, unnoticed. Only `kept.lasting` outlives an episode.
---@param run Run
function setup.clear(run)
  for _, body in ipairs(population.living(run)) do
    population.retire(run, body)
  end
  dead.sweep(run)
  local lasting = run.kept.lasting
  state.clear(run, true)
  run.kept.lasting = lasting
end

---@param run Run
function setup.next_episode(run)
  setup.clear(run)
  setup.lay_out(run)
  population.cast_again(run)
end

return setup
