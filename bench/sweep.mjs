// One sweep held to one core and then to two, in turns. Needs Linux's taskset.     node bench/sweep.mjs
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { median, report } from "./support.mjs";

const CLI = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const SWEEP = ["sweep", "village", "--seeds", "1..8", "--ticks", "18000"];
const ROUNDS = 3;

function secondsOn(cores) {
  const [cwd, startedMs] = [mkdtempSync(join(tmpdir(), "moonvale-bench-")), performance.now()];
  execFileSync("taskset", ["--cpu-list", cores, process.execPath, CLI, ...SWEEP], { cwd, stdio: "pipe" });
  const seconds = (performance.now() - startedMs) / 1000;
  rmSync(cwd, { recursive: true });
  return seconds;
}

const [one, two] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  one.push(secondsOn("0"));
  two.push(secondsOn("0,1"));
}
report(`moonvale ${SWEEP.join(" ")}: the median of ${ROUNDS}`, [
  ["on one core, s", median(one)],
  ["on two cores, s", median(two)],
  ["ratio", median(one) / median(two), "at least 1.7"],
]);
