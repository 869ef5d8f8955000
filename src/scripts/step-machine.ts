import { z } from "zod";
import { hint, messageOf, UsageError } from "../errors.js";
import { stableJson } from "../json.js";
import { askForSteps, type Asking, type Mind, type MindRequest, type WatchedRun } from "../minds/mind.js";
import { FinalFault, ModelFault } from "../models/server.js";
import type { Models } from "../models/settings.js";
import { DecisionId, type Result } from "../models/tape.js";
import { parseArgument } from "../parse.js";
import type { Reading } from "../protocol/world-messages.js";
import { Queue } from "../queue.js";
import { LuaObject } from "./lua-object.js";
import { ModelPorts } from "./model-ports.js";
import type { ScriptHost } from "./script.js";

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

/** What core/agent/mind/ answers. `spent_before` is set if it had answered this asking already, before a resume. */
const Answer = z.object({
  steps: z.unknown(),
  decision: DecisionId.optional(),
  spent_before: z
    .array(z.object({ tokensIn: z.number(), tokensOut: z.number(), estimated: z.boolean().optional() }))
    .optional(),
});
const Fates = z.looseObject({ seq: z.int() });

/** One step machine in one run. Its bodies share a Lua, which starts at the first request, and what they learn. */
export class StepMachineMind implements Mind {
  readonly cadence = "due";
  readonly #queue = new Queue();
  #run!: WatchedRun;
  #model: ModelPorts | undefined;
  #lua!: LuaObject;
  #isClosed = false;

  constructor(
    readonly name: string,
    readonly options: StepMachine["options"],
    readonly host: ScriptHost,
    readonly runId: string,
  ) {}

  watch(run: WatchedRun, models: Models | undefined): void {
    this.#run = run;
    this.#model = models && new ModelPorts(models, run.seed);
    const settings = { ...this.options, run: this.runId, seed: run.seed, world: run.world.name, what: run.world.what };
    this.#lua = new LuaObject({ ...this.host, ports: this.#model?.ports }, "agent.mind", settings);
  }

  async check(reading: () => Promise<Reading>): Promise<void> {
    this.#checkGoal(await reading());
  }

  async think(asking: Asking): Promise<Result> {
    const fates = await asking.lua("fates", Fates);
    const situation = this.#model && (await asking.lua("situation", z.string()));
    let decision: Result["decision"];
    const result = await askForSteps(this.name, asking, async (request) => {
      const key = `${fates.seq} at ${asking.tick}`;
      const asked = { ...request, ...fates, key, situation, text_limits: asking.world.text_limits };
      const answer = await this.#queue.run(() => this.#decide(asked, asking));
      decision = answer.decision;
      for (const call of answer.spent_before ?? []) asking.calls.spend(call);
      // Lua sends keys in any order, and the ledger keeps a proposal as it came.
      return JSON.parse(stableJson(answer.steps));
    });
    return { ...result, ...(decision && { decision }) };
  }

  /** Closes the steps that no resume would. The run has dropped its calls on models by now, so none is waited for. */
  async close(isWhole: boolean): Promise<void> {
    await this.#queue.run(async () => {
      this.#isClosed = true;
      const hasEnded = this.#run.outcome !== undefined;
      try {
        if (!isWhole || this.#lua.hasEnded) return;
        const final = await this.#run.ask("minds", ["final_fates", this.name, hasEnded], z.array(z.unknown()));
        if (final.length > 0) await this.#lua.call("finish", final, hasEnded);
      } finally {
        await this.#lua.close();
      }
    });
  }

  #checkGoal({ state, name }: Pick<Reading, "state" | "name">): void {
    const goal = this.options.goal?.replace(/^-/, "");
    const numbers = state.filter(({ value }) => typeof value === "number").map((each) => each.name);
    if (goal !== undefined && !numbers.includes(goal))
      throw new UsageError(`${name} has no number "${goal}" to be its goal. ${hint(goal, numbers)}`);
  }

  async #decide(asked: MindRequest, { calls }: Asking): Promise<z.infer<typeof Answer>> {
    if (this.#isClosed) throw new FinalFault("dropped", "the run has closed");
    this.#model?.use((chat) => calls.chatAside!(chat, () => {}));
    try {
      this.#checkGoal(asked);
      return Answer.parse(await this.#lua.call("decide", asked));
    } catch (error) {
      // A decision writes rows, so its calls are tried again, and it never is.
      const cause = this.#model?.failure ?? error;
      throw new FinalFault(cause instanceof ModelFault ? cause.kind : "error", messageOf(cause));
    }
  }
}
