// A sweep's jobs on graphile-worker, which is loaded only here and only when it is used.
import type pg from "pg";
import { UsageError } from "../../errors.js";
import type { Db } from "../../ports/db.js";
import type { Postgres } from "../../ports/postgres.js";
import { failure } from "../../store/sql.js";
import type { Job } from "./job.js";

export const SCHEMA = "moonvale_queue";
export const TASK = "run";

/** @internal */
export async function poolOf(db: Db): Promise<pg.Pool> {
  if ("pool" in db) return (db as Postgres).pool();
  throw new UsageError("a queue of runs lives in PostgreSQL. Give --db postgres://…, or sweep on this machine alone");
}

/** @internal */
export async function queueOn(db: Db) {
  const [pgPool, library] = [await poolOf(db), await import("graphile-worker")];
  const shared = { pgPool, schema: SCHEMA, logger: new library.Logger(() => () => {}) };
  const utils = await library.makeWorkerUtils(shared).catch((error: unknown) => {
    throw failure(db, "make the queue in", error);
  });
  return { library, shared, utils };
}

/** A run that is in the queue already is not added again. */
export async function enqueue(db: Db, jobs: readonly Job[]): Promise<void> {
  const { utils } = await queueOn(db);
  try {
    for (const job of jobs) await utils.addJob(TASK, job, { jobKey: job.run, jobKeyMode: "unsafe_dedupe" });
  } catch (error) {
    throw failure(db, "queue the sweep in", error);
  } finally {
    await utils.release();
  }
}
