// One run of a sweep, wherever it is done. A job is only a resume, so doing it twice does no harm.
import { type RunRecord, runsWithIds } from "../../store/runs.js";
import type { Launcher } from "../launcher.js";
import { resume } from "../stored/resume.js";

export interface Job {
  run: string;
  ticks: number;
}

export function isDone({ status, tick, summary }: RunRecord, ticks: number): boolean {
  return tick > ticks || (summary !== undefined && (status === "ended" || tick === ticks));
}

/** If `signal` aborts, the run is saved where it stands. */
export async function doJob(
  launcher: Launcher,
  { run: id, ticks }: Job,
  signal: AbortSignal | undefined,
): Promise<void> {
  const [record] = await runsWithIds(await launcher.store(), [id]);
  if (!record || isDone(record, ticks) || signal?.aborted) return;
  const run = await resume(launcher, id, { hz: 0 });
  try {
    await run.advance(ticks - run.tick, { until: () => signal?.aborted ?? false });
    // Closing would pass over a summary that fails.
    await run.summary();
  } finally {
    await run.close();
  }
}
