// The HTTP under every model server's client: the user's changes to a request, a bound on the reply, and faults.
import { z } from "zod";
import { transportReason, UsageError } from "../errors.js";
import { parsedJson } from "../json.js";
import { FinalFault, ModelFault } from "./server.js";
import { type RequestChanges, SECRET_NAME } from "./settings.js";

const LONGEST_REASON = 300;
const MOST_REPLY_BYTES = 32 * 2 ** 20;

export interface ServerOptions {
  key?: string | undefined;
  fetch?: typeof fetch | undefined;
}

const Reason = z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]);
const ErrorBody = z.union([z.object({ error: Reason }).transform(({ error }) => error), Reason]);

/** What an error that a server sent says. Gemini puts it in a list. */
export const reasonIn = (error: unknown): string | undefined => ErrorBody.safeParse([error].flat()[0]).data;

function bounded(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  let bytes = 0;
  return body.pipeThrough(
    new TransformStream({
      transform(chunk, controller) {
        bytes += chunk.length;
        if (bytes > MOST_REPLY_BYTES) throw new ModelFault("enormous", `the reply is over ${MOST_REPLY_BYTES} bytes`);
        controller.enqueue(chunk);
      },
    }),
  );
}

/** `Retry-After` is in seconds, or a date by the server's own clock. */
function waitMsOf(headers: Headers): number | undefined {
  const after = headers.get("retry-after") || NaN;
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const readings = [Number(headers.get("retry-after-ms") || NaN), 1000 * Number(after), Date.parse(`${after}`) - now];
  const ms = readings.find(Number.isFinite);
  return ms === undefined ? undefined : Math.max(0, ms);
}

function refusal({ status, headers }: Response, body: string): ModelFault {
  const reason = reasonIn(parsedJson(body));
  const message = `status ${status}${reason ? `: ${reason}` : ""}`;
  // An account with no credit gets the status of a rate limit, and no wait mends that.
  if (body.includes("insufficient_quota")) return new FinalFault("http_402", message);
  return new ModelFault(`http_${status}`, message, waitMsOf(headers));
}

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A JSON merge patch: tables are joined, `null` drops a field, and any other value replaces it. */
function patched(body: unknown, changes: unknown): unknown {
  if (!isTable(changes)) return changes ?? undefined;
  const old = isTable(body) ? body : {};
  const entries = Object.entries(changes).map(([field, change]) => [field, patched(old[field], change)]);
  return { ...old, ...Object.fromEntries(entries) };
}

/** An address as messages show it. One with a password is refused, since fetch would quote it in its own refusal. */
export function labelOf(url: string): string {
  if (/^[^?#]*@/.test(url)) {
    throw new UsageError(
      "a model server's address cannot hold a password. Put its key in OPENAI_API_KEY or OLLAMA_API_KEY",
    );
  }
  return url.replace(/\?.*/, "");
}

/** An address with all of its query but any key, since that may choose a deployment. */
export function withoutKeys(url: string): string {
  const query = [...new URLSearchParams(/\?(.*)/.exec(url)?.[1])].filter(([name]) => !SECRET_NAME.test(name));
  return `${labelOf(url)}?${new URLSearchParams(query).toString()}`;
}

/** A library that has been given our fetch may wrap what that throws. */
function faultIn(error: unknown): ModelFault {
  for (let each = error; each instanceof Error; each = each.cause) {
    if (each instanceof ModelFault) return each;
    if (each instanceof SyntaxError || each instanceof z.core.$ZodError)
      return new ModelFault("malformed", "the reply is not in the protocol's form");
    if (each.name === "AI_LoadAPIKeyError") return new FinalFault("http_401", each.message);
    if (/^AI_(LoadSetting|InvalidArgument|NoSuchModel|UnsupportedFunctionality)Error$/.test(each.name))
      return new FinalFault("unsupported", each.message);
    // A model of the user's own has its own fetch, and fails with the AI SDK's APICallError.
    const { statusCode, responseHeaders, responseBody } = each as Partial<ApiCallError>;
    if (statusCode !== undefined && statusCode >= 400)
      return refusal(new Response(null, { status: statusCode, headers: responseHeaders }), responseBody ?? "");
  }
  return new ModelFault("dropped", transportReason(error));
}

type ApiCallError = { statusCode: number; responseHeaders: Record<string, string>; responseBody: string };

/** One server's calls. */
export class HttpClient {
  readonly #secrets: string[];
  readonly #query: string;
  readonly #fetch: typeof fetch | undefined;

  /** A query in `url` goes with every request. */
  constructor(
    readonly label: string,
    url: string,
    { key, fetch: send }: ServerOptions,
  ) {
    this.#fetch = send;
    this.#query = /\?(.*)/.exec(url)?.[1] ?? "";
    const keysInQuery = [...new URLSearchParams(this.#query)].filter(([name]) => SECRET_NAME.test(name));
    this.#secrets = [key ?? "", ...keysInQuery.map(([, value]) => value)].filter(Boolean);
  }

  /** Gives `use` a fetch for one call. That fails only with a ModelFault, which names the server and holds no key. */
  async call<T>(
    signal: AbortSignal,
    changes: RequestChanges | undefined,
    use: (send: typeof fetch) => PromiseLike<T>,
  ): Promise<T> {
    try {
      return await use((url, init) => this.#send(url as string, { ...init, signal }, changes));
    } catch (error) {
      const fault = faultIn(error);
      const reason = this.#secrets.reduce((text, secret) => text.replaceAll(secret, "[key]"), fault.message);
      const Fault = fault instanceof FinalFault ? FinalFault : ModelFault;
      throw new Fault(fault.kind, `${this.label}: ${reason.slice(0, LONGEST_REASON)}`, fault.waitMs);
    }
  }

  async #send(url: string, init: RequestInit, changes: RequestChanges | undefined): Promise<Response> {
    if (changes) init.body = JSON.stringify(patched(JSON.parse(init.body as string), changes));
    const address = this.#query ? `${url}${url.includes("?") ? "&" : "?"}${this.#query}` : url;
    const send = this.#fetch ?? fetch;
    const response = await send(address, init).catch((error: unknown) => {
      throw new ModelFault("unreachable", transportReason(error));
    });
    const reply = new Response(bounded(response.body ?? new Blob([]).stream()), { headers: response.headers });
    if (response.ok) return reply;
    throw refusal(response, await reply.text().catch(() => ""));
  }
}
