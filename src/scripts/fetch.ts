import { MoonvaleError, transportReason, UsageError } from "../errors.js";
import { patientFetch } from "../patient-fetch.js";
import type { Awaitable } from "../store/database/db.js";

export interface FetchRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
  /** In seconds. */
  timeout: number;
}

export interface FetchResponse {
  status: number;
  /** A script is shown only those that say when to try again. */
  headers?: Record<string, string> | undefined;
  body: string | Uint8Array;
}

/**
 * The fetch port. Any HTTP status is a normal return; a failed connection or a timeout throws.
 * So does a request that is not allowed, with a `UsageError`, which is not tried again.
 */
export type Fetch = (request: FetchRequest) => Awaitable<FetchResponse>;

/** The headers that a script sees. Its tape must hold the same, and others may name an account or carry a cookie. */
export function retryHeaders({ headers = {} }: FetchResponse): Record<string, string> {
  const all = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  const waits = all.filter(([name]) => name === "retry-after" || name === "retry-after-ms");
  // A wait may be given as a time by the server's clock.
  return Object.fromEntries(waits.length > 0 ? [...waits, ...all.filter(([name]) => name === "date")] : []);
}

/**
 * A fetch port that reaches the listed hosts and no others. A host may name its port, as in `localhost:11434`.
 * @example const host = await createHost({ fetch: allowNet(["localhost:11434"]) });
 */
export function allowNet(hosts: readonly string[]): Fetch {
  const allowed = new Set(hosts.map((host) => host.toLowerCase()));
  return async ({ method, url, headers, body, timeout }) => {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new UsageError("fetch needs an http or https URL");
    const { hostname, host, port, protocol } = new URL(url);
    if (!allowed.has(hostname) && !allowed.has(`${hostname}:${port || (protocol === "https:" ? 443 : 80)}`)) {
      throw new UsageError(`this script may not reach ${host}. Allow it with --allow-net ${host}`);
    }
    try {
      const response = await patientFetch(url, {
        method,
        headers,
        // As bytes, or fetch would add a Content-Type of its own.
        body: typeof body === "string" ? new TextEncoder().encode(body) : body,
        // A redirect could lead to a host that is not allowed.
        redirect: "manual",
        signal: AbortSignal.timeout(Math.ceil(timeout * 1000)),
      });
      const bytes = new Uint8Array(await response.arrayBuffer());
      return { status: response.status, headers: Object.fromEntries(response.headers), body: bytes };
    } catch (error) {
      // A header that fetch refuses is quoted in its message, and may hold a key.
      const reason =
        error instanceof TypeError && !error.cause ? "its method or headers are not valid" : transportReason(error);
      throw new MoonvaleError(`the request to ${host} failed: ${reason}`);
    }
  };
}
