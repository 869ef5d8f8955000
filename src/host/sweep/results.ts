// What came of a sweep: its table of estimates, which the store keeps.
import { z } from "zod";
import { MoonvaleError } from "../../errors.js";
import { stableJson } from "../../json.js";
import { surveyFigures } from "../../minds/questions.js";
import { CHAT_ROLES } from "../../models/settings.js";
import { parse, parseArgument } from "../../parse.js";
import { type Summary, summaryOf } from "../../run/summary.js";
import type { Db } from "../../store/database/db.js";
import { momentAt } from "../../store/history.js";
import { digestOf } from "../../store/open-run.js";
import { transcriptOf } from "../../store/queries.js";
import { firstSettingsOf, type RunRecord } from "../../store/runs.js";
import { labelOf } from "../../store/sql.js";
import { answersTo } from "../../store/surveys.js";
import { findSweep, newestSweeps, noteSweep, type SweepRecord } from "../../store/sweeps.js";
import type { Launcher } from "../launcher.js";
import type { Setup } from "../setup.js";
import { Rewind } from "../stored/rewind.js";
import { axesOf, type Point } from "./design.js";
import { statesOf } from "./job.js";
import { type Cell, Plan } from "./plan.js";
import { type Estimate, meansOf, pairedDifferences } from "./statistics.js";

export const SURVEY_PREFIX = "survey.";

/** `cost` is that of the tokens at the models' prices, whether they were paid for here or came from the cache. */
interface Spending {
  tokensIn: number;
  tokensOut: number;
  cost?: number | undefined;
}

/** A run's summary, with the results of any survey among its `measures`. */
export interface SweepRun extends Summary {
  /** What its survey took. */
  survey?: (Spending & { unanswered: number }) | undefined;
  /** A hash of all that its minds proposed and answered, in order. It is absent if that was nothing. */
  transcript?: string | undefined;
}

/** What came of one point of a sweep. The figures are over its finished runs, and their surveys. */
export interface SweepCell extends Point, Spending {
  /** The point's values, by the names of their axes. */
  axes: ReturnType<typeof axesOf>;
  measures: Record<string, Estimate>;
  /** Each measure less the baseline's, paired by seed. The baseline itself has none. */
  differences?: Record<string, Estimate> | undefined;
  /** Whether it has several seeds and all gave the same transcript, so that they are no replicates. */
  seedsAlike: boolean;
  /** Whether each seed gave the transcript that it gave at the baseline. */
  likeBaseline: boolean;
  /** How many runs ended each way. One that reached its last tick has no outcome. */
  outcomes: Record<string, number>;
  /** Proposals refused by the seam, planned steps refused when due, and steps of habits refused. */
  refusals: { proposals: number; steps: number; habits: number };
  defaults: number;
  /** By kind, as in a run's summary. `unanswered` counts the survey's answers that were of no use. */
  faults: Record<string, number>;
  runs: SweepRun[];
  failed: { seed: number; run: string; error: string }[];
}

export interface SweepTable {
  /** What `export` and `plot` know it by. */
  id: string;
  world: string;
  ticks: number;
  total: number;
  done: number;
  failed: number;
  cells: SweepCell[];
  /** The index of the cell that the others are compared with. */
  baseline: number;
}

const sum = (values: (number | undefined)[]): number => values.reduce<number>((total, value = 0) => total + value, 0);

/** A cost is known only if that of every part is. */
export function spendingOf(parts: (Spending | undefined)[]): Spending {
  const costs = parts.flatMap((part) => (part?.tokensIn ? [part.cost] : []));
  return {
    tokensIn: sum(parts.map((part) => part?.tokensIn)),
    tokensOut: sum(parts.map((part) => part?.tokensOut)),
    cost: costs.length > 0 && !costs.includes(undefined) ? sum(costs) : undefined,
  };
}

function totalsByName(counts: [name: string, count: number][]): Record<string, number> {
  const totals = new Map<string, number>();
  for (const [name, count] of counts) if (count > 0) totals.set(name, (totals.get(name) ?? 0) + count);
  return Object.fromEntries(totals);
}

/** Someone may have resumed a run past the sweep's end. */
export async function summaryAt(launcher: Launcher, record: RunRecord, tick: number): Promise<Summary> {
  if (record.tick <= tick) return JSON.parse(record.summary!) as Summary;
  const rewind = new Rewind(launcher, record);
  try {
    return await summaryOf(await rewind.seek(await momentAt(launcher.parts.db, record.run, tick, "before")));
  } finally {
    await rewind.close();
  }
}

