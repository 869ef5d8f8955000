// A long run holds only what its minds need, and what it has let go of is still there for whoever asks.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { Db, Host, LedgerRow, MemoryRow, Mind, MindRequest, Run } from "../src/index.js";
import { RunState } from "../src/run/state.js";
import { MOST_DEPARTED } from "../src/run/roster.js";
import { decodeSnapshot } from "../src/run/save.js";
import { RECENT_ROWS } from "../src/run/written.js";
import { testHost, worldWith } from "./support/scratch.js";
import { dbAt, SQLITE, storedRows, STORES } from "./support/stores.js";

/** Ten bodies, each of whom gets ten rows a tick. */
const crowd = (): string =>
  worldWith(`
    it:verb({ name = "nod", run = function() end })
    it:kind({ name = "k", sight = 20, tick = function(me, w)
      w:event("wave", { text = me.name .. " waved at " .. w.tick, data = { at = w.tick } })
    end })
    it:setup(function(w) for i = 1, 10 do w:spawn("k", { name = "K" .. i }) end end)`);

/** Fifty die at each tick. The elder, who came first, dies at tick 90. */
const mayflies = (): string =>
  worldWith(`
    it:verb({ name = "nod", run = function() end })
    it:kind({ name = "elder", tick = function(me, w) if w.tick == 90 then w:kill(me) end end })
    it:kind({ name = "fly", tick = function(me, w)
      w:event("end", { text = me.name .. " is spent", to = { me } })
      w:kill(me)
      w.state.born = (w.state.born or 50) + 1
      w:spawn("fly", { name = "Fly " .. w.state.born })
    end })
    it:setup(function(w)
      w:spawn("elder", { name = "Elder" })
      for i = 1, 50 do w:spawn("fly", { name = "Fly " .. i }) end
    end)`);

/** A host whose database says how many memory rows have been read from it. */
async function counting(address: string, minds: Record<string, Mind> = {}) {
  const inner = dbAt(address);
  let read = 0;
  const db: Db = {
    ...inner,
    async exec(sql, params) {
      const rows = await inner.exec(sql, params);
      if (/exact_data from memories/.test(sql)) read += rows.length;
      return rows;
    },
  };
  const host = await testHost({ db, minds, thought: { wake_ticks: 5, lockstep_ticks: 2 } });
  async function rowsReadBy(work: () => Promise<unknown>): Promise<number> {
    const before = read;
    await work();
    return read - before;
  }
  return { host, db, rowsReadBy };
}

function heard(run: Run): { rows: MemoryRow[]; verdicts: LedgerRow[] } {
  const rows: MemoryRow[] = [];
  const verdicts: LedgerRow[] = [];
  run.on("row", (row) => rows.push(row));
  run.on("verdict", (row) => verdicts.push(row));
  return { rows, verdicts };
}

async function reopened(host: Host, run: Run): Promise<Run> {
  await run.close();
  return host.resume(run.id);
}

