function plainer(_: string, value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (value instanceof Uint8Array) return new TextDecoder().decode(value);
  if (!value || typeof value !== "object" || Array.isArray(value)) return value;
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.sort(([a], [b]) => (String(a) < String(b) ? -1 : 1)));
}

/** JSON for any value from Lua. Keys are sorted, because Lua sends them in any order. */
export function stableJson(value: unknown): string {
  return JSON.stringify(value, plainer) ?? "null";
}

/** Deeper than Lua takes, and far from what overflows the stack of any code that walks a value. */
const MOST_DEPTH = 200;

function isWithin(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((item) => isWithin(depth - 1, item));
}

/** Gives nothing for text that is not JSON, or is nested too deep to be safe to use. */
export function parsedJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return isWithin(MOST_DEPTH, value) ? value : undefined;
  } catch {
    return undefined;
  }
}
