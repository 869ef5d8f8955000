// Model servers as a page has them: with no default address and no keys from an environment, and behind CORS.
import { z } from "zod";
import type { ServerOptions } from "../models/http.js";
import { ollama as ollamaAt } from "../models/ollama.js";
import type { ModelServer } from "../models/server.js";
import { openai as openaiAt, service as serviceOf } from "../models/services.js";
import { parseArgument } from "../parse.js";

declare const location: { href: string };

const NO_ADDRESS = "give the server's address. A page has no default";
const Address = z.string(NO_ADDRESS).min(1, NO_ADDRESS);

// A page is not told whether a server is down or has refused its origin, so the advice covers both.
const ADVICE = {
  howToStart: "start that server, and have it allow this page's origin (CORS)",
  howToAuthorize: 'give it a "key"',
  howToInstall: (model: string) => `serve ${model} there, or name one of its models in "models"`,
};

/**
 * An Ollama server.
 * @example await found("village", { live: true, hz: "watched", servers: [ollama("http://127.0.0.1:11434")] });
 */
export const ollama = (address: string, options?: ServerOptions): ModelServer => ({
  ...ollamaAt(parseArgument(Address, address, "ollama"), options),
  howToStart: "start it with `ollama serve`, with this page's origin in OLLAMA_ORIGINS",
  howToAuthorize: ADVICE.howToAuthorize,
});

/**
 * Any server that speaks OpenAI's protocol. Whoever loads the page can read a `key` that is written into it.
 * @example openai("/v1") // a proxy on the page's own origin, which holds the key
 */
export function openai(address: string, options?: ServerOptions): ModelServer {
  const given = parseArgument(Address, address, "openai");
  return { ...openaiAt(given.startsWith("/") ? new URL(given, location.href).href : given, options), ...ADVICE };
}

/**
 * A hosted service, with a key that the player has typed in, or behind a proxy of your own.
 * @example service("openrouter", { key: form.key.value })
 */
export const service: typeof serviceOf = (name, options = {}) => {
  const { fetch: send = fetch } = options;
  // Anthropic answers a page only if it says that it is one.
  const asPage: typeof fetch = (url, init) => {
    const headers = new Headers(init?.headers);
    headers.set("anthropic-dangerous-direct-browser-access", "true");
    return send(url, { ...init, headers });
  };
  return { ...serviceOf(name, name === "anthropic" ? { ...options, fetch: asPage } : options), ...ADVICE };
};
