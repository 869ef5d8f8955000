// The same Lua sees the same database, whichever is behind the port.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { postgres, scenariosIn } from "../src/index.js";
import { statementsOf } from "../src/store/database/statements.js";
import { PASSWORD } from "./support/postgres.js";
import { scratch } from "./support/scratch.js";
import { dbAt, hostAt, POSTGRES, STORES } from "./support/stores.js";

const LUA_TESTS = fileURLToPath(new URL("lua", import.meta.url));
const usesDatabase = (name: string): boolean =>
  name.endsWith("_test.lua") && /host\W*\.db|support\.rows/.test(readFileSync(join(LUA_TESTS, name), "utf8"));
const SUITES = readdirSync(LUA_TESTS).filter((name) => usesDatabase(name) && !name.includes("sqlite"));

describe.each(STORES)("the db port on $name", (store) => {
  for (const suite of SUITES) {
    store.test(`passes ${suite}`, async () => {
      const address = await store.fresh();
      const fresh = async () => {
        if (store !== POSTGRES) return dbAt(await store.fresh());
        await dbAt(address).exec("drop schema public cascade; create schema public");
        return dbAt(address);
      };
      const failures: string[] = [];
      for (const scenario of await scenariosIn(join(LUA_TESTS, suite), { db: fresh }))
        await scenario.run().catch((error: Error) => failures.push(`${scenario.name}: ${error.message}`));
      expect(failures).toEqual([]);
    });
  }

  store.test("gives numbers as numbers", async () => {
    const host = await hostAt(await store.fresh());
    const sql = `create table t (n bigint); insert into t values (2), (5);
      select count(*) as count, sum(n) as sum, avg(n) as mean, ? + 1 as next, ? / 2 as half, ? as big, 1 < 2 as yes,
        '?;' as text from t`;
    const rows = await host.eval(`return require("host").db:exec(...)`, sql, [41, 5, 2n ** 60n]);
    expect(rows).toEqual([{ count: 2, sum: 7, mean: 3.5, next: 42, half: 2, big: 2n ** 60n, yes: 1, text: "?;" }]);
  });

  store.test("gives back whatever a batch put in", async () => {
    const db = dbAt(await store.fresh());
    await db.exec("create table t (id integer, whole bigint, fraction double precision, words text, bytes bytea)");
    const row = fc.record({
      whole: fc.maxSafeInteger(),
      fraction: fc.double({ noNaN: true }).map((x) => x + 0),
      words: fc.string({ unit: "binary" }).map((text) => text.replaceAll("\0", "")),
      bytes: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    });
    const property = fc.asyncProperty(fc.array(row, { maxLength: 1200, size: "max" }), async (rows) => {
      const sql = "insert into t (id, whole, fraction, words, bytes) values (?, ?, ?, ?, ?)";
      const inserts = rows.map((each, id) => ({
        sql,
        params: [id, each.whole, each.fraction, each.words, each.bytes],
      }));
      await db.batch([{ sql: "delete from t" }, ...inserts]);
      expect(await db.exec("select whole, fraction, words, bytes from t order by id")).toEqual(rows);
    });
    await fc.assert(property, { seed: 1, numRuns: 4 });
  });

  store.test("rolls back a transaction that is left open", async () => {
    const db = dbAt(await store.fresh());
    await db.exec("create table t (n integer)");
    await expect(async () => db.exec("begin; insert into t values (1)")).rejects.toThrow("Use db:batch");
    await db.exec("begin; insert into t values (2); commit");
    expect(await db.exec("select n from t")).toEqual([{ n: 2 }]);
  });
});

test("marks and semicolons count for nothing inside PostgreSQL's own quotes", () => {
  const pieces = statementsOf("select $a$ ;? $a$, E'\\';?', array[?]; select ?", "postgres");
  expect(pieces.map(({ marks }) => marks.length)).toEqual([1, 1]);
});

POSTGRES.test("no message holds the password", async () => {
  const address = `${await POSTGRES.fresh()}_missing?password=${PASSWORD}`;
  const error = await Promise.resolve(dbAt(address).exec("select 1")).catch((thrown: Error) => thrown.stack);
  expect(error).toMatch(/cannot reach the database postgres:\/\/moonvale@127.*does not exist/);
  expect(error).not.toContain(PASSWORD);
  for (const mark of ["/", "#", "?"])
    expect(() => postgres(`postgres://ada:12${mark}sesame@localhost/runs`)).toThrow(
      /^this is not a PostgreSQL address/,
    );
});

test("a script may read another program's SQLite file, which keeps its journal", async () => {
  const path = join(scratch(), "theirs.db");
  const { default: Database } = await import("better-sqlite3");
  writeFileSync(
    path,
    new Database().exec("create table pets (name text); insert into pets values ('Rex')").serialize(),
  );
  const before = readFileSync(path);
  expect(await dbAt(path).exec("select name from pets")).toEqual([{ name: "Rex" }]);
  expect(readFileSync(path)).toEqual(before);
});
