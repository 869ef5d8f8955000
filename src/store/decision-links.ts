// The migration that gives old ledger rows the ids of the step machine's decisions behind them.
import type { Db, Statement } from "./database/db.js";
import { select, selectIfThere, statement } from "./sql.js";

/** Until then, a decision's only trace of its ledger row was a line that began with the tick of the asking. */
export async function linkDecisions(db: Db, version: number): Promise<Statement[]> {
  const columns = [
    statement("alter table proposals add column task text; alter table proposals add column task_n bigint"),
  ];
  const steps = await selectIfThere<{ task: string; n: number; data: string }>(
    db,
    `select task, n, data from tablua_saved_step where task like '%/%/%' and data like '%"at tick %'`,
  );
  // A script may have written steps to a database that has no runs yet.
  if (!steps?.length || version === 0) return columns;

  const link = `update proposals set task = ?, task_n = ?
    where run = ? and body = ? and asked = ? and model is not null and prompt is null and policy is null`;
  const links = steps.flatMap(({ task, n, data }) => {
    const [, run, body] = /^(.+)\/(\d+)\/\d+$/.exec(task) ?? [];
    const [, asked] = /"at tick (\d+): /.exec(data) ?? [];
    return run && asked ? [statement(link, task, n, run, Number(body), Number(asked))] : [];
  });
  // A fork has its parent's ledger up to where they part.
  const forks = await select<{ id: string; parent: string; forked_at: number }>(
    db,
    "select id, parent, forked_at from runs where parent is not null order by started_at, id",
  );
  const inherit = `update proposals set (task, task_n) =
    (select task, task_n from proposals p where p.run = ? and p.id = proposals.id) where run = ? and asked < ? and task is null`;
  return [
    ...columns,
    statement("create index proposals_asked on proposals (run, body, asked)"),
    ...links,
    ...forks.map(({ id, parent, forked_at }) => statement(inherit, parent, id, forked_at)),
    statement("drop index proposals_asked"),
  ];
}
