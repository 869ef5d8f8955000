import type { Timer } from "../clock.js";

// Timers run a little fast and slow, so a pace this near the world's own counts as the watched pace.
const WATCHED_SLACK = 1.5;

/** Stops the asking when the world outruns its minds, and starts it again when the pace has dropped enough. */
export class Brake {
  /** How long the answer that stopped the asking took. Absent while the asking goes on. */
  flightMs: number | undefined;
  #last = { tick: 0, ms: 0 };

  constructor(
    readonly timer: Timer,
    readonly capTicks: number,
    readonly watchedHz: number,
  ) {}

  get isOn(): boolean {
    return this.flightMs !== undefined;
  }

  engage(tick: number, flightMs: number): void {
    this.flightMs = flightMs;
    this.#last = { tick, ms: this.timer.nowMs() };
  }

  /** Says why the asking stops, if this landing stops it. */
  landed(tick: number, flightTicks: number, flightMs: number): string | undefined {
    if (this.isOn || flightTicks <= 2 * this.capTicks) return undefined;
    this.engage(tick, flightMs);
    const why = `an answer landed ${flightTicks} ticks after it was asked, over twice the cap of ${this.capTicks}`;
    return `the asking has stopped: ${why}. It starts again when the pace drops; --hz or --lockstep lets a slow model keep up`;
  }

  /** Lets go, and says so, if at the pace since the last look an answer as slow as the late one would land in time. */
  tryRelease(tick: number): boolean {
    const ms = this.timer.nowMs();
    const ticksPerMs = (tick - this.#last.tick) / (ms - this.#last.ms);
    this.#last = { tick, ms };
    const isSlow = ticksPerMs * this.flightMs! <= this.capTicks || ticksPerMs * 1000 <= this.watchedHz * WATCHED_SLACK;
    if (ticksPerMs > 0 && isSlow) this.flightMs = undefined;
    return !this.isOn;
  }
}
