import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf, MoonvaleError, readText, UsageError } from "../../index.js";
import { editorFiles } from "../editor.js";
import type { Flags } from "../flags.js";
import { withHost } from "../lifecycle.js";
import { note, say } from "../output.js";
import { originOf } from "../settings.js";

const MARK = /^\/\/ Written by `moonvale types`/;

/** A formatter may have been over the file since. */
const essence = (text: string): string => text.replace(/[\s;|'"]/g, "");

export default async function types(world: string, flags: Flags): Promise<number> {
  const typescript = await withHost({ ...flags, db: ":memory:" }, async (host) =>
    (await host.found(world, originOf(flags))).types(),
  );
  const folder = existsSync(join(world, "world.lua")) ? world : basename(world) === "world.lua" && dirname(world);
  const out = flags.out ?? (folder ? join(folder, "world.d.ts") : `${world.replace(/\.lua$/i, "")}.d.ts`);
  if (existsSync(out) && !MARK.test(readText(out)))
    throw new UsageError(
      `${out} was not written by this command, so it is left as it is. Name another file with --out`,
    );

  const files = new Map([[out, typescript], ...(folder ? editorFiles(folder) : [])]);
  const stale = [...files].filter(([path, text]) => !existsSync(path) || essence(readText(path)) !== essence(text));
  if (stale.length === 0) say(`${out} is up to date.`);
  for (const [path, text] of stale) {
    if (flags.check) {
      note(`${path} is out of date. Run this again without --check`);
      continue;
    }
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    } catch (error) {
      throw new MoonvaleError(`cannot write ${path}: ${messageOf(error)}`);
    }
    say(`Wrote ${path}`);
  }
  return Number(flags.check === true && stale.length > 0);
}
