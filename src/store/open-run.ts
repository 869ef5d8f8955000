// The ways in which a log takes up a run: new, resumed, or forked from another.
import { stableJson } from "../json.js";
import type { Db, Statement } from "./database/db.js";
import { MEMORY_COLUMNS, PROPOSAL_COLUMNS } from "./rows.js";
import { insert, select, statement, write } from "./sql.js";
import { TRACK_COLUMNS } from "./tracks.js";

/** The last id that a run has used in each table that numbers its own rows. */
export type LastIds = Record<"setups" | "snapshots" | "inputs" | "memories" | "proposals" | "tape" | "vectors", number>;

/** Where a log takes up its run. */
export interface Opening {
  run: string;
  /** What `runs.writer` holds once `statements` have run. */
  writer: string;
  lastIds: LastIds;
  /** They go in with the first commit. */
  statements: Statement[];
  /** The run whose rows those statements copy. */
  parent?: string;
}

export interface RunFacts {
  id: string;
  world: string;
  seed: number;
  params: object;
  runtime: string;
  startedAt: string;
  fork?: { parent: string; tick: number } | undefined;
}

/** What a run goes by from some tick on. The store does not look inside. */
export interface SetupTexts {
  settings: string;
  files: string;
  tape?: string | undefined;
  script?: string | undefined;
}

/** How much of a run lies before some moment. Before its founding, all are 0. */
export interface Extent {
  tick: number;
  setup: number;
  inputs: number;
  memories: number;
  proposals: number;
  lastBody: number;
}

const NO_IDS: LastIds = { setups: 0, snapshots: 0, inputs: 0, memories: 0, proposals: 0, tape: 0, vectors: 0 };

export const newRunId = (): string => crypto.randomUUID().slice(-12);

export async function digestOf(text: string): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function runRow({ id, world, seed, params, runtime, startedAt, fork }: RunFacts, writer: string): Statement {
  const sql = `insert into runs (id, world, seed, params, runtime, started_at, parent, forked_at, writer, status, tick, number)
    values (?, ?, ?, ?, ?, ?, ?, ?, ?, 'queued', 0, (select coalesce(max(number), 0) + 1 from runs)) on conflict do nothing`;
  return statement(sql, id, world, seed, stableJson(params), runtime, startedAt, fork?.parent, fork?.tick, writer);
}

/** Runs that share a source share its row. */
const SOURCE = `${insert("sources", "digest, text")} on conflict do nothing`;

export async function setupRows(
  run: string,
  { id, tick, inputs }: Record<"id" | "tick" | "inputs", number>,
  texts: SetupTexts,
): Promise<Statement[]> {
  const sources = [texts.files, texts.tape, texts.script];
  const digests = await Promise.all(sources.map(async (text) => text && digestOf(text)));
  const setup = insert("setups", "run, id, tick, inputs, settings, files, tape, script");
  return [
    ...sources.flatMap((text, i) => (text ? [statement(SOURCE, digests[i], text)] : [])),
    statement(`${setup} on conflict do nothing`, run, id, tick, inputs, texts.settings, ...digests),
  ];
}

/** Gives a setup more files than it was stored with. */
export async function filesRows(run: string, setup: number, text: string): Promise<Statement[]> {
  const digest = await digestOf(text);
  return [
    statement(SOURCE, digest, text),
    statement("update setups set files = ? where run = ? and id = ?", digest, run, setup),
  ];
}

/** Until a log commits to it, the run is `queued`. Its statements leave alone a run that is there already. */
export async function newRun(facts: RunFacts, tick: number, texts: SetupTexts): Promise<Opening> {
  const writer = crypto.randomUUID();
  const statements = [runRow(facts, writer), ...(await setupRows(facts.id, { id: 1, tick, inputs: 0 }, texts))];
  return { run: facts.id, writer, lastIds: { ...NO_IDS, setups: 1 }, statements };
}

