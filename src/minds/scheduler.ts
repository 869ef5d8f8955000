// Hands out requests and lands their answers, at tick boundaries only. It acts at a wake, a landing or a spoken
// line and at no other tick, so the length of a stretch changes nothing.
import { z } from "zod";
import type { Member, Reading, WorldEvent } from "../lua/world-messages.js";
import type { Timer } from "../ports/clock.js";
import { ModelFault } from "../ports/models/server.js";
import { Agenda, AgendaState, type Turn } from "./agenda.js";
import { Brake } from "./brake.js";
import { type Request, type Result, textsToEmbed } from "./jobs/job.js";
import { addressFor, line } from "./jobs/line.js";
import { ownMind } from "./jobs/own-mind.js";
import { plan, plannable } from "./jobs/plan.js";
import { reflect } from "./jobs/reflect.js";
import { land } from "./landing.js";
import type { MemoryRow } from "./memory.js";
import type { Prompts } from "./prompts.js";
import type { Stage } from "./stage.js";
import type { Passage, Source } from "./tape/source.js";

const MOST_BACKOFF_WAKES = 8;

export const MindCounts = z.object({
  requests: z.int(),
  landings: z.int(),
  drops: z.int(),
  catchUps: z.int(),
  /** Calls on chat models, counted when they are handed out. */
  calls: z.int(),
  tokensIn: z.number(),
  tokensOut: z.number(),
  faults: z.array(z.tuple([z.string(), z.int()])),
});

export const SchedulerState = z.object({
  agenda: AgendaState,
  counts: MindCounts,
  embedded: z.array(z.string()),
  paused: z.boolean(),
  stirred: z.boolean(),
  holdUntil: z.int(),
  failuresInARow: z.int(),
});
export type SchedulerState = z.infer<typeof SchedulerState>;

/** A job, ready to run once its source has given it calls. */
interface Job {
  name: string;
  chatCalls: number;
  run(request: Request): Promise<Result | undefined>;
}

interface Flight {
  turn: Turn;
  reading: Reading;
  passage: Passage;
  startedMs: number;
  /** Texts that have a vector once this has landed well. */
  embeds: string[];
  /** A catch-up has no result. */
  outcome?: { result: Result | undefined } | { error: unknown };
  done: Promise<void>;
}

export class Scheduler {
  readonly #agenda: Agenda;
  readonly #brake: Brake;
  readonly #prompts: Prompts;
  readonly #timer: Timer;
  readonly #embedded: Set<string>;
  readonly #faults: Map<string, number>;
  readonly #state: Omit<SchedulerState, "agenda" | "embedded">;
  #flights: Flight[] = [];
  #finished = false;

  constructor(
    readonly stage: Stage,
    readonly source: Source,
    { timer, prompts, saved }: { timer: Timer; prompts: Prompts; saved: SchedulerState | undefined },
  ) {
    const { seam, hz } = stage.world;
    const counts = { requests: 0, landings: 0, drops: 0, catchUps: 0, calls: 0, tokensIn: 0, tokensOut: 0, faults: [] };
    this.#state = saved ?? { counts, paused: false, stirred: true, holdUntil: 0, failuresInARow: 0 };
    this.#agenda = new Agenda(source.thought, seam.fresh_ticks, saved?.agenda);
    this.#brake = new Brake(timer, seam.fresh_ticks, hz);
    this.#prompts = prompts;
    this.#timer = timer;
    this.#embedded = new Set(saved?.embedded);
    this.#faults = new Map(this.#state.counts.faults);
  }

