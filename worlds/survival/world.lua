-- Staying alive in a small town: eight needs, fourteen places to meet them, and five levels.
-- It matches Townlet's survival world step for step, so Townlet's quirks are declared too. Each is marked.
local world = require("world")

local survival = world.new({
  name = "survival",
  about = "An agent has eight needs, and a town of places that meet them, such as a bed, a job and a doctor. It dies "
    .. "if its energy or its health runs out, and retires after 1,000 ticks.",
  what = "Stay alive in a small town: GO_TO a place, then INTERACT to use it. You die if energy or health runs out.",
  space = { type = "grid", width = 8, height = 8, boundary = "clamp", metric = "manhattan", diagonals = true },
  moves = true,
  level = "L1_full_observability",
  layout = function(params) return params.layout end,
  params = {
    agents = { default = 1, type = "integer", min = 1, max = 50, what = "how many live in the town" },
    layout = { default = "random", options = { "random", "declared" }, what = "where the affordances stand" },
    habit = { default = "routine", options = { "routine", "still" }, what = "what an agent does unbidden" },
    persona = { type = "string", what = "who the first agent is, for a language model to play" },
  },
})

survival:include({ "needs.lua", "town.lua", "reward.lua", "learning.lua" })

-- Quirk: REST and MEDITATE are meant to restore energy and mood, and do nothing.
survival:verb({ name = "WAIT", what = "do nothing" })
survival:verb({ name = "REST", what = "do nothing" })
survival:verb({ name = "MEDITATE", what = "do nothing" })

survival:inventory({ slots = 1 })
survival:kind({ name = "agent", sight = 14, habit = require("habit") })

survival:level({ name = "L0_0_minimal", verbs = { MEDITATE = { enabled = false } } })
survival:level({ name = "L0_5_dual_resource" })
survival:level({ name = "L1_full_observability" })
survival:level({ name = "L2_partial_observability", vision = { range = 0.5 } })
survival:level({ name = "L3_temporal_mechanics", clock = { day_ticks = 24 } })

survival:setup(function(w)
  for i = 1, w.params.agents do
    w:spawn("agent", { name = "Agent" .. tostring(i), persona = i == 1 and w.params.persona or nil }, w:empty_cell())
  end
end)

survival:measure("alive", function(w) return #w:bodies("agent") end)
survival:measure("reward", function(w) return w:reward(w:body("Agent1")).so_far end)

survival:labels({
  measures = { alive = { unit = "agents" }, reward = { what = "all that Agent1 has been paid in this life" } },
  state = { satiation = { what = "1 is full, and under 0.3 hunger drains health and energy" }, social = "company" },
  outcomes = { died = "No agent is left alive.", retired = "The living have reached the last tick, and retire." },
})

return survival
