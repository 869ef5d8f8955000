// The hero model as the ports that `weighing.scales_of` in core/ports/weighing.lua wants.
import { z } from "zod";
import type { ServerPool } from "../models/pool.js";
import { type ChatCall, ModelFault, type Usage } from "../models/server.js";
import type { Models } from "../models/settings.js";
import type { Ports } from "../runtime/vm.js";

/** `schema` is JSON. `vote` numbers a sampled call. */
const Request = z.object({
  prompt: z.string(),
  schema: z.string().optional(),
  max_tokens: z.number(),
  weighs: z.boolean().optional(),
  vote: z.int().optional(),
});

type Chat = (chat: ChatCall) => Promise<{ answer: string; logprob?: number | undefined } & Partial<Usage>>;

/** How a server or a model says that it has no log probabilities to give. */
const CANNOT_WEIGH = new Set(["http_400", "http_422", "setting"]);

export class ModelPorts {
  /** What the model last failed with, which Lua would carry only as words. */
  failure: unknown;
  #chat!: Chat;

  readonly ports: Ports = {
    chat: (given) => this.#ask(Request.parse(given)).catch((error: unknown) => Promise.reject((this.failure = error))),
    fail: (reason) => Promise.reject((this.failure = new ModelFault("malformed", z.string().parse(reason)))),
  };

  constructor(
    readonly models: Models,
    readonly seed: number,
  ) {}

  /** Says where the next decision's calls go. */
  use(chat: Chat): void {
    this.#chat = chat;
    this.failure = undefined;
  }

  async #ask({ prompt, schema, max_tokens, weighs, vote = 0 }: z.infer<typeof Request>): Promise<unknown> {
    try {
      const { answer, logprob, tokensIn, tokensOut, estimated } = await this.#chat({
        model: this.models.hero.name,
        role: "hero",
        messages: [{ role: "user", content: prompt }],
        schema: schema === undefined ? undefined : (JSON.parse(schema) as object),
        maxTokens: max_tokens,
        contextTokens: this.models.context_tokens,
        temperature: vote ? 1 : 0,
        seed: (this.seed + vote) % 2 ** 31,
        withLogprob: weighs,
      });
      return { text: answer, logprob, usage: { tokensIn, tokensOut, estimated } };
    } catch (error) {
      if (weighs && error instanceof ModelFault && CANNOT_WEIGH.has(error.kind)) return { refusal: error.message };
      throw error;
    }
  }
}

/** The hero model, outside any run. */
export class LiveModel {
  readonly ports: Ports;
  #pool: ServerPool;

  constructor(
    readonly newPool: () => ServerPool,
    seed: number,
  ) {
    this.#pool = newPool();
    const model = new ModelPorts(this.#pool.models, seed);
    model.use(async (call) => {
      const { text, ...rest } = await this.#pool.persist(() => this.#pool.chat(call, () => {}));
      return { answer: text, ...rest };
    });
    this.ports = model.ports;
  }

  get isPriced(): boolean {
    return this.#pool.models.hero.price !== undefined;
  }

  /** The signal drops the calls that `work` makes. */
  async during<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T & { cost: number }> {
    if (this.#pool.signal.aborted) this.#pool = this.newPool();
    const [pool, before] = [this.#pool, this.#pool.use.paid ?? 0];
    const drop = (): void => pool.close();
    signal.addEventListener("abort", drop);
    try {
      return { ...(await work()), cost: (pool.use.paid ?? 0) - before };
    } finally {
      signal.removeEventListener("abort", drop);
    }
  }
}
