// What a run's minds have been asked and have spent, and whether anything came of it.
import { z } from "zod";

/** Fewer unusable answers than this may be bad luck, for a model that is seldom asked. */
const TOO_MANY_FOR_BAD_LUCK = 3;

const ModelCounts = z.object({
  model: z.string(),
  usable: z.int(),
  unusable: z.int(),
  lastUnusable: z.string().optional(),
});
export type ModelCounts = z.infer<typeof ModelCounts>;

const Stored = z.object({
  requests: z.int(),
  landings: z.int(),
  drops: z.int(),
  catchUps: z.int(),
  /** Calls on chat models, counted when they are handed out. Those of a user's mind count when it answers. */
  calls: z.int(),
  tokensIn: z.number(),
  tokensOut: z.number(),
  /** Requests whose tokens are an estimate, because their server reported none. */
  estimated: z.int().default(0),
  faults: z.array(z.tuple([z.string(), z.int()])),
  /** Landings that were a failed call, or an answer that was out of form or too late. */
  unusable: z.int().optional(),
  lastUnusable: z.string().optional(),
  /** The answers of each model, and of each of the user's minds. */
  byModel: z.array(ModelCounts).default([]),
  /** The texts that the embedding server has refused. */
  unembedded: z.array(z.string()).optional(),
  /** The user's minds that have called a model, and so are bound by the budget. */
  spenders: z.array(z.string()).optional(),
});

/** Counts that were stored without `unusable` have their faults to go by. */
export const MindCounts = Stored.transform((counts) => {
  const faults = counts.faults.reduce((sum, [, count]) => sum + count, 0);
  return { ...counts, unusable: counts.unusable ?? Math.min(faults, counts.landings - counts.catchUps) };
});
export type MindCounts = z.infer<typeof MindCounts>;

export const noCounts = (): MindCounts => ({
  requests: 0,
  landings: 0,
  drops: 0,
  catchUps: 0,
  calls: 0,
  tokensIn: 0,
  tokensOut: 0,
  estimated: 0,
  faults: [],
  unusable: 0,
  byModel: [],
});

/** An answer that the world turned down by its own rules was still a mind's choice, and counts. */
export const usableAnswers = ({ landings, catchUps, unusable }: MindCounts): number => landings - catchUps - unusable;

/** Says why, if requests have landed since the counts stood at `before` and none brought a usable answer. */
export function whyNoneUsable(counts: MindCounts, before = noCounts()): string | undefined {
  const unusable = counts.unusable - before.unusable;
  if (unusable === 0 || usableAnswers(counts) > usableAnswers(before)) return undefined;
  const last = counts.lastUnusable === undefined ? "" : `. The last: ${counts.lastUnusable}`;
  return `${unusable === 1 ? "the one request" : `all ${unusable} requests`} came to nothing${last}`;
}

function countFor(byModel: ModelCounts[], model: string, whyUnusable: string | undefined): void {
  let own = byModel.find((each) => each.model === model);
  if (!own) byModel.push((own = { model, usable: 0, unusable: 0 }));
  own[whyUnusable === undefined ? "usable" : "unusable"]++;
  if (whyUnusable !== undefined) own.lastUnusable = whyUnusable;
}

/** `whyUnusable` is absent for a usable answer. A request that failed before its model was called has no `model`. */
export function countAnswer(counts: MindCounts, model: string | undefined, whyUnusable: string | undefined): void {
  if (model !== undefined) countFor(counts.byModel, model, whyUnusable);
  if (whyUnusable === undefined) return;
  counts.unusable++;
  counts.lastUnusable = whyUnusable;
}

/** Names a model or mind that has been asked often since the counts stood at `before`, and gave nothing usable. */
export function whyOneUseless(byModel: ModelCounts[], before: ModelCounts[] = []): string | undefined {
  for (const { model, usable, unusable, lastUnusable } of byModel) {
    const earlier = before.find((each) => each.model === model) ?? { usable: 0, unusable: 0 };
    const wasted = unusable - earlier.unusable;
    if (usable === earlier.usable && wasted >= TOO_MANY_FOR_BAD_LUCK)
      return `"${model}" gave no usable answer in ${wasted} requests. The last: ${lastUnusable}`;
  }
  return undefined;
}
