-- The needs, and how they drag on one another.
return {
  meters = {
    { name = "energy", initial = 1, max = 1, passive = 0.01, move = 0.02, interact = 0.05, lethal_min = true },
    -- Quirk: Townlet gives health a recovery of 0.001 and never applies it, so none is declared.
    { name = "health", initial = 1, max = 1, passive = 0.005, lethal_min = true },
    { name = "satiation", initial = 1, max = 1, passive = 0.008, move = 0.01 },
    { name = "hygiene", initial = 1, max = 1, passive = 0.003 },
    { name = "money", initial = 0, max = 999999, normalize = { type = "minmax", min = 0, max = 100 } },
    { name = "fitness", initial = 0.5, max = 1, passive = 0.002 },
    { name = "mood", initial = 1, max = 1, passive = 0.004 },
    { name = "social", initial = 1, max = 1, passive = 0.006 },
  },
  cascades = {
    { source = "satiation", target = "health", threshold = 0.3, strength = 0.004 },
    { source = "satiation", target = "energy", threshold = 0.3, strength = 0.006 },
    { source = "mood", target = "energy", threshold = 0.2, strength = 0.001 },
    { source = "hygiene", target = "mood", threshold = 0.4, strength = 0.003 },
    { source = "hygiene", target = "social", threshold = 0.4, strength = 0 },
  },
  modulations = {
    { meter = "energy", affordances = { "WORK" }, threshold = 0.3, min_multiplier = 0.5 },
    { meter = "mood", affordances = { "SOCIALIZE", "WORK" }, threshold = 0.4, min_multiplier = 0.7 },
  },
}
