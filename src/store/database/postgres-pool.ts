// Finds the server to use among those of an address, and the schema on it, and keeps a pool of connections there.
import type pg from "pg";
import { messageOf } from "../../errors.js";
import { MIGRATIONS } from "../schema.js";
import type { PostgresAddress, Session } from "./postgres-address.js";

const CONNECT_MS = 10_000;
const SHARED = { connectionTimeoutMillis: CONNECT_MS, keepAlive: true };

/** Not "moonvale": a schema that has a role's name is first on that role's path, for its own tables too. */
export const OWN_SCHEMA = "moonvale_runs";
const OUR_NAMES = [...MIGRATIONS.join().matchAll(/create (?:table|index) (\w+)/g)].map(([, name]) => name);

const SESSION_TESTS: Record<Exclude<Session, "any">, string> = {
  "read-write": "current_setting('transaction_read_only') = 'off'",
  "read-only": "current_setting('transaction_read_only') = 'on'",
  primary: "not pg_is_in_recovery()",
  standby: "pg_is_in_recovery()",
};

const NO_TLS = /does not support SSL/;
const NOT_ADMITTED = "28000";

const codeOf = (error: unknown): string => String(Object(error).code);

/** A host with several addresses fails with one error for each, and no message of its own. */
export const causeOf = (error: unknown): string => messageOf(error instanceof AggregateError ? error.errors[0] : error);

/** No host of the address could be used. */
export class Unreachable extends Error {
  readonly advice: string;

  constructor(failures: { host: string; error: unknown }[]) {
    const causes = failures.map(({ host, error }) => (failures.length > 1 ? `${host}: ` : "") + causeOf(error));
    super(causes.join("; "));
    this.advice = failures.map(({ error }) => adviceOn(error)).find(Boolean) ?? "See that it is running";
  }
}

function adviceOn(error: unknown): string | undefined {
  const code = codeOf(error);
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") return "Use a name that its certificate has, or sslmode=verify-ca";
  if (/CERT|UNABLE_TO_VERIFY/.test(code))
    return "Give its authority's certificate as sslrootcert, or use sslmode=require to check none";
  if (NO_TLS.test(causeOf(error))) return "Turn its TLS on, or use sslmode=prefer";
  if (code === NOT_ADMITTED && /pg_hba/.test(causeOf(error))) return "See that its pg_hba.conf admits this sslmode";
  if (code.startsWith("28") || /password/.test(causeOf(error))) return "See to the user's name and password";
  return code === "3D000" ? "Make it with createdb" : undefined;
}

async function requireSession(client: pg.ClientBase, session: Session): Promise<void> {
  if (session === "any") return;
  const { rows } = await client.query<{ suits: boolean }>(`select ${SESSION_TESTS[session]} as suits`);
  if (!rows[0]!.suits) throw new Error(`the server is not ${session}`);
}

/**
 * The server's own search path, if the run log is to be kept apart from it. Tables that have been made stay where they
 * are, and so do all in a database that holds nothing in their way, where plain SQL finds them.
 */
async function pathToKeepFrom(client: pg.Client): Promise<string | undefined> {
  const { rows } = await client.query<{ path: string }>(
    `select current_setting('search_path') as path
     where to_regclass('moonvale_versions') is null
       and (to_regnamespace($1) is not null or exists (select from unnest($2::text[]) name where to_regclass(name) is not null))`,
    [OWN_SCHEMA, OUR_NAMES],
  );
  return rows[0]?.path;
}

interface Place {
  config: pg.ClientConfig;
  usualPath: string | undefined;
}

async function placeAt(library: typeof pg, config: pg.ClientConfig, session: Session): Promise<Place> {
  const client = new library.Client({ ...SHARED, ...config }).on("error", () => {});
  try {
    await client.connect();
    await requireSession(client, session);
    const usualPath = config.options?.includes("search_path") ? undefined : await pathToKeepFrom(client);
    if (usualPath === undefined) return { config, usualPath };
    // Given at the start, since behind a pooler a `set` would reach other programs' connections.
    const path = `${OWN_SCHEMA},${usualPath}`.replace(/[\\ ]/g, "\\$&");
    return { config: { ...config, options: `${config.options ?? ""} -c search_path=${path}` }, usualPath };
  } finally {
    await client.end();
  }
}

async function locate(library: typeof pg, address: PostgresAddress): Promise<Place> {
  const failures = [];
  for (const { host, configs } of address.ways()) {
    let failure: unknown;
    for (const config of configs) {
      try {
        return await placeAt(library, config, address.session);
      } catch (error) {
        const hasNoTls = NO_TLS.test(causeOf(error));
        if (!hasNoTls || failure === undefined) failure = error;
        // A server that is down or starting is no reason to do without TLS.
        if (!hasNoTls && codeOf(error) !== NOT_ADMITTED && !codeOf(error).startsWith("ERR_SSL")) break;
      }
    }
    failures.push({ host, error: failure });
  }
  throw new Unreachable(failures);
}

export interface Located {
  pool: pg.Pool;
  /** Set if the run log is in a schema of its own: the search path that all else is on. */
  usualPath: string | undefined;
}

/** When a connection fails, the hosts are looked through again, so that the next goes to one that is up. */
export async function openPool(library: typeof pg, address: PostgresAddress): Promise<Located> {
  let place = await locate(library, address);
  let looking: Promise<unknown> | undefined;
  const lookAgain = (): Promise<unknown> =>
    (looking ??= locate(library, address)
      .then((found) => (place = found))
      .finally(() => (looking = undefined)));

  class Client extends library.Client {
    constructor() {
      super({ ...SHARED, ...place.config });
      // An idle connection that breaks is dropped from the pool, and one in use fails its call.
      this.on("error", () => {});
    }

    override connect(): Promise<pg.Client>;
    override connect(done: (error: Error) => void): void;
    override connect(done?: (error: Error) => void): Promise<pg.Client> | void {
      const connected = this.#open();
      if (!done) return connected;
      connected.then(() => done(undefined!), done);
    }

    async #open(): Promise<this> {
      try {
        await super.connect();
        await requireSession(this, address.session);
        return this;
      } catch (error) {
        await this.end();
        await lookAgain();
        throw error;
      }
    }
  }

  const pool = new library.Pool({ ...SHARED, Client, allowExitOnIdle: true }).on("error", () => {});
  // The sweep queue wants to see that a pool's errors are listened for.
  return { pool: pool.on("connect", () => {}), usualPath: place.usualPath };
}
