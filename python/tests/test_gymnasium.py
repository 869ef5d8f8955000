from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import moonvale


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{"world": "survival"}, {"world": "court", "learners": ["Basil"]}])
def test_passes_check_env(options):
    with gymnasium.make("moonvale/World-v0", **options) as env:
        check_env(env.unwrapped)


def test_an_episode_ends_once_and_waits_for_reset():
    with moonvale.Env("survival") as env:
        env.reset(seed=1)
        steps = [env.step(env.lanes.spec.idle) for _ in range(99)]
        last, _, terminated, truncated, info = steps[-1]
        assert (terminated, truncated, info["life"], info["ending"]) == (True, False, 99, "died")
        assert env.lanes.spec.tokens(last)["meter"][0, 1] == 0
        with pytest.raises(moonvale.UsageError, match=r"Call reset\(\) first"):
            env.step(0)
        starts = [env.reset()[0] for _ in range(2)]
        assert env.lanes.spec.tokens(starts[0])["meter"][0, 1] == 1
        assert not np.array_equal(*starts)


def test_the_vector_environment_agrees_with_gymnasiums_own():
    options = {"world": "survival", "episode_ticks": 36}
    mode = gymnasium.vector.AutoresetMode.SAME_STEP
    with (
        closing(gymnasium.make_vec("moonvale/World-v0", 2, **options)) as ours,
        closing(gymnasium.vector.SyncVectorEnv([lambda: moonvale.Env(**options)] * 2, autoreset_mode=mode)) as theirs,
    ):
        assert isinstance(ours, moonvale.VectorEnv)
        np.testing.assert_equal(ours.reset(seed=5), theirs.reset(seed=5))
        ours.action_space.seed(1)
        endings = set()
        for _ in range(300):
            actions = ours.action_space.sample()
            (*got, info), (*wanted, wanted_info) = ours.step(actions), theirs.step(actions)
            np.testing.assert_equal(got, wanted)
            np.testing.assert_equal(info["action_mask"], wanted_info["action_mask"])
            assert ("final_obs" in info) == ("final_obs" in wanted_info)
            if "final_obs" in info:
                np.testing.assert_equal(list(info["final_obs"]), list(wanted_info["final_obs"]))
                for key, values in info["final_info"].items():
                    np.testing.assert_equal(values, wanted_info["final_info"][key])
                endings.update(info["final_info"]["ending"])
        assert {"died", "retired"} <= endings


def test_several_learners_are_refused_with_the_way_out():
    with pytest.raises(moonvale.UsageError, match=r'learners=\["Anne"\]'):
        moonvale.Env("court")
