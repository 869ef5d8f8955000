import { messageOf, MoonvaleError } from "../errors.js";
import { stableJson } from "../json.js";
import type { LedgerRow } from "../minds/ledger.js";
import type { MemoryRow } from "../minds/memory.js";
import type { Db, SqlValue, Statement } from "../ports/db.js";
import { migrate } from "./schema.js";

// A run at the watched pace has many stretches with nothing to write; its tick is still brought up to date this often.
const QUIET_TICKS = 100;

export interface RunFacts {
  id: string;
  world: string;
  seed: number;
  params: object;
  runtime: string;
  startedAt: string;
}

function insert(table: string, columns: string): string {
  return `insert into ${table} (${columns}) values (${columns.replace(/\w+/g, "?")})`;
}

const INSERT = {
  run: insert("runs", "id, world, seed, params, runtime, started_at, tick"),
  body: `${insert("bodies", "run, id, name")} on conflict do nothing`,
  input: insert("inputs", "run, id, tick, input"),
  memory: insert("memories", "run, id, tick, body, kind, event, text, weight, about, said_by, data, evidence"),
  measure: insert("measures", "run, tick, name, value"),
  proposal: insert(
    "proposals",
    "run, id, tick, asked, body, kind, model, tokens_in, tokens_out, verdict, failed, step, clause, why, proposal, prompt, recalled",
  ),
};

const optionalJson = (value: unknown): string | undefined => (value === undefined ? undefined : stableJson(value));

/** Writes one run's rows as it goes. Each flush is one transaction, so the database holds whole stretches only. */
export class RunLog {
  #waiting: Statement[] = [];
  #inputs = 0;
  #flushedTick = -Infinity;
  #migrated = false;

  constructor(
    readonly db: Db,
    readonly facts: RunFacts,
  ) {
    this.#add(INSERT.run, facts.world, facts.seed, stableJson(facts.params), facts.runtime, facts.startedAt, 0);
  }

  body(id: number, name: string): void {
    this.#add(INSERT.body, id, name);
  }

  input(tick: number, input: object): void {
    this.#add(INSERT.input, ++this.#inputs, tick, stableJson(input));
  }

  memory({ id, tick, body, kind, event, text, weight, about, saidBy, data, evidence }: MemoryRow): void {
    this.#add(
      INSERT.memory,
      id,
      tick,
      body,
      kind,
      event,
      text,
      weight,
      JSON.stringify(about),
      saidBy,
      optionalJson(data),
      optionalJson(evidence),
    );
  }

  proposal(row: LedgerRow): void {
    const asking = [row.id, row.tick, row.asked, row.body, row.kind, row.model, row.tokensIn, row.tokensOut];
    const verdict = [row.ok ? "accepted" : "refused", row.check, row.step, row.clause, row.why];
    this.#add(INSERT.proposal, ...asking, ...verdict, row.proposal, row.prompt, optionalJson(row.recalled));
  }

  measure(tick: number, name: string, value: number): void {
    this.#add(INSERT.measure, tick, name, value);
  }

  async flush(tick: number, ending?: { digest: string | undefined; outcome: string | undefined }): Promise<void> {
    if (this.#waiting.length === 0 && !ending && tick - this.#flushedTick < QUIET_TICKS) return;
    const progress = {
      sql: "update runs set tick = ?, digest = ?, outcome = ? where id = ?",
      params: [tick, ending?.digest, ending?.outcome, this.facts.id],
    };
    try {
      if (!this.#migrated) await migrate(this.db);
      await this.db.batch([...this.#waiting, progress]);
    } catch (error) {
      if (error instanceof MoonvaleError) throw error;
      throw new MoonvaleError(
        `cannot write the run to its database: ${messageOf(error)}. Mend that, or name another with --db`,
      );
    }
    [this.#waiting, this.#flushedTick, this.#migrated] = [[], tick, true];
  }

  #add(sql: string, ...params: SqlValue[]): void {
    this.#waiting.push({ sql, params: [this.facts.id, ...params] });
  }
}
