// Answers from model servers and from the host's own minds, written to a tape if there is one.
import type { Timer } from "../clock.js";
import { messageOf } from "../errors.js";
import { stableJson } from "../json.js";
import { type Call, cacheKey, chatRequest, send, withCache, withRecord, withRetries } from "../models/call.js";
import { ServerPool, type ServerUse } from "../models/pool.js";
import { requireModel } from "../models/readiness.js";
import { ModelFault, type ModelServer } from "../models/server.js";
import type { Models, Thought } from "../models/settings.js";
import {
  type Ask,
  type Landing,
  type Result,
  type Tape,
  type TapedCall,
  type TapeWriter,
  vectorText,
} from "../models/tape.js";
import { Queue } from "../queue.js";
import type { Calls, Mind } from "./mind.js";
import type { Answered, Passage, Source } from "./source.js";
import { Vectors } from "./vectors.js";

export interface LiveOptions {
  /** The roles, whether or not they are attached. */
  roles: Models;
  /** None where no model is attached, and bodies with a persona keep to their habits. */
  servers: readonly ModelServer[];
  thought: Thought;
  minds: Record<string, Mind>;
  timer: Timer;
  lockstep: boolean;
  writer?: TapeWriter | undefined;
  /** Tapes that this recording replaces, oldest first. What they hold is not asked again. */
  earlier?: readonly Tape[] | undefined;
}

const landingKey = ({ tick, body, job }: Ask): string => JSON.stringify([tick, body, job]);

/** What some tapes hold already, as far as the same models would say it again. */
function earlierTakes(tapes: readonly Tape[], models: Models | undefined) {
  const takes = {
    vectors: new Map<string, Float32Array>(),
    calls: new Map<string, TapedCall>(),
    landings: new Map<string, number>(),
  };
  for (const { header, asks, landings, vectors } of tapes) {
    const isSame = (role: "hero" | "small" | "embedding"): boolean =>
      stableJson(header.models?.[role]) === stableJson(models?.[role]);
    const isCurrent = ({ model }: TapedCall): boolean =>
      isSame(model === header.models?.small.name && model !== header.models.hero.name ? "small" : "hero");
    if (isSame("embedding")) for (const [text, vector] of vectors) takes.vectors.set(text, vector);
    for (const { seq, tick, calls, failure } of landings.values()) {
      const ask = asks.get(seq);
      if (!ask || !calls.every(isCurrent)) continue;
      if (!failure) takes.landings.set(landingKey(ask), tick);
      for (const call of calls) takes.calls.set(cacheKey(call), call);
    }
  }
  return takes;
}

/** A server of the user's own may throw anything. */
const asFault = (error: unknown): never => {
  throw error instanceof ModelFault ? error : new ModelFault("error", messageOf(error));
};

export class Live implements Source {
  readonly tape = undefined;
  readonly models: Models | undefined;
  readonly roles: Models;
  readonly minds: Record<string, Mind>;
  readonly thought: Thought;
  readonly lockstep: boolean;
  readonly use: ServerUse;
  readonly #timer: Timer;
  readonly #pool: ServerPool;
  readonly #slots: Queue;
  readonly #earlier: ReturnType<typeof earlierTakes>;
  readonly #vectors: Vectors;
  readonly #servers: readonly ModelServer[];
  readonly #foundModels = new Set<string>();
  readonly #taped = new Set<string>();
  readonly #closing = new AbortController();
  #writer: TapeWriter | undefined;

  constructor({ roles, servers, thought, minds, timer, lockstep, writer, earlier = [] }: LiveOptions) {
    this.models = servers.length > 0 ? roles : undefined;
    this.roles = roles;
    this.minds = minds;
    this.thought = thought;
    this.lockstep = lockstep;
    this.#timer = timer;
    this.#servers = servers;
    this.#writer = writer;
    this.#pool = new ServerPool(servers, timer, 1000 * roles.timeout_seconds);
    this.use = this.#pool.use;
    this.#slots = new Queue(thought.in_flight ?? 1);
    this.#earlier = earlierTakes(earlier, this.models);
    const embed = (texts: string[]): Promise<number[][]> =>
      this.#pool.embed(roles.embedding!.name, texts).catch(asFault);
    this.#vectors = new Vectors(embed, thought.embed_batch, this.#earlier.vectors);
  }

