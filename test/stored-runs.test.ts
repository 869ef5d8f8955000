import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bundledWorlds } from "../src/files/worlds.js";
import { checkWorld, type Db, type Host, type Run, type RunOptions } from "../src/index.js";
import { fakeTimer } from "../src/testing/index.js";
import { ROOT, testHost, worldWith } from "./support/scratch.js";
import { dbAt, hostAt, SQLITE, steadyOllama, storedRows, STORES } from "./support/stores.js";

const TAPES = readdirSync(join(ROOT, "exemplars"))
  .filter((name) => name.endsWith(".tape"))
  .map((name) => ({ name, path: join(ROOT, "exemplars", name) }))
  .map((tape) => ({ ...tape, world: JSON.parse(readFileSync(tape.path, "utf8").split("\n")[0]!).world as string }))
  .filter(({ world }) => bundledWorlds().includes(world));

const COUNTER = `
it:kind({ name = "clerk", sight = 3, state = { count = 0 } })
it:rule({ every = 1, run = function(w) local me = w:bodies()[1] me.count = me.count + w.params.step end })
it:input({ name = "note", args = { text = { type = "text" } }, run = function(w, args)
  w:event("note", { text = args.text .. "\\0", to = w:bodies(), data = { [2] = "gap", endless = 1 / 0 } })
end })
it:setup(function(w) w:spawn("clerk", { name = "Ada", count = w.params.start }) end)`;
const counter = (): string => worldWith(COUNTER, "params = { step = 1, start = 0 }");
const countOf = async (run: Run): Promise<number> => (await run.body("Ada")).count;

async function ranTo(run: Run, tick: number): Promise<Run> {
  await run.advance(tick - run.tick);
  return run;
}

/** All that must be alike in two runs. It closes the run. */
async function resultOf(db: Db, run: Run) {
  const { run: _id, ticks: _ticks, seconds: _seconds, minds, ...summary } = await run.summary();
  const held = { summary, minds: { ...minds, server: 0 }, memories: await run.memories(), ledger: await run.ledger() };
  await run.close();
  return { ...held, stored: await storedRows(db, run.id) };
}

/** The first part of the resumed run has stretches of another length, and the fork is between snapshots. */
async function expectRepeatable(host: Host, db: Db, world: string, options: RunOptions): Promise<void> {
  const straight = await host.found(world, options);
  await straight.advance(Math.min(straight.tape?.lastTick ?? 120, 1000));
  const [end, expected] = [straight.tick, await resultOf(db, straight)];
  expect(end).toBeGreaterThan(1);

  const first = await ranTo(await host.found(world, { ...options, stretchTicks: 7 }), Math.ceil(end * 0.38));
  await first.close();
  expect(await resultOf(db, await ranTo(await host.resume(first.id), end))).toEqual(expected);
  const fork = await host.fork(first.id, { at: Math.floor(end * 0.61) });
  expect(await resultOf(db, await ranTo(fork, end))).toEqual(expected);
}

