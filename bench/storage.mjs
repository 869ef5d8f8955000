// Ten hours of the village, hour by hour, and then how long it takes to resume.     node bench/storage.mjs [postgres://…]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createHost, postgres, sqlite } from "../dist/index.js";
import { median, report } from "./support.mjs";

const HOUR_TICKS = 36_000;
const HOURS = 10;
const CLI = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

const folder = mkdtempSync(join(tmpdir(), "moonvale-bench-"));
const [url] = process.argv.slice(2);
const address = url ?? join(folder, "runs.db");
const openHost = () => createHost({ db: url ? postgres(url) : sqlite(address) });

async function secondsOf(work) {
  const startedMs = performance.now();
  await work();
  return (performance.now() - startedMs) / 1000;
}

const host = await openHost();
const run = await host.found("village");
const [paces, megabytes] = [[], []];
for (let hour = 0; hour < HOURS; hour++) {
  paces.push(HOUR_TICKS / (await secondsOf(() => run.advance(HOUR_TICKS))));
  megabytes.push(process.resourceUsage().maxRSS / 1024);
}
const { rows } = await run.summary();
await host.close();

const command = (...args) => execFileSync(process.execPath, [CLI, ...args, "--db", address, "--json"]);
const [afresh, afterClose, afterKill] = [[], [], []];
for (let round = 0; round < 5; round++) {
  afresh.push(await secondsOf(() => command("run", "village", "--ticks", "1")));
  afterClose.push(await secondsOf(() => command("resume", run.id, "--ticks", "1")));
  // A run that is left open is to the store as one that was killed.
  const abandoned = await openHost();
  await (await abandoned.resume(run.id)).advance(1000 + 500 * round);
  afterKill.push(await secondsOf(() => command("resume", run.id, "--ticks", "1")));
  await abandoned.close().catch(() => {});
}

report([
  { what: "tenth hour, ticks/s", figure: paces.at(-1), baseline: ["first hour", paces[0]] },
  { what: "peak memory, MB", figure: megabytes.at(-1), baseline: ["first hour", megabytes[0]], atMost: 2 },
  { what: "memory rows", figure: rows },
  ...(url ? [] : [{ what: "the file, MB", figure: statSync(address).size / 2 ** 20 }]),
  { what: "`run --ticks 1`, s", figure: median(afresh) },
  { what: "`resume --ticks 1`, s", figure: median(afterClose), atMost: 1 },
  { what: "the same after a kill, s", figure: median(afterKill), atMost: 1 },
]);
rmSync(folder, { recursive: true });
