// Hands out requests and lands their answers, at tick boundaries only. It acts at a wake, a landing, a spoken
// line or a question and at no other tick, so the length of a stretch changes nothing.
import { z } from "zod";
import type { Member, Reading, WorldEvent } from "../protocol/world-messages.js";
import type { Timer } from "../clock.js";
import { Agenda, AgendaState, type Turn } from "./agenda.js";
import { Brake } from "./brake.js";
import { checkCast, isMinded } from "./casting.js";
import { MindCounts } from "./counts.js";
import { Dispatch, type Flight, type Job } from "./dispatch.js";
import { Errand } from "./errand.js";
import { textsToEmbed } from "./jobs/job.js";
import { addressFor, line } from "./jobs/line.js";
import { ownMind } from "./jobs/own-mind.js";
import { plan, plannable } from "./jobs/plan.js";
import { reflect } from "./jobs/reflect.js";
import type { MemoryRow } from "./memory.js";
import type { Prompts } from "./prompts.js";
import { hasPolicy, PolicyMemories, Reflexes } from "./reflexes.js";
import type { Stage } from "./stage.js";
import type { Source } from "./tape/source.js";
import { takeTurns } from "./turns.js";

const MOST_BACKOFF_WAKES = 8;

export const SchedulerState = z.object({
  agenda: AgendaState,
  counts: MindCounts,
  /** The texts whose vectors have landed. */
  embedded: z.array(z.string()),
  paused: z.boolean(),
  /** Whether something has happened that should not wait for the next wake. */
  stirred: z.boolean(),
  holdUntil: z.int(),
  failuresInARow: z.int(),
  brakeMs: z.number().optional(),
  errands: z.array(Errand),
  policies: PolicyMemories.optional(),
});
export type SchedulerState = z.infer<typeof SchedulerState>;

interface Flying extends Errand {
  flight: Flight;
  startedMs: number;
}

function catchUp(embeds: string[]): Job {
  return { name: "catch-up", chatCalls: 0, run: ({ calls }) => calls.embed(embeds).then(() => undefined) };
}

export class Scheduler {
  readonly #agenda: Agenda;
  readonly #brake: Brake;
  readonly #dispatch: Dispatch;
  readonly #reflexes: Reflexes;
  readonly #timer: Timer;
  readonly #embedded: Set<string>;
  readonly #state: Pick<SchedulerState, "paused" | "stirred" | "holdUntil" | "failuresInARow">;
  #errands: Flying[] = [];
  readonly #told = new Set<string>();

  constructor(
    readonly stage: Stage,
    readonly source: Source,
    { timer, prompts, saved }: { timer: Timer; prompts: Prompts; saved: SchedulerState | undefined },
  ) {
    const { seam, hz } = stage.world;
    this.#state = saved ?? { paused: false, stirred: true, holdUntil: 0, failuresInARow: 0 };
    this.#agenda = new Agenda(source.thought, seam.fresh_ticks, saved?.agenda);
    this.#brake = new Brake(timer, seam.fresh_ticks, hz);
    this.#dispatch = new Dispatch(stage, source, prompts, saved?.counts);
    this.#reflexes = new Reflexes(this.#dispatch, saved?.policies);
    this.#timer = timer;
    // A save holds no vectors, so its streams may have to catch up again.
    this.#embedded = new Set(saved?.embedded.filter((text) => source.knows(text)));
    if (saved?.brakeMs !== undefined) this.#brake.engage(stage.tick, saved.brakeMs);
  }