for (const store of STORES) {
  describe(store.name, () => {
    store.test("a run lets go of its rows, and gives them all back as they were written", async () => {
      const { host, rowsReadBy } = await counting(await store.fresh());
      const run = await host.found(crowd(), { stretchTicks: 10 });
      const { rows } = heard(run);
      const founding = await run.memories();
      await run.advance(150);
      await run.advance(1);
      const all = [...founding, ...rows];

      const held = all.length - (await rowsReadBy(async () => expect(await run.memories()).toEqual(all)));
      expect(all.length).toBeGreaterThan(15_000);
      expect(held).toBeLessThan(2 * RECENT_ROWS);
      expect(await run.memories("K3")).toEqual(all.filter(({ body }) => body === 3));
      expect(await rowsReadBy(() => run.memories("K3"))).toBe(0);
      const pair = all.filter(({ id, body }) => id < 7000 && (body === 3 || body === 4));
      expect(await run.onlooker.memories({ bodies: [4, 3], before: 7000 })).toEqual(pair);
      expect(await run.memories("K4")).toEqual(all.filter(({ body }) => body === 4));
      for (const [after, before] of [
        [0, 5],
        [999, 3001],
        [9000, 20_000],
        [all.length - 3, 20_000],
      ] as const) {
        const fitting = all.filter(({ id, body }) => id > after && id < before && body !== 1);
        const query = { after, before, bodies: [2, 3, 4, 5, 6, 7, 8, 9, 10] };
        expect(await run.onlooker.memories(query)).toEqual(fitting);
        expect(await run.onlooker.memories({ ...query, latest: 4500 })).toEqual(fitting.slice(-4500));
      }
      expect(await run.onlooker.memories({ latest: 0 })).toEqual([]);
      expect(await (await host.load(await run.save(), { world: crowd() })).memories()).toEqual(all);
    });

    store.test("a resume, a fork, a summary and a review read back none that they have no use for", async () => {
      const { host, rowsReadBy } = await counting(await store.fresh());
      const run = await host.found(crowd());
      await run.advance(100);
      const all = await run.memories();
      await run.close();
      const review = await host.review(run.id);
      const going = async (): Promise<void> => {
        for (const later of [await host.fork(run.id), await host.resume(run.id)])
          expect((await later.summary()).rows).toBe(all.length);
        await review.survey();
        await review.at(40, (onlooker) => onlooker.scene());
      };
      expect(await rowsReadBy(going)).toBe(0);
      const early = await (await host.fork(run.id, { at: 40 })).memories();
      expect(early).toEqual(all.filter(({ tick }) => tick < 40));
      expect(await review.at(40, (onlooker) => onlooker.memories())).toEqual(early);
    });

    store.test("an onlooker misses no row while the run goes on", async () => {
      const { host } = await counting(await store.fresh());
      const run = await host.found(crowd(), { stretchTicks: 7 });
      const going = run.advance(150);
      while (run.tick < 150) {
        const count = run.onlooker.counts.memories;
        const ids = (await run.onlooker.memories()).map(({ id }) => id);
        expect(ids.length).toBe(count);
        expect(ids.every((id, i) => id === i + 1)).toBe(true);
        await run.onlooker.scene();
      }
      await going;
    });

    store.test("verdicts are counted over the whole ledger, across a resume", async () => {
      const { host } = await counting(await store.fresh(), { nods: () => [{ verb: "nod" }] });
      const run = await host.found(crowd(), { lockstep: true });
      const first = heard(run);
      await run.cast("K1", { mind: "nods" });
      await run.propose("K2", [{ verb: "fly" }]);
      await run.advance(20);
      await run.cast("K1", { mind: "habit" });
      const resumed = await reopened(host, run);
      const second = heard(resumed);
      await resumed.cast("K3", { mind: "nods" });
      await resumed.propose("K2", [{ verb: "fly" }]);
      await resumed.advance(20);

      const ledger = [...first.verdicts, ...second.verdicts];
      const refused = ledger.filter(({ ok }) => !ok);
      expect(await resumed.ledger()).toEqual(ledger);
      expect(await resumed.onlooker.proposals({ ok: false })).toEqual(refused);
      expect(await resumed.summary()).toMatchObject({
        verdicts: { accepted: ledger.length - 2, refused: { [refused[0]!.check!]: 2 } },
        minds: { served: 2 },
      });
    });

    store.test("only the latest dead stay members, and the same ones after a resume or in a fork", async () => {
      const { host, db } = await counting(await store.fresh());
      const world = mayflies();
      const straight = await host.found(world);
      await straight.advance(110);
      const dead = straight.members.filter(({ alive }) => !alive).map(({ name }) => name);
      expect(dead.length).toBe(MOST_DEPARTED);
      expect(dead).toContain("Elder");

      const halted = await host.found(world, { stretchTicks: 3 });
      await halted.advance(95);
      const resumed = await reopened(host, halted);
      const loaded = await host.load(await resumed.save(), { world });
      const { bodies } = await storedRows(db, straight.id);
      for (const run of [resumed, loaded, await host.fork(straight.id, { at: 95 })]) {
        await run.advance(15);
        expect(run.members).toEqual(straight.members);
        expect((await storedRows(db, run.id)).bodies).toEqual(bodies);
        expect(await run.memories("fly 7")).toMatchObject([{ text: "Fly 7 is spent" }]);
        expect((await run.onlooker.namesOf([8, 1]))(8)).toBe("Fly 7");
      }
      await straight.close();
      const [last] = await db.exec("select state from snapshots where run = ? order by id desc limit 1", [straight.id]);
      expect(decodeSnapshot(last!["state"] as Uint8Array).members.length).toBe(MOST_DEPARTED + 50);
    });
  });
}

