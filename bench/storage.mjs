// Ten hours of the village, hour by hour, and then each command on that run beside the same on a run of one hour.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { createHost, sqlite } from "../dist/index.js";
import { CLI, median, peakMegabytes, report, scratchFolder, secondsOf } from "./support.mjs";

const [HOUR_TICKS, HOURS] = [36_000, 10];

const file = join(scratchFolder(), "runs.db");
const openHost = () => createHost({ db: sqlite(file) });

const host = await openHost();
const run = await host.found("village");
const [paces, megabytes] = [[], []];
for (let hour = 0; hour < HOURS; hour++) {
  paces.push(HOUR_TICKS / (await secondsOf(() => run.advance(HOUR_TICKS))));
  megabytes.push(peakMegabytes());
}
await host.close();
const fileMegabytes = statSync(file).size / 2 ** 20;

const command = (...args) =>
  execFileSync(process.execPath, [CLI, ...args, "--db", file], { stdio: "pipe", maxBuffer: Infinity });
const timed = (...args) => secondsOf(() => command(...args));
const forkAt = (id, tick, ...flags) => JSON.parse(command("fork", id, "--at", `${tick}`, ...flags, "--json")).run;

/** A run that is left open is to the store as one that was killed. */
async function resumeAfterKill(id, ticks) {
  const abandoned = await openHost();
  await (await abandoned.resume(id)).advance(ticks);
  const seconds = await timed("resume", id, "--ticks", "1");
  await abandoned.close().catch(() => {});
  return seconds;
}

async function commandsOn(id, lastTick) {
  const twin = forkAt(id, lastTick - 1000, "--ticks", "1000");
  const seconds = { export: await timed("export", id), diff: await timed("diff", id, twin) };
  const [closed, killed] = [[], []];
  for (const ticks of [1000, 2000, 3000]) {
    closed.push(await timed("resume", id, "--ticks", "1"));
    killed.push(await resumeAfterKill(id, ticks));
  }
  return { ...seconds, resume: median(closed), killed: median(killed) };
}

/** The worst case: a parameter that only a player feels leaves every tick in doubt, and no difference to stop at. */
function diffOfUnlikeSetups() {
  const hourWith = (...flags) =>
    JSON.parse(command("run", "village", "--ticks", `${HOUR_TICKS}`, ...flags, "--json")).run;
  return timed("diff", hourWith(), hourWith("--set", "carrying=7"));
}

const short = await commandsOn(forkAt(run.id, HOUR_TICKS, "--ticks", "0"), HOUR_TICKS);
const long = await commandsOn(run.id, HOURS * HOUR_TICKS);

const beside = (what, name) => ({ what, figure: long[name], baseline: ["one hour", short[name]] });
report([
  { what: "the tenth hour, ticks/s", figure: paces.at(-1), baseline: ["the first", paces[0]] },
  { what: "peak memory by then, MB", figure: megabytes.at(-1), baseline: ["the first", megabytes[0]], atMost: 2 },
  { what: "the file, MB", figure: fileMegabytes },
  beside("`export` of ten hours, s", "export"),
  beside("`diff` against a late fork, s", "diff"),
  {
    what: "`diff` of two hours that agree, set up apart, s",
    figure: await diffOfUnlikeSetups(),
    baseline: ["running one", HOUR_TICKS / paces[0]],
  },
  beside("`resume --ticks 1`, s", "resume"),
  { what: "the same after a kill, s", figure: long.killed, atMost: 1 },
]);
