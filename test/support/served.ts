import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Serves a fetch function on a loopback port for one test, and gives its address. */
export async function served(fetch: (url: string, init: RequestInit) => Promise<Response>): Promise<string> {
  const server = createServer((request, response) => {
    void text(request).then(async (body) => {
      const reply = await fetch(`http://127.0.0.1${request.url}`, {
        method: request.method,
        body,
        headers: request.headers as Record<string, string>,
      });
      response.writeHead(reply.status).end(await reply.text());
    });
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => (server.closeAllConnections(), void server.close()));
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
