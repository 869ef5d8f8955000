// Sends requests out and takes their outcomes in, keeping the counts. Who is asked, and when, is decided elsewhere.
import { MoonvaleError } from "../errors.js";
import type { Check, Reading, Verdict } from "../protocol/world-messages.js";
import { ModelFault } from "../models/server.js";
import { countAnswer, type MindCounts, noCounts, whyNoneUsable, whyOneUseless } from "./counts.js";
import type { Errand } from "./errand.js";
import type { Calls, Request, Result } from "./jobs/job.js";
import { land } from "./landing.js";
import type { LedgerRow } from "./ledger.js";
import type { Prompts } from "./prompts.js";
import type { Stage } from "./stage.js";
import type { Spent } from "../models/tape.js";
import type { Passage, Source } from "./tape/source.js";

/** The checks that an answer fails by its form or its timing, before the world has weighed what it chose. */
const UNUSABLE: ReadonlySet<Check | undefined> = new Set(["shape", "vocabulary", "freshness"] as const);

export interface Job {
  name: Exclude<LedgerRow["kind"], "direct"> | "catch-up";
  chatCalls: number;
  /** A catch-up has no result. */
  run(request: Request): Promise<Result | undefined>;
}

/** What has been seen of a request's calls. */
interface Notes {
  /** The chat model, or the user's mind, that was called. */
  model?: string;
  isEstimated: boolean;
  unembedded: string[];
}

export interface Flight {
  asking: Errand["asking"];
  job: Job;
  reading: Reading;
  passage: Passage;
  notes: Notes;
  outcome?: { result: Result | undefined } | { error: unknown };
  done: Promise<void>;
}

export type Landed = { fault: ModelFault } | { caughtUp: true } | { verdict: Verdict; result: Result };

/** The run was closed while the world waited for an answer. */
export class Abandoned extends MoonvaleError {}

/** The world was waiting for an answer that could not be had. It stands whole, between two ticks. */
export class Stalled extends MoonvaleError {}

/** The call for an answer that the world was waiting for has failed. A resume asks for it again. */
export class MindFailed extends Stalled {
  override name = "MindFailed";
}

/** A run that went on by habits or defaults here would report a result that no mind had chosen. */
export function waitingInVain(stage: Stage, body: number, why: string): string {
  return `at tick ${stage.tick} the world is waiting for ${stage.member(body).name} to answer, and cannot go on: ${why}`;
}

function noting(calls: Calls, notes: Notes): Calls {
  return {
    ...calls,
    async chat(call, onText) {
      notes.model = call.model;
      const answer = await calls.chat(call, onText);
      if (answer.estimated) notes.isEstimated = true;
      return answer;
    },
    mind(name, request) {
      notes.model = name;
      return calls.mind(name, request);
    },
    async embed(texts) {
      const vectors = await calls.embed(texts);
      notes.unembedded.push(...texts.filter((_, i) => vectors[i]!.length === 0));
      return vectors;
    },
  };
}

export class Dispatch {
  readonly counts: MindCounts;
  readonly #atStart: { tick: number; counts: MindCounts };
  #isAbandoned = false;
  #stopWaiting: (() => void) | undefined;

  constructor(
    readonly stage: Stage,
    readonly source: Source,
    readonly prompts: Prompts,
    saved: MindCounts | undefined,
  ) {
    this.counts = saved ?? noCounts();
    this.#atStart = { tick: stage.tick, counts: structuredClone(this.counts) };
  }

  /** Why the run is no result of its minds', if it is not: as a whole, or since it was resumed, loaded or forked. */
  get unanswered(): string | undefined {
    const { counts } = this;
    const start = this.#atStart;
    const inAll = whyNoneUsable(counts);
    if (inAll) return `no mind gave a usable answer: ${inAll}`;
    const lately = whyNoneUsable(counts, start.counts);
    if (lately) return `no mind gave a usable answer after tick ${start.tick}: ${lately}`;
    const useless = whyOneUseless(counts.byModel);
    if (useless) return useless;
    const uselessLately = whyOneUseless(counts.byModel, start.counts.byModel);
    if (uselessLately) return `after tick ${start.tick}, ${uselessLately}`;
    if (this.source.replays || counts.requests === counts.catchUps || counts.landings > counts.catchUps)
      return undefined;
    return `minds were asked, and no answer had landed by tick ${this.stage.tick}. Run for longer or, if the world outruns them, use --hz or --lockstep`;
  }

  affords(chatCalls: number): boolean {
    const [{ calls, tokensIn, tokensOut }, { max_calls, max_tokens }] = [this.counts, this.source.thought];
    return (
      chatCalls === 0 ||
      (calls + chatCalls <= (max_calls ?? Infinity) && tokensIn + tokensOut < (max_tokens ?? Infinity))
    );
  }

  /** Whether the budget lets a mind of the user's own be asked. */
  affordsMind(mind: string | undefined): boolean {
    return mind === undefined || !this.counts.spenders?.includes(mind) || this.affords(1);
  }

