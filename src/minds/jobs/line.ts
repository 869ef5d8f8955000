import { z } from "zod";
import { parsedJson } from "../../json.js";
import type { Reading, Verb } from "../../protocol/world-messages.js";
import type { Want } from "../agenda.js";
import { declaredLimit, lineLength, longTextTokens, object, textArgument, textLimits } from "../answer-schemas.js";
import { ask, recallWithRecent, type Request, type Result, unreadable } from "./job.js";

const Line = z.object({ say: z.string() });

export interface Address {
  verb: Verb;
  listener: { id: number; name: string };
}

/** Whether a verb is speech to someone: its arguments are a body and then the words. */
export const isAddressed = ({ speech, args }: Verb): boolean => speech && args.length === 2;

/** How and to whom the body could say this line now: to the one it owes, or to the nearest who lacks the news. */
export function addressFor({ menu, sight }: Reading, want: Want): Address | undefined {
  const verbs = menu.filter(isAddressed);
  for (const verb of verbs.some(({ name }) => name === want.verb)
    ? verbs.filter(({ name }) => name === want.verb)
    : verbs) {
    const listener = sight.find(
      ({ id, name }) =>
        verb.args[0]!.options?.includes(name) && (want.to === undefined ? !want.present.includes(id) : id === want.to),
    );
    if (listener) return { verb, listener };
  }
  return undefined;
}

/** The words of an answer that is still being written, or was cut short. */
export function wordsSoFar(answer: string): string {
  const quoted = /^\s*\{\s*"say"\s*:\s*("(?:[^"\\]|\\[^u]|\\u[0-9a-fA-F]{4})*)/.exec(answer)?.[1];
  const words = quoted && parsedJson(`${quoted}"`);
  return typeof words === "string" ? words : "";
}

/** A line that ran into its limit ends at its last whole sentence, or else at its last whole word. */
export function roundedOff(words: string): string {
  return /^.*[.!?](?=\s|$)/s.exec(words)?.[0] ?? words.replace(/\s+\S*$/, "…");
}

export async function line(
  request: Request,
  want: Want,
  { verb, listener }: Address,
  onWords: (words: string) => void,
): Promise<Result> {
  const role = request.models.hero;
  const limits = textLimits(request, lineLength(verb.args[1], role.max_tokens));
  const longest = declaredLimit(limits, verb.name, verb.args[1]!.name) ?? limits.usual;
  const [me, since] = [
    request.reading.id,
    request.tick - request.thought.conversation_lines * request.world.seam.fresh_ticks,
  ];
  // What was just heard has its own place in the prompt. A body's own old lines stay out, as a model repeats them.
  const stream = request.stream.filter(
    ({ text, saidBy, tick }) => text !== want.heard && (saidBy !== me || tick >= since),
  );
  const conversation = stream
    .filter(
      ({ saidBy, about, tick }) =>
        tick >= since && (saidBy === listener.id || (saidBy === me && about.includes(listener.id))),
    )
    .slice(-request.thought.conversation_lines);
  const asked = await ask(request, {
    role,
    textTokens: longTextTokens([verb], limits),
    template: want.job,
    recalled: request.prompts.hasMemories(want.job)
      ? await recallWithRecent({ ...request, stream }, want.heard || listener.name, conversation)
      : [],
    slots: { heard: want.heard, listener: listener.name },
    schema: () => object({ say: textArgument(verb, verb.args[1]!, limits) }),
    onText: (soFar) => onWords(wordsSoFar(soFar)),
  });
  const whole = Line.safeParse(parsedJson(asked.answer)).data?.say;
  const words = whole ?? (asked.cut ? wordsSoFar(asked.answer) : "");
  if (words.trim() === "") return unreadable(asked);
  const said = whole === undefined || words.length === longest ? roundedOff(words) : words;
  return {
    ...asked,
    steps: [{ verb: verb.name, [verb.args[0]!.name]: listener.id, [verb.args[1]!.name]: said.trim() }],
  };
}
