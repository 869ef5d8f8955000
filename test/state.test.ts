// Resume, fork, review and save against the straight run, for worlds that keep state in all the ways that Lua allows.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkWorld, type Host, type HostOptions, type Run } from "../src/index.js";
import { openEnvironment } from "../src/learn/index.js";
import { systemTimer } from "../src/clock.js";
import { cases, FUZZ_TIMEOUT_MS } from "./support/fuzz.js";
import { type Habit, HABITS, worldWithHabits } from "./support/lua-habits.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { moonvale, scratch, testHost, worldWith } from "./support/scratch.js";

/** Its clock leaps, so that a snapshot is tried after nearly every stretch. */
function eagerHost(options: HostOptions = {}): Promise<Host> {
  let calls = 0;
  let nowMs = 0;
  return testHost({ ...options, timer: { ...systemTimer, nowMs: () => (nowMs += 100 * 1.01 ** calls++) } });
}

async function figures(run: Run, lastTick: number): Promise<unknown> {
  await run.advance(lastTick - run.tick);
  const { digest, measures } = await run.summary();
  const rows = (await run.memories()).map(({ tick, text }) => `${tick} ${text}`);
  await run.close();
  return { digest, measures, rows };
}

describe.each(Object.entries<Habit>(HABITS))("a world with %s", (_, habit) => {
  test("resumes, forks and is reviewed as it ran", async () => {
    const world = worldWithHabits([habit]);
    const host = await testHost();
    const straight = await host.found(world);
    await straight.advance(30);
    const at30 = await straight.onlooker.state();
    const expected = await figures(straight, 110);

    const first = await host.found(world);
    await figures(first, 55);
    expect(await figures(await host.resume(first.id), 110)).toEqual(expected);
    expect(await figures(await host.fork(first.id, { at: 55 }), 110)).toEqual(expected);
    expect(await (await host.review(first.id)).at(30, (onlooker) => onlooker.state())).toEqual(at30);
    expect((await host.diff(straight.id, first.id)).same).toBe(true);
  });

  // Whether that one can be saved depends on the tick.
  if (habit === HABITS["a list whose gaps come and go"]) return;
  test(habit.refusal ? "refuses a save, and goes on" : "is saved whole", async () => {
    const world = worldWithHabits([habit]);
    const host = await testHost();
    const expected = await figures(await host.found(world), 110);
    const run = await host.found(world);
    await run.advance(55);
    if (habit.refusal) await expect(run.save()).rejects.toThrow(habit.refusal);
    const later = habit.refusal ? run : await host.load(await run.save(), { world });
    expect(await figures(later, 110)).toEqual(expected);
  });
});

