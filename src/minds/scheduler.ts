// Asks minds and lands their answers, at tick boundaries only. core/mind/ says who is due and what an answer means, and
// this says when. It acts at a wake, a landing, a spoken line or a question, so the length of a stretch changes nothing.
import { z } from "zod";
import type { Timer } from "../clock.js";
import { messagesOf } from "../models/call.js";
import type { Ask, Landing, Result, Tape } from "../models/tape.js";
import { Begun, JobStep, Wanted } from "../protocol/mind-messages.js";
import { type Inspection, type Member, type Question, type Report, Verdict } from "../protocol/world-messages.js";
import { Brake } from "./brake.js";
import { Tally } from "./counts.js";
import type { LedgerEntry } from "./ledger.js";
import type { MemoryRow } from "./memory.js";
import { type Asking, type Calls, type Mind, modelMind, resultOf, type WatchedRun } from "./mind.js";
import { asDocument, textsToEmbed } from "./recall.js";
import { mismatch } from "./replay.js";
import type { Pending, SchedulerState } from "./saved.js";
import {
  Abandoned,
  type Answered,
  checkCast,
  CostLimitReached,
  MindFailed,
  type Passage,
  type Source,
  Stalled,
} from "./source.js";

/** What the minds tell those who listen to a run. */
export interface MindEvents {
  /** A request has been handed out. */
  ask: { tick: number; body: number; name: string; job: string };
  /** A model's line as far as it has been written. The seam has not judged it yet. */
  line: { body: number; name: string; to: number; words: string };
  /** A request failed, and its body keeps to its habit. No mind is asked before the tick `retryAt`. */
  fault: { tick: number; body: number; name: string; kind: string; message: string; retryAt: number };
  /** A body's mind gave no acceptable answer to a question, or passed, and the default was taken. */
  default: { tick: number; body: number; name: string };
  /** Something that the person running the world should know, such as why the asking has stopped. */
  notice: { tick: number; text: string };
}

/** The run, as the scheduler may use it. */
export interface ScheduledRun extends WatchedRun {
  readonly tick: number;
  readonly members: ReadonlyMap<number, Member>;
  readonly events: { isHeard(name: "notice"): boolean };
  readonly questions: readonly Question[];
  member(body: number): Member;
  inspect(): Promise<Inspection>;
  /** A body's whole stream, which is held from then on for as long as a mind needs it. */
  stream(body: number): Promise<readonly MemoryRow[]>;
  enter(entry: LedgerEntry): void;
  remember(row: Omit<MemoryRow, "id">): void;
  tell<Name extends keyof MindEvents>(name: Name, event: MindEvents[Name]): void;
}

interface Flight extends Pending, Passage {
  startedMs: number;
  unembedded: string[];
  outcome?: { answered: Answered } | { error: unknown };
  done: Promise<unknown>;
}

/** Stands in for a job while many of its body's rows lack vectors, so that the job itself cannot be late. */
const CATCH_UP = "catch-up";
const MOST_BACKOFF_WAKES = 8;

export class Scheduler {
  readonly tally: Tally;
  readonly brake: Brake;
  readonly #state: Pick<SchedulerState, "paused" | "stirred" | "holdUntil" | "failuresInARow">;
  readonly #hasPolicies: boolean;
  readonly #told = new Set<string>();
  #flights = new Map<number, Flight>();
  #owing: readonly number[] = [];
  /** In a replay, how many of the tape's askings and landings are past. */
  #played = 0;
  /** How many requests had been made before this began. A run that was mended began after its tick's were. */
  readonly #askedBefore: number;
  #isAbandoned = false;
  #stopWaiting: (() => void) | undefined;

  constructor(
    readonly run: ScheduledRun,
    readonly source: Source,
    readonly timer: Timer,
    saved: SchedulerState | undefined,
  ) {
    const { paused = false, stirred = true, holdUntil = 0, failuresInARow = 0 } = saved ?? {};
    this.#state = { paused, stirred, holdUntil, failuresInARow };
    this.tally = new Tally(saved?.counts, run.tick, source.thought);
    this.#askedBefore = this.tally.counts.requests;
    this.brake = new Brake(timer, run.world.seam.fresh_ticks, run.world.hz);
    if (saved?.brakeMs !== undefined && !source.tape) this.brake.engage(run.tick, saved.brakeMs);
    this.#hasPolicies = Object.values(source.minds).some(({ cadence }) => cadence === "tick");
    this.#played = source.tape?.timeline.filter(({ tick }) => tick < run.tick).length ?? 0;
    for (const mind of Object.values(source.minds)) mind.watch?.(run, source.models);
    source.listen?.((text) => {
      this.#notice(text);
      return run.events.isHeard("notice");
    });
  }

