import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { messageOf, MoonvaleError, UsageError } from "../../errors.js";
import { ConnectionLost, type Db, narrowed, openTransaction, type Row, rowOf } from "./db.js";
import { joined, queriesOf, type Query } from "./postgres-sql.js";

export interface PostgresOptions {
  /** How long to wait for a server that has answered before, as while it restarts. A minute by default. */
  patienceMs?: number | undefined;
}

export interface Postgres extends Db {
  /** @internal The pool, which the sweep queue shares. */
  pool(): Promise<pg.Pool>;
}

const CONNECT_MS = 10_000;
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

function labelOf(url: string): string {
  // The parser of `pg` also takes an empty host, for a socket that is named in the query.
  const address = url.replace("@/", "@localhost/");
  // An unescaped / ? or # would end the host early, and part of the password would pass for the port or the name.
  const isCutShort = /^\w+:\/\/[^@/?#]*:[^@/?#]*[/?#][^=]*@/.test(url);
  if (!/^postgres(ql)?:\/\//i.test(url) || !URL.canParse(address) || isCutShort)
    throw new UsageError(
      "this is not a PostgreSQL address. Write postgres://USER:PASSWORD@HOST:PORT/NAME, with %2F for /, %23 for # and %3F for ? in the password",
    );
  const { username, host, pathname } = new URL(address);
  return `postgres://${username && `${username}@`}${host}${pathname}`;
}

/** A host with several addresses fails with one error for each, and no message of its own. */
const causeOf = (error: unknown): string => messageOf(error instanceof AggregateError ? error.errors[0] : error);

/**
 * A database port on PostgreSQL, which connects when it is first used.
 * @example const host = await createHost({ db: postgres("postgres://ada@localhost/runs") });
 */
export function postgres(url: string, { patienceMs = 60_000 }: PostgresOptions = {}): Postgres {
  const label = labelOf(url);
  let opening: Promise<pg.Pool> | undefined;
  let types: pg.CustomTypesConfig;
  let hasAnswered = false;

  async function open(): Promise<pg.Pool> {
    const { default: library } = await import("pg");
    const parsers = { ...PARSERS, [BYTEA]: library.types.getTypeParser(BYTEA) as (text: string) => Uint8Array };
    types = { getTypeParser: (id: number) => (parsers as typeof PARSERS)[id] ?? String } as pg.CustomTypesConfig;
    const settings = { connectionString: url, connectionTimeoutMillis: CONNECT_MS, keepAlive: true };
    // An idle connection that breaks is dropped from the pool, and one in use fails its call.
    return new library.Pool({ ...settings, allowExitOnIdle: true })
      .on("error", () => {})
      .on("connect", (client) => client.on("error", () => {}));
  }
  const pool = (): Promise<pg.Pool> => (opening ??= open());

  async function connect(): Promise<pg.PoolClient> {
    for (const deadline = Date.now() + patienceMs; ; await sleep(RETRY_MS)) {
      const opened = await pool();
      try {
        const client = await opened.connect();
        hasAnswered = true;
        return client;
      } catch (error) {
        if (hasAnswered && !opened.ending && Date.now() < deadline) continue;
        throw new MoonvaleError(
          `cannot reach the database ${label}: ${causeOf(error)}. See that it is running, or name another with --db`,
        );
      }
    }
  }

  async function run(queries: Query[]): Promise<Row[]> {
    const client = await connect();
    let isLost = false;
    try {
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

  return {
    label,
    pool,
    exec: async (sql, params = []) => run(queriesOf({ sql, params })),
    batch: async (statements) => run([{ sql: "begin" }, ...joined(statements), { sql: "commit" }].flatMap(queriesOf)),
    compact,
    async close() {
      const opened = await opening;
      if (opened && !opened.ending) await opened.end();
    },
  };
}
