// The step machine with tools written in TypeScript. core/agent/hosted.lua decides, learns and writes the rows.
import { z } from "zod";
import { hint, messageOf, MoonvaleError, UsageError } from "../errors.js";
import type { ServerPool } from "../models/pool.js";
import { parse, parseArgument } from "../parse.js";
import { luaRecord } from "../protocol/shapes.js";
import { Queue } from "../queue.js";
import { callable } from "../run/options.js";
import type { Ports } from "../runtime/vm.js";
import type {
  AgentOptions,
  AgentStep,
  Decider,
  Ending,
  Features,
  Task,
  TaskLimits,
  TaskRows,
  TaskState,
} from "./agent-types.js";
import { LuaObject } from "./lua-object.js";
import { LiveModel } from "./model-ports.js";
import type { ScriptHost } from "./script.js";

const ROW_ORDER: Record<keyof TaskRows, string> = {
  state: "n",
  feature: "n, name",
  category: "n, name",
  candidate: "n, move",
  decision: "n",
  outcome: "n",
  prediction: "n, move",
};

const Feature = z.union([z.string(), z.number(), z.boolean()], "this must be text, a finite number or a boolean");
const Options = z
  .strictObject({
    tools: z
      .record(z.string().min(1), z.strictObject({ what: z.string(), run: callable() }))
      .refine((tools) => Object.keys(tools).length > 0, "there must be a tool"),
    decider: callable().optional(),
    live: z.boolean().optional(),
    question: z.string().default("Which tool comes next?"),
    allowed: callable().optional(),
    state: callable().optional(),
    mode: z.enum(["rank", "shadow", "evidence"]).default("rank"),
    explore: z.number().min(0).max(1).default(0.1),
    seed: z.int().min(0).default(1),
    words: z.boolean().default(true),
  })
  .refine(({ decider, live }) => !decider !== !live, 'give either a "decider", or "live" for the hero model');
const Beginning = z.strictObject({ features: z.record(z.string(), Feature), id: z.string().min(1) }).partial();
const Limits = z
  .strictObject({ maxSteps: z.int().min(0), maxCost: z.number().min(0), signal: z.instanceof(AbortSignal) })
  .partial();
const Report = z.strictObject({
  outcome: z.enum(["complete", "no_effect", "broken", "denied"]).default("complete"),
  note: z.string().optional(),
  done: z.boolean().optional(),
  features: z.record(z.string(), Feature).optional(),
});

const Step = z.object({ n: z.int(), verb: z.string(), outcome: z.string(), note: z.string().optional() });
const Held = z.object({ id: z.string(), text: z.string(), features: luaRecord(Feature), steps: z.array(Step) });
const Opened = z.object({ ending: z.unknown().optional(), verb: z.string().optional(), is_tool: z.boolean() });
const Ended = z.object({
  stop: z.enum(["done", "failed", "steps", "cost"]),
  why: z.string().optional(),
  steps: z.int(),
  cost: z.number(),
});
const Asked = z.object({ text: z.string(), options: z.record(z.string(), z.string()) });

/** Stops waiting for work that takes no notice of the signal. */
async function unlessAborted<T>(signal: AbortSignal, work: () => T | Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const done = new AbortController();
  const aborted = new Promise<never>((_, reject) =>
    signal.addEventListener("abort", () => reject(signal.reason), { signal: done.signal }),
  );
  return Promise.race([aborted, (async () => work())()]).finally(() => done.abort());
}

/** Made by `host.agent`. Its tasks may run side by side, and all learn from the host's database. */
export class Agent<Name extends string = string, F = Features> {
  readonly #options: AgentOptions<Name, F>;
  readonly #host: ScriptHost;
  readonly #lua: LuaObject;
  readonly #model: LiveModel | undefined;
  /** Those that have yet to end, so that each has one handle, whose steps take turns. */
  readonly #tasks = new Map<string, Task<F>>();
  readonly #queue = new Queue();
  readonly #closing = new AbortController();
  readonly #onClose: () => void;
  #deciding = this.#closing.signal;

  /** @internal */
  constructor(options: AgentOptions<Name, F>, host: ScriptHost, newPool: () => ServerPool, onClose: () => void) {
    const { tools, question, mode, explore, seed, words } = parseArgument(Options, options, "agent");
    this.#options = options;
    this.#host = host;
    this.#onClose = onClose;
    this.#model = options.live ? new LiveModel(newPool, seed) : undefined;
    const decide: Ports[string] = (state, asked) =>
      unlessAborted(this.#deciding, () =>
        options.decider!(z.string().parse(state), Asked.parse(asked) as Parameters<Decider<Name>>[1], this.#deciding),
      );
    const whats = Object.fromEntries(Object.entries(tools).map(([name, { what }]) => [name, what]));
    const settings = { tools: whats, question, mode, explore, seed, words };
    this.#lua = new LuaObject({ ...host, ports: this.#model?.ports ?? { decide } }, "agent.hosted", settings);
  }

  /** With an `id` of your own, another process can resume it. */
  async begin(text: string, options: { features?: F; id?: string } = {}): Promise<Task<F>> {
    const { features = {}, id } = parseArgument(Beginning, options, "begin");
    return this.#taskOf(await this.#call("begin", parseArgument(z.string(), text, "begin's text"), features, id));
  }

  /** The task as it stood after its last closed step, if there is such a task. */
  async resume(id: string): Promise<Task<F> | undefined> {
    return this.#queue.run(async () => {
      this.#closing.signal.throwIfAborted();
      const known = this.#tasks.get(parseArgument(z.string(), id, "resume's id"));
      const held = !known && (await this.#lua.call("resume", id));
      return held ? this.#taskOf(held) : known;
    });
  }

