// Finds the first tick at which two stored runs part, by their rows and by replaying their states.
import { z } from "zod";
import { MoonvaleError } from "../../errors.js";
import type { LuaValue } from "../../lua/codec.js";
import { exactText } from "../../lua/exact-text.js";
import { Data } from "../../lua/world-messages.js";
import type { Db } from "../../ports/db.js";
import { firstTick, inputsAfter } from "../../store/history.js";
import type { RunRecord } from "../../store/runs.js";
import { firstDifference, type RowDifference } from "../../store/tables.js";
import type { Launcher } from "../launcher.js";
import { firstTickInDoubt } from "./causes.js";
import { Rewind } from "./rewind.js";

/** A value that a run lacks is absent, and its text is `nothing`. */
interface ValueDifference {
  path: string;
  a?: LuaValue | undefined;
  b?: LuaValue | undefined;
  /** As text that tells any two values apart, which JSON does not do for NaN, infinities or bytes. */
  aText: string;
  bText: string;
}

export interface RunDiff {
  a: string;
  b: string;
  same: boolean;
  /** The ticks that both runs have. */
  from: number;
  to: number;
  /** The first tick at which they part. */
  tick?: number | undefined;
  /** That tick or, if they part during it, the next. */
  stateTick?: number | undefined;
  /** The values that differ then, the world's own before the engine's. */
  state: ValueDifference[];
  /** The first row that differs in each table, if it is of that tick. */
  rows: RowDifference[];
}

/** One of the two runs, as it is replayed. */
interface Side {
  rewind: Rewind;
  /** The tick of each input that is to be made. */
  inputTicks: number[];
}

/** Calls a method of both worlds, as they stood after a tick's inputs. */
async function ask<T>(sides: Side[], tick: number, method: string, schema: z.ZodType<T>): Promise<T[]> {
  const answers = sides.map(async ({ rewind, inputTicks }) => {
    const { chronicle } = await rewind.seek({ tick, inputs: inputTicks.findLastIndex((each) => each <= tick) + 1 });
    return chronicle.call(method, [], schema);
  });
  // Neither may be closed while the other is still being asked.
  await Promise.allSettled(answers);
  return Promise.all(answers);
}

async function differsAt(sides: Side[], tick: number): Promise<boolean> {
  const [a, b] = await ask(sides, tick, "digest", z.string());
  return a !== b;
}

const closeAll = (sides: Side[]): Promise<unknown> => Promise.all(sides.map(({ rewind }) => rewind.close()));

/** The first tick from `first` to `last` at which the states differ. A difference may heal, so none is passed over. */
async function firstUnlikeTick(sides: Side[], first: number, last: number): Promise<number | undefined> {
  for (let tick = first; tick < last; tick++) if (await differsAt(sides, tick)) return tick;
  // The last is reached from the nearest snapshots, so runs that ended apart never agree, however they replay today.
  await closeAll(sides);
  return (await differsAt(sides, last)) ? last : undefined;
}

/** Before `inDoubt` the runs have had the same causes, and need no replay. */
async function partingOf(sides: Side[], from: number, inDoubt: number, last: number): Promise<number | undefined> {
  const first = Math.max(from, Math.min(inDoubt, last));
  // The same causes can have had other effects in another release, so one look checks that they did not.
  if (first > from && (await differsAt(sides, first - 1))) return firstUnlikeTick(sides, from, first - 1);
  return firstUnlikeTick(sides, first, last);
}

async function valuesAt(sides: Side[], tick: number): Promise<ValueDifference[]> {
  const [a = {}, b = {}] = await ask(sides, tick, "listing", Data);
  const textOf = (value: LuaValue | undefined): string => (value === undefined ? "nothing" : exactText(value));
  const isEngines = (path: string): number => Number(/\._|^w\.generator/.test(path));
  return [...new Set([...Object.keys(a), ...Object.keys(b)])]
    .map((path) => ({ path, a: a[path], b: b[path], aText: textOf(a[path]), bText: textOf(b[path]) }))
    .filter(({ aText, bText }) => aText !== bText)
    .sort(
      ({ path: one }, { path: other }) =>
        isEngines(one) - isEngines(other) || one.localeCompare(other, "en", { numeric: true }),
    );
}

/** A run that began from a save has its memories and proposals from before, but no input or measure until `loadedAt`. */
async function rowDifferences(db: Db, a: RunRecord, b: RunRecord, loadedAt?: number): Promise<RowDifference[]> {
  const to = Math.min(a.tick, b.tick);
  const rows: RowDifference[] = [];
  for (const table of ["inputs", "proposals", "memories", "measures"] as const) {
    const afterTick = table === "inputs" || table === "measures" ? loadedAt : undefined;
    const found = await firstDifference(db, table, [a.run, b.run], afterTick);
    // At the shorter run's last tick, the longer has rows that the shorter had yet to come to.
    const isUnreached = found?.tick === to && (a.tick < b.tick ? !found.a : b.tick < a.tick && !found.b);
    if (found && found.tick <= to && !isUnreached) rows.push(found);
  }
  return rows;
}

/** Of the longer run's inputs at the shorter's last tick, those that the shorter had yet to come to are left unmade. */
async function sidesOf(launcher: Launcher, records: RunRecord[], to: number): Promise<Side[]> {
  const inputs = await Promise.all(records.map(({ run }) => inputsAfter(launcher.parts.db, run, 0)));
  const ticks = inputs.map((made) => made.map(({ tick }) => tick));
  const ticksAtTo = ticks.map((each) => each.filter((tick) => tick === to));
  const reached = Math.max(...records.map(({ tick }, i) => (tick === to ? ticksAtTo[i]!.length : 0)));
  return records.map((record, i) => ({
    rewind: new Rewind(launcher, record),
    inputTicks: [...ticks[i]!.filter((tick) => tick < to), ...ticksAtTo[i]!.slice(0, reached)],
  }));
}

export async function diffRuns(launcher: Launcher, one: string, other: string): Promise<RunDiff> {
  const db = await launcher.store();
  const a = await launcher.find(one);
  const b = await launcher.find(other);
  const firstTicks = [await firstTick(db, a.run), await firstTick(db, b.run)];
  const from = Math.max(...firstTicks);
  const to = Math.min(a.tick, b.tick);
  if (to <= from)
    throw new MoonvaleError(`runs ${a.run} and ${b.run} have run no tick in common, so there is nothing to compare`);
  const compared = { a: a.run, b: b.run, from, to };

  const rows = await rowDifferences(db, a, b, firstTicks[0] === firstTicks[1] ? undefined : from);
  const byRows = rows.length > 0 ? Math.max(from, Math.min(...rows.map(({ tick }) => tick))) : undefined;
  const inDoubt = await firstTickInDoubt(db, a.run, b.run);
  const sides = await sidesOf(launcher, [a, b], to);
  try {
    const byState = await partingOf(sides, from, inDoubt, byRows ?? to);
    const tick = byState ?? byRows;
    if (tick === undefined) return { ...compared, same: true, state: [], rows };
    const stateTick = byState ?? Math.min(tick + 1, to);
    const state = await valuesAt(sides, stateTick);
    return { ...compared, same: false, tick, stateTick, state, rows: rows.filter((row) => row.tick <= tick) };
  } finally {
    await closeAll(sides);
  }
}
