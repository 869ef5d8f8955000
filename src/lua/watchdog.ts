// A stretch hands back control within this long of finishing a tick. The same wait lets in an answer that
// arrived while the host's own thread was busy.
const GRACE_MS = 100;

/** Counts the time that Lua runs, and calls `bite` once it passes the limit. */
export class Watchdog {
  #spentMs = 0;
  #since: number | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly limitMs: number,
    readonly bite: () => void,
  ) {}

  start(): void {
    this.#spentMs = 0;
    this.resume();
  }

  resume(): void {
    clearTimeout(this.#timer);
    this.#since = performance.now();
    // A loop of port calls would never leave a timer standing long enough to fire.
    if (this.#spentMs > this.limitMs) return this.bite();
    this.#timer = setTimeout(() => (this.#timer = setTimeout(this.bite, GRACE_MS)), this.limitMs - this.#spentMs);
  }

  pause(): void {
    clearTimeout(this.#timer);
    if (this.#since !== undefined) this.#spentMs += performance.now() - this.#since;
    this.#since = undefined;
  }
}
