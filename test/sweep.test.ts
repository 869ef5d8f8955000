import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { estimate } from "../src/host/sweep/statistics.js";
import type { SweepResult } from "../src/index.js";
import { moonvale, scratch, testHost, worldWith } from "./support/scratch.js";
import {
  dbAt,
  hostAt,
  PATIENTLY,
  POSTGRES,
  postgresServer,
  started,
  steadyOllama,
  storedRows,
  STORES,
} from "./support/stores.js";

const WALK = `
it:kind({ name = "walker", sight = 1, state = { far = 0 } })
it:setup(function(w) w:spawn("walker", { name = "Ada" }) end)
it:rule({ every = 1, run = function(w)
  local me = w:bodies()[1]
  for _ = 1, w.params.toil do math.random() end
  me.far = me.far + w.params.stride * math.random()
  if w.params.stride == 13 then error("an unlucky stride") end
  if w.tick % 10 == 0 then w:event("mark", { text = "a mark", to = { me } }) end
  if me.far > 5000 then w:finish({ outcome = "arrived" }) end
end })
it:measure("far", function(w) return w:bodies()[1].far end)`;
const walk = (): string => worldWith(WALK, "params = { stride = 1, toil = 0 }");

const resultsOf = ({ cells }: SweepResult) =>
  cells.map((cell) => ({ ...cell, runs: cell.runs.map(({ ticks: _ticks, seconds: _seconds, ...run }) => run) }));

describe.each(STORES)("on $name", (store) => {
  store.test("a sweep that is interrupted goes on, runs nothing twice, and agrees with single runs", async () => {
    const [host, world, stop] = [await hostAt(await store.fresh()), walk(), new AbortController()];
    const design = { seeds: [1, 2, 3], ticks: 200, params: { stride: [1, 100] } };
    const onProgress = ({ done }: { done: number }) => (done === 2 ? stop.abort() : undefined);
    const partial = await host.sweep(world, { ...design, jobs: 1, signal: stop.signal, onProgress });
    expect(partial.cells.map(({ runs }) => runs.length)).toEqual([1, 1]);

    await (await host.resume(partial.cells[0]!.runs[0]!.run).then((run) => run.advance(9).then(() => run))).close();
    const whole = await host.sweep(world, design);
    expect(whole).toMatchObject({
      total: 6,
      done: 6,
      reused: 2,
      cells: [{ outcomes: {} }, { outcomes: { arrived: 3 } }],
    });
    expect(await host.runs()).toHaveLength(6);

    const far: number[] = [];
    for (const seed of design.seeds) {
      const run = await host.found(world, { seed });
      await run.advance(200);
      far.push((await run.measures())["far"]!);
    }
    expect(whole.cells[0]!.measures).toEqual({ far: estimate(far) });
    expect(new Set(far).size).toBe(3);
  });
});

test("the interval is Student's", () => {
  // The quantiles are from published tables of t.
  for (const [n, t] of [
    [2, 12.706],
    [10, 2.262],
    [11, 2.228],
    [31, 2.042],
    [121, 1.98],
  ] as const) {
    const values = Array.from({ length: n }, (_, i) => i);
    const { mean, high } = estimate(values);
    expect((high! - mean) / Math.sqrt((n + 1) / 12)).toBeCloseTo(t, 3);
  }
  expect(estimate([4])).toEqual({ n: 1, mean: 4 });
});

test("a seed or a value given twice is refused before anything is stored", async () => {
  const [host, world] = [await testHost(), walk()];
  await expect(host.sweep(world, { seeds: [1, 2, 1] })).rejects.toThrow("seed 1 is given twice");
  await expect(host.sweep(world, { seeds: [1], params: { stride: ["6", "6.0"] } })).rejects.toThrow(
    '{"stride":6} twice',
  );
  await expect(host.sweep(world, { seeds: [1], params: { strde: [1] } })).rejects.toThrow('Did you mean "stride"');
  await expect(host.sweep(world, { seeds: [1], temperatures: [1] })).rejects.toThrow("does nothing");
  await expect(host.sweep(world, { seeds: [1], queue: true })).rejects.toThrow("lives in PostgreSQL");
  expect(await host.runs()).toEqual([]);
});

