// Keeps a model's key off the page. Vite passes the page's calls on /v1 to this, and this adds the key.
//   MODEL_URL=https://api.openai.com/v1 MODEL=gpt-4.1-mini MODEL_KEY=… node examples/browser/proxy.mjs
// Whoever can reach it spends your money. It listens on this machine alone, so put a login in front before HOST opens it.
import { createServer } from "node:http";
import { pipeline } from "node:stream/promises";

const { MODEL_URL, MODEL, MODEL_KEY, HOST = "127.0.0.1", PORT = "8787" } = process.env;
if (!MODEL_URL || !MODEL || !MODEL_KEY) throw new Error("set MODEL_URL, MODEL and MODEL_KEY");

const MOST_BYTES = 64_000;
const MOST_TOKENS = 400;

/** @type {(response: import("node:http").ServerResponse, status: number, body: object) => void} */
const send = (response, status, body) =>
  void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

/** @type {(request: import("node:http").IncomingMessage, response: import("node:http").ServerResponse) => Promise<void>} */
async function answer(request, response) {
  const { method, url, headers } = request;
  if (url === "/v1/models") return send(response, 200, { data: [{ id: "game" }] });
  // Another site's page cannot send JSON here without asking first, and is never told yes.
  if (method !== "POST" || url !== "/v1/chat/completions" || headers["content-type"] !== "application/json")
    return send(response, 404, { error: "this proxy takes only JSON, by POST to /v1/chat/completions" });
  if (!(Number(headers["content-length"]) <= MOST_BYTES))
    return send(response, 413, { error: `a call needs a length, of at most ${MOST_BYTES} bytes` });

  // The page says what to ask. It has no say in the model, nor in anything else that sets the price.
  const asked = JSON.parse(Buffer.concat(await request.toArray()).toString());
  const { messages, response_format, temperature, seed, stream, stream_options } = asked;
  const max_tokens = Math.max(1, Math.min(Number(asked.max_tokens) || MOST_TOKENS, MOST_TOKENS));
  const gone = new AbortController();
  response.on("close", () => gone.abort());
  const reply = await fetch(`${MODEL_URL}/chat/completions`, {
    method,
    headers: { "content-type": "application/json", authorization: `Bearer ${MODEL_KEY}` },
    body: JSON.stringify({
      model: MODEL,
      max_tokens,
      messages,
      response_format,
      temperature,
      seed,
      stream,
      stream_options,
    }),
    signal: gone.signal,
  });
  if (!reply.ok || !reply.body) {
    // A refusal may quote the key.
    console.error(`${reply.status}: ${await reply.text()}`);
    return send(response, reply.status, { error: "the model's server refused. The proxy has printed why" });
  }
  response.writeHead(200, { "content-type": reply.headers.get("content-type") ?? "application/json" });
  await pipeline(reply.body, response);
}

const server = createServer((request, response) =>
  answer(request, response).catch((error) => {
    console.error(String(error));
    if (!response.headersSent) send(response, 502, { error: "the call failed. The proxy has printed why" });
  }),
);
server.listen(Number(PORT), HOST, () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`The proxy is at http://${HOST}:${port}`);
});
