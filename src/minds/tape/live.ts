import { z } from "zod";
import { messageOf } from "../../errors.js";
import { parseArgument } from "../../parse.js";
import type { Timer } from "../../clock.js";
import { ServerPool, type ServerUse } from "../../models/pool.js";
import { ModelFault, type ModelServer } from "../../models/server.js";
import { MOST_TOKENS } from "../../models/tokens.js";
import type { Calls, Mind, MindRequest, Spend } from "../jobs/job.js";
import type { Policy } from "../jobs/policy.js";
import type { Models, Thought } from "../../models/settings.js";
import { unwrapped } from "../unwrap.js";
import { Vectors } from "../vectors.js";
import { EarlierTakes } from "./earlier-takes.js";
import {
  type Ask,
  type Call,
  type Failure,
  type Spent,
  type Tape,
  type TapeRecord,
  vectorText,
} from "../../models/tape.js";
import { chatPrompt, mindPrompt, type Passage, samplingOf, type Source } from "./source.js";

/** Before each further try of a call that the world waits for. */
const RETRY_PAUSES_MS = [1000, 2000];

const Count = z.number().min(0).max(MOST_TOKENS).transform(Math.ceil);
const Tokens = z.strictObject({ tokensIn: Count, tokensOut: Count, estimated: z.boolean().optional() });

/** What JSON cannot hold is still the mind's answer, and is refused like any other that is out of form. */
function answerText(answer: unknown): string {
  try {
    return JSON.stringify(answer ?? null) ?? `a ${typeof answer}`;
  } catch {
    return "a value that is not plain data";
  }
}

const faultOf = (error: unknown): ModelFault =>
  error instanceof ModelFault ? error : new ModelFault("error", messageOf(error));

export interface TapeWriter {
  /** The record is on disk when this returns. */
  write(record: TapeRecord): void;
  /** `isWhole` is false when an error stopped the run. */
  close(isWhole: boolean): void;
}

export interface LiveOptions {
  models: Models | undefined;
  thought: Thought;
  servers: readonly ModelServer[];
  minds: Record<string, Mind>;
  policies?: Record<string, Policy> | undefined;
  timer: Timer;
  timeoutMs: number;
  lockstep: boolean;
  writer?: TapeWriter | undefined;
  /** Tapes that this recording replaces, oldest first. What they hold is not asked again. */
  earlier?: readonly Tape[] | undefined;
}

/** Answers from model servers and from the user's own minds, written to a tape if there is one. */
export class Live implements Source {
  readonly replays = false;
  readonly lastTick = Infinity;
  readonly models: Models | undefined;
  readonly minds: readonly string[];
  readonly policies: readonly string[];
  readonly thought: Thought;
  readonly use: ServerUse;
  readonly #options: LiveOptions;
  readonly #pool: ServerPool;
  readonly #earlier: EarlierTakes;
  readonly #vectors: Vectors;
  readonly #taped = new Set<string>();
  readonly #deadlines = new Set<() => void>();
  #writer: TapeWriter | undefined;
  #isClosed = false;

  constructor(options: LiveOptions) {
    const { models, thought } = (this.#options = options);
    this.models = models;
    this.policies = Object.keys(options.policies ?? {});
    this.minds = [...Object.keys(options.minds), ...this.policies];
    this.thought = thought;
    this.#writer = options.writer;
    this.#pool = new ServerPool(options.servers, options.timer, options.timeoutMs);
    this.use = this.#pool.use;
    this.#earlier = new EarlierTakes(options.earlier ?? [], models);
    this.#vectors = new Vectors(
      (texts) => this.#pool.embed(models!.embedding!.name, texts),
      thought.embed_batch,
      this.#earlier.vectors,
    );
  }

