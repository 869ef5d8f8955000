// Keeps this machine's paths out of what is shared.
import { win32 } from "node:path";

const isLocal = (path: string): boolean => win32.isAbsolute(path) || /^~|(^|[\\/])\.\.[\\/]/.test(path);

/** Cuts each local path that it is told of down to its last name, wherever that path appears. */
export class LocalPaths {
  /** Names that no path may be given. */
  readonly taken = new Set<string>();
  readonly #renamed = new Map<string, string>();

  shorten(paths: unknown[]): void {
    for (const path of paths) {
      if (typeof path !== "string" || !isLocal(path) || this.#renamed.has(path)) continue;
      let name = win32.basename(path);
      for (let n = 2; this.taken.has(name); n++) name = `${n}-${win32.basename(path)}`;
      this.taken.add(name);
      this.#renamed.set(path, name);
    }
  }

  json(value: unknown): string {
    const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
    const longestFirst = [...this.#renamed].sort(([a], [b]) => b.length - a.length);
    return longestFirst.reduce(
      (text, [path, name]) => text.replaceAll(inJson(path), () => inJson(name)),
      JSON.stringify(value),
    );
  }
}
