// Trainings and their curves.
import type { Db, SqlValue } from "./database/db.js";
import { insert, select, statement, write } from "./sql.js";

export interface TrainingRecord {
  id: string;
  world: string;
  level?: string | undefined;
  algorithm: string;
  seed: number;
  startedAt: string;
  /** An `open` training is still running, or was killed. */
  status: "open" | "stopped" | "ended" | "failed";
  steps: number;
  checkpoint: string;
}

export interface Curve {
  steps: number[];
  values: number[];
}

/** Stores how far a training has come. Points past that step are dropped: a resumed training makes them again. */
export async function noteTraining(db: Db, record: TrainingRecord, points: Record<string, number> = {}): Promise<void> {
  const { id, world, level, algorithm, seed, startedAt, status, steps, checkpoint } = record;
  const training = `${insert("trainings", "id, world, level, algorithm, seed, started_at, status, steps, checkpoint")}
    on conflict (id) do update set status = excluded.status, steps = excluded.steps, checkpoint = excluded.checkpoint`;
  const point = `${insert("curves", "training, step, name, value")} on conflict do nothing`;
  await write(db, [
    statement(training, id, world, level, algorithm, seed, startedAt, status, steps, checkpoint),
    statement("delete from curves where training = ? and step > ?", id, steps),
    ...Object.entries(points).map(([name, value]) => statement(point, id, steps, name, value)),
  ]);
}

export function newestTrainings(db: Db): Promise<TrainingRecord[]> {
  const sql = `select id, world, level, algorithm, seed, started_at as "startedAt", status, steps, checkpoint
    from trainings order by started_at desc, id`;
  return select<TrainingRecord>(db, sql);
}

/** `sql` gives a name, a step and a value, in the order of the steps. */
export async function curvesIn(db: Db, sql: string, ...params: SqlValue[]): Promise<Record<string, Curve>> {
  const curves = new Map<string, Curve>();
  for (const { name, step, value } of await select<{ name: string; step: number; value: number }>(db, sql, ...params)) {
    const curve = curves.get(name) ?? curves.set(name, { steps: [], values: [] }).get(name)!;
    curve.steps.push(step);
    curve.values.push(value);
  }
  return Object.fromEntries(curves);
}

export function curvesOf(db: Db, training: string): Promise<Record<string, Curve>> {
  return curvesIn(db, "select name, step, value from curves where training = ? order by name, step", training);
}
