// A question from the page to one body, as it was at the tick on show.
import { type Interview, MoonvaleError, UsageError } from "../index.js";
import type { At, OpenRuns } from "./open-runs.js";

export type Reply = Pick<Interview, "tick" | "question" | "model" | "recalled" | "notes"> & { text: string };

/** The library's own refusal is worded for a command that can simply be typed again. */
function noServer(run: string, model: string | undefined): MoonvaleError {
  const which = model === undefined ? "" : ` The run's own model is ${model}, and --model names another.`;
  return new MoonvaleError(
    `no model server has been named, so no one can answer. Stop the viewer, and open this run with the address of one. For Ollama on this machine, that is “moonvale view ${run} --server 127.0.0.1:11434”.${which}`,
  );
}

/** A run that is asking its models now is asked as it stands. Any other is asked in a copy, made from the store. */
export async function interview(openRuns: OpenRuns, at: At, body: number, question: string): Promise<Reply> {
  const { tick, models, live } = await openRuns.look(at, ({ onlooker, watch, isPresent }) => ({
    tick: onlooker.tick,
    models: onlooker.models,
    live: isPresent && onlooker.models && !onlooker.isReplay ? watch?.run : undefined,
  }));
  async function fromStore(): Promise<Interview> {
    try {
      return (await openRuns.host.survey(at.run, [question], { at: tick, who: [body], asNamed: true })).answers[0]!;
    } catch (error) {
      const lacksServer = error instanceof UsageError && error.message.includes("no server has been given");
      throw lacksServer ? noServer(at.run, models?.hero.name) : error;
    }
  }
  const answer = await (live?.interview(body, question) ?? fromStore());
  const { text, model, recalled, notes } = answer;
  return { tick: answer.tick, question, text: text!, model, recalled, notes };
}
