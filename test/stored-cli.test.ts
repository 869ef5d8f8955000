import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { TABLE_NAMES } from "../src/index.js";
import { needs } from "./support/needs.js";
import { CLI, moonvale, node, scratch, worldWith } from "./support/scratch.js";
import { hostAt, STORES } from "./support/stores.js";

const PYTHON = process.env.MOONVALE_TEST_PYTHON;
const TEXTS = ['=HYPERLINK("x")', "+1", "-2", "@sum", 'a "quote", a comma', "two\nlines", "é 😀"];

const READ_BACK = `
import duckdb, json, pandas, sys
def columns(frame, name): return [len(frame), frame[name].tolist()[:int(sys.argv[1])]]
print(json.dumps({ f"{table}.{ending}": [columns(frame, name) for frame in frames]
  for table, name in [("memories", "text"), ("measures", "value")]
  for ending, frames in [
    ("csv", [pandas.read_csv(f"{table}.csv"), duckdb.sql(f"from '{table}.csv'").df()]),
    ("jsonl", [pandas.read_json(f"{table}.jsonl", lines=True), duckdb.sql(f"from '{table}.jsonl'").df()])] }))`;

/** More rows than a page holds. */
async function exportable(address: string): Promise<void> {
  const world = worldWith(
    `local texts = { ${TEXTS.map((text) => JSON.stringify(text)).join(", ")} }
    it:kind({ name = "clerk", sight = 1 })
    it:setup(function(w) w:spawn("clerk", { name = "Ada" }) end)
    it:rule({ every = 1, run = function(w)
      w.state.n = (w.state.n or -1) + 1
      w:event("said", { text = texts[w.state.n % #texts + 1], to = w:bodies() })
    end })
    it:measure("debt", function(w) return -w.tick / 2 end)`,
    "measure_every = 1",
  );
  const run = await (await hostAt(address)).found(world);
  await run.advance(5200);
  await run.close();
}

describe.each(STORES)("on $name", (store) => {
  store.test("run, resume, fork, diff and runs work together", async () => {
    const db = ["--db", await store.fresh()];
    const json = async (...args: string[]) => JSON.parse((await moonvale([...args, ...db, "--json"])).stdout);
    const first = await json("run", "orchard", "--ticks", "30");
    const resumed = await json("resume", first.run, "--ticks", "20");
    expect(resumed).toMatchObject({ run: first.run, tick: 50, ticks: 20 });
    const fork = await json("fork", first.run, "--at", "10", "--ticks", "40", "--profile", "Ash=thief");
    expect([Object.keys(resumed), Object.keys(fork)]).toEqual([Object.keys(first), Object.keys(first)]);
    expect(await json("runs")).toMatchObject([fork, resumed].map((summary) => ({ ...summary, status: "stopped" })));

    const { code, stdout } = await moonvale(["diff", first.run, "last", ...db]);
    expect([code, stdout]).toEqual([1, expect.stringMatching(/part at tick 10\n[^]*profile +nothing +"thief"/)]);
    expect(await json("runs", "--remove", first.run)).toEqual({ removed: [first.run] });
    expect(await moonvale(["resume", first.run, ...db])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("there is no run"),
    });
  });

  store.test("an export has every row, and text that begins like a formula stays text", async () => {
    const address = await store.fresh();
    await exportable(address);
    const [host, pieces] = [await hostAt(address), { memories: "", measures: "" }];
    for (const table of ["memories", "measures"] as const)
      for await (const piece of host.export("last", { table })) pieces[table] += piece;
    expect(pieces.memories).toMatch(/,"'=HYPERLINK\(""x""\)",.*\n.*,'\+1,.*\n.*,'-2,.*\n.*,'@sum,/);
    expect(
      pieces.measures
        .split("\n")
        .slice(1, -1)
        .map((line) => Number(line.split(",")[3])),
    ).toEqual(Array.from({ length: 5200 }, (_, i) => -(i + 1) / 2));
  });
});

needs("pandas and DuckDB", PYTHON !== undefined)("pandas and DuckDB read an export as it is", async () => {
  const cwd = scratch();
  await exportable(join(cwd, ".moonvale", "runs.db"));
  for (const format of ["csv", "jsonl"])
    await moonvale(["export", "last", "--out", "out", "--format", format], { cwd });
  expect(readdirSync(join(cwd, "out"))).toHaveLength(2 * TABLE_NAMES.length);
  const read = JSON.parse(
    execFileSync(PYTHON!, ["-c", READ_BACK, `${TEXTS.length}`], { cwd: join(cwd, "out"), encoding: "utf8" }),
  );
  const byBoth = (values: unknown[]) => [
    [5200, values],
    [5200, values],
  ];
  const debts = byBoth(TEXTS.map((_, i) => -(i + 1) / 2));
  expect(read).toEqual({
    "memories.csv": byBoth(TEXTS.map((text, i) => (i < 4 ? `'${text}` : text))),
    "memories.jsonl": byBoth(TEXTS),
    "measures.csv": debts,
    "measures.jsonl": debts,
  });
});

test("a run on SQLite loads neither pg nor the queue", async () => {
  const cwd = scratch({
    "loaded.cjs": 'process.on("exit", () => console.error(Object.keys(require.cache).join("\\n")));',
  });
  const { stderr } = await node(
    ["--require", "./loaded.cjs", CLI, "sweep", "orchard", "--seeds", "1", "--ticks", "1"],
    { cwd },
  );
  expect(stderr).toContain("better-sqlite3");
  expect(stderr).not.toMatch(/node_modules.(pg|graphile-worker)\b/);
});
