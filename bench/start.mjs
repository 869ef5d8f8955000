// How long the command line takes to answer, beside Node doing nothing. Each command is a new process, taken in turns.
import { execFileSync } from "node:child_process";
import { CLI, median, report, scratchFolder, secondsOf } from "./support.mjs";

const ROUNDS = 11;
const COMMANDS = [
  ["-e", "0"],
  [CLI, "--help"],
  [CLI, "run", "orchard", "--ticks", "1"],
];

async function rowsIn(env, note) {
  const [cwd, times] = [scratchFolder(), COMMANDS.map(() => [])];
  for (let round = 0; round < ROUNDS; round++)
    for (const [i, args] of COMMANDS.entries())
      times[i].push(1000 * (await secondsOf(() => execFileSync(process.execPath, args, { cwd, env, stdio: "pipe" }))));
  const [bare, help, firstTick] = times.map(median);
  const baseline = ["`node -e 0`", bare];
  return [
    { what: `\`--help\`${note}, ms`, figure: help, baseline, atMost: 2 },
    { what: `\`run orchard --ticks 1\`${note}, ms`, figure: firstTick, baseline, atMost: 5 },
  ];
}

// Node reads extra certificates at every start, which adds the same time to both sides and so flatters the ratio.
const { NODE_EXTRA_CA_CERTS, ...plain } = process.env;
report([
  ...(await rowsIn(plain, "")),
  ...(NODE_EXTRA_CA_CERTS ? await rowsIn(process.env, " with extra certificates") : []),
]);
