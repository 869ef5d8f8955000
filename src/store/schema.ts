// The run log's tables, in SQL that SQLite and PostgreSQL both accept. docs/storage.md describes each column.
import { MoonvaleError } from "../errors.js";
import type { Db, Statement } from "./database/db.js";
import { linkDecisions } from "./decision-links.js";
import { failure, labelOf } from "./sql.js";

/** Entry n brings a database from version n to version n + 1. A released entry is never edited. */
export const MIGRATIONS: readonly (string | ((db: Db, version: number) => Promise<Statement[]>))[] = [
  `create table runs (
     id text not null primary key, number bigint not null, world text not null, seed bigint not null,
     params text not null, runtime text not null, started_at text not null, parent text, forked_at bigint,
     status text not null, tick bigint not null, digest text, outcome text, error text, summary text,
     writer text not null);
   create index runs_number on runs (number);
   create table sources (digest text not null primary key, text text not null);
   create table setups (
     run text not null, id bigint not null, tick bigint not null, inputs bigint not null, settings text not null,
     files text not null references sources, tape text references sources, script text references sources,
     primary key (run, id));
   create table snapshots (
     run text not null, id bigint not null, setup bigint not null, tick bigint not null, inputs bigint not null,
     state bytea not null, primary key (run, id));
   create table bodies (
     run text not null, id bigint not null, name text not null, primary key (run, id));
   create table inputs (
     run text not null, id bigint not null, tick bigint not null, input text not null, primary key (run, id));
   create table memories (
     run text not null, id bigint not null, tick bigint not null, body bigint not null, kind text not null,
     event text not null, text text not null, weight integer not null, about text not null, said_by bigint,
     data text, evidence text, exact_data bytea, primary key (run, id));
   create table proposals (
     run text not null, id bigint not null, tick bigint not null, asked bigint not null, body bigint not null,
     name text not null, kind text not null, model text, tokens_in bigint not null, tokens_out bigint not null,
     verdict text not null, failed text, step integer, clause integer, why text, span_ticks bigint,
     proposal text not null, prompt text, recalled text, primary key (run, id));
   create table measures (
     run text not null, tick bigint not null, name text not null, value double precision not null,
     primary key (run, tick, name));
   create table tape (
     run text not null, id bigint not null, tick bigint not null, type text not null, record text not null,
     spare integer not null, primary key (run, id));
   create table vectors (
     run text not null, id bigint not null, model text not null, text text not null, vector bytea not null,
     primary key (run, id))`,
  `create table trainings (
     id text not null primary key, world text not null, level text, algorithm text not null, seed bigint not null,
     started_at text not null, status text not null, steps bigint not null, checkpoint text not null);
   create table curves (
     training text not null, step bigint not null, name text not null, value double precision not null,
     primary key (training, name, step))`,
  `create table sweeps (id text not null primary key, world text not null, ended_at text not null, result text not null)`,
  "alter table proposals add column policy text",
  "alter table measures add column closing integer not null default 0",
  `create table tracks (
     run text not null, tick bigint not null, body bigint not null, kind text not null, field text not null,
     value double precision, text text, closing integer not null default 0, primary key (run, tick, body, field))`,
  `alter table proposals add column thinking text;
   create table cache (id text not null primary key, run text not null, value text not null);
   create index cache_run on cache (run)`,
  `alter table sweeps add column number bigint not null default 0;
   create table surveys (
     run text not null, id text not null, tick bigint not null, questions text not null, error text,
     primary key (run, id));
   create table interviews (
     run text not null, survey text not null, id bigint not null, tick bigint not null, body bigint not null,
     name text not null, item text not null, question text not null, text text, choice text, value double precision,
     expected text, error text, recalled text not null, notes text not null, model text, tokens_in bigint not null,
     tokens_out bigint not null, cost double precision, prompt text, primary key (run, survey, id))`,
  linkDecisions,
  `alter table trainings add column settings text;
   alter table trainings add column seen_at text`,
];

export const SCHEMA_VERSION = MIGRATIONS.length;

// prettier-ignore
/** The tables whose rows each belong to one run. */
export const RUN_TABLES = [
  "setups", "snapshots", "bodies", "inputs", "memories", "proposals", "measures", "tracks", "tape", "vectors", "cache",
  "surveys", "interviews",
] as const;

async function versionOf(db: Db): Promise<number> {
  try {
    const [row] = await db.exec("select max(version) as version from moonvale_versions");
    return Number(row?.["version"] ?? 0);
  } catch (error) {
    // The table is missing. Any other fault shows again when the migration tries to make it.
    if (error instanceof MoonvaleError) throw error;
    return 0;
  }
}

/** Brings the tables up to date in one transaction, so a database that is refused is left as it was. */
export async function migrate(db: Db, migrations = MIGRATIONS): Promise<void> {
  const version = await versionOf(db);
  if (version === migrations.length) return;
  if (version > migrations.length) {
    throw new MoonvaleError(
      `${labelOf(db)} has version ${version}, from a newer Moonvale, and this one knows version ${migrations.length}. Upgrade, or name another with --db`,
    );
  }
  if (await db.isForeign?.())
    throw new MoonvaleError(`${labelOf(db)} holds another program's tables, and is left alone. Name another with --db`);
  const steps: Statement[][] = [];
  for (const [i, migration] of migrations.slice(version).entries()) {
    steps.push([{ sql: "insert into moonvale_versions (version) values (?)", params: [version + i + 1] }]);
    steps.push(typeof migration === "string" ? [{ sql: migration }] : await migration(db, version));
  }
  try {
    await db.batch([
      { sql: "create table if not exists moonvale_versions (version integer primary key)" },
      ...steps.flat(),
    ]);
  } catch (error) {
    // Another process may have got there first.
    if ((await versionOf(db)) !== migrations.length) throw failure(db, "make Moonvale's tables in", error);
  }
}
