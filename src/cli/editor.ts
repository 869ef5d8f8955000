// The definitions of the Lua API, for an editor that opens a world's folder.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const TEMPLATE = fileURLToPath(new URL("../../template/", import.meta.url));

function installedTypes(folder: string): string | undefined {
  const types = join(folder, "node_modules/moonvale/template/types");
  if (existsSync(types)) return types;
  return dirname(folder) === folder ? undefined : installedTypes(dirname(folder));
}

/**
 * The files that a world's folder should have, by path. Where Moonvale is installed, the editor reads the definitions
 * from the package, so an upgrade brings its own. Elsewhere they are copied, and a copy is kept current.
 */
export function editorFiles(folder: string): Map<string, string> {
  const files = new Map<string, string>();
  const settings = join(folder, ".luarc.json");
  const installed = installedTypes(resolve(folder));
  if (!existsSync(settings)) {
    const library = installed ? relative(folder, installed).replaceAll(sep, "/") : "types";
    files.set(
      settings,
      readFileSync(join(TEMPLATE, ".luarc.json"), "utf8").replace('"types"', JSON.stringify(library)),
    );
  }
  const copy = join(folder, "types");
  const hasCopy = existsSync(join(copy, "w.lua")) || (!installed && files.has(settings));
  for (const name of hasCopy ? readdirSync(join(TEMPLATE, "types")) : [])
    files.set(join(copy, name), readFileSync(join(TEMPLATE, "types", name), "utf8"));
  return files;
}
