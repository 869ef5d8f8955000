import type { Timer } from "../clock.js";

// After a longer hold-up, such as a wait for a lockstep answer, the world goes on from there rather than rushing.
const MOST_CATCH_UP_MS = 500;

/** Holds a run to a number of ticks a second. */
export class Pacer {
  #nextMs: number | undefined;

  constructor(readonly timer: Timer) {}

  /** Waits until a tick is due, and says how many are. A pace of 0 is flat out. */
  async due(hz: number): Promise<number> {
    const nowMs = this.timer.nowMs();
    if (hz === 0) {
      this.#nextMs = undefined;
      return Infinity;
    }
    if (this.#nextMs === undefined || nowMs - this.#nextMs > MOST_CATCH_UP_MS) this.#nextMs = nowMs;
    if (this.#nextMs > nowMs) await this.timer.sleep(this.#nextMs - nowMs);
    return 1 + Math.max(0, Math.floor(((this.timer.nowMs() - this.#nextMs) * hz) / 1000));
  }

  ran(ticks: number, hz: number): void {
    if (this.#nextMs !== undefined) this.#nextMs += (ticks * 1000) / hz;
  }
}
