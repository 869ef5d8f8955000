-- Find the berries before energy runs out. Standing still lasts 13 ticks of 40.
local world = require("world")

local meadow = world.new({ name = "meadow", space = { type = "grid", width = 4, height = 4 }, moves = true })

meadow:meter({ name = "energy", initial = 1, max = 1, passive = 0.08, lethal_min = true })
meadow:affordance({ name = "BERRIES", gains = { energy = 1 } })
meadow:affordance({ name = "STONE" })
meadow:kind({ name = "hare", count = 1 })
meadow:reward({ extrinsic = { terms = { { of = "energy", scale = 0.1 } } } })
meadow:episode({ ticks = 40 })
meadow:brain({ layers = { 32 } })
meadow:training({
  steps = 20000,
  lanes = 16,
  discount = 0.9,
  optimizer = { rate = 0.005 },
  evaluation = { every_steps = 1e9, episodes = 4 },
})

meadow:level({ name = "crowded", kinds = { hare = { count = 3 } } })
meadow:level({ name = "harsh", meters = { energy = { passive = 0.1 } } })

return meadow
