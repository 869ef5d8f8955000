import { z } from "zod";
import { Measures, Tally } from "../protocol/world-messages.js";
import { costOfTokens, type MindCounts, usableAnswers } from "../minds/counts.js";
import type { Scheduler } from "../minds/scheduler.js";
import type { ServerUse } from "../models/pool.js";
import type { RunState } from "./state.js";
import type { RunLoop } from "./loop.js";
import type { Verdicts } from "./written.js";

export interface Summary {
  run: string;
  world: string;
  seed: number;
  tick: number;
  /** The ticks run since founding, loading or resuming, and the seconds that they took. */
  ticks: number;
  seconds: number;
  digest: string;
  outcome?: string | undefined;
  alive: number;
  rows: number;
  measures: Record<string, number>;
  verdicts: Verdicts;
  /** Questions that got no acceptable answer. */
  defaults: number;
  steps: {
    bodyTicks: number;
    /** Body-ticks spent on steps from a mailbox, by verb. The rest ran on habit. */
    plannedTicks: Record<string, number>;
    refusedWhenDue: Record<string, number>;
    refusedHabits: Record<string, number>;
    lastRefusedHabit?: string | undefined;
  };
  minds?:
    | (Omit<MindCounts, "faults" | "spenders" | "tokensByModel" | "unembedded" | "lastUnusable"> & {
        faults: Record<string, number>;
        /** What these tokens cost at their models' prices, whichever run paid for them. */
        cost?: number | undefined;
        /** Answers that were in form and in time, whether or not the world then allowed them. */
        usable: number;
        /** Why the run's figures are not its minds' work, if they, or one of them, gave no usable answer. */
        unanswered?: string | undefined;
        /** Whether `max_calls` or `max_tokens` has been reached, after which no model is asked. */
        budgetSpent: boolean;
        /** How many bodies have had an answer judged. */
        served: number;
        /** Absent in a replay. */
        server?: ServerUse | undefined;
      })
    | undefined;
}

function mindsOf({ tally, source, unanswered }: Scheduler, served: number): Summary["minds"] {
  const {
    faults,
    spenders: _spenders,
    tokensByModel: _tokens,
    unembedded: _unembedded,
    lastUnusable: _last,
    ...counts
  } = structuredClone(tally.counts);
  const usable = usableAnswers(tally.counts);
  const budgetSpent = tally.isSpent;
  const cost = costOfTokens(tally.counts, source.models);
  return {
    ...counts,
    faults: Object.fromEntries(faults),
    cost,
    usable,
    unanswered,
    budgetSpent,
    served,
    server: source.use,
  };
}

async function countsOf(
  { written, scheduler }: RunState,
  tally: Tally,
): Promise<Pick<Summary, "alive" | "rows" | "verdicts" | "defaults" | "steps" | "minds">> {
  return {
    alive: tally.alive,
    rows: written.counts.memories,
    verdicts: await written.verdicts(),
    defaults: tally.defaults,
    steps: {
      bodyTicks: tally.body_ticks,
      plannedTicks: tally.planned_ticks,
      refusedWhenDue: tally.refused_when_due,
      refusedHabits: tally.refused_habits,
      lastRefusedHabit: tally.last_refused_habit,
    },
    minds: scheduler && mindsOf(scheduler, await written.served()),
  };
}

/** All that can be said of a run that stopped short of a result. */
export type Figures = Omit<Summary, "digest">;

export async function figuresOf({ runState, options, ticks, seconds }: RunLoop): Promise<Figures> {
  const { world, seed, tick, outcome } = runState;
  const measures = await runState.call("measures", [], Measures);
  const counts = await countsOf(runState, await runState.call("tally", [], Tally));
  return { run: options.id, world: world.name, seed, tick, ticks, seconds, outcome, measures, ...counts };
}

export async function summaryOf(loop: RunLoop): Promise<Summary> {
  const digest = await loop.runState.call("digest", [], z.string());
  return { ...(await figuresOf(loop)), digest };
}
