// One call on a model, or on anything that answers in a model's place, and the wrappers that go round it.
import { MoonvaleError } from "../errors.js";
import { jsonIn } from "./answer.js";
import type { ChatAnswer, ChatCall } from "./server.js";
import type { TapedCall } from "./tape.js";

export interface CallRequest extends Pick<TapedCall, "model" | "prompt"> {
  /** Set for a call on a model. The same again would get the same answer, so an earlier one will do. */
  chat?: { temperature: number; seed: number; isJson: boolean };
  /** Fails with a `ModelFault` where another try might do better. */
  send(): Promise<ChatAnswer>;
}

export type Call = (request: CallRequest) => Promise<TapedCall & Pick<ChatAnswer, "logprob">>;

/** A replay has come to ask something that its tape does not hold. */
export class TapeMismatch extends MoonvaleError {
  override name = "TapeMismatch";
  /** Where and how, with no advice. */
  problem = this.message;
}

/** For an answer that no tokens were spent on, or whose tokens are counted elsewhere. */
export const UNCOUNTED = { cut: false, tokensIn: 0, tokensOut: 0 };

/** A chat as a request. Its prompt is all that decides the answer, but for the model and the limits in a tape's header. */
export function chatRequest(chat: ChatCall, send: () => Promise<ChatAnswer>): CallRequest {
  const { model, messages, schema, temperature, seed } = chat;
  const sections = messages.map(({ role, content }) => `[${role}]\n${content}`);
  if (schema) sections.push(`[schema]\n${JSON.stringify(schema)}`);
  return { model, prompt: sections.join("\n"), chat: { temperature, seed, isJson: schema !== undefined }, send };
}

/** The messages of a chat's prompt, for a person to read. */
export const messagesOf = (prompt: string): string =>
  prompt
    .replace(/\n\[schema\]\n.*$/, "")
    .replace(/^\[system\]\n/, "")
    .replace(/\n\[(?:user|assistant)\]\n/g, "\n\n");

export const send: Call = async (request) => {
  const { model, prompt, chat } = request;
  const { text, isSampled, loadMs: _loadMs, ...rest } = await request.send();
  const answer = chat?.isJson ? jsonIn(text) : text;
  const sampling: TapedCall["sampling"] =
    chat && (chat.temperature > 0 || isSampled) ? [chat.temperature, chat.seed] : undefined;
  return { model, prompt, sampling, answer, raw: answer === text ? undefined : text, ...rest };
};

export const callKey = ({ model, prompt, sampling }: Pick<TapedCall, "model" | "prompt" | "sampling">): string =>
  JSON.stringify([model, prompt, sampling]);

/** Answers from `earlier`, by `callKey`, where it can. A sampled answer belongs to its seed. */
export function withEarlier(call: Call, earlier: ReadonlyMap<string, TapedCall>): Call {
  return async (request) => {
    const { chat } = request;
    const sampled = chat && earlier.get(callKey({ ...request, sampling: [chat.temperature, chat.seed] }));
    return sampled ?? (chat?.temperature === 0 ? earlier.get(callKey(request)) : undefined) ?? call(request);
  };
}

/** Adds each answer to `made`, for a tape. */
export function withRecord(call: Call, made: TapedCall[]): Call {
  return async (request) => {
    const answered = await call(request);
    made.push(answered);
    return answered;
  };
}

/** Answers with a tape's calls in turn, and sends nothing. `mismatch` words the error for a request that differs. */
export function fromTape(calls: readonly TapedCall[], mismatch: (problem: string, diff?: string) => Error): Call {
  let answered = 0;
  const nameOf = (model: string, temperature = 0): string => `${model} at temperature ${temperature}`;
  return async (request) => {
    const call = calls[answered++];
    if (call?.prompt !== request.prompt)
      throw mismatch("the prompt differs from the tape's", await difference(call?.prompt ?? "", request.prompt));
    const held = nameOf(call.model, call.sampling?.[0]);
    const wanted = nameOf(request.model, request.chat?.temperature);
    if (held !== wanted) throw mismatch(`the tape holds an answer of ${held}, not of ${wanted}`);
    return call;
  };
}

async function difference(recorded: string, asked: string): Promise<string> {
  const { diffLines } = await import("diff");
  return diffLines(`${recorded}\n`, `${asked}\n`)
    .filter((part) => part.added || part.removed)
    .flatMap((part) =>
      part.value
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => `${part.added ? "+" : "-"} ${line}`),
    )
    .join("\n");
}
