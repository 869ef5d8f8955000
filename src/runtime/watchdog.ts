const LOOK_EVERY_MS = 100;
/** A look that comes later than this found the host asleep, and Lua may have slept too. */
const MOST_PER_LOOK_MS = 2 * LOOK_EVERY_MS;
/** A stretch hands back control within this long of finishing a tick. */
const GRACE_MS = 100;

interface Look {
  wallMs: number;
  processorMs: number | undefined;
}

/** Where the system does not tell processor time, all the time for which the host was awake counts. */
function spentBetween(earlier: Look, later: Look): number {
  const awakeMs = Math.min(later.wallMs - earlier.wallMs, MOST_PER_LOOK_MS);
  if (earlier.processorMs === undefined || later.processorMs === undefined) return awakeMs;
  return Math.min(later.processorMs - earlier.processorMs, awakeMs);
}

/**
 * Counts the processor time that Lua uses, and calls `bite` once it passes the limit. Counting begins at the first
 * look, so a request that is answered before then reads no clock.
 */
export class Watchdog {
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly limitMs: number,
    readonly processorMs: () => Promise<number | undefined>,
    readonly bite: () => void,
  ) {}

  /** Counts from nothing. */
  start(): void {
    this.stop();
    this.#lookLater(0);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #lookLater(spentMs: number, last?: Look): void {
    this.#timer = setTimeout(() => void this.#look(spentMs, last), LOOK_EVERY_MS);
  }

  async #look(earlierMs: number, last: Look | undefined): Promise<void> {
    const timer = this.#timer;
    const processorMs = await this.processorMs().catch(() => undefined);
    // Lua may have answered while its clock was being read.
    if (timer !== this.#timer) return;
    const look = { wallMs: performance.now(), processorMs };
    const spentMs = last ? earlierMs + spentBetween(last, look) : 0;
    if (spentMs > this.limitMs + GRACE_MS) this.bite();
    else this.#lookLater(spentMs, look);
  }
}
