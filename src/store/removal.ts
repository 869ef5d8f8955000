// Removes stored runs, with all that was written of them.
import { messageOf, MoonvaleError } from "../errors.js";
import { stableJson } from "../json.js";
import type { Db, Statement } from "./database/db.js";
import { type RunRecord, runsWithIds } from "./runs.js";
import { RUN_TABLES } from "./schema.js";
import { labelOf, select, selectIfThere, statement, write } from "./sql.js";
import { newestSweeps, type SweepRecord } from "./sweeps.js";

// prettier-ignore
/** Those of core/tablua/schema.lua that have a `task`. A step machine begins its tasks' names with its run's id. */
export const TASK_TABLES = [
  "action", "candidate", "category", "control", "control_order", "decision", "effect", "feature", "label", "outcome", "prediction",
  "run", "saved_request", "saved_step", "state", "task_order",
].map((name) => `tablua_${name}`);

/** They are there only where a step machine or a script has used them, and an older one made fewer. */
async function taskTablesOf(db: Db): Promise<string[]> {
  const found: string[] = [];
  for (const table of TASK_TABLES) if (await selectIfThere(db, `select task from ${table} limit 0`)) found.push(table);
  return found;
}

function deletionsOf(ids: readonly string[], taskTables: string[]): Statement[] {
  const used = ["files", "tape", "script"].map((name) => `select ${name} from setups where ${name} is not null`);
  return [
    // The run's own row goes first, which waits for a commit under way and stops the next.
    ...ids.map((id) => statement("delete from runs where id = ?", id)),
    ...ids.flatMap((id) => RUN_TABLES.map((table) => statement(`delete from ${table} where run = ?`, id))),
    ...ids.flatMap((id) => taskTables.map((table) => statement(`delete from ${table} where task like ?`, `${id}/%`))),
    statement(`delete from sources where digest not in (${used.join(" union ")})`),
  ];
}

const LOCKSTEP = '%"lockstep":true%';

interface SweepTable {
  runs?: string[];
  cells: Pick<RunRecord, "params">[];
}

/** A table from 0.2.0 does not list its runs, so it is taken to count any run of a sweep at one of its points. */
async function counts(db: Db, sweep: SweepRecord, records: RunRecord[]): Promise<boolean> {
  const { runs, cells } = JSON.parse(sweep.result) as SweepTable;
  if (runs) return records.some(({ run }) => runs.includes(run));
  const points = new Set(cells.map(({ params }) => stableJson(params)));
  for (const { run, world, params, parent, startedAt } of records) {
    if (world !== sweep.world || parent || startedAt > sweep.endedAt || !points.has(stableJson(params))) continue;
    // A sweep's runs are all in lockstep, which few others are.
    const inLockstep = await select(db, "select id from setups where run = ? and settings like ?", run, LOCKSTEP);
    if (inLockstep.length > 0) return true;
  }
  return false;
}

/** Takes back runs that came to nothing. It is quick, and their bytes may linger in the database's files. */
export async function discardRuns(db: Db, ids: readonly string[]): Promise<void> {
  await write(db, deletionsOf(ids, await taskTablesOf(db)));
}

/** Removes runs, their step machines' rows and the sweep tables that count them, and leaves no copy in free space. */
export async function eraseRuns(db: Db, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  const records = await runsWithIds(db, ids);
  const taskTables = await taskTablesOf(db);
  const deletions = deletionsOf(ids, taskTables);
  for (const sweep of await newestSweeps(db, Number.MAX_SAFE_INTEGER))
    if (await counts(db, sweep, records)) deletions.push(statement("delete from sweeps where id = ?", sweep.id));
  await write(db, deletions);

  try {
    await db.compact?.(["runs", ...RUN_TABLES, "sources", "sweeps", ...taskTables]);
  } catch (error) {
    throw new MoonvaleError(
      `the runs were removed, but their words are still in the files of ${labelOf(db)}: ${messageOf(error)}. Mend that, and remove any other run, or see "Removing runs" in docs/storage.md`,
    );
  }
}