describe.each(STORES)("on $name", (store) => {
  async function opened(options = {}): Promise<[Host, Db]> {
    const address = await store.fresh();
    return [await hostAt(address, options), dbAt(address)];
  }

  for (const world of bundledWorlds())
    store.test(`${world} resumes and forks to the straight run`, async () =>
      expectRepeatable(...(await opened()), world, { seed: 3 }),
    );

  for (const { name, path, world } of TAPES)
    store.test(`so does a replay of ${name}`, async () =>
      expectRepeatable(...(await opened()), world, { from: path, replayInputs: true }),
    );

  store.test("so does a live run, whose fork asks nothing that its parent was told", async () => {
    const server = steadyOllama();
    const [host, db] = await opened({ ...server.options, thought: { recall_rows: 2, in_flight: 2, wake_ticks: 5 } });
    await expectRepeatable(host, db, "village", { live: true, lockstep: true });
    const [parent, asked] = [await host.storedRun("last"), server.calls.length];
    const fork = await ranTo(await host.fork(parent.run, { at: 10 }), 100);
    expect((await fork.ledger()).length).toBeGreaterThan(5);
    // Only what was still in flight when the parent stopped is new.
    expect(server.calls.length - asked).toBeLessThanOrEqual(2);
    expect(await db.exec("select 1 from vectors where run = ?", [fork.id])).not.toEqual([]);
  });

  store.test("a run keeps its source, its settings, and text and data that SQL cannot hold", async () => {
    const [[host], world] = [await opened(), counter()];
    const run = await ranTo(await host.found(world, { params: { step: 2 } }), 5);
    await run.send("note", { text: "é \uffff0041 😀" });
    const memories = await run.memories();
    expect(memories.at(-1)!.data).toBeInstanceOf(Map);
    await run.close();
    rmSync(world);
    const resumed = await ranTo(await host.resume(run.id.slice(0, 6).toUpperCase()), 8);
    expect([await countOf(resumed), await resumed.memories()]).toEqual([16, memories]);
  });

  store.test("a fork takes a changed parameter or an edited world, and outlives its parent", async () => {
    const [[host, db], world] = [await opened(), counter()];
    const parent = await ranTo(await host.found(world), 20);
    writeFileSync(world, readFileSync(world, "utf8").replace("me.count + w", "me.count - w"));
    const faster = await ranTo(await host.fork(parent.id, { at: 0, params: { start: 100 } }), 1);
    const stepped = await ranTo(await host.fork(parent.id, { at: 10, params: { step: 5 } }), 20);
    await parent.close();
    const edited = await ranTo(await host.fork(parent.id, { at: 15, world }), 20);
    expect(await Promise.all([faster, stepped, edited].map(countOf))).toEqual([101, 60, 10]);
    await Promise.all([faster, stepped, edited].map((run) => run.close()));

    expect(await host.removeRuns(parent.id, faster.id, edited.id)).toHaveLength(3);
    expect(await host.runs()).toMatchObject([
      { run: stepped.id, parent: parent.id, forkedAt: 10, params: { step: 5 } },
    ]);
    const [early, late] = [await host.fork(stepped.id, { at: 4 }), await host.fork(stepped.id, { at: 12 })];
    expect([await countOf(early), await countOf(late)]).toEqual([4, 20]);
    await Promise.all([early.close(), late.close()]);
    await host.removeRuns(stepped.id, early.id, late.id);
    for (const table of ["runs", "sources", "setups", "snapshots", "bodies"])
      expect(await db.exec(`select 1 from ${table}`)).toEqual([]);
  });

  store.test("a run has one writer: resuming it stops the other process, with nothing lost", async () => {
    const address = await store.fresh();
    const [first, second] = [await hostAt(address), await hostAt(address)];
    const [old, beside] = await Promise.all([first.found(counter()), second.found(counter())]);
    await Promise.all([old.advance(150), beside.advance(150)]);
    const resumed = await second.resume(old.id);
    await expect(old.advance(500)).rejects.toThrow(`another process has resumed run ${old.id}`);
    await old.close();
    expect(await countOf(await ranTo(resumed, 300))).toBe(300);
    await first.removeRuns(beside.id);
    await expect(beside.advance(500)).rejects.toThrow("has removed run");
  });

  store.test("diff finds where a changed law or profile first tells, and what differs", async () => {
    const [host] = await opened();
    const parent = await host.found("orchard");
    await parent.advance(0);
    await parent.propose("Ash", [{ verb: "take", who: "Wren", count: 1 }]);
    await (await ranTo(parent, 40)).close();
    const forked = async (options: object): Promise<string> => {
      const fork = await ranTo(await host.fork(parent.id, { at: 0, ...options }), 30);
      return (await fork.close(), fork.id);
    };
    expect(await host.diff(parent.id, await forked({}))).toMatchObject({ same: true, from: 0, to: 30 });
    const lawless = await host.diff(parent.id, await forked({ law: [] }));
    expect(lawless).toMatchObject({ same: false, tick: 0 });
    expect(lawless.rows[0]).toMatchObject({ table: "proposals", a: { failed: "law" }, b: { verdict: "accepted" } });
    const thief = await forked({ profiles: { Ash: "thief" } });
    expect((await host.storedRun(thief)).verdicts).toEqual({ accepted: 1, refused: {} });
    expect((await host.storedRun(await forked({ replayInputs: false }))).verdicts!.refused).toEqual({});

    await expect(host.fork(parent.id, { profiles: { Ash: "theif" } })).rejects.toThrow('Did you mean "thief"');
    expect(await host.runs()).toHaveLength(5);
  });
});

