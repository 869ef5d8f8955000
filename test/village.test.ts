import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Console } from "../src/index.js";
import { chatReply, fakeOllama, instanceOf, seeded } from "../src/testing/index.js";
import { moonvale, ROOT, scratch, testHost } from "./support/scratch.js";

const HOUR = 36_000;

async function hour(...flags: string[]) {
  const { stdout } = await moonvale(["run", "village", "--ticks", String(HOUR), "--json", ...flags]);
  return JSON.parse(stdout);
}

test("an hour has one digest on both runtimes, and another with another seed", { timeout: 400_000 }, async () => {
  const [slow, first, again, other] = await Promise.all([
    hour("--seed", "1", "--runtime", "fengari"),
    hour("--seed", "1"),
    hour("--seed", "1"),
    hour("--seed", "2"),
  ]);
  expect([again.digest, slow.digest, slow.rows]).toEqual([first.digest, first.digest, first.rows]);
  expect(other.digest).not.toBe(first.digest);
  expect(first).toMatchObject({ tick: HOUR, ticks: HOUR, alive: 24, measures: { people: 24 } });
  expect(first.rows).toBeGreaterThanOrEqual(4000);
});

test("neither the length of a stretch nor a save midway changes a digest or a row", async () => {
  const host = await testHost();
  const endings = [];
  for (const [stretchTicks, saveAt] of [
    [500, 0],
    [1, 0],
    [37, 0],
    [500, 777],
  ] as const) {
    let run = await host.found("village", { stretchTicks });
    await run.advance(saveAt);
    if (saveAt > 0) run = await host.load(await run.save(), { world: "village" });
    await run.advance(2000 - saveAt);
    endings.push([await run.digest(), await run.memories()]);
  }
  for (const ending of endings) expect(ending).toEqual(endings[0]);
});

test("the default ground loses at most one in ten seeds' hours, and a poor one loses nearly all", async () => {
  const host = await testHost();
  const aliveAfter = async (seed: number, params = {}): Promise<number> => {
    const run = await host.found("village", { seed, params });
    await run.advance(HOUR);
    return (await run.bodies().finally(() => run.close())).length;
  };
  let lost = 0;
  for (let seed = 1; seed <= 10; seed++) lost += 24 - (await aliveAfter(seed));
  expect(lost).toBeLessThanOrEqual(1);
  expect(await aliveAfter(1, { width: 12, height: 8, plants: 3, settle: 0 })).toBeLessThanOrEqual(2);
});

test("even a model that never chooses to eat while it has a choice starves no one", async () => {
  const random = seeded(1);
  const server = fakeOllama(({ format }) => {
    const items = format?.properties?.["steps"]?.items;
    const others = items?.anyOf?.filter(({ properties }) => !properties!["forage"]);
    return others && chatReply({ steps: [1, 2, 3].map(() => instanceOf({ anyOf: others }, random)) });
  });
  const host = await testHost({
    ...server.options,
    models: { ...server.options.models, embedding: null },
    thought: { in_flight: 24 },
  });
  const run = await host.found("village", { live: true, lockstep: true });
  await run.advance(5000);
  const { alive, steps } = await run.summary();
  expect(steps.plannedTicks.wander! + steps.plannedTicks.visit!).toBeGreaterThan(steps.bodyTicks / 3);
  expect(alive).toBe(24);
});

test("take and hand move parcels, no more than was named, and a merchant hands over little", async () => {
  const run = await (await testHost()).found("village", { params: { roll: 3, carrying: 100 } });
  await run.addPlayer();
  await run.propose("you", [{ verb: "walk", east: 0, south: -4 }]);
  await run.advance(17);
  expect(await run.propose("Sessa", [{ verb: "hand", who: "you", grams: 6 }])).toMatchObject({
    check: "law",
    clause: 2,
  });
  await run.propose("you", [{ verb: "hand", who: "Rusk", grams: 3.2 }]);
  await run.advance(40);
  expect((await run.memories("Rusk")).map(({ text }) => text)).toContain("a stranger handed 3.0 grams to Rusk");
});

test("someone you have spoken to stays for your reply, whatever a model plans for them", async () => {
  const run = await (await testHost()).found("village");
  const console = await Console.open(run, { write() {} });
  await console.play("go 10 2\nsay Rusk Hello", "script");
  await run.advance(15);
  await run.propose("Rusk", [{ verb: "say", to: "you", text: "Well?" }, { verb: "wander" }, { verb: "wander" }]);
  await run.advance(400);
  expect(await run.body("Rusk")).toMatchObject({ x: 10, y: 1 });
});

test("people=N makes a roll of that size on a ground that grows with it", async () => {
  const run = await (await testHost()).found("village", { params: { people: 96, settle: 0 } });
  expect([(await run.bodies()).length, run.world.width, run.world.height]).toEqual([96, 48, 32]);
});

test("a roll or law of the user's own is read however it was saved, and a mistake in it is placed", async () => {
  const roll = readFileSync(join(ROOT, "configs/village/roll-3.json"), "utf8");
  const cwd = scratch({
    "mine.json": `\ufeff${roll.replaceAll("\n", "\r\n").replace('"bandit"', '"Bandit"')}`,
    "law.json": '[\n  { "never": "hand" },\n  { "never": "taek" }\n]',
  });
  const digestWith = async (setting: string) =>
    JSON.parse((await moonvale(["run", "village", "--ticks", "50", "--json", "--set", setting], { cwd })).stdout)
      .digest;
  expect(await digestWith("roll=mine.json")).toBe(await digestWith("roll=3"));
  const { stdout, stderr } = await moonvale(["check", "village", "--set", "law=law.json"], { cwd });
  expect(stdout + stderr).toContain('law.json:3: clause 2: there is no verb "taek". Did you mean "take"?');
});
