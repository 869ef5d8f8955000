// What a mind is to the scheduler, and the three that need no host: a model, a function and a trained policy.
import { z } from "zod";
import type { Timer } from "../clock.js";
import { messageOf, UsageError } from "../errors.js";
import { parsedJson, stableJson } from "../json.js";
import { shownSoFar } from "../models/answer.js";
import { type Call, UNCOUNTED } from "../models/call.js";
import { type ChatCall, ModelFault, MOST_TOKENS, type Usage } from "../models/server.js";
import type { Models, Thought } from "../models/settings.js";
import { Choice, Result, Steps } from "../models/tape.js";
import { parse, parseArgument } from "../parse.js";
import type { Layout } from "../protocol/observations/layout.js";
import { flatten } from "../protocol/observations/tokens.js";
import { JobStep, Occasion, PolicyInput } from "../protocol/mind-messages.js";
import type { Inspection, Reading, Step, WorldDescription } from "../protocol/world-messages.js";
import { type MemoryRow, wordsOf } from "./memory.js";
import { type Recalled, recallFor } from "./recall.js";

/** A request's way out, to servers or to a tape. */
export interface Calls {
  /** For anything that answers in a model's place. */
  call: Call;
  chat(
    chat: ChatCall,
    onText: (textSoFar: string) => void,
  ): Promise<{ answer: string; cut: boolean; thinking?: string | undefined; logprob?: number | undefined }>;
  /** Absent where no model makes vectors. */
  embed: ((texts: string[]) => Promise<Float32Array[]>) | undefined;
  /** For what a mind of the user's own does on the way. A tape holds its answer, and of the rest only what it spent. */
  chatAside?: Calls["chat"] | undefined;
  spend(usage: Usage): void;
}

/** One asking of one body's mind. */
export interface Asking {
  tick: number;
  /** The body's stream as it was then. */
  rows: readonly MemoryRow[];
  settings: Thought;
  models: Models | undefined;
  world: WorldDescription;
  calls: Calls;
  /** Calls a method of core/mind/minds.lua about this asking. */
  lua<T>(this: void, method: string, schema: z.ZodType<T>, ...args: unknown[]): Promise<T>;
  inspect(this: void): Promise<Inspection>;
  /** Shows a line as far as it has been written. */
  stream(this: void, to: number, words: string): void;
}

/** The run, as a mind may see it between askings. */
export interface WatchedRun {
  readonly seed: number;
  readonly world: WorldDescription;
  readonly outcome: string | undefined;
  /** Asks the world's Lua, and takes in its report. */
  ask<T>(operation: string, args: unknown[], schema: z.ZodType<T>): Promise<T>;
}

export interface Mind {
  /** Whether it is asked when a job is due, or for one step at every tick while the world waits. */
  cadence: "due" | "tick";
  /** A `ModelFault` is counted, or fails a run that waits. Any other error stops the run. */
  think(asking: Asking): Promise<Result>;
  /** Comes before all else, for a mind that learns from what becomes of its steps. `models` are those attached. */
  watch?(run: WatchedRun, models: Models | undefined): void;
  /** Rejects if it could never answer for this body. */
  check?(reading: () => Promise<Reading>): Promise<void>;
  /** `isWhole` is false if the run has failed. */
  close?(isWhole: boolean): Promise<void>;
}

/** The words under `key` in an answer that is still being written. */
export function wordsSoFar(answer: string, key: string): string {
  const texts = answer.matchAll(/[{,]\s*"(\w+)"\s*:\s*("(?:[^"\\]|\\[^u]|\\u[0-9a-fA-F]{4})*)/g);
  const [, , quoted] = [...texts].find(([, name]) => name === key) ?? [];
  const words = quoted !== undefined && parsedJson(`${quoted}"`);
  return typeof words === "string" ? words : "";
}

export const resultOf = ({ json, shown }: Extract<JobStep, { type: "result" }>): Result => ({
  ...parse(Result, parsedJson(json), "a job's result"),
  recalled: shown,
});

const SPENT_ON_THINKING = 'the model spent its tokens on thinking. Raise "thinking_tokens", or lower "thinking"';

