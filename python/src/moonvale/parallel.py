"""A world with several learners, for PettingZoo."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import Space
from typing_extensions import Unpack

from moonvale.errors import UsageError
from moonvale.lanes import Options, World
from moonvale.single import Info, SingleLane, open_unseeded
from moonvale.spec import Floats

try:
    import pettingzoo
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("moonvale.parallel needs PettingZoo: pip install pettingzoo") from error


class ParallelEnv(pettingzoo.ParallelEnv[str, Floats, np.int64 | int]):
    """One run of a world, whose learners are the agents. Each one's `info` is as in `moonvale.Env`."""

    def __init__(self, world: World, **options: Unpack[Options]) -> None:
        self.lanes = open_unseeded(world, 1, options)
        spec = self.lanes.spec
        self.metadata = {"name": f"moonvale_{spec.world}", "render_modes": []}
        self.render_mode = None
        self.possible_agents, self.agents = list(spec.learners), []
        self.observation_spaces = {agent: spec.observation_space() for agent in spec.learners}
        self.action_spaces = {agent: spec.action_space() for agent in spec.learners}
        self._lane = SingleLane(self.lanes)

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Info | None = None) -> tuple[dict[str, Floats], dict[str, Info]]:
        """PettingZoo requires that any `options` be accepted. None has a meaning here."""
        begun = {self.possible_agents[row]: each for row, each in self._lane.reset(seed).items()}
        self.agents = list(begun)
        return {agent: each[0] for agent, each in begun.items()}, {agent: each[1] for agent, each in begun.items()}

    def step(
        self, actions: Mapping[str, np.int64 | int]
    ) -> tuple[dict[str, Floats], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Info]]:
        """An agent that is given no action does nothing."""
        names = self.possible_agents
        for stranger in actions.keys() - self.action_spaces.keys():
            raise UsageError(f'step: there is no agent "{stranger}". Choose from: {", ".join(names)}')
        stepped = self._lane.step([actions.get(agent, -1) for agent in names])
        outcomes = {names[row]: outcome for row, outcome in stepped.items()}
        self.agents = [names[row] for row in self._lane.active]
        return (
            {agent: outcome.observation for agent, outcome in outcomes.items()},
            {agent: outcome.reward for agent, outcome in outcomes.items()},
            {agent: outcome.terminated for agent, outcome in outcomes.items()},
            {agent: outcome.truncated for agent, outcome in outcomes.items()},
            {agent: outcome.info for agent, outcome in outcomes.items()},
        )

    def close(self) -> None:
        self.lanes.close()
