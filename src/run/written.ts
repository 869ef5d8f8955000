// All that a run has written. Only the latest of it is held, and the rest is read from the archive when it is wanted.
// A run that is kept nowhere has no archive, and so holds it all.
import type { Check } from "../protocol/world-messages.js";
import type { LedgerRow } from "../minds/ledger.js";
import type { MemoryRow } from "../minds/memory.js";
import type { Archive, BodyName, ProposalQuery, RowQuery } from "../store/archive.js";

/** Someone looking on asks for the latest rows at every frame, so this many stay though the archive has them. */
export const RECENT_ROWS = 2000;
const PAGE_ROWS = 5000;

export interface Verdicts {
  accepted: number;
  refused: Partial<Record<Check, number>>;
}

/** The latest rows of a table whose ids count up from 1. */
class Tail<Row extends { id: number; body: number }> {
  rows: Row[] = [];

  constructor(public count: number) {}

  /** How many rows came before those that are held. */
  get earlier(): number {
    return this.count - this.rows.length;
  }

  /** A run that is played again writes rows that are stored already, and need not hold them. */
  add(row: Row, stored = 0): void {
    if (row.id > stored || this.rows.length > 0) this.rows.push(row);
    this.count++;
  }

  release(stored: number): void {
    const spare = Math.min(stored - this.earlier, this.rows.length - RECENT_ROWS);
    if (spare >= RECENT_ROWS) this.rows = this.rows.slice(spare);
  }

  /** What is held is taken before any wait, so a run that goes on meanwhile cannot leave a gap. */
  async select(query: RowQuery, fits: (row: Row) => boolean, readEarlier: (query: RowQuery) => Promise<Row[]>) {
    const { after = 0, before = Infinity, latest } = query;
    const { earlier } = this;
    const bodies = query.bodies && new Set(query.bodies);
    const held = this.rows
      .slice(Math.max(0, after - earlier), Math.max(0, before - 1 - earlier))
      .filter((row) => (bodies?.has(row.body) ?? true) && fits(row));
    if (latest !== undefined && held.length >= latest) return held.slice(held.length - latest);
    if (after >= earlier) return held;
    const rest = { ...query, before: Math.min(before, earlier + 1), latest: latest && latest - held.length };
    return (await readEarlier(rest)).concat(held);
  }
}

export class Written {
  readonly #memories: Tail<MemoryRow>;
  readonly #proposals: Tail<LedgerRow>;
  /** The names of forgotten bodies, until the archive has passed the tick at which they were forgotten. */
  #names: { tick: number; bodies: BodyName[] }[] = [];
  /** The proposals that it began with are counted only if someone asks. */
  readonly #inherited: { count: number; verdicts?: Awaited<ReturnType<Archive["verdicts"]>> };
  readonly #verdicts = new Map<Check | undefined, number>();

  /** It begins with the first so many rows of the archive. */
  constructor(
    readonly archive: Archive | undefined,
    { memories, proposals } = { memories: 0, proposals: 0 },
  ) {
    this.#memories = new Tail(memories);
    this.#proposals = new Tail(proposals);
    this.#inherited = { count: proposals };
  }

  get counts(): { memories: number; proposals: number } {
    return { memories: this.#memories.count, proposals: this.#proposals.count };
  }

  addMemory(row: MemoryRow): void {
    this.#memories.add(row, this.archive?.stored.memories);
  }

  addProposal(row: LedgerRow): void {
    this.#proposals.add(row, this.archive?.stored.proposals);
    this.#verdicts.set(row.check, (this.#verdicts.get(row.check) ?? 0) + 1);
  }

  addNames(tick: number, bodies: BodyName[]): void {
    if (bodies.length > 0) this.#names.push({ tick, bodies });
  }

  /** Lets go of what the archive has by now. */
  release(): void {
    if (!this.archive) return;
    const { stored } = this.archive;
    this.#memories.release(stored.memories);
    this.#proposals.release(stored.proposals);
    this.#names = this.#names.filter(({ tick }) => tick >= stored.tick);
  }

  memories(query: RowQuery = {}): Promise<MemoryRow[]> {
    return this.#memories.select(
      query,
      () => true,
      (rest) => this.archive!.memories(rest),
    );
  }

  /** Every memory, for a reader that need not hold them all. */
  async *memoryPages(): AsyncGenerator<MemoryRow[]> {
    for (let after = 0; after < this.#memories.count; after += PAGE_ROWS)
      yield await this.memories({ after, before: after + PAGE_ROWS + 1 });
  }

  proposals({ ok, ...query }: ProposalQuery = {}): Promise<LedgerRow[]> {
    return this.#proposals.select(
      query,
      (row) => ok === undefined || row.ok === ok,
      (rest) => this.archive!.proposals({ ...rest, ok }),
    );
  }

  async verdicts(): Promise<Verdicts> {
    const inherited = this.#inherited;
    inherited.verdicts ??= inherited.count > 0 ? await this.archive!.verdicts(inherited.count) : [];
    const verdicts: Verdicts = { accepted: 0, refused: {} };
    const since = [...this.#verdicts].map(([check, count]) => ({ check, count }));
    for (const { check, count } of [...inherited.verdicts, ...since]) {
      if (check) verdicts.refused[check] = (verdicts.refused[check] ?? 0) + count;
      else verdicts.accepted += count;
    }
    return verdicts;
  }

  /** How many bodies have had an answer judged. */
  async served(): Promise<number> {
    const { rows, earlier } = this.#proposals;
    const lately = rows.filter(({ kind }) => kind !== "direct" && kind !== "step").map(({ body }) => body);
    return new Set(lately.concat(earlier > 0 ? await this.archive!.served(earlier) : [])).size;
  }

  /** Pages in which every forgotten body up to `lastBody` is found, or every one of `ids`. Others may be there too. */
  async *names(lastBody: number, ids?: readonly number[]): AsyncGenerator<BodyName[]> {
    yield this.#names.flatMap(({ bodies }) => bodies);
    if (this.archive) yield* this.archive.names(lastBody, ids);
  }
}