/** Carries out the requests of a job in Lua, until it has a result. */
export async function runJob(asking: Asking, chat: Calls["chat"]): Promise<Result> {
  let step = await asking.lua("step", JobStep);
  let hasThought = false;
  while (step.type !== "result") {
    if (step.type === "fault") throw new ModelFault(step.kind, step.message);
    let answer: unknown;
    if (step.type === "recall") {
      const recalled = await recallFor(asking, step.query, asking.calls.embed);
      answer = recalled.map(({ row: { saidBy, ...row }, ...scores }) => ({
        row: { ...row, said_by: saidBy, words: saidBy === undefined ? undefined : wordsOf(row) },
        ...scores,
      }));
    } else {
      const { stream } = step;
      const {
        answer: text,
        cut,
        thinking,
      } = await chat(
        step.chat,
        (soFar) => stream && asking.stream(stream.to, wordsSoFar(shownSoFar(soFar), stream.key)),
      );
      answer = { text, cut };
      hasThought = thinking !== undefined;
    }
    step = await asking.lua("step", JobStep, answer);
  }
  const result = resultOf(step);
  return result.unreadable === "cut" && hasThought ? { ...result, why: SPENT_ON_THINKING } : result;
}

/** A body with a persona: the parts in core/mind/ do its thinking, and the run's models answer them. */
export const modelMind: Mind = {
  cadence: "due",
  think: (asking) => runJob(asking, (...args) => asking.calls.chat(...args)),
};

/** What a mind of the user's own is asked. */
export interface MindRequest extends Omit<Reading, "grounding"> {
  tick: number;
  /** The body's latest rows, oldest first. */
  memories: MemoryRow[];
  /** Set when the body has been spoken to and owes an answer. */
  heard?: { text: string; from: number } | undefined;
  /** Set when the world has asked, and waits for one step. */
  question?: string | undefined;
  /** Why the last answer to that question was refused. */
  refusal?: string | undefined;
}

/** Tells the run of one call that a mind has made on a model, so that it counts in the summary and the budget. */
export type Spend = (call: Usage) => void;

/** What a mind of the user's own can borrow from the built-in one. All of it goes by the moment of the asking. */
export interface MindTools {
  /** What comes to the body's mind, best first. */
  recall(this: void, question: string): Promise<Recalled[]>;
  /**
   * Does the job with the built-in prompts, and gives its steps. `answer` stands in for the run's model.
   * @example const steps = await think(({ messages, schema }) => myModel(messages, schema));
   */
  think(
    this: void,
    answer?: (chat: ChatCall, onText: (textSoFar: string) => void) => Promise<string> | string,
  ): Promise<Step[]>;
  /** Shows a line to the `line` listeners while it is being written. It goes to whoever is owed an answer. */
  stream(this: void, wordsSoFar: string): void;
}

type Decision = Step[] | null | undefined | void;

/** A mind of the user's own. It is scheduled, judged and taped like any other. With no steps, the body keeps to its habit. */
export type MindFunction = (request: MindRequest, spend: Spend, tools: MindTools) => Decision | Promise<Decision>;

const LATEST_ROWS = 32;
const Count = z.number().min(0).max(MOST_TOKENS).transform(Math.ceil);
const Tokens = z.strictObject({ tokensIn: Count, tokensOut: Count, estimated: z.boolean().optional() });

const promptOf = (request: object): string =>
  Object.entries(request)
    .map(([key, value]) => `${key}: ${stableJson(value)}`)
    .join("\n");

/** What JSON cannot hold is still the mind's answer, and is refused like any other that is out of form. */
function answerText(answer: unknown): string {
  try {
    return JSON.stringify(answer ?? null) ?? `a ${typeof answer}`;
  } catch {
    return "a value that is not plain data";
  }
}

function toolsFor(asking: Asking, listener = 0): MindTools {
  const { calls, settings } = asking;
  return {
    recall: (question) => recallFor(asking, { question, count: settings.recall_rows }, calls.embed),
    async think(answer) {
      const own: Calls["chat"] = async (chat, onText) => ({ answer: await answer!(chat, onText), cut: false });
      const chat = answer ? own : calls.chatAside;
      if (!chat) throw new UsageError('think() has no model to ask. Give it a function, or found the run with "live"');
      return ((await runJob(asking, chat)).steps ?? []) as Step[];
    },
    stream: (words) => asking.stream(listener, words),
  };
}

