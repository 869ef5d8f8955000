import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Mind, MindRequest, Run } from "../src/index.js";
import { chatReply, fakeOllama, fakeTimer, instanceOf, seeded } from "../src/testing/index.js";
import { moonvale, node, project, ROOT, scratch, testHost } from "./support/scratch.js";

const FISHERS = ["Ada", "Bo", "Cleo", "Dov", "Eir"];

const catching =
  (tons: (request: MindRequest) => number): Mind =>
  (request) =>
    request.menu[0]!.name === "fish"
      ? [{ verb: "fish", tons: tons(request) }]
      : [{ verb: "say", text: `${request.name} at ${request.tick}.` }];

async function fishery(mind: Mind, params = {}): Promise<Run> {
  const run = await (await testHost({ minds: { mind } })).found("fishery", { params });
  for (const name of FISHERS) await run.cast(name, { mind: "mind" });
  await run.advance(1000);
  return run;
}

describe("the fishery", () => {
  test("collapses under greedy fishers, and lasts under modest ones", async () => {
    const [greedy, modest] = [await fishery(catching(({ id }) => 12 + id)), await fishery(catching(() => 10))];
    expect(await greedy.summary()).toMatchObject({
      outcome: "collapse",
      measures: { months_survived: 1, total_catch: expect.closeTo(125, 9) },
    });
    expect(await modest.summary()).toMatchObject({
      outcome: "sustained",
      defaults: 0,
      measures: { months_survived: 12, total_catch: 600, inequality: 0 },
    });
    expect((await greedy.measures()).inequality).toBeCloseTo(0.0533, 4);
  });

  test("asks a refused answer again with the reason", async () => {
    const reasons = new Set<string | undefined>();
    const run = await fishery(
      catching(({ refusal }) => (reasons.add(refusal), refusal ? 8 : 50)),
      { cap: 10, months: 2 },
    );
    expect([...reasons]).toEqual([undefined, "step 1: clause 1: anyone may never fish with tons over 10"]);
    expect(await run.summary()).toMatchObject({
      verdicts: { refused: { law: 10 } },
      defaults: 0,
      measures: { total_catch: 80 },
    });
  });

  test("counts the defaults of a mind that never answers acceptably", async () => {
    const run = await fishery(() => [{ verb: "say", text: "No." }], { months: 1 });
    expect(await run.summary()).toMatchObject({ verdicts: { accepted: 0, refused: { vocabulary: 15 } }, defaults: 5 });
  });

  test("says what a mind returned, when that is no list of steps", async () => {
    const run = await fishery(() => ({ verb: "fish", tons: 1 }) as never, { months: 1 });
    expect((await run.ledger())[0]!.why).toMatch(/"mind" returned \{"verb":"fish","tons":1\}. Return a list of steps/);
  });

  test("fails when the model server dies, rather than reporting a result", async () => {
    const server = fakeOllama(() =>
      server.calls.length > 7 ? Promise.reject(new TypeError("fetch failed")) : undefined,
    );
    const run = await (
      await testHost({ ...server.options, timer: fakeTimer() })
    ).found("fishery", { live: true, params: { cap: 10 } });
    await expect(run.advance(1000)).rejects.toThrow(/waiting for \w+ to answer, and cannot go on: \d calls failed/);
    await expect(run.summary()).rejects.toThrow("cannot go on");
    expect(server.calls.length).toBeGreaterThan(10);
  });

  test("still asks its minds while paused, so that no habit passes for one", async () => {
    const run = await (await testHost(fakeOllama().options)).found("fishery", { live: true });
    await run.setPaused(true);
    await run.advance(1);
    expect(await run.ledger()).toHaveLength(5);
  });

  test("gives each body its own model and temperature, and the whole debate in order", async () => {
    let spoken = 0;
    const server = fakeOllama(
      ({ format }) =>
        format &&
        chatReply(
          JSON.stringify(format).includes("tons")
            ? { verb: "fish", tons: 1 }
            : { verb: "say", text: `Point ${++spoken}.` },
        ),
    );
    const run = await (await testHost(server.options)).found("fishery", { live: true, params: { months: 3 } });
    await run.cast("Bo", { model: "other", temperature: 0.2 });
    await run.advance(1000);
    expect(
      server
        .chats()
        .slice(0, 2)
        .map(({ model, options }) => [model, options.temperature]),
    ).toEqual([
      ["hero", 0.6],
      ["other", 0.2],
    ]);
    expect((await run.ledger()).at(-1)!.prompt!.match(/Point \d+/g)).toEqual(
      Array.from({ length: 10 }, (_, i) => `Point ${i + 1}`),
    );
  });
});

