// A run is a pure function of its start, setups, answers and inputs. Until two runs differ in one, their states cannot.
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Db } from "../../store/database/db.js";
import { firstTick, firstUnsharedAnswer, type Moment, setupAt, setupsOf, snapshotBefore } from "../../store/history.js";
import { type Setup, setupFrom } from "../setup.js";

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
