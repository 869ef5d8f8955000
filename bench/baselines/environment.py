"""Prints the steps a second of the Gymnasium vector environment, for bench/environment.mjs."""

import statistics
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "python" / "src"))
import moonvale

LANES = 256
runtime, rounds, round_seconds = sys.argv[1], int(sys.argv[2]), float(sys.argv[3])

env = moonvale.VectorEnv("survival", LANES, runtime=runtime)
random, rates = np.random.default_rng(1), []
_, info = env.reset(seed=1)
for _ in range(rounds + 1):
    started, steps = time.perf_counter(), 0
    while time.perf_counter() < started + round_seconds:
        masks = info["action_mask"]
        info = env.step((random.random(masks.shape, np.float32) + masks).argmax(axis=1))[-1]
        steps += LANES
    rates.append(steps / (time.perf_counter() - started))
env.close()
print(statistics.median(rates[1:]))