  get isPaused(): boolean {
    return this.#state.paused;
  }

  /** Whether a tape has run out. */
  get isOver(): boolean {
    return this.run.tick > (this.source.tape?.lastTick ?? Infinity);
  }

  get pending(): Pending[] {
    return [...this.#flights.values()].map(({ seq, tick, body, job, rows, mind, calls }) => ({
      seq,
      tick,
      body,
      job,
      rows,
      mind,
      calls,
    }));
  }

  /** Whether a mind of the host's own has been asked, and has yet to answer. */
  get isInsideMind(): boolean {
    return [...this.#flights.values()].some(({ mind, outcome }) => mind !== undefined && !outcome);
  }

  /** Why the run is no result of its minds', if it is not. */
  get unanswered(): string | undefined {
    return this.tally.whyUnanswered(this.source.tape ? undefined : this.run.tick);
  }

  /** What answers for a body, if anything does. */
  mindOf({ mind, has_persona, alive, player }: Member): Mind | undefined {
    if (!alive || player) return undefined;
    if (mind === undefined) return has_persona && this.source.models ? modelMind : undefined;
    return Object.hasOwn(this.source.minds, mind) ? this.source.minds[mind] : undefined;
  }

  /** Whether an answer that this body owes may still come. */
  willAnswer(body: number): boolean {
    const isAsking =
      !this.isOver && !this.isPaused && !this.brake.isOn && this.tally.affords(this.run.member(body).mind);
    return this.#owing.includes(body) && (isAsking || this.pending.some((each) => each.body === body));
  }

  /** Who would be asked now, if there were slots for all. Looking changes nothing. */
  async queue(): Promise<Wanted[]> {
    return this.isOver ? [] : this.#lua("due", z.array(Wanted), {});
  }

  async save(): Promise<SchedulerState> {
    const lua = await this.#lua("state", z.unknown());
    return {
      ...this.#state,
      counts: structuredClone(this.tally.counts),
      brakeMs: this.brake.flightMs,
      pending: this.pending,
      lua,
    };
  }

  /** Sets the world's Lua thinking, and asks again what was in flight, wherever its mind is still attached. */
  async attach(saved: SchedulerState | undefined): Promise<void> {
    const { models, roles, minds, thought } = this.source;
    const cadences = Object.fromEntries(Object.entries(minds).map(([name, { cadence }]) => [name, cadence]));
    const config = { seed: this.run.seed, thought, models: roles, has_models: models !== undefined, minds: cadences };
    this.#flights = new Map();
    const kept = await this.run.ask("attach_minds", [config, saved?.lua], z.array(z.int()));
    for (const pending of saved?.pending ?? []) if (kept.includes(pending.seq)) await this.#fly(pending, false);
  }

  /** The world's Lua is to be replaced, and what is in flight must not speak to the new one. `attach` asks again. */
  detach(): void {
    this.#flights = new Map(this.#flights);
  }

  pause(paused: boolean): void {
    this.#state.paused = paused;
    this.#state.stirred = true;
  }

  /** From now on, no answer is waited for. */
  abandon(): void {
    this.#isAbandoned = true;
    this.#stopWaiting?.();
  }

  takeIn({ tick, arrivals, events, minds }: Report): void {
    // A host with no minds of its own runs any world, with such bodies on their habits.
    if (Object.keys(this.source.minds).length > 0) for (const { mind } of arrivals) checkCast({ mind }, this.source);
    // Only speech to someone ends a stretch, so only that may stir the scheduler.
    if (events.some(({ speech }) => speech?.to !== undefined)) this.#state.stirred = true;
    if (!minds) return;
    this.#owing = minds.owing;
    this.tally.counts.drops = minds.drops;
    for (const body of minds.defaulted) this.run.tell("default", { tick, body, name: this.run.member(body).name });
  }

  /** How many ticks may pass before the scheduler needs a boundary. */
  ticksToBoundary(): number {
    const { tick } = this.run;
    const { tape, thought } = this.source;
    if (tape) return this.isOver ? Infinity : (tape.timeline[this.#played]?.tick ?? tape.lastTick + 1) - tick;
    if (this.#hasPolicies) return 1;
    let ticks = this.isPaused ? Infinity : thought.wake_ticks - (tick % thought.wake_ticks);
    for (const { landsAt } of this.#flights.values()) ticks = Math.min(ticks, (landsAt() ?? tick + 1) - tick);
    return ticks;
  }

  /** Called once for each boundary, before the tick runs. */
  async boundary(): Promise<void> {
    const { tape, thought } = this.source;
    if (tape) await this.#follow(tape);
    else {
      await this.#answerTheWorld();
      await this.#landDue();
    }
    const isWake = this.run.tick % thought.wake_ticks === 0;
    if (this.isPaused || !(isWake || this.#state.stirred)) return;
    this.#state.stirred = false;
    if (!tape) await this.#handOut(isWake);
  }

  /** Even while paused a question is put, since a habit that answered in a mind's place would pass for that mind. */
  async #answerTheWorld(): Promise<void> {
    for (let asksPolicies = this.#hasPolicies; asksPolicies || this.run.questions.length > 0; asksPolicies = false) {
      const wanted = await this.#lua("awaited", z.array(Wanted), this.isPaused);
      if (wanted.length === 0) return;
      let calls = 0;
      const unpaid = wanted.findIndex(
        (each) => !this.tally.affords(this.run.member(each.body).mind, (calls += each.calls)),
      );
      if (unpaid === 0) throw new Stalled(this.#waitingInVain(wanted[0]!.body, "the budget is spent"));
      for (const flight of await this.#ask(unpaid < 0 ? wanted : wanted.slice(0, unpaid), true))
        await this.#land(flight);
    }
  }

  /** Answers land in the order that they were asked for, whichever came back first. */
  async #landDue(): Promise<void> {
    for (const flight of this.#flights.values()) {
      const landsAt = flight.landsAt();
      if (landsAt === undefined ? flight.outcome : landsAt <= this.run.tick) await this.#land(flight);
    }
  }

  /** In lockstep all who are due are asked at once, so slots change only the wall time. Otherwise slots are rationed. */
  async #handOut(isWake: boolean): Promise<void> {
    const { run, tally, brake } = this;
    const { lockstep, thought } = this.source;
    if (brake.isOn && isWake && brake.tryRelease(run.tick)) this.#notice("the asking has started again");
    const most = lockstep ? undefined : (thought.in_flight ?? 1) - this.#flights.size;
    if ((most ?? 1) <= 0 || brake.isOn || run.tick < this.#state.holdUntil) return;
    if (!lockstep && this.source.isThrottled) return;
    if (tally.isSpent && (this.source.models || tally.counts.spenders))
      this.#noticeOnce("the budget is spent; from here no model is asked");
    // Between wakes only lines are asked for in lockstep, or a body would plan sooner among many than among few.
    const options = {
      most,
      lines_only: lockstep && !isWake,
      calls_left: tally.callsToHandOut(this.#flights.size, this.source.roles!.context_tokens),
      barred: tally.isSpent ? tally.counts.spenders : [],
    };
    const wanted = await this.#lua("due", z.array(Wanted), options);
    for (const each of lockstep ? [] : wanted)
      if (await this.#isBehind(each)) Object.assign(each, { job: CATCH_UP, calls: 0 });
    await this.#ask(wanted, false);
    if (lockstep) await this.#landDue();
  }

  async #isBehind({ body, uses_rows }: Wanted): Promise<boolean> {
    const { models, thought } = this.source;
    if (!uses_rows || !models?.embedding) return false;
    const lacking = textsToEmbed(await this.run.stream(body), thought).filter((text) => !this.source.knows!(text));
    return lacking.length > thought.catch_up_rows;
  }

  async #ask(wanted: Wanted[], isAwaited: boolean): Promise<Flight[]> {
    const first = this.tally.counts.requests;
    const asks = wanted.map(({ body, job }, i) => ({ seq: first + i, body, job }));
    const begun = asks.length > 0 ? await this.#lua("begin", z.array(Begun), asks) : [];
    const flights: Flight[] = [];
    for (const [i, ask] of asks.entries()) flights.push(await this.#start(ask, begun[i]!, isAwaited));
    return flights;
  }

  async #start(
    { seq, job }: Pick<Ask, "seq" | "job">,
    { body, mind, calls }: Begun,
    isAwaited: boolean,
  ): Promise<Flight> {
    this.tally.asked(seq, calls);
    const rows = this.#usesRows(mind) ? (await this.run.stream(body)).length : 0;
    return this.#fly({ seq, tick: this.run.tick, body, job, rows, mind, calls }, isAwaited);
  }

  #usesRows(mind = ""): boolean {
    return this.source.minds[mind]?.cadence !== "tick";
  }

  async #fly(pending: Pending, isAwaited: boolean): Promise<Flight> {
    const { run, source } = this;
    const { seq, tick, body, job, mind } = pending;
    const { name } = run.member(body);
    const stream = this.#usesRows(mind) ? await run.stream(body) : [];
    const flights = this.#flights;
    const unembedded: string[] = [];
    const think = async (given: Calls): Promise<Result> => {
      const embed: Calls["embed"] =
        given.embed &&
        (async (texts) => {
          const vectors = await given.embed!(texts);
          unembedded.push(...texts.filter((_, i) => vectors[i]!.length === 0));
          return vectors;
        });
      const asking: Asking = {
        tick,
        rows: stream.slice(0, pending.rows),
        settings: source.thought,
        models: source.models,
        world: run.world,
        calls: { ...given, embed },
        // After a reload, the same asking is made again of the new Lua.
        lua: (method, schema, ...args) =>
          flights === this.#flights ? this.#lua(method, schema, seq, ...args) : Promise.reject(new Abandoned()),
        inspect: () => run.inspect(),
        stream: (to, words) => run.tell("line", { body, name, to, words }),
      };
      if (job !== CATCH_UP) return (mind === undefined ? modelMind : source.minds[mind]!).think(asking);
      await embed?.(textsToEmbed(asking.rows, source.thought).map((text) => asDocument(source.models, text)));
      return {};
    };
    run.tell("ask", { tick, body, name, job });
    const passage = source.open({ seq, tick, id: body, body: name, job }, isAwaited, think);
    const done = passage.answer.then(
      (answered) => (flight.outcome = { answered }),
      (error: unknown) => (flight.outcome = { error }),
    );
    const flight: Flight = { ...pending, ...passage, startedMs: this.timer.nowMs(), unembedded, done };
    flights.set(seq, flight);
    // A replay that has left its tape stops at the asking, not at the landing.
    if (source.tape) await passage.answer;
    return flight;
  }

  /** Makes the askings and landings that a tape has for this tick. No job is chosen, and no prompt need be made. */
  async #follow(tape: Tape): Promise<void> {
    const { run } = this;
    for (let record; (record = tape.timeline[this.#played]) && record.tick <= run.tick; this.#played++) {
      const flight = this.#flights.get(record.seq);
      if (record.type === "landing" && flight) await this.#land(flight);
      if (record.type === "landing" || flight || record.seq < this.#askedBefore) continue;
      if (this.isPaused && record.job !== "turn") continue;
      const { seq, id, body, job } = record;
      const [begun] = await this.#lua("begin", z.array(Begun.nullish()), [
        { seq, body: id ?? body, job, is_format_1: id === undefined },
      ]);
      if (!begun) throw mismatch(tape, record, "there is no such body");
      if (this.source.compares && !begun.is_due) throw mismatch(tape, record, "that is not due here");
      await this.#start(record, begun, false);
    }
    const asked = run.questions.length > 0 ? await this.#lua("awaited", z.array(Wanted), true) : [];
    const unanswered = asked.find(({ body }) => this.mindOf(run.member(body))?.cadence === "due");
    if (unanswered && run.tick >= tape.lastTick)
      throw new Stalled(this.#waitingInVain(unanswered.body, "the tape has run out"));
    if (unanswered)
      throw mismatch(
        tape,
        { seq: 0, tick: run.tick, body: run.member(unanswered.body).name, job: "turn" },
        "the tape holds no answer",
      );
    if (!this.isOver) return;
    this.#flights.clear();
    this.#noticeOnce("the tape has run out; from here every body keeps to its habit");
  }

  /** Waits for the flight if it must, keeps its answer, and puts that through the seam. */
  async #land(flight: Flight): Promise<void> {
    if (!flight.outcome && !this.#isAbandoned)
      await new Promise<void>((resolve) => void flight.done.then((this.#stopWaiting = resolve) as () => void));
    const { run, tally } = this;
    const { seq, body, job, outcome } = flight;
    const { tick } = run;
    if (!outcome) throw new Abandoned("this run was closed while it waited for an answer");
    if ("error" in outcome) throw outcome.error;
    const { calls, failure, spent } = outcome.answered;
    // Going on by habit would make a result depend on what the cache held.
    if (failure?.kind === "cost") throw new CostLimitReached(`the run stops at tick ${tick}: ${failure.message}`);
    if (failure && flight.mustSucceed) throw new MindFailed(this.#waitingInVain(body, failure.message));
    const result = failure ? undefined : (outcome.answered.result ?? (await this.#migrated(seq, calls)));
    await this.source.land?.({ type: "landing", seq, tick, calls, failure, spent, result });
    const verdict = await this.#lua("land", Verdict.nullish(), seq, result);
    this.#flights.delete(seq);

    // A job may finish in fewer calls than it was allowed.
    if (flight.calls && result && !result.unreadable) tally.counts.calls -= flight.calls - calls.length;
    const isLate = !!result?.steps && tick - flight.tick > run.world.seam.fresh_ticks;
    const used = tally.landed(
      { ...outcome.answered, result },
      { mind: flight.mind, isCatchUp: job === CATCH_UP, isLate, verdict },
    );
    for (const text of flight.unembedded) {
      // The text is not quoted, since it could give a player a secret away.
      if (tally.lacksVector(text))
        this.#notice("the embedding server refuses one text, which will be recalled by recency and weight alone");
    }
    if (result && verdict) await this.#enter(flight, result, { ...verdict, ...used }, calls);
    if (tick > flight.tick) this.#pace(flight, failure !== undefined);
    if (!failure) return;
    const { kind, message } = failure;
    run.tell("fault", {
      tick,
      body,
      name: run.member(body).name,
      kind,
      message,
      retryAt: Math.max(tick, this.#state.holdUntil),
    });
  }

  async #migrated(seq: number, calls: Landing["calls"]): Promise<Result> {
    return resultOf((await this.#lua("migrated", JobStep, seq, calls)) as Extract<JobStep, { type: "result" }>);
  }

  async #enter(
    flight: Flight,
    result: Result,
    judged: Verdict & Pick<LedgerEntry, "model" | "tokensIn" | "tokensOut">,
    calls: Landing["calls"],
  ): Promise<void> {
    const { run } = this;
    const { body, mind } = flight;
    for (const { text, evidence } of judged.ok ? (result.statements ?? []) : []) {
      const cited = (await run.stream(body)).filter(({ id }) => evidence.includes(id));
      const about = [...new Set(cited.flatMap((row) => row.about))];
      const weight = this.source.thought.reflection_weight;
      run.remember({
        tick: run.tick,
        body,
        kind: "reflected",
        event: flight.job === "reflect" ? "reflection" : flight.job,
        text,
        weight,
        about,
        evidence: cited.map(({ id }) => id),
      });
    }
    const { steps, statements, data, unreadable, recalled, policy, decision } = result;
    const call = calls.at(-1);
    const thinking = calls.flatMap((each) => each.thinking || []).join("\n\n");
    const proposal = unreadable ? (call?.answer ?? "") : JSON.stringify(steps ?? statements ?? data);
    const prompt = mind === undefined ? call && messagesOf(call.prompt) : undefined;
    run.enter({
      ...judged,
      asked: flight.tick,
      body,
      kind: flight.job,
      proposal,
      prompt,
      recalled,
      ...(policy && { policy }),
      ...(decision && { decision }),
      ...(thinking && { thinking }),
    });
  }

  /** One failure costs only its own turn. More in a row mean that the server is in trouble, and the asking backs off. */
  #pace({ tick: asked, job, startedMs }: Flight, hasFailed: boolean): void {
    const { tick } = this.run;
    const state = this.#state;
    state.stirred = true;
    if (hasFailed)
      state.holdUntil = tick + this.source.thought.wake_ticks * Math.min(MOST_BACKOFF_WAKES, state.failuresInARow);
    state.failuresInARow = hasFailed ? state.failuresInARow + 1 : 0;
    const isTimed = !hasFailed && job !== CATCH_UP && !this.source.tape && !this.source.lockstep;
    const why = isTimed && this.brake.landed(tick, tick - asked, this.timer.nowMs() - startedMs);
    if (why) this.#notice(why);
  }

  /** A run that went on by habits or defaults here would report a result that no mind had chosen. */
  #waitingInVain(body: number, why: string): string {
    return `at tick ${this.run.tick} the world is waiting for ${this.run.member(body).name} to answer, and cannot go on: ${why}`;
  }

  #lua<T>(method: string, schema: z.ZodType<T>, ...args: unknown[]): Promise<T> {
    return this.run.ask("minds", [method, ...args], schema);
  }

  #notice(text: string): void {
    this.run.tell("notice", { tick: this.run.tick, text });
  }

  #noticeOnce(text: string): void {
    if (!this.#told.has(text)) this.#notice(text);
    this.#told.add(text);
  }
}
