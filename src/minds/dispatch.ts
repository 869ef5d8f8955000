// Sends requests out and takes their outcomes in, keeping the counts. Who is asked, and when, is decided elsewhere.
import { z } from "zod";
import { MoonvaleError } from "../errors.js";
import type { Reading, Verdict } from "../lua/world-messages.js";
import { ModelFault } from "../ports/models/server.js";
import type { Errand } from "./errand.js";
import type { Request, Result } from "./jobs/job.js";
import { land } from "./landing.js";
import type { LedgerRow } from "./ledger.js";
import type { Prompts } from "./prompts.js";
import type { Stage } from "./stage.js";
import type { Spent } from "./tape/format.js";
import type { Passage, Source } from "./tape/source.js";

export const MindCounts = z.object({
  requests: z.int(),
  landings: z.int(),
  drops: z.int(),
  catchUps: z.int(),
  /** Calls on chat models, counted when they are handed out. Those of a user's mind count when it answers. */
  calls: z.int(),
  tokensIn: z.number(),
  tokensOut: z.number(),
  faults: z.array(z.tuple([z.string(), z.int()])),
  /** The user's minds that have called a model, and so are bound by the budget. */
  spenders: z.array(z.string()).optional(),
});
export type MindCounts = z.infer<typeof MindCounts>;

export interface Job {
  name: Exclude<LedgerRow["kind"], "direct"> | "catch-up";
  chatCalls: number;
  /** A catch-up has no result. */
  run(request: Request): Promise<Result | undefined>;
}

export interface Flight {
  asking: Errand["asking"];
  job: Job;
  reading: Reading;
  passage: Passage;
  outcome?: { result: Result | undefined } | { error: unknown };
  done: Promise<void>;
}

export type Landed = { fault: ModelFault } | { caughtUp: true } | { verdict: Verdict; result: Result };

/** The run was closed while the world waited for an answer. */
export class Abandoned extends MoonvaleError {}

export class Dispatch {
  readonly counts: MindCounts;
  #isAbandoned = false;
  #stopWaiting: (() => void) | undefined;

  constructor(
    readonly stage: Stage,
    readonly source: Source,
    readonly prompts: Prompts,
    saved: MindCounts | undefined,
  ) {
    this.counts = saved ?? {
      requests: 0,
      landings: 0,
      drops: 0,
      catchUps: 0,
      calls: 0,
      tokensIn: 0,
      tokensOut: 0,
      faults: [],
    };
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

    const request = {
      seed,
      tick,
      reading,
      stream,
      world,
      prompts,
      calls: passage.calls,
      thought: source.thought,
      models: source.models!,
    };
    const neverLands = passage.landsAt() === Infinity;
    const done = (neverLands ? new Promise<never>(() => {}) : job.run(request)).then(
      (result) => void (flight.outcome = { result }),
      (error: unknown) => void (flight.outcome = { error }),
    );
    const flight: Flight = { asking, job, reading, passage, done };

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
    const [{ stage, counts }, { job, reading, passage, outcome }] = [this, flight];
    if (!outcome) throw new Abandoned("this run was closed while it waited for an answer");
    const [{ tick }, body] = [stage, reading.id];
    const spent = passage.spent();
    await passage.landed(tick);
    counts.landings++;
    if (spent) this.#charge(spent);
    if ("error" in outcome) {
      const fault = outcome.error;
      if (!(fault instanceof ModelFault)) throw fault;
      this.#count(fault.kind);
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
    return {
      result,
      verdict: await land(
        stage,
        { body, job: job.name },
        spent ? { ...result, tokensIn: spent.tokensIn, tokensOut: spent.tokensOut } : result,
        reading.grounding,
        this.source.thought.reflection_weight,
      ),
    };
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
