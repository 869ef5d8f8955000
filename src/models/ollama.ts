import type { ChatRequest, Ollama } from "ollama/browser";
import { z } from "zod";
import { messageOf } from "../errors.js";
import { append, appendLogprobs, Logprobs, noAnswer } from "./answer.js";
import { HttpClient, labelOf, reasonIn, type ServerOptions } from "./http.js";
import { type ChatAnswer, type ChatCall, ModelFault, type ModelServer } from "./server.js";
import type { RequestChanges } from "./settings.js";

const USUAL_PORT = "11434";
const NANOSECONDS_PER_MS = 1e6;
/** Ollama gives up on a model that says one token more often than this, and never says that the call is done. */
const MOST_REPEATS = 30;

/** An empty answer still counts the tokens that end it. */
const MOST_TOKENS_OF_NOTHING = 2;

const CAVEATS = [
  ["0.12.6", "cuts a long prompt in silence"],
  ["0.31.2", "holds most thinking models to no schema while their thinking is off"],
] as const;

const Chunk = z.object({
  message: z.object({ content: z.string().default(""), thinking: z.string().optional() }).optional(),
  logprobs: Logprobs,
  done: z.boolean(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().default(0),
  eval_count: z.number().default(0),
  load_duration: z.number().default(0),
});
const Embeddings = z.object({
  embeddings: z.array(z.array(z.number())),
  prompt_eval_count: z.number().optional(),
  load_duration: z.number().default(0),
});
const Tags = z.object({ models: z.array(z.object({ name: z.string(), digest: z.string().optional() })) });

/** An address in full, from any form that Ollama takes in `OLLAMA_HOST`. One that cannot be read fails when it is called. */
export function ollamaUrl(given = ""): string {
  const address = given.replace(/^[\s"']+|[\s"']+$/g, "");
  if (address === "ollama.com") return "https://ollama.com";
  const hasScheme = address.includes("://");
  const host = URL.canParse(`http://[${address}]`) ? `[${address}]` : address.replace(/^(?=:|$)/, "127.0.0.1");
  const written = hasScheme ? address : `http://${host}`;
  if (!URL.canParse(written)) return address;
  const url = new URL(written);
  if (!hasScheme && !/:\d+(\/|$)/.test(host)) url.port = USUAL_PORT;
  // A server listens at these, and Windows cannot call them.
  url.hostname = { "0.0.0.0": "127.0.0.1", "[::]": "[::1]" }[url.hostname] ?? url.hostname;
  return `${url.protocol}//${url.host}${url.pathname.replace(/\/$/, "")}`;
}

/** The client would print a line that is not JSON, and pass over it. */
function withWholeLines(response: Response): Response {
  let partial = "";
  const check = (line: string): void => {
    const reason = line.trim() && reasonIn({ error: (JSON.parse(line) as { error?: unknown }).error });
    if (reason) throw new ModelFault("dropped", reason);
  };
  const checker = new TransformStream<string, string>({
    transform(text, controller) {
      const lines = (partial + text).split("\n");
      partial = lines.pop()!;
      for (const line of lines.filter((each) => each.trim())) {
        check(line);
        controller.enqueue(`${line}\n`);
      }
    },
    flush(controller) {
      check(partial);
      controller.enqueue(partial.trim());
    },
  });
  return new Response(
    response.body!.pipeThrough(new TextDecoderStream()).pipeThrough(checker).pipeThrough(new TextEncoderStream()),
  );
}

async function readAnswer(
  chunks: AsyncIterable<unknown>,
  isThinking: boolean,
  onText: (text: string) => void,
): Promise<ChatAnswer> {
  const answer = noAnswer();
  let last = { token: "", times: 0 };
  let tokens = 0;
  try {
    for await (const each of chunks) {
      const chunk = Chunk.parse(each);
      const { content = "", thinking } = chunk.message ?? {};
      if (thinking) append(answer, "thinking", thinking);
      append(answer, "text", content);
      appendLogprobs(answer, chunk.logprobs);
      onText(answer.text);
      const token = content || thinking;
      if (token) tokens++;
      if (token) last = { token: token.trim(), times: token.trim() === last.token ? last.times + 1 : 1 };
      // Asked again, the model would do the same. So this is its answer, and no failure of the server's.
      if (last.times > MOST_REPEATS) return { ...answer, cut: true };
      answer.cut = chunk.done_reason === "length";
      answer.tokensIn = chunk.prompt_eval_count;
      // Under a schema, Ollama leaves the thinking out of its count.
      answer.tokensOut = Math.max(chunk.eval_count, answer.thinking ? tokens : 0);
      answer.loadMs = chunk.load_duration / NANOSECONDS_PER_MS;
    }
  } catch (error) {
    if (!messageOf(error).startsWith("Did not receive done")) throw error;
    // A thinking model's parser can hide the repeats.
    if (isThinking && answer.text === "") return { ...answer, thinking: answer.thinking ?? "", cut: true };
    throw new ModelFault("dropped", "the answer stopped before it was done");
  }
  return answer;
}

function requestOf(call: ChatCall): ChatRequest & { stream: true; truncate: false } {
  const { model, messages, schema, maxTokens, thinking, thinkingTokens = 0, contextTokens, temperature, seed } = call;
  return {
    model,
    messages,
    format: schema,
    options: { num_predict: maxTokens + thinkingTokens, num_ctx: contextTokens, temperature, seed },
    logprobs: call.withLogprob,
    // An allowance with no level is for a model that has shown that it cannot stop.
    think: thinking === "off" ? false : (thinking ?? (thinkingTokens > 0 && "low")),
    stream: true,
    // Without this, a prompt that is too long is cut in silence.
    truncate: false,
  };
}

let loading: Promise<typeof import("ollama/browser")> | undefined;

export function ollama(address = `127.0.0.1:${USUAL_PORT}`, options: ServerOptions = {}): ModelServer {
  const label = labelOf(address);
  const host = ollamaUrl(address);
  const http = new HttpClient(label, address, options);
  const headers = options.key ? { authorization: `Bearer ${options.key}` } : undefined;
  // The client cannot abort one call, so each has its own, with a fetch that can.
  const call = <T>(signal: AbortSignal, changes: RequestChanges | undefined, use: (client: Ollama) => Promise<T>) =>
    http.call(signal, changes, async (send) => {
      const { Ollama } = await (loading ??= import("ollama/browser"));
      const checked: typeof fetch = (url, init) =>
        (url as string).endsWith("/chat") ? send(url, init).then(withWholeLines) : send(url, init);
      return use(new Ollama({ host, headers, fetch: checked }));
    });
  const canThink = (model: string, signal: AbortSignal): Promise<boolean> =>
    call(signal, undefined, async (client) => (await client.show({ model })).capabilities.includes("thinking")).catch(
      () => false,
    );

  return {
    label,
    ollamaUrl: host,
    howToStart: "start it with `ollama serve`, or set OLLAMA_HOST to where it runs",
    howToAuthorize: "put its key in OLLAMA_API_KEY",
    howToInstall: (model) => `run \`ollama pull ${model}\``,

    async chat(chat, signal, onText) {
      const request = requestOf(chat);
      const answer = await call(signal, chat.request, async (client) =>
        readAnswer(await client.chat(request), !!request.think, onText),
      );
      const { num_ctx = chat.contextTokens } = Object(chat.request?.["options"]) as { num_ctx?: number | null };
      // An old release cuts a long prompt all the same, and a full context is the only sign.
      if (answer.tokensIn >= (num_ctx ?? Infinity))
        throw new ModelFault("context", `${label}: the prompt filled the model's whole context`);
      // Told not to think, a model that cannot stop has all that it writes taken for thinking, and dropped.
      const isSwallowed = !request.think && answer.text === "" && answer.tokensOut > MOST_TOKENS_OF_NOTHING;
      if (isSwallowed && (await canThink(chat.model, signal))) answer.thinking ??= "";
      return answer;
    },

    embed: (model, input, signal, request) =>
      call(signal, request, async (client) => {
        const reply = Embeddings.parse(await client.embed({ model, input }));
        const loadMs = reply.load_duration / NANOSECONDS_PER_MS;
        return { vectors: reply.embeddings, tokensIn: reply.prompt_eval_count, loadMs };
      }),

    models: (signal) => call(signal, undefined, async (client) => Tags.parse(await client.list()).models),

    async caveat(signal) {
      const { version } = await call(signal, undefined, (client) => client.version());
      const known = CAVEATS.find(([mended]) => version.localeCompare(mended, "en", { numeric: true }) < 0);
      return known && `Ollama ${version} ${known[1]}, which ${known[0]} mends`;
    },
  };
}
