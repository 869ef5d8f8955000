// Trainings and their curves.
import { stableJson } from "../json.js";
import type { Db, SqlValue } from "./database/db.js";
import { insert, select, statement, write } from "./sql.js";

const HEARTBEAT_MS = 5000;
/** Long enough for a round of learning that leaves no time for a heartbeat. */
const LONGEST_SILENCE_MS = 30_000;

export interface TrainingRecord {
  id: string;
  world: string;
  level?: string | undefined;
  algorithm: string;
  seed: number;
  startedAt: string;
  /** An `open` training is still running. One that was killed is `stopped` after half a minute. */
  status: "open" | "stopped" | "ended" | "failed";
  steps: number;
  checkpoint: string;
  /** Its `params`, `learners`, `episodeTicks`, `brain` and `training`. Older releases stored none. */
  settings?: Record<string, unknown> | undefined;
}

export interface Curve {
  steps: number[];
  values: number[];
}

const now = (): string => new Date().toISOString();

/** Stores how far a training has come. Points past that step are dropped: a resumed training makes them again. */
export async function noteTraining(db: Db, record: TrainingRecord, points: Record<string, number> = {}): Promise<void> {
  const { id, world, level, algorithm, seed, startedAt, status, steps, checkpoint } = record;
  const settings = record.settings && stableJson(record.settings);
  const columns = "id, world, level, algorithm, seed, started_at, status, steps, checkpoint, settings, seen_at";
  const training = `${insert("trainings", columns)} on conflict (id) do update set status = excluded.status,
    steps = excluded.steps, checkpoint = excluded.checkpoint, settings = excluded.settings, seen_at = excluded.seen_at`;
  const point = `${insert("curves", "training, step, name, value")} on conflict do nothing`;
  await write(db, [
    statement(training, id, world, level, algorithm, seed, startedAt, status, steps, checkpoint, settings, now()),
    statement("delete from curves where training = ? and step > ?", id, steps),
    ...Object.entries(points).map(([name, value]) => statement(point, id, steps, name, value)),
  ]);
}

/** Tells readers that a training is alive, until the function that it returns is called. */
export function startHeartbeat(db: Db, training: string): () => void {
  const beat = (): Promise<void> =>
    write(db, [statement("update trainings set seen_at = ? where id = ?", now(), training)]);
  // A database that has failed stops the training at its next report.
  const timer = setInterval(() => void beat().catch(() => {}), HEARTBEAT_MS);
  return () => clearInterval(timer);
}

export async function newestTrainings(db: Db): Promise<TrainingRecord[]> {
  const sql = `select id, world, level, algorithm, seed, started_at as "startedAt", steps, checkpoint, settings,
      case when status = 'open' and coalesce(seen_at, '') < ? then 'stopped' else status end as status
    from trainings order by started_at desc, id`;
  const silentSince = new Date(Date.now() - LONGEST_SILENCE_MS).toISOString();
  const rows = await select<Omit<TrainingRecord, "settings"> & { settings?: string }>(db, sql, silentSince);
  return rows.map(({ settings, ...row }) =>
    settings === undefined ? row : { ...row, settings: JSON.parse(settings) as TrainingRecord["settings"] },
  );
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
