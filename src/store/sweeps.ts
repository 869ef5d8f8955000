// What came of each sweep, kept so that it can be charted later.
import type { Db } from "./database/db.js";
import { insert, select, statement, write } from "./sql.js";

export interface SweepRecord {
  id: string;
  world: string;
  endedAt: string;
  /** As JSON. */
  result: string;
}

export async function noteSweep(db: Db, { id, world, endedAt, result }: SweepRecord): Promise<void> {
  const sql = `${insert("sweeps", "id, world, ended_at, result")}
    on conflict (id) do update set ended_at = excluded.ended_at, result = excluded.result`;
  await write(db, [statement(sql, id, world, endedAt, result)]);
}

export function newestSweeps(db: Db, limit: number): Promise<SweepRecord[]> {
  const sql = `select id, world, ended_at as "endedAt", result from sweeps order by ended_at desc, id limit ?`;
  return select<SweepRecord>(db, sql, limit);
}
