// Turns flags into the library's options.
import {
  type Db,
  hint,
  type HostOptions,
  postgres,
  readModels,
  readThought,
  type RunOptions,
  sqlite,
  stepMachine,
  thoughtFrom,
  UsageError,
  withChatModel,
} from "../index.js";
import type { EnvironmentOptions } from "../learn/index.js";
import { dashed, type Flags } from "./flags.js";

export const DEFAULT_DB = ".moonvale/runs.db";

/** The options of a host that several flags go into. */
const FLAGS_OF = {
  models: ["model", "embedding", "thinking", "models"],
  thought: ["thought", "off", "think", "inFlight", "maxCalls", "maxTokens"],
} as const;

export const firstGiven = <Flag extends keyof Flags>(flags: Flags, among: readonly Flag[]): Flag | undefined =>
  among.find((flag) => flags[flag] !== undefined);

/** The flag that an option of the library came from. */
export const flagOf = (option: string, flags: Flags): string =>
  dashed((option === "models" || option === "thought" ? firstGiven(flags, FLAGS_OF[option]) : undefined) ?? option);

export const hasAgent = ({ agent, cast = [], from }: Flags): boolean =>
  from === undefined && (agent ?? cast.some((text) => /=\s*agent\s*$/.test(text)));

/** With no model it answers at once, so it is asked for every step, and the world waits for it. */
const isStepwise = (flags: Flags): boolean => hasAgent(flags) && !flags.live;

export function numberFlag(
  flags: Flags,
  flag: keyof Flags,
  least: number,
  kind: "whole number" | "number" = "whole number",
): number | undefined {
  const text = flags[flag];
  if (typeof text !== "string") return undefined;
  const value = text.trim() === "" ? NaN : Number(text);
  if (value >= least && (kind === "number" ? Number.isFinite(value) : Number.isSafeInteger(value))) return value;
  throw new UsageError(`${dashed(flag)} takes a ${kind} from ${least} up, and got "${text}"`);
}

const scaled = (value: number | undefined, factor: number): number | undefined => value && value * factor;

function given<T extends object>(values: T): T {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as T;
}

export function databaseOf(flags: Flags): Db {
  const { db = DEFAULT_DB } = flags;
  if (/^postgres(ql)?:/i.test(db)) return postgres(db);
  if (db.trim() === "" || db.includes("://"))
    throw new UsageError("--db takes the path of an SQLite file, a postgres:// address, or :memory:");
  return sqlite(db);
}

const THINKING_LEVELS = ["off", "low", "medium", "high"] as const;

export function modelsOf(flags: Flags): ReturnType<typeof readModels> {
  const read = flags.models === undefined ? {} : readModels(flags.models);
  const models = flags.model === undefined ? read : withChatModel(read, flags.model);
  if (flags.thinking !== undefined) {
    const thinking = THINKING_LEVELS.find((level) => level === flags.thinking!.toLowerCase());
    if (!thinking) throw new UsageError(`--thinking takes off, low, medium or high, and got "${flags.thinking}"`);
    for (const role of ["hero", "small"] as const) models[role] = { ...models[role], thinking };
  }
  if (flags.embedding === undefined) return models;
  const { server, key_variable, name = flags.embedding } = models.embedding ?? {};
  const kept = name === flags.embedding ? models.embedding : given({ server, key_variable });
  return { ...models, embedding: flags.embedding.toLowerCase() === "none" ? null : { ...kept, name: flags.embedding } };
}

