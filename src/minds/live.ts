// Answers from model servers and from the host's own minds, written to a tape if there is one.
import { MoonvaleError } from "../errors.js";
import { stableJson } from "../json.js";
import type { Cache } from "../models/cache.js";
import { type Call, callKey, chatRequest, send, withEarlier, withRecord } from "../models/call.js";
import type { Meter } from "../models/meter.js";
import { ServerPool, type ServerUse } from "../models/pool.js";
import type { Routes } from "../models/routes.js";
import { type ChatAnswer, type ChatCall, ModelFault } from "../models/server.js";
import { CHAT_ROLES, type Models, type Role, type Thought } from "../models/settings.js";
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
import { asDocument } from "./recall.js";
import type { Answered, Passage, Source } from "./source.js";
import { type KeptVectors, Vectors } from "./vectors.js";

export interface LiveOptions {
  /** The roles, whether or not they are attached. */
  roles: Models;
  /** Without them, bodies with a persona keep to their habits. */
  hasModels: boolean;
  routes: Routes;
  meter: Meter;
  cache?: Cache | undefined;
  thought: Thought;
  minds: Record<string, Mind>;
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
      decisive(header.models?.[role]) === decisive(models?.[role]);
    // A call does not say which role made it, so every role that has its model must be as it was. A body's own model
    // may have stood in for either.
    const isCurrent = ({ model }: TapedCall): boolean => {
      const roles = CHAT_ROLES.filter((role) => header.models?.[role].name === model);
      return (roles.length > 0 ? roles : CHAT_ROLES).every(isSame);
    };
    if (isSame("embedding")) for (const [text, vector] of vectors) takes.vectors.set(text, vector);
    for (const { seq, tick, calls, failure } of landings.values()) {
      const ask = asks.get(seq);
      if (!ask || !calls.every(isCurrent)) continue;
      if (!failure) takes.landings.set(landingKey(ask), tick);
      for (const call of calls) takes.calls.set(callKey(call), call);
    }
  }
  return takes;
}

/** A price or a rate limit changes no answer. */
function decisive(role: Role | null | undefined): string {
  const { price: _price, requests_per_minute: _requests, tokens_per_minute: _tokens, ...rest } = role ?? {};
  return stableJson(rest);
}

type LiveCalls = Calls & { lastChat?: ChatCall; lastModel?: string };

export class Live implements Source {
  readonly tape = undefined;
  readonly models: Models | undefined;
  readonly roles: Models;
  readonly minds: Record<string, Mind>;
  readonly thought: Thought;
  readonly lockstep: boolean;
  readonly use: ServerUse;
  readonly #pool: ServerPool;
  readonly #slots: Queue;
  readonly #earlier: ReturnType<typeof earlierTakes>;
  readonly #vectors: Vectors;
  readonly #cache: Cache | undefined;
  readonly #taped = new Set<string>();
  #writer: TapeWriter | undefined;
  #tell: ((text: string) => boolean) | undefined;

  constructor({ roles, hasModels, routes, meter, cache, thought, minds, lockstep, writer, earlier = [] }: LiveOptions) {
    this.models = hasModels ? roles : undefined;
    this.roles = roles;
    this.minds = minds;
    this.thought = thought;
    this.lockstep = lockstep;
    this.#writer = writer;
    this.#cache = cache;
    this.#pool = new ServerPool(routes, roles, meter, (text) => this.#tell?.(text) || routes.notice(text));
    this.use = this.#pool.use;
    this.#slots = new Queue(thought.in_flight ?? 1);
    this.#earlier = earlierTakes(earlier, this.models);
    const embedder = (): Promise<string> => this.#pool.identityOf(roles.embedding!.name, "embedding");
    const kept: KeptVectors | undefined = cache && {
      find: async (texts) => cache.vectors(await embedder(), texts),
      keep: async (vectors) => cache.keepVectors(await embedder(), vectors),
    };
    this.#vectors = new Vectors((texts) => this.#pool.embed(texts), thought.embed_batch, this.#earlier.vectors, kept);
  }

  get isThrottled(): boolean {
    return this.#pool.isThrottled;
  }

  listen(tell: (text: string) => boolean): void {
    this.#tell = tell;
  }

