/** The clock port: the time as ISO 8601 text. */
export type Clock = () => string | Promise<string>;

export const systemClock: Clock = () => new Date().toISOString().replace(/\.\d+Z$/, "Z");

/** The passing of time, for pacing and timeouts. A test can supply one that takes none. */
export interface Timer {
  nowMs(): number;
  sleep(ms: number): Promise<void>;
  /** Calls `act` after `ms`, unless the returned function is called first. */
  after(ms: number, act: () => void): () => void;
}

export const systemTimer: Timer = {
  nowMs: () => performance.now(),
  sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
  after(ms, act) {
    const timer = setTimeout(act, ms);
    return () => clearTimeout(timer);
  },
};
