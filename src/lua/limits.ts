import { z } from "zod";
import { DEFAULT_MEMORY_BYTES } from "./memory-limits.js";

export interface Limits {
  /** How long Lua may run without finishing a tick or, in a script, without using a port. */
  timeMs: number;
  memoryBytes: number;
}

export const DEFAULT_LIMITS: Limits = { timeMs: 10_000, memoryBytes: DEFAULT_MEMORY_BYTES };

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const LimitChanges = z
  .strictObject({ timeMs: z.number().positive().max(LONGEST_TIMER_MS), memoryBytes: z.number().min(2 ** 25) })
  .partial();

export function changedLimits(changes: z.infer<typeof LimitChanges> = {}): Limits {
  const { timeMs = DEFAULT_LIMITS.timeMs, memoryBytes = DEFAULT_LIMITS.memoryBytes } = changes;
  return { timeMs, memoryBytes };
}
