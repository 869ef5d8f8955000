import type { Run } from "../../src/index.js";
import { RUNTIME_NAMES, type RuntimeName, runtimeNamed } from "../../src/runtime/runtimes.js";
import { needs } from "./needs.js";

/** A `test` that needs these runtimes. */
export function on(...names: RuntimeName[]): ReturnType<typeof needs> {
  return needs(
    names.join(", "),
    names.every((name) => !runtimeNamed(name).whyMissing?.()),
  );
}

/** An even number of ticks, fewer for a crowded world, so that the slow runtimes can make the same check. */
export async function stretchFor(run: Run, mostTicks: number): Promise<number> {
  const ticks = Math.min(mostTicks, (25 * mostTicks) / (await run.bodies()).length);
  return 2 * Math.max(1, Math.floor(ticks / 2));
}

export { RUNTIME_NAMES };
export const CHILD_RUNTIMES = ["lua5.4", "lua5.5", "luajit", "luerl"] as const;
