// Each pattern of `w:connect` beside NetworkX's, and the epidemic beside Mesa running the same rules.
// Agreement is the gap between the two sides' means, in standard errors. Times are processor time.
//   pip install mesa networkx;  [PYTHON=path] node bench/networks.mjs [patterns,sizes,speed]
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { entryOf, worldFiles } from "../dist/files/worlds.js";
import { createHost } from "../dist/index.js";
import { Measures } from "../dist/protocol/world-messages.js";
import { runtimeNamed } from "../dist/runtime/runtimes.js";
import { DEFAULT_LIMITS } from "../dist/runtime/vm.js";
import { WorldVm } from "../dist/runtime/world-vm.js";
import { median, pythonPeer, report, scratchFolder } from "./support.mjs";

const NODES = 200;
const PATTERNS = [
  [{ type: "ring", degree: 4 }, 1],
  [{ type: "lattice", width: 10, wrap: false }, 1],
  [{ type: "lattice", width: 10, wrap: true }, 1],
  [{ type: "complete" }, 1],
  [{ type: "small_world", degree: 6, rewire: 0.1 }, 100],
  [{ type: "preferential", links: 2 }, 100],
  [{ type: "random", chance: 0.03 }, 100],
];
const MOST_ERRORS = 3;
const SIZE_SEEDS = 100;
const SPEED_SEEDS = 5;

const peer = pythonPeer("networks.py", "the networks", ["mesa", "networkx"]);
const ask = (...request) => peer.ask(JSON.stringify(request));
const versions = await ask("versions");

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function errorsApart(ours, theirs) {
  const squaredError = (values) => mean(values.map((value) => (value - mean(values)) ** 2)) / (values.length - 1 || 1);
  const gap = Math.abs(mean(ours) - mean(theirs));
  return gap < 1e-9 ? 0 : gap / Math.sqrt(squaredError(ours) + squaredError(theirs));
}

async function overSeeds(count, work) {
  const results = [];
  for (let seed = 1; seed <= count; seed++) results.push(await work(seed));
  return results;
}

async function patterns() {
  const host = await createHost();
  const world = join(scratchFolder(), "world.lua");
  const rows = [];
  for (const [pattern, seeds] of PATTERNS) {
    const written = Object.entries(pattern).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
    writeFileSync(
      world,
      `local it = require("world").new({ name = "pattern", space = { type = "graph" } })
       it:kind({ name = "node", count = ${NODES} })
       it:setup(function(w) w:connect(w:bodies(), { ${written.join(", ")} }) w.state.links = w:links() end)
       return it`,
    );
    const ours = await overSeeds(seeds, async (seed) => {
      const run = await host.found(world, { seed });
      const { links } = await run.state();
      await run.close();
      return ask("given", NODES, links);
    });
    const theirs = await overSeeds(seeds, (seed) => ask("generated", NODES, pattern, seed));
    const gaps = Object.keys(ours[0]).map((name) => {
      const [a, b] = [ours, theirs].map((side) => side.map((figures) => figures[name]));
      console.error(`${pattern.type}: ${name} ${mean(a).toFixed(4)}, and ${mean(b).toFixed(4)} in NetworkX`);
      return errorsApart(a, b);
    });
    const what = `${pattern.type}${pattern.wrap ? ", wrapped" : ""}, most standard errors from ${versions.networkx}`;
    rows.push({ what, figure: Math.max(...gaps), atMost: MOST_ERRORS });
  }
  await host.close();
  return rows;
}

// A run starts a VM of its own, so this goes one layer down, where a VM can be founded again.
const newVm = () => new WorldVm(worldFiles(entryOf("epidemic", "."), {}, "."), runtimeNamed("wasmoon"), DEFAULT_LIMITS);

const warmVm = newVm();

function processorMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function inMoonvale(people, seed, vm = warmVm) {
  const started = processorMs();
  let { report: last } = await vm.found({ seed, params: { people } });
  const founded = processorMs();
  while (last.outcome === undefined) last = await vm.advance(20);
  const runningMs = processorMs() - founded;
  const { cases } = (await vm.call("measures", [], Measures)).value;
  return { foundingMs: founded - started, runningMs, ticks: last.tick, cases };
}

async function sizes() {
  const ours = (await overSeeds(SIZE_SEEDS, (seed) => inMoonvale(1000, seed))).map(({ cases }) => cases);
  const theirs = (await overSeeds(SIZE_SEEDS, (seed) => ask("epidemic", 1000, seed))).map(({ cases }) => cases);
  return [
    { what: "epidemic of 1,000, mean final size", figure: mean(ours), baseline: [versions.mesa, mean(theirs)] },
    { what: "the same, in standard errors", figure: errorsApart(ours, theirs), atMost: MOST_ERRORS },
  ];
}

async function speed() {
  await inMoonvale(10_000, 0);
  const turns = await overSeeds(SPEED_SEEDS, async (seed) => ({
    mesa: await ask("epidemic", 10_000, seed),
    small: await inMoonvale(10_000, seed),
  }));
  const [mesa, small] = ["mesa", "small"].map((side) => turns.map((turn) => turn[side]));
  // In memory that earlier runs have used, the bodies would lie scattered, as they do not in a run's own VM.
  const ownVm = newVm();
  const large = [await inMoonvale(100_000, 1, ownVm)];
  await ownVm.close();
  // Runs differ in length, so each is counted by its ticks.
  const pace = (runs) =>
    median(runs.map(({ ticks, foundingMs, runningMs }) => (1000 * ticks) / (foundingMs + runningMs)));
  const bodyTickNs = (runs, people) => median(runs.map(({ ticks, runningMs }) => (1e6 * runningMs) / ticks / people));
  return [
    {
      what: "epidemic of 10,000, ticks/s with founding",
      figure: pace(small),
      baseline: [versions.mesa, pace(mesa)],
      atLeast: 2,
    },
    {
      what: "epidemic of 10,000, ns a body-tick",
      figure: bodyTickNs(small, 1e4),
      baseline: [versions.mesa, bodyTickNs(mesa, 1e4)],
    },
    {
      what: "epidemic of 100,000, ns a body-tick",
      figure: bodyTickNs(large, 1e5),
      baseline: ["10,000", bodyTickNs(small, 1e4)],
      atMost: 1.5,
    },
  ];
}

const PARTS = { patterns, sizes, speed };
const rows = [];
for (const name of process.argv[2]?.split(",") ?? Object.keys(PARTS)) rows.push(...(await PARTS[name]()));
await warmVm.close();
peer.end();
report(rows);
