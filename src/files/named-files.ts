// A parameter can name a data file outside its world's folder, but only if the user gave it. A tape, a save or a
// checkpoint may be a stranger's, and so may the world.
import { resolve } from "node:path";
import { UsageError } from "../errors.js";
import { isDataFile } from "../protocol/data-files.js";
import { isFile } from "./read.js";
import { howToName, isOwnPath, type NamedFiles, ownFile } from "./worlds.js";

type Params = Record<string, unknown>;

/** The files that the user names by giving these parameters, in the folder `from`. */
export function namedFiles(given: Params, from: string): NamedFiles {
  const named: NamedFiles = {};
  for (const [param, value] of Object.entries(given)) {
    if (typeof value !== "string") continue;
    const path = resolve(from, value);
    if (isDataFile(value) || isFile(path)) named[param] = path;
  }
  return named;
}

export interface Inheritance {
  /** What the parameters were read from, such as "the tape". */
  source: string;
  inherited: Params;
  /** Those of the user's, which win. */
  given: Params;
}

/** Refuses an inherited parameter that names any data file but the world's own. Gives those found from `from`. */
export function vetInherited(entry: string, from: string, { source, inherited, given }: Inheritance): NamedFiles {
  const named: NamedFiles = {};
  for (const [param, value] of Object.entries(inherited)) {
    if (given[param] !== undefined || typeof value !== "string" || !isDataFile(value)) continue;
    // Where the user's folder has a file of that name, it was the one meant, and the world's own is no stand-in for it.
    const path = resolve(from, value);
    const isThere = isFile(path);
    if (isThere ? !isOwnPath(entry, path) : !ownFile(entry, value))
      throw new UsageError(
        `${source} sets "${param}" to "${value}", which is not among the world's own files. ${howToName(param, value)}`,
      );
    if (isThere) named[param] = path;
  }
  return named;
}
