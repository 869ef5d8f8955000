// Brings a stored run to a moment of its past: from the last snapshot before it, by replaying its inputs and answers.
import { MoonvaleError } from "../../errors.js";
import { LuaError } from "../../runtime/lua-error.js";
import type { MemoryRow } from "../../minds/memory.js";
import { Replay } from "../../minds/replay.js";
import { parse } from "../../parse.js";
import type { RunLoop } from "../../run/loop.js";
import { Input } from "../../run/inputs.js";
import { asksMinds } from "../../run/options.js";
import type { Run } from "../../run/run.js";
import { snapshotOf, decodeSnapshot, hashOf, hostStateOf, type Past } from "../../run/save.js";
import { startLoop } from "../../run/start.js";
import { Archive, storedOf } from "../../store/archive.js";
import {
  restorePointAt,
  inputsAfter,
  type Moment,
  setupAt,
  snapshotBefore,
  type StoredInput,
  type StoredSetup,
} from "../../store/history.js";
import type { RunRecord } from "../../store/runs.js";
import { oldestAsking, pastTape } from "./journal.js";
import type { Launcher } from "../launcher.js";
import { type Setup, setupFrom, tapeHeader, tapeOf } from "../setup.js";

/** The nearest place before a moment from which a run can start. With no past, that is where its setup began. */
export interface RestorePoint extends Moment {
  stored: StoredSetup;
  setup: Setup;
  past: Past | undefined;
}

export const inputOf = (run: string, { id, input }: StoredInput): Input =>
  parse(Input, JSON.parse(input), `input ${id} of run ${run}`);

/** `below` leaves out the setup of that id, and those after it. */
async function restorePointBefore(
  { parts: { db } }: Launcher,
  run: string,
  moment: Moment,
  below?: number,
): Promise<RestorePoint> {
  const stored = await setupAt(db, run, moment, below);
  if (!stored) throw new MoonvaleError(`run ${run} began from a save, after tick ${moment.tick}. Name a later tick`);
  const setup = setupFrom(run, stored);
  const snapshot = await snapshotBefore(db, run, stored.id, moment);
  if (!snapshot) return { stored, setup, past: undefined, tick: stored.tick, inputs: stored.inputs };
  const past = { ...decodeSnapshot(snapshot.state), isUnedited: true };
  return { stored, setup, past, tick: snapshot.tick, inputs: snapshot.inputs };
}

type Origin = Pick<RestorePoint, "stored" | "setup">;

/** A stored run that is played again, and kept nowhere. */
export class Rewind {
  #open: { loop: RunLoop; from: Origin; inputs: StoredInput[]; made: number } | undefined;
  #archive: Archive | undefined;

  constructor(
    readonly launcher: Launcher,
    readonly record: RunRecord,
    readonly onStart?: (loop: RunLoop) => void,
  ) {}

  /** Where it stands, unless it is closed. */
  get tick(): number | undefined {
    return this.#open?.loop.runState.tick;
  }

  /** The setup that the last seek came into. */
  get origin(): Origin {
    return this.#open!.from;
  }

