// From the servers and models that a user gives to the servers that a run may call, and the changes to its roles.
import { z } from "zod";
import { UsageError } from "../errors.js";
import { stableJson } from "../json.js";
import { isSdkModel, type SdkModel, serverOfModel } from "./sdk.js";
import type { ModelServer } from "./server.js";
import { CHAT_ROLES, ModelChanges, type RoleName, ROLES } from "./settings.js";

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

export interface Servers {
  /** For any model that has none of its own. */
  shared: ModelServer[];
  own: Partial<Record<RoleName, ModelServer>>;
  /** Whether the user named none at all, so that there is only the usual one. */
  isUsual: boolean;
}

export const allOf = ({ shared, own }: Servers): ModelServer[] => [...new Set([...shared, ...Object.values(own)])];

/** What differs between Node and a page. */
export interface Network {
  serverAt(address: string, keyVariable?: string): ModelServer;
  usualServer?(): ModelServer;
}

/** An address with a path, such as `/v1`, speaks OpenAI's protocol; any other is Ollama's. Gives the first in full. */
export function openaiUrl(address: string): string | undefined {
  const url = address.includes("://") ? address : `http://${address}`;
  return URL.canParse(url) && /^https?:/.test(url) && new URL(url).pathname !== "/" ? url : undefined;
}

/** A service knows its own models. With only such servers, and no model for vectors among them, there are no vectors. */
function usualFor(role: RoleName, servers: ModelServer[]): object | null | undefined {
  const usual = servers.map(({ usualModels }) => usualModels?.[role]).find(Boolean);
  const isSettled = servers.length > 0 && servers.every(({ usualModels }) => usualModels);
  return usual ?? (role === "embedding" && isSettled ? null : undefined);
}

export function connect(
  given: { servers?: ServerOption[] | undefined; models?: ModelOptions | undefined },
  network: Network,
): { servers: Servers; changes: ModelChanges } {
  const made = new Map<ServerOption, ModelServer>();
  function serverOf(option: ServerOption, keyVariable?: string): ModelServer {
    if (typeof option !== "string") return isSdkModel(option) ? serverOfModel(option) : option;
    if (keyVariable !== undefined) return network.serverAt(option, keyVariable);
    return made.get(option) ?? made.set(option, network.serverAt(option)).get(option)!;
  }

  const options = ModelOptions.parse(given.models ?? {});
  const own: Servers["own"] = {};
  for (const role of ROLES) {
    const { server, key_variable } = options[role] ?? {};
    if (key_variable !== undefined && typeof server !== "string")
      throw new UsageError(`${role}.key_variable does nothing without an address in ${role}.server`);
    if (server !== undefined) own[role] = serverOf(server, key_variable);
  }

  const wantsUsual = !own.hero || !own.small || (!own.embedding && options.embedding?.name !== undefined);
  const unnamed = wantsUsual ? [network.usualServer?.() ?? []].flat() : [...new Set([own.hero!, own.small!])];
  const shared = given.servers?.map((option) => serverOf(option)) ?? unnamed;

  const kept = withoutServers(options);
  const changes: Record<string, unknown> = { ...kept };
  for (const role of ROLES) {
    if (options[role] === null) continue;
    const rest = kept[role] ?? {};
    const usual = rest.name === undefined ? usualFor(role, own[role] ? [own[role]] : shared) : undefined;
    const settings = Object.entries({ ...usual, ...rest }).filter(([, value]) => value !== undefined);
    changes[role] = settings.length > 0 ? Object.fromEntries(settings) : usual;
  }
  return { servers: { shared, own, isUsual: !given.servers && Object.keys(own).length === 0 }, changes };
}
