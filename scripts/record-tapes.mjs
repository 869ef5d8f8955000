// Remakes the tapes in exemplars/ with real models, and checks that each replays to the digest it was made with.
// What a tape already holds is not asked again.
//   node scripts/import-models.mjs      once, to give Ollama the models of configs/models-small.json
//   node scripts/record-tapes.mjs [name…] [--server ADDRESS]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const village = (name) => ["village", "--script", `worlds/village/${name}.txt`];
const SMALLEST = ["--model", "smollm2:360m-instruct-q8_0", "--embedding", "none"];
const LARGER = ["--model", "smollm2:1.7b-instruct-q4_K_M", "--embedding", "none"];
const TOWN = ["town", "--ticks", "9000", "--model", "smollm3:3b-q4_0", "--embedding", "none"];
const town = (...flags) => [...TOWN, "--thought", "study", "--in-flight", "6", ...flags];
const eight = (...flags) => [...TOWN, "--thought", "game", "--in-flight", "4", "--set", "population=8", ...flags];
const RUNS = {
  town: town(),
  "town/eight-seed-1": eight(),
  "town/eight-seed-2": eight("--seed", "2"),
  "town/eight-seed-3": eight("--seed", "3"),
  "town/eight-no-party": eight("--set", "event=false"),
  "town/eight-no-notes": eight("--off", "notes"),
  "town/flood": town("--set", "residents=flood.csv"),
  bandit: village("bandit"),
  hour: village("hour"),
  // With all 24 on the move, a listener has mostly walked off by the time that a slower answer lands.
  rumour: [...village("rumour"), "--thought", "scripts/quick-answers.json"],
  orchard: ["orchard", "--ticks", "200"],
  fishery: ["fishery", "--set", "months=2"],
  werewolf: ["werewolf"],
  market: ["market", "--ticks", "125", "--set", "farmers=2", "--set", "bakers=2", ...LARGER],
  evacuation: ["evacuation", "--ticks", "45", "--in-flight", "3", ...SMALLEST],
  tavern: ["examples/tavern", "--script", "examples/tavern/evening.txt"],
};

function node(...args) {
  return execFileSync(process.execPath, args, {
    cwd: fileURLToPath(new URL("..", import.meta.url)),
    stdio: ["ignore", "pipe", "inherit"],
  });
}

const moonvale = (...args) => node("dist/cli/main.js", ...args, "--db", ":memory:");
const NAMES = [...Object.keys(RUNS), "mend"];

const { values, positionals } = parseArgs({ options: { server: { type: "string" } }, allowPositionals: true });
const server = values.server === undefined ? [] : ["--server", values.server];

for (const name of positionals.length > 0 ? positionals : NAMES) {
  assert(NAMES.includes(name), `there is no tape "${name}". Choose from: ${NAMES.join(", ")}`);
  if (name === "mend") {
    process.stdout.write(node("exemplars/mend/mend.mjs", "--record"));
    continue;
  }
  const tape = `exemplars/${name}.tape`;
  // In lockstep, a slow machine records the same tape as a fast one.
  const live = ["--live", "--lockstep", "--models", "configs/models-small.json", "--record", tape, ...server];
  const recorded = JSON.parse(moonvale("run", ...RUNS[name], ...live, "--json"));
  const replayed = JSON.parse(moonvale("run", RUNS[name][0], "--from", tape, "--json"));
  assert.equal(replayed.digest, recorded.digest);
  console.log(`${tape}: ${recorded.minds.requests} requests, and it replays to the same digest, ${recorded.digest}`);
}
