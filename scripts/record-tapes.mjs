// Remakes the tapes in exemplars/ with real models. What a tape already holds is not asked again.
//   node scripts/import-models.mjs      once, to give Ollama the models of configs/models-small.json
//   node scripts/record-tapes.mjs [name…]
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

// In lockstep, a slow machine records the same tape as a fast one.
const live = (name) => [
  "--live",
  "--lockstep",
  "--models",
  "configs/models-small.json",
  "--record",
  `exemplars/${name}.tape`,
];
const village = (name) => ["run", "village", "--script", `worlds/village/${name}.txt`, ...live(name)];

const TAPES = {
  bandit: village("bandit"),
  hour: village("hour"),
  rumour: village("rumour"),
  orchard: ["run", "orchard", "--ticks", "200", ...live("orchard")],
  fishery: ["run", "fishery", ...live("fishery")],
  werewolf: ["run", "werewolf", ...live("werewolf")],
};

const cwd = fileURLToPath(new URL("..", import.meta.url));
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TAPES)) {
  if (!TAPES[name]) throw new Error(`there is no tape "${name}". Choose from: ${Object.keys(TAPES).join(", ")}`);
  const { status } = spawnSync(process.execPath, ["dist/cli/main.js", ...TAPES[name], "--db", ":memory:"], {
    cwd,
    stdio: "inherit",
  });
  if (status !== 0) process.exit(status ?? 1);
}
