// What came of each sweep, kept so that it can be charted later.
import { z } from "zod";
import { MoonvaleError } from "../errors.js";
import { parseArgument } from "../parse.js";
import type { Db } from "./database/db.js";
import { labelOf, select, statement, write } from "./sql.js";

export interface SweepRecord {
  id: string;
  world: string;
  endedAt: string;
  /** As JSON. */
  result: string;
}

const COLUMNS = `id, world, ended_at as "endedAt", result`;

export async function noteSweep(db: Db, { id, world, endedAt, result }: SweepRecord): Promise<void> {
  const sql = `insert into sweeps (id, world, ended_at, result, number)
    values (?, ?, ?, ?, (select coalesce(max(number), 0) + 1 from sweeps))
    on conflict (id) do update set ended_at = excluded.ended_at, result = excluded.result, number = excluded.number`;
  await write(db, [statement(sql, id, world, endedAt, result)]);
}

/** With `before`, only those that come after the sweep of that id. */
export function newestSweeps(db: Db, limit: number, before?: string): Promise<SweepRecord[]> {
  const order = "order by number desc, ended_at desc, id desc limit ?";
  if (before === undefined) return select(db, `select ${COLUMNS} from sweeps ${order}`, limit);
  const older = "(number, ended_at, id) < (select number, ended_at, id from sweeps where id = ?)";
  return select(db, `select ${COLUMNS} from sweeps where ${older} ${order}`, before, limit);
}

/** A sweep is named by its whole id, or as `last-sweep`. Any other name gives nothing, and may be a run's. */
export async function findSweep(db: Db, name: string): Promise<SweepRecord | undefined> {
  const id = parseArgument(z.string(), name, "the run or sweep").trim().toLowerCase();
  if (id !== "last-sweep") return (await select<SweepRecord>(db, `select ${COLUMNS} from sweeps where id = ?`, id))[0];
  const [last] = await newestSweeps(db, 1);
  if (!last) throw new MoonvaleError(`there is no sweep in ${labelOf(db)}. Run one with \`moonvale sweep\``);
  return last;
}
