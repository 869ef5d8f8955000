// Keeps all of a host's calls, whichever runs make them, within their rate limits and its limit of cost.
import type { Timer } from "../clock.js";
import { FinalFault } from "./server.js";
import type { RateLimits } from "./settings.js";

/** A second over, since a server counts from when a request reaches it. */
const WINDOW_MS = 61_000;

export interface Spending {
  tokens: number;
  cost: number;
}

export class Meter {
  /** What has been spent on models that have a price. */
  paid = 0;
  readonly #underWay = new Set<{ cost: number; settled: Promise<void> }>();
  readonly #lastMinute = new Map<string, { atMs: number; tokens: number }[]>();
  readonly #heldUntilMs = new Map<string, number>();

  constructor(
    readonly timer: Timer,
    readonly maxCost?: number,
  ) {}

  /** A server has asked that a model be left alone. */
  hold(server: string, model: string, ms: number): void {
    this.#heldUntilMs.set(`${server} ${model}`, this.timer.nowMs() + Math.max(ms, this.heldMs(server, model)));
  }

  heldMs(server: string, model: string): number {
    return Math.max(0, (this.#heldUntilMs.get(`${server} ${model}`) ?? 0) - this.timer.nowMs());
  }

  /** How long until one more call of this size is within the limits. One that is over them alone has its own minute. */
  pacedMs(model: string, limits: RateLimits, tokens: number): number {
    const { requests_per_minute, tokens_per_minute } = limits;
    const calls = this.#callsOf(model);
    let total = tokens;
    for (let back = 1; back <= calls.length; back++) {
      const call = calls.at(-back)!;
      total += call.tokens;
      if (back >= requests_per_minute || total > tokens_per_minute) return call.atMs + WINDOW_MS - this.timer.nowMs();
    }
    return 0;
  }

  /** Gives what to wait for, if the calls under way must end before it is known whether this one can be paid for. */
  waitForFunds(cost: number): Promise<void> | undefined {
    const { paid, maxCost = Infinity } = this;
    if (paid + cost > maxCost) {
      const figures = `${Number(paid.toPrecision(3))} has been spent, and the next call could pass the limit of ${maxCost}`;
      throw new FinalFault("cost", `${figures}. Go on with a new --max-cost, for that much more`);
    }
    const calls = [...this.#underWay];
    const promised = calls.reduce((sum, call) => sum + call.cost, 0);
    return paid + promised + cost > maxCost ? Promise.race(calls.map(({ settled }) => settled)) : undefined;
  }

  /** Counts a call at the most that it can take, until the function that it gives is told what it did take. */
  begin(model: string, most: Spending): (actual: Spending) => void {
    const call = { atMs: this.timer.nowMs(), tokens: most.tokens };
    let settle = (): void => {};
    const promise = { cost: most.cost, settled: new Promise<void>((resolve) => (settle = resolve)) };
    this.#callsOf(model).push(call);
    this.#underWay.add(promise);
    return ({ tokens, cost }) => {
      call.tokens = tokens;
      this.paid += cost;
      this.#underWay.delete(promise);
      settle();
    };
  }

  #callsOf(model: string): { atMs: number; tokens: number }[] {
    const calls = this.#lastMinute.get(model) ?? [];
    while (calls[0] && calls[0].atMs + WINDOW_MS <= this.timer.nowMs()) calls.shift();
    this.#lastMinute.set(model, calls);
    return calls;
  }
}
