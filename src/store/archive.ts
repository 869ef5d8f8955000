// Reads back the rows that a run has written, a page at a time, so that the run need not hold them.
import { MoonvaleError } from "../errors.js";
import type { Check } from "../protocol/world-messages.js";
import type { LedgerRow } from "../minds/ledger.js";
import type { MemoryRow } from "../minds/memory.js";
import type { Db } from "./database/db.js";
import { MEMORY_COLUMNS, memoryReader, PROPOSAL_FIELDS, proposalOf } from "./rows.js";
import { labelOf, select } from "./sql.js";

/** What the port makes of a page this small is garbage before the collector would have to copy it. */
const PAGE_ROWS = 1000;
const MOST_CACHED_ROWS = 100_000;

/** Which rows are wanted. They come oldest first. */
export interface RowQuery {
  /** Only the rows of these bodies. */
  bodies?: readonly number[] | undefined;
  /** Only ids above this. */
  after?: number | undefined;
  /** Only ids below this. */
  before?: number | undefined;
  /** Of the rows that fit, only the last so many. */
  latest?: number | undefined;
}

export interface ProposalQuery extends RowQuery {
  /** Only those that were accepted, or only those that were refused. */
  ok?: boolean | undefined;
}

/** How much of a run the database has, and under which id. Until its first commit, a fork's rows are its parent's. */
export interface Stored {
  run: string;
  tick: number;
  memories: number;
  proposals: number;
}

export interface BodyName {
  id: number;
  name: string;
}

/** Ids are whole numbers, and may be more than a statement can bind. */
const among = (column: string, ids: readonly number[] | undefined): string =>
  ids ? `and ${column} in (${ids.map(Number).join(", ") || "null"})` : "";

/** The stored part of one run. A stored row never changes, so the run may go on while it is read. */
export class Archive {
  /**
   * The streams that were last read, each with the id up to which it is whole. Finding one means a pass over the
   * run's rows, and a page that shows a body asks again and again, as does a review at each seek.
   */
  readonly #streams = new Map<number, { rows: MemoryRow[]; through: number }>();

  constructor(
    readonly db: Db,
    public stored: Stored,
  ) {}

  async memories(query: RowQuery): Promise<MemoryRow[]> {
    const { bodies, after = 0, before = Infinity, latest } = query;
    if (!bodies || after > 0 || latest !== undefined) return this.#memories(query);
    const streams = await this.#streamsOf([...new Set(bodies)], Math.min(before - 1, this.stored.memories));
    return streams.flatMap((rows) => rows.filter(({ id }) => id < before)).sort((a, b) => a.id - b.id);
  }

  proposals({ ok, ...query }: ProposalQuery): Promise<LedgerRow[]> {
    const verdict = ok === undefined ? "" : `and verdict = '${ok ? "accepted" : "refused"}'`;
    return this.#rows(`select ${PROPOSAL_FIELDS} from proposals`, verdict, query, proposalOf);
  }

  /** The first `count` proposals, counted by the check that refused them, in the order that each first did. */
  verdicts(count: number): Promise<{ check?: Check; count: number }[]> {
    const sql = `select failed as "check", count(*) as count from proposals where run = ? and id <= ?
      group by failed order by min(id)`;
    return this.#select(sql, count);
  }

  /** The bodies for which a mind made any of the first `count` proposals. */
  async served(count: number): Promise<number[]> {
    const sql = "select distinct body from proposals where run = ? and id <= ? and kind not in ('direct', 'step')";
    return (await this.#select<{ body: number }>(sql, count)).map(({ body }) => body);
  }

  /** The names of the bodies up to `lastBody`, or of those among them that are in `ids`. */
  async *names(lastBody: number, ids?: readonly number[]): AsyncGenerator<BodyName[]> {
    const sql = `select id, name from bodies where run = ? and id > ? and id <= ? ${among("id", ids)}
      order by id limit ${PAGE_ROWS}`;
    for (let after = 0; ;) {
      const page = await this.#select<BodyName>(sql, after, lastBody);
      yield page;
      if (page.length < PAGE_ROWS) return;
      after = page.at(-1)!.id;
    }
  }

  #memories(query: RowQuery): Promise<MemoryRow[]> {
    return this.#rows(`select ${MEMORY_COLUMNS} from memories`, "", query, memoryReader());
  }

  async #streamsOf(bodies: number[], through: number): Promise<MemoryRow[][]> {
    const streams = new Map(bodies.map((body) => [body, this.#streams.get(body) ?? { rows: [], through: 0 }]));
    const behind = bodies.filter((body) => streams.get(body)!.through < through);
    const after = behind.reduce((least, body) => Math.min(least, streams.get(body)!.through), through);
    for (const row of behind.length > 0 ? await this.#memories({ bodies: behind, after, before: through + 1 }) : []) {
      const stream = streams.get(row.body)!;
      if (row.id > stream.through) stream.rows.push(row);
    }
    for (const [body, stream] of streams) {
      stream.through = Math.max(stream.through, through);
      this.#streams.delete(body);
      this.#streams.set(body, stream);
    }
    let size = 0;
    for (const [body, { rows }] of [...this.#streams].reverse())
      if ((size += 1 + rows.length) > MOST_CACHED_ROWS) this.#streams.delete(body);
    return [...streams.values()].map(({ rows }) => rows);
  }

  async #rows<Columns, Row extends { id: number }>(
    from: string,
    filter: string,
    { bodies, after = 0, before = Number.MAX_SAFE_INTEGER, latest }: RowQuery,
    rowOf: (columns: Columns) => Row,
  ): Promise<Row[]> {
    const isBackwards = latest !== undefined;
    const sql = `${from} where run = ? and id > ? and id < ? ${among("body", bodies)} ${filter}
      order by id ${isBackwards ? "desc" : "asc"} limit ?`;
    const rows: Row[] = [];
    for (;;) {
      const limit = Math.min(PAGE_ROWS, (latest ?? Infinity) - rows.length);
      const page = await this.#select<Columns>(sql, after, before, limit);
      for (const columns of page) rows.push(rowOf(columns));
      if (page.length < limit || rows.length === latest) return isBackwards ? rows.reverse() : rows;
      if (isBackwards) before = rows.at(-1)!.id;
      else after = rows.at(-1)!.id;
    }
  }

  /** The rows of a run that has been removed must not pass for no rows. */
  async #select<T>(sql: string, ...params: number[]): Promise<T[]> {
    const { run } = this.stored;
    const rows = await select<T>(this.db, sql, run, ...params);
    if ((await select(this.db, "select id from runs where id = ?", run)).length > 0) return rows;
    throw new MoonvaleError(`run ${run} has been removed from ${labelOf(this.db)}, and its rows with it`);
  }
}

/** All that the database has of a run by now. */
export async function storedOf(db: Db, run: string): Promise<Stored> {
  const last = (table: string): string => `(select coalesce(max(id), 0) from ${table} where run = r.id) as ${table}`;
  const sql = `select tick, ${last("memories")}, ${last("proposals")} from runs r where id = ?`;
  const [found] = await select<Omit<Stored, "run">>(db, sql, run);
  return { run, tick: 0, memories: 0, proposals: 0, ...found };
}
