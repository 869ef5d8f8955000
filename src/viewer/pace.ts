import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../index.js";

/** The longest that the run is kept busy at a time, and so how long the page's word may take to be heeded. */
const SLICE_MS = 40;
const FLAT_OUT_TICKS = 200;

/** Advances a run a slice at a time, as fast as the page says. */
export class Pace {
  isPaused = false;
  /** A multiple of `hz`. 0 is flat out. */
  speed: number;
  #steps = 0;
  #movedMs = -Infinity;
  #askedMs: number | undefined;

  /** `hz` is the world's own by default. */
  constructor(
    readonly run: Run,
    readonly hz: number | undefined,
  ) {
    this.speed = hz === 0 ? 0 : 1;
  }

  /** How long the run has been at one tick while asked to go on, as it is while it waits for an answer. */
  get heldMs(): number {
    return this.#askedMs === undefined ? 0 : performance.now() - this.#askedMs;
  }

  step(): void {
    this.isPaused = true;
    this.#steps++;
  }

  /** Runs some of `ticks`, or else waits a little. Says whether the run stopped short, as it does for a player's turn. */
  async slice(ticks: number, hz = (this.hz || this.run.world.hz) * this.speed): Promise<"went" | "waited" | "stuck"> {
    const isStep = this.#steps > 0;
    // A slow pace is kept out here, since no input can reach a run that is asleep in `advance`.
    const isSlow = hz > 0 && 1000 / hz > 3 * SLICE_MS;
    const waitMs = this.isPaused ? SLICE_MS : isSlow ? this.#movedMs + 1000 / hz - performance.now() : 0;
    if (!isStep && waitMs > 0) return sleep(Math.min(SLICE_MS, waitMs), "waited" as const);

    const [from, startedMs] = [this.run.tick, performance.now()];
    const count = isStep ? 1 : Math.min(ticks, hz === 0 ? FLAT_OUT_TICKS : Math.ceil((hz * SLICE_MS) / 1000));
    [this.#askedMs, this.#movedMs, this.#steps] = [startedMs, startedMs, Math.max(0, this.#steps - 1)];
    const until = (): boolean => performance.now() - startedMs > SLICE_MS;
    await this.run.advance(count, { hz: isStep || isSlow ? 0 : hz, until }).finally(() => (this.#askedMs = undefined));
    return this.run.tick > from ? "went" : "stuck";
  }
}
