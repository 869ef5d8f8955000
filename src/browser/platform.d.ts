// What Vite supplies. The DOM's own types are left out, so that they cannot be used elsewhere by mistake.
interface ImportMeta {
  glob(
    patterns: string | string[],
    options: { query: string; import: "default"; eager: true; exhaustive: true },
  ): Record<string, string>;
}