async function lastIdsOf(db: Db, run: string): Promise<LastIds> {
  const tables = Object.keys(NO_IDS);
  const each = tables.map((table) => `(select coalesce(max(id), 0) from ${table} where run = ?) as ${table}`);
  return (await select<LastIds>(db, `select ${each.join(", ")}`, ...tables.map(() => run)))[0]!;
}

/** From here on, any other process that is running it can write no more, so what is read next stays true. */
export async function claim(db: Db, run: string): Promise<string> {
  const writer = crypto.randomUUID();
  await write(db, [statement("update runs set writer = ? where id = ?", writer, run)]);
  return writer;
}

/** What minds answered at `tick` or later has not taken effect, and is kept only so as not to be asked twice. */
const setAside = (run: string, tick: number): Statement =>
  statement("update tape set spare = 1 where run = ? and tick >= ? and spare = 0", run, tick);

/** A run that got no further than its founding is founded `anew`, and loses the rows of the first time. */
export async function resumedRun(
  db: Db,
  run: string,
  writer: string,
  { tick, settings, anew }: { tick: number; settings: string; anew: boolean },
): Promise<Opening> {
  const lastIds = await lastIdsOf(db, run);
  const settled = statement("update setups set settings = ? where run = ? and id = ?", settings, run, lastIds.setups);
  const cleared = (anew ? ["memories", "measures", "tracks"] : []).map((table) =>
    statement(`delete from ${table} where run = ?`, run),
  );
  const reopened = ["measures", "tracks"].map((table) =>
    statement(`delete from ${table} where run = ? and tick >= ? and closing = 1`, run, tick),
  );
  if (anew) lastIds.memories = 0;
  return { run, writer, lastIds, statements: [settled, ...reopened, ...cleared, setAside(run, tick)] };
}

/** A fork gets its own copy of its past, so it outlives its parent. `spares` keeps the parent's later answers too. */
export async function forkedRun(
  db: Db,
  facts: RunFacts & { fork: { parent: string } },
  { tick, setup, inputs, memories, proposals, lastBody }: Extent,
  texts: SetupTexts,
  spares: boolean,
): Promise<Opening> {
  const [run, { parent }, writer] = [facts.id, facts.fork, crypto.randomUUID()];
  const last = await lastIdsOf(db, parent);
  const copy = (table: string, columns: string, where: string, ...params: number[]): Statement =>
    statement(
      `insert into ${table} (run, ${columns}) select ?, ${columns} from ${table} where run = ? and ${where}`,
      run,
      parent,
      ...params,
    );
  const statements = [
    runRow(facts, writer),
    copy("setups", "id, tick, inputs, settings, files, tape, script", "id <= ?", setup),
    ...(await setupRows(run, { id: setup + 1, tick, inputs }, texts)),
    copy(
      "snapshots",
      "id, setup, tick, inputs, state",
      "setup <= ? and tick < ? and id <= ?",
      setup,
      tick,
      last.snapshots,
    ),
    copy("bodies", "id, name", "id <= ?", lastBody),
    copy("inputs", "id, tick, input", "id <= ?", inputs),
    copy("memories", MEMORY_COLUMNS, "id <= ?", memories),
    copy("proposals", PROPOSAL_COLUMNS, "id <= ?", proposals),
    copy("measures", "tick, name, value", "tick <= ? and closing = 0", setup > 0 ? tick : -1),
    copy("tracks", TRACK_COLUMNS, "tick <= ? and closing = 0", setup > 0 ? tick : -1),
    copy("tape", "id, tick, type, record, spare", "id <= ? and (tick < ? or 1 = ?)", last.tape, tick, Number(spares)),
    copy("vectors", "id, model, text, vector", "id <= ?", last.vectors),
    setAside(run, tick),
  ];
  return { run, writer, lastIds: { ...last, setups: setup + 1, inputs, memories, proposals }, statements, parent };
}
