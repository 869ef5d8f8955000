import { buffer } from "node:stream/consumers";
import { editUnit, readText, readUnit, unitsOf, UsageError } from "../../index.js";
import type { Flags } from "../flags.js";
import { note, say, sayJson } from "../output.js";

type EditFlags = Flags & { with?: string };

async function list(file: string, json: boolean | undefined): Promise<void> {
  const units = await unitsOf(file);
  if (json) return sayJson(units);
  if (units.length === 0) return note(`${file} has no named units`);
  const width = Math.max(...units.map(({ name }) => name.length));
  say(...units.map(({ name, line }) => (line === undefined ? name : `${name.padEnd(width)}  line ${line}`)));
}

async function newSource(unit: string, flags: EditFlags): Promise<string> {
  if (flags.with !== undefined) return readText(flags.with);
  if (process.stdin.isTTY) note(`Type the new source of ${unit}, then press Ctrl-D.`);
  const bytes = await buffer(process.stdin);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError("the new source is not UTF-8 text");
  }
}

export default async function edit(file: string, unit: string | undefined, flags: EditFlags): Promise<void> {
  const given = (["with", "show", "json"] as const).filter((flag) => flags[flag] !== undefined);
  if (given.length > 1) throw new UsageError(`--${given[0]} cannot go with --${given[1]}`);
  if (unit === undefined && given[0] && !flags.json) throw new UsageError(`--${given[0]} needs the name of a unit`);
  if (unit === undefined) return list(file, flags.json);
  if (flags.json) throw new UsageError("--json is for the list of units. Leave out the unit's name");
  if (flags.show) return void process.stdout.write(await readUnit(file, unit));
  note(`${await editUnit(file, unit, await newSource(unit, flags))} ${unit} in ${file}`);
}
