// The village of 24 on each runtime, its rows written to a file.     node bench/runtimes.mjs [runtime…]
import { join } from "node:path";
import { createHost, sqlite } from "../dist/index.js";
import { runtimeNamed } from "../dist/runtime/runtimes.js";
import { report, scratchFolder, skip } from "./support.mjs";

// An hour of the village, or less of it where that would take long.
const TICKS = { wasmoon: 36_000, luajit: 36_000, "lua5.4": 36_000, "lua5.5": 36_000, fengari: 3000, luerl: 1500 };
const TARGETS = { luajit: 2 };

async function paceOn(runtime) {
  const host = await createHost({ runtime, db: sqlite(join(scratchFolder(), "runs.db")) });
  const run = await host.found("village");
  await run.advance(TICKS[runtime]);
  const { seconds } = await run.summary();
  await host.close();
  return TICKS[runtime] / seconds;
}

const baseline = ["wasmoon", await paceOn("wasmoon")];
const rows = [];
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TICKS).slice(1)) {
  if (runtimeNamed(name).whyMissing?.()) skip(`the village on ${name}`, `${name} on PATH`);
  else rows.push({ what: `village on ${name}, ticks/s`, figure: await paceOn(name), baseline, atLeast: TARGETS[name] });
}
report(rows);
