// Who can read a database or use a viewer, and what is left of a run that has been removed.
import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { type Db, type Host, stepMachine } from "../src/index.js";
import { TASK_TABLES } from "../src/store/removal.js";
import { openViewer } from "../src/viewer/index.js";
import { contentOf } from "./released/0.2.0/readings.js";
import { moonvale, scratch, testHost, worldWith } from "./support/scratch.js";
import { dbAt, hostAt, POSTGRES, SQLITE, STORES } from "./support/stores.js";
import { eventually, inChromium, pageAt, shows, viewed } from "./support/viewer.js";

const SECRET = "quillwort";

const modeOf = (path: string): string => (statSync(path).mode & 0o777).toString(8);
const bytesBeside = (path: string): Buffer =>
  Buffer.concat(readdirSync(dirname(path)).map((name) => readFileSync(join(dirname(path), name))));

describe("a database", () => {
  test("is its owner's alone, with its log, its index and the folder made for it", async () => {
    const path = join(scratch(), "kept", "runs.db");
    await (await hostAt(path)).found("orchard");
    expect([dirname(path), path, `${path}-wal`, `${path}-shm`].map(modeOf)).toEqual(["700", "600", "600", "600"]);
  });

  test("that was left readable is made private, and so is .moonvale but no other folder", async () => {
    const cwd = scratch();
    const path = join(cwd, ".moonvale", "runs.db");
    await (await hostAt(path)).found("orchard");
    const files = [path, `${path}-wal`, `${path}-shm`];
    for (const file of files) chmodSync(file, 0o644);
    for (const folder of [cwd, dirname(path)]) chmodSync(folder, 0o755);
    for (const db of [[], ["--db", "beside.db"]]) expect((await moonvale(["runs", ...db], { cwd })).code).toBe(0);
    expect([cwd, dirname(path), ...files].map(modeOf)).toEqual(["755", "700", "600", "600", "600"]);
  });

  test("of another program's keeps its permissions", async () => {
    const path = join(scratch(), "theirs.db");
    new Sqlite(path).exec("create table notes (text)").close();
    chmodSync(path, 0o644);
    expect((await moonvale(["runs", "--db", path])).stderr).toContain("another program's");
    expect(modeOf(path)).toBe("644");
  });
});

describe("removing a run", () => {
  const secretWorld = (): string =>
    worldWith(
      `it:kind({ name = "monk", sight = 3, state = { calm = 0 } })
      it:verb({ name = "${SECRET}", what = "to chant", run = function(me) me.calm = me.calm + 1 end })
      it:rule({ name = "bell", run = function(w) if w.tick == 30 then w:finish({ outcome = "${SECRET} rang" }) end end })
      it:setup(function(w) w:spawn("monk", { name = "Brother ${SECRET}", mind = "agent" }) end)`,
    );
  const minds = { agent: stepMachine({ goal: "calm" }) };

  async function closed(host: Host, world: string): Promise<string> {
    const run = await host.found(world, { lockstep: true });
    await run.advance(40);
    await run.close();
    return run.id;
  }

  async function tablesOf(db: Db, isSqlite: boolean): Promise<string[]> {
    const sql = isSqlite
      ? "select name from sqlite_master where type = 'table'"
      : "select tablename as name from pg_tables where schemaname = 'public'";
    return (await db.exec(sql)).map(({ name }) => String(name));
  }

  for (const store of STORES) {
    store.test(`on ${store.name} leaves no row with its words, and takes no other's`, async () => {
      const address = await store.fresh();
      const [host, db, world] = [await hostAt(address, { minds }), dbAt(address), secretWorld()];
      const telling = async (word: string): Promise<string[]> => {
        const found = [];
        for (const table of await tablesOf(db, store === SQLITE))
          if (JSON.stringify(await db.exec(`select * from ${table}`)).includes(word)) found.push(table);
        return found.sort();
      };
      const [first, second] = [await closed(host, world), await closed(host, world)];
      const swept = (await host.sweep(world, { seeds: [1, 2], ticks: 40, jobs: 1 })).cells[0]!.runs;
      await host.sweep("orchard", { seeds: [1], ticks: 5 });
      expect(await telling(SECRET)).toEqual(expect.arrayContaining(["sources", "sweeps", "tablua_saved_step"]));

      const ofSecond = await telling(second);
      await host.removeRuns(first);
      expect([await telling(first), await telling(second)]).toEqual([[], ofSecond]);
      expect(await host.sweeps()).toHaveLength(2);
      await host.removeRuns(swept[1]!.run);
      expect(await host.sweeps()).toMatchObject([{ world: "orchard" }]);
      await host.removeRuns(second, swept[0]!.run);
      expect(await telling(SECRET)).toEqual([]);
      if (store === SQLITE) expect(bytesBeside(address).includes(SECRET)).toBe(false);
    });
  }

  test("knows every table of a step machine's that has a task", async () => {
    const address = await SQLITE.fresh();
    await closed(await hostAt(address, { minds }), secretWorld());
    const sql =
      "select t.name from sqlite_master t, pragma_table_info(t.name) c where c.name = 'task' and t.name <> 'proposals' order by 1";
    expect((await dbAt(address).exec(sql)).map(({ name }) => name)).toEqual(TASK_TABLES);
  });

  test("removes a sweep's table that does not list its runs, but not for a run of no sweep", async () => {
    const address = await SQLITE.fresh();
    const host = await hostAt(address);
    const alone = await host.found("orchard");
    await alone.close();
    const { cells } = await host.sweep("orchard", { seeds: [1, 2], ticks: 5 });
    await dbAt(address).exec("update sweeps set result = json_remove(result, '$.runs')");
    await host.removeRuns(alone.id);
    expect(await host.sweeps()).toHaveLength(1);
    await host.removeRuns(cells[0]!.runs[1]!.run);
    expect(await host.sweeps()).toEqual([]);
  });

  test("gives SQLite's room back while another process has the file open, and erases earlier leavings", async () => {
    const address = await SQLITE.fresh();
    const host = await hostAt(address);
    await closed(await hostAt(address, { minds }), "orchard");
    const db = dbAt(address);
    await db.exec("insert into sources values ('old', ?)", [SECRET.repeat(500_000)]);
    await db.exec("delete from sources where digest = 'old'");
    const run = await host.found("orchard");
    await run.close();
    expect(bytesBeside(address).length).toBeGreaterThan(4e6);
    expect((await moonvale(["runs", "--remove", run.id, "--db", address])).code).toBe(0);
    expect(await host.runs()).toHaveLength(1);
    expect(bytesBeside(address).includes(SECRET)).toBe(false);
    expect(bytesBeside(address).length).toBeLessThan(5e5);
  });

  test("erases the words of the runs that 0.2.0 stored", async () => {
    const address = join(scratch({ "runs.db": contentOf("runs.db.gz") }), "runs.db");
    const host = await hostAt(address);
    const ids = (await host.runs()).map(({ run }) => run);
    const texts = (await dbAt(address).exec("select distinct text from memories")).map(({ text }) => String(text));
    const left = (bytes = bytesBeside(address)): string[] => [...ids, ...texts].filter((each) => bytes.includes(each));
    expect(left().length).toBeGreaterThan(ids.length);
    await host.removeRuns(...ids);
    expect(left()).toEqual([]);
    expect(statSync(address).size).toBeLessThan(contentOf("runs.db.gz").length / 2);
  });

  POSTGRES.test("gives PostgreSQL's room back", async () => {
    const address = await POSTGRES.fresh();
    const host = await hostAt(address);
    const run = await host.found("village");
    await run.advance(3000);
    await run.close();
    const size = async () => (await dbAt(address).exec("select pg_relation_size('memories') as bytes"))[0]!["bytes"];
    expect(await size()).toBeGreaterThan(0);
    await host.removeRuns(run.id);
    expect(await size()).toBe(0);
  });

  test("says so if the words could not be erased", async () => {
    const compact = (): never => {
      throw new Error("database or disk is full");
    };
    const host = await testHost({ db: { ...dbAt(":memory:"), compact } });
    const run = await host.found("orchard");
    await run.close();
    await expect(host.removeRuns(run.id)).rejects.toThrow(/removed, but their words are still .* disk is full/);
  });
});

