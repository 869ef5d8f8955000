import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { allowNet, createHost, type Db, sqlite } from "../src/index.js";
import { served } from "./support/served.js";
import { moonvale, node, project, ROOT, scratch, testHost } from "./support/scratch.js";

describe.each(["wasmoon", "fengari"])("scripts on %s", (runtime) => {
  test("see async ports as plain calls, even inside a sort", async () => {
    const real = sqlite(":memory:");
    const db: Db = {
      exec: async (sql, params) => real.exec(sql, params),
      batch: async (statements) => real.batch(statements),
    };
    const host = await testHost({ runtime, db, clock: async () => "2030-01-01T00:00:00Z" });
    const script = `local host, list = require("host"), { 3, 1, 2 }
      table.sort(list, function(a, b) return host.db:exec("select ? < ? as less", { a, b })[1].less == 1 end)
      return { list, host.clock(), os.date("!%Y") }`;
    expect(await host.eval(script)).toEqual([[1, 2, 3], "2030-01-01T00:00:00Z", "2030"]);
  });

  test("bind NULL and integers, and batch all or nothing", async () => {
    const host = await testHost({ runtime });
    const script = `local db = require("host").db
      local bound = db:exec("create table t (n integer primary key); select ? / 2 as half, ? as no, ? as none, ';?' as text", { 5, false })
      local ok = pcall(db.batch, db, { { sql = "insert into t values (?)", params = { 1 } }, { sql = "insert into t values (1)" } })
      local _, why = pcall(db.exec, db, "begin; insert into t values (2)")
      return { bound, ok, why, db:exec("select * from t") }`;
    expect(await host.eval(script)).toEqual([
      [{ half: 2, text: ";?" }],
      false,
      expect.stringContaining("db:batch"),
      [],
    ]);
  });

  test("carry errors both ways with file and line", async () => {
    const host = await testHost({ runtime, fetch: () => Promise.reject(new Error("line is down")) });
    const fetching = '\nlocal reply = require("host").fetch({ url = "http://127.0.0.1/" })';
    await expect(host.eval(fetching)).rejects.toMatchObject({ file: "eval", line: 2, message: "eval:2: line is down" });
    expect(await host.eval(`return select(2, pcall(function() ${fetching} end))`)).toBe("eval:2: line is down");
    await expect(host.eval("\n\nerror({ code = 1 })")).rejects.toMatchObject({ line: 3 });
  });

  test("require the core and their own folder, and nothing else", async () => {
    const folder = scratch({
      "secret.lua": "return 1",
      "app/lib/mine.lua": 'return "mine"',
      "app/main.lua": `print(require("lib.mine"), require("json").encode({ 1 }))
        for _, name in ipairs({ "../secret", "..secret", "link", "io", "os", "debug", ... }) do print((pcall(require, name))) end`,
    });
    symlinkSync(join(folder, "secret.lua"), join(folder, "app", "link.lua"));
    const printed: string[] = [];
    await (
      await testHost({ runtime, print: (line) => printed.push(line) })
    ).runFile(join(folder, "app", "main.lua"), join(folder, "secret"));
    expect(printed).toEqual(["mine\t[1]", ...Array<string>(7).fill("false")]);
  });
});

test("a script reaches the hosts that it is allowed, and no others", async () => {
  const url = await served(
    async (_, { headers }) =>
      new Response(`type ${(headers as Record<string, string>)["content-type"]}`, { status: 418 }),
  );
  const script = 'return require("host").fetch({ method = "POST", url = ..., body = "x" })';
  await expect((await testHost()).eval(script, url)).rejects.toThrow("--allow-net");
  await expect((await testHost({ fetch: allowNet(["127.0.0.1:1"]) })).eval(script, url)).rejects.toThrow(
    "may not reach",
  );
  expect(await (await testHost({ fetch: allowNet(["127.0.0.1"]) })).eval(script, url)).toEqual({
    status: 418,
    headers: {},
    body: "type undefined",
  });
});

test("a misspelt option is refused with the right spelling", async () => {
  await expect(createHost({ runtme: "fengari" } as never)).rejects.toThrow('Did you mean "runtime"?');
  await expect(createHost({ thought: { wake_tick: 5 } } as never)).rejects.toThrow('Did you mean "wake_ticks"?');
  await expect((await testHost()).found("orchard", { params: { picker: 1 } })).rejects.toThrow(
    'Did you mean "pickers"?',
  );
});

test("rows, the ledger and inputs are in the database while the run goes on", async () => {
  const path = join(scratch(), "runs.db");
  const run = await (await testHost({ db: sqlite(path) })).found("orchard");
  await run.propose("Wren", [{ verb: "take", who: "Ash", count: 2 }]);
  await run.advance(300);
  const reader = sqlite(path);
  expect(await reader.exec("select text from memories order by id")).toEqual(
    (await run.memories()).map(({ text }) => ({ text })),
  );
  expect(await reader.exec("select tick, verdict from proposals")).toEqual([{ tick: 0, verdict: "accepted" }]);
  expect(await reader.exec("select count(*) as n from inputs")).toEqual([{ n: 1 }]);
  await reader.close!();
});

const EXAMPLES = join(ROOT, "..", "shared", "examples");

test.skipIf(!existsSync(EXAMPLES))("the founding examples run unchanged (needs their folder)", async () => {
  const cwd = project(
    Object.fromEntries(readdirSync(EXAMPLES).map((name) => [name, readFileSync(join(EXAMPLES, name))])),
  );
  expect(await node(["embed.mjs"], { cwd })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^[0-9a-f]{16}\n$/),
  });
  expect(await moonvale(["test", "orchard_test.lua"], { cwd })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("2 passed"),
  });
  expect((await moonvale(["check", "orchard.lua"], { cwd })).code).toBe(0);
});
