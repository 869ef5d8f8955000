-- Find the beacon. One world, with a level for each kind of space.
local world = require("world")

local search = world.new({
  name = "beacon",
  about = "A seeker walks to the beacon and uses it, which gives it light. Each level sets the same task in another "
    .. "kind of space.",
  space = { type = "grid", width = 5, height = 5 },
  moves = true,
})

search:meter({ name = "light", initial = 0, max = 1 })
search:affordance({ name = "BEACON", gains = { light = 1 } })
search:kind({ name = "seeker", count = 1, habit = function(me, w) return w:way(me, "BEACON") or "INTERACT" end })
search:reward({
  shaping = {
    { type = "approach", to = "BEACON", weight = 1, max_distance = 20 },
    { type = "completion", affordance = "BEACON", weight = 1 },
  },
})

search:level({ name = "torus", space = { type = "grid", width = 5, height = 5, boundary = "wrap" } })
search:level({ name = "cube", space = { type = "grid", size = { 4, 4, 4 }, boundary = "bounce", diagonals = true } })
search:level({ name = "six", space = { type = "grid", size = { 3, 3, 3, 3, 3, 3 }, metric = "manhattan" } })
search:level({ name = "line", space = { type = "continuous", size = { 10 }, boundary = "sticky", step = 0.5 } })
search:level({ name = "plain", space = { type = "continuous", width = 9, height = 9, headings = 16, speeds = 2 } })
search:level({ name = "room", space = { type = "aspatial" } })

search:labels({
  state = { light = { what = "1 once the beacon has been used" } },
})

return search
