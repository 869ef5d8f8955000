// The bundled worlds and their data, by their paths in the package. A page fetches this only if it needs one.
const FILES = import.meta.glob(["../../{worlds,configs}/**/*.{lua,json,tmj,tsj,tj,csv,tsv}", "!**/*_test.lua"], {
  query: "?raw",
  import: "default",
  eager: true,
  exhaustive: true,
});

export const bundledFile = (path: string): string | undefined => FILES[`../../${path}`];

export const bundledWorlds = Object.keys(FILES).flatMap((path) => /worlds\/([^/]+)\/world\.lua$/.exec(path)?.[1] ?? []);
