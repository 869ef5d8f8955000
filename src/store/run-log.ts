import { MoonvaleError } from "../errors.js";
import { stableJson } from "../json.js";
import type { LedgerRow } from "../minds/ledger.js";
import type { MemoryRow } from "../minds/memory.js";
import type { TapeRecord } from "../models/tape.js";
import type { Tracked } from "../protocol/world-messages.js";
import { ConnectionLost, type Db, type SqlValue, type Statement } from "./database/db.js";
import { Archive, type Stored } from "./archive.js";
import { filesRows, type LastIds, type Opening, setupRows, type SetupTexts } from "./open-run.js";
import { MEMORY_COLUMNS, memoryValues, PROPOSAL_COLUMNS, proposalValues } from "./rows.js";
import { failure, insert, MOST_RECONNECTIONS, select, statement } from "./sql.js";
import { TRACK_COLUMNS, trackValues } from "./tracks.js";

// A run at the watched pace has many stretches with nothing to write; its tick is still brought up to date this often.
const QUIET_TICKS = 100;

export interface Standing {
  status: "open" | "stopped" | "ended" | "failed";
  outcome?: string | undefined;
  error?: string | undefined;
  summary?: { tick: number; digest?: string } | undefined;
}

/** Another process has resumed or removed the run, so this one may write no more. */
export class RunTaken extends MoonvaleError {
  override name = "RunTaken";
}

const SQL = {
  body: `${insert("bodies", "run, id, name")} on conflict do nothing`,
  input: insert("inputs", "run, id, tick, input"),
  memory: insert("memories", `run, ${MEMORY_COLUMNS}`),
  proposal: insert("proposals", `run, ${PROPOSAL_COLUMNS}`),
  measure: insert("measures", "run, tick, name, value"),
  closingMeasure: `${insert("measures", "run, tick, name, value, closing")} on conflict do nothing`,
  track: insert("tracks", `run, ${TRACK_COLUMNS}`),
  closingTrack: `${insert("tracks", `run, ${TRACK_COLUMNS}, closing`)} on conflict do nothing`,
  snapshot: insert("snapshots", "run, id, setup, tick, inputs, state"),
  dropSnapshot: "delete from snapshots where run = ? and id = ?",
  tape: insert("tape", "run, id, tick, type, record, spare"),
  vector: insert("vectors", "run, id, model, text, vector"),
  progress: `update runs set writer = ?, tick = ?, status = ?, digest = ?, outcome = ?, error = ?, summary = ?
    where id = ? and writer = ?`,
  // A batch cannot look at a result, so losing the run is made to break a constraint.
  fence: "insert into runs (id) select null where not exists (select 1 from runs where id = ? and writer = ?)",
};

/** Statements that are alike go side by side, where a port can join them. */
function grouped(statements: readonly Statement[]): Statement[] {
  const groups = new Map<string, Statement[]>();
  for (const each of statements) (groups.get(each.sql) ?? groups.set(each.sql, []).get(each.sql)!).push(each);
  return [...groups.values()].flat();
}

/**
 * Writes one run's rows as it goes. A row waits until `seal` says that its stretch is whole, and each commit is one
 * transaction, so the database holds whole stretches only. What minds answered need not wait.
 */
export class RunLog {
  /** What has been committed. */
  readonly archive: Archive;
  readonly #run: string;
  readonly #last: LastIds;
  #opening: Statement[];
  #writer: string;
  #unsealed: Statement[] = [];
  #sealed: Statement[] = [];
  /** What the database will have once the sealed rows are in it. */
  #whole: Stored;
  #committedTick = -Infinity;

