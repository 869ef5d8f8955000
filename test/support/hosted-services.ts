// Stand-ins for hosted services. Each speaks its service's protocol, and refuses what that is known to refuse.
import { instanceOf, type Schema, seeded } from "../../src/testing/index.js";

// oxlint-disable-next-line typescript/no-explicit-any
type Body = Record<string, any>;
type Handler = (path: string, body: Body, headers: Headers) => Response;

export const KEY = "sk-stand-in-secret";

const refusal = (message: string, status = 400): Response => Response.json({ error: { message } }, { status });

export const events = (...chunks: unknown[]): Response =>
  new Response(
    chunks.map((chunk) => `data: ${typeof chunk === "string" ? chunk : JSON.stringify(chunk)}\n\n`).join(""),
    {
      headers: { "content-type": "text/event-stream" },
    },
  );

function* partsOf(schema: Body): Generator<Body> {
  yield schema;
  for (const inner of [...Object.values(schema.properties ?? {}), ...(schema.anyOf ?? []), schema.items ?? []].flat())
    yield* partsOf(inner);
}

const keywordIn = (schema: Body, ...keywords: string[]): string | undefined =>
  keywords.find((keyword) => [...partsOf(schema)].some((part) => keyword in part));

function whyNotStrict(schema: Body): string | undefined {
  if (schema.type !== "object" || schema.anyOf) return "the root must be of type object";
  for (const { type, anyOf, properties, required, additionalProperties } of partsOf(schema)) {
    if (!type && !anyOf) return "each schema must have a 'type' key";
    if (properties && (additionalProperties !== false || required?.length !== Object.keys(properties).length))
      return "each object must be closed, with every property required";
    const firstKeys = (anyOf ?? []).flatMap((each: Body) => Object.keys(each.properties ?? {}).slice(0, 1));
    if (new Set(firstKeys).size < firstKeys.length) return "objects in anyOf must not share identical first keys";
  }
  const keyword = keywordIn(schema, "minLength", "maxLength");
  return keyword && `'${keyword}' is not permitted`;
}

/** With no schema to go by, it fills in the first alternative of the form that ends its prompt. */
function fromPrompt(prompt: string): string {
  const form = /Answer in this form: (.*)$/.exec(prompt)![1]!;
  const first = form.includes(" or ") ? `${form.slice(0, form.indexOf(" or "))}}` : form;
  return first.replace(/text of up to \d+ characters/g, '"Well."').replace(/\|"[^"]*"/g, "");
}

export function answerTo(schema: Schema | undefined, prompt: string): string {
  if (!schema)
    return prompt.includes("this form") ? `Here it is:\n\`\`\`json\n${fromPrompt(prompt)}\n\`\`\`` : "Hello.";
  return JSON.stringify(instanceOf(schema, seeded(prompt.length)));
}

const vectorsOf = (texts: string[]): number[][] => texts.map((text) => [1, text.length % 7, text.charCodeAt(0) % 5]);
const listOf = (...ids: string[]): Response => Response.json({ data: ids.map((id) => ({ id })) });
const USAGE = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };

/** A reasoning model spends its first 200 tokens on thinking. */
export function completion(body: Body, thinks = false, thinkingKey = "reasoning_content"): Response {
  const isCut = thinks && (body.max_completion_tokens ?? body.max_tokens) < 600;
  const content = isCut ? "" : answerTo(body.response_format?.json_schema?.schema, body.messages.at(-1).content);
  const thought = thinks ? { [thinkingKey]: "Let me see." } : {};
  const finish_reason = isCut ? "length" : "stop";
  const usage = thinks
    ? { ...USAGE, completion_tokens: 210, completion_tokens_details: { reasoning_tokens: 200 } }
    : USAGE;
  if (!body.stream)
    return Response.json({
      choices: [{ index: 0, message: { role: "assistant", content, ...thought }, finish_reason }],
      usage,
    });
  const deltas = [{ role: "assistant", ...thought }, { content: content.slice(0, 5) }, { content: content.slice(5) }];
  return events(
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    { choices: [], usage },
    "[DONE]",
  );
}

