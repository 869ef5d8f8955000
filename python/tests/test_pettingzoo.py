from contextlib import closing

import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

from moonvale import UsageError
from moonvale.parallel import ParallelEnv

WORLDS = [{"world": "survival", "params": {"agents": 3}}, {"world": "court"}]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", WORLDS)
def test_passes_parallel_api_test(options):
    with closing(ParallelEnv(**options)) as env:
        parallel_api_test(env)


def test_passes_parallel_seed_test():
    parallel_seed_test(lambda: ParallelEnv(**WORLDS[0]))


def test_agents_share_one_world_and_leave_one_by_one():
    with closing(ParallelEnv("survival", params={"agents": 2})) as env:
        env.reset(seed=1)
        with pytest.raises(UsageError, match='no agent "Agent3"'):
            env.step({"Agent3": 0})
        lives = {}
        while env.agents:
            infos = env.step({"Agent1": 0})[-1]
            lives.update({agent: info["life"] for agent, info in infos.items() if "life" in info})
        assert lives["Agent1"] < lives["Agent2"] == 99
