import { z } from "zod";
import { append, clientOf, labelOf, Logprobs, type ServerOptions } from "./http.js";
import { type ChatAnswer, type Loading, ModelFault, type ModelServer } from "./server.js";

const USUAL_PORT = "11434";
const NANOSECONDS_PER_MS = 1e6;
/** Ollama gives up on a model that says one token more often than this, and never says that the call is done. */
const MOST_REPEATS = 30;

const Chunk = z.object({
  message: z.object({ content: z.string() }).optional(),
  logprobs: Logprobs,
  done: z.boolean(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().default(0),
  eval_count: z.number().default(0),
  load_duration: z.number().default(0),
});
const Line = z.union([z.object({ error: z.string() }), Chunk]);
const Embeddings = z.object({ embeddings: z.array(z.array(z.number())), load_duration: z.number().default(0) });
const Tags = z.object({ models: z.array(z.object({ name: z.string(), digest: z.string().optional() })) });

/** An address in full. As in `OLLAMA_HOST`, parts may be left out. One that cannot be read fails when it is called. */
export function ollamaUrl(address = `:${USUAL_PORT}`): string {
  const hasScheme = address.includes("://");
  const written = hasScheme ? address : `http://${address.replace(/^:/, "127.0.0.1:")}`;
  if (!URL.canParse(written)) return address;
  const url = new URL(written);
  if (!hasScheme && !/:\d+(\/|$)/.test(address)) url.port = USUAL_PORT;
  return `${url.protocol}//${url.host}${url.pathname.replace(/\/$/, "")}`;
}

async function* linesOf(body: ReadableStream<Uint8Array>): AsyncGenerator<string> {
  let partial = "";
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    const lines = (partial + text).split("\n");
    partial = lines.pop()!;
    yield* lines;
  }
  yield partial;
}

async function readAnswer(
  body: ReadableStream<Uint8Array>,
  onText: (text: string) => void,
): Promise<ChatAnswer & Loading> {
  const answer = { text: "", cut: false, tokensIn: 0, tokensOut: 0 };
  let last = { token: "", times: 0 };
  for await (const line of linesOf(body)) {
    if (!line.trim()) continue;
    const chunk = Line.parse(JSON.parse(line));
    if ("error" in chunk) throw new ModelFault("dropped", chunk.error);
    const token = chunk.message?.content ?? "";
    append(answer, token, chunk.logprobs);
    onText(answer.text);
    if (token) last = { token: token.trim(), times: token.trim() === last.token ? last.times + 1 : 1 };
    // Asked again, the model would do the same. So this is its answer, and no failure of the server's.
    if (last.times > MOST_REPEATS) return { ...answer, cut: true };
    if (!chunk.done) continue;
    return {
      ...answer,
      cut: chunk.done_reason === "length",
      tokensIn: chunk.prompt_eval_count,
      tokensOut: chunk.eval_count,
      loadMs: chunk.load_duration / NANOSECONDS_PER_MS,
    };
  }
  throw new ModelFault("dropped", "the answer stopped before it was done");
}

/**
 * An Ollama server, addressed as `OLLAMA_HOST` would be.
 * @example const host = await createHost({ servers: [ollama("127.0.0.1:11434")] });
 */
export function ollama(host = `127.0.0.1:${USUAL_PORT}`, options: ServerOptions = {}): ModelServer {
  const label = labelOf(host);
  const call = clientOf(`${ollamaUrl(host)}/api`, label, options);

  return {
    label,
    ollamaUrl: ollamaUrl(host),
    howToStart: "start it with `ollama serve`, or set OLLAMA_HOST to where it runs",
    howToInstall: (model) => `run \`ollama pull ${model}\``,

    chat({ model, messages, schema, maxTokens, contextTokens, temperature, seed, withLogprob }, signal, onText) {
      const request = {
        model,
        messages,
        format: schema,
        options: { num_predict: maxTokens, num_ctx: contextTokens, temperature, seed },
        logprobs: withLogprob,
        think: false,
        stream: true,
        // Without this, a prompt that is too long is cut in silence.
        truncate: false,
      };
      return call("chat", request, signal, (body) => readAnswer(body, onText));
    },

    embed: (model, input, signal) =>
      call("embed", { model, input }, signal, async (body) => {
        const reply = Embeddings.parse(await new Response(body).json());
        return { vectors: reply.embeddings, loadMs: reply.load_duration / NANOSECONDS_PER_MS };
      }),

    models: (signal) =>
      call("tags", undefined, signal, async (body) => Tags.parse(await new Response(body).json()).models),
  };
}
