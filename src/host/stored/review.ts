// Shows a stored run at any tick, quickly: it keeps the state at a few hundred ticks, and replays from the nearest.
import { constants, deflateRawSync, inflateRawSync } from "node:zlib";
import { UsageError } from "../../errors.js";
import { LuaError } from "../../runtime/lua-error.js";
import type { LedgerRow } from "../../minds/ledger.js";
import type { MemoryRow } from "../../minds/memory.js";
import type { Trace } from "../../protocol/trace.js";
import { parseArgument } from "../../parse.js";
import type { LuaValue } from "../../protocol/codec.js";
import { Code, Evaluated, unlessFailed } from "../../run/evaluation.js";
import { isFatal, type RunLoop } from "../../run/loop.js";
import { Queue } from "../../queue.js";
import type { RunEvents } from "../../run/events.js";
import { Onlooker } from "../../run/onlooker.js";
import { Run } from "../../run/run.js";
import { snapshotOf, decodeSnapshot, encodeSnapshot } from "../../run/save.js";
import { Archive, type RowQuery, storedOf } from "../../store/archive.js";
import { firstTick, restorePointAt, setupAt, type Moment, momentAt } from "../../store/history.js";
import { findRun, type RunRecord } from "../../store/runs.js";
import type { Launcher } from "../launcher.js";
import { type RestorePoint, Rewind } from "./rewind.js";
import { type Seek, type Span, traceFrom } from "./tracer.js";

/** A keyframe is kept after this much replaying, which then bounds the replaying that a seek needs. */
const FIRST_SPACING_MS = 25;
const MOST_KEYFRAMES = 400;
const MOST_KEYFRAME_BYTES = 16 * 2 ** 20;
const MOST_NOTES = 10_000;
const MOST_TRACES = 200;

interface Keyframe extends Moment {
  setup: number;
  bytes: number;
  restorePoint: () => RestorePoint;
}

/**
 * A stored run that can be looked at, at any tick. It changes nothing, and the run may still be going on.
 * @example const { bodies } = await (await host.review("last")).at(500, (onlooker) => onlooker.scene());
 */
export class Review {
  /** Why going back is slow, if the survey has found that no snapshot can hold the world. */
  obstacle: string | undefined;
  readonly #launcher: Launcher;
  readonly #rewind: Rewind;
  readonly #notes = new Map<string, RunEvents["note"]>();
  /** The latest that were asked for, each with the tick that the run had reached. */
  readonly #traces = new Map<number, { tick: number; trace: Promise<Trace | undefined> }>();
  #record: RunRecord;
  #keyframes: Keyframe[] = [];
  #spacingMs = FIRST_SPACING_MS;
  /** How many ticks can be replayed in about the time that it takes to start from a keyframe. */
  #leapTicks = 500;
  readonly #queue = new Queue();
  #surveying: Promise<void> | undefined;
  #isClosed = false;

