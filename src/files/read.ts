import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import type { z } from "zod";
import { messageOf, MoonvaleError } from "../errors.js";
import { isWorldFile } from "../protocol/data-files.js";
import { parse } from "../parse.js";
import { isYaml, yamlAsJson } from "./yaml.js";

const MOST_BYTES = 16 * 2 ** 20;

/** A path as the user would type it: from here if it is below here. */
export function shown(path: string): string {
  const near = relative(process.cwd(), path);
  return near.startsWith("..") || isAbsolute(near) ? resolve(path) : near || ".";
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function readBytes(path: string, mostBytes: number): Uint8Array {
  if (!isFile(path))
    throw new MoonvaleError(
      existsSync(path) ? `${shown(path)} is not a plain file` : `there is no file ${shown(path)}`,
    );
  if (statSync(path).size > mostBytes)
    throw new MoonvaleError(`${shown(path)} is over the limit of ${mostBytes / 2 ** 20} MB`);
  try {
    return readFileSync(path);
  } catch (error) {
    throw new MoonvaleError(`cannot read ${shown(path)}: ${messageOf(error)}`);
  }
}

/** Reads UTF-8, without any byte-order mark. */
export function readText(path: string, mostBytes = MOST_BYTES): string {
  const bytes = readBytes(path, mostBytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new MoonvaleError(`cannot read ${shown(path)}: it is not UTF-8 text. Save it as UTF-8`);
  }
}

export function readJson<T>(path: string, schema: z.ZodType<T>): T {
  const text = isYaml(path) ? yamlAsJson(readText(path), shown(path)) : readText(path);
  try {
    return parse(schema, JSON.parse(text), shown(path));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    // The message gives either a position or a piece of the text.
    const [, position] = /position (\d+)/.exec(error.message) ?? [];
    const line = position ? `:${text.slice(0, Number(position)).split("\n").length}` : "";
    throw new MoonvaleError(`${shown(path)}${line}: this is not JSON: ${error.message.replace(/\s+/g, " ")}`);
  }
}

/** Whether there is anything at this path, if only a link that leads nowhere. */
function isTaken(path: string): boolean {
  try {
    lstatSync(path);
    return true;
  } catch {
    return false;
  }
}

/** A path with its links followed, as far as it exists. Nothing if one of them leads nowhere. */
function followed(path: string): string | undefined {
  let nearest = resolve(path);
  while (!isTaken(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  return existsSync(nearest) ? resolve(realpathSync(nearest), relative(nearest, path)) : undefined;
}

/** Whether a path lies under `folder` once links are followed. Whether it exists makes no difference. */
export function liesUnder(folder: string, path: string): boolean {
  const real = followed(path);
  const inner = real === undefined ? ".." : relative(followed(folder) ?? folder, real);
  return inner.split(sep)[0] !== ".." && !isAbsolute(inner);
}

/** The path of a Lua or data file that lies under `folder`. */
export function fileUnder(folder: string, name: string): string | undefined {
  const path = resolve(folder, name);
  return isWorldFile(name) && isFile(path) && liesUnder(folder, path) ? path : undefined;
}
