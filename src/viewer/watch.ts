import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../index.js";
import { Edits, type Trouble, troubleOf } from "./edits.js";
import { LiveStatus } from "./live-status.js";
import { Pace } from "./pace.js";
import { Player } from "./orders.js";
import type { OpenRuns } from "./open-runs.js";

const IDLE_MS = 50;

export interface WatchOptions {
  /** Ticks a second at the page's usual speed: the world's own by default. 0 starts it flat out. */
  hz?: number | undefined;
  /** Hears when the page pauses the run, and when a saved file is taken up or refused. */
  tell?: ((text: string) => void) | undefined;
}

/** A run that the viewer shows as it goes. */
export class Watch {
  /** @internal */
  readonly pace: Pace;
  /** @internal */
  readonly liveStatus: LiveStatus;
  /** @internal */
  readonly player: Player;
  /** @internal What stopped the run, or why an edit was refused. */
  trouble: (Trouble & { isFatal: boolean }) | undefined;
  /** @internal The run that an edit started in place of this one, which was over. */
  successor: string | undefined;
  /** @internal Whether the watch itself drives the run, and no program is waiting to. */
  isPlayed = false;
  readonly #sighting = new AbortController();
  /** Resolves when a page first shows the run. */
  readonly seen: Promise<unknown> = once(this.#sighting.signal, "abort");
  readonly #openRuns: OpenRuns;
  readonly #tell: (text: string) => void;
  #edits: Edits | undefined;
  #isClosed = false;

  /** @internal Watches come from a viewer. */
  constructor(
    readonly run: Run,
    openRuns: OpenRuns,
    { hz, tell = () => {} }: WatchOptions,
  ) {
    [this.pace, this.liveStatus, this.player] = [new Pace(run, hz), new LiveStatus(run), new Player(run)];
    [this.#openRuns, this.#tell] = [openRuns, tell];
  }

  /** Whether the page may pause the run and take part in it, as it may once the run has advanced through here. */
  get isSteered(): boolean {
    return this.#edits !== undefined;
  }

  /** As `run.advance`, at the speed that the page sets, and waiting while it is paused. Saved files are taken up. */
  async advance(ticks: number, { hz, until }: Parameters<Run["advance"]>[1] = {}): Promise<void> {
    const [{ run }, end] = [this, this.run.tick + ticks];
    if (!this.#isClosed) this.#edits ??= new Edits(this.#openRuns.host.sources(run.id), () => this.#takeUpEdits());
    while (run.tick < end && run.outcome === undefined && !this.#isClosed && !until?.()) {
      if ((await this.pace.slice(end - run.tick, hz)) === "stuck") return;
      await this.player.goOn();
    }
  }

  /** Advances until the world ends, an error stops it, or the viewer closes, and then closes the run. Never rejects. */
  async play(): Promise<void> {
    const { run } = this;
    this.isPlayed = true;
    try {
      while (run.outcome === undefined && !this.#isClosed && !run.isOver) {
        await this.advance(Number.MAX_SAFE_INTEGER - run.tick, { until: () => run.isOver });
        await sleep(IDLE_MS);
      }
      // A step from the page can bring out a fault in the world too.
      if (run.failure !== undefined) throw run.failure;
      if (!this.#isClosed) await run.close();
    } catch (error) {
      if (this.#isClosed) return;
      await run.close().catch(() => {});
      this.#report(error, true);
    }
  }

  /** @internal */
  noteSeen(): void {
    if (!this.#sighting.signal.aborted) this.#sighting.abort();
  }

  /** @internal */
  setPaused(isPaused: boolean): void {
    if (isPaused !== this.pace.isPaused) this.#tell(isPaused ? "Paused from the viewer." : "Going on.");
    this.pace.isPaused = isPaused;
  }

  /** Stops watching. The run stays open. */
  close(): void {
    this.#isClosed = true;
    this.#edits?.close();
    this.liveStatus.close();
  }

  /** Says whether the files are now sound. */
  async #takeUpEdits(): Promise<boolean> {
    const { run } = this;
    // One save must not start a run for each that is over, unseen and perhaps asking a model.
    if (run.isOver && !this.#openRuns.isLatest(this)) return true;
    try {
      if (run.isOver) this.successor = await this.#openRuns.restart(run.id, {});
      else await run.reload();
      this.trouble = undefined;
      this.liveStatus.note(`${run.world.name} is reloaded`);
      this.#tell(`${run.world.name} is reloaded`);
      this.#edits?.follow(this.#openRuns.host.sources(run.id));
      return true;
    } catch (error) {
      this.#report(error, run.isOver);
      return false;
    }
  }

  #report(error: unknown, isFatal: boolean): void {
    this.trouble = { ...troubleOf(error), isFatal };
    this.#tell(this.trouble.message);
  }
}
