import { availableParallelism } from "node:os";
import { z } from "zod";
import { MoonvaleError, UsageError } from "../../errors.js";
import { CostLimitReached } from "../../minds/scheduler.js";
import { parseArgument } from "../../parse.js";
import { RunTaken } from "../../store/run-log.js";
import { markRun, runsWithIds } from "../../store/runs.js";
import type { Launcher } from "../launcher.js";
import { buildOf } from "../../models/routes.js";
import { ROLES } from "../../models/settings.js";
import { allOf } from "../../models/connect.js";
import { readyModels } from "../../run/launch.js";
import type { Setup } from "../setup.js";
import { doJob, flawOf, isDone } from "./job.js";
import { inParallel } from "./parallel.js";
import { Design, plan } from "./plan.js";
import { enqueue, queueParts } from "./queue.js";
import { keepSweep, resultOf, type SweepCell, type SweepProgress, type SweepResult } from "./results.js";

const POLL_MS = 500;

const SweepOptions = Design.extend({
  /** Runs at once. By default one for each core or, when live, for each server. */
  jobs: z.int().min(1).max(1024).optional(),
  /** Whether the runs are left to workers, through PostgreSQL. The call then waits for them. */
  queue: z.boolean().optional(),
  /** Aborting saves the runs under way, and gives the result so far. */
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: z.custom<(progress: SweepProgress) => void>((value) => typeof value === "function").optional(),
});
export type SweepOptions = z.input<typeof SweepOptions>;

interface Sweeping {
  launcher: Launcher;
  ticks: number;
  signal: AbortSignal | undefined;
  settled: (how: "done" | "failed") => void;
}

async function runHere({ launcher, ticks, signal, settled }: Sweeping, runs: string[], jobs: number): Promise<void> {
  let isOverCost = false;
  await inParallel(runs, jobs, async (run) => {
    if (signal?.aborted || isOverCost) return;
    try {
      const flaw = await doJob(launcher, { run, ticks }, signal);
      if (!signal?.aborted) settled(flaw === undefined ? "done" : "failed");
    } catch (error) {
      if (!(error instanceof MoonvaleError) || error instanceof RunTaken) throw error;
      isOverCost ||= error instanceof CostLimitReached;
      await markRun(await launcher.store(), run, error.message);
      settled("failed");
    }
  });
}

async function runOnWorkers({ launcher, ticks, signal, settled }: Sweeping, runs: string[]): Promise<void> {
  const [{ db, timer }, jobs] = [launcher.parts, runs.map((run) => ({ run, ticks }))];
  await enqueue(db, jobs);
  for (let left = runs; left.length > 0 && !signal?.aborted;) {
    await timer.sleep(POLL_MS);
    const records = await runsWithIds(db, left);
    left = [];
    for (const record of records) {
      if (isDone(record, ticks)) settled(flawOf(record, ticks) === undefined ? "done" : "failed");
      else if (record.status === "failed") settled("failed");
      else left.push(record.run);
    }
  }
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
  const { ticks } = design;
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
  const ids = design.seeds.flatMap((_, i) => planned.map(({ runs }) => runs[i]!.run));
  const records = await runsWithIds(db, ids);
  const reused = new Set(records.filter((record) => isDone(record, ticks)).map(({ run }) => run));
  for (const { run, status } of records) if (status === "failed" && !reused.has(run)) await markRun(db, run, undefined);

  const progress = { total: ids.length, done: reused.size, failed: 0, reused: reused.size };
  onProgress?.({ ...progress });
  const settled: Sweeping["settled"] = (how) => (progress[how]++, onProgress?.({ ...progress }));
  const [sweeping, left] = [{ launcher, ticks, signal, settled }, ids.filter((id) => !reused.has(id))];
  await (queue ? runOnWorkers(sweeping, left) : runHere(sweeping, left, jobs));

  const cells: SweepCell[] = [];
  for (const cell of planned) cells.push(await resultOf(launcher, cell, ticks));
  const [done, failed] = [cells.flatMap(({ runs }) => runs).length, cells.flatMap((cell) => cell.failed).length];
  const isPriced = meter.paid > paidBefore || cells.some(({ cost }) => cost !== undefined);
  const paid = isPriced && !queue ? meter.paid - paidBefore : undefined;
  const result = { world: planned[0]!.world, ticks, ...progress, done, failed, cells, paid };
  await keepSweep(launcher, result);
  return result;
}