  constructor(
    readonly db: Db,
    { run, writer, lastIds, statements, parent }: Opening,
  ) {
    [this.#run, this.#writer, this.#last, this.#opening] = [run, writer, { ...lastIds }, statements];
    this.#whole = { run, tick: 0, memories: lastIds.memories, proposals: lastIds.proposals };
    this.archive = new Archive(db, { ...this.#whole, run: parent ?? run });
  }

  get inputs(): number {
    return this.#last.inputs;
  }

  /** How many statements the next commit would hold. */
  get backlog(): number {
    return this.#sealed.length;
  }

  body(id: number, name: string): void {
    this.#add(this.#unsealed, SQL.body, id, name);
  }

  input(tick: number, input: object): void {
    this.#add(this.#unsealed, SQL.input, ++this.#last.inputs, tick, stableJson(input));
  }

  memory(row: MemoryRow): void {
    this.#last.memories = row.id;
    this.#add(this.#unsealed, SQL.memory, ...memoryValues(row));
  }

  proposal(row: LedgerRow): void {
    this.#last.proposals = row.id;
    this.#add(this.#unsealed, SQL.proposal, ...proposalValues(row));
  }

  measure(tick: number, name: string, value: number): void {
    this.#add(this.#unsealed, SQL.measure, tick, name, value);
  }

  /** Logs the last tick, unless it was sampled anyway. A resume or a fork drops such rows. */
  closingMeasure(tick: number, name: string, value: number): void {
    this.#add(this.#unsealed, SQL.closingMeasure, tick, name, value, 1);
  }

  tracks(tracked: Tracked): void {
    for (const values of trackValues(tracked)) this.#add(this.#unsealed, SQL.track, ...values);
  }

  /** As `closingMeasure`. */
  closingTracks(tracked: Tracked): void {
    for (const values of trackValues(tracked)) this.#add(this.#unsealed, SQL.closingTrack, ...values, 1);
  }

  /** Replaces the files of the setup in force. */
  async files(text: string): Promise<void> {
    this.#unsealed.push(...(await filesRows(this.#run, this.#last.setups, text)));
  }

  async setup(tick: number, texts: SetupTexts): Promise<void> {
    const from = { id: ++this.#last.setups, tick, inputs: this.#last.inputs };
    this.#unsealed.push(...(await setupRows(this.#run, from, texts)));
  }

  snapshot(tick: number, state: Uint8Array, replacesLast: boolean): void {
    const id = ++this.#last.snapshots;
    this.#add(this.#unsealed, SQL.snapshot, id, this.#last.setups, tick, this.#last.inputs, state);
    if (replacesLast) this.#add(this.#unsealed, SQL.dropSnapshot, id - 1);
  }

  tape(record: Extract<TapeRecord, { tick: number }>): void {
    this.#add(this.#sealed, SQL.tape, ++this.#last.tape, record.tick, record.type, JSON.stringify(record), 0);
  }

  vector(model: string, text: string, vector: Uint8Array): void {
    this.#add(this.#sealed, SQL.vector, ++this.#last.vectors, model, text, vector);
  }

  seal(tick: number): void {
    this.#whole = { run: this.#run, tick, memories: this.#last.memories, proposals: this.#last.proposals };
    for (const each of this.#unsealed.splice(0)) this.#sealed.push(each);
  }

  /** Without a `standing`, it is put off while there is little to tell. After a failure, the rows still wait. */
  async commit(standing?: Standing): Promise<void> {
    const whole = this.#whole;
    const { run, tick } = whole;
    const count = this.#sealed.length;
    if (count === 0 && !standing && tick - this.#committedTick < QUIET_TICKS) return;
    const writer = crypto.randomUUID();
    const { status = "open", outcome, error, summary } = standing ?? {};
    const state = [tick, status, summary?.digest, outcome, error, summary && JSON.stringify(summary)];
    await this.#writeOnce(writer, [
      ...this.#opening,
      statement(SQL.progress, writer, ...state, run, this.#writer),
      statement(SQL.fence, run, writer),
      ...grouped(this.#sealed),
    ]);
    [this.#opening, this.#writer, this.#committedTick] = [[], writer, tick];
    this.#sealed.splice(0, count);
    this.archive.stored = whole;
  }

  /** Every commit leaves a new `writer`, which tells afterwards whether one that lost its connection went through. */
  async #writeOnce(writer: string, statements: Statement[]): Promise<void> {
    for (let losses = 0; ; losses++) {
      try {
        await this.db.batch(statements);
        return;
      } catch (error) {
        const isLost = error instanceof ConnectionLost;
        if (error instanceof MoonvaleError && !isLost) throw error;
        const [held] = await select(this.db, "select writer from runs where id = ?", this.#run);
        if (held?.["writer"] === writer) return;
        if (held ? held["writer"] !== this.#writer : this.#committedTick >= 0)
          throw new RunTaken(`another process has ${held ? "resumed" : "removed"} run ${this.#run}, so it stops here`);
        if (!isLost || losses === MOST_RECONNECTIONS) throw failure(this.db, `write run ${this.#run} to`, error);
      }
    }
  }

  #add(list: Statement[], sql: string, ...params: SqlValue[]): void {
    list.push(statement(sql, this.#run, ...params));
  }
}
