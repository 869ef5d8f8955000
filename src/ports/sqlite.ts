import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { messageOf, MoonvaleError } from "../errors.js";
import type { Db, Row, SqlValue } from "./db.js";
import { type Piece, statementsOf } from "./sql.js";

const MOST_CACHED = 500;

function bindable(value: SqlValue): null | number | bigint | string | Buffer {
  if (value === undefined || value === null || value === false) return null;
  if (value === true) return 1n;
  // better-sqlite3 would bind every number as a float.
  if (typeof value === "number") return Number.isSafeInteger(value) ? BigInt(value) : value;
  return value instanceof Uint8Array ? Buffer.from(value) : value;
}

function rowsOf(statement: Database.Statement, params: unknown[]): Row[] {
  const found = statement.raw().safeIntegers().all(params) as (Row[string] | null)[][];
  const names = statement.columns().map((column) => column.name);
  return found.map((values) => {
    const row: Row = {};
    values.forEach((value, i) => {
      if (value !== null)
        row[names[i]!] = typeof value === "bigint" && Number.isSafeInteger(Number(value)) ? Number(value) : value;
    });
    return row;
  });
}

function open(path: string): Database.Database {
  try {
    if (path !== ":memory:") mkdirSync(dirname(path), { recursive: true });
    const database = new Database(path, { timeout: 30_000 });
    database.pragma("journal_mode = WAL");
    database.pragma("synchronous = NORMAL");
    return database;
  } catch (error) {
    throw new MoonvaleError(`cannot open the database ${path}: ${messageOf(error)}. Name another with --db`);
  }
}

/**
 * A database port on an SQLite file, which is opened when it is first used.
 * @example const host = await createHost({ db: sqlite("runs.db") });
 */
export function sqlite(path: string): Db {
  let opened: Database.Database | undefined;
  const database = (): Database.Database => (opened ??= open(path));
  const cache = new Map<string, (Piece & { prepared?: Database.Statement })[]>();

  function run(sql: string, params: readonly SqlValue[] = []): Row[] {
    if (cache.size >= MOST_CACHED) cache.clear();
    if (!cache.has(sql)) cache.set(sql, statementsOf(sql));
    const pieces = cache.get(sql)!;
    let rows: Row[] = [];
    for (const piece of pieces) {
      // Prepared in turn, since one statement may create what the next one names.
      const statement = (piece.prepared ??= database().prepare(piece.sql));
      const given = piece === pieces.at(-1) ? params : [];
      const bound = Array.from({ length: Math.max(piece.marks, given.length) }, (_, i) => bindable(given[i]));
      rows = statement.reader ? rowsOf(statement, bound) : (statement.run(bound), []);
    }
    return rows;
  }

  function rollBack(): boolean {
    const wasOpen = opened?.inTransaction ?? false;
    if (wasOpen) database().exec("rollback");
    return wasOpen;
  }

  return {
    exec(sql, params) {
      try {
        const rows = run(sql, params);
        if (rollBack())
          throw new MoonvaleError("a transaction cannot outlast one call, so it was rolled back. Use db:batch");
        return rows;
      } finally {
        rollBack();
      }
    },
    batch(statements) {
      database()
        .transaction(() => statements.forEach(({ sql, params }) => run(sql, params)))
        .immediate();
    },
    close() {
      opened?.close();
    },
  };
}
