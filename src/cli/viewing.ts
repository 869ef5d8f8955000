// What `view`, `play` and `run --watch` share. The viewer is loaded only by a command that opens it.
import { once } from "node:events";
import type { Host, Run, RunOptions } from "../index.js";
import type { Viewer, Watch } from "../viewer/index.js";
import type { Flags } from "./flags.js";
import { note } from "./output.js";
import { numberFlag } from "./settings.js";

export async function withViewer<T>(host: Host, flags: Flags, use: (viewer: Viewer) => Promise<T>): Promise<T> {
  const port = numberFlag(flags, "port", 0);
  const viewer = await (await import("../viewer/index.js")).openViewer(host, { port });
  return use(viewer).finally(() => viewer.close());
}

export const watchOf = (viewer: Viewer, run: Run, { hz }: RunOptions, tell: (text: string) => void = note): Watch =>
  viewer.watch(run, { hz: hz === "watched" ? undefined : hz, tell });

export const addressOf = (viewer: Viewer): string => `Watch it at ${viewer.url}`;

export async function aborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}
