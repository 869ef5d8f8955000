// Finds the first tick at which two stored runs part, by their rows and by replaying their states.
import { z } from "zod";
import { MoonvaleError } from "../../errors.js";
import { stableJson } from "../../json.js";
import type { LuaValue } from "../../lua/codec.js";
import { Data } from "../../lua/world-messages.js";
import { firstTick, momentAt } from "../../store/history.js";
import type { RunRecord } from "../../store/runs.js";
import { firstDifference, type RowDifference } from "../../store/tables.js";
import type { Launcher } from "../launcher.js";
import { Rewind } from "./rewind.js";

/** Digests are compared this many times in a pass, and each pass narrows the search as many times. */
const LOOKS = 100;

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
  /** The values that differ then, the world's own before the engine's. One that a run lacks is absent. */
  state: { path: string; a?: LuaValue | undefined; b?: LuaValue | undefined }[];
  /** The first row that differs in each table, if it is of that tick. */
  rows: RowDifference[];
}

type Ask = <T>(tick: number, method: string, schema: z.ZodType<T>) => Promise<T[]>;

/** The first tick from `from` to `to` at which the digests differ. */
async function partingOf(ask: Ask, from: number, to: number): Promise<number | undefined> {
  const stride = Math.max(1, Math.ceil((to - from) / LOOKS));
  for (let [agreed, tick] = [from - 1, from]; agreed < to; [agreed, tick] = [tick, Math.min(to, tick + stride)]) {
    const [a, b] = await ask(tick, "digest", z.string());
    if (a !== b) return tick === agreed + 1 ? tick : ((await partingOf(ask, agreed + 1, tick - 1)) ?? tick);
  }
  return undefined;
}

async function stateAt(ask: Ask, tick: number): Promise<RunDiff["state"]> {
  const [a = {}, b = {}] = await ask(tick, "listing", Data);
  const isEngines = (path: string): number => Number(/\._|^w\.generator/.test(path));
  return [...new Set([...Object.keys(a), ...Object.keys(b)])]
    .filter((path) => stableJson(a[path]) !== stableJson(b[path]))
    .sort((one, other) => isEngines(one) - isEngines(other) || one.localeCompare(other, "en", { numeric: true }))
    .map((path) => ({ path, a: a[path], b: b[path] }));
}

/** The tick up to which a fork is a copy of its parent, and so of its siblings. */
function sharedUntil(a: RunRecord, b: RunRecord): number {
  if (a.parent === b.run) return a.forkedAt!;
  if (b.parent === a.run) return b.forkedAt!;
  return a.parent !== undefined && a.parent === b.parent ? Math.min(a.forkedAt!, b.forkedAt!) : 0;
}

export async function diffRuns(launcher: Launcher, one: string, other: string): Promise<RunDiff> {
  const db = await launcher.store();
  const [a, b] = [await launcher.find(one), await launcher.find(other)];
  const [from, to] = [Math.max(await firstTick(db, a.run), await firstTick(db, b.run)), Math.min(a.tick, b.tick)];
  if (to <= from)
    throw new MoonvaleError(`runs ${a.run} and ${b.run} have run no tick in common, so there is nothing to compare`);

  const rows: RowDifference[] = [];
  for (const table of ["inputs", "proposals", "memories", "measures"] as const) {
    const found = await firstDifference(db, table, [a.run, b.run]);
    // At the shorter run's last tick, the longer has rows that the shorter had yet to come to.
    const isUnreached = found?.tick === to && (a.tick < b.tick ? !found.a : b.tick < a.tick && !found.b);
    if (found && found.tick <= to && !isUnreached) rows.push(found);
  }
  const byRows = Math.min(...rows.map(({ tick }) => tick));

  const rewinds = [new Rewind(launcher, a), new Rewind(launcher, b)];
  const ask: Ask = async (tick, method, schema) => {
    const side = tick === to && a.tick !== b.tick && byRows > to ? "before" : "after";
    const answers = rewinds.map(async (rewind) => {
      const { chronicle } = await rewind.seek(await momentAt(db, rewind.record.run, tick, side));
      return chronicle.call(method, [], schema);
    });
    await Promise.allSettled(answers);
    return Promise.all(answers);
  };
  try {
    const last = Math.max(from, Math.min(to, byRows));
    const tick =
      (await partingOf(ask, Math.min(last, Math.max(from, sharedUntil(a, b))), last)) ??
      (byRows <= to ? last : undefined);
    const compared = { a: a.run, b: b.run, from, to };
    if (tick === undefined) return { ...compared, same: true, state: [], rows };
    let [stateTick, state] = [tick, await stateAt(ask, tick)];
    if (state.length === 0 && tick < to) state = await stateAt(ask, ++stateTick);
    return { ...compared, same: false, tick, stateTick, state, rows: rows.filter((row) => row.tick <= tick) };
  } finally {
    await Promise.all(rewinds.map((rewind) => rewind.close()));
  }
}
