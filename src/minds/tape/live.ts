import { z } from "zod";
import { messageOf } from "../../errors.js";
import { parseArgument } from "../../parse.js";
import type { Timer } from "../../ports/clock.js";
import { ServerPool, type ServerUse } from "../../ports/models/pool.js";
import { ModelFault, type ModelServer } from "../../ports/models/server.js";
import type { Calls, Mind, MindRequest, Spend } from "../jobs/job.js";
import type { Policy } from "../jobs/policy.js";
import type { Models, Thought } from "../settings.js";
import { Vectors } from "../vectors.js";
import { EarlierTakes } from "./earlier-takes.js";
import { type Ask, type Call, type Failure, type Spent, type Tape, type TapeRecord, vectorText } from "./format.js";
import { chatPrompt, mindPrompt, type Passage, samplingOf, type Source } from "./source.js";

const Tokens = z.strictObject({ tokensIn: z.number().min(0), tokensOut: z.number().min(0) });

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

    const attempt = async <T>(prompt: string | undefined, call: () => Promise<T>): Promise<T> => {
      const step = steps++;
      try {
        return await call();
      } catch (error) {
        const fault = error instanceof ModelFault ? error : new ModelFault("error", messageOf(error));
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
        const { text, ...counts } = answer;
        made.push({ model: call.model, prompt, sampling: samplingOf(call), answer: text, ...counts });
        return answer;
      },
      mind: async (name, request) => {
        const prompt = mindPrompt(request);
        const spend: Spend = (call) => {
          const { tokensIn, tokensOut } = parseArgument(Tokens, call, "spend");
          const sum = spent ?? { calls: 0, tokensIn: 0, tokensOut: 0 };
          spent = {
            mind: name,
            calls: sum.calls + 1,
            tokensIn: sum.tokensIn + tokensIn,
            tokensOut: sum.tokensOut + tokensOut,
          };
        };
        const answer = await attempt(prompt, () => this.#askMind(name, request, spend));
        made.push({ model: name, prompt, answer, cut: false, tokensIn: 0, tokensOut: 0 });
        return JSON.parse(answer) as unknown;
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
    this.#pool.close();
    for (const cancel of this.#deadlines) cancel();
    this.#writer?.write({ type: "end", tick });
    this.#writer?.close(isWhole);
    this.#writer = undefined;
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
      return JSON.stringify((await Promise.race([minds[name]!(request, spend), deadline])) ?? null);
    } finally {
      cancel();
      this.#deadlines.delete(cancel);
    }
  }
}