test("diff finds a parting that leaves no row, and refuses to compare nothing", async () => {
  const host = await testHost();
  const world = (tick: number) =>
    worldWith(`it:rule({ every = 1, run = function(w) if w.tick == ${tick} then w.state.hit = true end end })`);
  const runs = [await host.found(world(12_345)), await host.found(world(-1)), await host.found(world(-1))];
  for (const run of runs.slice(0, 2)) await run.advance(20_000);
  await Promise.all(runs.map((run) => run.close()));
  const { tick, state } = await host.diff(runs[0]!.id, runs[1]!.id);
  const before = await host.fork(runs[0]!.id, { at: tick! - 1 });
  expect([await before.state(), await (await ranTo(before, tick!)).state()]).toEqual([{}, { hit: true }]);
  expect(state).toEqual([{ path: "w.state.hit", a: true, aText: "true", bText: "nothing" }]);
  await expect(host.diff(runs[1]!.id, runs[2]!.id)).rejects.toThrow("nothing to compare");
});

test("a reload and a loaded save are kept too", async () => {
  const [host, world] = [await hostAt(await SQLITE.fresh()), counter()];
  const run = await ranTo(await host.found(world), 10);
  writeFileSync(world, readFileSync(world, "utf8").replace("me.count + w", "me.count + 10 * w"));
  await run.reload();
  const loaded = await ranTo(await host.load(await (await ranTo(run, 15)).save(), { world }), 17);
  await Promise.all([run.close(), loaded.close()]);
  rmSync(world);
  const again = [
    await host.fork(run.id, { at: 9 }),
    await host.fork(run.id, { at: 12 }),
    await host.fork(loaded.id, { at: 16 }),
  ];
  expect(await Promise.all(again.map(countOf))).toEqual([9, 30, 70]);
  await expect(host.fork(loaded.id, { at: 3 })).rejects.toThrow("began from a save");
});

test("a run with a mind of the user's own goes on only where that mind is", async () => {
  const address = await SQLITE.fresh();
  const run = await (await hostAt(address, { minds: { still: () => [] } })).found("orchard", { lockstep: true });
  await run.cast("Ash", { mind: "still" });
  const save = await (await ranTo(run, 5)).save();
  await run.close();
  const host = await hostAt(address);
  await expect(host.load(save, { world: "orchard" })).rejects.toThrow(
    'Ash has the mind "still", which this host lacks',
  );
  await expect(host.resume(run.id)).rejects.toThrow('asks the mind "still", which this host lacks');
  await expect(host.fork(run.id, { live: false, thought: { max_calls: 1 } })).rejects.toThrow("does nothing");
  expect((await ranTo(await host.fork(run.id, { live: false }), 50)).inFlight).toBe(0);
});

test("a cache that changes results is named by check, and by a replay that it spoils", async () => {
  const world = worldWith(`local cache = world.cache({ n = 0 })
    it:kind({ name = "clerk", sight = 1 })
    it:setup(function(w) w:spawn("clerk", { name = "Ada" }) end)
    it:rule({ every = 1, run = function(w) cache.n = cache.n + 1 w:event("count", { text = "n " .. cache.n, to = w:bodies() }) end })`);
  const findings = await checkWorld(world, { ticks: 10, runtimes: ["wasmoon"] });
  expect(findings.filter(({ ok }) => !ok)).toMatchObject([{ text: expect.stringContaining("world.cache") }]);

  // Time leaps, so the first stretch ends in a snapshot, which lacks the cache.
  let nowMs = 0;
  const host = await testHost({ timer: { ...fakeTimer(), nowMs: () => (nowMs += 1000) } });
  const run = await ranTo(await host.found(world, { stretchTicks: 10 }), 30);
  await run.close();
  await expect(host.fork(run.id, { at: 15 })).rejects.toThrow("does not repeat itself from tick 10 to 15");
  await expect(host.fork(run.id, { at: 31 })).rejects.toThrow("has only reached tick 30");
});
