-- Wolves eat sheep, sheep eat grass, and the two populations chase each other round.
local world = require("world")

local random = math.random

local SIZES = {
  small = { side = 25, regrowth = 20, counts = { sheep = 60, wolf = 40 }, breeding = { sheep = 0.2, wolf = 0.1 } },
  large = { side = 100, regrowth = 10, counts = { sheep = 1000, wolf = 500 }, breeding = { sheep = 0.4, wolf = 0.2 } },
}
local FOOD = { sheep = 5, wolf = 13 }

local meadow = world.new({
  name = "wolf-sheep",
  about = "Sheep eat grass, which grows back, and wolves eat sheep. Both breed, and starve without food, so their "
    .. "numbers chase each other up and down.",
  params = { size = { default = "small", options = { "small", "large" } } },
  space = function(params)
    local side = SIZES[params.size].side
    return { type = "grid", width = side, height = side, diagonals = true }
  end,
})

-- Each cell holds the tick from which its grass is grown, so growing takes no work.
meadow:field({
  name = "grown_at",
  colour = "#5fae5a",
  shown = function(grown_at, tick) return grown_at <= tick and 1 or 0 end,
  initial = function(w) return random() < 0.5 and 0 or random(SIZES[w.params.size].regrowth) end,
})

local function live(me, w, energy, least)
  if energy < least then return w:remove(me) end
  if random() < SIZES[w.params.size].breeding[me.kind] then
    energy = energy / 2
    w:spawn(me.kind, nil, me).energy = energy
  end
  me.energy = energy
end

local function graze(me, w)
  w:wander(me)
  local grass = w.grown_at
  if grass:at(me.x, me.y) > w.tick then return live(me, w, me.energy - 1, 1) end
  grass:set(me.x, me.y, w.tick + SIZES[w.params.size].regrowth)
  return live(me, w, me.energy - 1 + FOOD.sheep, 1)
end

local function hunt(me, w)
  w:wander(me)
  local flock = w:near(me, 0, "sheep")
  if not flock[1] then return live(me, w, me.energy - 1, 0) end
  w:remove(flock[random(#flock)])
  return live(me, w, me.energy - 1 + FOOD.wolf, 0)
end

meadow:kind({ name = "sheep", colour = "#3f78d8", order = "shuffled", state = { energy = 0 }, tick = graze })
meadow:kind({ name = "wolf", colour = "#dc5450", order = "shuffled", state = { energy = 0 }, tick = hunt })

meadow:setup(function(w)
  for kind, count in pairs(SIZES[w.params.size].counts) do
    for _ = 1, count do
      w:spawn(kind, { energy = random(2 * FOOD[kind]) })
    end
  end
end)

meadow:measure("sheep", function(w) return #w:bodies("sheep") end)
meadow:measure("wolves", function(w) return #w:bodies("wolf") end)
meadow:measure("grass", function(w) return w.width * w.height - w.grown_at:count(w.tick) end)

meadow:labels({
  measures = { grass = { unit = "cells", what = "those where it has grown back" } },
  fields = { grown_at = { label = "grass", what = "1 where it has grown, and 0 where it has been eaten" } },
  state = { energy = { what = "each tick costs 1, and without any it starves" } },
})

return meadow
