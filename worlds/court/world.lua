-- Courtiers scheme in secret and vie for one seat: hidden and derived variables, a claim, and a transition rule.
local world = require("world")

local court = world.new({
  name = "court",
  about = "Two courtiers vie for the one seat of favourite. Each tick they bow, to claim it, or scheme, which builds "
    .. "intrigue and costs the other's trust. The court starts afresh every 20 ticks, three times in all.",
  space = { type = "aspatial" },
})

local SHOWN = { "engine", "agent" }

court:variable({ name = "intrigue" })
court:variable({ name = "schemed", type = "boolean", lifetime = "tick" })
court:variable({ name = "favourite", scope = "world", type = "body" })
court:variable({ name = "trust", scope = "pair", initial = 0.5 })
court:variable({ name = "lifetime_bows", lifetime = "persistent" })
court:variable({ name = "tithe", scope = "world", initial = 0.1, writable_by = {} })
court:variable({
  name = "in_favour",
  type = "boolean",
  derive = function(me, w) return w.favourite:get() == me end,
  readable_by = SHOWN,
  exposed_to = "agent",
})

court:verb({ name = "scheme", what = "plot in secret", run = { add = { intrigue = 7 }, set = { schemed = true } } })
court:verb({
  name = "bow",
  what = "ask for the favourite's seat",
  run = { add = { lifetime_bows = 1 } },
  writes = { { target = "favourite", combine = "claim" } },
})

court:transition({
  name = "suspicion",
  target = "trust",
  when = function(_, w, other) return w.schemed:get(other) end,
  combine = "add",
  value = -0.25,
  min = 0,
})

court:kind({ name = "courtier", sight = 1, habit = function() return math.random() < 0.5 and "bow" or "scheme" end })
court:reward({ extrinsic = { terms = { { of = "intrigue", scale = 0.01 }, { of = "in_favour" } } } })
court:episode({ ticks = 20, count = 3 })

court:setup(function(w)
  w:spawn("courtier", { name = "Anne" })
  w:spawn("courtier", { name = "Basil" })
end)

court:measure("anne_trusts_basil", function(w) return w.trust:get(w:body("Anne"), w:body("Basil")) end)
court:measure("basil_trusts_anne", function(w) return w.trust:get(w:body("Basil"), w:body("Anne")) end)
court:measure("anne_bows", function(w) return w.lifetime_bows:get(w:body("Anne")) end)

court:labels({
  measures = {
    anne_trusts_basil = { label = "Anne's trust in Basil", what = "starts at 0.5, and falls when he schemes" },
    basil_trusts_anne = { label = "Basil's trust in Anne", what = "starts at 0.5, and falls when she schemes" },
    anne_bows = { label = "Anne's bows", what = "over all three courts" },
  },
  state = {
    favourite = { body = true, what = "who holds the seat" },
    intrigue = { what = "grows by 7 with each scheme" },
    schemed = "just schemed",
    lifetime_bows = "bows in all",
    tithe = { internal = true },
  },
  outcomes = { retired = "The third and last court has risen." },
})

return court
