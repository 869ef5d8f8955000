import { MoonvaleError, transportReason, UsageError } from "../errors.js";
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
  body: string | Uint8Array;
}

/**
 * The fetch port. Any HTTP status is a normal return; a failed connection or a timeout throws.
 * So does a request that is not allowed, with a `UsageError`, which is not tried again.
 */
export type Fetch = (request: FetchRequest) => Awaitable<FetchResponse>;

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
      const response = await fetch(url, {
        method,
        headers,
        // As bytes, or fetch would add a Content-Type of its own.
        body: typeof body === "string" ? new TextEncoder().encode(body) : body,
        // A redirect could lead to a host that is not allowed.
        redirect: "manual",
        signal: AbortSignal.timeout(Math.ceil(timeout * 1000)),
      });
      return { status: response.status, body: new Uint8Array(await response.arrayBuffer()) };
    } catch (error) {
      // A header that fetch refuses is quoted in its message, and may hold a key.
      const reason =
        error instanceof TypeError && !error.cause ? "its method or headers are not valid" : transportReason(error);
      throw new MoonvaleError(`the request to ${host} failed: ${reason}`);
    }
  };
}
