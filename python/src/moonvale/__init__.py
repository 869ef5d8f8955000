"""Moonvale's worlds as reinforcement-learning environments.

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
]

gymnasium.register("moonvale/World-v0", entry_point="moonvale:Env", vector_entry_point="moonvale:VectorEnv")
