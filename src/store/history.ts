// Reads back what is needed to bring a run to some tick again.
import type { Db } from "./database/db.js";
import type { SetupTexts } from "./open-run.js";
import { select } from "./sql.js";

/** A point in a run: a tick, and how many of the run's inputs have been made. */
export interface Moment {
  tick: number;
  inputs: number;
}

export interface StoredSetup extends SetupTexts, Moment {
  id: number;
  /** The tick at which the next one takes over, if there is one. */
  until?: number;
}

export interface StoredSnapshot extends Moment {
  state: Uint8Array;
}

export interface StoredInput {
  id: number;
  tick: number;
  input: string;
}

const SETUP_COLUMNS = [
  "id, tick, inputs, settings",
  ...["files", "tape", "script"].map((name) => `(select text from sources where digest = s.${name}) as ${name}`),
  "(select min(tick) from setups where run = s.run and id > s.id) as until",
].join(", ");

/** Gives nothing for a tick before the run began, as in one that was loaded from a save. `below` bounds its id. */
export async function setupAt(
  db: Db,
  run: string,
  { tick, inputs }: Moment,
  below = Number.MAX_SAFE_INTEGER,
): Promise<StoredSetup | undefined> {
  const sql = `select ${SETUP_COLUMNS} from setups s
    where run = ? and tick <= ? and inputs <= ? and id < ? order by id desc limit 1`;
  return (await select<StoredSetup>(db, sql, run, tick, inputs, below))[0];
}

export function setupsOf(db: Db, run: string): Promise<StoredSetup[]> {
  return select(db, `select ${SETUP_COLUMNS} from setups s where run = ? order by id`, run);
}

export async function momentAt(db: Db, run: string, tick: number, itsInputs: "before" | "after"): Promise<Moment> {
  const sql = `select count(*) as inputs from inputs where run = ? and tick ${itsInputs === "before" ? "<" : "<="} ?`;
  return { tick, inputs: (await select<{ inputs: number }>(db, sql, run, tick))[0]!.inputs };
}

export function inputsAfter(db: Db, run: string, id: number): Promise<StoredInput[]> {
  return select(db, "select id, tick, input from inputs where run = ? and id > ? order by id", run, id);
}

export async function snapshotBefore(
  db: Db,
  run: string,
  setup: number,
  { tick, inputs }: Moment,
): Promise<StoredSnapshot | undefined> {
  const sql = `select tick, inputs, state from snapshots where run = ? and setup = ? and tick <= ? and inputs <= ?
    order by id desc limit 1`;
  return (await select<StoredSnapshot>(db, sql, run, setup, tick, inputs))[0];
}

/** The setup in force at a moment, and the tick of its last snapshot before then. */
export async function restorePointAt(
  db: Db,
  run: string,
  { tick, inputs }: Moment,
): Promise<{ setup: number; tick: number }> {
  const before = "run = ? and tick <= ? and inputs <= ?";
  const sql = `select s.id as setup, coalesce((select max(tick) from snapshots where setup = s.id and ${before}), s.tick) as tick
    from setups s where ${before} order by id desc limit 1`;
  return (await select<{ setup: number; tick: number }>(db, sql, run, tick, inputs, run, tick, inputs))[0]!;
}

export function tapeSince(
  db: Db,
  run: string,
  tick: number,
): Promise<{ tick: number; record: string; spare: number }[]> {
  return select(db, "select tick, record, spare from tape where run = ? and tick >= ? order by id", run, tick);
}

/** The tick of the first asking or landing that took effect in `run` and not in `other`, or Infinity. */
export async function firstUnsharedAnswer(db: Db, run: string, other: string): Promise<number> {
  const records = "select tick, record from tape where run = ? and spare = 0";
  const sql = `select min(tick) as tick from (${records} except ${records}) as unshared`;
  return (await select<{ tick?: number }>(db, sql, run, other))[0]!.tick ?? Infinity;
}

export async function vectorsOf(db: Db, run: string, model: string): Promise<Map<string, Float32Array>> {
  const sql = "select text, vector from vectors where run = ? and model = ?";
  const rows = await select<{ text: string; vector: Uint8Array }>(db, sql, run, model);
  return new Map(rows.map(({ text, vector }) => [text, new Float32Array(new Uint8Array(vector).buffer)]));
}

export async function firstTick(db: Db, run: string): Promise<number> {
  return (await select<{ tick: number }>(db, "select min(tick) as tick from setups where run = ?", run))[0]!.tick;
}
