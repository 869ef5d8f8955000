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
  /** Runs one or more statements. `params` bind to the `?` marks of the last, whose rows are returned. */
  exec(sql: string, params?: readonly SqlValue[]): Awaitable<Row[]>;
  /** Runs every statement or none. */
  batch(statements: readonly Statement[]): Awaitable<unknown>;
  close?(): Awaitable<void>;
}
