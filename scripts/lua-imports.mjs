// Keeps the core's requires pointing one way, as .oxlintrc.json does for the host's imports.
import { readdirSync, readFileSync } from "node:fs";

const CORE = new URL("../core/", import.meta.url);

/** A module may require its own folder, and any of a lower rank. The files at the top of core/ have rank 0. */
const RANKS = { sandbox: 1, tablua: 1, ports: 1, "arock-log": 2, world: 2, mind: 3, agent: 4, host: 5 };

for (const file of readdirSync(CORE, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".lua"))) {
  const [own] = file.split(/[\\/]/);
  const code = readFileSync(new URL(file, CORE), "utf8").replace(/^\s*--.*/gm, "");
  for (const [, name] of code.matchAll(/require\("([\w.-]+)"\)/g)) {
    const [folder] = name.split(".");
    // "host" alone is the table of ports that a script is handed.
    if (name === "host" || folder === own || !RANKS[folder] || RANKS[folder] < RANKS[own]) continue;
    console.error(`core/${file} may not require "${name}"`);
    process.exitCode = 1;
  }
}
