// What a run's options mean, and which go together. Node, a page, a fork and the command line all come here.
import { z } from "zod";
import { MoonvaleError, OptionError } from "../errors.js";
import { ModelOptions, ServerOption } from "../models/options.js";
import {
  changedModels,
  changedThought,
  type ModelChanges,
  Models,
  ROLES,
  Thought,
  ThoughtChanges,
} from "../models/settings.js";
import { Params, type Tape } from "../models/tape.js";
import { emptyAsRecord } from "../protocol/shapes.js";
import { LimitChanges } from "../runtime/limits.js";
import { type Scripted, scriptOf } from "./inputs.js";
import type { Origin, Save } from "./save.js";

export const callable = <T>(): z.ZodType<T, T> =>
  z.custom<T>((value) => typeof value === "function", "this must be a function");

/** In Node these are the host's, for all of its runs. A page gives them with each run. */
export const SharedOptions = z.strictObject({
  servers: z.array(ServerOption).min(1),
  /** Changes to configs/models.json. */
  models: ModelOptions,
  /** The most that calls on models may cost, in the unit of their prices. A run stops before it could pass that. */
  maxCost: z.number().min(0),
  /** Changes to configs/thought.json. */
  thought: ThoughtChanges,
  limits: LimitChanges,
});

export const CommonRunOptions = z
  .strictObject({
    /** 1 by default, or the tape's. */
    seed: z.int().min(0),
    params: z.preprocess<unknown, typeof Params, z.infer<typeof Params>>(emptyAsRecord, Params),
    /** Clauses in place of the world's own law. */
    law: z.array(z.unknown()),
    /** Ticks a second, or "watched" for the world's own pace. Flat out by default. */
    hz: z.union([z.number().min(0), z.literal("watched")]),
    /** Whether bodies with a persona ask the model servers. */
    live: z.boolean(),
    /** Whether the world waits, so that every answer lands `lockstep_ticks` after it was asked. */
    lockstep: z.boolean(),
    /** Whether every call is made anew, with nothing taken from the cache or put in it. */
    fresh: z.boolean(),
    /** Whether a replay also repeats the tape's inputs, so that nothing else need drive it. */
    replayInputs: z.boolean(),
    /** The most ticks in one message to Lua. It changes no result. */
    stretchTicks: z.int().min(1),
  })
  .partial();

/** All that was given for one run alone, wherever it starts. */
type Given = z.infer<typeof CommonRunOptions> &
  z.input<ReturnType<typeof SharedOptions.partial>> & { record?: string | undefined; minds?: object | undefined };

/** Where a run's answers come from: a tape, servers and the user's own minds, or nowhere. */
export const MindConfig = z.object({
  thought: Thought,
  /** Absent when no model is attached. */
  models: Models.optional(),
  minds: z.array(z.string()),
  /** The options of those minds that are step machines, which need no code of the user's to be made again. */
  machines: z.record(z.string(), z.object({ goal: z.string().optional(), explore: z.number() })),
  /** The digest of each of those minds that is a checkpoint. */
  policies: z.record(z.string(), z.string()).optional(),
  lockstep: z.boolean(),
  fresh: z.boolean().optional(),
  /** The labels of the servers that it last called. They are for messages, and are never called. */
  servers: z.array(z.string()).optional(),
  /** Those of them that were a role's own. */
  ownServers: z.partialRecord(z.enum(ROLES), z.string()).optional(),
  /** The name of the tape that is replayed. */
  replays: z.string().optional(),
});
export type MindConfig = z.infer<typeof MindConfig>;

export const asksMinds = ({ models, minds, replays }: MindConfig): boolean =>
  replays === undefined && (models !== undefined || minds.length > 0);

export const asksModels = ({ models, replays }: MindConfig): boolean => replays === undefined && models !== undefined;

/** What a host or a page has for a run that asks minds. */
export interface MindSupply extends Pick<MindConfig, "thought" | "minds" | "machines" | "policies"> {
  models: Models;
  serverCount: number;
}

const isGiven = (value: Given[keyof Given]): boolean =>
  typeof value === "object" ? Object.values(value).some((each) => each !== undefined) : (value ?? false) !== false;

function refuse(given: Given, keys: (keyof Given)[], why: OptionError["worded"]): void {
  const key = keys.find((each) => isGiven(given[each]));
  if (key) throw new OptionError((nameOf) => `${nameOf(key)} ${why(nameOf)}`);
}

