// A run's rows as people read them: with bodies by name, in pages, and side by side with another run's.
import { decode } from "../protocol/codec.js";
import { exactText } from "../protocol/exact-text.js";
import type { Db, Row, Statement } from "./database/db.js";
import { PROPOSAL_COLUMNS } from "./rows.js";
import { marksFor, select } from "./sql.js";
import { INTERVIEW_COLUMNS } from "./surveys.js";

const PAGE_ROWS = 5000;

const nameOf = (column: string): string => `(select name from bodies b where b.run = t.run and b.id = t.${column})`;

/** `key` orders the rows, and `derived` gives the SQL of the columns that are not stored. */
const TABLES = {
  inputs: { key: ["id"], columns: ["id", "tick", "input"] },
  proposals: { key: ["id"], columns: PROPOSAL_COLUMNS.split(", ") },
  memories: {
    key: ["id"],
    columns: ["id", "tick", "body", "name", "kind", "event", "text", "weight", "about", "said_by", "data", "evidence"],
    derived: { name: nameOf("body") },
  },
  measures: { key: ["tick", "name"], columns: ["tick", "name", "value"] },
  tracks: {
    key: ["tick", "body", "field"],
    columns: ["tick", "body", "name", "kind", "field", "value", "text"],
    derived: { name: nameOf("body") },
  },
  interviews: { key: ["tick", "survey", "id"], columns: INTERVIEW_COLUMNS.split(", ") },
  bodies: { key: ["id"], columns: ["id", "name"] },
} satisfies Record<string, Table>;

interface Table {
  key: string[];
  columns: string[];
  derived?: Record<string, string>;
}

export type TableName = keyof typeof TABLES;
export const STORED_TABLES = Object.keys(TABLES) as [TableName, ...TableName[]];
/** The columns that hold JSON. */
export const JSON_COLUMNS = new Set(["input", "about", "data", "evidence", "recalled", "policy", "notes"]);

export const columnsOf = (table: TableName): string[] => TABLES[table].columns;

/** `where` is a condition that the rows must meet. */
export async function* pagesOf<T = Row>(
  db: Db,
  run: string,
  table: TableName,
  columns = columnsOf(table),
  where: Statement = { sql: "1 = 1" },
): AsyncGenerator<T[]> {
  const { key, derived }: Table = TABLES[table];
  const listed = columns.map((name) => (derived?.[name] ? `${derived[name]} as ${name}` : name)).join(", ");
  for (let last: Row | undefined; ;) {
    const after = last ? `and (${key.join(", ")}) > (${marksFor(key)})` : "";
    const sql = `select ${listed} from ${table} t where run = ? and ${where.sql} ${after} order by ${key.join(", ")} limit ${PAGE_ROWS}`;
    const page = await select(db, sql, run, ...(where.params ?? []), ...(last ? key.map((name) => last![name]) : []));
    if (page.length > 0) yield page as T[];
    if (page.length < PAGE_ROWS) return;
    last = page.at(-1);
  }
}

export interface RowDifference {
  table: TableName;
  tick: number;
  /** Absent where that run has no such row by then. */
  a?: Row | undefined;
  b?: Row | undefined;
}

const tickOf = (row: Row | undefined): number => Number(row?.["tick"] ?? Infinity);

/** Where JSON could not hold all of a memory's data, the row has the exact text in its place. */
function withExactData(row: Row): Row {
  if (!row["exact_data"]) return row;
  const { exact_data: exact, ...rest } = row;
  return { ...rest, data: exactText(decode(exact as Uint8Array)) };
}

const UNLISTED: Partial<Record<TableName, string[]>> = { memories: ["exact_data"], measures: ["closing"] };

/** A run logs its measures where it stops. That is no difference from one that went on. */
function comparable(row: Row | undefined, other: Row | undefined): Row | undefined {
  if (row?.["closing"] === undefined) return row;
  const { closing, ...rest } = row;
  return closing && tickOf(row) !== tickOf(other) ? undefined : rest;
}

async function* rowsOf(db: Db, run: string, table: TableName, afterTick: number): AsyncGenerator<Row, undefined> {
  const columns = [...columnsOf(table), ...(UNLISTED[table] ?? [])];
  for await (const page of pagesOf(db, run, table, columns))
    yield* page.filter((row) => tickOf(row) > afterTick).map(withExactData);
}

/** The first row of a table in which two runs differ. Ids only number the rows, and what was recalled shows in the
 * prompt, so neither is compared. */
export async function firstDifference(
  db: Db,
  table: TableName,
  runs: [string, string],
  afterTick = -1,
): Promise<RowDifference | undefined> {
  const left = rowsOf(db, runs[0], table, afterTick);
  const right = rowsOf(db, runs[1], table, afterTick);
  const compared = columnsOf(table).filter((name) => !["id", "task", "task_n", "recalled"].includes(name));
  for (;;) {
    const one = (await left.next()).value;
    const other = (await right.next()).value;
    const a = comparable(one, other);
    const b = comparable(other, one);
    if (!a && !b) return undefined;
    if (compared.every((name) => a?.[name] === b?.[name])) continue;
    const tick = Math.min(tickOf(a), tickOf(b));
    return { table, tick, a: tickOf(a) === tick ? a : undefined, b: tickOf(b) === tick ? b : undefined };
  }
}
