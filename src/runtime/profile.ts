// Where a world's Lua spends its time, as core/sandbox/sampling.lua has sampled it.
import { z } from "zod";
import { luaRecord, luaText } from "../protocol/shapes.js";

const Row = z.object({ file: luaText, line: z.int(), own: z.number(), total: z.number(), name: luaText.optional() });
export const Sampled = z.object({ seconds: z.number(), functions: luaRecord(Row), lines: luaRecord(Row) });

/** Each list has the slowest first. A call on the engine, such as `w:near`, counts as its caller's own time. */
export interface LuaProfile {
  /** All the time in Lua. What no function has as its own is the engine's. */
  seconds: number;
  /** `totalSeconds` includes the world's other functions that it called. */
  functions: { name: string; file: string; line: number; ownSeconds: number; totalSeconds: number }[];
  lines: { file: string; line: number; ownSeconds: number }[];
}

export function profileOf(sampled: z.infer<typeof Sampled>, pathOf: (file: string) => string): LuaProfile {
  const slowest = (rows: typeof sampled.lines) => Object.values(rows).sort((a, b) => b.own - a.own);
  const timed = ({ file, line, own }: z.infer<typeof Row>) => ({ file: pathOf(file), line, ownSeconds: own });
  return {
    seconds: sampled.seconds,
    functions: slowest(sampled.functions).map((row) => ({ name: row.name!, ...timed(row), totalSeconds: row.total })),
    lines: slowest(sampled.lines).map(timed),
  };
}