export function hostOptions(flags: Flags): Omit<HostOptions, "db"> {
  const thought = flags.thought === undefined ? {} : readThought(flags.thought);
  const off = flags.off?.split(",").map((name): [string, string] => [name.trim(), "off"]) ?? [];
  const { parts, ...settings } = thoughtFrom(uniquePairs("think", [...off, ...pairsOf(flags, "think")]));
  return {
    runtime: flags.runtime,
    limits: {
      timeMs: scaled(numberFlag(flags, "timeLimit", 0.001, "number"), 1000),
      memoryBytes: scaled(numberFlag(flags, "memoryLimit", 32), 2 ** 20),
    },
    servers: flags.server,
    minds: hasAgent(flags) ? { agent: stepMachine({ goal: flags.goal }) } : undefined,
    models: modelsOf(flags),
    maxCost: numberFlag(flags, "maxCost", 0, "number"),
    thought: {
      ...(isStepwise(flags) && { wake_ticks: 1, lockstep_ticks: 0 }),
      ...thought,
      ...settings,
      ...given({
        parts: parts && { ...thought.parts, ...parts },
        in_flight: numberFlag(flags, "inFlight", 1),
        max_calls: numberFlag(flags, "maxCalls", 0),
        max_tokens: numberFlag(flags, "maxTokens", 0),
      }),
    },
  };
}

export function pairsOf(flags: Flags, flag: "set" | "profile" | "with" | "think" | "baseline"): [string, string][] {
  return [flags[flag] ?? []].flat().map((pair) => {
    const [, name, value] = /^\s*(.+?)\s*=\s*(.*?)\s*$/s.exec(pair) ?? [];
    if (name === undefined) throw new UsageError(`--${flag} takes name=value, and got "${pair}"`);
    return [name, value!];
  });
}

/** A name that was given twice would lose one of its values in silence. */
export function uniquePairs<T>(flag: string, pairs: [string, T][]): Record<string, T> {
  const [twice] = pairs.find(([name], i) => pairs.findIndex(([other]) => other === name) < i) ?? [];
  if (twice !== undefined) throw new UsageError(`--${flag} has "${twice}" twice. Give it once`);
  return Object.fromEntries(pairs);
}

export function oneOf<T extends string>(what: string, word: string, choices: readonly T[]): T {
  const choice = choices.find((each) => each === word.toLowerCase());
  if (choice) return choice;
  throw new UsageError(`there is no ${what} "${word}". ${hint(word, choices)}`);
}

export function originOf(flags: Flags): Pick<RunOptions, "seed" | "params"> {
  const params = pairsOf(flags, "set");
  // A level is a parameter, so that tapes, saves and the log all carry it.
  if (flags.level !== undefined) params.push(["level", flags.level]);
  return { seed: numberFlag(flags, "seed", 0), params: Object.fromEntries(params) };
}

/** What a new run and a fork both take. */
export function askingOf(flags: Flags): Pick<RunOptions, "live" | "lockstep" | "fresh" | "hz"> {
  if (flags.goal !== undefined && !hasAgent(flags))
    throw new UsageError("--goal is for the step machine. Add --cast NAME=agent or --agent, and replay no tape");
  const lockstep = flags.lockstep ?? (isStepwise(flags) || undefined);
  return { live: flags.live, lockstep, fresh: flags.fresh, hz: numberFlag(flags, "hz", 0, "number") };
}

/** The library judges which of these go together. It cannot know that the host's options are for this run alone. */
export function runOptions(flags: Flags, isWatched: boolean): RunOptions {
  const { live, lockstep, fresh, hz } = askingOf(flags);
  const needModel = hasAgent(flags) ? (["maxCalls", "maxTokens"] as const) : FLAGS_OF.thought;
  const idle = firstGiven(flags, [...FLAGS_OF.models, "server", "maxCost", "fresh", "estimate", ...needModel]);
  if (idle && !live) throw new UsageError(`${dashed(idle)} does nothing without --live`);
  // Flat out, a live answer would always land too late.
  const usualHz = isWatched || (live && !lockstep) ? "watched" : 0;
  return { ...originOf(flags), hz: hz ?? usualHz, live, lockstep, fresh, record: flags.record, from: flags.from };
}

/** The world that `train` and `eval` work in. */
export function environmentOf(world: string, flags: Flags): Omit<EnvironmentOptions, "lanes" | "seed" | "starts"> {
  const { level, ...params } = originOf(flags).params ?? {};
  return {
    world,
    level: level?.toString(),
    params,
    learners: flags.learner,
    episodeTicks: numberFlag(flags, "episodeTicks", 1),
    threads: numberFlag(flags, "threads", 1),
    runtime: flags.runtime,
    limits: hostOptions(flags).limits,
  };
}