  open(ask: Ask, isAwaited: boolean, think: (calls: Calls) => Promise<Result>): Passage {
    this.#writer?.write({ type: "ask", ...ask });
    // Where the world waits, the result is meant to be the minds' own, whatever state their server is in.
    const mustSucceed = isAwaited || this.lockstep;
    const answered: Answered = { calls: [] };
    // Landing where it did before keeps the later prompts as they were. A fresh answer takes the time that it takes.
    let earlierLanding = this.#earlier.landings.get(landingKey(ask));
    const calls = this.#callsFor(answered, mustSucceed, () => (earlierLanding = undefined));
    const answer = this.#slots.run(() => this.#answer(answered, calls, think));
    const lockstepTick = this.lockstep ? ask.tick + this.thought.lockstep_ticks : undefined;
    return { answer, mustSucceed, landsAt: () => (isAwaited ? ask.tick : (lockstepTick ?? earlierLanding)) };
  }

  async land(landing: Landing): Promise<void> {
    this.#writer?.write(landing);
    await this.#writer?.flush?.();
  }

  async check(...[{ mind, model }, reading]: Parameters<Required<Source>["check"]>): Promise<void> {
    await this.minds[mind ?? ""]?.check?.(reading);
    if (model === undefined || !this.models) return;
    await this.#pool.routes.to(model).catch((error: ModelFault) => Promise.reject(new MoonvaleError(error.message)));
  }

  knows(text: string): boolean {
    return this.#vectors.has(asDocument(this.models, text));
  }

  expect(text: string): void {
    this.#vectors.expect(asDocument(this.models, text));
  }

  async peek(texts: string[]): Promise<(Float32Array | undefined)[]> {
    return this.models?.embedding ? this.#vectors.of(texts).catch(() => []) : [];
  }

  aside(think: (calls: Calls) => Promise<Result>): Promise<Answered> {
    const answered: Answered = { calls: [] };
    const calls = this.#callsFor(answered, true, () => {});
    calls.embed &&= (texts) => this.#pool.persist(() => this.#vectors.of(texts));
    return this.#answer(answered, calls, think);
  }

  input(tick: number, input: unknown): void {
    this.#writer?.write({ type: "input", tick, input });
  }

  async close(tick: number, isWhole: boolean): Promise<void> {
    this.#pool.close();
    this.#writer?.write({ type: "end", tick });
    this.#writer?.close(isWhole);
    this.#writer = undefined;
    for (const mind of Object.values(this.minds)) await mind.close?.(isWhole);
  }

  async #answer(answered: Answered, calls: LiveCalls, think: (calls: Calls) => Promise<Result>): Promise<Answered> {
    this.#pool.signal.throwIfAborted();
    try {
      const result = await think(calls);
      if (result.unreadable && calls.lastChat) await this.#forget(calls.lastChat);
      return { ...answered, result };
    } catch (error) {
      if (!(error instanceof ModelFault)) throw error;
      return { ...answered, failure: { kind: error.kind, message: error.message, model: calls.lastModel } };
    }
  }

  async #chat(chat: ChatCall, onText: (textSoFar: string) => void): Promise<ChatAnswer> {
    if (!this.#cache) return this.#pool.chat(chat, onText);
    let wasAsked = false;
    const answer = await this.#cache.answer(await this.#pool.identityOf(chat.model, chat.role), chat, () => {
      wasAsked = true;
      return this.#pool.chat(chat, onText);
    });
    if (!wasAsked) this.use.cached++;
    return answer;
  }

  async #forget(chat: ChatCall): Promise<void> {
    await this.#cache?.forget(await this.#pool.identityOf(chat.model, chat.role), chat);
  }

  #callsFor(answered: Answered, mustSucceed: boolean, onFresh: () => void): LiveCalls {
    const persist = <T>(call: () => Promise<T>): Promise<T> => (mustSucceed ? this.#pool.persist(call) : call());
    const sent: Call = (request) => persist(() => send(request));
    const fresh: Call = (request) => {
      calls.lastModel = request.model;
      if (request.chat) onFresh();
      return sent(request);
    };
    const recorded = withRecord(withEarlier(fresh, this.#earlier.calls), answered.calls);
    const chatBy = (call: Call) => (chat: ChatCall, onText: (textSoFar: string) => void) =>
      call(chatRequest((calls.lastChat = chat), () => this.#chat(chat, onText)));
    const embed = async (texts: string[]): Promise<Float32Array[]> => {
      const vectors = await persist(() => this.#vectors.of(texts));
      texts.forEach((text, i) => this.#tapeVector(text, vectors[i]!));
      return vectors;
    };
    const calls: LiveCalls = {
      call: recorded,
      chat: chatBy(recorded),
      chatAside:
        this.models &&
        (async (chat, onText) => {
          const made = await chatBy(sent)(chat, onText);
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
