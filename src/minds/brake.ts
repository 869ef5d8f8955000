import type { Timer } from "../clock.js";

// Timers run a little fast and slow, so a pace this near the world's own counts as the watched pace.
const WATCHED_SLACK = 1.5;

/** Stops the asking when the world outruns its minds, and knows when the pace has dropped enough to start again. */
export class Brake {
  #flightMs: number | undefined;
  #last: { tick: number; ms: number } | undefined;

  constructor(
    readonly timer: Timer,
    readonly capTicks: number,
    readonly watchedHz: number,
  ) {}

  /** How long the answer that stopped the asking took. */
  get flightMs(): number | undefined {
    return this.#flightMs;
  }

  engage(tick: number, flightMs: number): void {
    this.#flightMs = flightMs;
    this.#last = { tick, ms: this.timer.nowMs() };
  }

  get on(): boolean {
    return this.#flightMs !== undefined;
  }

  /** Says why the asking stops, if this landing stops it. */
  landed(tick: number, flightTicks: number, flightMs: number): string | undefined {
    if (this.on || flightTicks <= 2 * this.capTicks) return undefined;
    this.engage(tick, flightMs);
    const why = `an answer landed ${flightTicks} ticks after it was asked, over twice the cap of ${this.capTicks}`;
    return `the asking has stopped: ${why}. It starts again when the pace drops; --hz or --lockstep lets a slow model keep up`;
  }

  /** Whether, at the pace since the last look, an answer as slow as the late one would land in time. */
  paceAllows(tick: number): boolean {
    const [last, ms] = [this.#last!, this.timer.nowMs()];
    this.#last = { tick, ms };
    const ticksPerMs = (tick - last.tick) / (ms - last.ms);
    return (
      ticksPerMs > 0 &&
      (ticksPerMs * this.#flightMs! <= this.capTicks || ticksPerMs * 1000 <= this.watchedHz * WATCHED_SLACK)
    );
  }

  release(): void {
    this.#flightMs = undefined;
  }
}
