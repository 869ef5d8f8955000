// The servers and models that a user may give. It loads no client, so a page that has no model fetches none.
import { z } from "zod";
import { stableJson } from "../json.js";
import type { ModelServer } from "./server.js";
import { CHAT_ROLES, ModelChanges, ROLES } from "./settings.js";

/** A chat or embedding model from any provider of the AI SDK, version 6 or later. */
export interface SdkModel {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
}

export const isSdkModel = (value: unknown): value is SdkModel =>
  typeof (value as Partial<SdkModel> | null)?.specificationVersion === "string";

const isServer = (value: unknown): boolean =>
  (["chat", "embed", "models"] as const).every((key) => typeof (value as ModelServer | null)?.[key] === "function");

export const ServerOption = z.union(
  [z.string().min(1, "an address cannot be empty"), z.custom<ModelServer>(isServer), z.custom<SdkModel>(isSdkModel)],
  "give an address, a service's name, ollama(), openai() or a model of the AI SDK",
);
export type ServerOption = z.infer<typeof ServerOption>;

const WIRING = {
  server: ServerOption.optional(),
  /** The environment variable that holds the key of `server`. */
  key_variable: z
    .string()
    .regex(/^[A-Z_][A-Z0-9_]*$/, "this is the name of an environment variable, in capitals, and not the key")
    .optional(),
};

const ChatOptions = ModelChanges.shape.hero.unwrap().extend(WIRING);
const EmbeddingOptions = ModelChanges.shape.embedding.unwrap().unwrap().extend(WIRING).nullable();
const orModel = <T extends z.ZodType>(role: T) =>
  z.preprocess((value: z.input<T> | SdkModel) => (isSdkModel(value) ? { server: value } : value), role).optional();

/** Changes to configs/models.json, with each role's own server. A model of the AI SDK can stand for a whole role. */
export const ModelOptions = ModelChanges.extend({
  hero: orModel(ChatOptions),
  small: orModel(ChatOptions),
  embedding: orModel(EmbeddingOptions),
});
export type ModelOptions = z.input<typeof ModelOptions>;

/**
 * The same options with another model for both chat roles. A role's price stays with the model that it named. If no role
 * named one, a price on which they agree is the new model's, unless that is `oneOfSeveral`.
 */
export function withChatModel(
  options: ModelOptions = {},
  name: string,
  oneOfSeveral = false,
): z.output<typeof ModelOptions> {
  const models = ModelOptions.parse(options);
  const unnamed = [models.hero, models.small].flatMap((role) => (role?.name === undefined ? (role?.price ?? []) : []));
  const agreed = !oneOfSeveral && new Set(unnamed.map(stableJson)).size === 1 ? unnamed[0] : undefined;
  for (const role of CHAT_ROLES) {
    const { digest: _digest, price, ...rest } = models[role] ?? {};
    if (price && rest.name) models.prices = { [rest.name]: price, ...models.prices };
    models[role] = { ...rest, name, price: agreed };
  }
  return models;
}

/** Only what a run keeps. Its host has the servers. */
export function withoutServers(options: z.output<typeof ModelOptions>): ModelChanges {
  const roles = ROLES.filter((role) => options[role]).map((role) => {
    const { server: _server, key_variable: _variable, ...rest } = options[role]!;
    return [role, rest] as const;
  });
  return { ...options, ...Object.fromEntries(roles) };
}
