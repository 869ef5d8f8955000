import { excerpt, replayTrace, type RunDiff, stableJson, table, UsageError } from "../../index.js";
import type { Flags } from "../flags.js";
import { withHost } from "../lifecycle.js";
import { say, sayJson } from "../output.js";
import { firstGiven, originOf } from "../settings.js";

const MOST_VALUES = 12;
const VALUE_WIDTH = 60;
const COLUMN_WIDTH = 120;

function rowLines({ a, b }: RunDiff, { table: name, a: left, b: right }: RunDiff["rows"][number]): string[] {
  const differs = ([column, value]: [string, unknown]): boolean =>
    column !== "id" &&
    column !== "tick" &&
    (column === "name" || value !== left?.[column] || value !== right?.[column]);
  const said = (row: typeof left, other: typeof left): string =>
    row
      ? Object.entries(row)
          .filter(differs)
          .map(([column, value]) => `${column}: ${excerpt(String(value), String(other?.[column] ?? ""), COLUMN_WIDTH)}`)
          .join(", ")
      : "none";
  return ["", `the first of their ${name} to differ:`, `  ${a}  ${said(left, right)}`, `  ${b}  ${said(right, left)}`];
}

function describe(diff: RunDiff): string[] {
  const { a, b, from, to, tick, state, rows } = diff;
  if (diff.same) return [`runs ${a} and ${b} agree from tick ${from} to ${to}, which is all that they both have`];
  const values = state
    .slice(0, MOST_VALUES)
    .map(({ path, aText, bText }) => [path, excerpt(aText, bText, VALUE_WIDTH), excerpt(bText, aText, VALUE_WIDTH)]);
  return [
    `runs ${a} and ${b} part at tick ${tick}`,
    ...(values.length > 0 ? ["", ...table([[`at tick ${diff.stateTick}`, a, b], ...values])] : []),
    ...(state.length > MOST_VALUES ? [`and ${state.length - MOST_VALUES} more values, which --json lists`] : []),
    ...rows.flatMap((row) => rowLines(diff, row)),
  ];
}

const shown = (value: unknown): string =>
  typeof value === "number" ? String(Number(value.toFixed(6))) : (JSON.stringify(value) ?? "nothing");

/** `moonvale diff WORLD --trace FILE` */
async function diffTrace(world: string, path: string, flags: Flags): Promise<number> {
  const result = await withHost({ ...flags, db: ":memory:" }, (host) =>
    replayTrace(host, world, path, originOf(flags)),
  );
  const { steps, widestGap, difference } = result;
  if (flags.json) sayJson(result);
  else if (!difference) say(`all ${steps} steps match; the widest gap is ${widestGap.toExponential(1)}`);
  else {
    const { step, field } = difference;
    say(`step ${step}: ${field} is ${shown(difference.trace)} in the trace and ${shown(difference.world)} in ${world}`);
  }
  return result.ok ? 0 : 1;
}

/** As with diff(1), the exit code is 1 when they differ. */
export default async function diff(a: string, b: string | undefined, flags: Flags): Promise<number> {
  if ((b === undefined) === (flags.trace === undefined))
    throw new UsageError("diff takes two runs, or a world and --trace FILE");
  if (b === undefined && flags.db !== undefined)
    throw new UsageError("--db does nothing with --trace, which stores no run");
  if (b === undefined) return diffTrace(a, flags.trace!, flags);
  const idle = firstGiven(flags, ["seed", "level", "set", "runtime"]);
  if (idle) throw new UsageError(`--${idle} does nothing without --trace, since a stored run has its own`);
  const found = await withHost(flags, (host) => host.diff(a, b));
  if (flags.json) process.stdout.write(`${stableJson(found)}\n`);
  else say(...describe(found));
  return found.same ? 0 : 1;
}
