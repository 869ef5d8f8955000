import { MoonvaleError } from "../../errors.js";

export type Awaitable<T> = T | Promise<T>;

/** `false`, `null` and a missing value all bind NULL. Whole numbers bind as integers. */
export type SqlValue = null | undefined | boolean | number | bigint | string | Uint8Array;

/** A column that is NULL is absent. */
export type Row = Record<string, number | bigint | string | Uint8Array>;

export interface Statement {
  sql: string;
  params?: readonly SqlValue[];
}

/** The database port. No transaction outlives a call, because scripts and the run log share the database. */
export interface Db {
  /** How messages name the database. It holds no password. */
  readonly label?: string;
  /** Runs one or more statements. `params` bind to the `?` marks of the last, whose rows are returned. */
  exec(sql: string, params?: readonly SqlValue[]): Awaitable<Row[]>;
  /** Runs every statement or none. */
  batch(statements: readonly Statement[]): Awaitable<unknown>;
  /** The calls that scripts make, if the run log's are kept to a place of their own in the database. */
  forScripts?(): Awaitable<Pick<Db, "exec" | "batch"> | undefined>;
  /** Whether it is some other program's, and so no place for the run log's tables. */
  isForeign?(): Awaitable<boolean>;
  /** Rewrites the storage of these tables, so that deleted rows leave no trace in it and their room is given back. */
  compact?(tables: readonly string[]): Awaitable<void>;
  close?(): Awaitable<void>;
}

/** The connection broke during a call, which may or may not have taken effect. The next call connects again. */
export class ConnectionLost extends MoonvaleError {
  override name = "ConnectionLost";
}

export function openTransaction(): MoonvaleError {
  return new MoonvaleError("a transaction cannot outlast one call, so it was rolled back. Use db:batch");
}

/** An integer is a number wherever a number can hold it. */
export function narrowed(integer: bigint): number | bigint {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

export function rowOf(names: readonly string[], values: readonly (Row[string] | null)[]): Row {
  const row: Row = {};
  for (let i = 0; i < values.length; i++) {
    const value = values[i]!;
    if (value !== null) row[names[i]!] = typeof value === "bigint" ? narrowed(value) : value;
  }
  return row;
}
