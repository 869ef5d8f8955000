// A question from outside the world. Nothing of it reaches a row, a tape, the run's counts or a later prompt.
import { z } from "zod";
import { MoonvaleError } from "../errors.js";
import { ModelFault } from "../models/server.js";
import type { MemoryRow } from "./memory.js";
import { type Asking, runJob } from "./mind.js";
import type { ScheduledRun } from "./scheduler.js";
import type { Source } from "./source.js";

const LONGEST_QUESTION = 2000;
const MOST_OPTIONS = 100;

export const InterviewQuestion = z.string().trim().min(1).max(LONGEST_QUESTION);
export const InterviewOptions = z.strictObject({
  /** The body also picks one of these, after it has answered in its own words. */
  options: z.array(z.string().min(1)).min(2).max(MOST_OPTIONS).optional(),
});
export type InterviewOptions = z.infer<typeof InterviewOptions>;

const Reply = z.object({ text: z.string(), choice: z.string().optional() });

export interface Interview extends z.infer<typeof Reply> {
  /** The rows in its prompt, best first. A model may invent, so read its answer beside these. */
  recalled: MemoryRow[];
}

export async function interview(
  run: ScheduledRun,
  source: Source | undefined,
  body: number,
  cause: InterviewOptions & { question: string },
): Promise<Interview> {
  if (!source?.models || !source.aside)
    throw new MoonvaleError("an interview needs a model. Run with --live, or fork a stored run with it");
  const seq = await run.ask("minds", ["interview", body, cause], z.int());
  const calls = source.aside();
  const rows = await run.stream(body);
  const asking: Asking = {
    tick: run.tick,
    rows,
    settings: source.thought,
    models: source.models,
    world: run.world,
    calls,
    lua: (method, schema, ...args) => run.ask("minds", [method, seq, ...args], schema),
    inspect: () => run.inspect(),
    stream: () => {},
  };
  try {
    const { data, unreadable, recalled = [] } = await runJob(asking, (...args) => calls.chat(...args));
    const reply = Reply.safeParse(data).data;
    if (!reply) throw new ModelFault("malformed", `its answer was ${unreadable ?? "malformed"}`);
    return { ...reply, recalled: recalled.map(({ row }) => rows.findLast(({ id }) => id === row)!) };
  } catch (error) {
    if (!(error instanceof ModelFault)) throw error;
    throw new MoonvaleError(`${run.member(body).name} gave no answer: ${error.message}`, { cause: error });
  } finally {
    await asking.lua("dismiss", z.unknown());
  }
}
