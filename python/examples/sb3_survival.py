"""Trains Stable-Baselines3's PPO on the survival world, and compares it with standing still.

pip install stable-baselines3
python python/examples/sb3_survival.py [steps]
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

import moonvale


class LanesVecEnv(VecEnv):
    """Stable-Baselines3 has a vector interface of its own. It would take a `moonvale.Env` too, but far more slowly."""

    def __init__(self, lanes: moonvale.Lanes) -> None:
        self.lanes = lanes
        super().__init__(lanes.spec.rows, lanes.spec.observation_space(), lanes.spec.action_space())

    def reset(self) -> np.ndarray:
        return self.lanes.reset().observations

    def step_async(self, actions: np.ndarray) -> None:
        self.actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        batch = self.lanes.step(self.actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for episode, final in zip(batch.episodes, batch.finals, strict=True):
            infos[episode.lane] = {
                "terminal_observation": final,
                "TimeLimit.truncated": batch.truncated[episode.lane],
                "episode": {"r": episode.reward, "l": episode.life},
            }
        return batch.observations, batch.rewards, batch.terminated | batch.truncated, infos

    def close(self) -> None:
        self.lanes.close()

    def get_attr(self, attr_name: str, indices: object = None) -> list[Any]:
        return [getattr(self.lanes, attr_name, None)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: object = None) -> list[bool]:
        return [False] * self.num_envs

    def set_attr(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError("lanes have no Python object of their own")

    env_method = set_attr


def mean_life(choose: Callable[[np.ndarray], np.ndarray], episodes: int = 200) -> float:
    """Over layouts that training never saw. Only each lane's first episode counts, lest short lives count more."""
    lives: dict[int, int] = {}
    with moonvale.Lanes("survival", episodes, seed=1_000_000) as lanes:
        batch = lanes.reset()
        while len(lives) < episodes:
            batch = lanes.step(choose(batch.observations))
            for episode in batch.episodes:
                lives.setdefault(episode.lane, episode.life)
    return sum(lives.values()) / episodes


def main(steps: int) -> None:
    # The network is so small that more threads would only take cores from the worlds.
    torch.set_num_threads(1)
    env = VecNormalize(LanesVecEnv(moonvale.Lanes("survival", 128, starts="varied")))
    # Without a strong push to explore, it settles for standing still before it has found the bed.
    settings = {"n_steps": 32, "batch_size": 1024, "n_epochs": 3, "gae_lambda": 0.8, "ent_coef": 0.1}
    model = PPO("MlpPolicy", env, learning_rate=2e-3, seed=1, device="cpu", **settings).learn(steps)
    env.close()

    def trained(observations: np.ndarray) -> np.ndarray:
        return model.predict(env.normalize_obs(observations), deterministic=True)[0]

    print(f"standing still: {mean_life(lambda observations: np.full(len(observations), -1)):.1f} steps")
    print(f"PPO after {steps:,} steps: {mean_life(trained):.1f} steps")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
