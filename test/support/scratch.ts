import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { createHost, type Host, type HostOptions } from "../../src/index.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist", "cli", "main.js");

/** A folder of files that lasts for one test. Its name has a space, as users' folders do. */
export function scratch(files: Record<string, string | Uint8Array> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "moonvale test "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** As `scratch`, in a project that has installed Moonvale. */
export function project(files: Record<string, string | Uint8Array> = {}): string {
  const folder = scratch(files);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules", "moonvale"), "junction");
  return folder;
}

export async function testHost(options?: HostOptions): Promise<Host> {
  const host = await createHost(options);
  onTestFinished(() => host.close());
  return host;
}

/** A world of 10 by 10 with `declarations` in it, which start on line 3 and call the world `it`. */
export function worldWith(declarations: string, settings = ""): string {
  const head = `local world = require("world")\nlocal it = world.new({ name = "trial", space = { type = "grid", width = 10, height = 10 }, ${settings} })`;
  return join(scratch({ "world.lua": `${head}\n${declarations.trim()}\nreturn it\n` }), "world.lua");
}

export interface Finished {
  code: number;
  stdout: string;
  stderr: string;
}

export function node(args: string[], { cwd = scratch(), env = {}, input = "" } = {}): Promise<Finished> {
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      args,
      { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 26 },
      (error, stdout, stderr) => resolve({ code: error ? Number(error.code ?? 1) : 0, stdout, stderr }),
    );
    child.stdin!.on("error", () => {}).end(input);
  });
}

export const moonvale = (args: string[], options?: Parameters<typeof node>[1]): Promise<Finished> =>
  node([CLI, ...args], options);
