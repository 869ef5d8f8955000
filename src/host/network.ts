// Model servers as Node has them: with keys from the environment, and Ollama as the usual one.
import { UsageError } from "../errors.js";
import { type Network, openaiUrl } from "../models/connect.js";
import type { ServerOption } from "../models/options.js";
import type { ServerOptions } from "../models/http.js";
import { ollama as ollamaAt, ollamaUrl } from "../models/ollama.js";
import type { ModelServer } from "../models/server.js";
import { openai as openaiAt, service as serviceOf, SERVICE_NAMES, serviceAt, SERVICES } from "../models/services.js";
import { patientFetch } from "../patient-fetch.js";

const variable = (name: string): string | undefined => process.env[name]?.trim() || undefined;

const patient = <T extends ServerOptions>(options: T | undefined): T => ({ fetch: patientFetch, ...options }) as T;

/**
 * An Ollama server, addressed as `OLLAMA_HOST` would be.
 * @example const host = await createHost({ servers: [ollama("127.0.0.1:11434")] });
 */
export const ollama: typeof ollamaAt = (address, options) => ollamaAt(address, patient(options));

/**
 * Any server that speaks OpenAI's protocol. `url` is its base, which usually ends in `/v1`.
 * @example openai("http://127.0.0.1:8080/v1", { key: process.env.OPENAI_API_KEY })
 */
export const openai: typeof openaiAt = (url, options) => openaiAt(url, patient(options));

/**
 * A hosted service. Its name alone, as one of `servers`, does the same with the key in the environment.
 * @example service("anthropic", { key: await vault.read("anthropic") })
 */
export const service: typeof serviceOf = (name, options) => serviceOf(name, patient(options));

const serviceNamed = (address: string) => SERVICE_NAMES.find((name) => name === address.trim().toLowerCase());

const isOllamas = (address: string): boolean => !serviceNamed(address) && !openaiUrl(address);

export const usualAddress = (): string | undefined => variable("OLLAMA_HOST");

/** Where scripts find Ollama: at the first of these servers that is one, or else at `OLLAMA_HOST`. */
export function firstOllamaUrl(servers: readonly ServerOption[] = []): string {
  const urlOf = (server: ServerOption): string | undefined => {
    if (typeof server === "string") return isOllamas(server) ? ollamaUrl(server) : undefined;
    return "ollamaUrl" in server ? server.ollamaUrl : undefined;
  };
  return servers.map(urlOf).find(Boolean) ?? ollamaUrl(usualAddress());
}

/** `addresses` are all that the host was given. */
export function networkOf(addresses: string[]): Network {
  // Beside OpenAI itself, the key in its variable is plainly not meant for any other server.
  const hasOpenai = addresses.some((address) => (serviceNamed(address) ?? serviceAt(address)) === "openai");
  function serverAt(address: string, keyVariable?: string): ModelServer {
    const ownKey = keyVariable && variable(keyVariable);
    if (keyVariable && !ownKey) throw new UsageError(`the variable ${keyVariable} is not set. Put the key there`);
    if (isOllamas(address)) return ollama(address, { key: ownKey ?? variable("OLLAMA_API_KEY") });
    const named = serviceNamed(address);
    const hosted = named ?? serviceAt(address);
    const key = ownKey ?? (hosted && SERVICES[hosted].keys.map(variable).find(Boolean));
    if (named) return service(named, { key, url: variable(`${named.toUpperCase()}_BASE_URL`) });
    return openai(openaiUrl(address)!, { key: key ?? (hasOpenai ? undefined : variable("OPENAI_API_KEY")) });
  }
  return { serverAt, usualServer: () => ollama(ollamaUrl(usualAddress()), { key: variable("OLLAMA_API_KEY") }) };
}
