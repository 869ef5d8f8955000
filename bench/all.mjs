// Runs each benchmark in this folder in a process of its own, and prints one table.     npm run bench [-- NAME…]
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { secondsOf, tableOf } from "./support.mjs";

const known = readdirSync(new URL(".", import.meta.url))
  .flatMap((file) => /^(.+)\.mjs$/.exec(file)?.[1] ?? [])
  .filter((name) => name !== "all" && name !== "support");
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = names.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Choose from ${known.join(", ")}.`);
  process.exit(2);
}

const [rows, notes] = [[], []];
for (const name of names) {
  process.stderr.write(`${name}… `);
  const child = fork(new URL(`${name}.mjs`, import.meta.url), [], { stdio: ["ignore", 2, 2, "ipc"] });
  child.on("message", ({ rows: more = [], skipped }) => {
    rows.push(...more.map((row) => ({ ...row, what: `\`${name}\` ${row.what}` })));
    if (skipped) notes.push(skipped);
  });
  process.stderr.write(`${Math.round(await secondsOf(() => once(child, "close")))} s\n`);
  if (child.exitCode === 0) continue;
  notes.push(`Failed: ${name}.`);
  process.exitCode = 1;
}

const machine = `On ${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, with Node ${process.versions.node}.`;
console.log([`\n${tableOf(rows)}\n`, ...notes, machine].join("\n"));
