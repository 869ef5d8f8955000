import { z } from "zod";
import { hint, UsageError } from "../errors.js";
import { parsedJson, stableJson } from "../json.js";
import type { LuaValue } from "../protocol/codec.js";
import type { Reading, Step } from "../protocol/world-messages.js";
import {
  functionMind,
  isPolicy,
  type Mind,
  type MindFunction,
  type MindRequest,
  type Policy,
  policyMind,
  type Spend,
} from "../minds/mind.js";
import { parseArgument } from "../parse.js";
import type { Fetch } from "./fetch.js";
import { usageOf } from "../models/tokens.js";
import type { Run } from "../run/run.js";
import { Script, type ScriptHost } from "./script.js";
import { withOllama } from "./job.js";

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

  /** @internal */
  checkGoal({ state, name }: Pick<Reading, "state" | "name">): void {
    const goal = this.options.goal?.replace(/^-/, "");
    const numbers = state.filter(({ value }) => typeof value === "number").map((each) => each.name);
    if (goal !== undefined && !numbers.includes(goal))
      throw new UsageError(`${name} has no number "${goal}" to be its goal. ${hint(goal, numbers)}`);
  }
}

/**
 * The step machine as a body's mind. It decides with the hero model in a live run, and otherwise by lot,
 * and learns from its rows in the host's database.
 * @example const host = await createHost({ db, minds: { agent: stepMachine({ goal: "basket" }) } });
 */
export function stepMachine(options: StepMachineOptions = {}): StepMachine {
  return new StepMachine(parseArgument(Options, options, "stepMachine"));
}

const Message = z.object({ content: z.string() });
const Chat = z.object({ messages: z.array(Message) });
const Reply = z.object({ message: Message, prompt_eval_count: z.number().catch(0), eval_count: z.number().catch(0) });

const jsonOf = (body: string | Uint8Array = ""): unknown => parsedJson(Buffer.from(body).toString());

/** `host`, with its Ollama, telling `spend` of each call that is answered. */
function metered(host: ScriptHost, spend: Spend): ScriptHost {
  const send = withOllama(host).fetch!;
  const fetch: Fetch = async (request) => {
    const response = await send(request);
    const reply = Reply.safeParse(jsonOf(response.body)).data;
    if (reply) {
      const reported = { tokensIn: reply.prompt_eval_count, tokensOut: reply.eval_count };
      spend(usageOf(reported, Chat.parse(jsonOf(request.body)).messages, reply.message.content));
    }
    return response;
  };
  return { ...host, fetch };
}

/** What became of the step that a body last proposed. */
type Fate = { refused?: string | undefined; stopped?: string | undefined };

/** One step machine in one run. Its bodies share a Lua, which starts at the first request, and what they learn. */
class AgentSession {
  readonly #fates = new Map<number, Fate>();
  #script: Script | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #inFlight = 0;
  /** That of the request which the Lua is working on. */
  #spend: Spend | undefined;

  constructor(
    readonly host: ScriptHost,
    readonly run: Run,
    readonly name: string,
    readonly machine: StepMachine,
  ) {
    run.on("verdict", ({ body, model, ok, check, why }) => {
      // A late answer, or one that another plan has replaced, says nothing about its verb.
      if (model === name && check !== "freshness") this.#fates.set(body, { refused: ok ? undefined : (why ?? check) });
      else if (ok) this.#fates.delete(body);
    });
    run.on("stumble", ({ body, why }) => {
      if (this.#fates.has(body)) this.#fates.set(body, { stopped: why });
    });
  }

  async ask(request: MindRequest, spend: Spend): Promise<Step[]> {
    this.machine.checkGoal(request);
    const last = this.#fates.get(request.id);
    this.#fates.delete(request.id);
    this.#inFlight++;
    const steps = await this.#call(
      "decide",
      { ...request, last, text_limits: this.run.world.text_limits },
      spend,
    ).finally(() => this.#inFlight--);
    // Lua sends keys in any order, and the ledger keeps a proposal as it came.
    return JSON.parse(stableJson(steps)) as Step[];
  }

  /** Closes the steps that are open. A model that is still thinking is not waited for. */
  async close(): Promise<void> {
    if (!this.#script) return;
    const ended = this.run.outcome !== undefined;
    const living = new Set(this.run.members.filter(({ alive }) => alive).map(({ id }) => id));
    const fates = [...this.#fates].map(([id, fate]) => ({
      id,
      ended,
      ...fate,
      ...(!living.has(id) && { stopped: "it died" }),
    }));
    try {
      if (!this.#script.vm.ended && !(this.run.models && this.#inFlight > 0)) await this.#call("finish", fates);
    } finally {
      await this.#script.vm.close();
    }
  }

  #call(name: string, message: unknown, spend?: Spend): Promise<LuaValue> {
    if (!this.#script) {
      const { id, seed, world, models } = this.run;
      // It reaches the model and nothing else, whatever the host's scripts may.
      const host = { ...this.host, fetch: undefined };
      const script = (this.#script = new Script(models ? metered(host, (call) => this.#spend?.(call)) : host, SOURCE));
      const model = models && { model: models.hero.name, context: models.context_tokens, seed: seed % 2 ** 31 };
      this.#last = script.run([
        "open",
        { ...this.machine.options, run: id, seed, world: world.name, what: world.what, model },
      ]);
    }
    const result = this.#last.then(() => {
      this.#spend = spend;
      return this.#script!.run([name, message]);
    });
    const ready = this.#last;
    // A failure to open is every request's failure. Any other is only its own.
    this.#last = result.catch(() => ready);
    this.#last.catch(() => {});
    return result;
  }
}

/** A host's minds as one run has them: its step machines belong to that run alone. */
export class RunMinds {
  readonly minds: Record<string, Mind> = {};
  readonly #joiners: ((run: Run) => void)[] = [];

  constructor(
    host: ScriptHost,
    minds: Record<string, MindFunction | StepMachine | Policy> = {},
    readonly timeoutMs: number,
  ) {
    for (const [name, mind] of Object.entries(minds)) {
      if (isPolicy(mind)) this.minds[name] = policyMind(name, mind);
      else if (mind instanceof StepMachine) this.minds[name] = this.#seat(host, name, mind);
      else this.minds[name] = functionMind(name, mind, host.timer, timeoutMs);
    }
  }

  /** Must come before the run's first tick. */
  join(run: Run): void {
    for (const join of this.#joiners) join(run);
  }

  /** A save's requests are asked again while its run is still being made, so they wait for `join`. */
  #seat(host: ScriptHost, name: string, machine: StepMachine): Mind {
    let session: AgentSession | undefined;
    const joined = new Promise<AgentSession>((resolve) => {
      this.#joiners.push((run) => resolve((session = new AgentSession(host, run, name, machine))));
    });
    const mind = functionMind(
      name,
      async (request, spend) => (await joined).ask(request, spend),
      host.timer,
      this.timeoutMs,
    );
    return {
      ...mind,
      check: async (reading) => machine.checkGoal(await reading()),
      async close() {
        await mind.close?.();
        await session?.close();
      },
    };
  }
}
