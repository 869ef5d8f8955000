// The servers that the AI SDK speaks to: hosted services by name, and any other that has OpenAI's protocol.
// A provider's package is loaded at its first call.
import type { EmbeddingModelV3, LanguageModelV3 } from "@ai-sdk/provider";
import { z } from "zod";
import { hint, UsageError } from "../errors.js";
import { HttpClient, labelOf, type ServerOptions, withoutKeys } from "./http.js";
import { sdkChat, sdkEmbed, withStrictSchema } from "./sdk.js";
import { FinalFault, ModelFault, type ModelServer, type ServerModel } from "./server.js";
import type { ModelChanges } from "./settings.js";

interface Provider {
  chat(model: string): LanguageModelV3;
  embeddingModel(model: string): EmbeddingModelV3;
}

interface Protocol {
  connect(settings: { baseURL: string; apiKey: string; fetch: typeof fetch }): Promise<Provider>;
  /** How it is asked for its models, if not as OpenAI is. */
  listing?: (key: string) => { path: string; headers: Record<string, string> };
}

interface Service extends Protocol {
  url: string;
  /** The variables that may hold its key. */
  keys: string[];
  usualModels: ModelChanges;
}

const COMPATIBLE: Protocol = {
  async connect(settings) {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    const own = { name: "compatible", includeUsage: true, supportsStructuredOutputs: true };
    const provider = createOpenAICompatible({ ...settings, ...own });
    return { chat: (model) => provider(model), embeddingModel: (model) => provider.embeddingModel(model) };
  },
};

export type ServiceName = "openai" | "anthropic" | "google" | "openrouter" | "groq";

export const SERVICES: Record<ServiceName, Service> = {
  openai: {
    url: "https://api.openai.com/v1",
    keys: ["OPENAI_API_KEY"],
    connect: async (settings) => (await import("@ai-sdk/openai")).createOpenAI(settings),
    usualModels: {
      hero: { name: "gpt-5.4-mini", thinking: "off" },
      small: { name: "gpt-5.4-nano", thinking: "off" },
      embedding: { name: "text-embedding-3-small" },
    },
  },
  anthropic: {
    url: "https://api.anthropic.com/v1",
    keys: ["ANTHROPIC_API_KEY"],
    connect: async (settings) => (await import("@ai-sdk/anthropic")).createAnthropic(settings),
    listing: (key) => ({ path: "models?limit=1000", headers: { "x-api-key": key, "anthropic-version": "2023-06-01" } }),
    usualModels: { hero: { name: "claude-haiku-4-5" }, small: { name: "claude-haiku-4-5" } },
  },
  google: {
    url: "https://generativelanguage.googleapis.com/v1beta",
    keys: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
    connect: async (settings) => (await import("@ai-sdk/google")).createGoogleGenerativeAI(settings),
    listing: (key) => ({ path: "models?pageSize=1000", headers: { "x-goog-api-key": key } }),
    usualModels: {
      hero: { name: "gemini-3.5-flash", thinking: "low" },
      small: { name: "gemini-3.5-flash-lite" },
      embedding: { name: "gemini-embedding-001" },
    },
  },
  openrouter: {
    url: "https://openrouter.ai/api/v1",
    keys: ["OPENROUTER_API_KEY"],
    async connect(settings) {
      const provider = (await import("@openrouter/ai-sdk-provider")).createOpenRouter({
        ...settings,
        compatibility: "strict",
      });
      return { chat: (model) => provider.chat(model), embeddingModel: (model) => provider.textEmbeddingModel(model) };
    },
    usualModels: {
      hero: { name: "openai/gpt-5.4-mini", thinking: "off" },
      small: { name: "openai/gpt-5.4-nano", thinking: "off" },
      embedding: { name: "openai/text-embedding-3-small" },
    },
  },
  groq: {
    url: "https://api.groq.com/openai/v1",
    keys: ["GROQ_API_KEY"],
    async connect(settings) {
      const provider = (await import("@ai-sdk/groq")).createGroq(settings);
      return { chat: (model) => provider(model), embeddingModel: (model) => provider.embeddingModel(model) };
    },
    usualModels: {
      hero: { name: "openai/gpt-oss-120b", thinking: "low" },
      small: { name: "openai/gpt-oss-20b", thinking: "low" },
    },
  },
};