  /** A request in flight is left out, and is asked again after a load. */
  get state(): SchedulerState {
    const { counts, stirred } = this.#state;
    const rest = { counts: { ...counts, faults: [...this.#faults] }, stirred: stirred || this.inFlight > 0 };
    return { ...this.#state, ...rest, agenda: this.#agenda.state, embedded: [...this.#embedded] };
  }

  get inFlight(): number {
    return this.#flights.length;
  }

  /** Whether an answer that this body owes may still come. */
  willAnswer(body: number): boolean {
    const isAsking = !this.#finished && !this.#state.paused && !this.#brake.on;
    return this.#agenda.owesAnswer(body) && (isAsking || this.#flights.some(({ turn }) => turn.body === body));
  }

  pause(paused: boolean): void {
    [this.#state.paused, this.#state.stirred] = [paused, true];
  }

  meet(member: Member): void {
    const { mind, has_persona, alive, player } = member;
    const isAttached =
      mind === undefined ? has_persona && this.source.models !== undefined : this.source.minds.includes(mind);
    this.#agenda.meet(member, isAttached && alive && !player);
  }

  witnessed(event: WorldEvent, rows: readonly MemoryRow[]): void {
    for (const row of rows) {
      this.#agenda.notice(row);
      if (this.#agenda.has(row.body)) this.source.expect(row.text);
    }
    if (!event.speech) return;
    this.#agenda.hear(event);
    this.#state.stirred = true;
  }

  /** The body's mailbox was replaced or emptied by something other than its mind. */
  overruled(body: number): void {
    this.#agenda.silenced(body);
  }

  /** How many ticks may pass before the scheduler needs a boundary. */
  ticksToBoundary(): number {
    const [{ tick }, wake] = [this.stage, this.source.thought.wake_ticks];
    const idle = this.#finished || this.#state.paused ? Infinity : wake - (tick % wake);
    const tape = this.#finished ? Infinity : this.source.lastTick + 1 - tick;
    return Math.min(idle, tape, ...this.#flights.map(({ passage }) => (passage.landsAt ?? tick + 1) - tick));
  }

  /** Called once for each boundary, before the tick runs. */
  async boundary(): Promise<void> {
    const { tick } = this.stage;
    if (tick > this.source.lastTick && !this.#finished) {
      this.#flights = [];
      this.#finish("the tape has run out");
    }
    for (const flight of this.#flights) {
      if (flight.passage.landsAt === undefined ? !flight.outcome : flight.passage.landsAt > tick) continue;
      await flight.done;
      this.#flights = this.#flights.filter((other) => other !== flight);
      await this.#land(flight);
      this.#state.stirred = true;
    }
    const isWake = tick % this.source.thought.wake_ticks === 0;
    if (this.#finished || this.#state.paused || !(isWake || this.#state.stirred)) return;
    this.#state.stirred = false;
    if (this.#brake.on && isWake && this.source.restarts(tick, this.#brake.paceAllows(tick))) {
      this.#brake.release();
      this.stage.tell("notice", { tick, text: "the asking has started again" });
    }
    this.#state.counts.drops += this.#agenda.expire(tick, this.#busy()).length;
    if (!this.#brake.on && tick >= this.#state.holdUntil) await this.#handOut();
  }

  #busy(): Set<number> {
    return new Set(this.#flights.map(({ turn }) => turn.body));
  }

  async #handOut(): Promise<void> {
    const { stage, source } = this;
    while (!this.#finished && this.#flights.length < (source.thought.in_flight ?? 1)) {
      const turn = this.#agenda.next(stage.tick, this.#busy());
      if (!turn) return;
      const reading = await stage.reading(turn.body);
      const job = this.#jobFor(turn, reading);
      if (job) await this.#launch(turn, reading, job);
      else this.#agenda.postpone(turn, stage.tick + 1);
    }
  }

  /** Gives nothing when the turn has no use now: no one to speak to, or nothing to choose from. */
  #jobFor(turn: Turn, reading: Reading): Job | undefined {
    const { mind, name } = this.stage.member(turn.body);
    const want = "want" in turn ? turn.want : undefined;
    if (mind !== undefined) return { name: turn.job, chatCalls: 0, run: (request) => ownMind(request, mind, want) };
    if (turn.job === "reflect") return { name: turn.job, chatCalls: 2, run: reflect };
    if (!want)
      return plannable({ reading, world: this.stage.world }).length > 0
        ? { name: turn.job, chatCalls: 1, run: plan }
        : undefined;
    const address = addressFor(reading, want);
    if (!address) return undefined;
    const onWords = (words: string): void =>
      this.stage.tell("line", { body: turn.body, name, to: address.listener.id, words });
    return { name: turn.job, chatCalls: 1, run: (request) => line(request, want, address, onWords) };
  }

  async #launch(turn: Turn, reading: Reading, wanted: Job): Promise<void> {
    const { stage, source } = this;
    const [{ tick, world }, { thought }, { counts }] = [stage, source, this.#state];
    const [{ name }, stream] = [stage.member(turn.body), [...stage.stream(turn.body)]];
    const embeds = wanted.chatCalls > 0 ? textsToEmbed({ stream, models: source.models!, thought }) : [];
    const isBehind = embeds.filter((text) => !this.#embedded.has(text)).length > thought.catch_up_rows;
    const job: Job = isBehind
      ? { name: "catch-up", chatCalls: 0, run: async ({ calls }) => void (await calls.embed(embeds)) }
      : wanted;

    const isSpent =
      counts.calls + wanted.chatCalls > (thought.max_calls ?? Infinity) ||
      counts.tokensIn + counts.tokensOut >= (thought.max_tokens ?? Infinity);
    if (isSpent) return this.#finish("the budget is spent");
    const passage = source.open({ seq: counts.requests, tick, body: name, job: job.name });

    counts.requests++;
    counts.calls += job.chatCalls;
    this.#agenda.handed(turn);
    stage.tell("ask", { tick, body: turn.body, name, job: job.name });
    const request = {
      tick,
      reading,
      stream,
      world,
      thought,
      calls: passage.calls,
      prompts: this.#prompts,
      models: source.models!,
    };
    const work = passage.landsAt === Infinity ? new Promise<never>(() => {}) : job.run(request);
    const done = work.then(
      (result) => void (flight.outcome = { result }),
      (error: unknown) => void (flight.outcome = { error }),
    );
    const flight: Flight = { turn, reading, passage, embeds, done, startedMs: this.#timer.nowMs() };
    this.#flights.push(flight);

    // A replay that has left its tape stops at the asking, not at the landing.
    if (source.replays && passage.landsAt !== Infinity) await done;
    if (flight.outcome && "error" in flight.outcome && !(flight.outcome.error instanceof ModelFault))
      throw flight.outcome.error;
  }

  #finish(why: string): void {
    this.#finished = true;
    this.stage.tell("notice", { tick: this.stage.tick, text: `${why}; from here every body keeps to its habit` });
  }

  #count(fault: string): void {
    this.#faults.set(fault, (this.#faults.get(fault) ?? 0) + 1);
  }

  async #land({ turn, reading, passage, outcome, embeds, startedMs }: Flight): Promise<void> {
    const { stage } = this;
    const [{ tick }, { counts }] = [stage, this.#state];
    passage.landed(tick);
    counts.landings++;
    if ("error" in outcome!) return this.#fail(turn, outcome.error);

    this.#state.failuresInARow = 0;
    for (const text of embeds) this.#embedded.add(text);
    const { result } = outcome!;
    if (!result) {
      counts.catchUps++;
      return this.#agenda.caughtUp(turn, tick);
    }
    counts.tokensIn += result.tokensIn;
    counts.tokensOut += result.tokensOut;
    if ("unreadable" in result) this.#count(result.unreadable);
    const verdict = await land(stage, turn, result, reading.grounding, this.source.thought.reflection_weight);
    const speaks =
      "steps" in result && stage.world.verbs.some(({ name, speech }) => speech && name === result.steps[0]?.["verb"]);
    this.#agenda.landed(turn, tick, verdict.ticks, speaks);

    const flightTicks = tick - reading.grounding.tick;
    if (flightTicks > stage.world.seam.fresh_ticks && turn.job !== "reflect") this.#count("late");
    const text = this.#brake.landed(tick, flightTicks, this.#timer.nowMs() - startedMs);
    if (text) stage.tell("notice", { tick, text });
  }

  /** One failure costs only its own turn. More in a row mean that the server is in trouble, and the asking backs off. */
  #fail(turn: Turn, error: unknown): void {
    if (!(error instanceof ModelFault)) throw error;
    const [{ tick }, wake] = [this.stage, this.source.thought.wake_ticks];
    this.#count(error.kind);
    this.#state.holdUntil = tick + wake * Math.min(MOST_BACKOFF_WAKES, this.#state.failuresInARow++);
    this.#agenda.postpone(turn, tick + 1);
    this.stage.tell("fault", {
      tick,
      body: turn.body,
      name: this.stage.member(turn.body).name,
      kind: error.kind,
      message: error.message,
    });
  }
}