/** `needMinds` are the options that do nothing unless some mind is asked. */
function refuseIdle(given: Given, minding: MindConfig, needMinds: (keyof Given)[]): void {
  if (!asksModels(minding))
    refuse(given, ["servers", "models", "maxCost", "fresh"], (nameOf) => `does nothing without ${nameOf("live")}`);
  if (!asksMinds(minding))
    refuse(given, needMinds, (nameOf) => `does nothing without ${nameOf("live")}, or a mind of your own`);
}

/** What was given wins over what an earlier run had. */
export function originOf({ seed, params, law }: Pick<Given, "seed" | "params" | "law">, earlier?: Origin): Origin {
  return { seed: seed ?? earlier?.seed ?? 1, params: { ...earlier?.params, ...params }, law: law ?? earlier?.law };
}

function replaying(given: Given, { name, header: { thought, models, minds, policies } }: Tape): MindConfig {
  const own: (keyof Given)[] = [
    "live",
    "record",
    "lockstep",
    "minds",
    "servers",
    "models",
    "thought",
    "maxCost",
    "fresh",
  ];
  refuse(given, own, () => "cannot go with a replay, which takes its answers and their timing from the tape");
  return { thought, models, minds, policies, machines: {}, lockstep: false, replays: name };
}

function asking(given: Given, { thought, models, serverCount, ...own }: MindSupply): MindConfig {
  const minding: MindConfig = {
    thought: { ...thought, in_flight: thought.in_flight ?? (given.live ? serverCount : 1) },
    models: given.live ? models : undefined,
    ...own,
    lockstep: given.lockstep ?? false,
    fresh: given.fresh || undefined,
  };
  refuseIdle(given, minding, ["record", "lockstep"]);
  refuse(given, ["replayInputs"], () => "does nothing without a tape to replay");
  return minding;
}

function checkSave(given: Given, save: Save, { minds }: MindConfig): void {
  refuse(given, ["seed"], () => "cannot go with a save, which holds its own");
  const isLacking = (mind = ""): boolean => save.minds.includes(mind) && !minds.includes(mind);
  const orphan = save.members.find(({ alive, mind }) => alive && isLacking(mind));
  if (orphan)
    throw new MoonvaleError(
      `in this save ${orphan.name} has the mind "${orphan.mind}", which this host lacks. Give it in "minds"`,
    );
}

export interface Resolved {
  origin: Origin;
  hz: number | "watched";
  minding: MindConfig;
  /** The inputs to make again. */
  script: Scripted[];
}

/** Decides what a new run goes by, and refuses an option that would have no effect beside the others. */
export function resolveRun(given: Given, supply: MindSupply, tape: Tape | undefined, save: Save | undefined): Resolved {
  const minding = tape ? replaying(given, tape) : asking(given, supply);
  if (save) checkSave(given, save, minding);
  const script = tape && given.replayInputs ? scriptOf(tape) : [];
  return { origin: originOf(given, save ?? tape?.header), hz: given.hz ?? 0, minding, script };
}

type Changes = Pick<Given, "live" | "lockstep" | "fresh" | "thought"> & { models?: ModelChanges | undefined };

function forkedMinds(changes: Changes, supply: MindSupply, parent: MindConfig): MindConfig {
  if (changes.live === false) return { thought: parent.thought, minds: [], machines: {}, lockstep: false };
  if (parent.replays !== undefined && !changes.live) return parent;
  const models = parent.models ?? (changes.live ? supply.models : undefined);
  // A run that had no model has no prompts to keep as they were, so it gains the settings that are newer than it.
  const thought = parent.models ? parent.thought : { ...supply.thought, ...parent.thought };
  return {
    thought: changedThought(thought, changes.thought),
    models: models && changedModels(models, changes.models),
    minds: [...new Set([...parent.minds, ...supply.minds])],
    machines: { ...parent.machines, ...supply.machines },
    policies: (parent.policies ?? supply.policies) && { ...parent.policies, ...supply.policies },
    lockstep: changes.lockstep ?? parent.lockstep,
    fresh: (changes.fresh ?? parent.fresh) || undefined,
    ownServers: parent.ownServers,
  };
}

/** As `resolveRun`, for a fork: it keeps all of its parent's that was not changed. */
export function resolveFork(
  changes: Omit<Given, "replayInputs" | "models"> & Changes,
  supply: MindSupply,
  parent: Omit<Resolved, "script">,
): Omit<Resolved, "script"> {
  const minding = forkedMinds(changes, supply, parent.minding);
  refuseIdle(changes, minding, ["thought", "lockstep"]);
  // Flat out, a live answer would always land too late.
  const usualHz = asksModels(minding) && !asksModels(parent.minding) ? "watched" : parent.hz;
  return { origin: originOf(changes, parent.origin), hz: changes.hz ?? usualHz, minding };
}
