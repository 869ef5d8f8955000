import { EventSourceParserStream } from "eventsource-parser/stream";
import { z } from "zod";
import { append, clientOf, labelOf, Logprobs, type ServerOptions } from "./http.js";
import { type ChatAnswer, ModelFault, type ModelServer } from "./server.js";

const Choice = z.object({
  delta: z.object({ content: z.string().nullish() }).optional(),
  logprobs: z.object({ content: Logprobs }).nullish(),
  finish_reason: z.string().nullish(),
});
const Chunk = z.object({
  choices: z.array(Choice),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish(),
});
const Embeddings = z.object({ data: z.array(z.object({ index: z.number(), embedding: z.array(z.number()) })) });
const Models = z.object({ data: z.array(z.object({ id: z.string() })) });

async function readAnswer(body: ReadableStream<Uint8Array>, onText: (text: string) => void): Promise<ChatAnswer> {
  const answer = { text: "", cut: false, tokensIn: 0, tokensOut: 0 };
  let finished = false;
  for await (const { data } of body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())) {
    if (data === "[DONE]") break;
    const {
      choices: [choice],
      usage,
    } = Chunk.parse(JSON.parse(data));
    append(answer, choice?.delta?.content ?? "", choice?.logprobs?.content);
    onText(answer.text);
    if (choice?.finish_reason) [finished, answer.cut] = [true, choice.finish_reason === "length"];
    if (usage) [answer.tokensIn, answer.tokensOut] = [usage.prompt_tokens, usage.completion_tokens];
  }
  if (!finished) throw new ModelFault("dropped", "the answer stopped before it was done");
  return answer;
}

/**
 * Any server that speaks OpenAI's protocol. `url` is its base, which usually ends in `/v1`.
 * @example openai("http://127.0.0.1:8080/v1", { key: process.env.OPENAI_API_KEY })
 */
export function openai(url: string, options: ServerOptions = {}): ModelServer {
  const label = labelOf(url);
  const call = clientOf(url.replace(/\/+$/, ""), label, options);

  return {
    label,
    howToStart: "start that server, or give its address with --server",
    howToInstall: (model) => `serve ${model} there, or name one of its models with --model or --embedding`,

    chat({ model, messages, schema, maxTokens, temperature, seed, withLogprob }, signal, onText) {
      const request = {
        model,
        messages,
        temperature,
        seed,
        max_tokens: maxTokens,
        logprobs: withLogprob,
        response_format: schema && { type: "json_schema", json_schema: { name: "answer", schema } },
        stream: true,
        stream_options: { include_usage: true },
      };
      return call("chat/completions", request, signal, (body) => readAnswer(body, onText));
    },

    embed: (model, input, signal) =>
      call("embeddings", { model, input }, signal, async (body) => {
        const { data } = Embeddings.parse(await new Response(body).json());
        return { vectors: data.toSorted((a, b) => a.index - b.index).map((item) => item.embedding) };
      }),

    models: (signal) =>
      call("models", undefined, signal, async (body) => {
        return Models.parse(await new Response(body).json()).data.map(({ id }) => ({ name: id }));
      }),
  };
}
