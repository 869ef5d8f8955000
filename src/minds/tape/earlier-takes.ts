import { stableJson } from "../../json.js";
import type { ChatAnswer, ChatCall } from "../../models/server.js";
import type { Models } from "../../models/settings.js";
import type { Ask, Call, Tape } from "../../models/tape.js";
import { samplingOf } from "./source.js";

const keyOf = (...parts: unknown[]): string => JSON.stringify(parts);

/** What the tapes under a new recording already hold, as far as the same models would say it again. */
export class EarlierTakes {
  readonly vectors = new Map<string, Float32Array>();
  readonly #calls = new Map<string, Call>();
  readonly #landings = new Map<string, number>();

  constructor(tapes: readonly Tape[], models: Models | undefined) {
    for (const { header, asks, landings, vectors } of tapes) {
      const same = (role: "hero" | "small" | "embedding"): boolean =>
        stableJson(header.models?.[role]) === stableJson(models?.[role]);
      if (same("embedding")) for (const [text, vector] of vectors) this.vectors.set(text, vector);
      for (const { seq, tick, calls, failure } of landings.values()) {
        const ask = asks[seq];
        if (!ask || !same(ask.job === "plan" || ask.job === "reflect" ? "small" : "hero")) continue;
        if (!failure) this.#landings.set(keyOf(ask.tick, ask.body, ask.job), tick);
        for (const call of calls) {
          this.#calls.set(keyOf(call.model, call.prompt, call.sampling), call);
        }
      }
    }
  }

  answer(call: ChatCall, prompt: string): ChatAnswer | undefined {
    const made = this.#calls.get(keyOf(call.model, prompt, samplingOf(call)));
    if (!made) return undefined;
    const { raw, answer, cut, tokensIn, tokensOut, estimated } = made;
    return { text: raw ?? answer, cut, tokensIn, tokensOut, estimated };
  }

  /** Landing where it did before keeps the later prompts as they were. */
  landingOf({ tick, body, job }: Ask): number | undefined {
    return this.#landings.get(keyOf(tick, body, job));
  }
}
