"""Moonvale's worlds as reinforcement-learning environments, and its runs, sweeps and interviews as data frames.

>>> runs = moonvale.sweep("orchard", seeds=range(1, 11), params={"pickers": [2, 6]})
>>> env = moonvale.Env("survival")
>>> observation, info = env.reset(seed=1)
>>> observation, reward, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))

The PettingZoo environment is `moonvale.parallel.ParallelEnv`.
"""

import gymnasium

from moonvale.errors import MoonvaleError, UsageError
from moonvale.gym import Env, VectorEnv
from moonvale.lanes import Batch, Episode, Lanes, Options
from moonvale.spec import Spec, TokenGroup
from moonvale.study import interview, load, run, sweep

__all__ = [
    "Batch",
    "Env",
    "Episode",
    "Lanes",
    "MoonvaleError",
    "Options",
    "Spec",
    "TokenGroup",
    "UsageError",
    "VectorEnv",
    "interview",
    "load",
    "run",
    "sweep",
]

gymnasium.register("moonvale/World-v0", entry_point="moonvale:Env", vector_entry_point="moonvale:VectorEnv")
