// Calls on the AI SDK's models, which know each provider's dialect. Only their types are loaded here.
import type {
  EmbeddingModelV3,
  LanguageModelV3,
  LanguageModelV3CallOptions as CallOptions,
  LanguageModelV3GenerateResult as Generated,
  LanguageModelV3StreamPart as Part,
  SharedV3ProviderOptions as ProviderOptions,
} from "@ai-sdk/provider";
import { z } from "zod";
import { UsageError } from "../errors.js";
import { append, appendLogprobs, Logprobs, noAnswer } from "./answer.js";
import { HttpClient, reasonIn } from "./http.js";
import type { SdkModel } from "./options.js";
import { type ChatAnswer, type ChatCall, type Embedded, FinalFault, ModelFault, type ModelServer } from "./server.js";
import type { ThinkingLevel } from "./settings.js";
import { strictSchema } from "./strict-schema.js";

const effortOf = (level: ThinkingLevel): string => (level === "off" ? "none" : level);

/** How each provider is told to think. */
const THINKING: Record<string, (level: ThinkingLevel, tokens: number, model: string) => ProviderOptions[string]> = {
  openai: (level) => ({ reasoningEffort: effortOf(level) }),
  groq: (level) => ({ reasoningEffort: effortOf(level) }),
  openrouter: (level) => ({ reasoning: { effort: effortOf(level) } }),
  anthropic: (level, budgetTokens, model) => {
    if (level === "off") return { thinking: { type: "disabled" } };
    return /claude-3|-4-([0-5]|2025)/.test(model)
      ? { thinking: { type: "enabled", budgetTokens } }
      : { thinking: { type: "adaptive", display: "summarized" }, effort: level };
  },
  google: (level, thinkingBudget, model) => {
    const amount = level === "off" || model.includes("gemini-2") ? { thinkingBudget } : { thinkingLevel: level };
    return { thinkingConfig: { ...amount, includeThoughts: level !== "off" } };
  },
  // llama.cpp and vLLM go by their model's template, and the others by the effort.
  compatible: (level) => ({
    reasoningEffort: effortOf(level),
    chat_template_kwargs: { enable_thinking: level !== "off" },
  }),
};

const providerOf = ({ provider }: SdkModel): string => provider.split(".")[0]!;

function optionsOf(model: LanguageModelV3, call: ChatCall, abortSignal: AbortSignal): CallOptions {
  const { messages, schema, thinking, thinkingTokens = 0, temperature, seed, withLogprob } = call;
  const provider = providerOf(model);
  if (thinking && !Object.hasOwn(THINKING, provider))
    throw new FinalFault("setting", `"thinking" cannot be set for ${provider}. Set it on the model that you pass`);
  const own = { ...(thinking && THINKING[provider]!(thinking, thinkingTokens, model.modelId)) };
  if (withLogprob && ["openai", "compatible"].includes(provider)) own["logprobs"] = true;
  // Anthropic's provider adds a budget to the limit by itself.
  const isAdded = JSON.stringify(own).includes("budgetTokens");
  return {
    prompt: messages.map(({ role, content }) =>
      role === "system" ? { role, content } : { role, content: [{ type: "text", text: content }] },
    ),
    responseFormat: schema && { type: "json", name: "answer", schema },
    maxOutputTokens: call.maxTokens + (isAdded ? 0 : thinkingTokens),
    temperature,
    seed,
    providerOptions: { [provider]: own },
    includeRawChunks: true,
    abortSignal,
  };
}

/** A whole answer, as the stream that it might have been. */
function* partsOf({ warnings, content, finishReason, usage, response }: Generated): Generator<Part> {
  yield { type: "stream-start", warnings };
  yield { type: "raw", rawValue: response?.body };
  for (const part of content)
    if (part.type === "text" || part.type === "reasoning")
      yield { type: `${part.type}-delta`, id: "", delta: part.text };
  yield { type: "finish", finishReason, usage };
}

/** What not every provider passes on. */
const RawChunk = z.object({
  choices: z.array(
    z.object({
      logprobs: z.object({ content: Logprobs }).nullish(),
      delta: z.object({ refusal: z.string().nullish().catch(undefined) }).nullish(),
    }),
  ),
});

type Arriving = ChatAnswer & { refusal?: string };

