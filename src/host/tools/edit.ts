// `tablua.edit` on files.
import { accessSync, constants, readFileSync } from "node:fs";
import { z } from "zod";
import { hint, messageOf, MoonvaleError } from "../../errors.js";
import { luaText } from "../../protocol/shapes.js";
import { readText, shown } from "../../files/read.js";
import { createHost } from "../host.js";

const BYTE_ORDER_MARK = "\uFEFF";
const SURVEY = `local edit, path, text, unit, source = require("tablua.edit"), ...
  local units, why = edit.list(path, text)
  local found = { units = units, why = why }
  if units and unit then
    found.old, found.is_repeated = edit.read(path, text, unit), edit.read(path, text, unit .. "#2") ~= nil
  end
  if units and source then found.edited, found.why = edit.apply(path, text, unit, source) end
  return found`;

const Unit = z.object({ name: z.string(), kind: z.string(), line: z.int().optional() });
/** `name` reaches this unit and no other. Only the units of a `.lua` file have a `line`. */
export type Unit = z.infer<typeof Unit>;

/** With its byte-order mark, which an edit must keep. */
function exactText(path: string): string {
  const text = readText(path);
  return readFileSync(path).subarray(0, 3).toString() === BYTE_ORDER_MARK ? BYTE_ORDER_MARK + text : text;
}

const Survey = z.object({
  units: z.array(Unit).default([]),
  old: z.string().optional(),
  is_repeated: z.boolean().optional(),
  edited: z.string().optional(),
  why: luaText.optional(),
});

async function survey(path: string, text: string, unit?: string, source?: string): Promise<z.infer<typeof Survey>> {
  const host = await createHost();
  const found = Survey.parse(await host.eval(SURVEY, shown(path), text, unit, source).finally(() => host.close()));
  // Taking the first of several, as the core does, would overwrite a declaration that was not meant.
  if (found.is_repeated)
    throw new MoonvaleError(`${shown(path)} has several units named "${unit}". Use a name from the list of its units`);
  if (found.why !== undefined) throw new MoonvaleError(found.why);
  return found;
}

/** The units of a `.lua` or `.org` file, in order. */
export async function unitsOf(path: string): Promise<Unit[]> {
  return (await survey(path, exactText(path))).units;
}

/** One unit's source, with the comments above it. */
export async function readUnit(path: string, unit: string): Promise<string> {
  const { old, units } = await survey(path, exactText(path), unit);
  if (old !== undefined) return old;
  const names = units.map(({ name }) => name);
  throw new MoonvaleError(`${shown(path)} has no unit "${unit}". ${hint(unit, names)}`);
}

/**
 * Replaces one unit of a file, or adds it. The file is written whole or not at all, and keeps its line endings.
 * @example await editUnit("world.lua", "verb.pick", source);
 */
export async function editUnit(path: string, unit: string, source: string): Promise<"replaced" | "added"> {
  const text = exactText(path);
  const lines = source.replace(/(\r?\n)?$/, "\n").split(/\r?\n/);
  const { old, edited } = await survey(path, text, unit, lines.join(/\r?\n/.exec(text)?.[0] ?? "\n"));
  const { default: writeWhole } = await import("write-file-atomic");
  try {
    // Renaming into place would get around a file's being read-only.
    accessSync(path, constants.W_OK);
    await writeWhole(path, edited!);
  } catch (error) {
    throw new MoonvaleError(`cannot write ${shown(path)}: ${messageOf(error)}`);
  }
  return old === undefined ? "added" : "replaced";
}
