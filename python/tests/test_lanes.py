import numpy as np
import pytest

from moonvale import Lanes, MoonvaleError, UsageError


@pytest.fixture(scope="module")
def lanes():
    with Lanes("survival", 300, threads=1) as opened:
        yield opened


def test_tokens_are_views_of_the_flat_rows(lanes):
    observations = lanes.reset().observations
    meters = lanes.spec.tokens(observations)["meter"]
    assert meters.shape == (300, 8, 2)
    assert np.shares_memory(meters, observations)


def test_a_save_goes_on_exactly_at_its_difficulty(lanes):
    lanes.reset(seed=3)
    lanes.set_difficulty(np.float32(2))
    saved, actions = lanes.save(), np.arange(300) % 12
    first = lanes.step(actions)
    lanes.set_difficulty(1)
    lanes.load(saved)
    np.testing.assert_equal(lanes.step(actions).observations, first.observations)
    assert lanes.spec.tokens(first.observations)["meter"][lanes.spec.idle, 0, 1] == pytest.approx(0.98)


@pytest.mark.parametrize(
    ("actions", "message"),
    [([0], "give 300 actions"), ([15] * 300, "from 0 to 14"), ([0.5] * 300, "whole"), ([2**32] * 300, "whole")],
)
def test_a_wrong_step_is_refused_and_nothing_is_lost(lanes, actions, message):
    lanes.reset()
    with pytest.raises(UsageError, match=message):
        lanes.step(actions)
    assert lanes.step([0] * 300).active.all()


@pytest.mark.parametrize(
    ("world", "options", "message"),
    [
        ("survivl", {}, 'Did you mean "survival"'),
        ("survival", {"levle": "L1"}, 'Did you mean "level"'),
        ("schelling", {}, "has no reward"),
    ],
)
def test_what_cannot_be_opened_says_why(world, options, message):
    with pytest.raises(MoonvaleError, match=message):
        Lanes(world, **options)


def test_a_fault_in_a_world_names_its_line(tmp_path, capfd):
    path = tmp_path / "café world.lua"
    path.write_text(
        'local it = require("world").new({ name = "it", space = { type = "aspatial" } })\n'
        'it:kind({ name = "a", count = 1 }) it:reward({})\n'
        'it:verb({ name = "talk", run = function() print("hello") end })\n'
        'it:verb({ name = "trip", run = function() error("ouch") end })\n'
        "return it"
    )
    with Lanes(path) as lanes:
        lanes.reset()
        lanes.step([0])
        with pytest.raises(MoonvaleError, match=r"café world\.lua:4.*ouch"):
            lanes.step([1])
    assert "hello" in capfd.readouterr().err
    with pytest.raises(MoonvaleError, match="has been closed"):
        lanes.reset()


def test_a_missing_host_says_how_to_name_one(tmp_path, monkeypatch):
    monkeypatch.setenv("MOONVALE_HOME", str(tmp_path))
    with pytest.raises(MoonvaleError, match="npm install"):
        Lanes("survival")
