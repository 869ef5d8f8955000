"""A world with one learner, for Gymnasium."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray
from typing_extensions import Unpack

from moonvale.errors import UsageError
from moonvale.lanes import Batch, Lanes, Options, World
from moonvale.single import Info, SingleLane, open_unseeded
from moonvale.spec import Floats

Flags = NDArray[np.bool_]


def _open_for_one(world: World, count: int, render_mode: str | None, options: Options) -> Lanes:
    if render_mode is not None:
        raise UsageError("a world is not rendered from Python. Watch it with `moonvale play`")
    lanes = open_unseeded(world, count, options)
    learners = lanes.spec.learners
    if len(learners) > 1:
        lanes.close()
        raise UsageError(
            f"{lanes.spec.world} has {len(learners)} learners, and Gymnasium takes one. "
            f'Choose it, as in learners=["{learners[0]}"], or use moonvale.parallel.ParallelEnv'
        )
    return lanes


def _refuse(options: Info | None) -> None:
    if options:
        raise UsageError(f"reset takes no options, and got {', '.join(options)}")


class Env(gymnasium.Env[Floats, np.int64]):
    """One run of a world. `info` has `action_mask` and `novelty_weight`, and at the end `life` and `ending`."""

    def __init__(self, world: World, *, render_mode: str | None = None, **options: Unpack[Options]) -> None:
        self.lanes = _open_for_one(world, 1, render_mode, options)
        self.observation_space = self.lanes.spec.observation_space()
        self.action_space = self.lanes.spec.action_space()
        self._lane = SingleLane(self.lanes)
        self._mask = np.zeros(len(self.lanes.spec.actions), np.int8)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        _refuse(options)
        super().reset(seed=seed)
        observation, info = self._lane.reset(seed)[0]
        self._mask = info["action_mask"]
        return observation, info

    def step(self, action: np.int64 | int) -> tuple[Floats, float, bool, bool, Info]:
        outcome = self._lane.step([action])[0]
        self._mask = outcome.info["action_mask"]
        return outcome.observation, outcome.reward, outcome.terminated, outcome.truncated, outcome.info

    def action_masks(self) -> Flags:
        """The actions that are worth taking now, by the name that sb3-contrib looks for."""
        return self._mask.astype(np.bool_)

    def close(self) -> None:
        self.lanes.close()


class VectorEnv(gymnasium.vector.VectorEnv[Floats, NDArray[np.int64], NDArray[Any]]):
    """`num_envs` runs of a world in one host. A run that ends is reset in the same step."""

    def __init__(
        self, world: World, num_envs: int = 1, *, render_mode: str | None = None, **options: Unpack[Options]
    ) -> None:
        self.lanes = _open_for_one(world, num_envs, render_mode, options)
        self.num_envs = num_envs
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        self.single_observation_space = self.lanes.spec.observation_space()
        self.single_action_space = self.lanes.spec.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | Sequence[int] | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        """With one seed, run `i` has the episodes of an `Env` that is reset with `seed + i`."""
        _refuse(options)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = list(range(seed, seed + self.num_envs))
        batch = self.lanes.reset(seed)
        return batch.observations, _keyed(batch.active, action_mask=batch.masks)

    def step(self, actions: NDArray[np.int64]) -> tuple[Floats, Floats, Flags, Flags, Info]:
        batch = self.lanes.step(actions)
        infos = _keyed(batch.active, action_mask=batch.masks, novelty_weight=batch.novelty_weights)
        if batch.episodes:
            infos.update(_final_infos(batch))
        return batch.observations, batch.rewards, batch.terminated, batch.truncated, infos

    def close_extras(self, **_: Any) -> None:
        self.lanes.close()


def _keyed(present: Flags, **values: object) -> Info:
    """Gymnasium pairs each key with one that says which runs have it."""
    return {**values, **{f"_{key}": present for key in values}}


def _final_infos(batch: Batch) -> Info:
    ended = batch.terminated | batch.truncated
    observations, endings = np.full(len(ended), None), np.full(len(ended), None)
    lives, masks = np.zeros(len(ended), np.int64), np.zeros_like(batch.masks)
    masks[ended] = batch.final_masks
    for episode, final in zip(batch.episodes, batch.finals, strict=True):
        observations[episode.lane], endings[episode.lane], lives[episode.lane] = final, episode.ending, episode.life
    final_info = _keyed(ended, action_mask=masks, life=lives, ending=endings)
    return _keyed(ended, final_obs=observations, final_info=final_info)
