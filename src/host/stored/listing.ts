import { z } from "zod";
import { parseArgument } from "../../parse.js";
import type { Db } from "../../store/database/db.js";
import type { Figures, Summary } from "../../run/summary.js";
import { setupAt } from "../../store/history.js";
import { eraseRuns } from "../../store/removal.js";
import { findRun, lastSeen, newestRuns, type RunQuery, type RunRecord } from "../../store/runs.js";
import { setupFrom } from "../setup.js";

type Unknown = "digest" | "alive";

/**
 * A run's summary as it was when it was closed. One that failed has no digest. One that broke within a tick, or was
 * never closed, has no counts either, and its last sampled measures.
 */
export type StoredRun = Omit<RunRecord, "summary"> &
  Partial<Omit<Summary, Unknown>> &
  Pick<Summary, "ticks" | "seconds" | "rows" | "measures"> & { [Key in Unknown]: Summary[Key] | null };

async function described(db: Db, { summary, ...record }: RunRecord): Promise<StoredRun> {
  if (summary !== undefined) return { digest: null, ...(JSON.parse(summary) as Figures), ...record };
  return { ...record, ticks: 0, seconds: 0, digest: null, alive: null, ...(await lastSeen(db, record.run)) };
}

export async function describeRun(db: Db, name: string): Promise<StoredRun> {
  return described(db, await findRun(db, name));
}

const Query = z.strictObject({ limit: z.int().min(1), before: z.string(), search: z.string().max(200) }).partial();

export async function listRuns(db: Db, query: RunQuery): Promise<StoredRun[]> {
  const runs: StoredRun[] = [];
  for (const record of await newestRuns(db, parseArgument(Query, query, "runs")))
    runs.push(await described(db, record));
  return runs;
}

/** The files that a run was last read from. */
export async function sourcesOf(db: Db, name: string): Promise<{ entry: string; files: string[] }> {
  const [{ run }, end] = [await findRun(db, name), Number.MAX_SAFE_INTEGER];
  const { entry, files } = setupFrom(run, (await setupAt(db, run, { tick: end, inputs: end }))!);
  return { entry, files: Object.values(files).map(({ path }) => path) };
}

/** Removes all of them or, if a name is wrong, none. */
export async function removeNamed(db: Db, names: string[]): Promise<string[]> {
  const ids = new Set<string>();
  for (const name of names) ids.add((await findRun(db, name)).run);
  await eraseRuns(db, [...ids]);
  return [...ids];
}
