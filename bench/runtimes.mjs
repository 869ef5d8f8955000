// The village of 24 on each runtime, its rows written to a file.     node bench/runtimes.mjs [runtime…]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createHost, sqlite } from "../dist/index.js";
import { median, report } from "./support.mjs";

// An hour of the village, or less of it where that would take long.
const TICKS = { wasmoon: 36_000, luajit: 36_000, "lua5.4": 36_000, "lua5.5": 36_000, fengari: 3000, luerl: 1500 };
const ROUNDS = 3;

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TICKS);
const folder = mkdtempSync(join(tmpdir(), "moonvale-bench-"));
const speeds = Object.fromEntries(names.map((name) => [name, []]));
for (let seed = 1; seed <= ROUNDS; seed++) {
  for (const runtime of names) {
    const host = await createHost({ runtime, db: sqlite(join(folder, `${runtime}.db`)) });
    const run = await host.found("village", { seed });
    await run.advance(TICKS[runtime]);
    speeds[runtime].push(TICKS[runtime] / (await run.summary()).seconds);
    await host.close();
  }
}
rmSync(folder, { recursive: true });

const rows = names.map((name) => [`${name}, ticks a second`, median(speeds[name])]);
if (speeds.luajit && speeds.wasmoon)
  rows.push(["luajit over wasmoon", median(speeds.luajit) / median(speeds.wasmoon), "at least 2"]);
report(`The village on each runtime: the median of ${ROUNDS} runs`, rows);
