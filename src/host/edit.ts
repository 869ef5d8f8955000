// `tablua.edit` on files.
import { accessSync, constants, readFileSync } from "node:fs";
import { z } from "zod";
import { hint, messageOf, MoonvaleError } from "../errors.js";
import { readText, shown } from "./files.js";
import { createHost } from "./host.js";

const BYTE_ORDER_MARK = "\uFEFF";
const CALL = `local name, path, text, unit, source = ...
  local value, why = require("tablua.edit")[name](path, text, unit, source)
  return { value = value, why = why }`;

const Unit = z.object({ name: z.string(), kind: z.string(), line: z.int().optional() });
/** `name` reaches this unit and no other. Only the units of a `.lua` file have a `line`. */
export type Unit = z.infer<typeof Unit>;

/** With its byte-order mark, which an edit must keep. */
function exactText(path: string): string {
  const text = readText(path);
  return readFileSync(path).subarray(0, 3).toString() === BYTE_ORDER_MARK ? BYTE_ORDER_MARK + text : text;
}

async function call<T>(name: string, result: z.ZodType<T>, path: string, ...args: string[]): Promise<T> {
  const host = await createHost();
  const answer = await host.eval(CALL, name, shown(path), ...args).finally(() => host.close());
  const { value, why } = answer as { value?: unknown; why?: string };
  if (why !== undefined) throw new MoonvaleError(why);
  return result.parse(value);
}

/** The units of a `.lua` or `.org` file, in order. */
export function unitsOf(path: string): Promise<Unit[]> {
  return call("list", z.array(Unit), path, exactText(path));
}

/** One unit's source, with the comments above it. */
export async function readUnit(path: string, unit: string): Promise<string> {
  const names = (await unitsOf(path)).map(({ name }) => name);
  return call("read", z.string(), path, exactText(path), unit).catch((error: unknown) => {
    throw error instanceof MoonvaleError ? new MoonvaleError(`${error.message}. ${hint(unit, names)}`) : error;
  });
}

/**
 * Replaces one unit of a file, or adds it. The file is written whole or not at all, and keeps its line endings.
 * @example await editUnit("world.lua", "verb.pick", source);
 */
export async function editUnit(path: string, unit: string, source: string): Promise<"replaced" | "added"> {
  const text = exactText(path);
  const lines = source.replace(/(\r?\n)?$/, "\n").split(/\r?\n/);
  const edited = await call("apply", z.string(), path, text, unit, lines.join(/\r?\n/.exec(text)?.[0] ?? "\n"));
  const wasThere = await call("read", z.string(), path, text, unit).then(Boolean, () => false);
  const { default: writeWhole } = await import("write-file-atomic");
  try {
    // Renaming into place would get around a file's being read-only.
    accessSync(path, constants.W_OK);
    await writeWhole(path, edited);
  } catch (error) {
    throw new MoonvaleError(`cannot write ${shown(path)}: ${messageOf(error)}`);
  }
  return wasThere ? "replaced" : "added";
}
