// Steps a second of training in the survival world, at Townlet's own settings and at ours. Townlet's figure was taken
// where the yardstick did 35,000 ticks a second, so it is scaled by this run's.     node bench/training.mjs
import { join } from "node:path";
import { createHost } from "../dist/index.js";
import { train } from "../dist/learn/index.js";
import { report, scratchFolder, yardstick } from "./support.mjs";

const TOWNLET = { yardstick: 35_000, training: 1600 };
const NEVER = { every_steps: 1e12 };

// The defaults of DQN and of novelty are Townlet's: Double DQN, batches of 256 every 4 steps, 128 features.
const AS_TOWNLET = {
  brain: { layers: [256, 128] },
  training: {
    algorithm: { type: "dqn", target_every: 1000 },
    lanes: 8,
    optimizer: { rate: 1e-4 },
    schedule: "constant",
    max_gradient_norm: 10,
    novelty: true,
  },
};

/** The first reports are left out: they hold the compiling, and the steps before a replay is full enough to learn from. */
async function stepsPerSecond(steps, { brain, training } = {}) {
  const rates = [];
  await train({
    world: "survival",
    checkpoint: join(scratchFolder(), "bench.safetensors"),
    steps,
    brain,
    training: { ...training, evaluation: { ...NEVER, episodes: 1 }, checkpoints: NEVER },
    onProgress: ({ curves }) => rates.push(curves.steps_per_second),
  });
  const later = rates.slice(rates.length / 4);
  return later.length / later.reduce((seconds, rate) => seconds + 1 / rate, 0);
}

const host = await createHost();
const scale = (await yardstick(host)) / TOWNLET.yardstick;
await host.close();

const baseline = ["Townlet training, scaled", TOWNLET.training * scale];
report([
  {
    what: "survival training at Townlet's settings, steps/s",
    figure: await stepsPerSecond(12_800, AS_TOWNLET),
    baseline,
    atLeast: 2,
  },
  { what: "survival training by PPO, as declared, steps/s", figure: await stepsPerSecond(200_000), baseline },
]);