  /** Going forward costs only the ticks between. Going back, or into another setup, starts from a snapshot. */
  async seek(moment: Moment, from?: () => RestorePoint): Promise<RunLoop> {
    const [{ launcher }, { run }] = [this, this.record];
    const isAhead = this.#open && this.#open.loop.runState.tick <= moment.tick && this.#open.made <= moment.inputs;
    if (!isAhead || this.#open?.from.stored.id !== (await restorePointAt(launcher.parts.db, run, moment)).setup)
      await this.#start(from?.() ?? (await restorePointBefore(launcher, run, moment)));
    const open = this.#open!;
    const { loop } = open;
    for (const stored of open.inputs.splice(0, moment.inputs - open.made))
      loop.options.scripted.push({ tick: stored.tick, input: inputOf(run, stored) });
    open.made = moment.inputs;
    await loop.advance(moment.tick - loop.runState.tick, {});
    return loop;
  }

  async close(): Promise<void> {
    await this.#open?.loop.close(true);
    this.#open = undefined;
  }

  /** Where it stands, for another run to go on from. That takes its Lua too, if no snapshot can hold the world. */
  async handOver(): Promise<Past> {
    const { runState } = this.#open!.loop;
    const snapshot = await snapshotOf(runState);
    if (!(snapshot instanceof LuaError)) return { ...snapshot, isUnedited: true };
    this.#open = undefined;
    return { ...(await hostStateOf(runState)), vm: runState.vm, obstacle: snapshot };
  }

  async #start(restorePoint: RestorePoint): Promise<void> {
    await this.close();
    const { stored, setup, tick, inputs } = restorePoint;
    const past = restorePoint.past ?? (await pastBeforeSetup(this.launcher, this.record, stored));
    const [{ db }, { run, world }] = [this.launcher.parts, this.record];
    const tape = asksMinds(setup.minding)
      ? await pastTape(db, run, tapeHeader(setup, world), oldestAsking(past, tick), stored.until ?? Infinity)
      : tapeOf(setup);
    const extent = await storedOf(db, run);
    const archive = (this.#archive ??= new Archive(db, extent));
    archive.stored = extent;
    const options = { id: run, past, archive, scripted: [], openSource: () => tape && new Replay(tape) };
    const later = await inputsAfter(db, run, inputs);
    const loop = await startLoop({ ...this.launcher.basicsOf(setup, "never"), ...options });
    this.#open = { loop, from: { stored, setup }, inputs: later, made: inputs };
    this.onStart?.(loop);
  }
}

export interface Recalled extends Pick<RestorePoint, "stored" | "setup" | "past"> {
  /** Whether it took a replay, because no snapshot stands at that very moment. */
  wasReplayed: boolean;
}

const PAGE_ROWS = 5000;

/** Carries a hash over a row, so that two long series of rows can be compared without holding either. */
const hashOn = (hash: number, { tick, text }: MemoryRow): number => hashOf(Buffer.from(`${tick} ${text}`), hash);

async function storedHash(archive: Archive, after: number, last: number): Promise<number> {
  let hash = 0;
  for (; after < last; after += PAGE_ROWS)
    hash = (await archive.memories({ after, before: Math.min(after + PAGE_ROWS, last) + 1 })).reduce(hashOn, hash);
  return hash;
}

/** Replays from a restore point, and checks the rows against the stored ones. `isEnd` says that none lies past the moment. */
async function replayed(
  launcher: Launcher,
  record: RunRecord,
  from: RestorePoint,
  moment: Moment,
  isEnd: boolean,
): Promise<Past> {
  let counted = 0;
  let hash = 0;
  const rewind = new Rewind(launcher, record, ({ runState }) => {
    counted = runState.written.counts.memories;
    runState.events.on("row", (row) => (hash = hashOn(hash, row)));
  });
  try {
    const { runState } = await rewind.seek(moment, () => from);
    const { archive, counts } = runState.written;
    const [next] = await archive!.memories({ after: counts.memories, before: counts.memories + 2 });
    const isAlike = hash === (await storedHash(archive!, counted, counts.memories));
    if (isAlike && runState.tick === moment.tick && (!next || next.tick >= moment.tick + Number(isEnd)))
      return await rewind.handOver();
    throw new MoonvaleError(
      `run ${record.run} does not repeat itself from tick ${from.tick} to ${moment.tick}. Either something in a world.cache changes its results, which \`moonvale check\` finds, or another release of Moonvale ran it. A fork at tick ${from.tick} needs no replay`,
    );
  } finally {
    await rewind.close();
  }
}

/** A fork that no snapshot could hold begins where a replay of its parent's setup ends. The first setup has no past. */
async function pastBeforeSetup(launcher: Launcher, record: RunRecord, setup: StoredSetup): Promise<Past | undefined> {
  if (setup.id === 1) return undefined;
  return replayed(launcher, record, await restorePointBefore(launcher, record.run, setup, setup.id), setup, false);
}

async function pastAt(launcher: Launcher, record: RunRecord, moment: Moment, isEnd: boolean): Promise<Recalled> {
  const from = await restorePointBefore(launcher, record.run, moment);
  const isThere = from.tick === moment.tick && from.inputs === moment.inputs && (from.past || from.stored.id === 1);
  if (isThere) return { ...from, wasReplayed: false };
  return { ...from, past: await replayed(launcher, record, from, moment, isEnd), wasReplayed: true };
}

/** Starts a run from a moment of a stored one. `isEnd` says that the store has no row past this moment. */
export async function startFrom(
  launcher: Launcher,
  record: RunRecord,
  moment: Moment,
  isEnd: boolean,
  start: (recalled: Recalled) => Promise<Run>,
): Promise<Run> {
  const recalled = await pastAt(launcher, record, moment, isEnd);
  try {
    return await start(recalled);
  } catch (error) {
    await recalled.past?.vm?.close();
    throw error;
  }
}
