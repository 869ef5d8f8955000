// Serves the page's files and answers its calls. It never speaks first, so a page that stops asking costs nothing.
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";
import { type WebSocket, WebSocketServer } from "ws";
import { z } from "zod";
import { messageOf, MoonvaleError, TapeMismatch, UsageError } from "../index.js";
import { carries, viewerToken } from "./token.js";

const [LOOPBACK, USUAL_PORT] = ["127.0.0.1", 4747];
const MOST_PAGES = 32;
const MOST_CALL_BYTES = 64 * 1024;
/** Calls whose answers a page has yet to take. The page itself keeps far below this. */
const MOST_UNANSWERED = 32;

// From dist/ and from src/ alike, this is the built page.
const PAGE = new URL("../../dist/viewer/page/", import.meta.url);
const UNBUILT = "The viewer's page has not been built. Run: npm run build";
const NO_TOKEN =
  "This address lacks the viewer's token, or has an old one.\n" +
  "Open the whole address that Moonvale printed, with its ?token=, and bookmark that.";
const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

const Call = z.object({ id: z.int(), method: z.string(), params: z.unknown() });

export type Handlers = Record<string, (params: never) => unknown>;

export interface Server {
  url: string;
  close(): Promise<void>;
}

type Files = Map<string, { type: string; bytes: Buffer }>;

/** Read once and looked up by name, so that no request's path ever reaches the file system. */
export function pageFiles(): Files {
  const names = existsSync(PAGE) ? readdirSync(PAGE).filter((name) => extname(name) in TYPES) : [];
  return new Map(
    names.map((name) => [
      name === "index.html" ? "/" : `/${name}`,
      { type: TYPES[extname(name)]!, bytes: readFileSync(new URL(name, PAGE)) },
    ]),
  );
}

/** Another site can send a browser here, by our address or by a name of its own that it points at us. */
function isOwn({ headers: { host, origin }, socket: { localPort } }: IncomingMessage): boolean {
  const names = [LOOPBACK, "localhost"].map((name) => new URL(`http://${name}:${localPort}`).host);
  return names.includes(host?.toLowerCase() ?? "") && (origin === undefined || origin === `http://${host}`);
}

/** The page's scripts and styles need no token: they are the same in every copy of the package. */
function sendFile(files: Files, token: string, request: IncomingMessage, response: ServerResponse): void {
  const refuse = (status: number, text: string): void =>
    void response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${text}\n`);
  response.setHeader("x-content-type-options", "nosniff");
  if (!isOwn(request)) return refuse(403, "The viewer answers only its own page, at the address that it printed.");
  if (request.method !== "GET" && request.method !== "HEAD") return refuse(405, "Only GET and HEAD are served.");
  if (files.size === 0) return refuse(503, UNBUILT);
  const path = request.url!.split("?")[0]!;
  const file = files.get(path);
  if (!file) return refuse(404, "There is no such file.");
  if (path === "/" && !carries(request.url!, token)) return refuse(403, NO_TOKEN);
  const sources = `default-src 'self'; connect-src ws://${request.headers.host}; object-src 'none'`;
  response
    .writeHead(200, {
      "content-type": file.type,
      "content-security-policy": `${sources}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
      "cross-origin-resource-policy": "same-origin",
      "referrer-policy": "no-referrer",
      "cache-control": "no-cache",
    })
    .end(file.bytes);
}

/** A validator's own words, and a tape's diff with its advice on flags, are for the command line. */
export function forThePage(error: unknown): string {
  if (error instanceof TapeMismatch)
    return "the recording has no answer for the world as it now is. Fork or restart it with other minds";
  if (!(error instanceof z.ZodError)) return messageOf(error);
  const [issue] = error.issues;
  const bound =
    issue?.code === "too_big" ? `at most ${issue.maximum}` : issue?.code === "too_small" && `at least ${issue.minimum}`;
  const choices = issue?.code === "invalid_value" && `one of ${issue.values.join(", ")}`;
  return `that ${String(issue?.path.at(-1) ?? "call")} cannot be used${bound || choices ? `. Give ${bound || choices}` : ""}`;
}

async function answerTo(handlers: Handlers, { id, method, params }: z.infer<typeof Call>): Promise<string> {
  try {
    if (!Object.hasOwn(handlers, method)) throw new UsageError(`the viewer has no method "${method}"`);
    return JSON.stringify({ id, result: await handlers[method]!(params as never) });
  } catch (error) {
    return JSON.stringify({ id, error: forThePage(error) });
  }
}

function attend(handlers: Handlers, socket: WebSocket): void {
  let unanswered = 0;
  socket.on("error", () => socket.terminate());
  socket.on("message", (data: Buffer) => {
    try {
      const call = Call.parse(JSON.parse(data.toString()));
      if (++unanswered > MOST_UNANSWERED) return socket.terminate();
      void answerTo(handlers, call).then((answer) => socket.send(answer, () => unanswered--));
    } catch {
      socket.terminate();
    }
  });
}

export async function serve(handlers: Handlers, port: number | undefined): Promise<Server> {
  if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port <= 65535))
    throw new UsageError(`a port is a whole number from 0 to 65535, and this is ${port}`);
  const files = pageFiles();
  if (files.size === 0) process.emitWarning(UNBUILT);
  const token = viewerToken();
  const server = createServer((request, response) => sendFile(files, token, request, response));
  const pages = new WebSocketServer({ noServer: true, maxPayload: MOST_CALL_BYTES });
  server.on("upgrade", (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    const isAllowed = isOwn(request) && carries(request.url!, token);
    const status = !isAllowed ? "403 Forbidden" : pages.clients.size >= MOST_PAGES && "503 Service Unavailable";
    if (status) socket.end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n`, () => socket.destroy());
    else pages.handleUpgrade(request, socket, head, (page) => attend(handlers, page));
  });

  const listen = (on: number): Promise<unknown> => once(server.listen(on, LOOPBACK), "listening");
  await listen(port ?? USUAL_PORT).catch((error: NodeJS.ErrnoException) => {
    if (port === undefined) return listen(0);
    const why = error.code === "EADDRINUSE" ? "another program is using it" : error.message;
    throw new MoonvaleError(`the viewer cannot have port ${port}: ${why}. Name another, or 0 for any`);
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      for (const page of pages.clients) page.terminate();
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
