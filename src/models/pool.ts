import type { Timer } from "../clock.js";
import {
  type ChatAnswer,
  type ChatCall,
  type Loading,
  ModelFault,
  type ModelServer,
  MOST_TOKENS,
  type Usage,
} from "./server.js";

// A model that is already in memory reports a few tens of milliseconds.
const LOAD_THRESHOLD_MS = 200;
const AVOID_FAILED_MS = 30_000;
// Far fewer than English needs, so that digits, names and other scripts fit too.
const BYTES_PER_TOKEN = 2.5;
const FRAMING_TOKENS = 16;

export interface ServerUse {
  chatCalls: number;
  embedCalls: number;
  /** Calls that failed while the world waited, and were made again. They change no result. */
  retries: number;
  loads: number;
  /** Loads of a model that the same server had already served in this run. */
  evictions: number;
  seconds: number;
}

interface Seat {
  server: ModelServer;
  busy: number;
  served: Set<string>;
  lastModel?: string;
  failedAtMs?: number;
}

/** A count that a server has left out, or that cannot be true, is estimated. Otherwise no budget would ever be spent. */
function usageOf(reported: ChatAnswer, { messages }: ChatCall): Usage {
  const isCount = (count: number): boolean => Number.isInteger(count) && count > 0 && count <= MOST_TOKENS;
  const estimate = (text: string): number => Math.ceil(new TextEncoder().encode(text).length / BYTES_PER_TOKEN);
  const tokensIn = isCount(reported.tokensIn)
    ? reported.tokensIn
    : estimate(messages.map(({ content }) => content).join("")) + FRAMING_TOKENS * messages.length;
  const tokensOut = isCount(reported.tokensOut) ? reported.tokensOut : estimate(reported.text);
  const isReported = tokensIn === reported.tokensIn && tokensOut === reported.tokensOut;
  return { tokensIn, tokensOut, ...(!isReported && { estimated: true }) };
}

/** Spreads calls over servers, and gives each a deadline. */
export class ServerPool {
  readonly use: ServerUse = { chatCalls: 0, embedCalls: 0, retries: 0, loads: 0, evictions: 0, seconds: 0 };
  readonly #seats: Seat[];
  readonly #calls = new Set<AbortController>();
  #closed = false;

  constructor(
    servers: readonly ModelServer[],
    readonly timer: Timer,
    readonly timeoutMs: number,
  ) {
    this.#seats = servers.map((server) => ({ server, busy: 0, served: new Set() }));
  }

  async chat(call: ChatCall, onText: (text: string) => void): Promise<ChatAnswer> {
    this.use.chatCalls++;
    const answer = await this.#call(call.model, (server, signal) => server.chat(call, signal, onText));
    // Some servers cut a long prompt and say nothing; a full context is the only sign.
    if (answer.tokensIn >= call.contextTokens)
      throw new ModelFault("context", "the prompt filled the model's whole context");
    const { text, cut, logprob } = answer;
    return { text, cut, ...(call.withLogprob && { logprob }), ...usageOf(answer, call) };
  }

  async embed(model: string, texts: string[]): Promise<number[][]> {
    this.use.embedCalls++;
    return (await this.#call(model, (server, signal) => server.embed(model, texts, signal))).vectors;
  }

  close(): void {
    this.#closed = true;
    for (const call of this.#calls) call.abort(new ModelFault("dropped", "the run has closed"));
  }

  /** A working server before a failing one, then the least busy, then one that holds the model already. */
  #choose(model: string): Seat {
    const now = this.timer.nowMs();
    const failing = (seat: Seat): number => Math.max(0, (seat.failedAtMs ?? -Infinity) + AVOID_FAILED_MS - now);
    const swaps = (seat: Seat): number => (seat.lastModel === model ? 0 : seat.lastModel === undefined ? 1 : 2);
    return this.#seats.toSorted((a, b) => failing(a) - failing(b) || a.busy - b.busy || swaps(a) - swaps(b))[0]!;
  }

  async #call<T extends Loading>(
    model: string,
    send: (server: ModelServer, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    if (this.#closed) throw new ModelFault("dropped", "the run has closed");
    const [seat, controller, startedMs] = [this.#choose(model), new AbortController(), this.timer.nowMs()];
    const late = new ModelFault("timeout", `${seat.server.label}: no answer within ${this.timeoutMs / 1000} s`);
    const cancelDeadline = this.timer.after(this.timeoutMs, () => controller.abort(late));
    this.#calls.add(controller);
    seat.busy++;
    seat.lastModel = model;
    try {
      const reply = await new Promise<T>((resolve, reject) => {
        controller.signal.addEventListener("abort", () => reject(controller.signal.reason as Error));
        send(seat.server, controller.signal).then(resolve, reject);
      });
      if ((reply.loadMs ?? 0) > LOAD_THRESHOLD_MS) {
        this.use.loads++;
        if (seat.served.has(model)) this.use.evictions++;
      }
      seat.served.add(model);
      return reply;
    } catch (error) {
      seat.failedAtMs = this.timer.nowMs();
      controller.abort();
      throw error;
    } finally {
      cancelDeadline();
      this.#calls.delete(controller);
      seat.busy--;
      this.use.seconds += (this.timer.nowMs() - startedMs) / 1000;
    }
  }
}
