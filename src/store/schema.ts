// The run log's tables, in SQL that SQLite and PostgreSQL both accept. docs/storage.md describes each column.
import { MoonvaleError } from "../errors.js";
import type { Db } from "../ports/db.js";

/** Entry n brings a database from version n to version n + 1. A released entry is never edited. */
const MIGRATIONS = [
  `create table runs (
     id text primary key, world text not null, seed bigint not null, params text not null, runtime text not null,
     started_at text not null, tick bigint not null, digest text, outcome text);
   create table bodies (
     run text not null, id bigint not null, name text not null, primary key (run, id));
   create table inputs (
     run text not null, id bigint not null, tick bigint not null, input text not null, primary key (run, id));
   create table memories (
     run text not null, id bigint not null, tick bigint not null, body bigint not null, kind text not null,
     event text not null, text text not null, weight integer not null, about text not null, said_by bigint,
     data text, evidence text, primary key (run, id));
   create table proposals (
     run text not null, id bigint not null, tick bigint not null, asked bigint not null, body bigint not null,
     kind text not null, model text, tokens_in bigint not null, tokens_out bigint not null, verdict text not null,
     failed text, step integer, clause integer, why text, proposal text not null, prompt text, recalled text,
     primary key (run, id));
   create table measures (
     run text not null, tick bigint not null, name text not null, value double precision not null,
     primary key (run, name, tick))`,
];

export const SCHEMA_VERSION = MIGRATIONS.length;

async function versionOf(db: Db): Promise<number> {
  const [row] = await db.exec("select max(version) as version from moonvale_versions");
  return Number(row?.["version"] ?? 0);
}

export async function migrate(db: Db): Promise<void> {
  await db.exec("create table if not exists moonvale_versions (version integer primary key)");
  const version = await versionOf(db);
  if (version > SCHEMA_VERSION) {
    throw new MoonvaleError(
      `this database has version ${version}, from a newer Moonvale. Upgrade, or name another with --db`,
    );
  }
  const steps = MIGRATIONS.slice(version).flatMap((sql, i) => [
    { sql: "insert into moonvale_versions (version) values (?)", params: [version + i + 1] },
    { sql },
  ]);
  try {
    if (steps.length > 0) await db.batch(steps);
  } catch (error) {
    // Another process may have got there first.
    if ((await versionOf(db)) !== SCHEMA_VERSION) throw error;
  }
}