test("a stream is held only while a mind is asked for its body, and is whole whenever that begins", async () => {
  const requests: MindRequest[] = [];
  const nods: Mind = (request) => (requests.push(request), [{ verb: "nod" }]);
  const { host } = await counting(await SQLITE.fresh(), { nods });
  const run = await host.found(crowd(), { lockstep: true });
  const release = vi.spyOn(RunState.prototype, "release");
  onTestFinished(() => release.mockRestore());
  const held = (): number[] => [...(release.mock.contexts.at(-1) as RunState).streams.keys()];
  await run.advance(100);
  await run.advance(1);
  expect(held()).toEqual([]);

  await run.cast("K1", { mind: "nods" });
  await run.advance(10);
  expect(held()).toEqual([1]);
  const stream = await run.memories("K1");
  expect(stream).toEqual((await run.memories()).filter(({ body }) => body === 1));
  expect(requests[0]!.memories).toEqual(stream.filter(({ tick }) => tick < requests[0]!.tick).slice(-32));

  await run.cast("K1", { mind: "habit" });
  await run.advance(10);
  expect(held()).toEqual([]);
});

test("a body whose answer is still to land keeps its name, however many have died since", async () => {
  const host = await testHost({
    minds: { nods: () => [{ verb: "nod" }] },
    thought: { wake_ticks: 1, lockstep_ticks: 60 },
  });
  const run = await host.found(mayflies(), { lockstep: true });
  await run.cast("Fly 1", { mind: "nods" });
  await run.advance(50);
  const resumed = await reopened(host, run);
  await resumed.advance(20);
  expect(await resumed.ledger()).toMatchObject([{ name: "Fly 1", ok: false }]);
  expect(resumed.members.map(({ name }) => name)).not.toContain("Fly 1");
});

test("a trace names bodies that died long ago", async () => {
  const world = worldWith(`
    it:kind({ name = "talker", sight = 20, tick = function(me, w) if w.tick == 20 then w:kill(me) end end })
    it:kind({ name = "fly" })
    it:setup(function(w) for _, name in ipairs({ "Ada", "Bo" }) do w:spawn("talker", { name = name, persona = "Hums." }) end end)
    it:kind({ name = "pond", tick = function(_, w)
      for i = 1, w.tick == 30 and ${MOST_DEPARTED} or 0 do w:remove(w:spawn("fly", { name = "Fly " .. i })) end
    end })
    it:input({ name = "dig", run = function(w) w:spawn("pond") end })`);
  const run = await (await testHost()).found(world);
  await run.propose("Ada", [{ verb: "say", to: "Bo", text: "The well is dry." }]);
  await run.send("dig");
  await run.advance(40);
  expect(run.members.map(({ name }) => name)).not.toContain("Ada");
  expect(await run.trace("well")).toMatchObject([{ body: "Bo", from: "Ada" }]);
});

test("the rows of a run that has been removed are refused, and do not pass for none", async () => {
  const address = await SQLITE.fresh();
  const { host } = await counting(address);
  const run = await host.found(crowd());
  await run.advance(10);
  const resumed = await reopened(host, run);
  await (await counting(address)).host.removeRuns(run.id);
  await expect(resumed.memories()).rejects.toThrow(`run ${run.id} has been removed from the database`);
  await resumed.close().catch(() => {});
});

test("a stretch ends once it has many rows, since they are held until it is whole", async () => {
  const world = worldWith(`
    it:kind({ name = "k" })
    it:kind({ name = "crier", tick = function(_, w) w:event("cry", { text = "hear ye", to = w:bodies("k") }) end })
    it:setup(function(w)
      w:spawn("crier")
      for i = 1, 1000 do w:spawn("k", { name = "K" .. i }) end
    end)`);
  const run = await (await testHost()).found(world);
  await run.advance(500, { until: () => true });
  expect(run.onlooker.counts.memories).toBeLessThanOrEqual(5000);
});
