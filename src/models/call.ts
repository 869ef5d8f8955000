// One call on a model, or on anything that answers in a model's place, and the wrappers that go round it.
import { diffLines } from "diff";
import type { Timer } from "../clock.js";
import { MoonvaleError } from "../errors.js";
import { type ChatAnswer, type ChatCall, FinalFault, ModelFault } from "./server.js";
import type { TapedCall } from "./tape.js";

export interface CallRequest extends Pick<TapedCall, "model" | "prompt" | "sampling"> {
  /** Whether the same request would get the same answer, so that an earlier one will do. */
  isRepeatable?: boolean;
  /** Fails with a `ModelFault` where another try might do better. */
  send(): Promise<ChatAnswer>;
}

export type Call = (request: CallRequest) => Promise<TapedCall & Pick<ChatAnswer, "logprob">>;

/** A replay has come to ask something that its tape does not hold. */
export class TapeMismatch extends MoonvaleError {
  override name = "TapeMismatch";
}

/** For an answer that no tokens were spent on, or whose tokens are counted elsewhere. */
export const UNCOUNTED = { cut: false, tokensIn: 0, tokensOut: 0 };

/** Before each further try. */
const RETRY_PAUSES_MS = [1000, 2000];
const THOUGHT = /^\s*<think>.*?<\/think>/s;
const FENCED = /^```(?:json)?(.*)```$/is;

/** An answer without the block of thought before it, or the Markdown fence around it, that some servers leave on. */
export function unwrapped(answer: string): string {
  const said = answer.replace(THOUGHT, "");
  const inner = FENCED.exec(said.trim())?.[1] ?? said;
  return inner === answer ? answer : inner.trim();
}

/** A chat as a request. Its prompt is all that decides the answer, but for the model and the limits in a tape's header. */
export function chatRequest(chat: ChatCall, send: () => Promise<ChatAnswer>): CallRequest {
  const sections = chat.messages.map(({ role, content }) => `[${role}]\n${content}`);
  if (chat.schema) sections.push(`[schema]\n${JSON.stringify(chat.schema)}`);
  // At temperature 0 the seed makes no difference.
  const sampling: TapedCall["sampling"] = chat.temperature > 0 ? [chat.temperature, chat.seed] : undefined;
  return { model: chat.model, prompt: sections.join("\n"), sampling, isRepeatable: true, send };
}

/** The messages of a chat's prompt, for a person to read. */
export const messagesOf = (prompt: string): string =>
  prompt
    .replace(/\n\[schema\]\n.*$/, "")
    .replace(/^\[system\]\n/, "")
    .replace(/\n\[(?:user|assistant)\]\n/g, "\n\n");

export const send: Call = async (request) => {
  const { model, prompt, sampling, isRepeatable } = request;
  const { text, ...counts } = await request.send();
  const answer = isRepeatable ? unwrapped(text) : text;
  return { model, prompt, sampling, answer, raw: answer === text ? undefined : text, ...counts };
};

/** A try that fails leaves nothing on a tape, so the run is the same as if it had not. */
export function withRetries<In, Out>(
  call: (request: In) => Promise<Out>,
  { timer, signal, onRetry }: { timer: Timer; signal: AbortSignal; onRetry(this: void): void },
): (request: In) => Promise<Out> {
  return async (request) => {
    for (let tries = 1; ; tries++) {
      try {
        return await call(request);
      } catch (error) {
        if (!(error instanceof ModelFault) || error instanceof FinalFault || signal.aborted) throw error;
        const pauseMs = RETRY_PAUSES_MS[tries - 1];
        if (pauseMs === undefined)
          throw new FinalFault(error.kind, `${tries} calls failed, the last with: ${error.message}`);
        await timer.sleep(pauseMs);
        if (signal.aborted) throw error;
        onRetry();
      }
    }
  };
}

export const cacheKey = ({ model, prompt, sampling }: Pick<TapedCall, "model" | "prompt" | "sampling">): string =>
  JSON.stringify([model, prompt, sampling]);

export function withCache(call: Call, earlier: (key: string) => TapedCall | undefined): Call {
  return async (request) => (request.isRepeatable ? earlier(cacheKey(request)) : undefined) ?? call(request);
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
  const nameOf = ({ model, sampling }: Omit<CallRequest, "send">): string =>
    `${model} at temperature ${sampling?.[0] ?? 0}`;
  return async (request) => {
    const call = calls[answered++];
    if (call?.prompt !== request.prompt)
      throw mismatch("the prompt differs from the tape's", difference(call?.prompt ?? "", request.prompt));
    if (nameOf(call) !== nameOf(request))
      throw mismatch(`the tape holds an answer of ${nameOf(call)}, not of ${nameOf(request)}`);
    return call;
  };
}

function difference(recorded: string, asked: string): string {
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