function takeIn(answer: Arriving, part: Part, { model, temperature, isUsualTemperature }: ChatCall): void {
  if (part.type === "text-delta") append(answer, "text", part.delta);
  if (part.type === "reasoning-delta") append(answer, "thinking", part.delta);
  if (part.type === "raw") {
    const { logprobs, delta } = RawChunk.safeParse(part.rawValue).data?.choices[0] ?? {};
    appendLogprobs(answer, logprobs?.content);
    if (delta?.refusal) answer.refusal = (answer.refusal ?? "") + delta.refusal;
  }
  if (part.type === "error")
    throw part.error instanceof Error ? part.error : new ModelFault("dropped", reasonIn(part.error) ?? "an error");
  if (
    part.type === "stream-start" &&
    part.warnings.some((each) => "feature" in each && each.feature === "temperature")
  ) {
    if (temperature > 0 && !isUsualTemperature)
      throw new FinalFault("setting", `${model} cannot take a temperature of ${temperature}. Leave it out`);
    answer.isSampled = true;
  }
  if (part.type !== "finish") return;
  const { finishReason, usage } = part;
  const { refusal = answer.text } = answer;
  if (finishReason.unified === "content-filter" || answer.refusal)
    throw new FinalFault("refusal", `${model} refused to answer${refusal && `: ${refusal}`}`);
  if (finishReason.unified === "error" || (finishReason.raw ?? finishReason.unified).match(/^(error|other)$/))
    throw new ModelFault("dropped", "the answer stopped before it was done");
  answer.cut = finishReason.unified === "length";
  answer.tokensIn = usage.inputTokens.total ?? 0;
  answer.tokensOut = usage.outputTokens.total ?? 0;
  if (usage.outputTokens.reasoning) answer.thinking ??= "";
  // Most reasoning models take no temperature, and a gateway drops it without a word.
  if (answer.thinking !== undefined) answer.isSampled = true;
}

export async function sdkChat(
  model: LanguageModelV3,
  call: ChatCall,
  signal: AbortSignal,
  onText: (textSoFar: string) => void,
): Promise<ChatAnswer> {
  const options = optionsOf(model, call, signal);
  const { stream = true } = call.request ?? {};
  // Groq cannot stream under a schema.
  const isWhole = !stream || (call.schema && providerOf(model) === "groq");
  const parts = isWhole ? partsOf(await model.doGenerate(options)) : (await model.doStream(options)).stream;
  const answer = noAnswer();
  for await (const part of parts) {
    takeIn(answer, part, call);
    if (part.type === "text-delta") onText(answer.text);
  }
  return answer;
}

export const withStrictSchema = (call: ChatCall): ChatCall => ({
  ...call,
  schema: call.schema && strictSchema(call.schema),
});

const Indexed = z.object({ data: z.array(z.object({ index: z.number().default(0) })) });

export async function sdkEmbed(model: EmbeddingModelV3, texts: string[], abortSignal: AbortSignal): Promise<Embedded> {
  const most = (await model.maxEmbeddingsPerCall) ?? Infinity;
  const embedded = { vectors: [] as number[][], tokensIn: 0 };
  for (let at = 0; at < texts.length; at += most) {
    const { embeddings, usage, response } = await model.doEmbed({ values: texts.slice(at, at + most), abortSignal });
    // The SDK takes vectors in the order that they come, which OpenAI's protocol does not promise.
    const places = Indexed.safeParse(response?.body).data?.data;
    const placed = embeddings.map((vector, i) => ({ vector, index: places?.[i]?.index ?? i }));
    embedded.vectors.push(...placed.sort((a, b) => a.index - b.index).map(({ vector }) => vector));
    embedded.tokensIn += usage?.tokens ?? 0;
  }
  return embedded;
}

/** A model that the user has made, as a server that has only that one. */
export function serverOfModel(model: SdkModel): ModelServer {
  const { modelId: name, specificationVersion } = model;
  if (!/^v[34]$/.test(specificationVersion))
    throw new UsageError(
      `${name} is a model of specification ${specificationVersion}. Use the AI SDK's version 6 or 7`,
    );
  const label = `${providerOf(model)} (your model ${name})`;
  const http = new HttpClient(label, "", {});
  const call = <T>(signal: AbortSignal, changes: object | undefined, use: () => Promise<T>): Promise<T> =>
    http.call(signal, undefined, () => {
      if (changes) throw new FinalFault("setting", '"request" cannot reach it. Give its provider a fetch of your own');
      return use();
    });
  return {
    label,
    usualModels: "doEmbed" in model ? { embedding: { name } } : { hero: { name }, small: { name } },
    howToStart: "see that its provider can be reached",
    howToInstall: (other) => `pass a model for ${other} too`,
    models: async () => [{ name }],
    chat: (chat, signal, onText) =>
      call(signal, chat.request, () => sdkChat(model as LanguageModelV3, withStrictSchema(chat), signal, onText)),
    embed: (_, texts, signal, request) =>
      call(signal, request, () => sdkEmbed(model as EmbeddingModelV3, texts, signal)),
  };
}
