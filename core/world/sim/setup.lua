-- Lays a world out, at its founding and again for each episode.
local plain = require("world.values.copy")
local population = require("world.sim.population")

local beginning = {}

---@param run Run
function beginning.lay_out(run)
  local world, w, mechanics = run.world, run.w, run.world.mechanics
  w.state = plain.clone(world.state)
  if mechanics then mechanics:run("prepare") end
  for _, field in ipairs(world.fields) do
    field:fill(w)
  end
  for _, kind in ipairs(world.kinds) do
    for _ = 1, kind.count or 0 do
      population.spawn(run, kind.name, nil, w:empty_cell())
    end
  end
  if world.setup then world.setup(w) end
  if mechanics then mechanics:run("begun") end
  population.sweep(run)
end

---Everyone goes, unnoticed. Only `kept.lasting` outlives an episode.
---@param run Run
function beginning.clear(run)
  for _, body in ipairs(population.living(run)) do
    population.retire(run, body)
  end
  population.sweep(run)
  run.by_id, run.by_name, run.outcome, run.kept = {}, {}, nil, { lasting = run.kept.lasting }
  run.dead = { recent = 0, swept = 0 }
end

return beginning
