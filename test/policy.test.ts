// A checkpoint as a mind.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createHost, type Host, type HostOptions, sqlite } from "../dist/index.js";
import { evaluate, policy } from "../dist/learn/index.js";
import { fakeOllama, MODELS } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { dqn, lesson, meadowWith, PPO, RECURRENT, trained } from "./support/lessons.js";
import { moonvale, ROOT, scratch } from "./support/scratch.js";

const SHIPPED = join(ROOT, "exemplars", "survival.safetensors");

async function hostWith(checkpoint: string, options: HostOptions = {}): Promise<Host> {
  const host = await createHost({ minds: { trained: policy(checkpoint) }, ...options });
  onTestFinished(() => host.close());
  return host;
}

test("the shipped checkpoint lives nearly ten times as long as standing still", async () => {
  const { life, baselines } = await evaluate({ world: "survival", checkpoint: SHIPPED, episodes: 32 });
  expect(life).toBeGreaterThan(900);
  expect(baselines.still.life).toBe(99);
});

test("it drives one body through the seam beside a habit and a model, and the run replays with neither", async () => {
  const [record, params] = [join(scratch(), "run.tape"), { agents: 3, persona: "You like to sleep." }];
  const host = await hostWith(SHIPPED, { servers: [await served(fakeOllama().fetch)], models: MODELS });
  const run = await host.found("survival", { params, live: true, lockstep: true, record });
  await run.cast("Agent2", { mind: "trained" });
  await run.advance(200);
  const own = (await run.ledger()).filter(({ name }) => name === "Agent2");
  expect(own.map(({ tick, ok }) => [tick, ok])).toEqual(Array.from({ length: 200 }, (_, tick) => [tick, true]));
  expect(own[0]!.policy).toMatchObject({ measure: "probability", digest: policy(SHIPPED).digest });
  expect((await run.ledger()).some(({ name, prompt }) => name === "Agent1" && prompt)).toBe(true);
  const digest = await run.digest();
  await run.close();
  const replay = await moonvale(["run", "survival", "--from", record, "--json"]);
  expect(JSON.parse(replay.stdout)).toMatchObject({ tick: 200, digest });
});

test("law binds it", async () => {
  const law = [{ never: "INTERACT" }];
  const run = await (await hostWith(SHIPPED)).found("survival", { law, params: { habit: "still" } });
  await run.cast("Agent1", { mind: "trained" });
  await run.advance(200);
  expect(run.outcome).toBe("died");
  expect((await run.ledger()).at(-1)).toMatchObject({ check: "law", model: "trained" });
});

test("a recurrent one remembers across a stop, and only the same checkpoint may go on", async () => {
  const [world, path] = [lesson("fork"), join(scratch(), "runs.db")];
  const { checkpoint } = await trained({
    world,
    brain: RECURRENT,
    training: { algorithm: { ...PPO, sequence: 4 } },
    steps: 4000,
  });
  const [first, second] = [
    await hostWith(checkpoint, { db: sqlite(path) }),
    await hostWith(checkpoint, { db: sqlite(path) }),
  ];
  for (let seed = 1; seed <= 6; seed++) {
    const begun = await first.found(world, { seed });
    await begun.cast(1, { mind: "trained" });
    await begun.advance(2);
    await begun.close();
    const run = await second.resume(begun.id);
    await run.advance(2);
    expect(await run.body(1)).toMatchObject({ found: 1 });
    await run.close();
  }
  await expect((await hostWith(SHIPPED, { db: sqlite(path) })).resume("last")).rejects.toThrow(
    "is driven by the checkpoint",
  );
});

test("run and play refuse a world that has changed, and show action values once told to transfer", async () => {
  const [{ checkpoint }, cwd] = [await trained({ training: { algorithm: dqn() } }), scratch()];
  const edited = [meadowWith("passive = 0.08", "passive = 0.09"), "--checkpoint", checkpoint];
  for (const command of ["run", "play"]) {
    const { code, stderr } = await moonvale([command, ...edited], { cwd, input: "wait 2\n" });
    expect([code, stderr]).toEqual([1, expect.stringContaining("a change to the world's meters.")]);
  }
  expect(await moonvale(["run", ...edited, "--transfer", "--ticks", "1"], { cwd })).toMatchObject({ code: 0 });
  const { stdout } = await moonvale(["export", "last", "--table", "proposals", "--format", "jsonl"], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ model: "policy", policy: { measure: "value" } });
});

test("its body never falls back on the habit, and is its own again in each episode", async () => {
  const world = meadowWith("count = 1 })", "count = 1, habit = function(me) me.energy = 0 end })", [
    "ticks = 40",
    "ticks = 5, count = 3",
  ]);
  const run = await (
    await hostWith((await trained({ world })).checkpoint)
  ).found(world, {
    law: ["UP", "DOWN", "LEFT", "RIGHT", "INTERACT"].map((never) => ({ never })),
  });
  await run.cast("hare 1", { mind: "trained" });
  await run.advance(100);
  expect([run.outcome, run.tick]).toEqual(["retired", 17]);
  expect(new Set((await run.ledger()).map(({ name }) => name))).toEqual(new Set(["hare 1", "hare 2", "hare 3"]));
});

test("a body that is given to another policy starts with no memory", async () => {
  const [recurrent, flat] = [await trained({ brain: RECURRENT }), await trained()];
  const minds = { recurrent: policy(recurrent.checkpoint), flat: policy(flat.checkpoint) };
  const run = await (await hostWith(SHIPPED, { minds })).found(lesson("meadow"));
  for (const mind of ["recurrent", "flat"]) {
    await run.cast(1, { mind });
    await run.advance(1);
  }
  expect((await run.ledger()).map(({ model }) => model)).toEqual(["recurrent", "flat"]);
});
