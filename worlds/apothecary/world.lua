-- Herbs grow and wilt, and a tonic wears off with a crash: items, effects and a delayed command, all as tables.
local world = require("world")

local shop = world.new({
  name = "apothecary",
  about = "A herb comes up now and then, and soon wilts. Brewed, it makes a tonic that lifts Vera's vigour "
    .. "and then lets it crash. She has no habit, and waits to be told what to do.",
  space = { type = "grid", width = 3, height = 3 },
  moves = true,
})

shop:meter({ name = "vigour", initial = 50, max = 100 })
shop:inventory({ slots = 2, most = 4 })

shop:effect({ name = "buzz", ticks = 4, reapply = "renew", on_tick = { add = { vigour = 1 } } })
shop:delayed({ name = "crash", ticks = 10, run = { add = { vigour = -6 } } })

shop:item({
  name = "herb",
  what = "makes a tonic",
  ticks = 12,
  appear = { every = 20, at = { 1, 1 } },
  in_hand = { BREW = { consume = true, spawn = "tonic" } },
})
shop:item({
  name = "tonic",
  on_use = { effect = "buzz", delay = "crash" },
  on_drop = { consume = true },
})

shop:kind({ name = "apothecary", sight = 3 })
shop:setup(function(w) w:spawn("apothecary", { name = "Vera", x = 1, y = 1 }) end)

shop:measure("on_the_ground", function(w) return #w:items() end)

for _, policy in ipairs({ "stack", "renew", "merge", "replace" }) do
  shop:level({ name = policy, effects = { buzz = { reapply = policy, on_interrupt = { add = { vigour = -20 } } } } })
end

shop:labels({
  measures = { on_the_ground = { label = "on the ground", unit = "items" } },
})

return shop
