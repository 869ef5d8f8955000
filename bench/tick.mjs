// An hour of the village of 24, with its rows written to a file, beside the bare loop of the yardstick.
// Both run on the same runtime, in one process, in turns.     node bench/tick.mjs [runtime]
import { join } from "node:path";
import { createHost, sqlite } from "../dist/index.js";
import { median, peakMegabytes, report, scratchFolder, yardstick } from "./support.mjs";

const [runtime = "wasmoon"] = process.argv.slice(2);
const [TICKS, ROUNDS] = [36_000, 3];

const host = await createHost({ runtime, db: sqlite(join(scratchFolder(), "runs.db")), limits: { timeMs: 600_000 } });
const [bare, village, rows] = [[], [], []];
for (let seed = 1; seed <= ROUNDS; seed++) {
  bare.push(await yardstick(host, TICKS));
  const run = await host.found("village", { seed });
  await run.advance(TICKS);
  const summary = await run.summary();
  village.push(TICKS / summary.seconds);
  rows.push(summary.rows);
  await run.close();
}
await host.close();

report([
  { what: "village of 24, ticks/s", figure: median(village), baseline: ["yardstick", median(bare)], atLeast: 0.5 },
  { what: "rows written in its hour", figure: median(rows), atLeast: 4000 },
  { what: "peak memory, MB", figure: peakMegabytes(), atMost: 200 },
]);