  /** @internal Reviews come from a host. */
  constructor(
    launcher: Launcher,
    record: RunRecord,
    readonly firstTick: number,
  ) {
    [this.#launcher, this.#record, this.#rewind] = [launcher, record, this.#newRewind(launcher, record)];
    launcher.open.add(this);
  }

  /** The error that stopped the run, if one had when its end was last sought. */
  get failure(): string | undefined {
    return this.#record.error;
  }

  /** What the world printed and the profiles that it was given, in the ticks that have been replayed, oldest first. */
  get notes(): RunEvents["note"][] {
    return [...this.#notes.values()].sort((a, b) => a.tick - b.tick);
  }

  /**
   * What came of a row of the ledger that has steps, as far as the run has been stored.
   * @example const { profile, steps } = await review.trace(row);
   */
  async trace({ id, tick: first, body }: LedgerRow): Promise<Trace | undefined> {
    const { tick } = await findRun(this.#launcher.parts.db, this.#record.run);
    const known = this.#traces.get(id);
    const before = await known?.trace.catch(() => undefined);
    if (before && (before.is_settled || known!.tick === tick)) return before;
    const traces = this.#traced({ first, last: tick, body }, (found) => !!found.get(id)?.is_settled);
    const trace = traces.then((found) => found.get(id));
    if (this.#traces.set(id, { tick, trace }).size > MOST_TRACES)
      this.#traces.delete(this.#traces.keys().next().value!);
    return trace;
  }

  /** The same for every row up to the id `through`, by their ids. */
  async traces(through = Infinity): Promise<Map<number, Trace>> {
    const isEnough = (found: ReadonlyMap<number, Trace>): boolean =>
      [...found.keys()].some((id) => id > through) &&
      [...found].every(([id, trace]) => id > through || trace.is_settled);
    return this.#traced({ first: this.firstTick, last: await this.lastTick() }, isEnough);
  }

  /** The run's rows to its end, with no replay. */
  async memories(query: RowQuery = {}): Promise<MemoryRow[]> {
    const { db } = this.#launcher.parts;
    return new Archive(db, await storedOf(db, this.#record.run)).memories(query);
  }

  /** How far the run has come by now. */
  async lastTick(): Promise<number> {
    const { run } = this.#record;
    const open = [...this.#launcher.open].find((each): each is Run => each instanceof Run && each.id === run);
    return open && !open.isOver ? open.tick : (await findRun(this.#launcher.parts.db, run)).tick;
  }

  /** Calls `look` with the run as it was at a tick, after that tick's inputs. Calls are served in order. */
  at<T>(tick: number, look: (onlooker: Onlooker) => T | Promise<T>): Promise<T> {
    return this.#queue.run(async () => {
      try {
        return await look(new Onlooker((await this.#seek(tick)).runState));
      } catch (error) {
        await this.#rewind.close();
        throw error;
      }
    });
  }

  /**
   * Runs Lua against the world at a tick: by default as an error left it, or else at its end. It may only look.
   * @example await review.eval("w.state", 500);
   */
  async eval(code: string, tick?: number): Promise<LuaValue> {
    return (await this.evaluate(code, tick)).value ?? null;
  }

  /** @internal */
  evaluate(code: string, tick?: number): Promise<Evaluated & { printed: string[] }> {
    return this.#queue.run(async () => {
      try {
        const failed = tick === undefined && this.failure !== undefined && (await this.#failAgain());
        const { vm } = (failed || (await this.#seek(tick ?? (await this.lastTick())))).runState;
        const { value, report } = await vm.call("evaluate", [parseArgument(Code, code, "eval"), !!failed], Evaluated);
        if (value.is_change)
          throw new UsageError("that would change the world, and a stored run stays as it was. Fork it, or play it");
        return { ...unlessFailed(value, vm), printed: report.printed };
      } finally {
        await this.#rewind.close();
      }
    });
  }

  /** Gives nothing if the next tick does not fail, as when an input or a model stopped the run. */
  async #failAgain(): Promise<RunLoop | undefined> {
    const loop = await this.#seek(await this.lastTick());
    const hasFailed = await loop.advance(1, {}).then(() => false, isFatal);
    if (hasFailed && !loop.runState.vm.hasEnded) return loop;
    await this.#rewind.close();
    return undefined;
  }

  /** Replays the whole run once, in a Lua of its own, so that every later seek is quick. */
  survey(): Promise<void> {
    return (this.#surveying ??= this.#survey().finally(() => (this.#surveying = undefined)));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#launcher.open.delete(this);
    await this.#surveying?.catch(() => {});
    await this.#queue.run(() => this.#rewind.close());
  }

  #newRewind(launcher: Launcher, record: RunRecord): Rewind {
    return new Rewind(launcher, record, ({ runState }) =>
      runState.events.on("note", (note) => {
        if (this.#notes.size >= MOST_NOTES) this.#notes.delete(this.#notes.keys().next().value!);
        this.#notes.set(`${note.tick} ${note.text}`, note);
      }),
    );
  }

  /** A reload ends every trace, and those of later rows begin after it. */
  async #traced(
    { first, last, body }: Span,
    isEnough: (traces: ReadonlyMap<number, Trace>) => boolean,
  ): Promise<Map<number, Trace>> {
    const [{ db }, traces] = [this.#launcher.parts, new Map<number, Trace>()];
    const record = await findRun(db, this.#record.run);
    let start: Moment | undefined = first <= last ? await momentAt(db, record.run, first, "before") : undefined;
    while (start && !isEnough(traces)) {
      const [from, rewind] = [start, new Rewind(this.#launcher, record)] as [Moment, Rewind];
      const { until = Infinity } = (await setupAt(db, record.run, from))!;
      const seek: Seek = async (tick, side) => {
        if (side === "start") return this.#moveTo(rewind, from);
        const moment = await momentAt(db, record.run, tick, side);
        return rewind.seek({ tick, inputs: Math.max(moment.inputs, from.inputs) });
      };
      const span = { first: from.tick, last: Math.min(last, until), body, endsInReload: until <= last };
      for (const [id, trace] of await traceFrom(seek, span, isEnough).finally(() => rewind.close()))
        traces.set(id, { ...trace, is_settled: trace.is_settled || span.endsInReload });
      const next = span.endsInReload && (await setupAt(db, record.run, await momentAt(db, record.run, until, "after")));
      start = next ? { tick: next.tick, inputs: next.inputs } : undefined;
    }
    return traces;
  }

  async #seek(tick: number): Promise<RunLoop> {
    if (this.#isClosed) throw new UsageError("this review has been closed");
    const [{ db }, { run }] = [this.#launcher.parts, this.#record];
    if (tick > this.#record.tick || (tick === this.#record.tick && this.#record.status === "open")) {
      // The run may have gone on since its inputs and answers were read.
      this.#record = await findRun(db, run);
      await this.#rewind.close();
    }
    const last = await this.lastTick();
    if (!Number.isInteger(tick) || tick < this.firstTick || tick > last)
      throw new UsageError(`run ${run} has ticks ${this.firstTick} to ${last}, and not ${tick}`);
    return this.#moveTo(this.#rewind, await momentAt(db, run, tick, "after"));
  }

  async #moveTo(rewind: Rewind, moment: Moment): Promise<RunLoop> {
    const { setup, tick: stored } = await restorePointAt(this.#launcher.parts.db, this.#record.run, moment);
    const keyframe = this.#keyframes.findLast(
      (each) => each.setup === setup && each.tick <= moment.tick && each.inputs <= moment.inputs,
    );
    // Where the survey has yet to reach, a stored snapshot may be nearer. It is slower to start from.
    const nearest = keyframe && keyframe.tick + this.#leapTicks >= stored ? keyframe : undefined;
    if ((nearest?.tick ?? stored) - (rewind.tick ?? 0) > this.#leapTicks) await rewind.close();
    return rewind.seek(moment, nearest?.restorePoint);
  }

  async #survey(): Promise<void> {
    const [{ db, timer }, rewind] = [this.#launcher.parts, this.#newRewind(this.#launcher, this.#record)];
    const { run, tick: end } = await findRun(db, this.#record.run);
    try {
      let [tick, ticks] = [this.#keyframes.at(-1)?.tick ?? this.firstTick, 10];
      await this.#moveTo(rewind, await momentAt(db, run, tick, "after"));
      for (; tick < end && !this.#isClosed; tick = Math.min(end, tick + ticks)) {
        // Someone is waiting for a seek, and no one for this.
        await this.#queue.run(() => {});
        const [moment, startedMs] = [await momentAt(db, run, tick, "after"), timer.nowMs()];
        const loop = await rewind.seek(moment);
        const share = this.#spacingMs / Math.max(1, timer.nowMs() - startedMs);
        ticks = Math.ceil(ticks * Math.min(2, share));
        this.#leapTicks = 2 * ticks;
        if (tick > (this.#keyframes.at(-1)?.tick ?? -1)) await this.#keep(rewind, loop, moment);
      }
    } finally {
      await rewind.close();
    }
  }

  async #keep(rewind: Rewind, { runState }: RunLoop, moment: Moment): Promise<void> {
    const { stored, setup } = rewind.origin;
    const snapshot = await snapshotOf(runState);
    if (snapshot instanceof LuaError) return void (this.obstacle ??= snapshot.message);
    // Packed, it is a copy that the run cannot change, and takes little room.
    const packed = deflateRawSync(encodeSnapshot(snapshot), { level: constants.Z_BEST_SPEED });
    const restorePoint = (): RestorePoint => ({
      ...moment,
      stored,
      setup,
      past: { ...decodeSnapshot(inflateRawSync(packed)), isUnedited: true },
    });
    this.#keyframes.push({ ...moment, setup: stored.id, bytes: packed.length, restorePoint });

    const bytes = this.#keyframes.reduce((sum, each) => sum + each.bytes, 0);
    if (this.#keyframes.length < MOST_KEYFRAMES && bytes < MOST_KEYFRAME_BYTES) return;
    this.#keyframes = this.#keyframes.filter((_, i) => i % 2 === 0);
    this.#spacingMs *= 2;
  }
}

export async function review(launcher: Launcher, name: string): Promise<Review> {
  const db = await launcher.store();
  const record = await findRun(db, name);
  return new Review(launcher, record, await firstTick(db, record.run));
}
