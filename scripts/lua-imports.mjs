// Keeps the core's requires pointing one way, as .oxlintrc.json does for the host's imports, and free of circles.
// A require inside a function counts as any other does.
//   node scripts/lua-imports.mjs [folder]
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const [core = fileURLToPath(new URL("../core/", import.meta.url))] = process.argv.slice(2);

/** A module may require its own folder, and any of a lower rank. The files at the top of core/ have rank 0. */
const RANKS = {
  unicode: 0,
  sandbox: 1,
  tablua: 1,
  ranker: 1,
  ports: 2,
  "arock-log": 3,
  world: 3,
  mind: 4,
  agent: 5,
  host: 6,
};

/** The same inside core/world, lowest first. The files at its top come last, since they put the rest together. */
const WORLD = ["values", "stdlib", "space", "sim", "mechanics", "compile", "save", "views", "lanes", undefined];

function refuse(problem) {
  console.error(problem);
  process.exitCode = 1;
}

/** What each file requires. A name that is put together as the program runs stands for every file that it could be. */
function readRequires() {
  const files = readdirSync(core, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".lua"))
    .map((file) => file.replaceAll("\\", "/"));
  const moduleOf = (file) => file.replace(/(\/init)?\.lua$/, "").replaceAll("/", ".");
  const requiredBy = (file) => {
    // A comment or a message may quote a require.
    const code = readFileSync(join(core, file), "utf8").replace(/^\s*--.*|(?<=[ (])'[^'\n]*'/gm, "");
    return [...code.matchAll(/require\("([\w.-]+)"( \.\.)?/g)].flatMap(([, name, isPrefix]) =>
      files.filter(
        (other) => other !== file && (isPrefix ? moduleOf(other).startsWith(name) : moduleOf(other) === name),
      ),
    );
  };
  return new Map(files.map((file) => [file, requiredBy(file)]));
}

function mayRequire(file, other) {
  const [from, to] = [file, other].map((path) => path.split("/").slice(0, -1));
  if (from[0] !== to[0]) return !RANKS[to[0]] || RANKS[to[0]] < RANKS[from[0]];
  return from[0] !== "world" || WORLD.indexOf(to[1]) <= WORLD.indexOf(from[1]);
}

const requires = readRequires();
const visited = new Set();

function findCircles(file, path) {
  if (path.includes(file)) refuse(`a circle of requires: ${[...path.slice(path.indexOf(file)), file].join(" -> ")}`);
  if (visited.has(file)) return;
  visited.add(file);
  for (const other of requires.get(file)) findCircles(other, [...path, file]);
}

for (const [file, others] of requires) {
  const [top, folder] = file.split("/").slice(0, -1);
  if (top === "world" && !WORLD.includes(folder)) refuse(`give world/${folder} a place in scripts/lua-imports.mjs`);
  for (const other of others) if (!mayRequire(file, other)) refuse(`${file} may not require ${other}`);
  findCircles(file, []);
}
