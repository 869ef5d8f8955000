// Replaces two of tsc's files, the command line and the Lua worker, with bundles. Node takes far longer to find and
// link some 250 modules than a short run takes. The library is left as it is, for its user's own bundler.
import { readdirSync, rmSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "vite";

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