/** Asks whatever answers a `MindRequest` with steps. A tape holds that as one call, on a model of the mind's name. */
export async function askForSteps(
  name: string,
  asking: Asking,
  decide: (request: MindRequest) => Promise<unknown>,
): Promise<Result> {
  const { reading, cause } = await asking.lua("occasion", Occasion);
  const { grounding: _, ...seen } = reading;
  const heard = cause.to === undefined ? undefined : { text: cause.heard!, from: cause.to };
  const occasion = cause.question === undefined ? { heard } : { question: cause.question, refusal: cause.refusal };
  const request = { ...seen, tick: asking.tick, memories: asking.rows.slice(-LATEST_ROWS), ...occasion };
  const send = async () => ({ text: answerText(await decide(structuredClone(request))), ...UNCOUNTED });
  const { answer } = await asking.calls.call({ model: name, prompt: promptOf(request), send });
  if (answer === "null" || answer === "[]") return {};
  const steps = Steps.safeParse(parsedJson(answer)).data;
  const why = `the mind "${name}" returned ${answer.slice(0, 80)}. Return a list of steps, such as [{ verb: "rest" }]`;
  return steps ? { steps } : { unreadable: "malformed", why };
}

export function functionMind(name: string, decide: MindFunction, timer: Timer, timeoutMs: number): Mind {
  const deadlines = new Set<() => void>();
  async function decideInTime(request: MindRequest, asking: Asking): Promise<Decision> {
    const spend: Spend = (call) => asking.calls.spend(parseArgument(Tokens, call, "spend"));
    let cancel = (): void => {};
    const late = new Promise<never>((_, reject) => {
      const message = `the mind "${name}" gave no answer within ${timeoutMs / 1000} s`;
      cancel = timer.after(timeoutMs, () => reject(new ModelFault("timeout", message)));
    });
    deadlines.add(cancel);
    try {
      return await Promise.race([decide(request, spend, toolsFor(asking, request.heard?.from)), late]);
    } catch (error) {
      throw error instanceof ModelFault ? error : new ModelFault("error", messageOf(error));
    } finally {
      cancel();
      deadlines.delete(cancel);
    }
  }
  return {
    cadence: "due",
    think: (asking) => askForSteps(name, asking, (request) => decideInTime(request, asking)),
    close: async () => deadlines.forEach((cancel) => cancel()),
  };
}

export interface PolicyRequest {
  observation: number[];
  mask: boolean[];
  /** What it gave for this body the tick before; empty the first time. */
  memory: number[];
}

/** Where a policy is being asked, so that it can refuse a world that it was not trained in. */
export interface PolicySetting {
  world: WorldDescription;
  layout: Layout;
  inspect(): Promise<Inspection>;
}

/** A mind that is given numbers, not words, and is asked at every tick while the world waits. `moonvale/learn` makes one. */
export interface Policy {
  readonly digest: string;
  decide(request: PolicyRequest, setting: PolicySetting): Promise<Choice>;
}

export const isPolicy = (mind: unknown): mind is Policy =>
  typeof (mind as Partial<Policy> | null)?.decide === "function";

export function policyMind(name: string, policy: Pick<Policy, "decide">): Mind {
  return {
    cadence: "tick",
    async think({ lua, calls, world, inspect }) {
      const { observation: seen, memory: kept } = await lua("observation", PolicyInput);
      const request = { observation: [...flatten(seen)], mask: seen.mask, memory: kept };
      const decide = (): Promise<Choice> => policy.decide(request, { world, layout: seen.layout, inspect });
      const send = async () => ({ text: JSON.stringify(await decide()), ...UNCOUNTED });
      const { answer } = await calls.call({ model: name, prompt: promptOf(request), send });
      const { action, memory, ...scores } = parse(Choice, parsedJson(answer), `the answer of "${name}"`);
      const step = world.actions[action]?.step as Steps[0] | undefined;
      return { steps: step && [step], policy: scores, memory: memory.length > 0 ? memory : undefined };
    },
  };
}
