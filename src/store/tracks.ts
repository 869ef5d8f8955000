// The fields that kinds track, as rows and back. A row has a column for numbers and one for text, so SQL can add them up.
import type { Tracked } from "../protocol/world-messages.js";
import type { Db, SqlValue } from "./database/db.js";
import { marksFor, select } from "./sql.js";

export const TRACK_COLUMNS = "tick, body, kind, field, value, text";

/** One field of one body at one tick. A field that holds a body gives its id. */
export interface TrackRow {
  tick: number;
  body: number;
  kind: string;
  field: string;
  value: number | string | boolean;
}

export interface TrackQuery {
  body?: number | undefined;
  field?: string | undefined;
  /** Only these ticks. For one body in a long run, this is far quicker than reading them all. */
  ticks?: number[] | undefined;
}

/** True and false fill both columns. */
export function* trackValues({ tick, kind, fields, bodies, values }: Tracked): Generator<SqlValue[]> {
  for (const [i, value] of values.entries()) {
    const number = typeof value === "string" ? undefined : Number(value);
    const text = typeof value === "number" ? undefined : String(value);
    yield [tick, bodies[Math.floor(i / fields.length)], kind, fields[i % fields.length], number, text];
  }
}

export async function tracksOf(db: Db, run: string, { body, field, ticks }: TrackQuery): Promise<TrackRow[]> {
  if (ticks?.length === 0) return [];
  const conditions = [
    { sql: "run = ?", params: [run] },
    ticks && { sql: `tick in (${marksFor(ticks)})`, params: ticks },
    body === undefined ? undefined : { sql: "body = ?", params: [body] },
    field === undefined ? undefined : { sql: "field = ?", params: [field] },
  ].filter((each) => each !== undefined);
  const where = conditions.map(({ sql }) => sql).join(" and ");
  const stored = await select<Omit<TrackRow, "value"> & { value?: number; text?: string }>(
    db,
    `select ${TRACK_COLUMNS} from tracks where ${where} order by tick, body, field`,
    ...conditions.flatMap(({ params }): SqlValue[] => params),
  );
  return stored.map(({ value, text, ...row }) => ({
    ...row,
    value: text === undefined ? Number(value) : value === undefined ? text : value === 1,
  }));
}
