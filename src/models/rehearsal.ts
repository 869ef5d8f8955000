// Stands where a cache would, and lets only a few calls through. It makes up the other answers, so that a whole run
// can be counted: how often its bodies think, how its prompts grow, and when it ends.
import type { JSONSchema7 as Schema } from "json-schema";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import type { Timer } from "../clock.js";
import { parsedJson } from "../json.js";
import { jsonIn } from "./answer.js";
import type { Cache } from "./cache.js";
import { bytesOf, promptBytesOf, tokensFor } from "./tokens.js";
import type { ChatAnswer, ChatCall } from "./server.js";

/** Which of a model's calls on one kind of job are real. The gaps widen, since later prompts are longer. */
const REAL_CALLS = new Set([1, 2, 4, 8, 16, 32, 64, 128]);
const USUAL_TEXT_LENGTH = 80;

export interface Counted {
  calls: number;
  tokensIn: number;
  tokensOut: number;
  seconds: number;
}

export const nothingCounted = (): Counted => ({ calls: 0, tokensIn: 0, tokensOut: 0, seconds: 0 });

export function addTo(sum: Counted, more: Counted, times = 1): void {
  for (const key of ["calls", "tokensIn", "tokensOut", "seconds"] as const) sum[key] += times * more[key];
}

interface Sample extends Counted {
  bytesIn: number;
  seen: number;
  /** The lengths of the lists that real answers were, such as plans. A short plan means that the next comes sooner. */
  lengths: number[];
}

type Draw = (least: number, most: number) => number;

function madeUp(schema: Schema, draw: Draw): unknown {
  const { anyOf, enum: options, items, properties, type, minimum = 0, maximum = minimum } = schema;
  const pick = <T>(list: T[]): T => list[draw(0, list.length - 1)]!;
  if (options) return pick(options);
  if (anyOf) return madeUp(pick(anyOf) as Schema, draw);
  if (items) return Array.from({ length: schema.maxItems ?? 1 }, () => madeUp(items as Schema, draw));
  if (properties)
    return Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, madeUp(each as Schema, draw)]));
  if (type === "integer" || type === "number")
    return draw(Math.ceil(minimum), Math.max(Math.ceil(minimum), Math.floor(maximum)));
  if (type === "boolean") return pick([true, false]);
  return `${draw(0, 1e9)} `.padEnd(USUAL_TEXT_LENGTH, "and so on ").slice(0, (schema.maxLength ?? Infinity) - 1);
}

const listsIn = (answer: unknown): unknown[][] => Object.values(answer ?? {}).filter((value) => Array.isArray(value));

export class Rehearsal implements Cache {
  /** The calls that were really made. */
  readonly real = nothingCounted();
  /** By model, since it was last emptied. Texts to embed count under "". */
  readonly counted = new Map<string, Counted>();
  readonly #samples = new Map<string, Sample>();
  readonly #random = xoroshiro128plus(1);

  constructor(readonly timer: Timer) {}

  async answer(identity: string, call: ChatCall, ask: () => Promise<ChatAnswer>): Promise<ChatAnswer> {
    const schema: Schema = call.schema ?? {};
    const kind = `${identity} ${Object.keys(schema.properties ?? {}).join()}`;
    const sample = this.#samples.get(kind) ?? { ...nothingCounted(), bytesIn: 0, seen: 0, lengths: [] };
    this.#samples.set(kind, sample);
    const isReal = REAL_CALLS.has(++sample.seen) || sample.calls === 0;
    const answer = isReal ? await this.#measure(call, sample, ask) : this.#imitate(call, sample);
    const { tokensIn, tokensOut } = answer;
    this.#count(call.model, { calls: 1, tokensIn, tokensOut, seconds: sample.seconds / sample.calls });
    return answer;
  }

  async forget(): Promise<void> {}

  async vectors(_model: string, texts: string[]): Promise<Float32Array[]> {
    this.#count("", { ...nothingCounted(), tokensIn: tokensFor(bytesOf(texts.join(""))) });
    return texts.map(() => Float32Array.of(1));
  }

  async keepVectors(): Promise<void> {}

  async #measure(call: ChatCall, sample: Sample, ask: () => Promise<ChatAnswer>): Promise<ChatAnswer> {
    const startedMs = this.timer.nowMs();
    const answer = await ask();
    const { tokensIn, tokensOut } = answer;
    const made = {
      calls: 1,
      tokensIn,
      tokensOut,
      seconds: (this.timer.nowMs() - startedMs - (answer.loadMs ?? 0)) / 1000,
    };
    addTo(this.real, made);
    addTo(sample, made);
    sample.lengths.push(...listsIn(parsedJson(jsonIn(answer.text))).map(({ length }) => length));
    sample.bytesIn += promptBytesOf(call);
    return answer;
  }

  #imitate(call: ChatCall, sample: Sample): ChatAnswer {
    const draw: Draw = (least, most) => uniformInt(this.#random, least, most);
    const value = madeUp(call.schema ?? {}, draw);
    const { lengths } = sample;
    if (lengths.length > 0) for (const list of listsIn(value)) list.splice(lengths[draw(0, lengths.length - 1)]!);
    return {
      text: typeof value === "string" ? value : JSON.stringify(value),
      cut: false,
      tokensIn: Math.round((promptBytesOf(call) * sample.tokensIn) / sample.bytesIn),
      tokensOut: Math.round(sample.tokensOut / sample.calls),
    };
  }

  #count(model: string, more: Counted): void {
    if (!this.counted.has(model)) this.counted.set(model, nothingCounted());
    addTo(this.counted.get(model)!, more);
  }
}
