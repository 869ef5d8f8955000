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

/** Gives nothing for text that is not JSON. */
export function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
