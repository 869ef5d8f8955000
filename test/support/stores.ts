import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, onTestFinished, test } from "vitest";
import { createHost, type Db, type Host, type HostOptions, postgres, sqlite } from "../../src/index.js";
import { needs } from "./needs.js";
import { hasPostgres, PostgresServer } from "./postgres.js";

export interface Store {
  name: string;
  test: ReturnType<typeof needs>;
  /** What `--db` takes, for a new and empty database. */
  fresh(): Promise<string>;
}

let server: Promise<PostgresServer> | undefined;
afterAll(async () => (await server)?.remove());

export const postgresServer = (): Promise<PostgresServer> => (server ??= PostgresServer.create());

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "moonvale-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const SQLITE: Store = { name: "SQLite", test, fresh: async () => join(scratchFolder(), "runs.db") };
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

/** It is closed when the test ends. */
export async function hostAt(address: string, options: HostOptions = {}): Promise<Host> {
  const host = await createHost({ db: dbAt(address), ...options });
  onTestFinished(() => host.close());
  return host;
}
