// Starts a run with its answers coming from where its options say, in Node and in a page alike.
import { UsageError } from "../errors.js";
import { Live, type LiveOptions } from "../minds/live.js";
import { Replay } from "../minds/replay.js";
import type { Source } from "../minds/source.js";
import { whyUnpriced } from "../models/pool.js";
import { type Models, priceOf, ROLES } from "../models/settings.js";
import type { Tape } from "../models/tape.js";
import { asksMinds, asksModels, type MindConfig } from "./options.js";
import { Run } from "./run.js";
import { type Founded, startLoop, type StartOptions } from "./start.js";

export interface LaunchOptions
  extends Omit<StartOptions, "openSource">, Pick<LiveOptions, "roles" | "routes" | "meter" | "cache" | "minds"> {
  minding: MindConfig;
  /** The tape that `minding` replays. */
  tape: Tape | undefined;
  /** Where answers are written, and which need not be asked for again. Without it, they are kept nowhere. */
  openRecording?: (founded: Founded) => Promise<Pick<LiveOptions, "writer" | "earlier">>;
  onClose?: () => void;
}

async function sourceOf(options: LaunchOptions, founded: Founded): Promise<Source | undefined> {
  const { minding, tape, routes, meter, cache, minds } = options;
  if (tape && minding.replays !== undefined) return Replay.of(tape, founded.world.name, await founded.parts());
  if (!asksMinds(minding)) return undefined;
  const { models: roles = options.roles, thought, lockstep } = minding;
  const recording = await options.openRecording?.(founded);
  return new Live({
    roles,
    hasModels: asksModels(minding),
    routes,
    meter,
    cache,
    minds,
    thought,
    lockstep,
    ...recording,
  });
}

/** Rejects unless a run on these models could start. Gives them pinned to the builds that were found. */
export async function readyModels(
  { routes, meter }: Pick<LiveOptions, "routes" | "meter">,
  models: Models,
): Promise<Models> {
  const unpriced = ROLES.flatMap((role) => models[role]?.name ?? []).find((name) => !priceOf(models, name));
  if (unpriced !== undefined && meter.maxCost !== undefined) throw new UsageError(whyUnpriced(unpriced));
  return routes.ready(models);
}

/** Checks that the servers have the models of `minding`, and pins them there to the builds that were found. */
export async function launchRun(options: LaunchOptions): Promise<Run> {
  const { minding, origin } = options;
  if (asksModels(minding)) {
    minding.models = await readyModels(options, minding.models!);
    minding.servers = options.routes.labels;
    minding.ownServers = options.routes.ownLabels;
  }
  const loop = await startLoop({ ...options, openSource: (founded) => sourceOf(options, founded) });
  return new Run(loop, origin, minding.thought, async () => options.onClose?.());
}