async function runOf(launcher: Launcher, record: RunRecord, { ticks, survey }: Plan): Promise<SweepRun> {
  const { db } = launcher.parts;
  const run: SweepRun = await summaryAt(launcher, record, ticks);
  if (run.minds) run.transcript = await transcriptOf(db, record.run, ticks);
  if (!survey) return run;
  const answers = await answersTo(db, record.run, survey.id);
  if (answers.length > 0)
    run.transcript = await digestOf(
      JSON.stringify([run.transcript, answers.map(({ name, text, choice }) => [name, text, choice])]),
    );
  for (const [name, value] of Object.entries(surveyFigures(survey.questions, answers)))
    run.measures[SURVEY_PREFIX + name] = value;
  return { ...run, survey: { ...spendingOf(answers), unanswered: answers.filter(({ error }) => error).length } };
}

async function cellOf(launcher: Launcher, { runs: planned, ...point }: Cell, plan: Plan): Promise<SweepCell> {
  const states = await statesOf(
    launcher.parts.db,
    planned.map(({ run }) => run),
    plan,
  );
  const runs: SweepRun[] = [];
  const failed: SweepCell["failed"] = [];
  for (const { record, isDone, error } of states.sort((a, b) => a.record.seed - b.record.seed)) {
    if (isDone) runs.push(await runOf(launcher, record, plan));
    else if (error !== undefined) failed.push({ seed: record.seed, run: record.run, error });
  }
  const total = (counts: (run: Summary) => Partial<Record<string, number>>): number =>
    sum(runs.flatMap((run) => Object.values(counts(run))));
  return {
    ...point,
    axes: axesOf(point),
    measures: meansOf(runs),
    seedsAlike: runs.length > 1 && runs.every(({ transcript }) => transcript && transcript === runs[0]!.transcript),
    likeBaseline: false,
    outcomes: totalsByName(runs.flatMap(({ outcome }) => (outcome === undefined ? [] : [[outcome, 1]]))),
    refusals: {
      proposals: total(({ verdicts }) => verdicts.refused),
      steps: total(({ steps }) => steps.refusedWhenDue),
      habits: total(({ steps }) => steps.refusedHabits),
    },
    defaults: sum(runs.map(({ defaults }) => defaults)),
    faults: totalsByName(
      runs.flatMap(({ minds, survey }) => Object.entries({ ...minds?.faults, unanswered: survey?.unanswered ?? 0 })),
    ),
    ...spendingOf(runs.flatMap(({ minds, survey }) => [minds, survey])),
    runs,
    failed,
  };
}

export async function tableOf(launcher: Launcher, plan: Plan): Promise<SweepTable> {
  const cells: SweepCell[] = [];
  for (const cell of plan.cells) cells.push(await cellOf(launcher, cell, plan));
  const base = cells[plan.baseline]!;
  const transcripts = new Map(base.runs.map(({ seed, transcript }) => [seed, transcript]));
  for (const cell of cells.filter((each) => each !== base)) {
    cell.differences = pairedDifferences(cell.runs, base.runs);
    cell.likeBaseline =
      cell.runs.length > 0 &&
      cell.runs.every(({ seed, transcript }) => transcript && transcript === transcripts.get(seed));
  }
  return {
    // The same sweep, run again, finished later or given another baseline, takes the place of its earlier result.
    id: (await digestOf(stableJson([plan.cells, plan.survey?.id]))).slice(0, 12),
    world: plan.world,
    ticks: plan.ticks,
    total: sum(plan.cells.map(({ runs }) => runs.length)),
    done: sum(cells.map(({ runs }) => runs.length)),
    failed: sum(cells.map(({ failed }) => failed.length)),
    cells,
    baseline: plan.baseline,
  };
}

type Newer = "faults" | "tokensIn" | "tokensOut" | "seedsAlike" | "likeBaseline";

/** A sweep that was stored before faults, failures and tokens were counted has none to show. */
export interface StoredCell extends Omit<SweepCell, "runs" | "failed" | Newer>, Partial<Pick<SweepCell, Newer>> {
  /** How many of its runs finished, and the first of them. */
  done: number;
  run?: string | undefined;
  /** How many failed, and the first of them. */
  failed?: number | undefined;
  failure?: SweepCell["failed"][number] | undefined;
}