  open(ask: Ask, isAwaited: boolean, think: (calls: Calls) => Promise<Result>): Passage {
    this.#writer?.write({ type: "ask", ...ask });
    // Where the world waits, the result is meant to be the minds' own, whatever state their server is in.
    const mustSucceed = isAwaited || this.lockstep;
    const answered: Answered = { calls: [] };
    // Landing where it did before keeps the later prompts as they were. A fresh answer takes the time that it takes.
    let earlierLanding = this.#earlier.landings.get(landingKey(ask));
    const calls = this.#callsFor(answered, mustSucceed, () => (earlierLanding = undefined));
    const answer = this.#slots.run(async () => {
      this.#closing.signal.throwIfAborted();
      try {
        return { ...answered, result: await think(calls), ...(answered.spent && { spent: answered.spent }) };
      } catch (error) {
        if (!(error instanceof ModelFault)) throw error;
        return { ...answered, failure: { kind: error.kind, message: error.message, model: calls.lastModel } };
      }
    });
    const lockstepTick = this.lockstep ? ask.tick + this.thought.lockstep_ticks : undefined;
    return { answer, mustSucceed, landsAt: () => (isAwaited ? ask.tick : (lockstepTick ?? earlierLanding)) };
  }

  async land(landing: Landing): Promise<void> {
    this.#writer?.write(landing);
    await this.#writer?.flush?.();
  }

  async check(...[{ mind, model }, reading]: Parameters<Required<Source>["check"]>): Promise<void> {
    await this.minds[mind ?? ""]?.check?.(reading);
    if (model === undefined || !this.models || this.#foundModels.has(model)) return;
    await requireModel(this.#servers, model);
    this.#foundModels.add(model);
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

  async close(tick: number, isWhole: boolean): Promise<void> {
    this.#closing.abort();
    this.#pool.close();
    this.#writer?.write({ type: "end", tick });
    this.#writer?.close(isWhole);
    this.#writer = undefined;
    for (const mind of Object.values(this.minds)) await mind.close?.();
  }

  #callsFor(answered: Answered, mustSucceed: boolean, onFresh: () => void): Calls & { lastModel?: string } {
    const retries = { timer: this.#timer, signal: this.#closing.signal, onRetry: () => this.use.retries++ };
    const persist = <In, Out>(call: (request: In) => Promise<Out>) => (mustSucceed ? withRetries(call, retries) : call);
    const fresh: Call = (request) => {
      calls.lastModel = request.model;
      if (request.isRepeatable) onFresh();
      return persist(send)(request);
    };
    const cached = withCache(fresh, (key) => this.#earlier.calls.get(key));
    const recorded = withRecord(cached, answered.calls);
    const chatBy =
      (call: Call) =>
      (...[chat, onText]: Parameters<Calls["chat"]>) =>
        call(chatRequest(chat, () => this.#pool.chat(chat, onText).catch(asFault)));
    const embed = async (texts: string[]): Promise<Float32Array[]> => {
      const vectors = await persist(() => this.#vectors.of(texts))(undefined);
      texts.forEach((text, i) => this.#tapeVector(text, vectors[i]!));
      return vectors;
    };
    const calls: Calls & { lastModel?: string } = {
      call: recorded,
      chat: chatBy(recorded),
      chatAside:
        this.models &&
        (async (chat, onText) => {
          const made = await chatBy(persist(send))(chat, onText);
          calls.spend(made);
          return made;
        }),
      embed: this.models?.embedding ? embed : undefined,
      spend({ tokensIn, tokensOut, estimated }) {
        const sum = answered.spent ?? { calls: 0, tokensIn: 0, tokensOut: 0 };
        answered.spent = {
          calls: sum.calls + 1,
          tokensIn: sum.tokensIn + tokensIn,
          tokensOut: sum.tokensOut + tokensOut,
          estimated: estimated || answered.spent?.estimated,
        };
      },
    };
    return calls;
  }

  #tapeVector(text: string, vector: Float32Array): void {
    if (!this.#writer || this.#taped.has(text)) return;
    this.#taped.add(text);
    this.#writer.write({ type: "vector", text, vector: vectorText(vector) });
  }
}
