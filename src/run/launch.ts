// Starts a run with its answers coming from where its options say, in Node and in a page alike.
import { Live, type LiveOptions } from "../minds/live.js";
import { Replay } from "../minds/replay.js";
import type { Source } from "../minds/source.js";
import { readyModels } from "../models/readiness.js";
import type { Tape } from "../models/tape.js";
import { asksMinds, asksModels, type MindConfig } from "./options.js";
import { Run } from "./run.js";
import { type Founded, startLoop, type StartOptions } from "./start.js";

export interface LaunchOptions
  extends Omit<StartOptions, "openSource">, Pick<LiveOptions, "roles" | "servers" | "minds"> {
  minding: MindConfig;
  /** The tape that `minding` replays. */
  tape: Tape | undefined;
  /** Where answers are written, and which need not be asked for again. Without it, they are kept nowhere. */
  openRecording?: (founded: Founded) => Promise<Pick<LiveOptions, "writer" | "earlier">>;
  onClose?: () => void;
}

async function sourceOf(options: LaunchOptions, founded: Founded): Promise<Source | undefined> {
  const { minding, tape, servers, minds, timer } = options;
  if (tape && minding.replays !== undefined) return Replay.of(tape, founded.world.name, await founded.parts());
  if (!asksMinds(minding)) return undefined;
  const { models: roles = options.roles, thought, lockstep } = minding;
  return new Live({ roles, servers, minds, thought, lockstep, timer, ...(await options.openRecording?.(founded)) });
}

/** Checks that the servers have the models of `minding`, and pins them there to the builds that were found. */
export async function launchRun(options: LaunchOptions): Promise<Run> {
  const { minding, origin } = options;
  if (asksModels(minding)) minding.models = await readyModels(options.servers, minding.models!);
  const loop = await startLoop({ ...options, openSource: (founded) => sourceOf(options, founded) });
  return new Run(loop, origin, minding.thought, async () => options.onClose?.());
}
