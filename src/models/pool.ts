// One run's calls on its model servers: each goes where its model is, within the limits, and has a deadline.
import { messageOf } from "../errors.js";
import { stableJson } from "../json.js";
import type { Meter, Spending } from "./meter.js";
import { allowanceOf, Quirks } from "./quirks.js";
import { pause, THROTTLE_PATIENCE_MS, withRetries } from "./retry.js";
import { buildOf, type Route, type Routes } from "./routes.js";
import {
  type ChatAnswer,
  type ChatCall,
  FinalFault,
  type Loading,
  ModelFault,
  type ModelServer,
  type Usage,
} from "./server.js";
import {
  type ChatRole,
  costOf,
  type Models,
  priceOf,
  rateLimitsOf,
  setsTemperature,
  type RoleName,
  ROLES,
} from "./settings.js";
import { bytesOf, countOr, mostTokensOut, promptBytesOf, tokensFor, usageOf } from "./tokens.js";

// A model that is already in memory reports a few tens of milliseconds.
const LOAD_THRESHOLD_MS = 200;
const AVOID_FAILED_MS = 30_000;
const USUAL_RETRY_SECONDS = 60;
const SHORTEST_WAIT_SHOWN_MS = 1000;
const WAITS_SHOWN_EVERY_MS = 10_000;
/** The server may have done all the work for these, and charged for it. */
const MAY_BE_CHARGED = new Set(["timeout", "dropped", "enormous", "malformed", "refusal", "setting"]);

/** Since the run was founded, loaded or resumed. */
export interface ServerUse {
  chatCalls: number;
  embedCalls: number;
  /** Chat calls that the cache answered, which are not among `chatCalls`. */
  cached: number;
  /** Calls that failed while the world waited, and were made again. They change no result. */
  retries: number;
  loads: number;
  /** Loads of a model that the same server had already served in this run. */
  evictions: number;
  seconds: number;
  /** The time in which some call was waiting for a rate limit, or to be made again. */
  waitedSeconds: number;
  /** What the calls that were really made have cost, vectors included, on the models that have a price. */
  paid?: number | undefined;
}

interface ServerState {
  server: ModelServer;
  busy: number;
  served: Set<string>;
  lastModel?: string;
  failedAtMs?: number;
}

/** A call, as far as it can be measured before it is made. */
interface CallSize {
  model: string;
  role: RoleName;
  bytesIn: number;
  /** Absent if there is no limit. */
  mostTokensOut: number | undefined;
}

export const whyUnpriced = (model: string): string =>
  `a limit of cost needs a price for ${model}. Give its role a "price" with --models, or 0 if it runs on your own machine`;

export class ServerPool {
  readonly use: ServerUse = {
    chatCalls: 0,
    embedCalls: 0,
    cached: 0,
    retries: 0,
    loads: 0,
    evictions: 0,
    seconds: 0,
    waitedSeconds: 0,
  };
  readonly #states = new Map<ModelServer, ServerState>();
  readonly #calls = new Set<AbortController>();
  readonly #closing = new AbortController();
  readonly #quirks: Quirks;
  #waitsUntilMs = 0;
  #waitShownAtMs = -Infinity;

  constructor(
    readonly routes: Routes,
    readonly models: Models,
    readonly meter: Meter,
    readonly notice: (text: string) => void,
  ) {
    this.#quirks = new Quirks(notice);
    if (ROLES.some((role) => models[role] && priceOf(models, models[role].name))) this.use.paid = 0;
  }

  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  /** Whether a call on some role's model would have to wait now. */
  get isThrottled(): boolean {
    return ROLES.some((role) => {
      const settings = this.models[role];
      const servers = settings && this.routes.known(settings.name, role)?.servers;
      const isHeld = servers?.every(({ label }) => this.meter.heldMs(label, settings!.name) > 0);
      return (
        isHeld || (!!settings && this.meter.pacedMs(settings.name, rateLimitsOf(this.models, settings.name), 1) > 0)
      );
    });
  }

  /** All that decides a model's answers, beside what it is asked. */
  async identityOf(model: string, role: RoleName = "hero"): Promise<string> {
    const { request, thinking, thinking_tokens } = this.models[role] as ChatRole;
    return stableJson([model, buildOf(await this.routes.to(model, role)), request, thinking, thinking_tokens]);
  }

