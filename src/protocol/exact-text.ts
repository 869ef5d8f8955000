import type { LuaValue } from "./codec.js";

function byteText(byte: number): string {
  const isPlain = byte >= 0x20 && byte < 0x7f && byte !== 0x22 && byte !== 0x5c;
  return isPlain ? String.fromCharCode(byte) : `\\x${byte.toString(16).padStart(2, "0")}`;
}

/**
 * A value as text that no other value has. It is JSON, but for what JSON would blur: `NaN`, `Infinity`, a key that is not
 * text, and `\xff` for a byte of a string that is not UTF-8. As in a digest, numbers count by value, so -0 is 0.
 */
export function exactText(value: LuaValue): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Uint8Array) return `"${Array.from(value, byteText).join("")}"`;
  if (Array.isArray(value)) return `[${value.map(exactText).join(",")}]`;
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  const pairs = entries.map(([key, item]) => `${exactText(key)}:${exactText(item)}`);
  return `{${pairs.sort().join(",")}}`;
}