test("the model and its temperature are axes, and each seed samples for itself", async () => {
  const server = steadyOllama();
  const host = await testHost(server.options);
  const design = { seeds: [1, 2], ticks: 1, live: true, models: ["hero", "small"], temperatures: [0, 0.7], jobs: 2 };
  const { cells } = await host.sweep("fishery", design);
  expect(cells.map(({ model, temperature, runs }) => `${model} ${temperature} ${runs.length}`)).toEqual([
    "hero 0 2",
    "hero 0.7 2",
    "small 0 2",
    "small 0.7 2",
  ]);
  expect(new Set(server.chats().map(({ model, options }) => `${model} ${options.temperature}`)).size).toBe(4);
  expect(cells[1]!.runs[0]!.measures).not.toEqual(cells[1]!.runs[1]!.measures);
});

test("the command ends in a table, and a run that fails is counted apart", async () => {
  const cwd = scratch();
  const args = ["sweep", walk(), "--seeds", "1..2, 7", "--set", "stride=1,13", "--ticks", "50", "--out", "runs.csv"];
  const { code, stdout, stderr } = await moonvale(args, { cwd });
  expect(stdout).toMatch(
    /stride +runs +far +outcomes +faults +refusals +defaults\n1 +3 +[\d.]+ ± [\d.]+ +none +none +none +0\n13 +0 \(3 failed\)\n/,
  );
  expect([code, stderr]).toEqual([1, expect.stringMatching(/3 of the runs failed.*an unlucky stride/)]);
  expect(readFileSync(join(cwd, "runs.csv"), "utf8")).toMatch(
    /^run,seed,stride,tick,digest,outcome,faults,refusals,defaults,budget_spent,far\n(.*\n){3}$/,
  );
  expect((await moonvale(["sweep", "orchard", "--seeds", "5..1"])).code).toBe(2);
});

POSTGRES.test("two workers, one killed mid-job, do each run once and as one machine does", async () => {
  const [address, world] = [await POSTGRES.fresh(), walk()];
  const [host, db] = [await hostAt(address), dbAt(address)];
  const design = { seeds: [1, 2, 3], ticks: 1500, params: { toil: 1500 } };
  await host.runs();
  const queued = host.sweep(world, { ...design, queue: true });

  const doomed = started(["worker", "--db", address, "--jobs", "1"]);
  const underWay = "select id from runs where status = 'open' and tick > 0 and tick < 1000";
  await vi.waitFor(async () => expect(await db.exec(underWay)).toHaveLength(1), PATIENTLY);
  doomed.child.kill("SIGKILL");
  const killedIn = [...(await doomed.ended).stderr.matchAll(/run (\w+) started/g)].at(-1)![1]!;
  expect((await host.storedRun(killedIn)).status).toBe("open");
  const survivor = await started(["worker", "--db", address, "--until-idle"]).ended;
  expect([survivor.code, survivor.stderr]).toEqual([0, expect.stringContaining(`run ${killedIn} done`)]);

  const elsewhere = join(scratch(), "runs.db");
  expect(resultsOf(await queued)).toEqual(resultsOf(await (await hostAt(elsewhere)).sweep(world, design)));
  expect(await host.runs()).toHaveLength(3);
  for (const { run } of await host.runs())
    expect(await storedRows(db, run)).toEqual(await storedRows(dbAt(elsewhere), run));
});

POSTGRES.test("a worker outlasts a restart of PostgreSQL, and gives its run back when it is told to stop", async () => {
  const [address, server] = [await POSTGRES.fresh(), await postgresServer()];
  const [host, stop] = [await hostAt(address), new AbortController()];
  const design = { seeds: [1], ticks: 1e9, params: { stride: 0, toil: 100 }, queue: true, signal: stop.signal };
  const queued = host.sweep(walk(), design);
  const worker = started(["worker", "--db", address]);
  await worker.says("started");
  const goesOn = async (): Promise<void> => {
    const { tick } = await host.storedRun("last");
    await vi.waitFor(async () => expect((await host.storedRun("last")).tick).toBeGreaterThan(tick), PATIENTLY);
  };
  await goesOn();
  server.stop("fast");
  server.start();
  await goesOn();
  worker.child.kill("SIGTERM");
  expect(await worker.ended).toMatchObject({ code: 0, stderr: expect.stringContaining("returned") });
  expect(await host.storedRun("last")).toMatchObject({ status: "stopped" });
  expect(await dbAt(address).exec("select locked_by from moonvale_queue.jobs")).toEqual([{}]);
  stop.abort();
  expect(await queued).toMatchObject({ total: 1, done: 0, failed: 0 });
});
