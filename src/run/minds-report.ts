// What the minds are busy with, for someone looking on.
import type { SchedulerState } from "../minds/scheduler.js";
import type { Models } from "../models/settings.js";
import type { RunState } from "./state.js";

export interface Waiter {
  body: number;
  job: string;
  /** The tick at which it was asked or, in the queue, from which it could have been. */
  since: number;
}

export interface MindsReport {
  models: Models | undefined;
  minds: readonly string[];
  isPaused: boolean;
  /** Whether the asking has stopped because the world outran its minds. */
  isBraked: boolean;
  inFlight: Waiter[];
  /** Owed lines first, and then whoever has waited longest. */
  queue: Waiter[];
  counts: SchedulerState["counts"];
}

export function mindsReport({ scheduler, tick, questions }: RunState): MindsReport | undefined {
  if (!scheduler) return undefined;
  const [{ agenda, errands, counts, paused, brakeMs }, { models, minds, lastTick }] = [
    scheduler.state,
    scheduler.source,
  ];
  const inFlight = errands.map(({ turn, asking, isBehind }) => ({
    body: turn.body,
    job: isBehind ? "catch-up" : turn.job,
    since: asking.tick,
  }));
  const busy = new Set(inFlight.map(({ body }) => body));
  const waiting = agenda.thinkers.flatMap(({ id: body, answer, news, freeAt }): Waiter[] => {
    const want = answer ?? news;
    if (busy.has(body) || tick > lastTick) return [];
    return want
      ? [{ body, job: want.job, since: want.since }]
      : freeAt <= tick
        ? [{ body, job: "plan", since: freeAt }]
        : [];
  });
  waiting.sort((a, b) => Number(a.job === "plan") - Number(b.job === "plan") || a.since - b.since);
  const queue = [...questions.map(({ body }) => ({ body, job: "turn", since: tick })), ...waiting];
  return { models, minds, isPaused: paused, isBraked: brakeMs !== undefined, inFlight, queue, counts };
}
