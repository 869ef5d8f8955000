// What every job shares: its request, its calls, and how it recalls and asks.
import type { Reading, Step, WorldDescription } from "../../protocol/world-messages.js";
import type { ChatAnswer, ChatCall } from "../../models/server.js";
import type { Usage } from "../../models/tokens.js";
import type { MemoryRow } from "../memory.js";
import type { PromptRequest, Prompts } from "../prompts.js";
import { type Recalled, relevanceTo, retrieve } from "../retrieval.js";
import type { ChatRole, Models, Thought } from "../../models/settings.js";
import type { Choice, PolicyRequest, PolicyScores, PolicySetting } from "./policy.js";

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

/** A mind of the user's own. It is scheduled, judged and taped like any other. */
export type Mind = (request: MindRequest, spend: Spend) => Step[] | Promise<Step[]>;

/** A request's way out, to servers or to a tape. Each method fails with a `ModelFault`. */
export interface Calls {
  chat(call: ChatCall, onText: (textSoFar: string) => void): Promise<ChatAnswer>;
  embed(texts: string[]): Promise<Float32Array[]>;
  /** Gives what the mind returned, as JSON if it can be. */
  mind(name: string, request: MindRequest): Promise<string>;
  /** An error here is no fault of a server's, so it stops the run. */
  policy(name: string, request: PolicyRequest, setting: PolicySetting): Promise<Choice>;
}

export interface Request {
  /** The run's seed, so that two runs do not sample alike. */
  seed: number;
  tick: number;
  reading: Reading;
  /** The body's stream as it was at the asking. */
  stream: readonly MemoryRow[];
  calls: Calls;
  world: WorldDescription;
  prompts: Prompts;
  models: Models;
  thought: Thought;
}

/** How an answer came about, for the ledger. */
export interface Provenance {
  model: string;
  tokensIn: number;
  tokensOut: number;
  prompt?: string;
  answer?: string;
  recalled?: Recalled[];
  policy?: PolicyScores;
}

export interface Statement {
  text: string;
  evidence: number[];
}

export type Result =
  | (Provenance & { steps: Record<string, unknown>[] })
  | (Provenance & { statements: Statement[] })
  | (Provenance & { unreadable: "empty" | "cut" | "malformed"; why?: string });

/** Vectors are made only when they can change the outcome: with few enough texts, all of them come to mind. */
export function textsToEmbed({ stream, models, thought }: Pick<Request, "stream" | "models" | "thought">): string[] {
  const texts = models.embedding && thought.recall_relevance > 0 ? [...new Set(stream.map((row) => row.text))] : [];
  return texts.length > thought.recall_rows ? texts : [];
}

export async function recall(request: Request, question: string): Promise<Recalled[]> {
  const { stream } = request;
  const texts = textsToEmbed(request);
  if (texts.length === 0) return retrieve(stream, request.tick, () => 0, request.thought);
  const [asked, ...vectors] = await request.calls.embed([question, ...texts]);
  return retrieve(stream, request.tick, relevanceTo(asked, texts, vectors), request.thought);
}

/** The best few rows lose the thread of a talk, so `recent` rows are carried whole, and the best of the rest follow. */
export async function recallWithRecent(
  request: Request,
  question: string,
  recent: readonly MemoryRow[],
): Promise<Recalled[]> {
  const carried = recent.toReversed().flatMap((row) => retrieve([row], request.tick, () => 0, request.thought));
  const texts = new Set(recent.map(({ text }) => text));
  return [
    ...carried,
    ...(await recall({ ...request, stream: request.stream.filter(({ text }) => !texts.has(text)) }, question)),
  ];
}

export interface Asking extends Pick<PromptRequest, "template" | "recalled" | "slots"> {
  role: ChatRole;
  /** The tokens that the answer's long texts need, beyond the role's own limit. */
  textTokens?: number;
  schema(recalled: Recalled[]): object;
  onText?(textSoFar: string): void;
}

export async function ask(
  request: Request,
  question: Asking,
): Promise<Required<Omit<Provenance, "policy">> & { cut: boolean }> {
  const { tick, reading, models, prompts } = request;
  const { role, textTokens = 0 } = question;
  const model = reading.model ?? role.name;
  const temperature = reading.temperature ?? role.temperature;
  // However long the texts may be, the prompt needs room too.
  const maxTokens = role.max_tokens + Math.min(textTokens, Math.floor(models.context_tokens / 2));
  const { messages, recalled } = prompts.render({
    ...question,
    reading,
    roomTokens: models.context_tokens - maxTokens,
  });
  const seed = ((request.seed % 2 ** 31) * 1_000_003 + tick * 1009 + reading.id) % 2 ** 31;
  const call = {
    model,
    messages,
    schema: question.schema(recalled),
    maxTokens,
    contextTokens: models.context_tokens,
    temperature,
    seed,
  };
  const { text, cut, tokensIn, tokensOut } = await request.calls.chat(call, (soFar) => question.onText?.(soFar));
  return {
    model,
    tokensIn,
    tokensOut,
    prompt: messages.map(({ content }) => content).join("\n\n"),
    answer: text,
    recalled,
    cut,
  };
}

export function unreadable<T extends { answer: string; cut: boolean }>(
  asked: T,
): T & { unreadable: "empty" | "cut" | "malformed" } {
  return { ...asked, unreadable: asked.cut ? "cut" : asked.answer.trim() === "" ? "empty" : "malformed" };
}