export const SERVICE_NAMES = Object.keys(SERVICES) as ServiceName[];

/** The service that an address belongs to, if it is one's. */
export const serviceAt = (url: string): ServiceName | undefined =>
  SERVICE_NAMES.find((name) => URL.canParse(url) && new URL(url).origin === new URL(SERVICES[name].url).origin);

const Entries = z.array(
  z.union([z.object({ id: z.string() }).transform(({ id }) => ({ name: id })), z.object({ name: z.string() })]),
);
const Listing = z.union([
  Entries,
  z.object({ data: Entries }).transform(({ data }) => data),
  z.object({ models: Entries }).transform(({ models }) => models),
]);

function callsOn(
  protocol: Protocol,
  label: string,
  url: string,
  options: ServerOptions,
): Pick<ModelServer, "label" | "address" | "chat" | "embed" | "models"> {
  const { key: apiKey = "" } = options;
  const baseURL = labelOf(url).replace(/\/+$/, "");
  const http = new HttpClient(label, url, options);
  const connect = (send: typeof fetch): Promise<Provider> => protocol.connect({ baseURL, apiKey, fetch: send });
  const bearer = { path: "models", headers: apiKey ? { authorization: `Bearer ${apiKey}` } : {} };
  const { path, headers } = protocol.listing?.(apiKey) ?? bearer;

  async function list(send: typeof fetch): Promise<ServerModel[]> {
    try {
      return Listing.parse(
        await (await send(`${baseURL}/${path}`, { headers: headers as Record<string, string> })).json(),
      );
    } catch (error) {
      // A gateway may have no list.
      if (error instanceof ModelFault && ["http_404", "http_405"].includes(error.kind)) return [];
      throw error;
    }
  }

  return {
    label,
    address: withoutKeys(url),
    models: (signal) => http.call(signal, undefined, list),
    chat: (chat, signal, onText) =>
      http.call(signal, chat.request, async (send) =>
        sdkChat((await connect(send)).chat(chat.model), chat, signal, onText),
      ),
    embed: (model, texts, signal, request) =>
      http.call(signal, request, async (send) => sdkEmbed((await connect(send)).embeddingModel(model), texts, signal)),
  };
}

export interface ServiceOptions extends ServerOptions {
  /** In place of the service's own address, such as a proxy's. */
  url?: string | undefined;
}

export function service(name: ServiceName, options: ServiceOptions = {}): ModelServer {
  if (!SERVICE_NAMES.includes(name))
    throw new UsageError(`there is no service "${name}". ${hint(name, SERVICE_NAMES)}`);
  const { url, keys, usualModels } = SERVICES[name];
  const { url: given = url } = options;
  // Some vendors' own clients take an address without the version.
  const address = /^\w+:\/\/[^/?]+\/?$/.test(given) ? new URL(new URL(url).pathname, given).href : given;
  const calls = callsOn(SERVICES[name], name, address, options);
  const noKey = async (): Promise<never> => {
    throw new FinalFault("http_401", `${name}: there is no key`);
  };
  return {
    ...calls,
    chat: (chat, signal, onText) => calls.chat(withStrictSchema(chat), signal, onText),
    // Behind a proxy, the key may be the proxy's affair.
    ...(!options.key && options.url === undefined && { models: noKey }),
    usualModels,
    mayHaveUnlisted: (_, isForVectors) => !isForVectors || usualModels.embedding !== undefined,
    howToStart: "see that this machine can reach it",
    howToAuthorize: `put its key in ${keys[0]}`,
    howToInstall: () => `name one of its models with --model or --embedding`,
  };
}

/** A hosted service is spoken to in its own dialect, even when it is named by its address. */
export function openai(url: string, options: ServerOptions = {}): ModelServer {
  const label = labelOf(url);
  const hosted = serviceAt(url);
  if (hosted) return service(hosted, options);
  return {
    ...callsOn(COMPATIBLE, label, url, options),
    // A server with one model answers to any name, and a list of many often leaves out those for vectors.
    mayHaveUnlisted: ({ length }, isForVectors) => length === 0 || (isForVectors && length > 1),
    howToStart: "start that server, or give its address with --server",
    howToAuthorize: 'put its key in OPENAI_API_KEY, or name another variable in its role\'s "key_variable"',
    howToInstall: (model) => `serve ${model} there, or name one of its models with --model or --embedding`,
  };
}
