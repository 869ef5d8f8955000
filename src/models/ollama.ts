import { type ChatRequest, Ollama } from "ollama/browser";
import { z } from "zod";
import { appended, asFaults, authorization, labelOf, replyBody, type ServerOptions } from "./http.js";
import { ModelFault, type ModelServer } from "./server.js";

const NANOSECONDS_PER_MS = 1e6;
/** Ollama gives up on a model that says one token more often than this, and never says that the call is done. */
const MOST_REPEATS = 30;

const Chunk = z.object({
  message: z.object({ content: z.string() }).optional(),
  done: z.boolean(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().default(0),
  eval_count: z.number().default(0),
  load_duration: z.number().default(0),
});
const Embeddings = z.object({ embeddings: z.array(z.array(z.number())), load_duration: z.number().default(0) });
const Tags = z.object({ models: z.array(z.object({ name: z.string(), digest: z.string().optional() })) });

/** The client would print a line that is not JSON and go on without it, which silently drops part of an answer. */
function wholeJsonLines(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  let partial = "";
  const check = new TransformStream<string, string>({
    transform(text, controller) {
      const lines = (partial + text).split("\n");
      partial = lines.pop()!;
      for (const line of lines.filter((each) => each.trim()))
        controller.enqueue(`${JSON.stringify(JSON.parse(line))}\n`);
    },
    flush(controller) {
      if (partial.trim()) controller.enqueue(JSON.stringify(JSON.parse(partial)));
    },
  });
  return body.pipeThrough(new TextDecoderStream()).pipeThrough(check).pipeThrough(new TextEncoderStream());
}

/**
 * An Ollama server, addressed as `OLLAMA_HOST` would be.
 * @example const host = await createHost({ servers: [ollama("127.0.0.1:11434")] });
 */
export function ollama(host = "127.0.0.1:11434", { key, fetch: send = fetch }: ServerOptions = {}): ModelServer {
  const label = labelOf(host);

  // The client's own abort does nothing to a call that is not streamed, so each call gets a fetch with its signal.
  function call<T>(
    signal: AbortSignal,
    use: (client: Ollama) => Promise<T>,
    read = (body: ReadableStream<Uint8Array>) => body,
  ) {
    const abortable: typeof fetch = async (url, init) =>
      new Response(read(await replyBody(() => send(url, { ...init, signal }))));
    return asFaults(label, key, () => use(new Ollama({ host, headers: authorization(key), fetch: abortable })));
  }

  return {
    label,
    howToStart: "start it with `ollama serve`, or set OLLAMA_HOST to where it runs",
    howToInstall: (model) => `run \`ollama pull ${model}\``,

    chat({ model, messages, schema, maxTokens, contextTokens, temperature, seed }, signal, onText) {
      const request: ChatRequest & { stream: true; truncate: false } = {
        model,
        messages,
        format: schema,
        options: { num_predict: maxTokens, num_ctx: contextTokens, temperature, seed },
        think: false,
        stream: true,
        // Without this, a prompt that is too long is cut in silence.
        truncate: false,
      };
      const converse = async (client: Ollama) => {
        let text = "";
        let last = { token: "", times: 0 };
        for await (const line of await client.chat(request)) {
          const chunk = Chunk.parse(line);
          const token = chunk.message?.content ?? "";
          onText((text = appended(text, token)));
          if (token) last = { token: token.trim(), times: token.trim() === last.token ? last.times + 1 : 1 };
          // Asked again, the model would do the same. So this is its answer, and no failure of the server's.
          if (last.times > MOST_REPEATS) return { text, cut: true, tokensIn: 0, tokensOut: 0 };
          if (!chunk.done) continue;
          const loadMs = chunk.load_duration / NANOSECONDS_PER_MS;
          return {
            text,
            cut: chunk.done_reason === "length",
            tokensIn: chunk.prompt_eval_count,
            tokensOut: chunk.eval_count,
            loadMs,
          };
        }
        throw new ModelFault("dropped", "the answer stopped before it was done");
      };
      return call(signal, converse, wholeJsonLines);
    },

    embed: (model, input, signal) =>
      call(signal, async (client) => {
        const reply = Embeddings.parse(await client.embed({ model, input }));
        return { vectors: reply.embeddings, loadMs: reply.load_duration / NANOSECONDS_PER_MS };
      }),

    models: (signal) => call(signal, async (client) => Tags.parse(await client.list()).models),
  };
}
