// Brings a stored run to a moment of its past: from the last snapshot before it, by replaying its inputs and answers.
import { MoonvaleError } from "../../errors.js";
import type { MemoryRow } from "../../minds/memory.js";
import { Replay } from "../../minds/tape/replay.js";
import { parse } from "../../parse.js";
import type { Driver } from "../../run/driver.js";
import { Input } from "../../run/inputs.js";
import { decodeCheckpoint, type Past, pastOf } from "../../run/save.js";
import { startDriver } from "../../run/start.js";
import { Archive, storedOf } from "../../store/archive.js";
import {
  footholdAt,
  inputsAfter,
  type Moment,
  setupAt,
  snapshotBefore,
  type StoredInput,
  type StoredSetup,
} from "../../store/history.js";
import type { RunRecord } from "../../store/runs.js";
import { oldestAsking, pastTape } from "../journal.js";
import type { Launcher } from "../launcher.js";
import { asksMinds, tapeHeader, tapeOf } from "../minding.js";
import { type Setup, setupFrom } from "../setup.js";

/** The nearest place before a moment from which a run can start. With no past, that is its founding. */
export interface Foothold extends Moment {
  stored: StoredSetup;
  setup: Setup;
  past: Past | undefined;
}

export const inputOf = (run: string, { id, input }: StoredInput): Input =>
  parse(Input, JSON.parse(input), `input ${id} of run ${run}`);

async function footholdBefore({ parts: { db } }: Launcher, run: string, moment: Moment): Promise<Foothold> {
  const stored = await setupAt(db, run, moment);
  if (!stored) throw new MoonvaleError(`run ${run} began from a save, after tick ${moment.tick}. Name a later tick`);
  const [setup, snapshot] = [setupFrom(run, stored), await snapshotBefore(db, run, stored.id, moment)];
  if (!snapshot) return { stored, setup, past: undefined, tick: 0, inputs: 0 };
  return { stored, setup, past: decodeCheckpoint(snapshot.state), tick: snapshot.tick, inputs: snapshot.inputs };
}

type Origin = Pick<Foothold, "stored" | "setup">;

/** A stored run that is played again, and kept nowhere. */
export class Rewind {
  #open: { driver: Driver; from: Origin; inputs: StoredInput[]; made: number } | undefined;
  #archive: Archive | undefined;

  constructor(
    readonly launcher: Launcher,
    readonly record: RunRecord,
    readonly onStart?: (driver: Driver) => void,
  ) {}

  /** Where it stands, unless it is closed. */
  get tick(): number | undefined {
    return this.#open?.driver.chronicle.tick;
  }

  /** The setup that the last seek came into. */
  get origin(): Origin {
    return this.#open!.from;
  }

  /** Going forward costs only the ticks between. Going back, or into another setup, starts from a snapshot. */
  async seek(moment: Moment, from?: () => Foothold): Promise<Driver> {
    const [{ launcher }, { run }] = [this, this.record];
    const isAhead = this.#open && this.#open.driver.chronicle.tick <= moment.tick && this.#open.made <= moment.inputs;
    if (!isAhead || this.#open?.from.stored.id !== (await footholdAt(launcher.parts.db, run, moment)).setup)
      await this.#start(from?.() ?? (await footholdBefore(launcher, run, moment)));
    const open = this.#open!;
    const { driver } = open;
    for (const stored of open.inputs.splice(0, moment.inputs - open.made))
      driver.options.scripted.push({ tick: stored.tick, input: inputOf(run, stored) });
    open.made = moment.inputs;
    await driver.advance(moment.tick - driver.chronicle.tick, {});
    return driver;
  }

  async close(): Promise<void> {
    await this.#open?.driver.close(true);
    this.#open = undefined;
  }

  async #start({ stored, setup, past, tick, inputs }: Foothold): Promise<void> {
    await this.close();
    const [{ db }, { run, world }] = [this.launcher.parts, this.record];
    const tape = asksMinds(setup.minding)
      ? await pastTape(db, run, tapeHeader(setup, world), oldestAsking(past, tick), stored.until ?? Infinity)
      : tapeOf(setup);
    const extent = await storedOf(db, run);
    const archive = (this.#archive ??= new Archive(db, extent));
    archive.stored = extent;
    const options = { id: run, past, archive, scripted: [], openSource: () => tape && new Replay(tape) };
    const later = await inputsAfter(db, run, inputs);
    const driver = await startDriver({ ...this.launcher.basicsOf(setup, false), ...options });
    this.#open = { driver, from: { stored, setup }, inputs: later, made: inputs };
    this.onStart?.(driver);
  }
}

export interface Recalled extends Pick<Foothold, "stored" | "setup" | "past"> {
  /** Whether it took a replay, because no snapshot stands at that very moment. */
  wasReplayed: boolean;
}

const PAGE_ROWS = 5000;

/** Carries FNV-1a over a row, so that two long series of rows can be compared without holding either. */
function hashOn(hash: number, { tick, text }: MemoryRow): number {
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return Math.imul(hash ^ tick, 0x01000193);
}

async function storedHash(archive: Archive, after: number, last: number): Promise<number> {
  let hash = 0;
  for (; after < last; after += PAGE_ROWS)
    hash = (await archive.memories({ after, before: Math.min(after + PAGE_ROWS, last) + 1 })).reduce(hashOn, hash);
  return hash;
}

/** `isEnd` says that the store has no row past this moment. */
export async function pastAt(launcher: Launcher, record: RunRecord, moment: Moment, isEnd: boolean): Promise<Recalled> {
  const from = await footholdBefore(launcher, record.run, moment);
  if (from.tick === moment.tick && from.inputs === moment.inputs) return { ...from, wasReplayed: false };
  let counted = 0;
  let hash = 0;
  const rewind = new Rewind(launcher, record, ({ chronicle }) => {
    counted = chronicle.written.counts.memories;
    chronicle.events.on("row", (row) => (hash = hashOn(hash, row)));
  });
  try {
    const { chronicle } = await rewind.seek(moment, () => from);
    const past = await pastOf(chronicle);
    const archive = chronicle.written.archive!;
    const [next] = await archive.memories({ after: past.memories, before: past.memories + 2 });
    const isAlike = hash === (await storedHash(archive, counted, past.memories));
    if (isAlike && chronicle.tick === moment.tick && (!next || next.tick >= moment.tick + Number(isEnd)))
      return { ...from, past, wasReplayed: true };
    throw new MoonvaleError(
      `run ${record.run} does not repeat itself from tick ${from.tick} to ${moment.tick}. Its world probably keeps state in a local variable, which \`moonvale check\` finds. A fork at tick ${from.tick} needs no replay`,
    );
  } finally {
    await rewind.close();
  }
}
