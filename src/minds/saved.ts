// What a snapshot or a save holds of the minds.
import { z } from "zod";
import { MindCounts } from "./counts.js";

/** An asking that has yet to land. */
export const Pending = z.object({
  seq: z.int(),
  tick: z.int(),
  body: z.int(),
  job: z.string(),
  /** How long the body's stream was then. */
  rows: z.int(),
  mind: z.string().optional(),
  /** The calls that have been counted for it. */
  calls: z.int().optional(),
});
export type Pending = z.infer<typeof Pending>;

const Common = z.object({
  counts: MindCounts,
  paused: z.boolean(),
  /** Whether something has happened that should not wait for the next wake. */
  stirred: z.boolean(),
  holdUntil: z.int(),
  failuresInARow: z.int(),
  brakeMs: z.number().optional(),
});

/** `lua` is what core/mind/minds.lua keeps. */
const Current = Common.extend({ lua: z.unknown(), pending: z.array(Pending) });

const Want = z.looseObject({ job: z.string() });
const Format1 = Common.extend({
  agenda: z.object({
    thinkers: z.array(
      z.object({
        id: z.int(),
        lastThought: z.int().optional(),
        freeAt: z.int(),
        weightSinceThought: z.number(),
        weightSinceReflection: z.number(),
        reflectedLast: z.boolean(),
        answer: Want.optional(),
        news: Want.optional(),
        saying: Want.optional(),
      }),
    ),
    lastWasLine: z.boolean(),
    inARow: z.int(),
    lastGreeting: z.int(),
  }),
  errands: z.array(
    z.object({
      asking: Pending.pick({ seq: true, tick: true, rows: true }),
      turn: z.object({ body: z.int(), job: z.string(), want: Want.optional() }),
      reading: z.unknown(),
      mind: z.string().optional(),
      isBehind: z.boolean(),
    }),
  ),
  policies: z.array(z.tuple([z.int(), z.array(z.number())])).default([]),
});

function migrated({ agenda, errands, policies, ...common }: z.infer<typeof Format1>): z.infer<typeof Current> {
  const minds = agenda.thinkers.map((thinker) => ({
    id: thinker.id,
    last_thought: thinker.lastThought,
    free_at: thinker.freeAt,
    weight: thinker.weightSinceThought,
    unreflected: thinker.weightSinceReflection,
    reflected_last: thinker.reflectedLast,
    answer: thinker.answer,
    news: thinker.news?.job === "retell" ? thinker.news : undefined,
    saying: thinker.saying,
  }));
  const pending = errands.map(({ asking, turn: { body, job }, mind, isBehind }) => ({
    ...asking,
    body,
    job: isBehind ? "catch-up" : job,
    mind,
  }));
  const lua = {
    minds: [...minds, ...policies.map(([id, memory]) => ({ id, memory, free_at: 0, weight: 0 }))],
    shared: {
      was_line: agenda.lastWasLine,
      in_a_row: agenda.inARow,
      last_greeting: agenda.lastGreeting,
      drops: common.counts.drops,
    },
    pending: pending.map(({ seq, body, job, mind = "" }, i) => ({
      seq,
      body,
      job,
      driver: mind,
      cause: errands[i]!.turn.want ?? {},
      reading: errands[i]!.reading,
    })),
  };
  return { ...common, lua, pending };
}

export const SchedulerState = z.union([Current, Format1.transform(migrated)]);
export type SchedulerState = z.infer<typeof SchedulerState>;
