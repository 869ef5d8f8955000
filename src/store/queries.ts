// Rows that explain a run to someone looking on: its measures over time, and what a step machine weighed.
import type { LedgerRow } from "../minds/ledger.js";
import type { Db } from "./database/db.js";
import { digestOf } from "./open-run.js";
import { select, selectIfThere } from "./sql.js";
import { pagesOf } from "./tables.js";
import { type Curve, curvesIn } from "./trainings.js";

/** A step machine's decision. */
export interface Weighing {
  chosen: string;
  /** Who settled it: `jev` is the decider, `tabpfn` the ranking, and `explore` chance. */
  by: string;
  outcome: string;
  /** `chance` is the decider's probability, and `progress` the ranking's forecast that the verb pays. */
  candidates: { verb: string; chance?: number; progress?: number }[];
}

/** `steps` are ticks: those that are multiples of `everyTicks`, and the last. */
export function samplesOf(db: Db, run: string, everyTicks: number): Promise<Record<string, Curve>> {
  const sql = `select name, tick as step, value from measures
    where run = ? and (tick % ? = 0 or tick = (select max(tick) from measures where run = ?)) order by tick, name`;
  return curvesIn(db, sql, run, everyTicks, run);
}

/** A hash of all that a run's minds proposed before a tick, and for whom. When they did so does not count. */
export async function transcriptOf(db: Db, run: string, tick: number): Promise<string | undefined> {
  let digest: string | undefined;
  for await (const page of pagesOf(db, run, "proposals", ["id", "tick", "name", "kind", "proposal"])) {
    const rows = page
      .filter((row) => Number(row["tick"]) < tick)
      .map(({ name, kind, proposal }) => [name, kind, proposal]);
    if (rows.length > 0) digest = await digestOf(JSON.stringify([digest, rows]));
  }
  return digest;
}

/** A step machine writes its rows when it learns a step's outcome, so the latest step has none yet. */
export async function weighingOf(db: Db, { decision }: LedgerRow): Promise<Weighing | undefined> {
  if (!decision) return undefined;
  const { task, n } = decision;
  const sql = `select chosen, "by", outcome from tablua_decision join tablua_outcome using (task, n) where task = ? and n = ?`;
  // A replay may be in another database than the run that it replays.
  const [found] = (await selectIfThere<Omit<Weighing, "candidates">>(db, sql, task, n)) ?? [];
  if (!found) return undefined;
  const weighed = `select move as verb, jev_p as chance, p_progress as progress from tablua_candidate
    where task = ? and n = ? order by move`;
  return { ...found, candidates: await select(db, weighed, task, n) };
}
