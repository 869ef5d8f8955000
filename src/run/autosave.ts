import { messageOf } from "../errors.js";
import type { Tracked } from "../protocol/world-messages.js";
import { LuaError } from "../runtime/lua-error.js";
import { Abandoned } from "../minds/source.js";
import type { Timer } from "../clock.js";
import type { SetupTexts } from "../store/open-run.js";
import { type RunLog, RunTaken } from "../store/run-log.js";
import type { RunState } from "./state.js";
import { snapshotOf, encodeSnapshot } from "./save.js";
import type { Figures, Summary } from "./summary.js";

const COMMIT_EVERY_MS = 50;
const MOST_BACKLOG = 5000;
/** A resume replays the work done since the last snapshot, so this bounds how long it takes. */
const LEAST_WORK_MS = 100;
const WORK_PER_SNAPSHOT_COST = 25;
/** Low guesses, for before a snapshot has been timed. */
const SNAPSHOT_MS_PER_MEMBER = 0.05;
const SNAPSHOT_MS_PER_CELL = 0.0001;
const SNAPSHOTS_PER_DOUBLING = 16;

/** Early snapshots all stay and later ones thin out, so that a long run's grow only with the logarithm of its length. */
function staysForGood(nth: number): boolean {
  return nth % 2 ** Math.max(0, Math.floor(Math.log2(nth / SNAPSHOTS_PER_DOUBLING))) === 0;
}

/** Decides when a run's rows are committed and when its state is snapshotted. Neither changes the run. */
export class Autosave {
  #committedMs = -Infinity;
  #workMs = 0;
  #snapshotMs: number;
  #snapshots = 0;
  #lateFiles = 0;
  #snapshotted: { tick: number; inputs: number };

  constructor(
    readonly runState: RunState,
    readonly log: RunLog,
    readonly timer: Timer,
    private texts: (() => SetupTexts) | undefined,
  ) {
    this.#snapshotted = { tick: runState.tick, inputs: log.inputs };
    const { fields, width, height } = runState.world;
    this.#snapshotMs =
      SNAPSHOT_MS_PER_MEMBER * runState.members.size + SNAPSHOT_MS_PER_CELL * fields.length * width * height;
  }

  /** The run waits here for a slow store, so rows cannot pile up. */
  async afterStretch(workMs: number): Promise<void> {
    const { log } = this;
    await this.#seal();
    this.#workMs += workMs;
    if (this.#workMs >= Math.max(LEAST_WORK_MS, WORK_PER_SNAPSHOT_COST * this.#snapshotMs)) await this.snapshot();
    if (log.backlog >= MOST_BACKLOG || this.timer.nowMs() - this.#committedMs >= COMMIT_EVERY_MS) await this.commit();
  }

  async commit(): Promise<void> {
    await this.#seal();
    await this.log.commit();
    this.#committedMs = this.timer.nowMs();
  }

  /** Where no snapshot can hold the world, none is taken, and a resume replays from further back. */
  async snapshot(isRestored = false): Promise<void> {
    const { runState, log } = this;
    const startedMs = this.timer.nowMs();
    const snapshot = await snapshotOf(runState, isRestored);
    if (!(snapshot instanceof LuaError)) {
      log.snapshot(runState.tick, encodeSnapshot(snapshot), !staysForGood(this.#snapshots++));
      await this.#seal();
      this.#snapshotted = { tick: runState.tick, inputs: log.inputs };
    }
    this.#workMs = 0;
    this.#snapshotMs = this.timer.nowMs() - startedMs;
  }

  /** A run cannot be replayed across an edit, so the new setup begins with a snapshot that stays. */
  async changeSetup(texts: () => SetupTexts): Promise<void> {
    await this.log.setup(this.runState.tick, texts());
    this.texts = texts;
    this.#lateFiles = 0;
    this.#snapshots = 0;
    await this.snapshot(true);
  }

  async close(summary: Summary, tracks: Tracked[]): Promise<void> {
    const { tick, outcome } = this.runState;
    if (tick !== this.#snapshotted.tick || this.log.inputs !== this.#snapshotted.inputs) await this.snapshot();
    for (const [name, value] of Object.entries(summary.measures)) this.log.closingMeasure(tick, name, value);
    for (const tracked of tracks) this.log.closingTracks(tracked);
    await this.#seal();
    await this.log.commit({ status: outcome === undefined ? "stopped" : "ended", outcome, summary });
  }

  /** The stretch that failed is left out. The caller has been told why, so a store that fails again is not reported. */
  async fail(error: unknown, figures?: Figures): Promise<void> {
    if (error instanceof Abandoned) await this.log.commit({ status: "stopped" });
    else if (!(error instanceof RunTaken))
      await this.log.commit({ status: "failed", error: messageOf(error), summary: figures }).catch(() => {});
  }

  /** A file that the world has just read is stored with the ticks that needed it. */
  async #seal(): Promise<void> {
    const { vm, tick } = this.runState;
    if (this.texts && vm.lateFiles > this.#lateFiles) await this.log.files(this.texts().files);
    this.#lateFiles = vm.lateFiles;
    this.log.seal(tick);
  }
}
