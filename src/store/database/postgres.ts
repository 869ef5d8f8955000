import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { MoonvaleError, UsageError } from "../../errors.js";
import { ConnectionLost, type Db, narrowed, openTransaction, type Row, rowOf } from "./db.js";
import { postgresAddress } from "./postgres-address.js";
import { causeOf, type Located, openPool, OWN_SCHEMA, Unreachable } from "./postgres-pool.js";
import { joined, queriesOf, type Query } from "./postgres-sql.js";

export interface PostgresOptions {
  /** How long to wait for a server that has answered before, as while it restarts. A minute by default. */
  patienceMs?: number | undefined;
}

export interface Postgres extends Db {
  /** @internal The pool, which the sweep queue shares. */
  pool(): Promise<pg.Pool>;
}

const RETRY_MS = 200;
const BYTEA = 17;

const asInteger = (text: string): number | bigint => (text.length < 16 ? Number(text) : narrowed(BigInt(text)));

/** By type id. Values come back as SQLite would give them; any other type, such as a date, stays text. */
const PARSERS: Record<number, (text: string) => Row[string]> = {
  16: (text) => (text === "t" ? 1 : 0),
  20: asInteger,
  21: Number,
  23: Number,
  700: Number,
  701: Number,
  1700: (text) => (/^-?\d+$/.test(text) ? asInteger(text) : Number(text)),
};

/**
 * A database port on PostgreSQL, which connects when it is first used.
 * @example const host = await createHost({ db: postgres("postgres://ada@localhost/runs") });
 */
export function postgres(url: string, { patienceMs = 60_000 }: PostgresOptions = {}): Postgres {
  const address = postgresAddress(url);
  const { label } = address;
  let opening: Promise<Located> | undefined;
  let types: pg.CustomTypesConfig;
  let hasSchema = false;

  function unreachable(error: unknown): MoonvaleError {
    const advice = error instanceof Unreachable ? error.advice : "See that it is running";
    return new MoonvaleError(
      `cannot reach the database ${label}: ${causeOf(error)}. ${advice}, or name another with --db`,
    );
  }

  async function open(): Promise<Located> {
    const { default: library } = await import("pg");
    const parsers = { ...PARSERS, [BYTEA]: library.types.getTypeParser(BYTEA) as (text: string) => Uint8Array };
    types = { getTypeParser: (id: number) => (parsers as typeof PARSERS)[id] ?? String } as pg.CustomTypesConfig;
    return openPool(library, address).catch((error: unknown) => {
      opening = undefined;
      throw error instanceof UsageError ? error : unreachable(error);
    });
  }
  const located = (): Promise<Located> => (opening ??= open());

  async function connect(): Promise<pg.PoolClient> {
    const { pool } = await located();
    for (const deadline = Date.now() + patienceMs; ; await sleep(RETRY_MS)) {
      try {
        return await pool.connect();
      } catch (error) {
        if (pool.ending || Date.now() >= deadline) throw unreachable(error);
      }
    }
  }

  async function makeSchema(client: pg.PoolClient): Promise<void> {
    const isFirst = async (): Promise<boolean> =>
      (await client.query("select where current_schema() = $1", [OWN_SCHEMA])).rowCount === 1;
    let cause = "the server, or a pooler before it, does not put that schema on the search path";
    // Another process may get there first.
    if (!(await isFirst()))
      await client.query(`create schema ${OWN_SCHEMA}`).catch((error: unknown) => (cause = causeOf(error)));
    hasSchema = await isFirst();
    if (hasSchema) return;
    throw new MoonvaleError(
      `${label} needs the schema ${OWN_SCHEMA} to keep runs apart from its other tables: ${cause}. Have that schema made for this user, or name another database with --db`,
    );
  }

  async function run(queries: Query[], isScripts: boolean): Promise<Row[]> {
    const { usualPath } = await located();
    const client = await connect();
    let isLost = false;
    try {
      if (isScripts) await client.query("select set_config('search_path', $1, false)", [usualPath]);
      else if (usualPath !== undefined && !hasSchema) await makeSchema(client);
      let [rows, isOpen]: [Row[], boolean] = [[], false];
      for (const query of queries) {
        const result = await client.query<(Row[string] | null)[]>({ ...query, rowMode: "array", types });
        const names = result.fields.map(({ name }) => name);
        rows = result.rows.map((values) => rowOf(names, values));
        if (/^(BEGIN|START)$/.test(result.command)) isOpen = true;
        if (/^(COMMIT|ROLLBACK)$/.test(result.command) && !/\b(to|chain)\b/i.test(query.text)) isOpen = false;
      }
      if (isOpen) throw openTransaction();
      return rows;
    } catch (error) {
      isLost = await client.query("rollback").then(
        () => false,
        () => true,
      );
      throw isLost ? new ConnectionLost(`the connection to ${label} was lost: ${causeOf(error)}`) : error;
    } finally {
      if (isScripts) await client.query("reset search_path").catch(() => (isLost = true));
      client.release(isLost);
    }
  }

  async function compact(tables: readonly string[]): Promise<void> {
    const client = await connect();
    try {
      // While it waits for a table, every run that writes to that table waits behind it.
      await client.query(`set lock_timeout = ${Math.ceil(patienceMs) || 1}`);
      // The planner's statistics hold samples of the rows, so they are taken again.
      await client.query(`vacuum (full, analyze) ${tables.join(", ")}`);
    } finally {
      client.release(true);
    }
  }

  const callsOf = (isScripts: boolean): Pick<Db, "exec" | "batch"> => ({
    exec: async (sql, params = []) => run(queriesOf({ sql, params }), isScripts),
    batch: async (statements) =>
      run([{ sql: "begin" }, ...joined(statements), { sql: "commit" }].flatMap(queriesOf), isScripts),
  });

  return {
    label,
    pool: async () => (await located()).pool,
    ...callsOf(false),
    forScripts: async () => ((await located()).usualPath === undefined ? undefined : callsOf(true)),
    compact,
    async close() {
      const opened = await opening?.catch(() => undefined);
      if (opened && !opened.pool.ending) await opened.pool.end();
    },
  };
}
