import { type Summary, summaryOf } from "../../run/summary.js";
import { momentAt } from "../../store/history.js";
import { type RunRecord, runsWithIds } from "../../store/runs.js";
import type { Launcher } from "../launcher.js";
import { Rewind } from "../stored/rewind.js";
import { type Estimate, estimate } from "./interval.js";
import { flawOf, isDone } from "./job.js";
import type { Cell, Point } from "./plan.js";

/** What came of one point of a sweep. The figures are over its finished runs. */
export interface SweepCell extends Point {
  measures: Record<string, Estimate>;
  /** How many runs ended each way. One that reached its last tick has no outcome. */
  outcomes: Record<string, number>;
  /** Proposals refused by the seam, planned steps refused when due, and steps of habits refused. */
  refusals: { proposals: number; steps: number; habits: number };
  defaults: number;
  /** By kind, as in a run's summary. */
  faults: Record<string, number>;
  runs: Summary[];
  failed: { seed: number; run: string; error: string }[];
}

const sum = (values: (number | undefined)[]): number => values.reduce<number>((total, value = 0) => total + value, 0);

/** Someone may have resumed a run past the sweep's end. */
async function summaryAt(launcher: Launcher, record: RunRecord, tick: number): Promise<Summary> {
  if (record.tick <= tick) return JSON.parse(record.summary!) as Summary;
  const rewind = new Rewind(launcher, record);
  try {
    return await summaryOf(await rewind.seek(await momentAt(launcher.parts.db, record.run, tick, "before")));
  } finally {
    await rewind.close();
  }
}

export async function resultOf(launcher: Launcher, cell: Cell, ticks: number): Promise<SweepCell> {
  const [{ params, model, temperature }, ids] = [cell, cell.runs.map(({ run }) => run)];
  const records = (await runsWithIds(launcher.parts.db, ids)).sort((a, b) => a.seed - b.seed);
  const [runs, failed]: [Summary[], SweepCell["failed"]] = [[], []];
  for (const record of records) {
    const error = isDone(record, ticks) ? flawOf(record, ticks) : record.error;
    if (error !== undefined) failed.push({ seed: record.seed, run: record.run, error });
    else if (isDone(record, ticks)) runs.push(await summaryAt(launcher, record, ticks));
  }

  const names = [...new Set(runs.flatMap(({ measures }) => Object.keys(measures)))].sort();
  const estimates = names.map(
    (name) => [name, estimate(runs.flatMap(({ measures }) => measures[name] ?? []))] as const,
  );
  const outcomes = new Map<string, number>();
  for (const { outcome } of runs) if (outcome !== undefined) outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
  const faults = new Map<string, number>();
  for (const [kind, count] of runs.flatMap(({ minds }) => Object.entries(minds?.faults ?? {})))
    faults.set(kind, (faults.get(kind) ?? 0) + count);
  const total = (counts: (run: Summary) => Partial<Record<string, number>>): number =>
    sum(runs.flatMap((run) => Object.values(counts(run))));
  return {
    params,
    model,
    temperature,
    measures: Object.fromEntries(estimates),
    outcomes: Object.fromEntries(outcomes),
    refusals: {
      proposals: total(({ verdicts }) => verdicts.refused),
      steps: total(({ steps }) => steps.refusedWhenDue),
      habits: total(({ steps }) => steps.refusedHabits),
    },
    defaults: sum(runs.map(({ defaults }) => defaults)),
    faults: Object.fromEntries(faults),
    runs,
    failed,
  };
}
