// A sweep's jobs on graphile-worker. It brings some fifty packages, so only those who queue runs install it.
import type pg from "pg";
import { MoonvaleError, UsageError } from "../../errors.js";
import type { Db } from "../../store/database/db.js";
import type { Postgres } from "../../store/database/postgres.js";
import { failure } from "../../store/sql.js";
import type { Job } from "./job.js";

export const SCHEMA = "moonvale_queue";
export const TASK = "run";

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

/** @internal */
export async function queueOn(db: Db) {
  const { pgPool, library } = await queueParts(db);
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