  get state(): SchedulerState {
    const parts = { agenda: this.#agenda.state, counts: this.#dispatch.counts, embedded: [...this.#embedded] };
    const errands = this.#errands.map(({ flight: _flight, startedMs: _startedMs, ...errand }) => errand);
    return { ...this.#state, ...parts, brakeMs: this.#brake.flightMs, errands, policies: this.#reflexes.state };
  }

  /** Asks again what was in flight when a state was saved, wherever its mind is still attached. */
  async takeUp(errands: readonly Errand[]): Promise<void> {
    for (const errand of errands) {
      const { asking, reading, mind, embeds, isBehind } = errand;
      const turn = this.#agenda.rejoined(errand.turn);
      const isAttached = mind === undefined ? this.source.models : this.source.minds.includes(mind);
      const job = isAttached && (isBehind ? catchUp(embeds) : this.#jobFor(turn, reading, mind));
      if (!job) continue;
      const startedMs = this.#timer.nowMs();
      this.#errands.push({ ...errand, turn, startedMs, flight: await this.#dispatch.fly(job, reading, asking) });
    }
  }

  get unanswered(): string | undefined {
    return this.#dispatch.unanswered;
  }

  get budgetSpent(): boolean {
    return !this.#dispatch.affords(1);
  }

  get inFlight(): number {
    return this.#errands.length;
  }

  /** Whether an answer that this body owes may still come. */
  willAnswer(body: number): boolean {
    const isAsking =
      !this.#isPastTape && !this.#state.paused && !this.#brake.on && !this.#unaffordable().includes(body);
    return this.#agenda.owesAnswer(body) && (isAsking || this.#busy().has(body));
  }

  pause(paused: boolean): void {
    [this.#state.paused, this.#state.stirred] = [paused, true];
  }

  abandon(): void {
    this.#dispatch.abandon();
  }

  meet(member: Member): void {
    // A host with no minds of its own runs any world, with such bodies on their habits.
    if (this.source.minds.length > 0) checkCast({ mind: member.mind }, this.source);
    this.#agenda.meet(member, isMinded(member, this.source) && !member.turns && !hasPolicy(member, this.source));
    this.#reflexes.meet(member);
  }

  witnessed(event: WorldEvent, rows: readonly MemoryRow[]): void {
    for (const row of rows) {
      this.#agenda.notice(row);
      if (this.#agenda.has(row.body)) this.source.expect(row.text);
    }
    if (!event.speech) return;
    const verb = this.stage.world.verbs.find(({ name }) => name === event.name);
    this.#agenda.hear(event, {
      byPlayer: this.stage.member(event.by!).player ?? false,
      isPrivate: verb?.private ?? false,
    });
    // Only speech to someone ends a stretch, so only that may stir the scheduler.
    if (event.speech.to !== undefined) this.#state.stirred = true;
  }

  /** The body's mailbox was replaced or emptied by something other than its mind. */
  overruled(body: number): void {
    this.#agenda.silenced(body);
  }

  /** How many ticks may pass before the scheduler needs a boundary. */
  ticksToBoundary(): number {
    const [{ tick }, wake] = [this.stage, this.source.thought.wake_ticks];
    if (this.source.policies.length > 0 && !this.#isPastTape) return 1;
    const toWake = this.#isPastTape || this.#state.paused ? Infinity : wake - (tick % wake);
    const toTapeEnd = this.#isPastTape ? Infinity : this.source.lastTick + 1 - tick;
    return Math.min(
      toWake,
      toTapeEnd,
      ...this.#errands.map(({ flight }) => (flight.passage.landsAt() ?? tick + 1) - tick),
    );
  }

  /** Called once for each boundary, before the tick runs. */
  async boundary(): Promise<void> {
    const { tick } = this.stage;
    await this.#reflexes.act(this.#state.paused);
    // Even while paused: a habit that answered in a mind's place would pass for that mind.
    await takeTurns(this.#dispatch);
    if (this.#isPastTape) {
      this.#errands = [];
      return this.#tellOnce("the tape has run out; from here every body keeps to its habit");
    }
    for (const errand of this.#errands) {
      const landsAt = errand.flight.passage.landsAt();
      if (landsAt === undefined ? errand.flight.outcome : landsAt <= tick) await this.#land(errand);
    }
    const isWake = tick % this.source.thought.wake_ticks === 0;
    if (this.#state.paused || !(isWake || this.#state.stirred)) return;
    this.#state.stirred = false;
    if (this.#brake.on && isWake && this.source.restarts(tick, this.#brake.paceAllows(tick))) {
      this.#brake.release();
      this.stage.tell("notice", { tick, text: "the asking has started again" });
    }
    this.#dispatch.counts.drops += this.#agenda.expire(tick, this.#busy());
    await this.#handOut();
  }

  get #isPastTape(): boolean {
    return this.stage.tick > this.source.lastTick;
  }

  #unaffordable(): number[] {
    if (this.#dispatch.affords(1)) return [];
    return this.#agenda.bodies().filter((body) => {
      const { mind } = this.stage.member(body);
      return mind === undefined || !this.#dispatch.affordsMind(mind);
    });
  }

  #busy(): Set<number> {
    return new Set(this.#errands.map(({ turn }) => turn.body));
  }

  async #handOut(): Promise<void> {
    const { stage, source } = this;
    while (this.inFlight < (source.thought.in_flight ?? 1) && stage.tick >= this.#state.holdUntil && !this.#brake.on) {
      const unaffordable = this.#unaffordable();
      if (unaffordable.length > 0) this.#tellOnce("the budget is spent; from here no model is asked");
      const turn = this.#agenda.next(stage.tick, new Set([...this.#busy(), ...unaffordable]));
      if (!turn) return;
      const reading = await stage.reading(turn.body);
      const { mind } = stage.member(turn.body);
      const wanted = this.#jobFor(turn, reading, mind);
      if (!wanted || !this.#dispatch.affords(wanted.chatCalls)) {
        this.#agenda.postpone(turn, stage.tick + 1);
        continue;
      }

      const embeds =
        wanted.chatCalls > 0 && this.#dispatch.prompts.hasMemories(turn.job)
          ? textsToEmbed({ stream: stage.stream(turn.body), models: source.models!, thought: source.thought })
          : [];
      const isBehind = embeds.filter((text) => !this.#embedded.has(text)).length > source.thought.catch_up_rows;
      this.#agenda.handed(turn);
      const startedMs = this.#timer.nowMs();
      const flight = await this.#dispatch.send(isBehind ? catchUp(embeds) : wanted, reading);
      this.#errands.push({ asking: flight.asking, turn, reading, mind, embeds, isBehind, startedMs, flight });
      if (flight.passage.landsAt() === stage.tick) await this.#land(this.#errands.at(-1)!);
    }
  }

  /** Gives nothing when the turn has no use now: no one to speak to, or nothing to choose from. */
  #jobFor(turn: Turn, reading: Reading, mind: string | undefined): Job | undefined {
    const { name } = this.stage.member(turn.body);
    const want = "want" in turn ? turn.want : undefined;
    if (mind !== undefined) {
      const heard = want?.to === undefined ? undefined : { text: want.heard, from: want.to };
      return { name: turn.job, chatCalls: 0, run: (request) => ownMind(request, mind, { heard }) };
    }
    if (turn.job === "reflect") return { name: turn.job, chatCalls: 2, run: reflect };
    if (!want)
      return plannable({ reading, world: this.stage.world, thought: this.source.thought }).length > 0
        ? { name: turn.job, chatCalls: 1, run: plan }
        : undefined;
    const address = addressFor(reading, want);
    if (!address) return undefined;
    const onWords = (words: string): void =>
      this.stage.tell("line", { body: turn.body, name, to: address.listener.id, words });
    return { name: turn.job, chatCalls: 1, run: (request) => line(request, want, address, onWords) };
  }

  #tellOnce(text: string): void {
    if (!this.#told.has(text)) this.stage.tell("notice", { tick: this.stage.tick, text });
    this.#told.add(text);
  }

  async #land(errand: Flying): Promise<void> {
    const [{ turn, flight, embeds, startedMs }, { tick, world }] = [errand, this.stage];
    const landed = await this.#dispatch.receive(flight);
    this.#errands = this.#errands.filter((other) => other !== errand);
    this.#state.stirred = true;
    if ("fault" in landed) {
      // One failure costs only its own turn. More in a row mean that the server is in trouble, and the asking backs off.
      this.#state.holdUntil =
        tick + this.source.thought.wake_ticks * Math.min(MOST_BACKOFF_WAKES, this.#state.failuresInARow++);
      return this.#agenda.postpone(turn, tick + 1);
    }

    this.#state.failuresInARow = 0;
    for (const text of embeds) this.#embedded.add(text);
    if ("caughtUp" in landed) return this.#agenda.caughtUp(turn, tick);
    const firstVerb = "steps" in landed.result ? landed.result.steps[0]?.["verb"] : undefined;
    this.#agenda.landed(
      turn,
      tick,
      landed.verdict.ticks,
      world.verbs.some(({ name, speech }) => speech && name === firstVerb),
    );
    const text = this.#brake.landed(tick, tick - flight.reading.grounding.tick, this.#timer.nowMs() - startedMs);
    if (text) this.stage.tell("notice", { tick, text });
  }
}
