// Schemas for the two ways in which Lua is looser than JavaScript.
import { z } from "zod";

const lenient = new TextDecoder();

/** A Lua string meant for people. Bytes that are not UTF-8 become U+FFFD. */
export const luaText = z.union([z.string(), z.instanceof(Uint8Array).transform((bytes) => lenient.decode(bytes))]);

/** Lua cannot tell an empty record from an empty list. */
export function emptyAsRecord(value: unknown): unknown {
  return Array.isArray(value) && value.length === 0 ? {} : value;
}

/** Its keys come sorted, because Lua's own order changes from run to run. */
export function luaRecord<T>(value: z.ZodType<T>): z.ZodType<Record<string, T>> {
  return z
    .preprocess(emptyAsRecord, z.record(z.string(), value))
    .transform((record) => Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1))));
}
