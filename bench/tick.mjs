// The village of 24, with its rows written to a file, beside the bare loop of yardstick.lua.
// Both run on the same runtime, in one process, in turns.     node bench/tick.mjs [runtime]
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createHost, sqlite } from "../dist/index.js";
import { median, report } from "./support.mjs";

const [runtime = "wasmoon"] = process.argv.slice(2);
const TICKS = 36_000;
const ROUNDS = 5;

// Each stretch is a call of its own, as the village's are, so that V8 can move to optimised code between them.
const YARDSTICK = `
  local advance = load(...)()(24, 16, 160, 24)
  local started = os.clock()
  for _ = 1, ${TICKS / 50} do assert(pcall(advance, 50)) end
  return os.clock() - started`;

const folder = mkdtempSync(join(tmpdir(), "moonvale-bench-"));
const host = await createHost({ runtime, db: sqlite(join(folder, "runs.db")), limits: { timeMs: 600_000 } });
const source = readFileSync(new URL("yardstick.lua", import.meta.url), "utf8");
const [yardstick, village] = [[], []];
let rows;
for (let seed = 1; seed <= ROUNDS; seed++) {
  yardstick.push(TICKS / (await host.eval(YARDSTICK, source)));
  const run = await host.found("village", { seed });
  await run.advance(TICKS);
  const summary = await run.summary();
  village.push(TICKS / summary.seconds);
  rows = summary.rows;
  await run.close();
}
await host.close();
rmSync(folder, { recursive: true });

report(`The tick, on ${runtime}: the median of ${ROUNDS} hours`, [
  ["yardstick, ticks a second", median(yardstick)],
  ["village, ticks a second", median(village)],
  ["ratio", median(village) / median(yardstick), "at least 0.5"],
  ["rows in the last hour", rows, "at least 4,000"],
  ["peak memory, MB", process.resourceUsage().maxRSS / 1024, "under 200"],
]);
