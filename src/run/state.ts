import { z } from "zod";
import { hint, MoonvaleError } from "../errors.js";
import {
  Inspection,
  type Member,
  type Patch,
  type Question,
  Reading,
  type Report,
  type Stumble,
  type WorldDescription,
} from "../protocol/world-messages.js";
import { stableJson } from "../json.js";
import type { WorldVm } from "../runtime/world-vm.js";
import type { LedgerEntry, LedgerRow } from "../minds/ledger.js";
import { type MemoryRow, rowsOf } from "../minds/memory.js";
import type { MindEvents, ScheduledRun, Scheduler } from "../minds/scheduler.js";
import { matching, oneNamed } from "../names.js";
import type { BodyName, RowQuery } from "../store/archive.js";
import type { RunLog } from "../store/run-log.js";
import { Emitter, type RunEvents } from "./events.js";
import type { Who } from "./inputs.js";
import type { Roster } from "./roster.js";
import type { Written } from "./written.js";

/** What a run knows: it takes in each report from the world, and passes it to memory, the log, the minds and listeners. */
export class RunState implements ScheduledRun {
  readonly events = new Emitter();
  scheduler: Scheduler | undefined;
  questions: Question[] = [];
  hasQueries = false;
  tick = 0;
  outcome: string | undefined;
  patch: Patch | undefined;
  /** The whole streams of the bodies that minds are asked for, and of no others. */
  readonly streams = new Map<number, MemoryRow[]>();
  readonly #unanswered = new Set<string>();

  constructor(
    public vm: WorldVm,
    public world: WorldDescription,
    readonly log: RunLog | undefined,
    readonly seed: number,
    readonly roster: Roster,
    readonly written: Written,
  ) {}

  get members(): ReadonlyMap<number, Member> {
    return this.roster.members;
  }

