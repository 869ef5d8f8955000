import type { Flags } from "../flags.js";
import { withHost } from "../lifecycle.js";
import { say, sayJson } from "../output.js";
import { originOf } from "../settings.js";

const isTable = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** A value on one line, much as it would be written in Lua. */
function written(value: unknown): string {
  if (Array.isArray(value)) return `{${value.map(written).join(", ")}}`;
  if (isTable(value)) return `{${entries(value).join(", ")}}`;
  return typeof value === "string" && !/^(\w+|function \w+)$/.test(value) ? JSON.stringify(value) : String(value);
}

function entries(table: object): string[] {
  return Object.entries(table)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, value]) => `${key} = ${written(value)}`);
}

function line(declaration: unknown): string {
  if (!isTable(declaration) || Array.isArray(declaration)) return written(declaration);
  const { name, ...rest } = declaration;
  return [typeof name === "string" && name, entries(rest).join(", ")].filter(Boolean).join(": ");
}

export default async function inspect(world: string, flags: Flags): Promise<void> {
  const inspection = await withHost({ ...flags, db: ":memory:" }, async (host) =>
    (await host.found(world, originOf(flags))).inspect(),
  );
  if (flags.json) return sayJson(inspection);
  const { name, level, levels, hash, families } = inspection;
  say(`${name}${level === undefined ? "" : `, level ${level}`}  ${hash}`);
  if (levels.length > 0)
    say("", "levels", ...levels.map((each) => `  ${[each.name, each.what].filter(Boolean).join(": ")}`));
  for (const family of families.filter(({ declarations }) => declarations.length > 0))
    say("", `${family.name}  ${family.hash}`, ...family.declarations.map((each) => `  ${line(each)}`));
}
