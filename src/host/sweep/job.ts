// One run of a sweep, wherever it is done. A job is only a resume and a survey, so doing it twice does no harm.
import { z } from "zod";
import { whyOneUseless } from "../../minds/counts.js";
import { Questions } from "../../minds/questions.js";
import { advanceUnlessAborted } from "../../run/interrupt.js";
import type { Summary } from "../../run/summary.js";
import type { Db } from "../../store/database/db.js";
import { markRun, type RunRecord, runsWithIds } from "../../store/runs.js";
import { markSurvey, surveyedAmong } from "../../store/surveys.js";
import type { Launcher } from "../launcher.js";
import { resume } from "../stored/resume.js";
import { surveyRun } from "../stored/survey.js";

/** What is asked of each run of a sweep. */
export const Goal = z.object({
  ticks: z.int().min(1),
  survey: z.object({ id: z.string(), questions: Questions }).optional(),
});
export type Goal = z.infer<typeof Goal>;

export const Job = Goal.extend({ run: z.string() });
export type Job = z.infer<typeof Job>;

/** A guess at how much of a job its survey is, for telling the time left. */
const SURVEY_SHARE = 0.25;

export function hasRun({ status, tick, summary }: RunRecord, ticks: number): boolean {
  return tick > ticks || (summary !== undefined && status !== "failed" && (status === "ended" || tick === ticks));
}

/** A run that was done in several sittings is judged as a whole. */
const whyNoResult = ({ minds }: Summary): string | undefined =>
  minds?.usable === 0 ? minds.unanswered : whyOneUseless(minds?.byModel ?? []);

/** Why a run that has reached its end is no result, if it is not. */
export function flawOf(record: RunRecord, ticks: number): string | undefined {
  return hasRun(record, ticks) && record.summary !== undefined
    ? whyNoResult(JSON.parse(record.summary) as Summary)
    : undefined;
}

function shareOf({ ticks, survey }: Goal, tick: number, surveyed = 0): number {
  const ran = Math.min(1, tick / ticks);
  return survey ? (1 - SURVEY_SHARE) * ran + SURVEY_SHARE * surveyed : ran;
}

export interface JobState {
  record: RunRecord;
  isDone: boolean;
  error: string | undefined;
  /** How far it has come, from 0 to 1. */
  share: number;
}

export async function statesOf(db: Db, runs: readonly string[], goal: Goal): Promise<JobState[]> {
  const surveyed = goal.survey && (await surveyedAmong(db, goal.survey.id, runs));
  return (await runsWithIds(db, runs)).map((record) => {
    const flaw = flawOf(record, goal.ticks) ?? surveyed?.get(record.run);
    const isDone = flaw === undefined && hasRun(record, goal.ticks) && (surveyed?.has(record.run) ?? true);
    const error = flaw ?? (hasRun(record, goal.ticks) ? undefined : record.error);
    return { record, isDone, error, share: shareOf(goal, record.tick) };
  });
}

/** Records a job's failure or, with none, gives it another chance. Other sweeps may count a run whose survey failed. */
export async function markJob(db: Db, { run, ticks, survey }: Job, error: string | undefined): Promise<void> {
  const [record] = await runsWithIds(db, [run]);
  if (survey && record && hasRun(record, ticks)) await markSurvey(db, run, { ...survey, tick: ticks }, error);
  else await markRun(db, run, error);
}

/** If `signal` aborts, the run is saved where it stands. Gives the reason, if it ends as no result. */
export async function doJob(
  launcher: Launcher,
  { run: id, ...goal }: Job,
  signal: AbortSignal | undefined,
  onShare: (share: number) => void = () => {},
): Promise<string | undefined> {
  const { ticks, survey } = goal;
  const [state] = await statesOf(await launcher.store(), [id], goal);
  if (!state || state.isDone || signal?.aborted) return undefined;
  let { tick } = state.record;
  let flaw = flawOf(state.record, ticks);
  if (!hasRun(state.record, ticks)) {
    const run = await resume(launcher, id, { hz: 0 }, "any");
    try {
      if (await advanceUnlessAborted(run, ticks - run.tick, signal, () => onShare(shareOf(goal, run.tick))))
        return undefined;
      // Closing would pass over a summary that fails.
      flaw = whyNoResult(await run.summary());
      tick = run.tick;
    } finally {
      await run.close();
    }
  }
  if (signal?.aborted) return undefined;
  if (survey && flaw === undefined) {
    const onProgress = ({ done, total }: { done: number; total: number }): void =>
      onShare(shareOf(goal, ticks, done / (total || 1)));
    await surveyRun(launcher, id, survey.questions, { at: Math.min(tick, ticks), signal, onProgress }, survey);
  }
  return flaw;
}
