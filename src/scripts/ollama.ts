// How a live script reaches the host's Ollama, with a key that the script never sees.
import { UsageError } from "../errors.js";
import type { ModelServer } from "../models/server.js";
import { allowNet, type Fetch } from "./fetch.js";
import type { ScriptHost } from "./script.js";

/** A shorter key may be an ordinary word, so it is hidden only in a refusal. */
const SHORTEST_SECRET = 8;

/** As for minds, the environment's key is not sent to a server that the program has made itself. */
export function ollamaKeyFor(url: string, servers: readonly unknown[] = []): () => string | undefined {
  const isProgramsOwn = servers.some((server) => (server as Partial<ModelServer>).ollamaUrl === url);
  return () => (isProgramsOwn ? undefined : process.env["OLLAMA_API_KEY"]);
}

function withKey(send: Fetch, key: string): Fetch {
  return async (request) => {
    const hasOwn = Object.keys(request.headers).some((name) => name.toLowerCase() === "authorization");
    if (hasOwn) return send(request);
    const response = await send({ ...request, headers: { ...request.headers, authorization: `Bearer ${key}` } });
    if (response.status < 400 && key.length < SHORTEST_SECRET) return response;
    // A server may quote the key. Latin-1 keeps every other byte as it was.
    const body = Buffer.from(response.body).toString("latin1").replaceAll(key, "[key]");
    return { ...response, body: new Uint8Array(Buffer.from(body, "latin1")) };
  };
}

/** The host's fetch port, able to reach its Ollama as well. */
export function withOllama({ ollamaUrl, ollamaKey, fetch: others }: ScriptHost): Fetch {
  if (!URL.canParse(ollamaUrl) || !ollamaUrl.startsWith("http"))
    throw new UsageError("OLLAMA_HOST is not an address. Write it as host:port");
  const { hostname, port, protocol, href } = new URL(`${ollamaUrl}/`);
  const direct = allowNet([`${hostname}:${port || (protocol === "https:" ? 443 : 80)}`]);
  const key = ollamaKey?.()?.trim();
  const ollama = key ? withKey(direct, key) : direct;
  // As it will be sent, so that ".." cannot take the key to another program behind the same address.
  const isOllamas = (url: string): boolean => URL.canParse(url) && new URL(url).href.startsWith(href);
  return (request) => (isOllamas(request.url) ? ollama : (others ?? direct))(request);
}
