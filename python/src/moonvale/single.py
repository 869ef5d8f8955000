"""One lane that waits to be reset, as Gymnasium and PettingZoo expect."""

import secrets
from dataclasses import dataclass
from typing import Any

import numpy as np

from moonvale.errors import UsageError
from moonvale.lanes import Batch, Lanes, Options, World
from moonvale.spec import Floats

Info = dict[str, Any]


def open_unseeded(world: World, lanes: int, options: Options) -> Lanes:
    """Until `reset` is given a seed, each environment has episodes of its own."""
    if "seed" in options:
        raise UsageError("give the seed to reset(), as in env.reset(seed=1)")
    return Lanes(world, lanes, seed=secrets.randbits(48), **options)


@dataclass(frozen=True)
class Outcome:
    """What one step brought one learner."""

    observation: Floats
    reward: float
    terminated: bool
    truncated: bool
    info: Info


class SingleLane:
    """The host begins a new episode as soon as one ends. This keeps it back until it is asked for."""

    def __init__(self, lanes: Lanes) -> None:
        self.lanes = lanes
        self.active: list[int] = []
        self._begun: Batch | None = None

    def reset(self, seed: int | None) -> dict[int, tuple[Floats, Info]]:
        batch = self._begun if self._begun and seed is None else self.lanes.reset(seed)
        self._begun, self.active = None, batch.active.nonzero()[0].tolist()
        return {row: (batch.observations[row], {"action_mask": batch.masks[row]}) for row in self.active}

    def step(self, actions: list[np.int64 | int]) -> dict[int, Outcome]:
        if not self.active:
            raise UsageError("step: no episode is under way. Call reset() first")
        batch = self.lanes.step(np.array(actions))
        ended = {episode.learner: place for place, episode in enumerate(batch.episodes)}
        outcomes = {row: _outcome(batch, row, ended.get(row)) for row in self.active}
        self.active = [row for row in self.active if row not in ended]
        self._begun = None if self.active else batch
        return outcomes


def _outcome(batch: Batch, row: int, place: int | None) -> Outcome:
    observation = batch.observations[row]
    info: Info = {"action_mask": batch.masks[row], "novelty_weight": float(batch.novelty_weights[row])}
    if place is not None:
        observation, episode = batch.finals[place], batch.episodes[place]
        info.update(action_mask=batch.final_masks[place], life=episode.life, ending=episode.ending)
    return Outcome(
        observation, float(batch.rewards[row]), bool(batch.terminated[row]), bool(batch.truncated[row]), info
    )