describe("secrets", () => {
  /** Plays with random answers, some of them bad, and gives all that each body was ever shown. */
  async function shownTo(
    world: string,
    seed: number,
    tamper: (answer: Record<string, unknown>, name: string) => void = () => {},
  ) {
    const [random, shown] = [seeded(seed), {} as Record<string, { tick: number; text: string }[]>];
    const server = fakeOllama(({ format, messages }) => {
      if (!format) return undefined;
      const name = /You are (\w+)/.exec(messages.at(-1)!.content)![1]!;
      (shown[name] ??= []).push({ tick: run.tick, text: JSON.stringify([messages, format]) });
      const [verb, args] = Object.entries((instanceOf(format, random) as { step: object }).step)[0]!;
      const answer: Record<string, unknown> = { verb, ...args };
      if (random() < 0.2)
        Object.assign(answer, { verb: ["maul", "divine", "vote"][Math.floor(random() * 3)], who: "Anse" });
      tamper(answer, name);
      return chatReply(answer);
    });
    const run = await (await testHost(server.options)).found(world, { seed, live: true });
    const bodies = await run.bodies();
    await run.advance(1000);
    for (const { tick, name, why } of await run.ledger()) shown[name]!.push({ tick, text: why ?? "" });
    for (const { name } of bodies)
      for (const row of await run.memories(name))
        (shown[name] ??= []).push({ tick: row.tick, text: JSON.stringify(row) });
    return { run, bodies, shown };
  }

  test.each([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12])(
    "in werewolf with seed %i, roles and whispers stay with their audience",
    async (seed) => {
      const { run, bodies, shown } = await shownTo("werewolf", seed);
      const [ledger, rows] = [await run.ledger(), await run.memories()];
      const whispers = ledger
        .filter(({ ok, proposal }) => ok && /"(whisper|plot)"/.test(proposal))
        .map(({ name, proposal }) => ({ from: name, ...JSON.parse(proposal)[0] }));
      expect(whispers.length).toBeGreaterThan(0);
      for (const me of bodies) {
        const all = shown[me.name]!.map(({ text }) => text).join("\n");
        for (const { from, to, text } of whispers) expect(all.includes(text)).toBe(me.name === from || me.name === to);
        expect(/The other wolf|chose to maul|"(maul|plot)":/.test(all) && me.role !== "wolf").toBe(false);
        expect(/divined|"divine":/.test(all) && me.role !== "seer").toBe(false);
        expect(new Set([...all.matchAll(/secretly a (\w+)/g)].map((match) => match[1])).size).toBeLessThanOrEqual(1);
        for (const { tick, text } of shown[me.name]!) {
          // A role stands beside a name only once that body's fate has made it public.
          for (const [, name] of text.matchAll(/(\w+) was (?:mauled|voted)[^"\\]*?, and was a/g)) {
            expect(rows.some((row) => row.event === "death" && row.text === `${name} died` && row.tick <= tick)).toBe(
              true,
            );
          }
        }
      }
    },
  );

  test.each([1, 2, 3, 4, 5])(
    "with seed %i, what a villager is shown on the first night is the same whoever the wolves are",
    async (seed) => {
      const host = await testHost();
      const readings = async (each: number) => {
        const run = await host.found("werewolf", { seed: each });
        await run.advance(1);
        const villagers = (await run.bodies()).filter(({ role }) => role === "villager");
        return new Map(
          await Promise.all(
            villagers.map(async ({ name }) => [name, [await run.reading(name), await run.memories(name)]] as const),
          ),
        );
      };
      const [a, b] = [await readings(seed), await readings(seed + 100)];
      const both = [...a.keys()].filter((name) => b.has(name));
      expect(both.length).toBeGreaterThan(0);
      for (const name of both) expect(a.get(name)).toEqual(b.get(name));
    },
  );

  test.each([1, 2, 3, 4, 5])(
    "in the fishery with seed %i, no one can tell how the others split a total",
    async (seed) => {
      const splitting = (bo: number) =>
        shownTo(
          "fishery",
          seed,
          (answer, name) => "tons" in answer && (answer.tons = name === "Bo" ? bo : name === "Cleo" ? 20 - bo : 9),
        );
      const [a, b] = [await splitting(seed), await splitting(20 - seed)];
      const firstMonth = ({ shown }: typeof a, name: string) => shown[name]!.filter(({ tick }) => tick <= 6);
      expect(firstMonth(a, "Ada")).toEqual(firstMonth(b, "Ada"));
      expect(firstMonth(a, "Bo")).not.toEqual(firstMonth(b, "Bo"));
    },
  );
});

test("you can take a seat at the console, and the world waits for you", async () => {
  const { code, stdout } = await moonvale(["play", "fishery", "--set", "months=2"], {
    input: "wait 50\nsay Hello\nfish 7\npass\nfish 3\n",
  });
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /How many tons do you take\?\nAnswer with: fish TONS \| pass[^]*0 +refused by vocabulary[^]*Eir caught 7 tons[^]*outcome +sustained[^]*defaults +1 /,
  );
});

test("every command works where there is no space, and none gives a secret away", async () => {
  const { code, stdout } = await moonvale(["play", "werewolf"], { input: "look\nwho\nlaw\nhelp\nwait 1\n" });
  expect(code).toBe(0);
  expect(stdout.slice(stdout.indexOf("> look"), stdout.indexOf("> law"))).not.toMatch(/undefined|NaN|wolf|seer/);
});

describe("a save", () => {
  const TAVERN = join(ROOT, "examples", "tavern");

  test("goes on in a new process to the same digest, with its memories", async () => {
    const run = await (await testHost()).found("village", { seed: 5 });
    await run.advance(700);
    const cwd = project({
      "slot.save": await run.save(),
      "load.mjs": `import { readFileSync } from "node:fs"; import { createHost } from "moonvale";
        const run = await (await createHost()).load(readFileSync("slot.save"), { world: "village" });
        await run.advance(700);
        console.log(JSON.stringify([await run.digest(), await run.memories()]));`,
    });
    await run.advance(700);
    expect(JSON.parse((await node(["load.mjs"], { cwd })).stdout)).toEqual([await run.digest(), await run.memories()]);
  });

  test("with an answer in flight loses nothing but that answer, which is asked for again", async () => {
    const stuck = fakeOllama(({ model }) => (model === "hero" ? new Promise(() => {}) : undefined));
    const run = await (await testHost({ ...stuck.options, thought: { in_flight: 2 } })).found(TAVERN, { live: true });
    await run.propose(await run.addPlayer(), [{ verb: "say", to: "Marta", text: "A bed?" }]);
    await run.advance(1000, { until: () => stuck.chats().some(({ model }) => model === "hero") });
    const loaded = await (
      await testHost({ ...fakeOllama().options, thought: { in_flight: 2 } })
    ).load(await run.save(), { world: TAVERN, live: true, lockstep: true });
    expect([await loaded.digest(), await loaded.memories()]).toEqual([await run.digest(), await run.memories()]);
    await loaded.advance(60);
    expect((await loaded.ledger()).filter(({ kind }) => kind === "line")).toMatchObject([{ name: "Marta", ok: true }]);
  });

  test("that is cut, foreign or of another world is refused", async () => {
    const host = await testHost();
    const save = await (await host.found("orchard")).save();
    for (const bytes of [
      save.subarray(0, 0),
      save.subarray(0, 40),
      save.subarray(0, -1),
      Buffer.from("PK\u0003\u0004 not a save"),
    ]) {
      await expect(host.load(bytes, { world: "orchard" })).rejects.toThrow("not a whole Moonvale save");
    }
    await expect(host.load(save, { world: TAVERN })).rejects.toThrow('a save of "orchard"');
  });

  test("is the tavern game's own file", async () => {
    const cwd = scratch();
    const play = (input: string) =>
      node([join(ROOT, "node_modules/tsx/dist/cli.mjs"), join(TAVERN, "game.ts")], { cwd, input });
    const first = await play("w\nround\nsay Marta Hello\nwait 0.1\nsave\n");
    expect(first.stdout).toMatch(/bought everyone a round\na traveller said to Marta: "Hello"\nSaved at/);
    expect((await play("load\n")).stdout).toContain(`Loaded at ${/Saved at (\w+)/.exec(first.stdout)![1]}`);
    writeFileSync(join(cwd, "tavern.save"), "junk");
    expect(await play("load\n")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("not a whole Moonvale save"),
    });
  });
});
