import { availableParallelism } from "node:os";
import { z } from "zod";
import { MoonvaleError, UsageError } from "../../errors.js";
import { CostLimitReached } from "../../minds/source.js";
import { parseArgument } from "../../parse.js";
import { RunTaken } from "../../store/run-log.js";
import { inParallel } from "../../queue.js";
import { callable } from "../../run/options.js";
import type { Launcher } from "../launcher.js";
import { buildOf } from "../../models/routes.js";
import { ROLES } from "../../models/settings.js";
import { allOf } from "../../models/connect.js";
import { readyModels } from "../../run/launch.js";
import type { Setup } from "../setup.js";
import { Design } from "./design.js";
import { doJob, type Goal, type JobState, markJob, statesOf } from "./job.js";
import { plan } from "./plan.js";
import { enqueue, queueParts } from "./queue.js";
import { keepSweep, type SweepTable, tableOf } from "./results.js";

const POLL_MS = 500;

export interface SweepProgress {
  total: number;
  done: number;
  failed: number;
  /** Of those done, how many were already in the database. */
  reused: number;
  /** How much of the whole has been done, with the runs that are under way. It is 1 only at the end. */
  share: number;
}

export interface SweepResult extends SweepTable, Pick<SweepProgress, "reused"> {
  /** What the calls that were really made have cost. A queued sweep's are paid by its workers. */
  paid?: number | undefined;
}

const SweepOptions = Design.extend({
  /** Runs at once. By default one for each core or, when live, for each server. */
  jobs: z.int().min(1).max(1024).optional(),
  /** Whether the runs are left to workers, through PostgreSQL. The call then waits for them. */
  queue: z.boolean().optional(),
  /** Aborting saves the runs under way, and gives the result so far. */
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: callable<(progress: SweepProgress) => void>().optional(),
});
export type SweepOptions = z.input<typeof SweepOptions>;

interface Sweeping {
  launcher: Launcher;
  goal: Goal;
  signal: AbortSignal | undefined;
  moved: (run: string, share: number) => void;
  settled: (run: string, how: "done" | "failed") => void;
}

async function runHere(
  { launcher, goal, signal, moved, settled }: Sweeping,
  runs: string[],
  jobs: number,
): Promise<void> {
  let isOverCost = false;
  await inParallel(runs, jobs, async (run) => {
    if (signal?.aborted || isOverCost) return;
    try {
      const flaw = await doJob(launcher, { run, ...goal }, signal, (share) => moved(run, share));
      if (!signal?.aborted) settled(run, flaw === undefined ? "done" : "failed");
    } catch (error) {
      if (!(error instanceof MoonvaleError) || error instanceof RunTaken) throw error;
      isOverCost ||= error instanceof CostLimitReached;
      await markJob(await launcher.store(), { run, ...goal }, error.message);
      settled(run, "failed");
    }
  });
}

async function runOnWorkers({ launcher, goal, signal, moved, settled }: Sweeping, runs: string[]): Promise<void> {
  const { db, timer } = launcher.parts;
  await enqueue(
    db,
    runs.map((run) => ({ run, ...goal })),
  );
  for (let left = runs; left.length > 0 && !signal?.aborted;) {
    await timer.sleep(POLL_MS);
    const states = await statesOf(db, left, goal);
    left = [];
    for (const { record, isDone, error, share } of states) {
      if (isDone || error !== undefined) settled(record.run, isDone ? "done" : "failed");
      else {
        left.push(record.run);
        moved(record.run, share);
      }
    }
  }
}

/** Tells of each run that settles, and now and then of how far the others have come. */
function tracker(
  { parts: { timer } }: Launcher,
  states: JobState[],
  onProgress: SweepOptions["onProgress"],
): Pick<Sweeping, "moved" | "settled"> & { reused: number } {
  const shares = new Map(states.map(({ record, isDone, share }) => [record.run, isDone ? 1 : share]));
  const reused = states.filter(({ isDone }) => isDone).length;
  const counts = { total: states.length, done: reused, failed: 0, reused };
  let sum = [...shares.values()].reduce((a, b) => a + b, 0);
  let toldMs = 0;
  function tell(): void {
    toldMs = timer.nowMs();
    const isOver = counts.done + counts.failed === counts.total;
    onProgress?.({ ...counts, share: isOver ? 1 : Math.min(sum / counts.total, 1 - Number.EPSILON) });
  }
  function take(run: string, share: number): void {
    sum += share - shares.get(run)!;
    shares.set(run, share);
  }
  tell();
  return {
    reused,
    moved(run, share) {
      take(run, share);
      if (timer.nowMs() - toldMs >= POLL_MS) tell();
    },
    settled(run, how) {
      take(run, 1);
      counts[how]++;
      tell();
    },
  };
}

const usualJobs = ({ servers }: Launcher, { live }: Design): number =>
  live ? allOf(servers).length : availableParallelism();

export async function sweep(launcher: Launcher, world: string, given: SweepOptions): Promise<SweepResult> {
  const { jobs: wanted, queue, signal, onProgress, ...design } = parseArgument(SweepOptions, given, "sweep");
  if (queue && wanted !== undefined)
    throw new UsageError('"jobs" does nothing in a queued sweep. Give it to each worker');
  if (queue && launcher.options.maxCost !== undefined)
    throw new UsageError('"maxCost" does nothing in a queued sweep. Give it to each worker');
  if (queue) await queueParts(launcher.parts.db);
  const db = await launcher.store();
  const { meter } = launcher;
  const paidBefore = meter.paid;
  const jobs = wanted ?? usualJobs(launcher, design);
  async function findBuilds({ minding: { models } }: Setup): Promise<string[]> {
    if (queue || !models) return [];
    const routes = launcher.newRoutes();
    await readyModels({ routes, meter }, models);
    return ROLES.flatMap((role) => (models[role] ? buildOf(routes.known(models[role].name, role)!) : []));
  }
  const planned = await plan(launcher, parseArgument(z.string(), world, "the world"), design, jobs, findBuilds);

  // Seed by seed, so that a sweep that is stopped early has as many runs of each point.
  const ids = design.seeds.flatMap((_, i) => planned.cells.map(({ runs }) => runs[i]!.run));
  const goal = { ticks: planned.ticks, survey: planned.survey };
  const states = await statesOf(db, ids, goal);
  const undone = new Set(states.filter(({ isDone }) => !isDone).map(({ record }) => record.run));
  for (const { record, error } of states)
    if (error !== undefined) await markJob(db, { run: record.run, ...goal }, undefined);
  // From here on `last-sweep` is this one, even if it is killed.
  if (undone.size > 0) await keepSweep(launcher, planned, await tableOf(launcher, planned));

  const { reused, ...tracking } = tracker(launcher, states, onProgress);
  const sweeping = { launcher, goal, signal, ...tracking };
  const left = ids.filter((id) => undone.has(id));
  await (queue ? runOnWorkers(sweeping, left) : runHere(sweeping, left, jobs));

  const table = await tableOf(launcher, planned);
  await keepSweep(launcher, planned, table);
  const isPriced = meter.paid > paidBefore || table.cells.some(({ cost }) => cost !== undefined);
  return { ...table, reused, paid: isPriced && !queue ? meter.paid - paidBefore : undefined };
}
