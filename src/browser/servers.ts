// Model servers as a page has them: with no default address and no keys from an environment, and behind CORS.
import { z } from "zod";
import type { ServerOptions } from "../models/http.js";
import { ollama as ollamaAt } from "../models/ollama.js";
import { openai as openaiAt } from "../models/openai.js";
import { isOpenAis } from "../models/readiness.js";
import type { ModelServer } from "../models/server.js";
import { parseArgument } from "../parse.js";

const NO_ADDRESS = "give the server's address. A page has no default";
const Address = z.string(NO_ADDRESS).min(1, NO_ADDRESS);

// A page is not told whether a server is down or has refused its origin, so the advice covers both.

/**
 * An Ollama server.
 * @example await found("village", { live: true, hz: "watched", servers: [ollama("http://127.0.0.1:11434")] });
 */
export const ollama = (address: string, options?: ServerOptions): ModelServer => ({
  ...ollamaAt(parseArgument(Address, address, "ollama"), options),
  howToStart: "start it with `ollama serve`, with this page's origin in OLLAMA_ORIGINS",
});

/**
 * Any server that speaks OpenAI's protocol. Whoever loads the page can read a `key` that is written into it.
 * @example openai("/v1") // a proxy on the page's own origin, which holds the key
 */
export const openai = (address: string, options?: ServerOptions): ModelServer => ({
  ...openaiAt(parseArgument(Address, address, "openai"), options),
  howToStart: "start that server, and have it allow this page's origin (CORS)",
  howToInstall: (model) => `serve ${model} there, or name one of its models in "models"`,
});

export const serverAt = (address: string): ModelServer =>
  isOpenAis(address) || address.startsWith("/") ? openai(address) : ollama(address);