  takeIn(report: Report): void {
    [this.tick, this.outcome, this.questions] = [report.tick, report.outcome, report.questions ?? []];
    this.hasQueries = report.has_queries ?? false;
    for (const member of report.arrivals) {
      if (!this.members.has(member.id)) this.log?.body(member.id, member.name);
      // A newcomer has no rows, so none need be looked for.
      if (member.id > this.roster.lastBody && this.#needsStream(member)) this.streams.set(member.id, []);
      this.roster.meet(member);
    }
    this.scheduler?.takeIn(report);
    // Both lists are in the order of their ticks, and so is what listeners hear of them.
    let told = 0;
    const stumbleBefore = (tick: number): void => {
      while (told < report.stumbles.length && report.stumbles[told]!.tick < tick)
        this.#stumbled(report.stumbles[told++]!);
    };
    for (const event of report.events) {
      stumbleBefore(event.tick);
      const rows = rowsOf(event, this.written.counts.memories + 1);
      for (const row of rows) this.#keep(row);
      this.events.emit("event", event);
      for (const row of rows) this.events.emit("row", row);
    }
    stumbleBefore(Infinity);
    for (const { tick, values } of report.samples) {
      for (const [name, value] of Object.entries(values)) this.log?.measure(tick, name, value);
    }
    for (const tracked of report.tracks ?? []) this.log?.tracks(tracked);
    for (const [i, text] of report.printed.entries()) {
      this.events.emit("print", text);
      this.events.emit("note", { tick: report.printed_at?.[i] ?? this.tick, text });
    }
    for (const [name, hasDefaults] of Object.entries(report.unanswered ?? {})) {
      const text = `no game answers the query "${name}", so it ${hasDefaults ? "has its defaults" : "is dropped"}`;
      if (!this.#unanswered.has(name)) this.tell("notice", { tick: this.tick, text });
      this.#unanswered.add(name);
    }
  }

  /** Lets go of the rows and the bodies that no one needs now. Called after each stretch. */
  release(): void {
    const idle = [...this.streams.keys()].filter((body) => !this.#needsStream(this.member(body)));
    const pending = idle.length > 0 ? this.scheduler!.pending : [];
    for (const body of idle) if (!pending.some((each) => each.body === body)) this.streams.delete(body);
    const forgotten = this.roster.forget(({ id, player = false }) => player || this.streams.has(id));
    this.written.addNames(this.tick, forgotten);
    this.written.release();
  }

  async ask<T>(operation: string, args: unknown[], schema: z.ZodType<T>): Promise<T> {
    const { value, report } = await this.vm.ask(operation, args, schema);
    this.takeIn(report);
    return value;
  }

  /** Calls a method of core/world/run.lua. */
  call<T>(method: string, args: unknown[], schema: z.ZodType<T>): Promise<T> {
    return this.ask("call", [method, ...args], schema);
  }

  /** The id of a body that the host knows of, if there is one. A name that could mean several is refused. */
  find(who: Who): number | undefined {
    if (typeof who === "number") return who;
    return oneNamed(who, [...this.members.values()], ({ name }) => name)?.id;
  }

  idOf(who: Who): number {
    const id = this.find(who);
    if (id !== undefined) return id;
    throw new MoonvaleError(
      `there is no body "${who}". ${hint(
        String(who),
        [...this.members.values()].map(({ name }) => name),
      )}`,
    );
  }

  /** As `idOf`, but it also finds a body that died long ago. */
  async idOfAny(who: Who): Promise<number> {
    if (typeof who === "number") return who;
    const nameOf = ({ name }: BodyName): string => name;
    let found = matching<BodyName>(who, [...this.members.values()], nameOf);
    if (found[0]?.name !== who) {
      for await (const page of this.written.names(this.roster.lastBody))
        found = matching(who, [...found, ...page], nameOf);
    }
    found.sort((a, b) => a.id - b.id);
    return oneNamed(who, found, nameOf)?.id ?? this.idOf(who);
  }

  /** The bodies that are no longer members, or those of `ids` that are not. */
  async forgotten(ids?: readonly number[]): Promise<BodyName[]> {
    const wanted = ids && new Set(ids.filter((id) => !this.members.has(id)));
    if (wanted?.size === 0) return [];
    const found = new Map<number, BodyName>();
    for await (const page of this.written.names(this.roster.lastBody, wanted && [...wanted])) {
      for (const body of page) if (wanted?.has(body.id) ?? !this.members.has(body.id)) found.set(body.id, body);
    }
    return [...found.values()].sort((a, b) => a.id - b.id);
  }

  /** Gives a way to name each of these bodies, however long ago it died. */
  async namesOf(ids: readonly number[]): Promise<(body: number) => string> {
    const names = new Map(ids.map((id) => [id, this.member(id).name]));
    for (const { id, name } of await this.forgotten(ids)) names.set(id, name);
    return (body) => names.get(body) ?? this.member(body).name;
  }

  member(body: number): Member {
    return this.members.get(body) ?? { id: body, name: `body ${body}`, alive: true, has_persona: false };
  }

  /** The first that is asked for reads back, in the same pass, those of all others that a mind may be asked for. */
  async stream(body: number): Promise<readonly MemoryRow[]> {
    if (!this.streams.has(body)) {
      const minded = [...this.members.values()].filter((member) => this.#needsStream(member)).map(({ id }) => id);
      const bodies = [...new Set([body, ...minded])].filter((each) => !this.streams.has(each));
      const rows = await this.written.memories({ bodies });
      for (const each of bodies) this.streams.set(each, []);
      for (const row of rows) this.#hold(row);
    }
    return this.streams.get(body)!;
  }

  /** A whole stream that is held need not be read back. */
  async memories(query: RowQuery): Promise<MemoryRow[]> {
    const { bodies, after, before, latest } = query;
    const held = bodies?.length === 1 && (after ?? before ?? latest) === undefined && this.streams.get(bodies[0]!);
    return held ? [...held] : this.written.memories(query);
  }

  reading(body: number): Promise<Reading> {
    return this.call("reading", [body], Reading);
  }

  inspect(): Promise<Inspection> {
    return this.call("inspect", [], Inspection);
  }

  async takeDefault(body: number): Promise<void> {
    await this.call("take_default", [body], z.unknown());
    this.events.emit("default", { tick: this.tick, body, name: this.member(body).name });
  }

  enter(entry: LedgerEntry & Partial<LedgerRow>): void {
    const id = this.written.counts.proposals + 1;
    const row = { tick: this.tick, name: this.member(entry.body).name, ...entry, id };
    this.written.addProposal(row);
    this.log?.proposal(row);
    this.events.emit("verdict", row);
  }

  remember(fields: Omit<MemoryRow, "id">): void {
    const row = { id: this.written.counts.memories + 1, ...fields };
    this.#keep(row);
    this.events.emit("row", row);
  }

  tell<Name extends keyof MindEvents>(name: Name, event: MindEvents[Name]): void {
    this.events.emit(name, event as RunEvents[Name]);
  }

  #stumbled(stumble: Stumble): void {
    const { tick, body, check, why, clause, step } = stumble;
    if (step) {
      const verdict = { ok: false, check, step: 1, why, ...(clause !== undefined && { clause }) };
      const proposal = stableJson([step]);
      this.enter({ tick, asked: tick, body, kind: "step", tokensIn: 0, tokensOut: 0, proposal, ...verdict });
    }
    this.events.emit("stumble", stumble);
  }

  /** A policy goes by its observation alone. */
  #needsStream(member: Member): boolean {
    return this.scheduler?.isOver === false && this.scheduler.mindOf(member)?.cadence === "due";
  }

  #hold(row: MemoryRow): void {
    if (this.streams.get(row.body)?.push(row)) this.scheduler?.source.expect?.(row.text);
  }

  #keep(row: MemoryRow): void {
    this.written.addMemory(row);
    this.#hold(row);
    this.log?.memory(row);
  }
}
