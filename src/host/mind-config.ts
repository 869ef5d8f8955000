// Decides where a run's answers come from: a tape, servers and the user's own minds, or nowhere.
import { resolve } from "node:path";
import { UsageError } from "../errors.js";
import { isPolicy } from "../minds/mind.js";
import { changedModels, changedThought } from "../models/settings.js";
import { parseTape, type Tape, TAPE_VERSION, type TapeHeader } from "../models/tape.js";
import type { ModelServer } from "../models/server.js";
import { scriptOf } from "../run/inputs.js";
import { readText, shown } from "../files/read.js";
import { defaultModels, defaultThought, type HostOptions, type RunOptions } from "./options.js";
import { ollamaAt, serverAt } from "../models/readiness.js";
import type { MindConfig, Setup } from "./setup.js";
import { StepMachine } from "../scripts/step-machine.js";
import { MOST_TAPE_BYTES } from "../files/tapes.js";

export function serversOf({ servers }: HostOptions): ModelServer[] {
  return servers?.map((server) => (typeof server === "string" ? serverAt(server) : server)) ?? [ollamaAt()];
}

export const asksMinds = ({ models, minds, replays }: MindConfig): boolean =>
  replays === undefined && (models !== undefined || minds.length > 0);

export function tapeOf({ tape, minding }: Setup): Tape | undefined {
  return tape === undefined ? undefined : parseTape(minding.replays ?? "the run's tape", tape);
}

export function tapeHeader({ origin, minding }: Setup, world: string): TapeHeader {
  const [{ seed, params }, { models, minds, policies, thought }] = [origin, minding];
  return { tape: "moonvale", version: TAPE_VERSION, world, seed, params, models, minds, policies, thought };
}

export function ownMindsOf({ minds = {} }: HostOptions): Pick<MindConfig, "minds" | "machines" | "policies"> {
  const machines = Object.entries(minds).flatMap(([name, mind]) =>
    mind instanceof StepMachine ? [[name, mind.options] as const] : [],
  );
  const policies = Object.entries(minds).flatMap(([name, mind]) =>
    isPolicy(mind) ? [[name, mind.digest] as const] : [],
  );
  return {
    minds: Object.keys(minds),
    machines: Object.fromEntries(machines),
    ...(policies.length > 0 && { policies: Object.fromEntries(policies) }),
  };
}

/** `taped` is the seed and parameters that a tape was made with. */
type Minded = Pick<Setup, "minding" | "tape" | "script"> & { taped?: Pick<TapeHeader, "seed" | "params"> };

function replaying(path: string, options: RunOptions): Minded {
  const clash = (["live", "record", "lockstep"] as const).find((key) => options[key]);
  if (clash)
    throw new UsageError(
      `a replay takes its answers and their timing from the tape, so "from" cannot go with "${clash}"`,
    );
  const text = readText(path, MOST_TAPE_BYTES);
  const tape = parseTape(shown(path), text);
  const { thought, models, minds, policies } = tape.header;
  return {
    minding: { thought, models, minds, policies, machines: {}, lockstep: false, replays: tape.name },
    tape: text,
    script: options.replayInputs ? scriptOf(tape) : [],
    taped: tape.header,
  };
}

export function mindConfigFor(host: HostOptions, options: RunOptions, from: string): Minded {
  if (options.from !== undefined) return replaying(resolve(from, options.from), options);
  const thought = changedThought(defaultThought(), host.thought);
  const minding: MindConfig = {
    thought: { ...thought, in_flight: thought.in_flight ?? ((options.live && host.servers?.length) || 1) },
    models: options.live ? changedModels(defaultModels(), host.models) : undefined,
    ...ownMindsOf(host),
    lockstep: options.lockstep ?? false,
  };
  const idle = (["record", "lockstep"] as const).find((key) => options[key] && !asksMinds(minding));
  if (idle) throw new UsageError(`"${idle}" does nothing while no mind is asked. Add "live"`);
  if (options.replayInputs) throw new UsageError('"replayInputs" needs a tape. Name one with "from"');
  return { minding, script: [] };
}
