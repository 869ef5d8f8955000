import { z } from "zod";
import { UsageError } from "../errors.js";
import { changedLimits, LimitChanges } from "../runtime/limits.js";
import { functionMind, type MindFunction } from "../minds/mind.js";
import { Replay } from "../minds/replay.js";
import { changedThought, Models, Thought, ThoughtChanges } from "../models/settings.js";
import { Params, parseTape } from "../models/tape.js";
import { Live } from "../minds/live.js";
import { parseArgument } from "../parse.js";
import { systemTimer as timer } from "../clock.js";
import { scriptOf } from "../run/inputs.js";
import type { Run } from "../run/run.js";
import { decodeSave } from "../run/save.js";
import { startRun } from "../run/start.js";
import { filesOf, type World } from "./files.js";
import { webWorkerRuntime } from "./runtime.js";

const STRETCH_TICKS = 500;
const CONFIGS = import.meta.glob("../../configs/{models,thought}.json", {
  query: "?raw",
  import: "default",
  eager: true,
  exhaustive: true,
});

function config(name: string): unknown {
  const text = CONFIGS[`../../configs/${name}.json`];
  if (text !== undefined) return JSON.parse(text);
  throw new UsageError(
    'Vite pre-bundled Moonvale without its files. Add to vite.config.js: optimizeDeps: { exclude: ["moonvale"], include: ["wasmoon", "fastest-levenshtein", "zod"] }',
  );
}

const FoundOptions = z
  .strictObject({
    /** 1 by default, or the tape's. */
    seed: z.int().min(0),
    params: Params,
    /** Clauses in place of the world's own law. */
    law: z.array(z.unknown()),
    /** Ticks a second, or "watched" for the world's own pace. Flat out by default. */
    hz: z.union([z.number().min(0), z.literal("watched")]),
    /** The page's own minds, for bodies that are spawned or cast with `mind = "name"`. */
    minds: z.record(
      z.string(),
      z.custom<MindFunction>((value) => typeof value === "function", "this must be a function"),
    ),
    /** Whether the world waits, so that every answer lands `lockstep_ticks` after it was asked. */
    lockstep: z.boolean(),
    /** Changes to configs/thought.json. */
    thought: ThoughtChanges,
    /** The text of a tape to replay. */
    tape: z.string(),
    /** Whether a replay also repeats the tape's inputs, so that nothing else need drive it. */
    replayInputs: z.boolean(),
    /** What `run.save()` gave, here or in Node, to go on from. */
    save: z.custom<Uint8Array>((value) => value instanceof Uint8Array, "this must be the bytes that run.save() gave"),
    limits: LimitChanges,
  })
  .partial();
export type FoundOptions = z.input<typeof FoundOptions>;

/** Refuses an option that would have no effect beside the others. */
function checkTogether(options: FoundOptions): void {
  const has = (key: keyof FoundOptions): boolean => options[key] !== undefined && options[key] !== false;
  // prettier-ignore
  for (const [key, other] of [["minds", "tape"], ["thought", "tape"], ["seed", "save"]] as const) {
    if (has(key) && has(other)) throw new UsageError(`found: "${key}" cannot go with "${other}", which holds its own`);
  }
  // prettier-ignore
  for (const [key, other] of [["lockstep", "minds"], ["replayInputs", "tape"]] as const) {
    if (has(key) && !has(other)) throw new UsageError(`found: "${key}" does nothing without "${other}"`);
  }
}

/**
 * Founds a world in a Web Worker. Its rows stay in memory.
 * @example const run = await found({ "world.lua": source }, { minds: { guard: () => [{ verb: "wander" }] } });
 */
export async function found(world: World, given: FoundOptions = {}): Promise<Run> {
  const options = parseArgument(FoundOptions, given, "found");
  checkTogether(options);
  const { minds, lockstep = false, limits } = options;
  const tape = options.tape === undefined ? undefined : parseTape("the tape", options.tape);
  const past = options.save && decodeSave(options.save);
  const earlier = past ?? tape?.header;
  const changed = changedThought(Thought.parse(config("thought")), options.thought);
  const thought = tape?.header.thought ?? { ...changed, in_flight: changed.in_flight ?? 1 };
  const roles = Models.parse(config("models"));
  const own =
    minds &&
    Object.fromEntries(
      Object.entries(minds).map(([name, mind]) => [
        name,
        functionMind(name, mind, timer, 1000 * roles.timeout_seconds),
      ]),
    );

  return startRun({
    id: "page",
    origin: {
      seed: options.seed ?? earlier?.seed ?? 1,
      params: { ...earlier?.params, ...options.params },
      law: options.law ?? past?.law,
    },
    files: await filesOf(parseArgument(z.union([z.string(), z.record(z.string(), z.string())]), world, "the world")),
    runtime: webWorkerRuntime,
    limits: changedLimits(limits),
    timer,
    thought,
    hz: options.hz ?? 0,
    stretchTicks: STRETCH_TICKS,
    scripted: tape && options.replayInputs ? scriptOf(tape) : [],
    past,
    openSource: async ({ world: { name }, parts }) =>
      tape
        ? Replay.of(tape, name, await parts())
        : own && new Live({ roles, servers: [], minds: own, thought, lockstep, timer }),
  });
}
