import { z } from "zod";
import { hint, UsageError } from "../errors.js";
import { parsedJson } from "../json.js";
import { parseArgument } from "../parse.js";
import { isSheet, RefusedFile } from "../protocol/data-files.js";
import { withTilesUnpacked } from "../protocol/tiled-layers.js";
import type { WorldFiles } from "../runtime/world-vm.js";

const ENTRY = "world.lua";

/**
 * The name of a bundled world, or a world's files as text by their names, `world.lua` among them. A function is asked
 * for them again at each `run.reload()`.
 */
export type World = string | Record<string, string> | (() => Record<string, string>);

const Files = z.union([z.string(), z.record(z.string(), z.string())]);

/** "./maps//a.json" and "lib/../maps/a.json" are "maps/a.json", as they are on a disk. */
function tidied(name: string): string {
  const parts: string[] = [];
  for (const [i, part] of name.split("/").entries()) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "." && (part !== "" || i === 0)) parts.push(part);
  }
  return parts.join("/");
}

const bundled = (): Promise<typeof import("./bundled.js")> => import("./bundled.js");

async function sheetAsJson(text: string): Promise<string> {
  const [csv, { parse }] = await Promise.all([import("../protocol/csv.js"), import("csv-parse/browser/esm/sync")]);
  return csv.csvAsJson(text, parse);
}

/** The world's files as they are now. */
export function filesOf(given: World): WorldFiles {
  const world = parseArgument(Files, typeof given === "function" ? given() : given, "the world");
  if (typeof world !== "string" && !Object.keys(world).map(tidied).includes(ENTRY))
    throw new UsageError(`a world's files must include one named "${ENTRY}"`);
  const own = new Map(
    typeof world === "string" ? [] : Object.entries(world).map(([name, text]) => [tidied(name), text]),
  );
  const folder = typeof world === "string" ? `worlds/${world.toLowerCase()}/` : "";

  async function read(given: string): Promise<string | undefined> {
    const name = tidied(given);
    const text = folder ? (await bundled()).bundledFile(folder + name) : own.get(name)?.replace(/^\uFEFF/, "");
    if (text !== undefined && isSheet(name)) return sheetAsJson(text);
    // The page has handed these files over, so JSON is welcome under any name.
    if (text !== undefined && !/\.(lua|json|tmj|tsj|tj)$/i.test(name) && parsedJson(text) === undefined)
      throw new RefusedFile(given, "in a browser, a data file must be JSON, CSV or TSV. Convert it");
    if (text !== undefined) return withTilesUnpacked(text);
    if (typeof world === "string" && name === ENTRY)
      throw new UsageError(`there is no bundled world "${world}". ${hint(world, (await bundled()).bundledWorlds)}`);
    return name.startsWith("configs/") ? (await bundled()).bundledFile(name) : undefined;
  }

  const names = [...own.keys()].filter((name) => /\.(lua|json|tmj|tsj|tj)$/i.test(name) || isSheet(name));
  return { entry: ENTRY, read, names, pathOf: (name) => folder + name };
}
