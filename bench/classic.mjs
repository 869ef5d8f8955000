// Schelling, wolf-sheep and flocking, beside Mesa running the same rules. Each side founds and runs each model
// several times in one process, in turns, after two small runs that are not counted. Times include founding.
//   pip install mesa networkx;  [PYTHON=path] node bench/classic.mjs [runtimes] [models]
import { entryOf, worldFiles } from "../dist/files/worlds.js";
import { runtimeNamed } from "../dist/runtime/runtimes.js";
import { DEFAULT_LIMITS } from "../dist/runtime/vm.js";
import { Measures } from "../dist/protocol/world-messages.js";
import { WorldVm } from "../dist/runtime/world-vm.js";
import { median, pythonPeer, report } from "./support.mjs";

const installed = ["wasmoon", "luajit"].filter((name) => !runtimeNamed(name).whyMissing?.());
const [runtimes = installed, models = ["schelling", "wolf-sheep", "flocking"]] = process.argv
  .slice(2)
  .map((list) => list.split(","));
const TICKS = { schelling: 20, "wolf-sheep": 100, flocking: 100 };
const ROUNDS = { small: 11, large: 1 };
const TARGETS = { schelling: 2, "wolf-sheep": 2, flocking: 4 };
const WARM_UPS = 2;

const peer = pythonPeer("classic_mesa.py", "the classic models", ["mesa", "networkx"]);
const inMesa = (model, size, seed) => peer.ask(`${model} ${size} ${seed}`);

// A run starts a VM of its own, so this goes one layer down, where a VM can be founded again.
async function inMoonvale(vm, model, size, seed) {
  const started = performance.now();
  let { tick } = (await vm.found({ seed, params: { size } })).report;
  while (tick < TICKS[model]) ({ tick } = await vm.advance(TICKS[model] - tick));
  const ms = performance.now() - started;
  return { ms, measures: (await vm.call("measures", [], Measures)).value };
}

const rows = [];
for (const model of models) {
  const files = worldFiles(entryOf(model, "."), {}, ".");
  const vms = runtimes.map((runtime) => new WorldVm(files, runtimeNamed(runtime), DEFAULT_LIMITS));
  const sides = [inMesa, ...vms.map((vm) => inMoonvale.bind(null, vm))];
  for (const side of sides) for (let i = 0; i < WARM_UPS; i++) await side(model, "small", 0);
  for (const [size, rounds] of Object.entries(ROUNDS)) {
    const results = sides.map(() => []);
    for (let seed = 1; seed <= rounds; seed++)
      for (const [i, side] of sides.entries()) results[i].push(await side(model, size, seed));

    const [mesa, ...ours] = results;
    const pace = (runs) => 1000 / median(runs.map(({ ms }) => ms));
    const mean = (runs, name) => runs.reduce((sum, { measures }) => sum + measures[name], 0) / runs.length;
    const baseline = [`Mesa ${mesa[0].version}`, pace(mesa)];
    for (const [i, runs] of ours.entries())
      rows.push({
        what: `${model}, ${size}, ${runtimes[i]}, runs/s`,
        figure: pace(runs),
        baseline,
        atLeast: runtimes[i] === "wasmoon" ? TARGETS[model] : undefined,
      });
    for (const name of Object.keys(mesa[0].measures))
      console.error(
        `${model}, ${size}: ${name} ends at ${mean(ours[0], name).toFixed(2)}, and at ${mean(mesa, name).toFixed(2)} in Mesa`,
      );
  }
  await Promise.all(vms.map((vm) => vm.close()));
}
peer.end();
report(rows);
