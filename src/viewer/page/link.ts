// The page's line to the server. The page holds no state of a run's, so after a break it simply asks again.
import { signal } from "@preact/signals";
import { answerFromExport, isExported } from "./exported.js";
import type { Methods } from "./protocol.js";

const RETRY_MS = 700;
/** The server hangs up on a page that has many more than this unanswered. */
const MOST_UNANSWERED = 16;

export type Name = keyof Methods;
export type Params<N extends Name> = Parameters<Methods[N]>[0];
export type Result<N extends Name> = Awaited<ReturnType<Methods[N]>>;

export const link = signal<"opening" | "open" | "lost">(isExported ? "open" : "opening");
/** Why the last thing that the user asked for failed. */
export const complaint = signal<string>();

export class LinkLost extends Error {}

const waiting = new Map<number, { resolve: (result: never) => void; reject: (error: Error) => void }>();
let [socket, calls] = [isExported ? undefined : connect(), 0];

function connect(): WebSocket {
  // The query holds the token. The page's own places differ only in their fragment, so it stays in the address.
  const opened = new WebSocket(`ws://${location.host}/${location.search}`);
  opened.onopen = () => (link.value = "open");
  opened.onmessage = ({ data }: MessageEvent<string>) => {
    const { id, result, error } = JSON.parse(data) as { id: number; result: never; error?: string };
    if (error === undefined) waiting.get(id)?.resolve(result);
    else waiting.get(id)?.reject(new Error(error));
    waiting.delete(id);
  };
  opened.onclose = () => {
    link.value = "lost";
    for (const { reject } of waiting.values()) reject(new LinkLost("Moonvale is not answering"));
    waiting.clear();
    setTimeout(() => (socket = connect()), RETRY_MS);
  };
  return opened;
}

export function call<N extends Name>(method: N, params: Params<N>): Promise<Result<N>> {
  if (isExported) return answerFromExport(method, params) as Promise<Result<N>>;
  return new Promise((resolve, reject) => {
    if (socket?.readyState !== WebSocket.OPEN) return reject(new LinkLost("Moonvale is not answering"));
    if (waiting.size >= MOST_UNANSWERED) return reject(new Error("the run has yet to take up what you asked before"));
    waiting.set(++calls, { resolve, reject });
    socket.send(JSON.stringify({ id: calls, method, params }));
  });
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** A call that the user made, whose failure is theirs to see. */
export function order<N extends Name>(method: N, params: Params<N>): Promise<Result<N> | undefined> {
  complaint.value = undefined;
  return call(method, params).catch((error: unknown) => void (complaint.value = messageOf(error)));
}
