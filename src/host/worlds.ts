import { readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { hint, UsageError } from "../errors.js";
import type { WorldFiles } from "../lua/world-vm.js";
import { PACKAGE_ROOT } from "../package-root.js";
import { fileUnder, isFile, readText, shown } from "./files.js";
import { isYaml, yamlAsJson } from "./yaml.js";

const BUNDLED = join(PACKAGE_ROOT, "worlds");
const CONFIGS = "configs/";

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

/**
 * A world may read the files under its own folder, the package's `configs/`, and a data file that the user has
 * named as the value of a parameter.
 */
export function worldFiles(entry: string, params: Record<string, unknown>, from: string): WorldFiles {
  const folder = dirname(entry);
  function find(name: string): string | undefined {
    if (name === basename(entry)) return entry;
    const isNamed =
      /\.(json|ya?ml)$/i.test(name) && Object.values(params).includes(name) && isFile(resolve(from, name));
    if (isNamed) return resolve(from, name);
    return (
      fileUnder(folder, name) ??
      (name.startsWith(CONFIGS) ? fileUnder(join(PACKAGE_ROOT, CONFIGS), name.slice(CONFIGS.length)) : undefined)
    );
  }
  return {
    entry: basename(entry),
    async read(name) {
      const path = find(name);
      return path && (isYaml(path) ? yamlAsJson(readText(path), shown(path)) : readText(path));
    },
    pathOf: (name) => shown(find(name) ?? resolve(folder, name)),
  };
}
