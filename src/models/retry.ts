// When a failed call is made again. A try that fails leaves nothing on a tape, so the run is as if it had not.
import type { Timer } from "../clock.js";
import { FinalFault, ModelFault } from "./server.js";

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;
export const THROTTLE_PATIENCE_MS = 3_600_000;
const OTHER_TRIES = 3;
/** So that a closed run does not keep its process alive for a whole pause. */
const SLICE_MS = 250;

const OUTAGES = new Set(["unreachable", "dropped", "http_502", "http_503", "http_504", "http_529"]);
/** The same request would be refused again. */
const REFUSALS = /^(http_4(?!08|09|25|29)|context$)/;

export const isThrottle = ({ kind, waitMs }: ModelFault): boolean => kind === "http_429" || waitMs !== undefined;

export async function pause(timer: Timer, ms: number, signal?: AbortSignal): Promise<void> {
  const endMs = timer.nowMs() + ms;
  while (!signal?.aborted && timer.nowMs() < endMs) await timer.sleep(Math.min(SLICE_MS, endMs - timer.nowMs()));
}

export interface Patience {
  timer: Timer;
  signal?: AbortSignal;
  /** How long a server may be away. */
  outageMs: number;
  onPause?(this: void, ms: number, fault: ModelFault): void;
}

/** Calls that failed together must not all come back together, so each pause is stretched by chance. */
function pauseAfter({ waitMs }: ModelFault, failures: number): number {
  const backOffMs = Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** (failures - 1));
  // A server that keeps saying "at once" is still given a little longer each time.
  return Math.max(waitMs ?? backOffMs, 10 * failures) * (1 + Math.random() / 4);
}

export async function withRetries<T>(
  call: () => Promise<T>,
  { timer, signal, outageMs, onPause }: Patience,
): Promise<T> {
  // Each kind of trouble has its own count, so that throttling never uses up the tries of another.
  const troubles = { throttle: { failures: 0, ms: 0 }, outage: { failures: 0, ms: 0 }, other: { failures: 0, ms: 0 } };
  for (let tries = 1; ; tries++) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof ModelFault) || error instanceof FinalFault || signal?.aborted) throw error;
      if (REFUSALS.test(error.kind)) throw new FinalFault(error.kind, error.message);
      const kind = isThrottle(error) ? "throttle" : OUTAGES.has(error.kind) ? "outage" : "other";
      const trouble = troubles[kind];
      const ms = pauseAfter(error, ++trouble.failures);
      const isOver = {
        throttle: trouble.ms + (error.waitMs ?? 0) > THROTTLE_PATIENCE_MS,
        outage: trouble.ms >= outageMs,
        other: trouble.failures === OTHER_TRIES,
      };
      if (isOver[kind]) {
        const asked = error.waitMs ? ` (it asks for a wait of ${Math.ceil(error.waitMs / 1000)} s)` : "";
        const count = tries > 1 ? `${tries} calls failed, the last with: ` : "";
        throw new FinalFault(error.kind, `${count}${error.message}${asked}`);
      }
      trouble.ms += ms;
      onPause?.(ms, error);
      await pause(timer, ms, signal);
      if (signal?.aborted) throw error;
    }
  }
}
