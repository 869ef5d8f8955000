// What Vite supplies to the files that scripts/bundle.mjs bundles.
// The DOM's own types are left out, so that they cannot be used elsewhere by mistake.
interface ImportMeta {
  glob(
    patterns: string | string[],
    options: { query: "?raw"; import: "default"; eager: true; exhaustive: true },
  ): Record<string, string>;
}
