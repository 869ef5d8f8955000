-- Only the far end pays, and a random walk all but never gets there in time.
local world = require("world")

local corridor = world.new({ name = "corridor", space = { type = "grid", width = 24, height = 1 }, moves = true })

corridor:kind({ name = "walker" })
corridor:setup(function(w) w:spawn("walker", {}, { x = 0, y = 0 }) end)
corridor:reward({ extrinsic = function(me) return me.x == 23 and 1 or 0 end, intrinsic = { weight = 0.05 } })
corridor:episode({ ticks = 30 })
corridor:brain({ layers = { 16 } })
corridor:training({
  steps = 16000,
  lanes = 16,
  algorithm = { rollout = 32, batch = 128 },
  optimizer = { rate = 0.003 },
  novelty = { layers = { 32 }, features = 16, rate = 0.001 },
  evaluation = { every_steps = 1e9, episodes = 1 },
})

return corridor
