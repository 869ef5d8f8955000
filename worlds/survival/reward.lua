-- What an agent is paid, and for how long.
return {
  reward = {
    modifiers = {
      energy_crisis = {
        of = "energy",
        ranges = { { min = 0, max = 0.2, multiplier = 0 }, { min = 0.2, max = 1, multiplier = 1 } },
      },
    },
    extrinsic = { base = 0.01, terms = { { of = "energy", scale = 0.5 }, { of = "health", scale = 0.5 } } },
    intrinsic = { weight = 0.1, novelty = "trainer", modifiers = { "energy_crisis" } },
    shaping = {
      -- Quirk: it pays for being near, not for getting nearer, and not by the space's own metric.
      { type = "approach", to = "EAT", weight = 0.01, max_distance = 5, pays = "nearness", metric = "euclidean" },
      -- Quirk: it goes on paying until the next INTERACT.
      { type = "completion", affordance = "SLEEP", weight = 0.1, latched = true },
    },
  },
  episode = { ticks = 1000, bonus = 1 },
}
