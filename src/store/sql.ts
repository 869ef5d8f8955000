// What the store's readers and writers share.
import { messageOf, MoonvaleError } from "../errors.js";
import { ConnectionLost, type Db, type Row, type SqlValue, type Statement } from "./database/db.js";

export const MOST_RECONNECTIONS = 5;

export const labelOf = (db: Db): string => (db.label === undefined ? "the database" : `the database ${db.label}`);

export function failure(db: Db, doing: string, error: unknown): MoonvaleError {
  if (error instanceof MoonvaleError) return error;
  const why = messageOf(error);
  const advice = /full|no space|I\/O error/i.test(why) ? "Make room on its disk" : "Mend that";
  return new MoonvaleError(`cannot ${doing} ${labelOf(db)}: ${why}. ${advice}, or name another with --db`);
}

/** PostgreSQL's text has no NUL, and neither store's has half a surrogate pair. Each is kept as U+FFFF and its code. */
export function storable(text: string): string {
  // oxlint-disable-next-line no-control-regex
  return text.replace(/[\0\uffff\p{Cs}]/gu, (unit) => `\uffff${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function restored(text: string): string {
  if (!text.includes("\uffff")) return text;
  return text.replace(/\uffff([0-9a-f]{4})/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

export function statement(sql: string, ...params: SqlValue[]): Statement {
  return { sql, params: params.map((value) => (typeof value === "string" ? storable(value) : value)) };
}

export const marksFor = (values: readonly unknown[]): string => values.map(() => "?").join(", ");

export function insert(table: string, columns: string): string {
  return `insert into ${table} (${columns}) values (${columns.replace(/\w+/g, "?")})`;
}

async function reconnecting<T>(db: Db, doing: string, call: () => T | Promise<T>): Promise<T> {
  for (let losses = 0; ; losses++) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof ConnectionLost) || losses === MOST_RECONNECTIONS) throw failure(db, doing, error);
    }
  }
}

/** The caller names the shape of the rows that its own tables give. */
export async function select<T = Row>(db: Db, sql: string, ...params: SqlValue[]): Promise<T[]> {
  const rows = await reconnecting(db, "read", () => db.exec(sql, statement(sql, ...params).params));
  for (const row of rows) {
    for (const name in row) {
      const value = row[name];
      if (typeof value === "string" && value.includes("\uffff")) row[name] = restored(value);
    }
  }
  return rows as T[];
}

/** For the tables that are there only where a step machine or a script has made them. Gives nothing if one is not. */
export async function selectIfThere<T = Row>(db: Db, sql: string, ...params: SqlValue[]): Promise<T[] | undefined> {
  return select<T>(db, sql, ...params).catch((error: unknown) =>
    /no such table|"tablua_\w+"/.test(messageOf(error)) && !/permission/.test(messageOf(error))
      ? undefined
      : Promise.reject(error),
  );
}

/** For statements that may safely take effect twice. */
export async function write(db: Db, statements: Statement[]): Promise<void> {
  await reconnecting(db, "write to", () => db.batch(statements));
}
