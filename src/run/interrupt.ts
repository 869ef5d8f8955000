import type { AdvanceOptions } from "./loop.js";
import type { Run } from "./run.js";

/** Long enough for a stretch to end, or for an answer that is nearly done. */
const GRACE_MS = 1500;

/**
 * Advances until `signal` aborts. A run that is then still waiting for a model is closed, and a resume asks again.
 * Says whether it was. `advance` stands in for the run's own.
 */
export async function advanceUnlessAborted(
  run: Run,
  ticks: number,
  signal: AbortSignal | undefined,
  onStretch?: () => void,
  advance = (options: AdvanceOptions): Promise<unknown> => run.advance(ticks, options),
): Promise<boolean> {
  let closing: Promise<void> | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const abandon = (): void => {
    timer = setTimeout(() => (closing = run.inFlight > 0 ? run.close() : undefined), GRACE_MS);
  };
  if (signal?.aborted) return false;
  signal?.addEventListener("abort", abandon);
  try {
    await advance({
      until() {
        onStretch?.();
        return signal?.aborted ?? false;
      },
    });
  } finally {
    signal?.removeEventListener("abort", abandon);
    clearTimeout(timer);
    await closing;
  }
  return closing !== undefined;
}
