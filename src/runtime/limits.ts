import { z } from "zod";
import { DEFAULT_MEMORY_BYTES } from "./memory-limits.js";

export interface Limits {
  /** How much processor time Lua may use without finishing a tick or, in a script, without using a port. */
  timeMs: number;
  memoryBytes: number;
}

export const DEFAULT_LIMITS: Limits = { timeMs: 10_000, memoryBytes: DEFAULT_MEMORY_BYTES };

export const LimitChanges = z
  .strictObject({ timeMs: z.number().positive(), memoryBytes: z.number().min(2 ** 25) })
  .partial();

export function changedLimits(changes: z.infer<typeof LimitChanges> = {}): Limits {
  const { timeMs = DEFAULT_LIMITS.timeMs, memoryBytes = DEFAULT_LIMITS.memoryBytes } = changes;
  return { timeMs, memoryBytes };
}
