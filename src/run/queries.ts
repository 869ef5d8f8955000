// The game's side of a world's queries.
import { z } from "zod";
import { hint, messageOf, MoonvaleError, UsageError } from "../errors.js";
import { Abandoned } from "../minds/source.js";
import { Data } from "../protocol/world-messages.js";
import type { Input } from "./inputs.js";
import type { RunState } from "./state.js";

// oxlint-disable-next-line typescript/no-explicit-any -- each world declares its own
export type QueryHandler = (args: any) => unknown;

/** The game's answer to a query failed, or did not fit. The query still waits, and the run can go on. */
export class QueryFailed extends MoonvaleError {
  override name = "QueryFailed";
}

const Waiting = z.array(z.object({ name: z.string(), args: Data, shown: Data }));

/** JSON would turn these into null, which the world would take for no answer. */
function finite(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value))
    throw new Error(`"${key}" is ${value}. Give a finite number`);
  return value;
}

export class QueryHandlers {
  /** Whether a handler is at work. It may read the run that waits for it. */
  isAnswering = false;
  /** Stops waiting for the handlers that are at work. Their queries are left for a resume. */
  abandon = (): void => {};
  readonly #handlers = new Map<string, QueryHandler>();

  constructor(readonly runState: RunState) {}

  get isEmpty(): boolean {
    return this.#handlers.size === 0;
  }

  add(name: string, handler: QueryHandler): () => void {
    const { name: world, queries } = this.runState.world;
    if (!queries.includes(name)) throw new UsageError(`${world} has no query "${name}". ${hint(name, queries)}`);
    if (typeof handler !== "function") throw new UsageError(`onQuery takes a function that answers "${name}"`);
    if (this.#handlers.has(name))
      throw new UsageError(`the query "${name}" has a handler already. Call what onQuery returned to remove it`);
    this.#handlers.set(name, handler);
    return () => {
      if (this.#handlers.get(name) === handler) this.#handlers.delete(name);
    };
  }

  /** Asks the handlers all at once, and gives their answers as one input, if there are any. */
  async answers(): Promise<Input | undefined> {
    const waiting = await this.runState.call("queries", [], Waiting);
    const handled = waiting.filter(({ name }) => this.#handlers.has(name));
    const answer = async ({ name, args, shown }: (typeof waiting)[number]) => {
      try {
        // The world is given what a tape would hold, so that a replay gets the very same.
        const text = JSON.stringify((await this.#handlers.get(name)!(shown)) ?? {}, finite);
        return { name, args, answer: JSON.parse(text) as unknown };
      } catch (cause) {
        throw new QueryFailed(`the handler of the query "${name}" failed: ${messageOf(cause)}`, { cause });
      }
    };
    this.isAnswering = true;
    const answers = await new Promise<Awaited<ReturnType<typeof answer>>[]>((resolve, reject) => {
      this.abandon = () => reject(new Abandoned("this run was closed while it waited for an answer"));
      Promise.all(handled.map(answer)).then(resolve, reject);
    }).finally(() => (this.isAnswering = false));
    return answers.length > 0 ? { type: "answers", answers } : undefined;
  }
}
