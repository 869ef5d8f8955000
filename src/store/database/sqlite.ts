import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import type Database from "better-sqlite3";
import { messageOf, MoonvaleError } from "../../errors.js";
import { createPrivateFile, createPrivateFolder, makePrivate } from "../../files/private.js";
import { type Db, openTransaction, type Row, rowOf, type SqlValue } from "./db.js";
import { type Piece, statementsOf } from "./statements.js";

const MOST_CACHED = 500;
const PATIENCE_MS = 30_000;
/** "Mnvl", in the file's header. */
const APPLICATION_ID = 0x4d6e766c;

const UNBUILT =
  "SQLite has not been built for this Node. Run `npm rebuild better-sqlite3`. If install scripts are blocked, first allow " +
  "its own: `npm install-scripts approve better-sqlite3`, or `pnpm approve-builds`";

const codeOf = (error: unknown): string => (error as { code?: string }).code ?? "";

function bindable(value: SqlValue): null | number | bigint | string | Buffer {
  if (value === undefined || value === null || value === false) return null;
  if (value === true) return 1n;
  // better-sqlite3 would bind every number as a float.
  if (typeof value === "number") return Number.isSafeInteger(value) ? BigInt(value) : value;
  return value instanceof Uint8Array ? Buffer.from(value) : value;
}

const mayBeRounded = (value: unknown): boolean => typeof value === "number" && Math.abs(value) >= 2 ** 53;

function rowsOf(statement: Database.Statement, params: unknown[]): Row[] {
  const read = (exactly: boolean) => statement.raw().safeIntegers(exactly).all(params) as (Row[string] | null)[][];
  // A bigint for every integer is slow, so a query that changes nothing is tried without them first.
  let found = read(!statement.readonly);
  if (statement.readonly && found.some((values) => values.some(mayBeRounded))) found = read(true);
  const names = statement.columns().map((column) => column.name);
  return found.map((values) => rowOf(names, values));
}

/** Tablua on its own, outside a host, makes a file without our mark. */
function isForeign(database: Database.Database): boolean {
  if (database.pragma("application_id", { simple: true }) === APPLICATION_ID) return false;
  const others = database.prepare("select tbl_name from sqlite_master where tbl_name not like 'tablua%'").pluck().all();
  // A dump and restore loses the mark too.
  return others.length > 0 && !others.includes("moonvale_versions");
}

/** SQLite does not wait for the lock that a change of journal needs, as it does for any other. */
function adopt(database: Database.Database): void {
  for (const deadline = Date.now() + PATIENCE_MS; ;) {
    try {
      database.pragma("journal_mode = WAL");
      if (database.pragma("application_id", { simple: true }) === 0)
        database.pragma(`application_id = ${APPLICATION_ID}`);
      return void database.pragma("synchronous = NORMAL");
    } catch (error) {
      if (!codeOf(error).startsWith("SQLITE_BUSY") || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

/** SQLite gives a new log and index the permissions of their database, but those of a killed process are still there. */
function makeFilesPrivate(path: string): void {
  const real = realpathSync(path);
  for (const ending of ["", "-wal", "-shm"]) makePrivate(real + ending);
}

/**
 * A deleted row lingers in free pages, in the unused parts of pages that it has passed through, and in the log. Only
 * writing the whole file anew reaches them all, whatever wrote it before.
 */
function compact(database: Database.Database): void {
  database.exec("vacuum");
  const isBusy = database.pragma("wal_checkpoint(truncate)", { simple: true }) === 1;
  if (isBusy) throw new Error("another program is in the middle of reading it");
}

function open(path: string): Database.Database {
  let database: Database.Database | undefined;
  const isFile = path !== ":memory:";
  try {
    if (isFile) {
      createPrivateFolder(dirname(path));
      createPrivateFile(path);
    }
    // Required, since importing a CommonJS package costs a start 7 ms more.
    const Sqlite = createRequire(import.meta.url)("better-sqlite3") as typeof Database;
    database = new Sqlite(path, { timeout: PATIENCE_MS });
    // Another program's file can be read by a script, and is left as it is.
    if (database.transaction(isForeign)(database)) return database;
    if (isFile) makeFilesPrivate(path);
    adopt(database);
    return database;
  } catch (error) {
    database?.close();
    if (/bindings file|NODE_MODULE_VERSION/.test(messageOf(error))) throw new MoonvaleError(UNBUILT);
    const isBarred = /^SQLITE_(CANTOPEN|READONLY)|^EACCES|^EROFS/.test(codeOf(error));
    const advice = isBarred ? "See that it is a file, and that it and its folder can be written, or name" : "Name";
    throw new MoonvaleError(`cannot open the database ${path}: ${messageOf(error)}. ${advice} another with --db`);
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
    if (!cache.has(sql)) cache.set(sql, statementsOf(sql, "sqlite"));
    const pieces = cache.get(sql)!;
    let rows: Row[] = [];
    for (const piece of pieces) {
      // Prepared in turn, since one statement may create what the next one names.
      const statement = (piece.prepared ??= database().prepare(piece.sql));
      const given = piece === pieces.at(-1) ? params : [];
      const bound = Array.from({ length: Math.max(piece.marks.length, given.length) }, (_, i) => bindable(given[i]));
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
    label: path,
    isForeign: () => isForeign(database()),
    exec(sql, params) {
      try {
        const rows = run(sql, params);
        if (rollBack()) throw openTransaction();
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
    compact: () => compact(database()),
    close() {
      opened?.close();
    },
  };
}