describe("the viewer's token", () => {
  function stateIn(folder: string): string {
    vi.stubEnv("XDG_STATE_HOME", folder);
    onTestFinished(() => void vi.unstubAllEnvs());
    return join(folder, "moonvale", "viewer-token");
  }
  const tokenOf = (url: string): string => new URL(url).searchParams.get("token")!;

  test("is needed for the page and for its socket", async () => {
    const { url } = (await viewed()).viewer;
    const { origin } = new URL(url);
    for (const query of ["", "?token=", `?token=${"0".repeat(32)}`, `?token=${"é".repeat(32)}`]) {
      const reply = await fetch(`${origin}/${query}`);
      expect([reply.status, await reply.text()]).toEqual([403, expect.stringContaining("Open the whole address")]);
      await expect(once(new WebSocket(`${origin.replace("http", "ws")}/${query}`), "open")).rejects.toThrow("403");
    }
    expect((await fetch(url)).status).toBe(200);
  });

  test("is kept in a private file, differs between users, and reaches no row", async () => {
    const file = stateIn(scratch());
    const address = await SQLITE.fresh();
    const { host, viewer } = await viewed({ db: dbAt(address) });
    await viewer.watch(await host.found("orchard")).advance(3, { hz: 0 });
    const token = tokenOf(viewer.url);
    expect([readFileSync(file, "utf8").trim(), modeOf(file), modeOf(dirname(file))]).toEqual([token, "600", "700"]);
    expect(bytesBeside(address).includes(token)).toBe(false);
    stateIn(scratch());
    expect(tokenOf((await viewed()).viewer.url)).not.toBe(token);
  });

  test("is a fresh one, with a warning, if its file is empty or cannot be made", async () => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const folder = scratch({ "moonvale/viewer-token": "", plain: "" });
    for (const state of [folder, join(folder, "plain")]) {
      stateIn(state);
      expect(tokenOf((await viewed()).viewer.url)).toMatch(/^[0-9a-f]{32}$/);
    }
    expect(warn.mock.calls.map(([text]) => text)).toEqual([
      expect.stringContaining("is damaged. Delete it"),
      expect.stringContaining("cannot keep its token"),
    ]);
  });

  inChromium("stays in the address as the page moves on, and a bookmark outlasts the viewer", async () => {
    const { host, viewer } = await viewed();
    viewer.watch(await host.found("orchard"));
    const page = await pageAt(viewer.url);
    await eventually(() => page.url()).toContain("run=");
    await page.getByRole("link", { name: "Runs" }).click();
    const bookmark = page.url();
    expect(bookmark).toBe(`${viewer.url}#view=runs`);
    await viewer.close();
    const next = await openViewer(host, { port: Number(new URL(bookmark).port) });
    onTestFinished(() => next.close());
    await shows((await pageAt(bookmark)).getByRole("table")).toContain("orchard");
  });
});
