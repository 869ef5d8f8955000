// What came of a sweep: its table of estimates, which the store keeps.
import { stableJson } from "../../json.js";
import { type Summary, summaryOf } from "../../run/summary.js";
import { momentAt } from "../../store/history.js";
import { digestOf } from "../../store/open-run.js";
import { newestSweeps, noteSweep } from "../../store/sweeps.js";
import { type RunRecord, runsWithIds } from "../../store/runs.js";
import type { Launcher } from "../launcher.js";
import { Rewind } from "../stored/rewind.js";
import { flawOf, isDone } from "./job.js";
import type { Cell, Point } from "./plan.js";

export interface Estimate {
  n: number;
  mean: number;
  /** The 95% confidence interval of the mean, by Student's t. One value has none. */
  low?: number | undefined;
  high?: number | undefined;
}

const Z = 1.959963984540054;
const FEW_DEGREES = [12.7062, 4.30265, 3.18245, 2.77645, 2.57058, 2.44691, 2.36462, 2.306, 2.26216];

/** Past the table, Fisher's expansion in 1/degrees is good to three decimals. */
function tQuantile(degrees: number): number {
  const terms = [
    Z,
    (Z ** 3 + Z) / 4,
    (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / 96,
    (3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / 384,
  ];
  return FEW_DEGREES[degrees - 1] ?? terms.reduce((sum, term, power) => sum + term / degrees ** power, 0);
}

export function estimate(values: readonly number[]): Estimate {
  const n = values.length;
  const mean = values.reduce((sum, value) => sum + value, 0) / n;
  if (n < 2) return { n, mean };
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (n - 1);
  const reach = tQuantile(n - 1) * Math.sqrt(variance / n);
  return { n, mean, low: mean - reach, high: mean + reach };
}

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
  /** In all. `cost` is theirs at the models' prices, whether they were paid for here or came from the cache. */
  tokensIn: number;
  tokensOut: number;
  cost?: number | undefined;
  runs: Summary[];
  failed: { seed: number; run: string; error: string }[];
}

export interface SweepProgress {
  total: number;
  done: number;
  failed: number;
  /** Of those done, how many were already in the database. */
  reused: number;
}

export interface SweepResult extends SweepProgress {
  world: string;
  ticks: number;
  cells: SweepCell[];
  /** What the calls that were really made have cost. A queued sweep's are paid by its workers. */
  paid?: number | undefined;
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
  const { params, model, temperature } = cell;
  const ids = cell.runs.map(({ run }) => run);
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
  const costs = runs.flatMap(({ minds }) => (minds?.tokensIn ? [minds.cost] : []));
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
    tokensIn: sum(runs.map(({ minds }) => minds?.tokensIn)),
    tokensOut: sum(runs.map(({ minds }) => minds?.tokensOut)),
    cost: costs.length > 0 && !costs.includes(undefined) ? sum(costs) : undefined,
    runs,
    failed,
  };
}

const MOST_LISTED = 50;

type Counted = "faults" | "tokensIn" | "tokensOut";

/** A sweep's result, with one run of each point in place of them all. */
export interface StoredSweep extends Pick<SweepResult, "world" | "ticks" | "total" | "done" | "failed"> {
  id: string;
  endedAt: string;
  /** A sweep that was stored before faults and tokens were counted has none to show. */
  cells: (Omit<SweepCell, "runs" | "failed" | Counted> &
    Partial<Pick<SweepCell, Counted>> & { run?: string | undefined })[];
}

/** The same sweep, run again or finished later, takes the place of its earlier result. */
export async function keepSweep(launcher: Launcher, result: SweepResult): Promise<void> {
  const { world, ticks, total, done, failed } = result;
  const cells = result.cells.map(({ runs, failed: _failed, ...cell }) => ({ ...cell, run: runs[0]?.run }));
  const points = cells.map(({ params, model, temperature }) => [params, model, temperature]);
  const first = cells.find(({ run }) => run)?.run;
  if (first === undefined) return;
  const id = (await digestOf(stableJson([first, total, points]))).slice(0, 12);
  // Listed so that removing any of them removes this table too.
  const runs = result.cells.flatMap((cell) => [...cell.runs, ...cell.failed].map(({ run }) => run));
  const kept = JSON.stringify({ ticks, total, done, failed, cells, runs });
  await noteSweep(await launcher.store(), { id, world, endedAt: await launcher.parts.clock(), result: kept });
}

export async function listSweeps(launcher: Launcher): Promise<StoredSweep[]> {
  const records = await newestSweeps(await launcher.store(), MOST_LISTED);
  return records.map(({ result, ...record }) => {
    const { runs: _runs, ...table } = JSON.parse(result) as StoredSweep & { runs?: string[] };
    return { ...table, ...record };
  });
}