/** In the wrong order, which the protocol allows. */
const embeddings = ({ input }: Body): Response =>
  Response.json({
    object: "list",
    model: "vectors",
    data: vectorsOf(input)
      .map((embedding, index) => ({ object: "embedding", embedding, index }))
      .reverse(),
    usage: { prompt_tokens: 5, total_tokens: 5 },
  });

function strictRefusal({ response_format: format }: Body): Response | undefined {
  const why = format && (format.json_schema.strict ? whyNotStrict(format.json_schema.schema) : "it must be strict");
  return why ? refusal(`Invalid schema for response_format 'answer': ${why}`) : undefined;
}

const openai: Handler = (path, body) => {
  if (path.endsWith("/models")) return listOf("gpt-5.4-mini", "gpt-5.4-nano", "o4-mini", "text-embedding-3-small");
  if (path.endsWith("/embeddings")) return embeddings(body);
  const thinks = body.model === "o4-mini";
  if ("max_tokens" in body)
    return refusal(
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    );
  if (thinks && "temperature" in body) return refusal("Unsupported value: 'temperature' takes only the default (1).");
  return strictRefusal(body) ?? completion(body, thinks, "hidden");
};

const openrouter: Handler = (path, body) => {
  if (path.endsWith("/models")) return listOf("openai/gpt-5.4-mini", "openai/gpt-5.4-nano");
  if (path.endsWith("/embeddings")) return embeddings(body);
  return strictRefusal(body) ?? completion(body, body.reasoning?.effort !== "none", "reasoning");
};

const groq: Handler = (path, body) => {
  if (path.endsWith("/models")) return listOf("openai/gpt-oss-120b", "openai/gpt-oss-20b", "llama-3.3-70b-versatile");
  if (path.endsWith("/embeddings")) return refusal("no such model", 404);
  const takesSchema = body.model.includes("gpt-oss");
  if (body.response_format && body.stream) return refusal("`response_format` cannot go with streaming");
  if (body.response_format && !takesSchema)
    return refusal("This model does not support response format `json_schema`.");
  return strictRefusal(body) ?? completion(body, takesSchema, "reasoning");
};

const ANTHROPIC_REFUSES = ["minimum", "maximum", "minLength", "maxLength", "maxItems"];

const anthropic: Handler = (path, body) => {
  if (path.endsWith("/models")) return listOf("claude-haiku-4-5-20251001", "claude-sonnet-5-5");
  const schema = body.output_config?.format?.schema;
  const keyword = schema && keywordIn(schema, ...ANTHROPIC_REFUSES);
  if (keyword) return refusal(`output_config.format.schema: property '${keyword}' is not supported`);
  if ("seed" in body) return refusal("seed: Extra inputs are not permitted");
  const { type, budget_tokens: budget = 1024 } = body.thinking ?? {};
  if (type === "enabled" && (budget < 1024 || budget >= body.max_tokens || "temperature" in body))
    return refusal("thinking needs a budget of 1024 or more, under max_tokens, and no temperature");
  const text = answerTo(schema, body.messages.at(-1).content[0].text);
  const blocks = [...(type === "enabled" ? [["thinking", "Let me see."]] : []), ["text", text]] as [string, string][];
  return events(
    { type: "message_start", message: { id: "m", model: body.model, usage: { input_tokens: 100 } } },
    ...blocks.flatMap(([kind, words], index) => [
      { type: "content_block_start", index, content_block: { type: kind, [kind]: "" } },
      { type: "content_block_delta", index, delta: { type: `${kind}_delta`, [kind]: words } },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 10 } },
    { type: "message_stop" },
  );
};

