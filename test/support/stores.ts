import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { type Db, type Host, type HostOptions, postgres, type Row, sqlite } from "../../src/index.js";
import { chatReply, fakeOllama, instanceOf, seeded } from "../../src/testing/index.js";
import { needs } from "./needs.js";
import { hasPostgres, PostgresServer } from "./postgres.js";
import { CLI, scratch, testHost } from "./scratch.js";

export interface Store {
  name: string;
  test: ReturnType<typeof needs>;
  /** What `--db` takes, for a new and empty database. */
  fresh(): Promise<string>;
}

let server: Promise<PostgresServer> | undefined;
afterAll(async () => (await server)?.remove());

export const postgresServer = (): Promise<PostgresServer> => (server ??= PostgresServer.create());

export const SQLITE: Store = { name: "SQLite", test, fresh: async () => join(scratch(), "runs.db") };
export const POSTGRES: Store = {
  name: "PostgreSQL",
  test: needs("PostgreSQL", hasPostgres),
  fresh: async () => (await postgresServer()).database(),
};
export const STORES = [SQLITE, POSTGRES];

/** It is closed when the test ends. */
export function dbAt(address: string): Db {
  const db = address.startsWith("postgres:") ? postgres(address) : sqlite(address);
  onTestFinished(() => db.close?.());
  return db;
}

export const hostAt = (address: string, options: HostOptions = {}): Promise<Host> =>
  testHost({ db: dbAt(address), ...options });

const ORDERS = { memories: "id", proposals: "id", inputs: "id", measures: "tick, name", bodies: "id" };
export type StoredRows = Record<keyof typeof ORDERS, Row[]>;

/** A run's rows as they stand in the tables, without its id. */
export async function storedRows(db: Db, run: string): Promise<StoredRows> {
  const tables = Object.entries(ORDERS).map(async ([table, order]) => {
    const rows = await db.exec(`select * from ${table} where run = ? order by ${order}`, [run]);
    return [table, rows.map(({ run: _run, ...row }) => row)];
  });
  return Object.fromEntries(await Promise.all(tables)) as StoredRows;
}

/** A model server that gives the same answer whenever it is asked the same thing. */
export function steadyOllama() {
  return fakeOllama(({ path, messages, format, model, options }) => {
    if (path !== "/api/chat") return undefined;
    const seed = createHash("md5")
      .update(JSON.stringify([messages, model, options]))
      .digest()
      .readUInt32LE();
    return chatReply(instanceOf(format, seeded(seed)));
  });
}

/** A command that goes on while the test watches it. It is killed when the test ends. */
export function started(args: string[]) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd: scratch() });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) child[name].on("data", (data) => (output[name] += data));
  const ended = once(child, "close").then(([code]) => ({ code: code as number | null, ...output }));
  onTestFinished(() => (child.kill("SIGKILL"), ended.then(() => {})));
  const says = (text: string): Promise<void> => vi.waitFor(() => expect(output.stderr).toContain(text), PATIENTLY);
  return { child, ended, says };
}

export const PATIENTLY = { timeout: 90_000, interval: 20 };
