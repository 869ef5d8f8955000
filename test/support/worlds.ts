import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { createHost, type Host, type HostOptions, type Run, type RunOptions } from "../../dist/index.js";

/** Writes files into a folder that lasts as long as the test. */
export function folderOf(files: Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), "moonvale-world-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

export async function testHost(options: HostOptions = {}): Promise<Host> {
  const host = await createHost(options);
  onTestFinished(() => host.close());
  return host;
}

/** The source of a world whose declarations, from line 2 on, are made on `it`. */
export function worldOf(space: string, declarations: string): string {
  return `local world = require("world") local it = world.new({ name = "trial", space = ${space} })\n${declarations}\nreturn it`;
}

export async function found(space: string, declarations: string, options: RunOptions = {}): Promise<Run> {
  return (await testHost()).found(folderOf({ "world.lua": worldOf(space, declarations) }), options);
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