/** A sweep's result, with one run of each point in place of them all. */
export interface StoredSweep extends Omit<SweepTable, "cells" | "baseline"> {
  endedAt: string;
  /** The clauses that every run had in place of the world's. */
  law?: unknown[] | undefined;
  /** The chat models that every run asked, unless they are an axis. */
  models?: string[] | undefined;
  cells: StoredCell[];
}

export async function keepSweep(launcher: Launcher, plan: Plan, table: SweepTable): Promise<void> {
  const { id, world, ticks, total, done, failed } = table;
  const cells = table.cells.map((cell): StoredCell => {
    const { runs, ...figures } = cell;
    return { ...figures, done: runs.length, run: runs[0]?.run, failed: cell.failed.length, failure: cell.failed[0] };
  });
  // Listed so that removing any of them removes this table too.
  const runs = runsIn(plan);
  const result = JSON.stringify({ ticks, total, done, failed, cells, runs, plan });
  await noteSweep(await launcher.store(), { id, world, endedAt: await launcher.parts.clock(), result });
}

/** What is no axis is alike in all of a sweep's runs, so any one of them can tell it. */
async function sharedBy(db: Db, point: Point, run: string | undefined): Promise<Pick<StoredSweep, "law" | "models">> {
  const settings = run && (await firstSettingsOf(db, run));
  if (!settings) return {};
  const { origin, minding } = JSON.parse(settings) as Pick<Setup, "origin" | "minding">;
  const models = minding.models && [...new Set(CHAT_ROLES.map((role) => minding.models![role].name))];
  return {
    law: point.law === undefined ? origin.law : undefined,
    models: point.model === undefined ? models : undefined,
  };
}

async function described(db: Db, { result, ...record }: SweepRecord): Promise<StoredSweep> {
  const { runs, plan: _plan, ...table } = JSON.parse(result) as StoredSweep & { runs?: string[]; plan?: unknown };
  const cells = table.cells.map((cell) => ({
    ...cell,
    axes: axesOf(cell),
    // An older table has its counts of runs only in its estimates.
    done: cell.done ?? Math.max(cell.run ? 1 : 0, ...Object.values(cell.measures).map(({ n }) => n)),
  }));
  return { ...table, ...record, ...(await sharedBy(db, cells[0]!, runs?.[0] ?? cells[0]!.run)), cells };
}

async function recordOf(db: Db, name: string): Promise<SweepRecord> {
  const record = await findSweep(db, name);
  if (!record) throw new MoonvaleError(`there is no sweep "${name}" in ${labelOf(db)}`);
  return record;
}

export const describeSweep = async (db: Db, name: string): Promise<StoredSweep> =>
  described(db, await recordOf(db, name));

const SweepQuery = z.strictObject({ limit: z.int().min(1), before: z.string() }).partial();
export type SweepQuery = z.input<typeof SweepQuery>;

export async function listSweeps(db: Db, query: SweepQuery): Promise<StoredSweep[]> {
  const { limit = Number.MAX_SAFE_INTEGER, before } = parseArgument(SweepQuery, query, "sweeps");
  const from = before === undefined ? undefined : await recordOf(db, before);
  const sweeps: StoredSweep[] = [];
  for (const record of await newestSweeps(db, limit, from?.id)) sweeps.push(await described(db, record));
  return sweeps;
}

/** A stored sweep's table, as its runs stand now. */
export async function storedTable(launcher: Launcher, record: SweepRecord): Promise<SweepTable> {
  const table = await tableOf(launcher, planOf(record));
  if (table.done > 0) return table;
  throw new MoonvaleError(
    `sweep ${record.id}, of ${record.world}, has none of its ${table.total} runs. Give its command again, to finish it`,
  );
}

export const runsIn = ({ cells }: Plan): string[] => cells.flatMap(({ runs }) => runs.map(({ run }) => run));

export function planOf({ id, result }: SweepRecord): Plan {
  const { plan } = JSON.parse(result) as { plan?: unknown };
  if (plan) return parse(Plan, plan, `sweep ${id}`);
  throw new MoonvaleError(`sweep ${id} was stored without a list of its runs. Run it again, or export them one by one`);
}
