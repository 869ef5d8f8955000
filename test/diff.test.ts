import { readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { firstTickInDoubt } from "../src/host/stored/diff.js";
import { createHost, type Host, type Mind, type Run, type RunOptions } from "../src/index.js";
import { cases, FUZZ_TIMEOUT_MS } from "./support/fuzz.js";
import { moonvale, testHost, worldWith } from "./support/scratch.js";
import { dbAt, hostAt, SQLITE, STORES } from "./support/stores.js";

/** `lit` holds for `span` ticks from tick `from`, and leaves no row. Ada's steps and the input `flash` heal likewise. */
const LAMP = `
it:verb({ name = "wave", run = function(me) me.waving = 3 end })
it:kind({ name = "keeper", sight = 1, state = { waving = 0 }, tick = function(me) me.waving = math.max(0, me.waving - 1) end })
it:input({ name = "flash", run = function(w) w.state.flash = w.params.glare end })
it:rule({ run = function(w)
  local since = w.tick + 1 - w.params.from
  w.state.lit, w.state.flash = since >= 0 and since < w.params.span or nil, nil
end })
it:measure("keepers", function(w) return #w:bodies() end)
it:setup(function(w) w:spawn("keeper", { name = "Ada" }) end)`;
const lamp = (): string => worldWith(LAMP, "params = { from = 0, span = 0, glare = 1 }");

async function ran(starting: Run | Promise<Run>, tick: number): Promise<string> {
  const run = await starting;
  await run.advance(tick - run.tick);
  await run.close();
  return run.id;
}

test.each([
  { from: 1004, span: 37 },
  { from: 2777, span: 1 },
  { from: 1, span: 1 },
  { from: 5000, span: 1 },
])("a difference from tick $from that heals after $span is found among 5,000", async (params) => {
  const host = await testHost();
  const world = lamp();
  const diff = await host.diff(await ran(host.found(world), 5000), await ran(host.found(world, { params }), 5000));
  expect(diff).toMatchObject({ same: false, tick: params.from, stateTick: params.from, rows: [] });
  expect(diff.state).toEqual([{ path: "w.state.lit", b: true, aText: "nothing", bText: "true" }]);
});

test("an input that both made at the shorter run's last tick counts, and one that it had yet to make does not", async () => {
  const host = await testHost();
  const world = lamp();
  async function flashed(options: RunOptions, flashes: number, end: number): Promise<string> {
    const run = await host.found(world, options);
    await run.advance(10);
    for (let i = 0; i < flashes; i++) await run.send("flash");
    return ran(run, end);
  }
  const longer = await flashed({ params: { glare: 2 } }, 2, 20);
  expect(await host.diff(await flashed({}, 0, 10), longer)).toMatchObject({ same: true });
  expect(await host.diff(await flashed({}, 1, 10), longer)).toMatchObject({ tick: 10, state: [{ a: 1, b: 2 }] });
});

test("a run that was loaded from a save agrees with the run that made it, until they part", async () => {
  const host = await testHost();
  const world = lamp();
  const run = await host.found(world);
  await run.send("flash");
  await run.advance(200);
  await run.send("flash");
  const save = await run.save();
  const runs = [run, await host.load(save, { world }), await host.load(save, { world, params: { glare: 2 } })];
  for (const each of runs) {
    await each.advance(33);
    await each.send("flash");
    await ran(each, 400);
  }
  expect(await host.diff(run.id, runs[1]!.id)).toMatchObject({ same: true, from: 200, to: 400 });
  expect(await host.diff(run.id, runs[2]!.id)).toMatchObject({ tick: 233, rows: [] });
});

for (const store of STORES) {
  store.test(`on ${store.name}, only the ticks from the first differing cause on are in doubt`, async () => {
    const address = await store.fresh();
    let wavesFrom = 0;
    const mind: Mind = ({ tick }) => (tick >= wavesFrom ? [{ verb: "wave" }] : []);
    const host = await hostAt(address, { minds: { mind }, thought: { wake_ticks: 10, lockstep_ticks: 5 } });
    async function minded(world: string, options: RunOptions = {}): Promise<string> {
      const run = await host.found(world, { lockstep: true, ...options });
      await run.cast("Ada", { mind: "mind" });
      return ran(run, 100);
    }
    const first = await minded(lamp());
    const db = dbAt(address);
    const inDoubt = async (other: Promise<string>): Promise<number> => firstTickInDoubt(db, first, await other);

    expect(await inDoubt(minded(lamp(), { stretchTicks: 3 }))).toBe(Infinity);
    expect(await inDoubt(ran(host.fork(first, { at: 42 }), 100))).toBe(Infinity);
    const changed = ran(host.fork(first, { at: 42, params: { from: 7 } }), 100);
    expect(await inDoubt(changed)).toBe(42);
    expect(await inDoubt(ran(host.fork(await changed, { at: 70 }), 100))).toBe(42);
    expect(await inDoubt(ran(host.fork(first, { at: 60, live: false }), 100))).toBe(60);
    expect(await inDoubt(minded(lamp(), { seed: 2 }))).toBe(0);
    expect(await inDoubt(minded(worldWith(`${LAMP}\n-- edited`, "params = { from = 0, span = 0, glare = 1 }")))).toBe(
      0,
    );
    wavesFrom = 50;
    expect(await inDoubt(minded(lamp()))).toBe(5);
  });
}

test("runs with the same setup on two Luas are compared at every tick", async () => {
  const address = await SQLITE.fresh();
  const world = worldWith(`it:rule({ run = function(w) w.state.sum = w.tick == 332 and 2147483647 + 1 or nil end })`);
  const host = await hostAt(address);
  const wrapping = await ran((await hostAt(address, { runtime: "fengari" })).found(world), 1000);
  const diff = await host.diff(await ran(host.found(world), 1000), wrapping);
  expect(diff).toMatchObject({ tick: 333, state: [{ a: 2 ** 31, b: -(2 ** 31) }] });
});

test("runs whose stored states differ never agree, though their causes are the same", async () => {
  const address = await SQLITE.fresh();
  const host = await hostAt(address);
  const world = lamp();
  const plain = await ran(host.found(world), 50);
  const lit = await ran(host.found(world, { params: { from: 40, span: 99 } }), 50);
  // As if a release that ran the world otherwise had made it.
  await dbAt(address).exec("update setups set settings = (select settings from setups where run = ?)", [plain]);
  expect(await host.diff(plain, lit)).toMatchObject({ same: false, tick: 50, state: [{ path: "w.state.lit" }] });
});

async function parted(host: Host, a: string, b: string): Promise<[string, string]> {
  const runOf = (code: string): Promise<string> => {
    const world = worldWith(`
      it:kind({ name = "keeper", sight = 1 })
      it:setup(function(w) for _, name in ipairs({ "Ada", "Bo" }) do w:spawn("keeper", { name = name }) end end)
      it:rule({ run = function(w) local s = w.state if w.tick == 2 then ${code} end end })`);
    return ran(host.found(world), 5);
  };
  return [await runOf(a), await runOf(b)];
}

test.each([
  ["0 / 0", "nil", "NaN", "nothing"],
  ["0 / 0", "1 / 0", "NaN", "Infinity"],
  ["1 / 0", "-1 / 0", "Infinity", "-Infinity"],
  ["1", '"1"', "1", '"1"'],
  ["false", "nil", "false", "nothing"],
  ["0.1 + 0.2", "0.3", "0.30000000000000004", "0.3"],
  ['"a\\254"', '"a\\255"', '"a\\xfe"', '"a\\xff"'],
  ["{}", "nil", "[]", "nothing"],
  ['w:body("Ada")', 'w:body("Bo")', '{"same_as":"Ada"}', '{"same_as":"Bo"}'],
])("%s is told from %s", async (a, b, aText, bText) => {
  const host = await testHost();
  const diff = await host.diff(...(await parted(host, `s.x = ${a}`, `s.x = ${b}`)));
  expect(diff).toMatchObject({ tick: 3, stateTick: 3, state: [{ path: "w.state.x", aText, bText }] });
});

test.each([
  ["math.floor", "math.ceil"],
  ["function() return 1 end", "function() return 2 end"],
  ["9007199254740992", "9007199254740993"],
])("%s is not taken for %s", async (a, b) => {
  const host = await testHost();
  expect(await host.diff(...(await parted(host, `s.x = ${a}`, `s.x = ${b}`)))).toMatchObject({ same: false, tick: 3 });
});

test("one table in two places is told from two tables that are alike", async () => {
  const host = await testHost();
  const diff = await host.diff(...(await parted(host, "s.x = { 7 } s.y = s.x", "s.x = { 7 } s.y = { 7 }")));
  expect(diff.state).toMatchObject([
    { path: "w.state.y", a: { same_as: "w.state.x" }, bText: "nothing" },
    { path: "w.state.y[1]", aText: "nothing", b: 7 },
  ]);
});

/** Each statement leaves the state otherwise than the others do, or just as one of them does, and is undone a tick later. */
const FLICKERS = [
  "",
  "s.list[2] = 2.0",
  "s.list[2] = 9",
  "s.list[3] = nil",
  "s.list[4] = 4",
  "s.list = { 1, 2, 3 }",
  "s.list = {}",
  "s.list[2] = 0 / 0",
  "s.list[2] = {}",
  "s.list[2] = s.list",
  "s.list[2] = s",
  "s.list.x = false",
  "s.list.y = false",
  "s.list[s] = true",
  "setmetatable(s.list, {})",
  "setmetatable(s.list, s)",
  "w.heat:add(3, 4, 0.5)",
  "w.heat:add(4, 3, 0.5)",
];

test(
  "states part between two looks just where their digests do",
  async () => {
    const host = await testHost();
    const steps = fc.array(fc.constantFrom(...FLICKERS), { minLength: 24, maxLength: 24 });
    const property = fc.asyncProperty(
      steps,
      fc.noBias(fc.nat(23)),
      fc.constantFrom(...FLICKERS),
      async (one, at, other) => {
        const runs = [];
        for (const statements of [one, one.with(at, other)]) {
          const world = worldWith(`
          it:field({ name = "heat", initial = 0 })
          it:rule({ run = function(w)
            local s = w.state
            s.list = { 1, 2, 3 } w.heat:set(3, 4, 0) w.heat:set(4, 3, 0)
            ${statements.map((statement, tick) => `if w.tick == ${tick} then ${statement} end`).join("\n")}
          end })`);
          const run = await host.found(world);
          await run.advance(at + 1);
          runs.push({ digest: await run.digest(), id: await ran(run, 30) });
        }
        const { tick, state } = await host.diff(runs[0]!.id, runs[1]!.id);
        const isSame = runs[0]!.digest === runs[1]!.digest;
        expect({ tick, hasValues: state.length > 0 }).toEqual({
          tick: isSame ? undefined : at + 1,
          hasValues: !isSame,
        });
      },
    );
    await fc.assert(property, cases(40));
  },
  FUZZ_TIMEOUT_MS,
);

test("numbers count by value, and NaN is the same as NaN", async () => {
  const host = await testHost();
  const runs = await parted(host, "s.x, s.y, s.z = 1, 0, 0 / 0", "s.x, s.y, s.z = 1.0, -0.0, -(0 / 0)");
  expect(await host.diff(...runs)).toMatchObject({ same: true });
});

test("memories are told apart by data that JSON cannot hold", async () => {
  const host = await testHost();
  const event = (value: string): string => `w:event("odd", { text = "odd", to = w:bodies(), data = { x = ${value} } })`;
  const { rows } = await host.diff(...(await parted(host, event("0 / 0"), event("1 / 0"))));
  expect(rows).toMatchObject([{ table: "memories", a: { data: '{"x":NaN}' }, b: { data: '{"x":Infinity}' } }]);
});

test("the command shows where two long texts differ, and NaN as NaN", async () => {
  const address = await SQLITE.fresh();
  const long = (end: string): string => `s.text = string.rep("la ", 100) .. "${end}"`;
  const runs = await parted(await hostAt(address), `${long("one")} s.x = 0 / 0`, long("two"));
  const { code, stdout } = await moonvale(["diff", ...runs, "--db", address]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/w\.state\.text +…[la ]+one" +…[la ]+two"\nw\.state\.x +NaN +nothing/);
});

const TICKS = 100;
const someTick = fc.noBias(fc.integer({ min: 1, max: TICKS - 1 }));
const someParams = fc.record({ from: someTick, span: fc.nat(2), glare: fc.integer({ min: 1, max: 2 }) });

/** The second run's history: it is the first's, but for one of these. */
const someChange = fc.oneof(
  fc.record({ by: fc.constant("founding" as const), params: fc.option(someParams, { nil: undefined }) }),
  fc.record({ by: fc.constantFrom("fork" as const, "load" as const), at: someTick, params: someParams }),
  fc.record({ by: fc.constantFrom("copy" as const, "input" as const, "answer" as const), at: someTick }),
  fc.record({ by: fc.constant("reload" as const), at: someTick, params: someParams }),
);
const someCase = fc.record({
  change: someChange,
  flashes: fc.uniqueArray(someTick, { maxLength: 3 }),
  isMinded: fc.boolean(),
});

test(
  "diff names the tick that watching both runs at every tick names",
  async () => {
    const outcomes = { same: 0, parted: 0 };
    const property = fc.asyncProperty(someCase, async ({ change, flashes, isMinded }) => {
      const world = lamp();
      let failsFrom = Infinity;
      const mind: Mind = ({ tick }) => {
        if (tick >= failsFrom) return [{ verb: "juggle" }];
        return tick % 20 === 0 ? [{ verb: "wave" }] : [];
      };
      const minding = { minds: { mind }, thought: { wake_ticks: 10, lockstep_ticks: 5 } };
      const host = await createHost(isMinded ? minding : {});
      const options = { lockstep: isMinded };
      async function found(params = {}): Promise<Run> {
        const run = await host.found(world, { ...options, params });
        if (isMinded) await run.cast("Ada", { mind: "mind" });
        return run;
      }

      /** What shows at each tick: the state after its inputs, any input that `act` names, and its proposals. */
      async function watch(run: Run, act: (tick: number) => Promise<string | void> | undefined): Promise<string[]> {
        const seen: string[] = [];
        run.on("verdict", ({ tick, proposal, ok }) => (seen[tick] += ` ${proposal} ${ok}`));
        for (let tick = run.tick; tick <= TICKS; tick++) {
          const acted = await act(tick);
          if (flashes.includes(tick)) await run.send("flash");
          seen[tick] = `${await run.digest()} ${acted ?? ""}`;
          if (tick < TICKS) await run.advance(1);
        }
        await run.close();
        return seen;
      }
      const at = "at" in change ? change.at : 0;
      const atChange = (act: () => Promise<string | void>) => (tick: number) => (tick === at ? act() : undefined);
      const idle = (): undefined => undefined;

      try {
        const a = await found();
        let save: Uint8Array;
        const seenOfA = await watch(
          a,
          atChange(async () => {
            if (change.by === "reload") await a.reload();
            save = await a.save();
          }),
        );

        const params = "params" in change ? change.params : undefined;
        let b: Run;
        if (change.by === "load") b = await host.load(save!, { world, params, ...options });
        else if (change.by === "fork" || change.by === "copy")
          b = await host.fork(a.id, { at, params, replayInputs: false });
        else b = await found(change.by === "founding" ? params : {});
        if (change.by === "answer") failsFrom = at;
        const acts = {
          input: atChange(() => b.setPaused(false).then(() => "an input")),
          reload: atChange(async () => {
            const lit = `since >= ${params!.from} and since < ${params!.from + params!.span}`;
            writeFileSync(world, readFileSync(world, "utf8").replace("since >= 0 and since < w.params.span", lit));
            await b.reload();
          }),
        };
        const seenOfB = await watch(b, change.by === "input" || change.by === "reload" ? acts[change.by] : idle);

        const index = seenOfB.findIndex((seen, tick) => seen !== undefined && seen !== seenOfA[tick]);
        const tick = index < 0 ? undefined : index;
        outcomes[tick === undefined ? "same" : "parted"]++;
        expect((await host.diff(a.id, b.id)).tick).toBe(tick);
        expect((await host.diff(b.id, a.id)).tick).toBe(tick);
      } finally {
        await host.close();
      }
    });
    await fc.assert(property, cases(50));
    expect(Math.min(outcomes.same, outcomes.parted)).toBeGreaterThan(10);
  },
  FUZZ_TIMEOUT_MS,
);
