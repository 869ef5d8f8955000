// The survival world as an environment, with observations and masks, under a random choice among unmasked actions.
// Townlet's figures were taken where the yardstick did 35,000 ticks a second, so they are scaled by this run's.
//   node bench/environment.mjs [runtime]        PYTHON names a Python that has gymnasium
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { createHost } from "../dist/index.js";
import { openEnvironment } from "../dist/learn/env/index.js";
import { median, report, secondsOf, skip, yardstick } from "./support.mjs";

const [runtime = "wasmoon"] = process.argv.slice(2);
const TOWNLET = { yardstick: 35_000, best: 137_000, eightLanes: 4200 };
const [ROUNDS, ROUND_SECONDS] = [5, 0.4];

function choose(actions, masks) {
  const count = masks.length / actions.length;
  for (let row = 0; row < actions.length; row++) {
    do actions[row] = Math.floor(Math.random() * count);
    while (!masks[row * count + actions[row]]);
  }
}

/** A lane that ends begins again in the same step, so every step is a live one, and the resets are paid for. */
async function stepsPerSecond(lanes) {
  const env = await openEnvironment({ world: "survival", lanes, runtime });
  const [actions, rates] = [new Int32Array(lanes), []];
  let batch = await env.reset();
  for (let round = 0; round <= ROUNDS; round++) {
    let steps = 0;
    const seconds = await secondsOf(async () => {
      for (const endMs = performance.now() + 1000 * ROUND_SECONDS; performance.now() < endMs; steps += lanes) {
        choose(actions, batch.masks);
        batch = await env.step(actions);
      }
    });
    rates.push(steps / seconds);
  }
  await env.close();
  return median(rates.slice(1));
}

const host = await createHost();
const scale = (await yardstick(host)) / TOWNLET.yardstick;
await host.close();

const [few, middling, many] = [await stepsPerSecond(8), await stepsPerSecond(256), await stepsPerSecond(4096)];
const what = (lanes, how = "") => `survival, ${lanes} lanes, ${how}steps/s`;
const best = ["Townlet at its best, scaled", TOWNLET.best * scale];
const rows = [
  { what: what(8), figure: few, baseline: ["Townlet at 8, scaled", TOWNLET.eightLanes * scale], atLeast: 10 },
  { what: what(256), figure: middling, baseline: best },
  { what: what("4,096"), figure: many, baseline: best, atLeast: 2 },
];

const script = fileURLToPath(new URL("baselines/environment.py", import.meta.url));
const python = spawnSync(process.env.PYTHON ?? "python3", [script, runtime, `${ROUNDS}`, `${ROUND_SECONDS}`]);
if (python.status === 0)
  rows.push({
    what: what(256, "from Python, "),
    figure: Number(python.stdout),
    baseline: ["TypeScript", middling],
    atLeast: 0.5,
  });
else skip("the environment from Python", "PYTHON with gymnasium");
report(rows);
