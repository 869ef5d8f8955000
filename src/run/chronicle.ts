import { z } from "zod";
import { hint, MoonvaleError } from "../errors.js";
import {
  type Grounding,
  Inspection,
  type Member,
  Observation,
  type Question,
  Reading,
  type Report,
  Verdict,
  type WorldDescription,
} from "../lua/world-messages.js";
import type { WorldVm } from "../lua/world-vm.js";
import type { LedgerEntry, LedgerRow } from "../minds/ledger.js";
import { Memory, type MemoryRow } from "../minds/memory.js";
import type { Scheduler } from "../minds/scheduler.js";
import type { MindEvents, Stage } from "../minds/stage.js";
import { isSameName } from "../names.js";
import type { RunLog } from "../store/run-log.js";
import { Emitter, type RunEvents } from "./events.js";
import type { Who } from "./inputs.js";

/** What a run knows: it takes in each report from the world, and passes it to memory, the log, the minds and listeners. */
export class Chronicle implements Stage {
  readonly memory = new Memory();
  readonly ledger: LedgerRow[] = [];
  readonly members = new Map<number, Member>();
  readonly events = new Emitter();
  scheduler: Scheduler | undefined;
  unprinted: string[] = [];
  questions: Question[] = [];
  tick = 0;
  outcome: string | undefined;

  constructor(
    public vm: WorldVm,
    public world: WorldDescription,
    readonly log: RunLog | undefined,
    readonly seed: number,
  ) {}

  takeIn(report: Report): void {
    [this.tick, this.outcome, this.questions] = [report.tick, report.outcome, report.questions ?? []];
    for (const member of report.arrivals) {
      if (!this.members.has(member.id)) this.log?.body(member.id, member.name);
      this.members.set(member.id, member);
      this.scheduler?.meet(member);
    }
    for (const event of report.events) {
      const rows = this.memory.witness(event);
      this.scheduler?.witnessed(event, rows);
      this.events.emit("event", event);
      for (const row of rows) this.#wrote(row);
    }
    for (const stumble of report.stumbles) {
      this.scheduler?.overruled(stumble.body);
      this.events.emit("stumble", stumble);
    }
    for (const { tick, values } of report.samples) {
      for (const [name, value] of Object.entries(values)) this.log?.measure(tick, name, value);
    }
    for (const line of [...this.unprinted.splice(0), ...report.printed]) this.events.emit("print", line);
  }

  async call<T>(method: string, args: unknown[], schema: z.ZodType<T>): Promise<T> {
    const { value, report } = await this.vm.call(method, args, schema);
    this.takeIn(report);
    return value;
  }

  /** The id of a body that the host knows of, however its name's case and accents are typed. */
  find(who: Who): number | undefined {
    if (typeof who === "number") return who;
    const members = [...this.members.values()];
    return (members.findLast(({ name }) => name === who) ?? members.findLast(({ name }) => isSameName(name, who)))?.id;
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

  member(body: number): Member {
    return this.members.get(body) ?? { id: body, name: `body ${body}`, alive: true, has_persona: false };
  }

  stream(body: number): readonly MemoryRow[] {
    return this.memory.stream(body);
  }

  reading(body: number): Promise<Reading> {
    return this.call("reading", [body], Reading);
  }

  observe(body: number): Promise<Observation> {
    return this.call("observe", [body], Observation);
  }

  inspect(): Promise<Inspection> {
    return this.call("inspect", [], Inspection);
  }

  hold(body: number): Promise<unknown> {
    return this.call("hold", [body], z.unknown());
  }

  judge(body: number, steps: unknown, grounding?: Grounding): Promise<Verdict> {
    return this.call("propose", [body, steps, grounding], Verdict);
  }

  async takeDefault(body: number): Promise<void> {
    await this.call("take_default", [body], z.unknown());
    this.events.emit("default", { tick: this.tick, body, name: this.member(body).name });
  }

  enter(entry: LedgerEntry & Partial<LedgerRow>): void {
    const row = { tick: this.tick, name: this.member(entry.body).name, ...entry, id: this.ledger.length + 1 };
    this.ledger.push(row);
    this.log?.proposal(row);
    this.events.emit("verdict", row);
  }

  remember(row: Omit<MemoryRow, "id">): void {
    this.#wrote(this.memory.write(row));
  }

  tell<Name extends keyof MindEvents>(name: Name, event: MindEvents[Name]): void {
    this.events.emit(name, event as RunEvents[Name]);
  }

  #wrote(row: MemoryRow): void {
    this.log?.memory(row);
    this.events.emit("row", row);
  }
}
