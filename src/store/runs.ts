// Finds and lists stored runs.
import { z } from "zod";
import { MoonvaleError, UsageError } from "../errors.js";
import { parseArgument } from "../parse.js";
import type { Db } from "./database/db.js";
import { conditionsOf } from "./run-search.js";
import { labelOf, marksFor, select, statement, write } from "./sql.js";

export interface RunRecord {
  run: string;
  world: string;
  seed: number;
  params: Record<string, string | number | boolean>;
  runtime: string;
  startedAt: string;
  /** An `open` run is still running, or was killed. One that has `ended` has an outcome. */
  status: "queued" | "open" | "stopped" | "ended" | "failed";
  tick: number;
  parent?: string;
  forkedAt?: number;
  error?: string;
  /** As JSON, once the run has been closed. */
  summary?: string;
}

const IDS_AT_ONCE = 500;

async function recordsWhere(db: Db, rest: string, ...params: (string | number)[]): Promise<RunRecord[]> {
  const sql = `select id as run, world, seed, params, runtime, started_at as "startedAt", status, tick, parent,
    forked_at as "forkedAt", error, summary from runs ${rest}`;
  const rows = await select<Omit<RunRecord, "params"> & { params: string }>(db, sql, ...params);
  return rows.map((row) => ({ ...row, params: JSON.parse(row.params) as RunRecord["params"] }));
}

export interface RunQuery {
  limit?: number | undefined;
  /** Only those that come after this run in the list, and so are older. */
  before?: string | undefined;
  /** Words that a run must all have, such as `village failed`, `seed 3` or `cap=20`. */
  search?: string | undefined;
}

export async function newestRuns(db: Db, query: RunQuery): Promise<RunRecord[]> {
  const { limit = Number.MAX_SAFE_INTEGER, before, search = "" } = query;
  const conditions = conditionsOf(search);
  if (before !== undefined) {
    const { run } = await findRun(db, before);
    const its = "(select number from runs where id = ?)";
    conditions.unshift({ sql: `number <= ${its} and (number < ${its} or id > ?)`, params: [run, run, run] });
  }
  const where = conditions.length > 0 ? `where ${conditions.map(({ sql }) => sql).join(" and ")}` : "";
  const params = conditions.flatMap((condition) => condition.params);
  return recordsWhere(db, `${where} order by number desc, id limit ?`, ...params, limit);
}

export async function runsWithIds(db: Db, ids: readonly string[]): Promise<RunRecord[]> {
  const records: RunRecord[] = [];
  for (let at = 0; at < ids.length; at += IDS_AT_ONCE) {
    const some = ids.slice(at, at + IDS_AT_ONCE);
    records.push(...(await recordsWhere(db, `where id in (${marksFor(some)})`, ...some)));
  }
  return records;
}

/** A run is named by its id, by enough of the start of it, or as `last`. */
export async function findRun(db: Db, name: string): Promise<RunRecord> {
  const start = parseArgument(z.string(), name, "the run").trim().toLowerCase();
  if (start === "") throw new UsageError('name a run by its id, or as "last"');
  const begins = "where id >= ? and id <= ? and substr(id, 1, ?) = ? limit 2";
  const [found, other] = await (start === "last"
    ? newestRuns(db, { limit: 1 })
    : recordsWhere(db, begins, start, `${start}z`, start.length, start));
  if (!found) throw new MoonvaleError(`there is no run "${name}" in ${labelOf(db)}. \`moonvale runs\` lists them`);
  if (other) throw new UsageError(`"${name}" could be run ${found.run} or ${other.run}. Give more of its id`);
  return found;
}

/** What can be said of a run that was never closed, without running it. */
export async function lastSeen(db: Db, run: string): Promise<{ rows: number; measures: Record<string, number> }> {
  const [counted] = await select<{ id?: number }>(db, "select max(id) as id from memories where run = ?", run);
  const sql =
    "select name, value from measures where run = ? and tick = (select max(tick) from measures where run = ?)";
  const measures = await select<{ name: string; value: number }>(db, sql, run, run);
  return { rows: counted?.id ?? 0, measures: Object.fromEntries(measures.map(({ name, value }) => [name, value])) };
}

/** The settings that a run began with, as JSON. */
export async function firstSettingsOf(db: Db, run: string): Promise<string | undefined> {
  const sql = "select settings from setups where run = ? order by id limit 1";
  return (await select<{ settings: string }>(db, sql, run))[0]?.settings;
}

/** Gives a failed run another chance, or records a failure that it may not have been able to commit itself. */
export async function markRun(db: Db, run: string, error: string | undefined): Promise<void> {
  const sql = "update runs set status = ?, error = ?, digest = null, summary = null where id = ?";
  await write(db, [statement(sql, error === undefined ? "queued" : "failed", error, run)]);
}
