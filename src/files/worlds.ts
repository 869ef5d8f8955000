import { readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { hint, UsageError } from "../errors.js";
import { isDataFile, isSheet, isWorldFile, OTHER_KIND, RefusedFile } from "../protocol/data-files.js";
import type { WorldFiles } from "../runtime/world-vm.js";
import { PACKAGE_ROOT } from "../package-root.js";
import { csvAsJson } from "../protocol/csv.js";
import { withTilesUnpacked } from "../protocol/tiled-layers.js";
import { fileUnder, isFile, liesUnder, readText, shown } from "./read.js";
import { isYaml, yamlAsJson } from "./yaml.js";

const BUNDLED = join(PACKAGE_ROOT, "worlds");
const CONFIGS = "configs/";
const PACKAGE_CONFIGS = join(PACKAGE_ROOT, CONFIGS);

const OUTSIDE =
  "that name, or a link on the way, leaves the world's folder. Copy the file there, or name it yourself with --set";

export function bundledWorlds(): string[] {
  return readdirSync(BUNDLED).filter((name) => isFile(join(BUNDLED, name, "world.lua")));
}

/** A world is a `.lua` file, a folder with `world.lua`, or the name of a bundled world. */
export function entryOf(world: string, from: string): string {
  const path = resolve(from, world);
  const bundled = bundledWorlds().filter((name) => name === world.toLowerCase());
  const entry = [path, join(path, "world.lua"), ...bundled.map((name) => join(BUNDLED, name, "world.lua"))].find(
    isFile,
  );
  if (entry) return entry;
  throw new UsageError(
    `there is no world "${world}": give a .lua file, a folder with world.lua, or a bundled world. ${hint(world, bundledWorlds())}`,
  );
}

/** By parameter, the paths of the files that the user has named. */
type NamedFiles = Record<string, string>;

/** A world's own files are those under its folder, and the package's `configs/`. */
function ownFile(entry: string, name: string): string | undefined {
  return (
    fileUnder(dirname(entry), name) ??
    (name.startsWith(CONFIGS) ? fileUnder(PACKAGE_CONFIGS, name.slice(CONFIGS.length)) : undefined)
  );
}

const isOwnPath = (entry: string, path: string): boolean =>
  liesUnder(dirname(entry), path) || liesUnder(PACKAGE_CONFIGS, path);

/** The setting may be a stranger's, so it is quoted for the shell that it will be pasted into. */
function howToName(param: string, value: string): string {
  const setting = `${param}=${value}`;
  const quoted = /^[\w@%+=:,./-]+$/.test(setting) ? setting : `'${setting.replaceAll("'", "'\\''")}'`;
  return `Only you can name another. If this world may read it, give --set ${quoted} (in a program, params)`;
}

/** Lua reads only JSON. A run keeps this text, so a later change in how files are read cannot change a stored run. */
async function textForLua(path: string): Promise<string> {
  const text = readText(path);
  if (isSheet(path)) return csvAsJson(text, (await import("csv-parse/sync")).parse);
  return isYaml(path) ? yamlAsJson(text, shown(path)) : withTilesUnpacked(text);
}

/** A world may read its own files, and a data file that the user has named as the value of a parameter. */
export function worldFiles(entry: string, params: Record<string, unknown> = {}, named: NamedFiles = {}): WorldFiles {
  const folder = dirname(entry);
  const namedPath = (name: string): string | undefined =>
    Object.entries(named).find(([param]) => params[param] === name)?.[1];

  function find(name: string): string | undefined {
    if (name === basename(entry)) return entry;
    const path = namedPath(name);
    return path !== undefined && isDataFile(name) && isFile(path) ? path : ownFile(entry, name);
  }

  /** Nothing for a file that is missing. Whether one exists outside the folder changes nothing, unless it was named. */
  function whyNotFound(name: string): string | undefined {
    const path = namedPath(name);
    if (path !== undefined && isFile(path) && !isWorldFile(name)) return OTHER_KIND;
    const param = Object.keys(params).find((each) => params[each] === name);
    if (param !== undefined && path === undefined && isDataFile(name))
      return `it is not among the world's own files. ${howToName(param, name)}`;
    const own = resolve(folder, name);
    if (liesUnder(folder, own)) return isFile(own) ? OTHER_KIND : undefined;
    return path === undefined ? OUTSIDE : undefined;
  }

  return {
    entry: basename(entry),
    async read(name) {
      const path = find(name);
      if (path !== undefined) return textForLua(path);
      const why = whyNotFound(name);
      if (why !== undefined) throw new RefusedFile(name, why);
      return undefined;
    },
    pathOf: (name) => shown(find(name) ?? resolve(folder, name)),
  };
}

// A parameter can name a data file outside its world's folder, but only if the user gave it. A tape, a save or a
// checkpoint may be a stranger's, and so may the world.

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
