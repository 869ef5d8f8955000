// A sweep of eight half-hours of the village, held to one core and then to two.
import { execFileSync, spawnSync } from "node:child_process";
import { CLI, report, scratchFolder, secondsOf, skip } from "./support.mjs";

const RUNS = 8;
const SWEEP = [process.execPath, CLI, "sweep", "village", "--seeds", `1..${RUNS}`, "--ticks", "18000"];

async function paceOn(cores) {
  const options = { cwd: scratchFolder(), stdio: "pipe" };
  return RUNS / (await secondsOf(() => execFileSync("taskset", ["--cpu-list", cores, ...SWEEP], options)));
}

if (spawnSync("taskset", ["--cpu-list", "1", "true"]).status === 0) {
  const baseline = ["one core", await paceOn("0")];
  report([{ what: "on two cores, runs/s", figure: await paceOn("0,1"), baseline, atLeast: 1.7 }]);
} else skip("the sweep", "two cores and Linux's taskset");
