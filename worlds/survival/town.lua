-- The places of the town. Quirk: EAT and SLEEP list two positions, but have one copy each.
return {
  affordances = {
    {
      name = "EAT",
      costs = { energy = 0.05, money = 5 },
      gains = { satiation = 0.4, mood = 0.05 },
      hours = { 6, 22 },
      at = { { 2, 2 }, { 5, 5 } },
      copies = 1,
    },
    {
      name = "SLEEP",
      costs = { energy = 0 },
      gains = { energy = 0.8, mood = 0.1 },
      at = { { 0, 0 }, { 7, 7 } },
      copies = 1,
    },
    { name = "WORK", costs = { energy = 0.3, mood = 0.1 }, gains = { money = 22.5 }, hours = { 9, 17 }, at = { 4, 4 } },
    { name = "SHOWER", costs = { energy = 0.05, money = 1 }, gains = { hygiene = 0.5, mood = 0.1 }, at = { 1, 1 } },
    {
      name = "EXERCISE",
      costs = { energy = 0.2, satiation = 0.1 },
      gains = { fitness = 0.15, mood = 0.05 },
      at = { 6, 6 },
    },
    { name = "SOCIALIZE", costs = { energy = 0.1 }, gains = { social = 0.3, mood = 0.15 }, at = { 3, 3 } },
    { name = "MEDITATE", costs = { energy = 0.05 }, gains = { mood = 0.2 }, at = { 2, 6 } },
    { name = "DRINK_WATER", costs = { energy = 0.01 }, gains = { satiation = 0.1 }, at = { 2, 2 } },
    { name = "BRUSH_TEETH", costs = { energy = 0.02 }, gains = { hygiene = 0.1 }, at = { 1, 1 } },
    { name = "LAUNDRY", costs = { energy = 0.1, money = 2 }, gains = { hygiene = 0.2 }, at = { 5, 1 } },
    { name = "COOK", costs = { energy = 0.15, money = 3 }, gains = { satiation = 0.5, mood = 0.1 }, at = { 2, 2 } },
    { name = "CLEAN_HOUSE", costs = { energy = 0.15 }, gains = { hygiene = 0.25, mood = 0.05 }, at = { 4, 2 } },
    { name = "ENTERTAINMENT", costs = { energy = 0.05, money = 5 }, gains = { mood = 0.25 }, at = { 6, 2 } },
    {
      name = "DOCTOR",
      costs = { energy = 0.1, money = 20 },
      gains = { health = 0.4 },
      hours = { 8, 18 },
      at = { 7, 4 },
    },
  },
}