  open(ask: Ask): Passage {
    this.#writer?.write({ type: "ask", ...ask });
    const made: Call[] = [];
    let failure: Failure | undefined;
    let spent: Spent | undefined;
    let steps = 0;
    let earlierLanding = this.#earlier.landingOf(ask);
    // Where the world waits, the result is meant to be the minds' own, whatever state their server is in.
    const mustSucceed = this.#options.lockstep || ask.job === "turn";

    const attempt = async <T>(prompt: string | undefined, call: () => Promise<T>): Promise<T> => {
      const step = steps++;
      try {
        return await (mustSucceed ? this.#persist(call) : call());
      } catch (error) {
        const fault = faultOf(error);
        failure = { step, kind: fault.kind, message: fault.message, prompt };
        throw fault;
      }
    };
    const calls: Calls = {
      chat: async (call, onText) => {
        const prompt = chatPrompt(call);
        const earlier = this.#earlier.answer(call, prompt);
        // A fresh answer takes the time that it takes.
        if (!earlier) earlierLanding = undefined;
        const answer = await attempt(prompt, async () => earlier ?? this.#pool.chat(call, onText));
        const { text: whole, ...counts } = answer;
        const text = unwrapped(whole);
        const raw = text === whole ? undefined : whole;
        made.push({ model: call.model, prompt, sampling: samplingOf(call), answer: text, raw, ...counts });
        return { text, ...counts };
      },
      mind: async (name, request) => {
        const prompt = mindPrompt(request);
        const spend: Spend = (call) => {
          const { tokensIn, tokensOut, estimated } = parseArgument(Tokens, call, "spend");
          const sum = spent ?? { calls: 0, tokensIn: 0, tokensOut: 0 };
          spent = {
            mind: name,
            calls: sum.calls + 1,
            tokensIn: sum.tokensIn + tokensIn,
            tokensOut: sum.tokensOut + tokensOut,
            estimated: estimated || spent?.estimated,
          };
        };
        const answer = await attempt(prompt, () => this.#askMind(name, request, spend));
        made.push({ model: name, prompt, answer, cut: false, tokensIn: 0, tokensOut: 0 });
        return answer;
      },
      policy: async (name, request, setting) => {
        const choice = await this.#options.policies![name]!.decide(request, setting);
        const answer = JSON.stringify(choice);
        made.push({ model: name, prompt: mindPrompt(request), answer, cut: false, tokensIn: 0, tokensOut: 0 });
        return choice;
      },
      embed: async (texts) => {
        const vectors = await attempt(undefined, () => this.#vectors.of(texts));
        texts.forEach((text, i) => this.#tapeVector(text, vectors[i]!));
        return vectors;
      },
    };
    return {
      calls,
      mustSucceed,
      landsAt: () => (this.#options.lockstep ? ask.tick + this.thought.lockstep_ticks : earlierLanding),
      spent: () => spent,
      landed: (tick) => this.#writer?.write({ type: "landing", seq: ask.seq, tick, calls: made, failure, spent }),
    };
  }

  restarts(tick: number, paceAllows: boolean): boolean {
    if (paceAllows) this.#writer?.write({ type: "restart", tick });
    return paceAllows;
  }

  knows(text: string): boolean {
    return this.#vectors.has(text);
  }

  expect(text: string): void {
    this.#vectors.expect(text);
  }

  async peek(texts: string[]): Promise<(Float32Array | undefined)[]> {
    return this.models?.embedding ? this.#vectors.of(texts).catch(() => []) : [];
  }

  input(tick: number, input: unknown): void {
    this.#writer?.write({ type: "input", tick, input });
  }

  close(tick: number, isWhole: boolean): void {
    this.#isClosed = true;
    this.#pool.close();
    for (const cancel of this.#deadlines) cancel();
    this.#writer?.write({ type: "end", tick });
    this.#writer?.close(isWhole);
    this.#writer = undefined;
  }

  /** A try that fails leaves nothing on the tape, so the run is the same as if it had not. */
  async #persist<T>(call: () => Promise<T>): Promise<T> {
    for (const pauseMs of RETRY_PAUSES_MS) {
      try {
        return await call();
      } catch (error) {
        if (!this.#isClosed) await this.#options.timer.sleep(pauseMs);
        if (this.#isClosed) throw error;
        this.use.retries++;
      }
    }
    return call().catch((error: unknown) => {
      const { kind, message } = faultOf(error);
      throw new ModelFault(kind, `${RETRY_PAUSES_MS.length + 1} calls failed, the last with: ${message}`);
    });
  }

  #tapeVector(text: string, vector: Float32Array): void {
    if (!this.#writer || this.#taped.has(text)) return;
    this.#taped.add(text);
    this.#writer.write({ type: "vector", text, vector: vectorText(vector) });
  }

  async #askMind(name: string, request: MindRequest, spend: Spend): Promise<string> {
    const { minds, timer, timeoutMs } = this.#options;
    let cancel = (): void => {};
    const deadline = new Promise<never>((_, reject) => {
      cancel = timer.after(timeoutMs, () =>
        reject(new ModelFault("timeout", `the mind "${name}" gave no answer within ${timeoutMs / 1000} s`)),
      );
    });
    this.#deadlines.add(cancel);
    try {
      return answerText(await Promise.race([minds[name]!(structuredClone(request), spend), deadline]));
    } finally {
      cancel();
      this.#deadlines.delete(cancel);
    }
  }
}
