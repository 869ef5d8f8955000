-- How an agent is trained. The easy thing to learn is to sleep until health runs out, at about step 156.
return {
  -- Seeing the doctor pays only with money in hand, so most lives in training begin with some, and with other needs.
  starts = {
    share = 0.75,
    meters = {
      money = { 0, 100 },
      energy = { 0.05, 1 },
      health = { 0.05, 1 },
      satiation = { 0, 1 },
      hygiene = { 0, 1 },
      mood = { 0, 1 },
    },
  },
  brain = { layers = { 64, 64 } },
  training = {
    steps = 8000000,
    lanes = 256,
    algorithm = {
      type = "ppo",
      rollout = 32,
      batch = 1024,
      lambda = 0.8,
      value_weight = 2,
      -- High at first, to keep an agent that has found its bed getting out of it.
      entropy_weight = 0.15,
      final_entropy_weight = 0.01,
    },
    optimizer = { rate = 0.002 },
    schedule = { type = "cosine", to = 0.2 },
    novelty = false,
  },
}
