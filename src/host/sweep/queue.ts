// A sweep's jobs on graphile-worker, and the workers that take them. It brings some fifty packages, so only those who
// queue runs install it.
import { EventEmitter } from "node:events";
import { availableParallelism } from "node:os";
import type { Task, WorkerEvents, WorkerUtils } from "graphile-worker";
import type pg from "pg";
import { z } from "zod";
import { messageOf, MoonvaleError, UsageError } from "../../errors.js";
import { CostLimitReached } from "../../minds/source.js";
import { parseArgument } from "../../parse.js";
import { callable } from "../../run/options.js";
import type { Db } from "../../store/database/db.js";
import type { Postgres } from "../../store/database/postgres.js";
import { RunTaken } from "../../store/run-log.js";
import { failure } from "../../store/sql.js";
import type { Launcher } from "../launcher.js";
import { doJob, Job, markJob } from "./job.js";

const SCHEMA = "moonvale_queue";
const TASK = "run";
const WATCH_MS = 500;
/** Long enough for a worker that is only reconnecting to be back. */
const ABSENT_MS = 3000;
const MOST_ATTEMPTS = 3;

/** @internal Rejects if there can be no queue here. */
export async function queueParts(db: Db): Promise<{ pgPool: pg.Pool; library: typeof import("graphile-worker") }> {
  if (!("pool" in db))
    throw new UsageError("a queue of runs lives in PostgreSQL. Give --db postgres://…, or sweep on this machine alone");
  const library = await import("graphile-worker").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new MoonvaleError("a queue of runs needs one more package. Run `npm install graphile-worker@0.17`");
  });
  return { pgPool: await (db as Postgres).pool(), library };
}

async function queueOn(db: Db) {
  const { pgPool, library } = await queueParts(db);
  const shared = { pgPool, schema: SCHEMA, logger: new library.Logger(() => () => {}) };
  const utils = await library.makeWorkerUtils(shared).catch((error: unknown) => {
    throw failure(db, "make the queue in", error);
  });
  return { library, shared, utils };
}

/** A job that is in the queue already is not added again. */
export async function enqueue(db: Db, jobs: readonly Job[]): Promise<void> {
  const { utils } = await queueOn(db);
  try {
    for (const job of jobs)
      await utils.addJob(TASK, job, { jobKey: job.run + (job.survey?.id ?? ""), jobKeyMode: "unsafe_dedupe" });
  } catch (error) {
    throw failure(db, "queue the sweep in", error);
  } finally {
    await utils.release();
  }
}

export interface JobEvent {
  run: string;
  state: "started" | "done" | "failed" | "returned";
  error?: string | undefined;
}

const WorkOptions = z
  .strictObject({
    /** Runs at once. By default one for each core. */
    jobs: z.int().min(1).max(1024),
    /** Whether to stop once the queue is empty. */
    untilIdle: z.boolean(),
    /** Aborting saves the runs under way and gives them back to the queue. */
    signal: z.instanceof(AbortSignal),
    onJob: callable<(event: JobEvent) => void>(),
  })
  .partial();
export type WorkOptions = z.input<typeof WorkOptions>;

/**
 * The queue would leave a dead worker's jobs locked for hours. So each worker holds a connection that bears its name,
 * and frees the jobs of any name that has lost its connection. A wrong guess is safe: a run has one writer at a time.
 */
class Watch {
  #client: pg.PoolClient | undefined;
  #absentSince = new Map<string, number>();

  constructor(
    readonly pool: pg.Pool,
    readonly utils: WorkerUtils,
    readonly name: string,
  ) {}

  /** Says whether the queue is empty. While the server is away it is not. */
  async look(nowMs: number): Promise<boolean> {
    try {
      const client = (this.#client ??= await this.pool.connect());
      // The probes let the server notice a machine that has lost power.
      await client.query(
        `select set_config('application_name', $1, false), set_config('tcp_keepalives_idle', '20', false),
          set_config('tcp_keepalives_interval', '5', false), set_config('tcp_keepalives_count', '4', false)`,
        [this.name],
      );
      const { rows } = await client.query<{ holder: string | null; gone: boolean }>(
        `select locked_by as holder, not exists (select from pg_stat_activity where application_name = locked_by) as gone
          from ${SCHEMA}.jobs where locked_by is not null or attempts < max_attempts group by locked_by`,
      );
      const absent = rows.flatMap(({ holder, gone }) => (gone && holder ? [holder] : []));
      this.#absentSince = new Map(absent.map((name) => [name, this.#absentSince.get(name) ?? nowMs]));
      const dead = absent.filter((name) => nowMs - this.#absentSince.get(name)! >= ABSENT_MS);
      if (dead.length > 0) await this.utils.forceUnlockWorkers(dead);
      return rows.length === 0;
    } catch {
      this.close();
      this.#absentSince.clear();
      return false;
    }
  }

  close(): void {
    this.#client?.release(true);
    this.#client = undefined;
  }
}

function taskOf(launcher: Launcher, { signal, onJob }: WorkOptions, stop: (why: CostLimitReached) => void): Task {
  return async (payload, { job: { attempts } }) => {
    const job = Job.parse(payload);
    const { run } = job;
    onJob?.({ run, state: "started" });
    try {
      const error = await doJob(launcher, job, signal);
      signal?.throwIfAborted();
      onJob?.(error === undefined ? { run, state: "done" } : { run, state: "failed", error });
    } catch (error) {
      // Another worker, or this one later, may have the model server that this one lacks now.
      if (error instanceof CostLimitReached) stop(error);
      const isFault = !(error instanceof RunTaken || error instanceof CostLimitReached) && error !== signal?.reason;
      const isFinal = isFault && attempts >= MOST_ATTEMPTS;
      if (isFault) await markJob(launcher.parts.db, job, isFinal ? messageOf(error) : undefined);
      onJob?.({ run, state: isFinal ? "failed" : "returned", error: signal?.aborted ? undefined : messageOf(error) });
      if (!isFinal) throw error;
    }
  };
}

export async function work(launcher: Launcher, given: WorkOptions): Promise<void> {
  const options = parseArgument(WorkOptions, given, "work");
  const { jobs: concurrency = availableParallelism(), untilIdle, signal } = options;
  const { db, timer } = launcher.parts;
  await queueParts(db);
  await launcher.store();
  const { library, shared, utils } = await queueOn(db);
  const events = new EventEmitter() as WorkerEvents;
  const named = new Promise<string>((resolve) =>
    events.once("pool:create", ({ workerPool }) => resolve(workerPool.id)),
  );
  let overCost: CostLimitReached | undefined;
  const taskList = { [TASK]: taskOf(launcher, options, (why) => (overCost = why)) };
  const settings = { concurrency, pollInterval: WATCH_MS, noHandleSignals: true, parsedCronItems: [] };
  const runner = await library.run({ ...shared, ...settings, events, taskList });
  const watch = new Watch(shared.pgPool, utils, await named);
  let ending: { error?: unknown } | undefined;
  runner.promise.then(
    () => (ending = {}),
    (error: unknown) => (ending = { error }),
  );
  try {
    while (!signal?.aborted && !ending && !overCost && !launcher.isClosed) {
      if ((await watch.look(timer.nowMs())) && untilIdle) break;
      await timer.sleep(WATCH_MS);
    }
    if (overCost) throw overCost;
    if (ending?.error) throw failure(db, "take jobs from", ending.error);
  } finally {
    if (!ending) await runner.stop();
    watch.close();
    await utils.release();
  }
}
