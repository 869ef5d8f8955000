import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, type Run } from "../index.js";
import { Edits, type Trouble, troubleOf } from "./edits.js";
import { LiveStatus } from "./live-status.js";
import { Orders } from "./orders.js";
import type { OpenRuns } from "./open-runs.js";
import { forThePage } from "./server.js";

const IDLE_MS = 50;
/** The longest that the run is kept busy at a time, and so how long the page's word may take to be heeded. */
const SLICE_MS = 40;
const MOST_SLICE_TICKS = 200;

export interface WatchOptions {
  /** Ticks a second at the page's usual speed: the world's own by default. 0 starts it flat out. */
  hz?: number | undefined;
  /** Hears when the page pauses the run, and when a saved file is taken up or refused. */
  tell?: ((text: string) => void) | undefined;
}

/** A run that the viewer shows as it goes. */
export class Watch {
  /** @internal The world's own by default. */
  readonly hz: number | undefined;
  /** @internal A multiple of `hz`. 0 is flat out. */
  speed: number;
  /** @internal */
  isPaused = false;
  /** @internal */
  readonly liveStatus: LiveStatus;
  /** @internal */
  readonly orders: Orders;
  /** @internal What stopped the run, or why an edit was refused. */
  trouble: (Trouble & { isFatal: boolean }) | undefined;
  /** @internal The run that an edit started in place of this one, which was over. */
  successor: string | undefined;
  /** @internal Whether the watch itself drives the run, and no program is waiting to. */
  isPlayed = false;
  /** @internal Whether the player has chosen to see what their seat does not. */
  isCurtainOpen = false;
  /** @internal Whether the run is held at its start, until someone takes its seat or chooses to watch. */
  isOffering = false;
  readonly #sighting = new AbortController();
  /** Resolves when a page first shows the run. */
  readonly seen: Promise<unknown> = once(this.#sighting.signal, "abort");
  readonly #openRuns: OpenRuns;
  readonly #tell: (text: string) => void;
  readonly #stopListening: () => void;
  #edits: Edits | undefined;
  #isClosed = false;
  /** Single ticks that the page has asked for. */
  #steps = 0;
  #sliceStartedMs: number | undefined;
  /** A recording goes flat out until something happens in it. */
  #isIdleStart: boolean;

  /** @internal Watches come from a viewer. */
  constructor(
    readonly run: Run,
    openRuns: OpenRuns,
    { hz, tell = () => {} }: WatchOptions,
  ) {
    this.hz = hz;
    this.speed = hz === 0 ? 0 : 1;
    this.liveStatus = new LiveStatus(run);
    this.orders = new Orders(run);
    this.#openRuns = openRuns;
    this.#tell = tell;
    this.#isIdleStart = run.tape !== undefined && run.tick === 0;
    const stops = [
      run.on("verdict", ({ kind }) => (this.#isIdleStart &&= kind === "schedule")),
      run.on("event", ({ speech }) => (this.#isIdleStart &&= !speech)),
    ];
    this.#stopListening = () => stops.forEach((stop) => stop());
  }

  /** Whether the page may pause the run and take part in it, as it may once the run has advanced through here. */
  get isSteered(): boolean {
    return this.#edits !== undefined;
  }

  /** @internal How long the run has been at one tick while asked to go on, as it is while it waits for an answer. */
  get heldMs(): number {
    return this.#sliceStartedMs === undefined ? 0 : performance.now() - this.#sliceStartedMs;
  }

  /**
   * @internal The body to whose knowledge the page is kept, or 0 while its seat is on offer. A run that has failed can be
   * taken up again, so only the world's end or the player's gives its secrets away.
   */
  get seat(): number | undefined {
    const { player } = this.orders;
    // A recording's player is not the one who watches it.
    if (this.isCurtainOpen || this.run.tape || this.run.outcome !== undefined) return undefined;
    return player.isPlaying ? player.id : this.isOffering ? 0 : undefined;
  }

  /** As `run.advance`, at the speed that the page sets, and waiting while it is paused. Saved files are taken up. */
  async advance(ticks: number, { hz, until }: Parameters<Run["advance"]>[1] = {}): Promise<void> {
    const { run } = this;
    const end = run.tick + ticks;
    if (!this.#isClosed) this.#edits ??= new Edits(this.#openRuns.host.sources(run.id), () => this.#reload());
    while (run.tick < end && run.outcome === undefined && !this.#isClosed && !until?.()) {
      if (this.isOffering || (this.isPaused && this.#steps === 0)) await sleep(SLICE_MS);
      else if (!(await this.#slice(end - run.tick, hz))) return;
      await this.orders.goOn();
    }
  }

  /**
   * Advances until the world ends, an error stops it for good, or the viewer closes, and then closes the run. After an
   * error in the world's files, it waits for them to be mended. Never rejects.
   */
  async play(): Promise<void> {
    const { run } = this;
    this.isPlayed = true;
    try {
      while (run.outcome === undefined && !this.#isClosed && (!run.isOver || run.isMendable)) {
        await this.advance(Number.MAX_SAFE_INTEGER - run.tick, { until: () => run.isOver }).catch((error: unknown) => {
          if (!run.isMendable) throw error;
        });
        if (run.isMendable && !this.trouble?.isFatal) this.#report(run.failure, true);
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

  /** Holds a game of turns at its start, with nothing of it shown, until the page takes its seat or chooses to watch. */
  async offerSeat(): Promise<void> {
    const { player, isBarred } = this.orders;
    this.isOffering = this.run.tick === 0 && !isBarred && player.id === undefined;
    this.isOffering &&= await player.hasSecretSeat();
  }

  /** @internal */
  async join(): Promise<number> {
    const id = await this.orders.join();
    [this.isOffering, this.isCurtainOpen] = [false, false];
    return id;
  }

  /** @internal */
  setCurtain(isOpen: boolean): void {
    [this.isOffering, this.isCurtainOpen] = [this.isOffering && !isOpen, isOpen];
  }

  /** @internal */
  noteSeen(): void {
    if (!this.#sighting.signal.aborted) this.#sighting.abort();
  }

  /** @internal */
  setPaused(isPaused: boolean): void {
    if (isPaused !== this.isPaused) this.#tell(isPaused ? "Paused from the viewer." : "Going on.");
    this.isPaused = isPaused;
  }

  /** @internal */
  step(): void {
    this.isPaused = true;
    this.#steps++;
  }

  /** Stops watching. The run stays open. */
  close(): void {
    this.#isClosed = true;
    this.#edits?.close();
    this.liveStatus.close();
    this.#stopListening();
  }

  /** Runs some of `ticks`. Says whether the run can go on, which it cannot while a player owes an answer. */
  async #slice(ticks: number, hz = (this.hz || this.run.world.hz) * this.speed): Promise<boolean> {
    const from = this.run.tick;
    const isStep = this.#steps > 0;
    if (isStep) this.#steps--;
    this.#sliceStartedMs = performance.now();
    let isSpent = false;
    const isSkipping = (this.#isIdleStart &&= from < (this.run.tape?.lastTick ?? 0));
    await this.run
      .advance(isStep ? 1 : Math.min(ticks, MOST_SLICE_TICKS), {
        hz: isStep || isSkipping ? 0 : hz,
        until: () => (isSpent = this.heldMs > SLICE_MS || isSkipping !== this.#isIdleStart),
      })
      .finally(() => (this.#sliceStartedMs = undefined));
    return isSpent || this.run.tick > from;
  }

  /** Says whether the files are now sound. */
  async #reload(): Promise<boolean> {
    const { run } = this;
    const isOver = run.isOver && !run.isMendable;
    // One save must not start a run for each that is over, unseen and perhaps asking a model.
    if (isOver && !this.#openRuns.isLatest(this)) return true;
    try {
      if (isOver) this.successor = await this.#openRuns.restart(run.id, {});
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
    this.trouble = { ...troubleOf(error), message: forThePage(error), isFatal };
    this.#tell(messageOf(error));
  }
}
