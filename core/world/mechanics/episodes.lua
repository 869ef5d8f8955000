-- An episode ends when its agents are all dead or gone, or when they retire at its last tick.
local copy = require("world.values.copy")
local faults = require("sandbox.faults")
local population = require("world.sim.population")

---@param mechanics Mechanics
return function(mechanics)
  local run, episode = mechanics.live, mechanics.design.episode
  local agents = population.kinds(mechanics.world, episode.kinds, "episode", episode.place)
  if episode.bonus ~= 0 and not (episode.ticks and mechanics.design.reward) then
    faults.raise("episode: a bonus needs `ticks`, and a reward to be added to", episode.place, "bonus")
  end

  mechanics:offer("episode", function() return (run.kept.lasting.episodes or 0) + 1 end)
  local is_agent = copy.by_name(agents)
  mechanics:on("left", function(me)
    if me._left and is_agent[me.kind] then run.kept.some_left = true end
  end)
  local function retire(me)
    local reward, bonus = me._reward, episode.bonus
    me._retired = true
    if reward then
      reward.retirement, reward.total, reward.so_far = bonus, reward.total + bonus, reward.so_far + bonus
    end
  end
  local last_tick, first_kind = episode.ticks, agents[1]
  mechanics:on("paid", function()
    local is_over, living = last_tick and run.w.tick - run.kept.began >= last_tick, 0
    local first = not is_over and first_kind and first_kind.bodies[1]
    if first and first.alive then return end
    for k = 1, #agents do
      local bodies = agents[k].bodies
      for b = 1, #bodies do
        local me = bodies[b]
        if me.alive then
          if not is_over then return end
          living = living + 1
          retire(me)
        end
      end
    end
    local lasting = run.kept.lasting
    if (lasting.episodes or 0) + 1 < episode.count then
      lasting.episodes, run.kept.between_episodes = (lasting.episodes or 0) + 1, true
    else
      run.outcome = run.outcome or (living > 0 and "retired" or run.kept.some_left and "left" or "died")
    end
  end)
end
