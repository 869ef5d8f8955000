import { messageOf } from "../errors.js";
import { LuaError } from "../lua/lua-error.js";
import { Abandoned } from "../minds/dispatch.js";
import type { Timer } from "../ports/clock.js";
import type { SetupTexts } from "../store/openings.js";
import { type RunLog, RunTaken } from "../store/run-log.js";
import type { Chronicle } from "./chronicle.js";
import { encodeCheckpoint, pastOf } from "./save.js";
import type { Summary } from "./summary.js";

const COMMIT_EVERY_MS = 50;
const MOST_BACKLOG = 5000;
/** A resume replays the work done since the last snapshot, so this bounds how long it takes. */
const LEAST_WORK_MS = 100;
const WORK_PER_SNAPSHOT_COST = 25;
/** A low guess, for before a snapshot has been timed. */
const SNAPSHOT_MS_PER_MEMBER = 0.05;
const SNAPSHOTS_PER_DOUBLING = 16;

/** Early snapshots all stay and later ones thin out, so that a long run's grow only with the logarithm of its length. */
function staysForGood(nth: number): boolean {
  return nth % 2 ** Math.max(0, Math.floor(Math.log2(nth / SNAPSHOTS_PER_DOUBLING))) === 0;
}

/** Decides when a run's rows are committed and when its state is snapshotted. Neither changes the run. */
export class Keeper {
  #committedMs = -Infinity;
  #workMs = 0;
  #snapshotMs: number;
  #snapshots = 0;
  #snapshotted: { tick: number; inputs: number };

  constructor(
    readonly chronicle: Chronicle,
    readonly log: RunLog,
    readonly timer: Timer,
  ) {
    this.#snapshotted = { tick: chronicle.tick, inputs: log.inputs };
    this.#snapshotMs = SNAPSHOT_MS_PER_MEMBER * chronicle.members.size;
  }

  /** The run waits here for a slow store, so rows cannot pile up. */
  async afterStretch(workMs: number): Promise<void> {
    const { log } = this;
    log.seal(this.chronicle.tick);
    this.#workMs += workMs;
    if (this.#workMs >= Math.max(LEAST_WORK_MS, WORK_PER_SNAPSHOT_COST * this.#snapshotMs)) await this.snapshot();
    if (log.backlog >= MOST_BACKLOG || this.timer.nowMs() - this.#committedMs >= COMMIT_EVERY_MS) await this.commit();
  }

  async commit(): Promise<void> {
    this.log.seal(this.chronicle.tick);
    await this.log.commit();
    this.#committedMs = this.timer.nowMs();
  }

  async snapshot(): Promise<void> {
    const [{ chronicle, log }, startedMs] = [this, this.timer.nowMs()];
    try {
      const state = encodeCheckpoint(await pastOf(chronicle));
      log.snapshot(chronicle.tick, state, !staysForGood(this.#snapshots++));
      log.seal(chronicle.tick);
      this.#snapshotted = { tick: chronicle.tick, inputs: log.inputs };
    } catch (error) {
      // State that is not plain data must not stop a run at a moment chosen by the clock. A replay gets past it.
      if (!(error instanceof LuaError)) throw error;
    }
    [this.#workMs, this.#snapshotMs] = [0, this.timer.nowMs() - startedMs];
  }

  /** A run is never replayed from one setup into the next, so each begins with a snapshot that stays. */
  async changeSetup(texts: SetupTexts): Promise<void> {
    await this.log.setup(this.chronicle.tick, texts);
    this.#snapshots = 0;
    await this.snapshot();
  }

  async close(summary: Summary | undefined): Promise<void> {
    const [{ tick, outcome }, last] = [this.chronicle, this.#snapshotted];
    if (summary && (tick !== last.tick || this.log.inputs !== last.inputs)) await this.snapshot();
    await this.log.commit({ status: outcome === undefined ? "stopped" : "ended", outcome, summary });
  }

  /** The stretch that failed is left out. The caller has been told why, so a store that fails again is not reported. */
  async fail(error: unknown): Promise<void> {
    if (error instanceof Abandoned) await this.log.commit({ status: "stopped" });
    else if (!(error instanceof RunTaken))
      await this.log.commit({ status: "failed", error: messageOf(error) }).catch(() => {});
  }
}