  async chat(call: ChatCall, onText: (text: string) => void): Promise<ChatAnswer> {
    const { model, role = "hero" } = call;
    const route = await this.routes.to(model, role);
    const send = (asked: ChatCall): Promise<ChatAnswer> => {
      // Ollama loads a model afresh for each size of context, so two roles that share one ask for the same.
      const sharers = [this.models.hero, this.models.small].filter(({ name }) => name === model);
      const contextTokens = asked.contextTokens + Math.max(asked.thinkingTokens ?? 0, ...sharers.map(allowanceOf));
      const bytesIn = promptBytesOf(asked) + bytesOf(stableJson(asked.schema));
      return this.#call(
        route,
        { model, role, bytesIn, mostTokensOut: mostTokensOut(asked) },
        async (server, signal) => {
          this.use.chatCalls++;
          const answer = await server.chat({ ...asked, contextTokens }, signal, onText);
          return { ...answer, ...usageOf(answer, asked) };
        },
      );
    };
    const answer = await this.#quirks.chat(call, this.models[role], send);
    const { text, cut, thinking, tokensIn, tokensOut, estimated, loadMs } = answer;
    const isSampled = answer.isSampled || setsTemperature(this.models[role]) || undefined;
    return {
      text,
      cut,
      thinking,
      tokensIn,
      tokensOut,
      estimated,
      loadMs,
      isSampled,
      ...(call.withLogprob && { logprob: answer.logprob }),
    };
  }

  async embed(texts: string[]): Promise<number[][]> {
    const { name: model, request } = this.models.embedding!;
    const size = { model, role: "embedding" as const, bytesIn: bytesOf(texts.join("")), mostTokensOut: 0 };
    const { vectors } = await this.#call(this.routes.known(model, "embedding")!, size, async (server, signal) => {
      this.use.embedCalls++;
      const reply = await server.embed(model, texts, signal, request);
      return {
        ...reply,
        tokensIn: countOr(reply.tokensIn, () => size.bytesIn),
        tokensOut: 0,
      };
    });
    return vectors;
  }

  /** Makes a call until it succeeds, or it is plain that it will not. */
  persist<T>(call: () => Promise<T>): Promise<T> {
    const onPause = (ms: number, { message }: ModelFault): void => {
      this.use.retries++;
      this.#noteWait(ms, `to try again after ${message}`);
    };
    const outageMs = 1000 * (this.models.retry_seconds ?? USUAL_RETRY_SECONDS);
    return withRetries(call, { timer: this.meter.timer, signal: this.signal, outageMs, onPause });
  }

  close(): void {
    const closed = new ModelFault("dropped", "the run has closed");
    this.#closing.abort(closed);
    for (const call of this.#calls) call.abort(closed);
  }

  #noteWait(ms: number, why: string): void {
    const nowMs = this.meter.timer.nowMs();
    this.use.waitedSeconds += Math.max(0, nowMs + ms - Math.max(nowMs, this.#waitsUntilMs)) / 1000;
    this.#waitsUntilMs = Math.max(this.#waitsUntilMs, nowMs + ms);
    if (ms < SHORTEST_WAIT_SHOWN_MS || nowMs - this.#waitShownAtMs < WAITS_SHOWN_EVERY_MS) return;
    this.#waitShownAtMs = nowMs;
    this.notice(`waiting ${Math.round(ms / 1000)} s ${why}`);
  }

  /** One that is not held, then one that works, then the least busy, then one that has the model loaded. */
  #choose({ servers }: Route, model: string): ServerState {
    const now = this.meter.timer.nowMs();
    const held = ({ server }: ServerState): number => this.meter.heldMs(server.label, model);
    const failing = (state: ServerState): number =>
      Math.max(0, (state.failedAtMs ?? -Infinity) + AVOID_FAILED_MS - now);
    const swaps = (state: ServerState): number =>
      state.lastModel === model ? 0 : state.lastModel === undefined ? 1 : 2;
    for (const server of servers)
      if (!this.#states.has(server)) this.#states.set(server, { server, busy: 0, served: new Set() });
    return servers
      .map((server) => this.#states.get(server)!)
      .sort((a, b) => held(a) - held(b) || failing(a) - failing(b) || a.busy - b.busy || swaps(a) - swaps(b))[0]!;
  }

  async #call<T extends Loading & Usage>(
    route: Route,
    { model, role, bytesIn, mostTokensOut: mostOut }: CallSize,
    send: (server: ModelServer, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const { meter, models } = this;
    const price = priceOf(models, model, role);
    if (!price && meter.maxCost !== undefined) throw new FinalFault("cost", whyUnpriced(model));
    if (mostOut === undefined && meter.maxCost !== undefined)
      throw new FinalFault(
        "cost",
        `a limit of cost needs a limit of tokens, which the "request" of ${role} takes away. Set one there`,
      );
    const spending = (tokensIn: number, tokensOut: number): Spending => ({
      tokens: tokensIn + tokensOut,
      cost: price ? costOf(price, tokensIn, tokensOut) : 0,
    });
    const likely = spending(tokensFor(bytesIn), mostOut ?? 0);
    // No token is shorter than a byte.
    const most = { tokens: likely.tokens, cost: spending(bytesIn, mostOut ?? 0).cost };

    let state: ServerState;
    for (;;) {
      this.signal.throwIfAborted();
      state = this.#choose(route, model);
      const heldMs = meter.heldMs(state.server.label, model);
      if (heldMs > THROTTLE_PATIENCE_MS)
        throw new FinalFault("http_429", `${state.server.label} has asked for a wait of ${Math.ceil(heldMs / 1000)} s`);
      const ms = Math.max(heldMs, meter.pacedMs(model, rateLimitsOf(models, model), most.tokens));
      if (ms > 0)
        this.#noteWait(ms, heldMs > 0 ? `as ${state.server.label} has asked` : `for the rate limit of ${model}`);
      const wait = ms > 0 ? pause(meter.timer, ms, this.signal) : meter.waitForFunds(most.cost);
      if (!wait) break;
      await wait;
    }

    const settle = meter.begin(model, most);
    let actual = spending(0, 0);
    try {
      const reply = await this.#callAt(state, model, send);
      actual = spending(reply.tokensIn, reply.tokensOut);
      // A server that gives no count may have charged for thinking that it did not show.
      if (reply.estimated && meter.maxCost !== undefined) actual.cost = most.cost;
      return reply;
    } catch (error) {
      if (!(error instanceof ModelFault)) throw error;
      if (MAY_BE_CHARGED.has(error.kind)) actual = likely;
      if (error.waitMs !== undefined) meter.hold(state.server.label, model, error.waitMs);
      throw error;
    } finally {
      settle(actual);
      if (price) this.use.paid = (this.use.paid ?? 0) + actual.cost;
    }
  }

  async #callAt<T extends Loading>(
    state: ServerState,
    model: string,
    send: (server: ModelServer, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const { timer } = this.meter;
    const seconds = this.models.timeout_seconds;
    const controller = new AbortController();
    const startedMs = timer.nowMs();
    const late = new ModelFault("timeout", `${state.server.label}: no answer within ${seconds} s`);
    const cancelDeadline = timer.after(1000 * seconds, () => controller.abort(late));
    this.#calls.add(controller);
    state.busy++;
    state.lastModel = model;
    try {
      const reply = await new Promise<T>((resolve, reject) => {
        controller.signal.addEventListener("abort", () => reject(controller.signal.reason as Error));
        send(state.server, controller.signal).then(resolve, reject);
      });
      if ((reply.loadMs ?? 0) > LOAD_THRESHOLD_MS) {
        this.use.loads++;
        if (state.served.has(model)) this.use.evictions++;
      }
      state.served.add(model);
      return reply;
    } catch (error) {
      state.failedAtMs = timer.nowMs();
      controller.abort();
      // A server of the user's own may throw anything.
      throw error instanceof ModelFault ? error : new ModelFault("error", messageOf(error));
    } finally {
      cancelDeadline();
      this.#calls.delete(controller);
      state.busy--;
      this.use.seconds += (timer.nowMs() - startedMs) / 1000;
    }
  }
}
