// Answers from a tape. Each result lands as it was recorded, and is judged afresh.
import { systemTimer } from "../clock.js";
import { MoonvaleError } from "../errors.js";
import { chatRequest, fromTape, TapeMismatch } from "../models/call.js";
import type { Models, Thought } from "../models/settings.js";
import type { Ask, Result, Tape } from "../models/tape.js";
import { type Calls, functionMind, type Mind, policyMind } from "./mind.js";
import type { Passage, Source } from "./source.js";

const neverAsked = (): never => {
  throw new Error("a replay asks no mind");
};

export function mismatch({ name }: Tape, { tick, body, job }: Ask, problem: string, diff?: string): TapeMismatch {
  const advice = "Use the seed, parameters and script that it was made with, or record over it with --live --record";
  const where = `at tick ${tick}, asking ${body}'s ${job}: ${problem}`;
  return Object.assign(new TapeMismatch(`${name}: ${where}. ${advice}${diff ? `\n${diff}` : ""}`), { problem: where });
}

export class Replay implements Source {
  readonly use = undefined;
  readonly lockstep = false;
  readonly models: Models | undefined;
  readonly roles: Models | undefined;
  readonly minds: Record<string, Mind>;
  readonly thought: Thought;
  /** Set for a user's tape whose prompts cannot be compared, since other parts made them. */
  notice: string | undefined;

  /** With `compares`, each prompt is made again and must be the tape's. That is what makes a tape a test. */
  constructor(
    readonly tape: Tape,
    readonly compares = false,
  ) {
    const { models, minds, policies = {}, thought } = tape.header;
    this.models = this.roles = models;
    this.thought = thought;
    const standIn = (name: string): Mind =>
      name in policies ? policyMind(name, { decide: neverAsked }) : functionMind(name, neverAsked, systemTimer, 0);
    this.minds = Object.fromEntries(minds.map((name) => [name, standIn(name)]));
  }

  /** A tape that the user has named. `parts` is the fingerprint of the built-in parts. */
  static of(tape: Tape, world: string, parts: string): Replay {
    const { header } = tape;
    if (world !== header.world)
      throw new MoonvaleError(`${tape.name} is a tape of "${header.world}", not of "${world}"`);
    const replay = new Replay(tape, parts === header.parts);
    if (!replay.compares)
      replay.notice = `${tape.name} was made by another release, so its prompts are not compared. Its answers are replayed, and judged afresh`;
    return replay;
  }

  open(ask: Ask, _isAwaited: boolean, think: (calls: Calls) => Promise<Result>): Passage {
    const landing = this.tape.landings.get(ask.seq);
    const answer = async (): Promise<Awaited<Passage["answer"]>> => {
      // With no landing, it was still in flight when the recording stopped.
      if (!landing) return { calls: [] };
      if (this.compares && !landing.failure) await think(this.#callsOf(ask, landing.calls));
      return landing;
    };
    return { answer: answer(), mustSucceed: false, landsAt: () => landing?.tick ?? Infinity };
  }

  async peek(texts: string[]): Promise<(Float32Array | undefined)[]> {
    return texts.map((text) => this.tape.vectors.get(text));
  }

  #callsOf(ask: Ask, taped: Parameters<typeof fromTape>[0]): Calls {
    const call = fromTape(taped, (problem, diff) => mismatch(this.tape, ask, problem, diff));
    const vectorOf = (text: string): Float32Array => {
      const vector = this.tape.vectors.get(text);
      if (!vector) throw mismatch(this.tape, ask, "a memory differs, and the tape has no vector for it", `+ ${text}`);
      return vector;
    };
    const embed = async (texts: string[]): Promise<Float32Array[]> => texts.map(vectorOf);
    const chat: Calls["chat"] = (asked) => call(chatRequest(asked, neverAsked));
    return { call, chat, embed: this.models?.embedding ? embed : undefined, spend: neverAsked };
  }
}
