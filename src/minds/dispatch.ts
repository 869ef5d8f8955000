// Sends requests out and takes their outcomes in, keeping the counts. Who is asked, and when, is decided elsewhere.
import { z } from "zod";
import type { Reading, Verdict } from "../lua/world-messages.js";
import { ModelFault } from "../ports/models/server.js";
import type { Errand } from "./errand.js";
import type { Request, Result } from "./jobs/job.js";
import { land } from "./landing.js";
import type { LedgerRow } from "./ledger.js";
import type { Prompts } from "./prompts.js";
import type { Stage } from "./stage.js";
import type { Passage, Source } from "./tape/source.js";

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

export class Dispatch {
  readonly counts: MindCounts;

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
    await flight.done;
    const [{ stage, counts }, { job, reading, passage }, outcome] = [this, flight, flight.outcome!];
    const [{ tick }, body] = [stage, reading.id];
    await passage.landed(tick);
    counts.landings++;
    if ("error" in outcome) {
      const fault = outcome.error;
      if (!(fault instanceof ModelFault)) throw fault;
      this.#count(fault.kind);
      stage.tell("fault", { tick, body, name: stage.member(body).name, kind: fault.kind, message: fault.message });
      return { fault };
    }

    const { result } = outcome;
    if (!result || job.name === "catch-up") {
      counts.catchUps++;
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
        result,
        reading.grounding,
        this.source.thought.reflection_weight,
      ),
    };
  }

  #count(fault: string): void {
    const entry = this.counts.faults.find(([kind]) => kind === fault);
    if (entry) entry[1]++;
    else this.counts.faults.push([fault, 1]);
  }
}
