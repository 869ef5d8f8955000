// Every brain and algorithm learns a small world, and where the world needs it, doing without it fails.
import { describe, expect, test } from "vitest";
import { evaluate, type Evaluation, type TrainOptions } from "../dist/learn/index.js";
import { dqn, lesson, meadowWith, PPO, RECURRENT, trained } from "./support/lessons.js";

async function scoreAfter(options: Partial<TrainOptions> & { world: string }): Promise<Evaluation> {
  const { checkpoint } = await trained(options);
  return evaluate({ world: options.world, checkpoint, episodes: 32 });
}

describe("in the meadow", () => {
  const world = lesson("meadow");

  test.each([
    ["a feedforward brain, by PPO", {}, PPO],
    ["a feedforward brain, by Double DQN", {}, dqn()],
    [
      "a dueling brain with norm and dropout, by prioritised replay",
      { type: "dueling", layers: [32], layer_norm: true, dropout: 0.05 },
      dqn({ type: "prioritized" }),
    ],
  ])("%s outlives both baselines", async (_, brain, algorithm) => {
    const { life, baselines } = await scoreAfter({ world, brain, training: { algorithm }, steps: 8000 });
    expect(life).toBeGreaterThan(35);
    expect(baselines.still.life).toBe(13);
    expect(baselines.random.life).toBeLessThan(18);
  });

  test("three hares learn at once in one meadow", async () => {
    expect((await scoreAfter({ world, level: "crowded", steps: 12_000 })).life).toBeGreaterThan(35);
  });

  test.each(["mean", "attention"])(
    "a token set pooled by %s carries over to a meadow with other places",
    async (pool) => {
      const { checkpoint } = await trained({ brain: { type: "token_set", pool, layers: [32] }, steps: 14_000 });
      const stones = 'meadow:affordance({ name = "STONE" })';
      const other = meadowWith(
        'meadow:affordance({ name = "BERRIES"',
        `${stones.replace("STONE", "LOG")} meadow:affordance({ name = "BERRIES"`,
      );
      expect((await evaluate({ world, checkpoint, episodes: 32 })).life).toBeGreaterThan(35);
      const { life, baselines } = await evaluate({ world: other, checkpoint, episodes: 32, transfer: true });
      expect(life).toBeGreaterThan(baselines.random.life + 5);
    },
  );
});

describe("at the fork, where the sign must be remembered", () => {
  const world = lesson("fork");

  test.each([
    ["PPO", { ...PPO, sequence: 4 }],
    ["sequence replay", dqn({ type: "sequence", length: 4 })],
  ])("a recurrent brain finds the way, by %s", async (_, algorithm) => {
    expect((await scoreAfter({ world, brain: RECURRENT, training: { algorithm }, steps: 4000 })).reward).toBe(1);
  });

  test("a feedforward brain can only guess", async () => {
    expect((await scoreAfter({ world, brain: { layers: [16] }, steps: 4000 })).reward).toBeLessThan(0.75);
  });
});

test("novelty finds the end of the corridor, which is never found without it", async () => {
  const options = { world: lesson("corridor"), steps: 20_000 };
  expect((await scoreAfter({ ...options, training: {} })).reward).toBeGreaterThan(0);
  expect((await scoreAfter({ ...options, training: { novelty: false } })).reward).toBe(0);
});
