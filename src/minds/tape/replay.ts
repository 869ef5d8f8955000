import { diffLines } from "diff";
import { MoonvaleError } from "../../errors.js";
import { parsedJson } from "../../json.js";
import { parse } from "../../parse.js";
import { ModelFault } from "../../models/server.js";
import { Choice } from "../jobs/policy.js";
import type { Models, Thought } from "../../models/settings.js";
import type { Ask, Call, Landing, Tape } from "../../models/tape.js";
import { chatPrompt, mindPrompt, type Passage, type Source } from "./source.js";

/** A replay has come to ask something that its tape does not hold. */
export class TapeMismatch extends MoonvaleError {
  override name = "TapeMismatch";
}

export function difference(recorded: string, asked: string): string {
  return diffLines(`${recorded}\n`, `${asked}\n`)
    .filter((part) => part.added || part.removed)
    .flatMap((part) =>
      part.value
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => `${part.added ? "+" : "-"} ${line}`),
    )
    .join("\n");
}

/** Answers from a tape, each landing at the tick it was recorded at. */
export class Replay implements Source {
  readonly replays = true;
  readonly use = undefined;
  readonly lastTick: number;
  readonly models: Models | undefined;
  readonly minds: readonly string[];
  readonly policies: readonly string[];
  readonly thought: Thought;

  constructor(readonly tape: Tape) {
    this.lastTick = tape.lastTick;
    this.models = tape.header.models;
    this.minds = tape.header.minds;
    this.policies = Object.keys(tape.header.policies ?? {});
    this.thought = tape.header.thought;
  }

  open(ask: Ask): Passage {
    const recorded = this.tape.asks[ask.seq];
    const isPastTheEnd = !recorded && ask.tick === this.lastTick;
    if (!isPastTheEnd && (recorded?.tick !== ask.tick || recorded.body !== ask.body || recorded.job !== ask.job)) {
      const held = recorded ? `${recorded.body}'s ${recorded.job} at tick ${recorded.tick}` : "no further request";
      throw this.#mismatch(ask, `the tape holds ${held} here`);
    }
    const landing = this.tape.landings.get(ask.seq);
    // With no landing, it was still in flight when the recording stopped.
    return {
      calls: this.#callsOf(ask, landing ?? { calls: [] }),
      mustSucceed: false,
      landsAt: () => landing?.tick ?? Infinity,
      spent: () => landing?.spent,
      landed: () => {},
    };
  }

  restarts(tick: number): boolean {
    return this.tape.restarts.has(tick);
  }

  async peek(texts: string[]): Promise<(Float32Array | undefined)[]> {
    return texts.map((text) => this.tape.vectors.get(text));
  }

  knows(text: string): boolean {
    return this.tape.vectors.has(text);
  }

  expect(): void {}
  input(): void {}
  close(): void {}

  #callsOf(ask: Ask, { calls, failure }: Pick<Landing, "calls" | "failure">): Passage["calls"] {
    let [steps, answered] = [0, 0];
    const compare = (recorded: string, prompt: string): void => {
      if (recorded !== prompt)
        throw this.#mismatch(ask, "the prompt differs from the tape's", difference(recorded, prompt));
    };
    const step = (prompt?: string): void => {
      if (failure?.step !== steps++) return;
      if (prompt !== undefined) compare(failure.prompt ?? "", prompt);
      throw new ModelFault(failure.kind, failure.message);
    };
    const answer = (prompt: string): Call => {
      step(prompt);
      const call = calls[answered++];
      compare(call?.prompt ?? "", prompt);
      return call!;
    };
    const vectorOf = (text: string): Float32Array => {
      const vector = this.tape.vectors.get(text);
      if (!vector) throw this.#mismatch(ask, "a memory differs, and the tape has no vector for it", `+ ${text}`);
      return vector;
    };
    return {
      chat: async (call) => {
        const { answer: text, cut, tokensIn, tokensOut, estimated, model, sampling } = answer(chatPrompt(call));
        const [recorded, wanted] = [
          `${model} at temperature ${sampling?.[0] ?? 0}`,
          `${call.model} at temperature ${call.temperature}`,
        ];
        if (recorded !== wanted) throw this.#mismatch(ask, `the tape holds an answer of ${recorded}, not of ${wanted}`);
        return { text, cut, tokensIn, tokensOut, estimated };
      },
      mind: async (_, request) => answer(mindPrompt(request)).answer,
      policy: async (_, request) => parse(Choice, parsedJson(answer(mindPrompt(request)).answer), this.tape.name),
      embed: async (texts) => (step(), texts.map(vectorOf)),
    };
  }

  #mismatch({ tick, body, job }: Ask, problem: string, diff?: string): TapeMismatch {
    const advice = "Use the seed, parameters and script that it was made with, or record over it with --live --record";
    return new TapeMismatch(
      `${this.tape.name}: at tick ${tick}, asking ${body}'s ${job}: ${problem}. ${advice}${diff ? `\n${diff}` : ""}`,
    );
  }
}
