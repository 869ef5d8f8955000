// Finds the first tick at which two stored runs part, by their rows and by replaying their states.
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { MoonvaleError } from "../../errors.js";
import type { LuaValue } from "../../protocol/codec.js";
import { exactText } from "../../protocol/exact-text.js";
import type { Db } from "../../store/database/db.js";
import { firstTick, firstUnsharedAnswer, type Moment, setupAt, setupsOf, snapshotBefore } from "../../store/history.js";
import type { RunRecord } from "../../store/runs.js";
import { firstDifference, type RowDifference } from "../../store/tables.js";
import type { Launcher } from "../launcher.js";
import { type Setup, setupFrom } from "../setup.js";
import { RunPair } from "./run-pair.js";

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

// A run is a pure function of its start, setups, answers and inputs. Until two runs differ in one, their states cannot.

/** Its first tick and, if it began from a save, what that held. */
async function startOf(db: Db, run: string): Promise<unknown> {
  const moment = { tick: await firstTick(db, run), inputs: 0 };
  const snapshot = await snapshotBefore(db, run, (await setupAt(db, run, moment))!.id, moment);
  return { tick: moment.tick, state: snapshot?.state };
}

/**
 * Leaves out what is known to change no result, so that a setting added later counts by default. A script has its effect
 * through the run's inputs, and a tape that is not replayed has its effect through the run's answers.
 */
function essenceOf({ limits: _limits, hz: _hz, script: _script, tape, entry, files, ...rest }: Setup): unknown {
  return {
    ...rest,
    entry: basename(entry),
    files: new Map(Object.entries(files).map(([name, { text }]) => [name, text])),
    tape: rest.minding.replays === undefined ? undefined : tape,
  };
}

/** A fork that changes nothing adds a setup, but no change. */
async function setupChanges(db: Db, run: string): Promise<(Moment & { essence: unknown })[]> {
  const setups = (await setupsOf(db, run)).map((stored) => ({
    tick: stored.tick,
    inputs: stored.inputs,
    essence: essenceOf(setupFrom(run, stored)),
  }));
  return setups.filter(({ essence }, i) => !isDeepStrictEqual(essence, setups[i - 1]?.essence));
}

async function firstUnsharedSetup(db: Db, a: string, b: string): Promise<number> {
  const left = await setupChanges(db, a);
  const right = await setupChanges(db, b);
  const unshared = [
    left.find((change, i) => !isDeepStrictEqual(change, right[i])),
    right.find((change, i) => !isDeepStrictEqual(change, left[i])),
  ];
  return Math.min(...unshared.map((change) => change?.tick ?? Infinity));
}

/**
 * The first tick at which two runs that have had the same inputs could differ, or Infinity. It is never pushed back by
 * their states being equal at some later tick, since a world's locals and its minds may still differ there.
 */
export async function firstTickInDoubt(db: Db, a: string, b: string): Promise<number> {
  if (!isDeepStrictEqual(await startOf(db, a), await startOf(db, b))) return 0;
  return Math.min(
    await firstUnsharedSetup(db, a, b),
    await firstUnsharedAnswer(db, a, b),
    await firstUnsharedAnswer(db, b, a),
  );
}

/** Before `inDoubt` the runs have had the same causes, and need no replay. */
async function partingOf(pair: RunPair, from: number, inDoubt: number, last: number): Promise<number | undefined> {
  const first = Math.max(from, Math.min(inDoubt, last));
  // The same causes can have had other effects in another release, so one look checks that they did not.
  if (first > from && (await pair.differsAt(first - 1))) return pair.firstUnlikeTick(from, first - 1);
  return pair.firstUnlikeTick(first, last);
}

/** The paths of the tables that a value lies in. */
const holdersOf = (path: string): string[] => Array.from(path.matchAll(/[.[(]/g), ({ index }) => path.slice(0, index));

async function valuesAt(pair: RunPair, tick: number): Promise<ValueDifference[]> {
  const [a = {}, b = {}] = await pair.listingsAt(tick);
  const textOf = (value: LuaValue | undefined): string => (value === undefined ? "nothing" : exactText(value));
  const isEngines = (path: string): number => Number(/\._|^w\.generator/.test(path));
  const differences = [...new Set([...Object.keys(a), ...Object.keys(b)])]
    .map((path) => ({ path, a: a[path], b: b[path], aText: textOf(a[path]), bText: textOf(b[path]) }))
    .filter(({ aText, bText }) => aText !== bText);
  // That a table is empty in one run goes without saying, where the other's values in it are listed.
  const holders = new Set(differences.flatMap(({ path }) => holdersOf(path)));
  return differences
    .filter(({ path, a, b }) => !(holders.has(path) && Array.isArray(a ?? b) && (a === undefined || b === undefined)))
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
  const pair = await RunPair.open(launcher, [a, b]);
  try {
    const byState = await partingOf(pair, from, inDoubt, byRows ?? to);
    const tick = byState ?? byRows;
    if (tick === undefined) return { ...compared, same: true, state: [], rows };
    const stateTick = byState ?? Math.min(tick + 1, to);
    const state = await valuesAt(pair, stateTick);
    return { ...compared, same: false, tick, stateTick, state, rows: rows.filter((row) => row.tick <= tick) };
  } finally {
    await pair.close();
  }
}
