import type { Run, RunOptions } from "../../src/index.js";
import { scratch, testHost } from "./scratch.js";

/** The source of a world whose declarations, from line 2 on, are made on `it`. */
export function worldOf(space: string, declarations: string): string {
  return `local world = require("world") local it = world.new({ name = "trial", space = ${space} })\n${declarations}\nreturn it`;
}

export async function found(space: string, declarations: string, options: RunOptions = {}): Promise<Run> {
  return (await testHost()).found(scratch({ "world.lua": worldOf(space, declarations) }), options);
}

export const GRID = `{ type = "grid", width = 8, height = 8 }`;

/** Has the first body take each verb in turn, a tick apiece. */
export async function act(run: Run, ...verbs: string[]): Promise<void> {
  for (const verb of verbs) {
    const { ok, why } = await run.propose(1, [{ verb }]);
    if (!ok) throw new Error(why);
    await run.advance(1);
  }
}