test(
  "random worlds, stopped at random ticks, end as their straight runs do",
  async () => {
    const host = await eagerHost();
    const habits = fc.subarray(Object.keys(HABITS) as (keyof typeof HABITS)[], { minLength: 1, maxLength: 4 });
    const stops = fc.uniqueArray(fc.integer({ min: 0, max: 59 }), { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(habits, stops, fc.nat(59), fc.nat(999), async (names, ticks, forkAt, seed) => {
      const world = worldWithHabits(
        names.map((name) => HABITS[name]),
        1 + (seed % 3),
      );
      const drive = async (run: Run, lastTick: number): Promise<Run> => {
        if (run.tick <= 20 && lastTick > 20) await run.advance(20 - run.tick).then(() => run.send("gift"));
        await run.advance(lastTick - run.tick);
        return run;
      };
      const straight = await drive(await host.found(world, { seed }), 60);
      const expected = await figures(straight, 60);

      let run = await host.found(world, { seed, stretchTicks: 7 });
      for (const tick of ticks.toSorted((a, b) => a - b)) {
        await figures(await drive(run, tick), tick);
        run = await host.resume(run.id, { stretchTicks: 7 });
      }
      expect(await figures(await drive(run, 60), 60)).toEqual(expected);
      expect(await host.samples(run.id)).toEqual(await host.samples(straight.id));
      expect(await figures(await host.fork(run.id, { at: forkAt }), 60)).toEqual(expected);
    });
    await fc.assert(property, cases(30));
  },
  FUZZ_TIMEOUT_MS,
);

for (const runtime of RUNTIME_NAMES.filter((name) => name !== "wasmoon")) {
  on(runtime)(`on ${runtime}, hidden state is found and constants are kept, with wasmoon's digest`, async () => {
    const host = await testHost({ runtime });
    const held = [HABITS["a constant table"], HABITS["an object with a metatable"], HABITS["a constant as a key"]];
    for (const habits of [
      held,
      [...held, HABITS["a counter in a local"], HABITS["a measure that resets its counter"]],
    ]) {
      const world = worldWithHabits(habits);
      const expected = await figures(await (await testHost()).found(world), 12);
      const first = await host.found(world);
      await figures(first, 5);
      const resumed = await host.resume(first.id);
      const notices: string[] = [];
      resumed.on("notice", ({ text }) => notices.push(text));
      expect(await figures(resumed, 12)).toEqual(expected);
      expect(notices.length).toBe(habits === held ? 0 : 1);
    }
  });
}

test("a reading or a command from outside leaves no trace, though its view does", async () => {
  const world = worldWith(`local looks = 0
    it:kind({ name = "p", count = 1, state = { read = 0 }, view = function(me) looks, me.read = looks + 1, me.read + 1 return "" .. looks + me.read end })
    it:command({ name = "tally", what = "count", run = function(_, w) w.state.asked = true return "done" end })`);
  const run = await (await testHost()).found(world);
  const digest = await run.digest();
  expect([(await run.reading(1)).view, (await run.reading(1)).view]).toEqual(["2", "2"]);
  expect(await run.command(1, "tally", [])).toEqual({ text: "done" });
  expect(await run.digest()).toBe(digest);
});

describe("a world that no snapshot can hold", () => {
  const hiding = (): string => worldWithHabits([HABITS["a counter in a local"]]);

  test("says why its resume is slower", async () => {
    const cwd = hiding();
    await moonvale(["run", ".", "--ticks", "20"], { cwd });
    const { code, stdout } = await moonvale(["resume", "last", "--ticks", "5"], { cwd });
    expect(code).toBe(0);
    expect(stdout).toMatch(/replayed to here, which is slower.*world\.lua:3: the world has changed the local "count"/);
  });

  test("takes a new parameter in a fork, and in a fork of that, which both resume", async () => {
    const host = await testHost();
    const parent = await host.found(hiding());
    await figures(parent, 14);
    const fork = await host.fork(parent.id, { at: 7, params: { rate: 10 } });
    await figures(fork, 14);
    const again = await host.fork(fork.id, { params: { rate: 100 } });
    await figures(again, 16);
    // Every seven ticks add 1 + 2 + … + 6 + 0.
    expect(await figures(await host.resume(again.id), 21)).toMatchObject({ measures: { total: 21 + 210 + 2100 } });
    const review = await host.review(again.id);
    expect(await review.at(14, (onlooker) => onlooker.state())).toMatchObject({ total: 21 + 210 });
    await review.survey();
    expect(review.obstacle).toContain('the local "count"');
  });

  test("takes a new law in a fork", async () => {
    const world = worldWith(`local pecks = 0
      it:verb({ name = "peck", run = function() pecks = pecks + 1 end })
      it:kind({ name = "hen", count = 1, habit = function() return "peck" end })
      it:measure("pecks", function() return pecks end)`);
    const host = await testHost();
    const parent = await host.found(world);
    await figures(parent, 9);
    const fork = await host.fork(parent.id, { at: 4, law: [{ never: "peck" }] });
    expect(await figures(fork, 9)).toMatchObject({ measures: { pecks: 4 } });
  });

  test("cannot move into edited files, and goes on as it was", async () => {
    const world = hiding();
    const host = await testHost();
    const run = await host.found(world);
    await run.advance(3);
    await expect(run.reload()).rejects.toThrow(/the local "count".*the run goes on as it was/s);
    await figures(run, 5);
    await expect(host.fork(run.id, { at: 3, world })).rejects.toThrow(/the local "count".*Fork at tick 0/s);
    expect((await host.runs()).length).toBe(1);
  });

  test("is named by check, as is a cache that is none", async () => {
    const failed = async (world: string): Promise<string[]> =>
      (await checkWorld(world, { ticks: 10, runtimes: ["wasmoon"] })).flatMap(({ ok, text }) => (ok ? [] : [text]));
    expect(await failed(hiding())).toEqual([expect.stringMatching(/world\.lua:3: .*the local "count"/)]);
    const lying = worldWithHabits([{ top: "local c = world.cache({ n = 0 })", tick: "c.n = c.n + 1 add(c.n)" }]);
    expect(await failed(lying)).toEqual([expect.stringMatching(/by tick 6, w.state.total is 21 .*world\.cache/)]);
  });

  test("is refused as an environment, whose lanes would share the local", async () => {
    const world = worldWith(`local paid = 0
      it:verb({ name = "wait" })
      it:kind({ name = "p", count = 1 })
      it:reward({ extrinsic = function() paid = paid + 1 return paid end })`);
    const env = await openEnvironment({ world, lanes: 2, threads: 1 });
    await env.reset();
    await expect(env.step([0, 0])).rejects.toThrow(/world\.lua:3: .*lanes share.*the local "paid"/);
    await env.close();
  });
});

describe("a save in an edited world", () => {
  async function loadedAfter(habit: Habit, edit: (source: string) => string): Promise<Run> {
    const world = worldWithHabits([habit]);
    const host = await testHost();
    const run = await host.found(world);
    await run.advance(5);
    const save = await run.save();
    writeFileSync(join(world, "world.lua"), edit(readFileSync(join(world, "world.lua"), "utf8")));
    return host.load(save, { world });
  }
  const gain = async (run: Run): Promise<number> => {
    const before = (await run.measures())["total"]!;
    await run.advance(1);
    return (await run.measures())["total"]! - before;
  };

  test("gains a new field, and not one that was cleared", async () => {
    const run = await loadedAfter(HABITS["a cleared field"], (text) =>
      text.replace("shield = 5", "shield = 5, hat = 1"),
    );
    expect(await run.body(1)).toMatchObject({ hat: 1 });
    expect(await run.body(1)).not.toHaveProperty("shield");
  });

  test("follows a constant that is rewritten, or renamed", async () => {
    const rewritten = await loadedAfter(HABITS["a constant table"], (text) => text.replace("value = 3", "value = 4"));
    expect(await rewritten.body(1)).toMatchObject({ item: { value: 4 } });
    expect(await gain(rewritten)).toBe(4);
    expect(await gain(await loadedAfter(HABITS["a constant table"], (text) => text.replaceAll("GOLD", "COIN")))).toBe(
      4,
    );
  });

  test("gives its objects their class's new methods", async () => {
    const edit = (text: string): string => text.replace("return self.n end", "return 1 end");
    expect(await gain(await loadedAfter(HABITS["an object with a metatable"], edit))).toBe(1 + 1);
  });

  test("is refused if a function that it holds has gone", async () => {
    await expect(
      loadedAfter(HABITS["a named function on a body"], (text) => text.replaceAll("idle", "calm")),
    ).rejects.toThrow("the save refers to world.lua:idle, which this world lacks");
  });
});

test("a large field is stored in far less than its size, and comes back exactly", async () => {
  const world = scratch({
    "world.lua": `local it = require("world").new({ name = "wide", space = { type = "grid", width = 300, height = 300 } })
      it:field({ name = "f", initial = function(_, x, y) return y == 7 and x / 4 or y == 9 and 1.0 or 1 end })
      it:measure("text", function(w) return #(w.f:at(0, 8) .. w.f:at(0, 9) .. w.f:at(1, 7)) end)
      return it`,
  });
  const host = await testHost();
  const run = await host.found(world);
  const save = await run.save();
  expect(save.length).toBeLessThan(10_000);
  const loaded = await host.load(save, { world });
  expect(await loaded.digest()).toBe(await run.digest());
  expect(await loaded.measures()).toEqual({ text: "11.00.25".length });
});
