import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { type Db, type Host, postgres, sqlite } from "../src/index.js";
import { ConnectionLost } from "../src/store/database/db.js";
import { migrate, MIGRATIONS } from "../src/store/schema.js";
import { restored, storable } from "../src/store/sql.js";
import { needs } from "./support/needs.js";
import { PASSWORD, UNPRIVILEGED } from "./support/postgres.js";
import { CLI, moonvale, scratch, testHost, worldWith } from "./support/scratch.js";
import {
  dbAt,
  hostAt,
  PATIENTLY,
  POSTGRES,
  postgresServer,
  steadyOllama,
  storedRows,
  STORES,
} from "./support/stores.js";

/** One row each tick. */
const chatter = (more = ""): string =>
  worldWith(`it:kind({ name = "clerk", sight = 1 })
    it:setup(function(w) w:spawn("clerk", { name = "Ada" }) end)
    it:rule({ every = 1, run = function(w) ${more} w:event("count", { text = "n " .. math.random(1000), to = w:bodies() }) end })`);

async function expectResumable(host: Host, run: string, ticks: number): Promise<void> {
  const [resumed, straight] = [await host.resume(run), await (await testHost()).found(chatter())];
  await Promise.all([resumed.advance(ticks - resumed.tick), straight.advance(ticks)]);
  expect([await resumed.digest(), await resumed.memories()]).toEqual([
    await straight.digest(),
    await straight.memories(),
  ]);
}

describe.each(STORES)("on $name", (store) => {
  store.test(
    "a migration keeps the rows, one that fails changes nothing, and a newer database is refused",
    async () => {
      const address = await store.fresh();
      const db = dbAt(address);
      await Promise.all([migrate(db), migrate(dbAt(address))]);
      const run = await (await hostAt(address)).found(chatter());
      await run.advance(3);
      await run.close();
      const [rows, next] = [await storedRows(db, run.id), [...MIGRATIONS, "alter table runs add column note text"]];

      await expect(migrate(db, [...next, "drop table nowhere"])).rejects.toThrow("cannot make Moonvale's tables");
      await expect(async () => db.exec("select note from runs")).rejects.toThrow("note");
      await migrate(db, next);
      expect(await db.exec("select id, note from runs")).toEqual([{ id: run.id }]);

      const older = await hostAt(address);
      for (const call of [() => older.found(chatter()), () => older.resume(run.id), () => older.removeRuns(run.id)])
        await expect(call()).rejects.toThrow(`has version ${next.length}, from a newer Moonvale`);
      expect([await db.exec("select id from runs"), await storedRows(db, run.id)]).toEqual([[{ id: run.id }], rows]);
    },
  );

  store.test("a slow store slows the run, and few rows wait for it", async () => {
    const real = dbAt(await store.fresh());
    let [written, seen, mostWaiting] = [0, 0, 0];
    const batch: Db["batch"] = async (statements) => {
      await sleep(60);
      await real.batch(statements);
      mostWaiting = Math.max(mostWaiting, seen - written);
      written += statements.filter(({ sql }) => sql.includes("into memories")).length;
    };
    const run = await (await testHost({ db: { ...real, batch } })).found(chatter());
    run.on("row", () => seen++);
    await run.advance(20_000);
    expect(written).toBe(20_000);
    expect(mostWaiting).toBeLessThanOrEqual(5500);
  });

  store.test("a commit whose connection is lost is made exactly once, whether or not it went through", async () => {
    const address = await store.fresh();
    const real = dbAt(address);
    await migrate(real);
    let calls = 0;
    const batch: Db["batch"] = async (statements) => {
      if (++calls % 3 !== 1) await real.batch(statements);
      if (calls % 3 !== 0) throw new ConnectionLost("the line went dead");
    };
    const run = await (await testHost({ db: { ...real, batch } })).found(chatter());
    for (let i = 0; i < 6; i++) await run.advance(10);
    await run.close();
    await expectResumable(await hostAt(address), run.id, 80);
  });

  store.test("a world that fails leaves whole stretches and its error, and a fork with the mend goes on", async () => {
    const host = await hostAt(await store.fresh());
    const run = await host.found(chatter('if w.tick == 25 then error("slipped") end'), { stretchTicks: 10 });
    await expect(run.advance(50)).rejects.toThrow("slipped");
    await run.close();
    const stored = await host.storedRun(run.id);
    expect(stored).toMatchObject({ status: "failed", rows: stored.tick, error: expect.stringContaining("slipped") });
    const mended = await host.fork(run.id, { world: chatter() });
    await mended.close();
    await expectResumable(host, mended.id, 50);
  });

  store.test("answers that landed in a turn that was cut short are not asked for again", async () => {
    const [address, server] = [await store.fresh(), steadyOllama()];
    const run = await (
      await hostAt(address, { ...server.options, thought: { max_calls: 3 } })
    ).found("fishery", { live: true });
    await expect(run.advance(5)).rejects.toThrow("the budget is spent");
    await run.close();
    const fork = await (await hostAt(address, server.options)).fork(run.id, { thought: { max_calls: null } });
    await fork.advance(1);
    expect((await fork.ledger()).length).toBeGreaterThan(3);
    expect(server.chats()).toHaveLength((await fork.ledger()).length);
  });
});

