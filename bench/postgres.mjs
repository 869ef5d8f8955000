// An hour of the village written to PostgreSQL, and read back, beside the same on an SQLite file. It uses the
// database at MOONVALE_BENCH_POSTGRES, and removes its run afterwards.
import { join } from "node:path";
import { createHost, postgres, sqlite } from "../dist/index.js";
import { report, scratchFolder, secondsOf, skip } from "./support.mjs";

const TICKS = 36_000;

async function figuresOn(db) {
  const host = await createHost({ db });
  const run = await host.found("village");
  const pace = TICKS / (await secondsOf(() => run.advance(TICKS)));
  await run.close();
  const resume = await secondsOf(async () => (await host.resume(run.id)).close());
  const pieces = [];
  const exported = await secondsOf(async () => {
    for await (const piece of host.export(run.id)) pieces.push(piece);
  });
  await host.removeRuns(run.id);
  await host.close();
  return { pace, resume: 1000 * resume, exported: 1000 * exported };
}

const url = process.env.MOONVALE_BENCH_POSTGRES;
if (url) {
  // The first pass pays for compiling and for loading modules.
  await figuresOn(sqlite(":memory:"));
  const [base, ours] = [await figuresOn(sqlite(join(scratchFolder(), "runs.db"))), await figuresOn(postgres(url))];
  const beside = (what, name) => ({ what, figure: ours[name], baseline: ["SQLite", base[name]] });
  report([
    beside("an hour of the village, ticks/s", "pace"),
    beside("resuming it, ms", "resume"),
    beside("exporting it, ms", "exported"),
  ]);
} else skip("PostgreSQL", "a postgres:// address in MOONVALE_BENCH_POSTGRES");
