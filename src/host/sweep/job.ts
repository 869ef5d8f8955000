// One run of a sweep, wherever it is done. A job is only a resume, so doing it twice does no harm.
import { whyOneUseless } from "../../minds/counts.js";
import { advanceUnlessAborted } from "../../run/interrupt.js";
import type { Summary } from "../../run/summary.js";
import { type RunRecord, runsWithIds } from "../../store/runs.js";
import type { Launcher } from "../launcher.js";
import { resume } from "../stored/resume.js";

export interface Job {
  run: string;
  ticks: number;
}

export function isDone({ status, tick, summary }: RunRecord, ticks: number): boolean {
  return tick > ticks || (summary !== undefined && status !== "failed" && (status === "ended" || tick === ticks));
}

/** A run that was done in several sittings is judged as a whole. */
export const whyNoResult = ({ minds }: Summary): string | undefined =>
  minds?.usable === 0 ? minds.unanswered : whyOneUseless(minds?.byModel ?? []);

/** Why a run that has reached its end is no result, if it is not. */
export function flawOf(record: RunRecord, ticks: number): string | undefined {
  return isDone(record, ticks) && record.summary !== undefined
    ? whyNoResult(JSON.parse(record.summary) as Summary)
    : undefined;
}

/** If `signal` aborts, the run is saved where it stands. Gives the reason, if it ends as no result. */
export async function doJob(
  launcher: Launcher,
  { run: id, ticks }: Job,
  signal: AbortSignal | undefined,
): Promise<string | undefined> {
  const [record] = await runsWithIds(await launcher.store(), [id]);
  if (!record || isDone(record, ticks) || signal?.aborted) return undefined;
  const run = await resume(launcher, id, { hz: 0 }, "any");
  try {
    if (await advanceUnlessAborted(run, ticks - run.tick, signal)) return undefined;
    // Closing would pass over a summary that fails.
    const summary = await run.summary();
    return signal?.aborted ? undefined : whyNoResult(summary);
  } finally {
    await run.close();
  }
}