POSTGRES.test("a run outlasts a restart and a crash of PostgreSQL", async () => {
  const [address, server] = [await POSTGRES.fresh(), await postgresServer()];
  const host = await hostAt(address);
  const run = await host.found(chatter(), { hz: 1000 });
  let isOver = false;
  const going = run.advance(1e9, { until: () => isOver });
  for (const mode of ["fast", "immediate", undefined] as const) {
    const { tick } = run;
    await vi.waitFor(() => expect(run.tick).toBeGreaterThan(tick + 200), PATIENTLY);
    if (!mode) break;
    server.stop(mode);
    await sleep(300);
    server.start();
  }
  isOver = true;
  await going.then(() => run.close());
  await expectResumable(host, run.id, run.tick + 10);
});

POSTGRES.test("one that stays down stops the run with a clear error, and what was committed resumes", async () => {
  const [address, server] = [await POSTGRES.fresh(), await postgresServer()];
  const run = await (await testHost({ db: postgres(address, { patienceMs: 200 }) })).found(chatter());
  await run.advance(100);
  server.stop("immediate");
  const error = await run.advance(100).catch((thrown: Error) => thrown.message);
  await run.close().finally(() => server.start());
  expect(error).toMatch(/^cannot reach the database postgres:.*See that it is running/);
  expect(error).not.toContain(PASSWORD);
  const host = await hostAt(address);
  expect(await host.storedRun(run.id)).toMatchObject({ tick: 100, status: "open", digest: null });
  await expectResumable(host, run.id, 200);
});

test("a full disk stops the run with a clear error, and what was committed resumes", async () => {
  const path = join(scratch(), "runs.db");
  const db = sqlite(path);
  await db.exec("pragma max_page_count = 80");
  const run = await (await testHost({ db })).found(chatter(), { stretchTicks: 100 });
  await run.advance(200);
  await expect(run.advance(50_000)).rejects.toThrow(/disk is full\. Make room on its disk/);
  await run.close();
  const host = await hostAt(path);
  const { tick, rows } = await host.storedRun(run.id);
  expect([rows, tick >= 200]).toEqual([tick, true]);
  await expectResumable(host, run.id, tick + 100);
});

test("a file that is not our database is refused, and left as it was", async () => {
  const theirs = new Database().exec("create table runs (distance real); insert into runs values (5)").serialize();
  const cwd = scratch({
    "notes.txt": "Some notes, which are long enough to be looked at. ".repeat(9),
    "theirs.db": theirs,
  });
  for (const [name, why] of Object.entries({
    "notes.txt": "not a database",
    "theirs.db": "another program's tables",
  })) {
    const before = readFileSync(join(cwd, name));
    const { code, stderr } = await moonvale(["run", "orchard", "--db", name], { cwd });
    expect([code, stderr]).toEqual([1, expect.stringMatching(new RegExp(`^error: .*${name}.*${why}.*--db\n$`))]);
    expect(readFileSync(join(cwd, name))).toEqual(before);
  }
});

needs("a POSIX system", process.platform !== "win32")("a read-only folder is a clear error", () => {
  const cwd = scratch();
  writeFileSync(
    join(cwd, "as-nobody.mjs"),
    `const { uid, gid } = ${JSON.stringify(UNPRIVILEGED)};
    const { createHost, sqlite } = await import(${JSON.stringify(join(CLI, "../../index.js"))});
    await sqlite(":memory:").exec("select 1");
    if (uid) (process.setgid(gid), process.setuid(uid));
    for (const path of ["runs.db", "inner/runs.db"])
      await (await createHost({ db: sqlite(path) })).runs().catch((error) => console.log(error.name, error.message));`,
  );
  chmodSync(cwd, 0o555);
  const { stdout } = spawnSync(process.execPath, ["as-nobody.mjs"], { cwd, encoding: "utf8" });
  chmodSync(cwd, 0o755);
  expect(stdout).toMatch(/^(MoonvaleError cannot open the database .*runs.db: .*its folder can be written.*\n){2}$/);
});

test("any text can be stored and restored", () => {
  const unit = fc.constantFrom("\0", "\uffff", "\ud83d", "\ude00", "0", "f", "0000", "é");
  const property = fc.property(fc.string({ unit }), (text) => {
    const stored = Buffer.from(storable(text)).toString();
    return !stored.includes("\0") && restored(stored) === text;
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
