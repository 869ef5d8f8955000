"""A batch of independent runs of one world, as NumPy arrays. The other environments are views of this."""

import difflib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Self, Unpack

from moonvale.errors import UsageError
from moonvale.host import Host
from moonvale.spec import Floats, Spec

PROTOCOL = 1

World = str | os.PathLike[str]
"""A `.lua` file, a folder with `world.lua`, or the name of a bundled world."""


class Options(TypedDict, total=False):
    """What every environment takes beside its world."""

    level: str | None
    params: Mapping[str, str | float | bool] | None
    starts: Literal["normal", "varied"] | None
    learners: Sequence[str] | None
    episode_ticks: int | None
    threads: int | None
    runtime: str | None
    time_limit_seconds: float | None
    memory_limit_mb: float | None


@dataclass(frozen=True)
class Episode:
    """How one learner's episode went. `life` counts its steps, and a run founded with `seed` has its layout."""

    lane: int
    learner: int
    seed: int
    life: int
    reward: float
    ending: str


@dataclass(frozen=True)
class Batch:
    """One entry for each row. The arrays are the caller's to keep.

    A lane whose learners are all done has begun its next episode, and `observations` and `masks` are of that.
    `episodes`, `finals` and `final_masks` have one entry for each row that ended, in the order of the rows.
    """

    observations: Floats
    rewards: Floats
    novelty_weights: Floats
    finals: Floats
    masks: NDArray[np.int8]
    active: NDArray[np.bool_]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    final_masks: NDArray[np.int8]
    episodes: list[Episode]


def _for_host(options: Options) -> dict[str, object]:
    known = list(Options.__annotations__)
    for key in options.keys() - set(known):
        near = difflib.get_close_matches(key, known, 1)
        advice = f'Did you mean "{near[0]}"?' if near else f"Choose from: {', '.join(known)}."
        raise UsageError(f'there is no option "{key}". {advice}')
    given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
    if "episode_ticks" in given:
        given["episodeTicks"] = given.pop("episode_ticks")
    limits = (("time_limit_seconds", "timeMs", 1000), ("memory_limit_mb", "memoryBytes", 2**20))
    given["limits"] = {name: float(given.pop(key)) * scale for key, name, scale in limits if key in given}
    return given


class Lanes:
    """`lanes` copies of a world, stepped together on the host's threads.

    >>> with Lanes("survival", 256, seed=1) as lanes:
    ...     batch = lanes.reset()
    ...     batch = lanes.step(batch.masks.argmax(axis=1))
    """

    def __init__(self, world: World, lanes: int = 1, *, seed: int = 1, **options: Unpack[Options]) -> None:
        given = {**_for_host(options), "world": world, "lanes": lanes, "seed": seed}
        self._host = Host()
        try:
            self.spec = Spec.from_json(
                self._host.ask({"do": "open", "protocol": PROTOCOL, "options": given})[0]["spec"]
            )
        except BaseException:
            self.close()
            raise

    def reset(self, seed: int | Sequence[int] | None = None) -> Batch:
        """Starts each lane's next episode. With a seed, or one for each lane, they all start over from that."""
        return self._batch(*self._host.ask({"do": "reset"} if seed is None else {"do": "reset", "seed": seed}))

    def step(self, actions: ArrayLike) -> Batch:
        """Takes an action for each row. One that the seam refuses does nothing, as does -1."""
        given = np.asarray(actions)
        ids = given.astype("<i4") if given.dtype.kind in "iu" else None
        if ids is None or not np.array_equal(ids, given):
            raise UsageError(f"step: an action is a whole number from 0 to {len(self.spec.actions) - 1}, or -1")
        return self._batch(*self._host.ask({"do": "step"}, ids.tobytes()))

    def set_difficulty(self, difficulty: float) -> None:
        """Multiplies every meter's passive drain from the next step on."""
        self._host.ask({"do": "difficulty", "difficulty": difficulty})

    def save(self) -> bytes:
        """Every lane's state, and the difficulty."""
        return bytes(self._host.ask({"do": "save"})[1])

    def load(self, saved: bytes) -> Batch:
        """Goes on exactly from a save."""
        return self._batch(*self._host.ask({"do": "load"}, saved))

    def close(self) -> None:
        self._host.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _batch(self, answer: dict[str, Any], data: bytearray) -> Batch:
        episodes = [Episode(**episode) for episode in answer["episodes"]]
        rows, ended, size, actions = self.spec.rows, len(episodes), self.spec.size, len(self.spec.actions)
        at = 0

        def take(dtype: type, *shape: int) -> NDArray[Any]:
            nonlocal at
            array: NDArray[Any] = np.ndarray(shape, dtype, data, at)
            at += array.nbytes
            return array

        return Batch(
            observations=take(np.float32, rows, size),
            rewards=take(np.float32, rows),
            novelty_weights=take(np.float32, rows),
            finals=take(np.float32, ended, size),
            masks=take(np.int8, rows, actions),
            active=take(np.bool_, rows),
            terminated=take(np.bool_, rows),
            truncated=take(np.bool_, rows),
            final_masks=take(np.int8, ended, actions),
            episodes=episodes,
        )
