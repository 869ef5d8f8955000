// A model's answer as it arrives, and without what some servers leave around it.
import { z } from "zod";
import { parsedJson } from "../json.js";
import { type ChatAnswer, ModelFault } from "./server.js";

const MOST_ANSWER_CHARACTERS = 16_000;
const MOST_THINKING_CHARACTERS = 400_000;
// A model's template may have opened the block already.
const THOUGHT = /^\s*<think>(.*?)(?:<\/think>|$)|^(?!\s*[{[])(.*?)<\/think>/s;
const FENCED = /```(?:json)?(.*?)(?:```|$)/is;

export const Logprobs = z.array(z.object({ logprob: z.number() })).nullish();

export const noAnswer = (): ChatAnswer => ({ text: "", cut: false, tokensIn: 0, tokensOut: 0 });

/** Adds the next piece of a streamed answer. */
export function append(answer: ChatAnswer, part: "text" | "thinking", piece: string): void {
  const whole = (answer[part] ?? "") + piece;
  const isThinking = part === "thinking" || whole.trimStart().startsWith("<think>");
  const most = isThinking ? MOST_THINKING_CHARACTERS : MOST_ANSWER_CHARACTERS;
  if (whole.length > most) throw new ModelFault("enormous", `the answer is over ${most} characters`);
  answer[part] = whole;
}

export function appendLogprobs(answer: ChatAnswer, logprobs: z.infer<typeof Logprobs>): void {
  for (const { logprob } of logprobs ?? []) answer.logprob = (answer.logprob ?? 0) + logprob;
}

/** Takes a block of thought out of the text. */
export function withThinkingApart<T extends ChatAnswer>(answer: T): T {
  const [block, opened, unopened] = THOUGHT.exec(answer.text) ?? [];
  if (block === undefined) return answer;
  const thinking = (opened ?? unopened!).trim() || answer.thinking;
  return { ...answer, text: answer.text.slice(block.length).trim(), thinking };
}

const isJson = (text: string): boolean => typeof parsedJson(text) === "object";

/** The JSON in an answer that has a fence or some words around it. An answer that holds none is left as it is. */
export function jsonIn(text: string): string {
  if (isJson(text)) return text;
  const fenced = FENCED.exec(text)?.[1]?.trim() ?? "";
  const braced = text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1);
  // What is cut short inside its fence may still hold the start of a line.
  return [fenced, braced].find(isJson) ?? (text.trimStart().startsWith("```") ? fenced : text);
}

/** LM Studio may give a whole answer as thinking. */
export function withMisplacedAnswer<T extends ChatAnswer>(answer: T): T {
  const { text, cut, thinking = "" } = answer;
  return !cut && text.trim() === "" && isJson(thinking) ? { ...answer, text: thinking, thinking: undefined } : answer;
}

/** As much of an answer as can be shown while it is being written. */
export function shownSoFar(text: string): string {
  const said = text.replace(THOUGHT, "");
  return said.replace(/^\s*```(?:json)?/i, "");
}
