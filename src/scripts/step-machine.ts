import { z } from "zod";
import { hint, messageOf, UsageError } from "../errors.js";
import { stableJson } from "../json.js";
import { askForSteps, type Asking, type Mind, type MindRequest, type WatchedRun } from "../minds/mind.js";
import { type ChatCall, FinalFault, ModelFault } from "../models/server.js";
import type { Models } from "../models/settings.js";
import type { Result } from "../models/tape.js";
import { parseArgument } from "../parse.js";
import type { Reading } from "../protocol/world-messages.js";
import { Queue } from "../queue.js";
import type { Ports } from "../runtime/vm.js";
import { Script, type ScriptHost } from "./script.js";

const SOURCE = { name: "agent", text: 'local name, message = ... return require("agent.mind")[name](message)' };

const Options = z.strictObject({
  /** One of the body's own numbers. A step makes progress when it goes up, or with a leading `-`, down. */
  goal: z.string().min(1).optional(),
  /** The share of decisions that try another verb. */
  explore: z.number().min(0).max(1).default(0.1),
});
export type StepMachineOptions = z.input<typeof Options>;

/** A mind that a host starts afresh for each run. Make one with `stepMachine`. */
export class StepMachine {
  constructor(readonly options: z.infer<typeof Options>) {}
}

/**
 * The step machine as a body's mind. It decides with the hero model in a live run, and otherwise by lot,
 * and learns from its rows in the host's database.
 * @example const host = await createHost({ db, minds: { agent: stepMachine({ goal: "basket" }) } });
 */
export function stepMachine(options: StepMachineOptions = {}): StepMachine {
  return new StepMachine(parseArgument(Options, options, "stepMachine"));
}

/** What core/agent/mind/deciders.lua asks of the model. `schema` is JSON. */
const Chat = z.object({
  prompt: z.string(),
  schema: z.string(),
  max_tokens: z.number(),
  weighs: z.boolean().optional(),
});

/** What became of the step that a body last proposed. */
type Fate = { refused?: string | undefined; stopped?: string | undefined; tick?: number };

/** One step machine in one run. Its bodies share a Lua, which starts at the first request, and what they learn. */
export class StepMachineMind implements Mind {
  readonly cadence = "due";
  readonly #fates = new Map<number, Fate>();
  readonly #queue = new Queue();
  #run!: WatchedRun;
  #models: Models | undefined;
  #script: Script | undefined;
  #opened: Promise<unknown> | undefined;
  /** The asking that the Lua is working on, and what its model failed with, which Lua would carry only as words. */
  #current: { asking: Asking; failure?: unknown } | undefined;
  #isClosed = false;

  constructor(
    readonly name: string,
    readonly options: StepMachine["options"],
    readonly host: ScriptHost,
    readonly runId: string,
  ) {}

  watch(run: WatchedRun, models: Models | undefined): void {
    this.#run = run;
    this.#models = models;
    run.events.on("verdict", ({ body, model, ok, check, why }) => {
      // A late answer, or one that another plan has replaced, says nothing about its verb.
      if (model === this.name && check !== "freshness")
        this.#fates.set(body, { refused: ok ? undefined : (why ?? check) });
      else if (ok) this.#fates.delete(body);
    });
    run.events.on("stumble", ({ body, why, tick, from }) => {
      if (from === undefined && this.#fates.has(body)) this.#fates.set(body, { stopped: why, tick });
    });
  }

  async check(reading: () => Promise<Reading>): Promise<void> {
    this.#checkGoal(await reading());
  }

  async think(asking: Asking): Promise<Result> {
    const situation = this.#models && (await asking.lua("situation", z.string()));
    const decide = (request: MindRequest): Promise<unknown> => this.#decide(request, asking, situation);
    return askForSteps(this.name, asking, (request) => this.#queue.run(() => decide(request)));
  }

  /** Closes the steps that are open. The run has dropped its calls on models by now, so none is waited for. */
  async close(): Promise<void> {
    await this.#queue.run(() => {
      this.#isClosed = true;
      return this.#script && this.#finish(this.#script);
    });
  }

  async #finish(script: Script): Promise<void> {
    const { outcome, members } = this.#run;
    const fates = [...this.#fates].map(([id, fate]) => ({
      id,
      ended: outcome !== undefined,
      ...fate,
      ...(!members.get(id)?.alive && { stopped: "it died" }),
    }));
    try {
      if (!script.vm.ended) await script.run(["finish", fates]);
    } finally {
      await script.vm.close();
    }
  }

  #checkGoal({ state, name }: Pick<Reading, "state" | "name">): void {
    const goal = this.options.goal?.replace(/^-/, "");
    const numbers = state.filter(({ value }) => typeof value === "number").map((each) => each.name);
    if (goal !== undefined && !numbers.includes(goal))
      throw new UsageError(`${name} has no number "${goal}" to be its goal. ${hint(goal, numbers)}`);
  }

  async #decide(request: MindRequest, asking: Asking, situation: string | undefined): Promise<unknown> {
    if (this.#isClosed) throw new FinalFault("dropped", "the run has closed");
    const fate = this.#fates.get(request.id);
    // The world may have gone on while this waited its turn. How far must change nothing.
    const last = (fate?.tick ?? -1) < asking.tick ? fate : {};
    this.#fates.delete(request.id);
    this.#current = { asking };
    try {
      this.#checkGoal(request);
      await (this.#opened ??= this.#open(asking));
      const asked = { ...request, last, situation, text_limits: asking.world.text_limits };
      const steps = await this.#script!.run(["decide", asked]);
      // Lua sends keys in any order, and the ledger keeps a proposal as it came.
      return JSON.parse(stableJson(steps));
    } catch (error) {
      // A decision draws lots and writes rows, so its calls are tried again, and it never is.
      const cause = this.#current.failure ?? error;
      throw new FinalFault(cause instanceof ModelFault ? cause.kind : "error", messageOf(cause));
    }
  }

  #open({ world }: Asking): Promise<unknown> {
    const failWith = (error: unknown): Promise<never> => Promise.reject((this.#current!.failure = error));
    const ports: Ports = {
      chat: (given) => this.#chat(Chat.parse(given)).catch(failWith),
      fail: (reason) => failWith(new ModelFault("malformed", z.string().parse(reason))),
    };
    // It reaches the model and nothing else, whatever the host's scripts may.
    this.#script = new Script({ ...this.host, fetch: undefined, ports: this.#models && ports }, SOURCE);
    const settings = { ...this.options, run: this.runId, seed: this.#run.seed, world: world.name, what: world.what };
    return this.#script.run(["open", settings]);
  }

  async #chat({ prompt, schema, max_tokens, weighs }: z.infer<typeof Chat>): Promise<unknown> {
    const { hero, context_tokens } = this.#models!;
    const chat: ChatCall = {
      model: hero.name,
      role: "hero",
      messages: [{ role: "user", content: prompt }],
      schema: JSON.parse(schema) as object,
      maxTokens: max_tokens,
      contextTokens: context_tokens,
      temperature: 0,
      seed: this.#run.seed % 2 ** 31,
      withLogprob: weighs,
    };
    const { answer, logprob } = await this.#current!.asking.calls.chatAside!(chat, () => {});
    return { text: answer, logprob };
  }
}
