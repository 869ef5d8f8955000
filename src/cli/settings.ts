// Turns flags into the library's options.
import {
  type Db,
  type HostOptions,
  postgres,
  readModels,
  readThought,
  type RunOptions,
  sqlite,
  stepMachine,
  UsageError,
} from "../index.js";
import { ASKING_FLAGS, dashed, type Flags } from "./flags.js";

export const DEFAULT_DB = ".moonvale/runs.db";

const MODEL_FLAGS = ["model", "embedding", "models", ...ASKING_FLAGS] as const;

/** Those that a step machine with no model still heeds. */
const AGENT_FLAGS = new Set(["thought", "inFlight", "lockstep", "record"]);

const hasAgent = ({ agent, cast = [], from }: Flags): boolean =>
  from === undefined && (agent ?? cast.some((text) => /=\s*agent\s*$/.test(text)));

/** With no model it answers at once, so it is asked for every step, and the world waits for it. */
export const isStepwise = (flags: Flags): boolean => hasAgent(flags) && !flags.live;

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

export function hostOptions(flags: Flags): Omit<HostOptions, "db"> {
  const models = flags.models === undefined ? {} : readModels(flags.models);
  for (const role of flags.model === undefined ? [] : (["hero", "small"] as const)) {
    models[role] = { ...models[role], name: flags.model, digest: undefined };
  }
  if (flags.embedding !== undefined)
    models.embedding = flags.embedding.toLowerCase() === "none" ? null : { name: flags.embedding };
  return {
    runtime: flags.runtime,
    limits: {
      timeMs: scaled(numberFlag(flags, "timeLimit", 0.001, "number"), 1000),
      memoryBytes: scaled(numberFlag(flags, "memoryLimit", 32), 2 ** 20),
    },
    servers: flags.server,
    minds: hasAgent(flags) ? { agent: stepMachine({ goal: flags.goal }) } : undefined,
    models,
    thought: {
      ...(isStepwise(flags) && { wake_ticks: 1, lockstep_ticks: 0 }),
      ...(flags.thought === undefined ? {} : readThought(flags.thought)),
      ...given({
        in_flight: numberFlag(flags, "inFlight", 1),
        max_calls: numberFlag(flags, "maxCalls", 0),
        max_tokens: numberFlag(flags, "maxTokens", 0),
      }),
    },
  };
}

export function pairsOf(flags: Flags, flag: "set" | "profile" | "with"): [string, string][] {
  return (flags[flag] ?? []).map((pair) => {
    const [, name, value] = /^\s*(.+?)\s*=\s*(.*?)\s*$/s.exec(pair) ?? [];
    if (name === undefined) throw new UsageError(`--${flag} takes name=value, and got "${pair}"`);
    return [name, value!];
  });
}

export function originOf(flags: Flags): Pick<RunOptions, "seed" | "params"> {
  const params = pairsOf(flags, "set");
  // A level is a parameter, so that tapes, saves and the log all carry it.
  if (flags.level !== undefined) params.push(["level", flags.level]);
  return { seed: numberFlag(flags, "seed", 0), params: Object.fromEntries(params) };
}

export function runOptions(flags: Flags, isWatched: boolean): RunOptions {
  const { live, record, from } = flags;
  const lockstep = flags.lockstep ?? (isStepwise(flags) || undefined);
  const isHeeded = (flag: string): boolean =>
    (hasAgent(flags) && AGENT_FLAGS.has(flag)) || (flag === "record" && flags.checkpoint !== undefined);
  const idle = MODEL_FLAGS.find((flag) => flags[flag] !== undefined && !isHeeded(flag));
  if (flags.goal !== undefined && !hasAgent(flags))
    throw new UsageError("--goal is for the step machine. Add --cast NAME=agent or --agent, and replay no tape");
  if (live && from !== undefined) throw new UsageError("--from replays a tape and --live asks a model. Choose one");
  if (!live && idle) throw new UsageError(`${dashed(idle)} does nothing without --live`);
  // Flat out, a live answer would always land too late.
  const hz = numberFlag(flags, "hz", 0, "number") ?? (isWatched || (live && !lockstep) ? "watched" : 0);
  return { ...originOf(flags), hz, live, lockstep, record, from };
}
