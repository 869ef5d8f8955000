-- A sign shows the way on the first tick only, and the way must be chosen on the fourth. Guessing earns 0.5.
local world = require("world")

local fork = world.new({ name = "fork", space = { type = "aspatial" } })

fork:variable({
  name = "sign",
  initial = 0,
  lifetime = "tick",
  readable_by = { "engine", "agent" },
  exposed_to = { "agent" },
  normalize = { type = "minmax", min = -1, max = 1 },
})
for name, way in pairs({ LEFT = -1, RIGHT = 1 }) do
  fork:verb({
    name = name,
    run = function(me, w)
      if w.tick < 3 then return end
      me.found = me.way == way and 1 or 0
      w:finish({ outcome = "chosen" })
    end,
  })
end
fork:kind({ name = "walker", state = { way = 0, found = 0 } })
fork:setup(function(w)
  local walker = w:spawn("walker", { way = math.random(2) * 2 - 3 })
  w.sign:set(walker, walker.way)
end)
fork:reward({ extrinsic = { terms = { { of = "found" } } } })
fork:training({
  steps = 8000,
  lanes = 16,
  optimizer = { rate = 0.01 },
  evaluation = { every_steps = 1e9, episodes = 4 },
})

return fork
