// Questions from outside the world. Nothing of them reaches a row, a tape, the run's counts or a later prompt.
import { z } from "zod";
import { MoonvaleError } from "../errors.js";
import { messagesOf } from "../models/call.js";
import { costOf, type Models, priceOf } from "../models/settings.js";
import type { TapedCall } from "../models/tape.js";
import { folded } from "../names.js";
import { Note } from "../protocol/world-messages.js";
import { inParallel, Queue } from "../queue.js";
import type { MemoryRow } from "./memory.js";
import { type Asking, type Calls, runJob } from "./mind.js";
import { optionsOf, type SurveyQuestion, valueOf } from "./questions.js";
import type { ScheduledRun } from "./scheduler.js";
import { CostLimitReached, type Source } from "./source.js";

/** One body's answer to one question. */
export const Interview = z.object({
  tick: z.int(),
  body: z.int(),
  name: z.string(),
  /** The question's name. */
  item: z.string(),
  question: z.string(),
  /** In its own words. It is absent if there is an `error`. */
  text: z.string().optional(),
  choice: z.string().optional(),
  /** The number on a scale, or 1 for yes and 0 for no. */
  value: z.number().optional(),
  /** The right choice: a control's, or the one that the body's rows and notes call for. */
  expected: z.string().optional(),
  /** Why the model's answer could not be used. */
  error: z.string().optional(),
  /** The rows in its prompt, best first. A model may invent, so read its answer beside these. */
  recalled: z.array(z.object({ id: z.int(), tick: z.int(), text: z.string() })),
  /** The text of each note that it held. */
  notes: z.array(z.string()),
  model: z.string().optional(),
  prompt: z.string().optional(),
  tokensIn: z.number(),
  tokensOut: z.number(),
  cost: z.number().optional(),
});
export type Interview = z.infer<typeof Interview>;

const Reply = z.object({ text: z.string(), choice: z.string().optional() });

/**
 * These come of one prompt. Any other fault is the server's, and would spoil the whole survey. A fault's own message
 * names its server, and an answer may be published.
 */
const OWN_FAULTS: Partial<Record<string, string>> = {
  malformed: "the server's answer could not be read",
  context: "the prompt did not fit the model's context_tokens",
  refusal: "the model refused",
  enormous: "the server's answer was too large",
};

type InterviewedRun = ScheduledRun & { call<T>(method: string, args: unknown[], schema: z.ZodType<T>): Promise<T> };

export interface Surveying {
  /** By default, all the living who have a persona and are no player. */
  bodies: number[] | undefined;
  questions: SurveyQuestion[];
  isStopped: () => boolean;
  onProgress?: ((progress: { total: number; done: number }) => void) | undefined;
}

class Stopped extends Error {}

function hasHeard(words: string, rows: readonly MemoryRow[], notes: Note[]): boolean {
  const wanted = folded(words);
  const texts = [...notes.flatMap(({ text, topic = "" }) => [text, topic]), ...rows.map(({ text }) => text)];
  return texts.some((text) => folded(text).includes(wanted));
}

function spendingOn(call: TapedCall | undefined, models: Models) {
  if (!call) return { tokensIn: 0, tokensOut: 0 };
  const { model, prompt, tokensIn, tokensOut } = call;
  const price = priceOf(models, model);
  return { model, prompt: messagesOf(prompt), tokensIn, tokensOut, cost: price && costOf(price, tokensIn, tokensOut) };
}

/** `inSlot` holds a call back until the server has room for it. */
async function interview(
  run: InterviewedRun,
  source: Source,
  body: number,
  { name: item, question, form, expect, heard_of }: SurveyQuestion,
  inSlot: <T>(call: () => Promise<T>) => Promise<T>,
): Promise<Interview> {
  const seq = await run.ask("minds", ["interview", body, { question, options: optionsOf(form) }], z.int());
  const lua: Asking["lua"] = (method, schema, ...args) => run.ask("minds", [method, seq, ...args], schema);
  try {
    const rows = await run.stream(body);
    const notes = await run.call("notes", [body], z.array(Note));
    const { tick, world } = run;
    const { thought: settings, models } = source;
    const { calls, result, failure } = await source.aside!((given: Calls) =>
      runJob(
        { tick, rows, settings, models, world, calls: given, lua, inspect: () => run.inspect(), stream() {} },
        (...args) => inSlot(() => given.chat(...args)),
      ),
    );
    const { name } = run.member(body);
    if (failure?.kind === "cost") throw new CostLimitReached(`the interviews stop: ${failure.message}`);
    const fault = failure && OWN_FAULTS[failure.kind];
    if (failure && !fault) throw new MoonvaleError(`${name} gave no answer: ${failure.message}`);
    const reply = Reply.safeParse(result?.data).data;
    const recalled = (result?.recalled ?? []).map(({ row }) => rows.findLast(({ id }) => id === row)!);
    return {
      tick,
      body,
      name,
      item,
      question,
      ...reply,
      value: valueOf(form, reply?.choice),
      expected: heard_of === undefined ? expect : hasHeard(heard_of, rows, notes) ? "yes" : "no",
      error: reply ? undefined : (fault ?? result?.why ?? `its answer was ${result?.unreadable ?? "malformed"}`),
      recalled: recalled.map(({ id, tick: when, text }) => ({ id, tick: when, text })),
      notes: notes.map(({ text }) => text),
      ...spendingOn(calls.at(-1), models!),
    };
  } finally {
    await lua("dismiss", z.unknown());
  }
}

/** Gives the answers body by body or, once it is stopped, those that it has. */
export async function survey(
  run: InterviewedRun,
  source: Source | undefined,
  { bodies: named, questions, isStopped, onProgress }: Surveying,
): Promise<Interview[]> {
  if (!source?.models || !source.aside)
    throw new MoonvaleError(
      "an interview needs a model. Run with --live, or use `moonvale interview` on the stored run",
    );
  const everyone = [...run.members.values()].filter(
    ({ alive, has_persona, player }) => alive && has_persona && !player,
  );
  const bodies = named ?? everyone.map(({ id }) => id);
  // The first reads back everyone's rows in one pass.
  if (bodies.length > 0) await run.stream(bodies[0]!);

  const slots = new Queue(source.thought.in_flight ?? 1);
  const inSlot = <T>(call: () => Promise<T>): Promise<T> =>
    slots.run(() => (isStopped() ? Promise.reject(new Stopped()) : call()));
  // A body's questions go together, since their prompts begin alike and a server can reuse that.
  const asks = bodies.flatMap((body) => questions.map((question) => ({ body, question })));
  const progress = { total: asks.length, done: 0 };
  onProgress?.({ ...progress });
  // Twice the slots, so that the next prompt is ready when a slot comes free.
  const answers = await inParallel(asks, 2 * slots.slots, async ({ body, question }) => {
    try {
      if (isStopped()) return [];
      const answer = await interview(run, source, body, question, inSlot);
      onProgress?.({ ...progress, done: ++progress.done });
      return [answer];
    } catch (error) {
      if (error instanceof Stopped) return [];
      throw error;
    }
  });
  return answers.flat();
}