  /** From now on, no answer is waited for. */
  abandon(): void {
    this.#isAbandoned = true;
    this.#stopWaiting?.();
  }

  send(job: Job, reading: Reading): Promise<Flight> {
    const { stage, counts } = this;
    counts.calls += job.chatCalls;
    return this.fly(job, reading, { seq: counts.requests++, tick: stage.tick, rows: stage.stream(reading.id).length });
  }

  /** Makes a request that has been counted already. */
  async fly(job: Job, reading: Reading, asking: Flight["asking"]): Promise<Flight> {
    const [{ stage, source, prompts }, { seq, tick, rows }] = [this, asking];
    const [{ seed, world }, { name }] = [stage, stage.member(reading.id)];
    const stream = stage.stream(reading.id).slice(0, rows);
    const passage = source.open({ seq, tick, body: name, job: job.name });
    stage.tell("ask", { tick, body: reading.id, name, job: job.name });

    const notes: Notes = { isEstimated: false, unembedded: [] };
    const request = {
      seed,
      tick,
      reading,
      stream,
      world,
      prompts,
      calls: noting(passage.calls, notes),
      thought: source.thought,
      models: source.models!,
    };
    const neverLands = passage.landsAt() === Infinity;
    const done = (neverLands ? new Promise<never>(() => {}) : job.run(request)).then(
      (result) => void (flight.outcome = { result }),
      (error: unknown) => void (flight.outcome = { error }),
    );
    const flight: Flight = { asking, job, reading, passage, notes, done };

    // A replay that has left its tape stops at the asking, not at the landing.
    if (source.replays && !neverLands) await done;
    if (flight.outcome && "error" in flight.outcome && !(flight.outcome.error instanceof ModelFault))
      throw flight.outcome.error;
    return flight;
  }

  /** Waits for the flight if it must, and puts its answer through the seam. */
  async receive(flight: Flight): Promise<Landed> {
    if (!flight.outcome && !this.#isAbandoned)
      await new Promise<void>((resolve) => void flight.done.then((this.#stopWaiting = resolve)));
    const [{ stage, counts }, { job, reading, passage, notes, outcome }] = [this, flight];
    if (!outcome) throw new Abandoned("this run was closed while it waited for an answer");
    const [{ tick }, body] = [stage, reading.id];
    if ("error" in outcome && outcome.error instanceof ModelFault && passage.mustSucceed)
      throw new MindFailed(waitingInVain(stage, body, outcome.error.message));
    const spent = passage.spent();
    await passage.landed(tick);
    counts.landings++;
    if (spent) this.#charge(spent);
    if (notes.isEstimated || spent?.estimated) counts.estimated++;
    for (const text of notes.unembedded) this.#countUnembedded(text);
    if ("error" in outcome) {
      const fault = outcome.error;
      if (!(fault instanceof ModelFault)) throw fault;
      this.#count(fault.kind);
      countAnswer(counts, notes.model, fault.message);
      stage.tell("fault", { tick, body, name: stage.member(body).name, kind: fault.kind, message: fault.message });
      return { fault };
    }

    const { result } = outcome;
    if (!result || job.name === "catch-up") {
      if (job.name === "catch-up") counts.catchUps++;
      return { caughtUp: true };
    }
    counts.tokensIn += result.tokensIn;
    counts.tokensOut += result.tokensOut;
    if ("unreadable" in result) this.#count(result.unreadable);
    if (job.name !== "reflect" && tick - reading.grounding.tick > stage.world.seam.fresh_ticks) this.#count("late");
    const verdict = await land(
      stage,
      { body, job: job.name },
      spent ? { ...result, tokensIn: spent.tokensIn, tokensOut: spent.tokensOut } : result,
      reading.grounding,
      this.source.thought.reflection_weight,
    );
    const whyUnusable = UNUSABLE.has(verdict.check) ? `refused by ${verdict.check}: ${verdict.why}` : undefined;
    countAnswer(counts, result.model, whyUnusable);
    return { result, verdict };
  }

  #countUnembedded(text: string): void {
    const { counts, stage } = this;
    if (counts.unembedded?.includes(text)) return;
    counts.unembedded = [...(counts.unembedded ?? []), text];
    this.#count("no_vector");
    // The text is not quoted, since it could give a player a secret away.
    const notice = "the embedding server refuses one text, which will be recalled by recency and weight alone";
    stage.tell("notice", { tick: stage.tick, text: notice });
  }

  #charge({ mind, calls, tokensIn, tokensOut }: Spent): void {
    const { counts } = this;
    counts.spenders = [...new Set(counts.spenders).add(mind)];
    counts.calls += calls;
    counts.tokensIn += tokensIn;
    counts.tokensOut += tokensOut;
  }

  #count(fault: string): void {
    const entry = this.counts.faults.find(([kind]) => kind === fault);
    if (entry) entry[1]++;
    else this.counts.faults.push([fault, 1]);
  }
}