const google: Handler = (path, body) => {
  const names = ["gemini-3.5-flash", "gemini-3.5-flash-lite", "gemini-embedding-001"];
  if (path.endsWith("/models")) return Response.json({ models: names.map((name) => ({ name: `models/${name}` })) });
  if (path.endsWith(":embedContent"))
    return Response.json({ embedding: { values: vectorsOf([body.content.parts[0].text])[0] } });
  if (path.endsWith(":batchEmbedContents")) {
    const texts = body.requests.map(({ content }: Body) => content.parts[0].text);
    return Response.json({ embeddings: vectorsOf(texts).map((values) => ({ values })) });
  }
  const { responseSchema: schema, thinkingConfig } = body.generationConfig;
  if (keywordIn(schema, "additionalProperties")) return refusal('Unknown name "additionalProperties"');
  for (const { type, properties, enum: options = [] } of partsOf(schema)) {
    if (type === "object" && Object.keys(properties ?? {}).length === 0)
      return refusal("properties: should be non-empty");
    if (options.some((option: unknown) => typeof option !== "string")) return refusal("enum: must hold strings");
  }
  const thought = thinkingConfig?.includeThoughts ? [{ text: "Let me see.", thought: true }] : [];
  const parts = [...thought, { text: answerTo(schema, body.contents.at(-1).parts[0].text) }];
  const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 10 };
  return events({ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata });
};

/** Gemini's own door for OpenAI's protocol, as a gateway would pass it on. */
const geminiGateway: Handler = (path, body) => {
  if (path.endsWith("/models")) return listOf("models/gemini-3.5-flash", "models/gemini-embedding-001");
  if (path.endsWith("/embeddings"))
    return Response.json({
      data: vectorsOf(body.input).map((embedding, index) => ({ embedding, index: index || undefined })),
    });
  if ("seed" in body)
    return Response.json([{ error: { message: 'Unknown name "seed": Cannot find field.' } }], { status: 400 });
  return completion(body);
};

const anthropicGateway: Handler = (path, body) => {
  if (path.endsWith("/models")) return Response.json([{ id: "claude-haiku-4-5" }]);
  const keyword = keywordIn(body.response_format.json_schema.schema, ...ANTHROPIC_REFUSES);
  if (keyword) return refusal(`response_format.json_schema.schema: property '${keyword}' is not supported`);
  return strictRefusal(body) ?? completion(body);
};

/** It may put the whole answer where the thinking goes. */
const lmStudio: Handler = (path, body) => {
  if (path.endsWith("/models")) return listOf("qwen3.5-9b");
  const reasoning_content = answerTo(body.response_format.json_schema.schema, body.messages.at(-1).content);
  return events({ choices: [{ delta: { reasoning_content } }] }, { choices: [{ finish_reason: "stop" }] });
};

/** It takes no notice of a schema, and has a model that cannot stop thinking. */
const ollamaCloud: Handler = (path, body) => {
  if (path.endsWith("/tags")) return Response.json({ models: [{ name: "gpt-oss:120b" }] });
  if (path.endsWith("/show")) return Response.json({ capabilities: ["completion", "thinking"] });
  const canAnswer = typeof body.think === "string" && body.options.num_predict > 600;
  const message = canAnswer
    ? { thinking: "Let me see.", content: answerTo(undefined, body.messages.at(-1).content) }
    : {};
  return Response.json({ message, done: true, prompt_eval_count: 100, eval_count: 210 });
};

const HANDLERS = {
  openai,
  anthropic,
  google,
  openrouter,
  groq,
  geminiGateway,
  anthropicGateway,
  lmStudio,
  ollamaCloud,
};

export function standIn(name: keyof typeof HANDLERS | Handler) {
  const requests: Body[] = [];
  const refusals: string[] = [];
  const fetch = async (url: string | URL | Request, init?: RequestInit): Promise<Response> => {
    const headers = new Headers(init?.headers);
    const key = ["authorization", "x-api-key", "x-goog-api-key"].map((each) => headers.get(each)).find(Boolean);
    if (!key?.endsWith(KEY)) return refusal(`Incorrect API key provided: ${key}`, 401);
    const body = init?.body ? JSON.parse(init.body as string) : {};
    if (init?.body) requests.push(body);
    const reply = (typeof name === "string" ? HANDLERS[name] : name)(new URL(url as string).pathname, body, headers);
    if (!reply.ok) refusals.push(await reply.clone().text());
    return reply;
  };
  return { fetch, key: KEY, requests, refusals };
}
