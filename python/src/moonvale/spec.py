"""What an environment's numbers stand for."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class TokenGroup:
    """The tokens of one type: `count` of them, each `width` long, from `offset` on in a flat observation."""

    type: str
    offset: int
    count: int
    width: int
    names: list[str]
    columns: list[str]


@dataclass(frozen=True)
class Spec:
    """Learner `i` of lane `l` has row `l * len(learners) + i`. An action's id is its index in `actions`."""

    world: str
    level: str | None
    lanes: int
    learners: list[str]
    rows: int
    actions: list[str]
    idle: int | None
    episode_ticks: int | None
    size: int
    groups: list[TokenGroup] = field(repr=False)
    hashes: dict[str, str] = field(repr=False)

    @classmethod
    def from_json(cls, spec: dict[str, Any]) -> "Spec":
        return cls(
            **{key: spec[key] for key in ("world", "lanes", "learners", "rows", "actions")},
            level=spec.get("level"),
            idle=spec.get("idle"),
            episode_ticks=spec.get("episodeTicks"),
            size=spec["layout"]["size"],
            groups=[TokenGroup(**group) for group in spec["layout"]["groups"]],
            hashes={family["name"]: family["hash"] for family in spec["inspection"]["families"]},
        )

    def tokens(self, observations: Floats) -> dict[str, Floats]:
        """Views of one or many flat observations, by token type, each of shape `(..., count, width)`."""
        return {
            group.type: observations[..., group.offset : group.offset + group.count * group.width].reshape(
                *observations.shape[:-1], group.count, group.width
            )
            for group in self.groups
        }

    def observation_space(self) -> spaces.Space[Any]:
        """A new space for one learner's observations."""
        return spaces.Box(-1.0, 1.0, (self.size,), np.float32)

    def action_space(self) -> spaces.Space[Any]:
        """A new space for one learner's actions."""
        return spaces.Discrete(len(self.actions))
