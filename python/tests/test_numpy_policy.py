import json
import subprocess
from pathlib import Path

from numpy_policy import Policy, play

from moonvale.host import find_command

CHECKPOINT = Path(__file__).parents[2] / "exemplars" / "survival.safetensors"


def test_numpy_picks_the_actions_that_the_host_does(tmp_path):
    def host(*words):
        command = [*find_command(), *map(str, words)]
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout

    taken, episode = play(Policy(CHECKPOINT), "survival")
    run = json.loads(host("run", "survival", "--checkpoint", CHECKPOINT, "--seed", episode.seed, "--json"))["run"]
    rows = map(json.loads, host("export", run, "--table", "proposals", "--format", "jsonl").splitlines())
    assert [json.loads(row["proposal"])[0]["verb"] for row in rows] == taken
    assert len(set(taken)) > 5
