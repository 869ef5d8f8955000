// What both kinds of model server need of HTTP: a bound on the reply, and every failure as a ModelFault.
import { z } from "zod";
import { transportReason, UsageError } from "../errors.js";
import { type ChatAnswer, ModelFault } from "./server.js";

const LONGEST_REASON = 300;
const MOST_REPLY_BYTES = 32 * 2 ** 20;
const MOST_ANSWER_CHARACTERS = 16_000;

const ErrorBody = z.object({
  error: z.union([z.string(), z.object({ message: z.string() }).transform((e) => e.message)]),
});

function bounded(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  let bytes = 0;
  return body.pipeThrough(
    new TransformStream({
      transform(chunk, controller) {
        bytes += chunk.length;
        if (bytes > MOST_REPLY_BYTES) throw new ModelFault("enormous", `the reply is over ${MOST_REPLY_BYTES} bytes`);
        controller.enqueue(chunk);
      },
    }),
  );
}

/** Sends a request, and gives the body of a successful reply. */
async function replyBody(send: () => Promise<Response>): Promise<ReadableStream<Uint8Array>> {
  const response = await send().catch((error: unknown) => {
    throw new ModelFault("unreachable", transportReason(error));
  });
  const body = bounded(response.body ?? new Blob([]).stream());
  if (response.ok) return body;
  const reason = ErrorBody.safeParse(await new Response(body).json().catch(() => undefined)).data?.error;
  throw new ModelFault(`http_${response.status}`, `status ${response.status}${reason ? `: ${reason}` : ""}`);
}

export const Logprobs = z.array(z.object({ logprob: z.number() })).nullish();

/** Adds the next piece of a streamed answer. */
export function append(answer: ChatAnswer, piece: string, logprobs: z.infer<typeof Logprobs>): void {
  answer.text += piece;
  if (answer.text.length > MOST_ANSWER_CHARACTERS)
    throw new ModelFault("enormous", `the answer is over ${MOST_ANSWER_CHARACTERS} characters`);
  for (const { logprob } of logprobs ?? []) answer.logprob = (answer.logprob ?? 0) + logprob;
}

/** Runs a call so that it fails only with a ModelFault, whose message names the server and never holds the key. */
async function asFaults<T>(label: string, key: string | undefined, call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    const malformed = error instanceof SyntaxError || error instanceof z.ZodError;
    const kind = error instanceof ModelFault ? error.kind : malformed ? "malformed" : "dropped";
    const reason = malformed ? "the reply is not in the protocol's form" : transportReason(error);
    throw new ModelFault(
      kind,
      `${label}: ${(key ? reason.replaceAll(key, "[key]") : reason).slice(0, LONGEST_REASON)}`,
    );
  }
}

export interface ServerOptions {
  /** Sent as a bearer token. */
  key?: string | undefined;
  fetch?: typeof fetch;
}

/** An address as messages show it. One with a password is refused, since fetch would quote it in its own refusal. */
export function labelOf(url: string): string {
  if (/^[^?#]*@/.test(url)) {
    throw new UsageError(
      "a model server's address cannot hold a password. Put its key in OPENAI_API_KEY or OLLAMA_API_KEY",
    );
  }
  return url.replace(/\?.*/, "");
}

/** Makes calls on the paths under `base`. A call with no `request` is a GET. */
export function clientOf(base: string, label: string, { key, fetch: send = fetch }: ServerOptions) {
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  return <T>(
    path: string,
    request: object | undefined,
    signal: AbortSignal,
    read: (body: ReadableStream<Uint8Array>) => Promise<T>,
  ): Promise<T> => {
    const init = { method: request ? "POST" : "GET", body: JSON.stringify(request), headers, signal };
    return asFaults(label, key, async () => read(await replyBody(() => send(`${base}/${path}`, init))));
  };
}
