// `check` on the village as it comes, and with ten times the ticks or the people.
import { execFileSync } from "node:child_process";
import { CLI, report, secondsOf } from "./support.mjs";

const timed = (...flags) => secondsOf(() => execFileSync(process.execPath, [CLI, "check", "village", ...flags]));

const baseline = ["200 ticks of 24", await timed()];
report([
  { what: "2,000 ticks, s", figure: await timed("--ticks", "2000"), baseline },
  { what: "240 people, s", figure: await timed("--set", "people=240"), baseline },
]);
