import { numpy as np } from "@jax-js/jax";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Training } from "../src/protocol/training-settings.js";
import { Descent, rateAt } from "../src/learn/algorithms/descent.js";
import { Replay, SumTree } from "../src/learn/algorithms/replay.js";
import { Rollout } from "../src/learn/algorithms/rollout.js";
import { stored, tensor } from "../src/learn/brains/tensors.js";
import { Rng } from "../src/learn/rng.js";
import { decodeSafetensors, encodeSafetensors } from "../src/learn/checkpoints/safetensors.js";

const SEEDED = { seed: 9, numRuns: 100 };
const SHAPE = { actions: 1, memorySize: 0 };

test("safetensors come back as they were written, and never when cut short", () => {
  const numbers = fc.oneof(fc.float32Array(), fc.float64Array(), fc.int32Array(), fc.uint8Array());
  const name = fc.string({ unit: "grapheme" }).map((text) => `t${text}`);
  const tensors = fc.dictionary(
    name,
    numbers.map((data) => ({ shape: [data.length], data })),
    { noNullPrototype: true },
  );
  const property = fc.property(tensors, fc.string(), fc.nat(), (each, note, cut) => {
    const bytes = encodeSafetensors({ tensors: each, metadata: { note } });
    expect(decodeSafetensors(bytes)).toEqual({ tensors: each, metadata: { note } });
    expect(decodeSafetensors(bytes.subarray(0, cut % bytes.length))).toBeUndefined();
  });
  fc.assert(property, SEEDED);
});

test("a sum tree finds what a walk along its weights finds", () => {
  const weights = fc.array(fc.nat(9), { minLength: 1 }).filter((list) => list.some(Boolean));
  const property = fc.property(weights, fc.nat(999), (list, point) => {
    const tree = new SumTree(list.length);
    list.forEach((weight, i) => tree.set(i, weight));
    let left = (point / 1000) * tree.total;
    expect(tree.find(point / 1000)).toBe(list.findIndex((weight) => (left -= weight) < 0));
  });
  fc.assert(property, SEEDED);
});

test("a replayed step is followed by what really came next, however the ring has wrapped", () => {
  const lives = fc.array(fc.constantFrom("goes on", "goes on", "dies", "is cut off"), { minLength: 1, maxLength: 40 });
  const property = fc.property(lives, (fates) => {
    const replay = new Replay({ type: "sequence", size: 10, min_size: 1, length: 3 }, 1, 1, SHAPE);
    const see = (number: number) => replay.see(0, Float32Array.of(number), Uint8Array.of(1), new Float32Array(0));
    see(0);
    fates.forEach((fate, step) => {
      replay.did(0, 0, step, fate === "dies");
      if (fate === "is cut off") see(step + 0.5);
      see(step + 1);
    });
    const [{ entries, counted }, { observations, rewards }] = [replay.sample(8, 0, new Rng(1)), replay.kept];
    expect([...counted.subarray(0, 8)]).toEqual(Array(8).fill(1));
    counted.forEach((weight, i) => {
      const step = observations[entries[i]!]!;
      if (weight === 0) return;
      expect(rewards[entries[i]!]).toBe(step);
      if (i >= 8) expect(fates[step - 1]).toBe("goes on");
      if (fates[step] !== "dies")
        expect(observations[entries[i + 8]!]).toBe(step + (fates[step] === "goes on" ? 1 : 0.5));
    });
  });
  fc.assert(property, SEEDED);
});

test("prioritised replay draws by error, and weighs the often drawn down to make up for it", () => {
  const replay = new Replay({ type: "prioritized", size: 8, min_size: 1, alpha: 1, beta: 1 }, 1, 1, SHAPE);
  for (let step = 0; step < 3; step++) {
    if (step > 0) replay.did(0, 0, 0, false);
    replay.see(0, Float32Array.of(step), Uint8Array.of(1), new Float32Array(0));
  }
  replay.reprioritise(replay.sample(2, 0, new Rng(1)), Float32Array.of(1, -3));
  const { entries, counted } = replay.sample(100, 0, new Rng(1));
  expect(entries.subarray(0, 100).filter((at) => replay.kept.observations[at] === 1)).toHaveLength(75);
  expect([counted[0], counted[99]]).toEqual([1, expect.closeTo(1 / 3)]);
});

test("an advantage looks past a cut by its value, and never past a death or into the next episode", () => {
  const rollout = new Rollout(3, 1, 1, SHAPE);
  rollout.rewards.set([1, 2, 4]);
  rollout.ended.set([0, 1, 0]);
  rollout.estimateAdvantages(Float32Array.of(8), 1, 0.5, 1);
  expect([...rollout.advantages]).toEqual([2, 2, 8]);
  rollout.lastValues[1] = 12;
  rollout.estimateAdvantages(Float32Array.of(8), 1, 0.5, 1);
  expect([...rollout.advantages]).toEqual([5, 8, 8]);
});

// Two steps down x² from 1 at a rate of 0.1, worked out from each method's published rule.
test.each([
  ["sgd", 0.46],
  ["rmsprop", 0],
  ["adam", 0.80041],
  ["adamw", 0.79852],
])("%s takes the steps that its rule gives", (optimizer, expected) => {
  const training = Training.parse({ optimizer, max_gradient_norm: 100 });
  const descent = new Descent({ x: tensor(Float32Array.of(1), 1) }, ({ x }) => [np.square(x!).sum(), {}], training);
  for (let step = 0; step < 2; step++) descent.step({}, 0.1);
  expect(stored(descent.weights)["x"]!.data[0]).toBeCloseTo(expected, 4);
});

test.each([
  ["constant", [1, 1, 1]],
  [{ type: "step_decay", every_steps: 40 }, [1, 0.5, 0.25]],
  [{ type: "cosine", to: 0.2 }, [1, 0.6, 0.2]],
  [{ type: "exponential", to: 0.04 }, [1, 0.2, 0.04]],
])("the schedule %j", (schedule, rates) => {
  const training = Training.parse({ schedule, steps: 100, optimizer: { rate: 1 } });
  expect([0, 50, 100].map((steps) => rateAt(training, steps))).toEqual(rates.map((rate) => expect.closeTo(rate)));
});
