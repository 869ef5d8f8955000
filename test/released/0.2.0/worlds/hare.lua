-- A hare that can learn to find berries.
local world = require("world")

local hare = world.new({ name = "hare", space = { type = "grid", width = 4, height = 4 }, moves = true })

hare:meter({ name = "energy", initial = 1, max = 1, passive = 0.08, lethal_min = true })
hare:affordance({ name = "BERRIES", gains = { energy = 1 } })
hare:kind({ name = "hare", count = 1 })
hare:reward({ extrinsic = { terms = { { of = "energy" } } } })
hare:episode({ ticks = 40 })

hare:brain({ layers = { 16 } })
hare:training({ steps = 1024, lanes = 4, algorithm = { rollout = 16, batch = 64 }, optimizer = { rate = 0.005 } })

return hare
