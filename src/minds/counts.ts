// What a run's minds have been asked and have spent, and whether anything came of it.
import { z } from "zod";
import { costOf, type Models, priceOf, type Thought } from "../models/settings.js";
import type { Landing } from "../models/tape.js";
import type { Check, Verdict } from "../protocol/world-messages.js";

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
  /** The tokens of each of the run's own models, for its price. */
  tokensByModel: z.array(z.object({ model: z.string(), tokensIn: z.number(), tokensOut: z.number() })).optional(),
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

type TokensByModel = NonNullable<MindCounts["tokensByModel"]>;

const noCounts = (): MindCounts => ({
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

function countTokens(byModel: TokensByModel, { model, tokensIn, tokensOut }: TokensByModel[0]): void {
  let own = byModel.find((each) => each.model === model);
  if (!own) byModel.push((own = { model, tokensIn: 0, tokensOut: 0 }));
  own.tokensIn += tokensIn;
  own.tokensOut += tokensOut;
}

/** What the counted tokens come to. It is absent unless every one of them has a price. */
export function costOfTokens(
  { tokensByModel = [], ...all }: MindCounts,
  models: Models | undefined,
): number | undefined {
  let cost = 0;
  let unpriced = all.tokensIn + all.tokensOut;
  for (const { model, tokensIn, tokensOut } of tokensByModel) {
    const price = models && priceOf(models, model);
    if (!price) return undefined;
    cost += costOf(price, tokensIn, tokensOut);
    unpriced -= tokensIn + tokensOut;
  }
  return unpriced === 0 && tokensByModel.length > 0 ? cost : undefined;
}

/** `whyUnusable` is absent for a usable answer. A request that failed before its model was called has no `model`. */
function countAnswer(counts: MindCounts, model: string | undefined, whyUnusable: string | undefined): void {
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

/** The checks that an answer fails by its form or its timing, before the world has weighed what it chose. */
const UNUSABLE: ReadonlySet<Check | undefined> = new Set(["shape", "vocabulary", "freshness"] as const);

interface Landed {
  /** Absent for a model. */
  mind: string | undefined;
  isCatchUp: boolean;
  isLate: boolean;
  verdict: Verdict | null | undefined;
}

/** Keeps the counts, and holds them to the budget. */
export class Tally {
  readonly counts: MindCounts;
  readonly #atStart: MindCounts;

  constructor(
    saved: MindCounts | undefined,
    readonly startTick: number,
    readonly budget: Pick<Thought, "max_calls" | "max_tokens">,
  ) {
    this.counts = structuredClone(saved) ?? noCounts();
    this.#atStart = structuredClone(this.counts);
  }

  /** Absent if there is no limit. */
  get callsLeft(): number | undefined {
    const { calls, tokensIn, tokensOut } = this.counts;
    const { max_calls, max_tokens } = this.budget;
    if (tokensIn + tokensOut >= (max_tokens ?? Infinity)) return 0;
    return max_calls === null ? undefined : Math.max(0, max_calls - calls);
  }

  /** Tokens are counted only as they land, so each call is reckoned at the mean so far, or at first at `mostTokens`. */
  callsToHandOut(inFlight: number, mostTokens: number): number | undefined {
    const { landings, catchUps, tokensIn, tokensOut } = this.counts;
    const { max_tokens } = this.budget;
    if (max_tokens === null) return this.callsLeft;
    const used = tokensIn + tokensOut;
    const each = used > 0 ? used / (landings - catchUps) : mostTokens;
    return Math.min(this.callsLeft ?? Infinity, Math.max(0, Math.ceil((max_tokens - used) / each) - inFlight));
  }

  get isSpent(): boolean {
    return this.callsLeft === 0;
  }

  /** A mind of the user's own is bound by the budget once it has called a model. */
  affords(mind: string | undefined, calls = 1): boolean {
    if (mind === undefined) return calls <= (this.callsLeft ?? Infinity);
    return !this.isSpent || !this.counts.spenders?.includes(mind);
  }

  asked(seq: number, calls: number): void {
    this.counts.requests = seq + 1;
    this.counts.calls += calls;
  }

  /** Gives what the ledger says of the answer's cost. */
  landed(
    { calls, failure, spent, result }: Omit<Landing, "type" | "seq" | "tick">,
    { mind, isCatchUp, isLate, verdict }: Landed,
  ): { model: string | undefined; tokensIn: number; tokensOut: number } {
    const { counts } = this;
    const usages = spent ? [spent] : calls;
    const model = mind ?? failure?.model ?? calls.at(-1)?.model;
    const tokensIn = usages.reduce((sum, each) => sum + each.tokensIn, 0);
    const tokensOut = usages.reduce((sum, each) => sum + each.tokensOut, 0);
    counts.landings++;
    counts.tokensIn += tokensIn;
    counts.tokensOut += tokensOut;
    for (const call of mind === undefined ? calls : []) countTokens((counts.tokensByModel ??= []), call);
    counts.calls += spent?.calls ?? 0;
    if (spent) counts.spenders = [...new Set(counts.spenders).add(mind!)];
    if (usages.some(({ estimated }) => estimated)) counts.estimated++;
    if (isCatchUp && !failure) counts.catchUps++;
    for (const fault of [failure?.kind, result?.unreadable, isLate && "late"]) if (fault) this.#count(fault);
    const refusal = UNUSABLE.has(verdict?.check) ? `refused by ${verdict!.check}: ${verdict!.why}` : undefined;
    if (failure || verdict) countAnswer(counts, model, failure?.message ?? refusal);
    return { model, tokensIn, tokensOut };
  }

  /** Says whether this is the first time. */
  lacksVector(text: string): boolean {
    if (this.counts.unembedded?.includes(text)) return false;
    this.counts.unembedded = [...(this.counts.unembedded ?? []), text];
    this.#count("no_vector");
    return true;
  }

  /** As a whole, or since the run was resumed, loaded or forked. `liveTick` is where a live run stands. */
  whyUnanswered(liveTick: number | undefined): string | undefined {
    const { counts, startTick } = this;
    const inAll = whyNoneUsable(counts);
    if (inAll) return `no mind gave a usable answer: ${inAll}`;
    const lately = whyNoneUsable(counts, this.#atStart);
    if (lately) return `no mind gave a usable answer after tick ${startTick}: ${lately}`;
    const useless = whyOneUseless(counts.byModel);
    if (useless) return useless;
    const uselessLately = whyOneUseless(counts.byModel, this.#atStart.byModel);
    if (uselessLately) return `after tick ${startTick}, ${uselessLately}`;
    if (liveTick === undefined || counts.requests === counts.catchUps || counts.landings > counts.catchUps)
      return undefined;
    return `minds were asked, and no answer had landed by tick ${liveTick}. Run for longer or, if the world outruns them, use --hz or --lockstep`;
  }

  #count(fault: string): void {
    const entry = this.counts.faults.find(([kind]) => kind === fault);
    if (entry) entry[1]++;
    else this.counts.faults.push([fault, 1]);
  }
}
