"""Plays one episode with a Moonvale checkpoint, in NumPy alone. It reads a feedforward brain of ReLU layers.

pip install safetensors
python python/examples/numpy_policy.py exemplars/survival.safetensors
"""

import json
import sys
from pathlib import Path

import numpy as np
from safetensors import safe_open

import moonvale


class Policy:
    def __init__(self, path: str | Path) -> None:
        with safe_open(path, framework="numpy") as file:
            self.manifest = json.loads(file.metadata()["manifest"])
            self.tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        brain = self.manifest["brain"]
        if (brain["type"], brain["activation"]) != ("feedforward", "relu") or brain.get("layer_norm"):
            raise ValueError(f"this example reads only a feedforward brain of plain ReLU layers, not {brain}")

    def scores(self, observations: np.ndarray) -> np.ndarray:
        x = (observations - self.tensors["inputs.mean"]) * self.tensors["inputs.scale"]
        for layer in range(len(self.manifest["brain"]["layers"])):
            x = np.maximum(self._dense(f"layers.{layer}", x), 0)
        return self._dense("head", x)[..., : len(self.manifest["actions"])]

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return np.where(masks, self.scores(observations), -np.inf).argmax(axis=-1)

    def _dense(self, name: str, x: np.ndarray) -> np.ndarray:
        # The weights are padded to a multiple of 16.
        return x @ self.tensors[f"{name}.weight"][: x.shape[-1]] + self.tensors[f"{name}.bias"]


def play(policy: Policy, world: str, seed: int = 1) -> tuple[list[str], moonvale.Episode]:
    """The first learner's actions, and how its episode went."""
    manifest, taken = policy.manifest, []
    options = {"level": manifest.get("level"), "params": manifest["params"], "learners": manifest.get("learners")}
    with moonvale.Lanes(world, seed=seed, episode_ticks=manifest.get("episodeTicks"), **options) as lanes:
        batch = lanes.reset()
        while not (batch.terminated[0] or batch.truncated[0]):
            actions = policy.act(batch.observations, batch.masks)
            taken.append(lanes.spec.actions[actions[0]])
            batch = lanes.step(actions)
    return taken, batch.episodes[0]


if __name__ == "__main__":
    checkpoint = sys.argv[1]
    policy = Policy(checkpoint)
    world = sys.argv[2] if len(sys.argv) > 2 else policy.manifest["world"]
    taken, episode = play(policy, world)
    print(*taken[:12], "...")
    print(f"{episode.ending} after {episode.life} steps. The host takes the same actions in:")
    print(f"moonvale run {world} --checkpoint {checkpoint} --seed {episode.seed}")
