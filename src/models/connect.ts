// From the servers and models that a user gives to the servers that a run may call, and the changes to its roles.
import { UsageError } from "../errors.js";
import { isSdkModel, ModelOptions, type ServerOption, withoutServers } from "./options.js";
import { serverOfModel } from "./sdk.js";
import type { ModelServer } from "./server.js";
import { type ModelChanges, type RoleName, ROLES } from "./settings.js";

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
