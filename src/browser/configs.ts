// The package's default settings. scripts/bundle.mjs writes the files in, since a page cannot read them from a disk.
const FILES = import.meta.glob("../../configs/{models,thought}.json", {
  query: "?raw",
  import: "default",
  eager: true,
  exhaustive: true,
});

export const config = (name: "models" | "thought"): unknown => JSON.parse(FILES[`../../configs/${name}.json`]!);
