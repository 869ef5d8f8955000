// Which files a world may read, by their names. core/world/init.lua keeps the same rule for plain Lua.
import { MoonvaleError } from "../errors.js";

export const isSheet = (name: string): boolean => /\.[ct]sv$/i.test(name);

/** JSON, YAML and spreadsheets. Tiled's maps, tilesets and templates are JSON under endings of their own. */
export const isDataFile = (name: string): boolean => /\.(json|tmj|tsj|tj|ya?ml)$/i.test(name) || isSheet(name);

export const isWorldFile = (name: string): boolean => /\.lua$/i.test(name) || isDataFile(name);

/** A world asked for a file that it may not read, or cannot. The world may see the message, so it holds no path. */
export class RefusedFile extends MoonvaleError {
  constructor(name: string, why: string) {
    super(`cannot read "${name}": ${why}`);
  }
}

export const OTHER_KIND =
  "a data file must be JSON, YAML, CSV or TSV, and end in .json, .tmj, .tsj, .tj, .yaml, .yml, .csv or .tsv. Convert it, or rename it";
