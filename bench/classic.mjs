// Schelling, wolf-sheep and flocking, beside Mesa running the same rules. Each side founds and runs each model
// several times in one process, in turns, after one run that is not counted. Times include founding.
//   pip install mesa networkx;  [PYTHON=path] node bench/classic.mjs [runtimes] [models]
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { entryOf, worldFiles } from "../dist/host/worlds.js";
import { runtimeNamed } from "../dist/lua/runtimes.js";
import { DEFAULT_LIMITS } from "../dist/lua/vm.js";
import { Measures } from "../dist/lua/world-messages.js";
import { WorldVm } from "../dist/lua/world-vm.js";
import { median, report } from "./support.mjs";

const [runtimes = ["wasmoon", "luajit"], models = ["schelling", "wolf-sheep", "flocking"]] = process.argv
  .slice(2)
  .map((list) => list.split(","));
const TICKS = { schelling: 20, "wolf-sheep": 100, flocking: 100 };
const ROUNDS = { small: 9, large: 3 };
const TARGETS = { "schelling large": 2, "flocking small": 4, "flocking large": 4 };

const python = spawn(process.env.PYTHON ?? "python3", [fileURLToPath(new URL("classic_mesa.py", import.meta.url))], {
  stdio: ["pipe", "pipe", "inherit"],
});
const answers = createInterface(python.stdout)[Symbol.asyncIterator]();

async function inMesa(model, size, seed) {
  python.stdin.write(`${model} ${size} ${seed}\n`);
  const { value } = await answers.next();
  if (!value) throw new Error("Mesa did not answer. Set PYTHON to a Python that has mesa and networkx");
  return JSON.parse(value);
}

// A run starts a VM of its own, so this goes one layer down, where a VM can be founded again.
async function inMoonvale(vm, model, size, seed) {
  const started = performance.now();
  let { tick } = (await vm.found({ seed, params: { size } })).report;
  while (tick < TICKS[model]) ({ tick } = await vm.advance(TICKS[model] - tick));
  const ms = performance.now() - started;
  return { ms, measures: (await vm.call("measures", [], Measures)).value };
}

for (const model of models) {
  const files = worldFiles(entryOf(model, "."), {}, ".");
  const vms = runtimes.map((runtime) => new WorldVm(files, runtimeNamed(runtime), DEFAULT_LIMITS));
  const sides = [inMesa, ...vms.map((vm) => inMoonvale.bind(null, vm))];
  for (const [size, rounds] of Object.entries(ROUNDS)) {
    const results = sides.map(() => []);
    for (let seed = 0; seed <= rounds; seed++)
      for (const [i, side] of sides.entries()) results[i].push(await side(model, size, seed));

    const [mesa, ...ours] = results.map(([first, ...runs]) => ({ first, runs, ms: median(runs.map(({ ms }) => ms)) }));
    const mean = ({ runs }, name) => runs.reduce((sum, { measures }) => sum + measures[name], 0) / runs.length;
    const target = `over ${TARGETS[`${model} ${size}`] ?? 1}`;
    report(`${model}, ${size}: the median of ${rounds} runs`, [
      [`Mesa ${mesa.first.version}, ms`, mesa.ms],
      ...ours.flatMap(({ ms }, i) => [
        [`${runtimes[i]}, ms`, ms],
        [`${runtimes[i]}, times faster`, mesa.ms / ms, runtimes[i] === "wasmoon" && target],
      ]),
      ...Object.keys(mesa.first.measures).flatMap((name) => [
        [`mean final ${name}, Mesa`, mean(mesa, name)],
        [`mean final ${name}, Moonvale`, mean(ours[0], name)],
      ]),
    ]);
  }
  await Promise.all(vms.map((vm) => vm.close()));
}
python.stdin.end();