  /** Aborts the steps that are under way. Closing the host does too. */
  async close(): Promise<void> {
    this.#closing.abort(new MoonvaleError("this agent has been closed"));
    await this.#queue.run(() => this.#lua.close());
    this.#onClose();
  }

  #call(method: string, ...args: unknown[]): Promise<unknown> {
    return this.#queue.run(() => (this.#closing.signal.throwIfAborted(), this.#lua.call(method, ...args)));
  }

  #taskOf(held: unknown): Task<F> {
    const state = Held.parse(held) as Omit<z.infer<typeof Held>, "features"> & { features: F };
    const turns = new Queue();
    const step: Task<F>["step"] = (limits = {}) =>
      turns.run(async () => {
        this.#tasks.set(state.id, task);
        const ending = await this.#turn(state, limits);
        if (ending?.stop === "done") this.#tasks.delete(state.id);
        return ending;
      });
    const run: Task<F>["run"] = async (limits) => {
      let ending: Ending | undefined;
      while (!ending) ending = await step(limits);
      return ending;
    };
    const task = Object.assign(state, { step, run, rows: () => this.#rowsOf(state.id) });
    this.#tasks.set(state.id, task);
    return task;
  }

  async #turn(
    task: TaskState<F> & { features: F; steps: AgentStep[] },
    given: TaskLimits,
  ): Promise<Ending | undefined> {
    const limits = parseArgument(Limits, given, "a task's limits");
    if (limits.maxCost !== undefined && !this.#model?.isPriced)
      throw new UsageError('"maxCost" needs "live", and a hero model that has a "price"');
    const signal = AbortSignal.any([this.#closing.signal, ...(limits.signal ? [limits.signal] : [])]);
    const turn = { max_steps: limits.maxSteps, max_cost: limits.maxCost, ...this.#situationOf(task) };
    const { ending, verb, is_tool, cost } = await unlessAborted(signal, () =>
      this.#queue.run(() => this.#decide(task.id, turn, signal)),
    );
    if (ending) return Ended.parse(await this.#call("finish", task.id, ending, cost));

    const report = is_tool ? await this.#perform(verb as Name, task, signal) : Report.parse({});
    const features = report.features && { ...task.features, ...report.features };
    task.steps.push(Step.parse(await this.#call("close", task.id, { ...report, features, cost })));
    if (features) Object.assign(task, { features });
    return report.done ? Ended.parse(await this.#call("finish", task.id, undefined, 0)) : undefined;
  }

  #situationOf(task: TaskState<F>): { allowed: string[]; state: string | undefined } {
    const { tools, allowed, state } = this.#options;
    const names = Object.keys(tools);
    const open = allowed ? parse(z.array(z.string()), allowed(task), 'what "allowed" returns') : names;
    const unknown = open.find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw new UsageError(`"allowed" names "${unknown}", which is no tool. ${hint(unknown, names)}`);
    return { allowed: open, state: state && parse(z.string(), state(task), 'what "state" returns') };
  }

  async #decide(id: string, turn: object, signal: AbortSignal): Promise<z.infer<typeof Opened> & { cost: number }> {
    signal.throwIfAborted();
    this.#deciding = signal;
    const open = async () => Opened.parse(await this.#lua.call("open", id, turn));
    return this.#model ? this.#model.during(signal, open) : { ...(await open()), cost: 0 };
  }

  async #perform(name: Name, task: TaskState<F>, signal: AbortSignal): Promise<z.infer<typeof Report>> {
    let result: unknown;
    try {
      result = await unlessAborted(signal, () => this.#options.tools[name].run(task, signal));
    } catch (error) {
      signal.throwIfAborted();
      result = { outcome: "broken", note: `${name} raised an error: ${messageOf(error)}` };
    }
    return parseArgument(Report, result ?? {}, `what the tool "${name}" returns`);
  }

  async #rowsOf(id: string): Promise<TaskRows> {
    const db = (await this.#host.db.forScripts?.()) ?? this.#host.db;
    const rows = {} as TaskRows;
    for (const [table, order] of Object.entries(ROW_ORDER))
      rows[table as keyof TaskRows] = await db.exec(`select * from tablua_${table} where task = ? order by ${order}`, [
        id,
      ]);
    return rows;
  }
}
