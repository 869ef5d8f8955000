// Replaces two of tsc's files, the command line and the Lua worker, with bundles. Node takes far longer to find and
// link some 250 modules than a short run takes. The library is left as it is, for its user's own bundler.
// Then it gives a page the files that Node reads from the package: Lua, WebAssembly, settings and the bundled worlds.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "vite";
import { packOf, SEPARATOR } from "../dist/browser/packs.js";
import { shrinkModule } from "./shrink-lua.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const [SOURCE, DIST] = [join(ROOT, "src"), join(ROOT, "dist")];

/** The packages that every run loads. Any other stays outside, and is loaded if it is wanted. */
const INLINED = ["commander", "diff", "eventsource-parser", "fastest-levenshtein", "zod"];

/** A module that finds files from its own address goes on seeing the one that tsc gave it. */
const keepAddresses = (folder) => ({
  name: "keep-addresses",
  transform(code, id) {
    const inner = relative(SOURCE, id);
    if (inner.startsWith("..") || !code.includes("import.meta.url")) return null;
    const path = relative(folder, join(DIST, inner.replace(/\.ts$/, ".js"))).replaceAll(sep, "/");
    return code.replaceAll("import.meta.url", `new globalThis.URL(${JSON.stringify(path)}, import.meta.url).href`);
  },
});

for (const entry of ["cli/main", "runtime/worker"]) {
  const folder = dirname(join(DIST, entry));
  for (const old of readdirSync(folder)) if (old.startsWith("bundled-")) rmSync(join(folder, old));
  await build({
    configFile: false,
    root: ROOT,
    logLevel: "warn",
    plugins: [keepAddresses(folder)],
    ssr: { noExternal: INLINED },
    build: {
      ssr: join(SOURCE, `${entry}.ts`),
      outDir: folder,
      emptyOutDir: false,
      target: "node20",
      license: { fileName: "bundled-licenses.md" },
      rolldownOptions: { output: { chunkFileNames: "bundled-[name].js", comments: { jsdoc: false } } },
    },
  });
}

for (const fileName of ["bundled", "configs"]) {
  const lib = { entry: join(SOURCE, "browser", `${fileName}.ts`), formats: ["es"], fileName };
  const outDir = join(DIST, "browser");
  await build({ configFile: false, root: ROOT, logLevel: "warn", build: { lib, outDir, emptyOutDir: false } });
}

const ASSETS = join(DIST, "browser", "assets");
rmSync(ASSETS, { recursive: true, force: true });
mkdirSync(ASSETS);
const wasmoon = import.meta.resolve("wasmoon");
copyFileSync(new URL("glue.wasm", wasmoon), join(ASSETS, "lua.wasm"));
copyFileSync(new URL("../LICENSE", wasmoon), join(ASSETS, "wasmoon-license.md"));

const packs = new Map();
const files = readdirSync(join(ROOT, "core"), { recursive: true }).map((file) => file.replaceAll(sep, "/"));
for (const file of files.filter((each) => each.endsWith(".lua")).sort((a, b) => (a < b ? -1 : 1))) {
  const name = file.replace(/(\/init)?\.lua$/, "").replaceAll("/", ".");
  const source = shrinkModule(name, readFileSync(join(ROOT, "core", file), "utf8"));
  packs.set(packOf(name), [...(packs.get(packOf(name)) ?? []), name, source]);
}
for (const [pack, parts] of packs) writeFileSync(join(ASSETS, `${pack}.txt`), parts.join(SEPARATOR));
