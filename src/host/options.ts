import { join } from "node:path";
import { z } from "zod";
import { LimitChanges, type Limits } from "../runtime/limits.js";
import type { RuntimeName } from "../runtime/runtimes.js";
import { emptyAsRecord } from "../protocol/shapes.js";
import { isPolicy, type MindFunction, type Policy } from "../minds/mind.js";
import { ModelChanges, Models, Thought, ThoughtChanges } from "../models/settings.js";
import { Params } from "../models/tape.js";
import { PACKAGE_ROOT } from "../package-root.js";
import type { Clock, Timer } from "../clock.js";
import type { Db } from "../store/database/db.js";
import type { Fetch } from "../scripts/fetch.js";
import type { ModelServer } from "../models/server.js";
import { readJson } from "../files/read.js";
import { StepMachine } from "../scripts/step-machine.js";

export interface HostOptions {
  /** `wasmoon` by default. */
  runtime?: RuntimeName | (string & {}) | undefined;
  /** Where runs are logged, and what scripts see as `host.db`. SQLite in memory by default. The host closes it. */
  db?: Db | undefined;
  clock?: Clock | undefined;
  /** Without one, scripts have no network. */
  fetch?: Fetch | undefined;
  timer?: Timer | undefined;
  limits?: Partial<Limits> | undefined;
  /** Model servers, or their addresses. The Ollama of `OLLAMA_HOST` by default. */
  servers?: (ModelServer | string)[] | undefined;
  /** Changes to configs/models.json. */
  models?: ModelChanges | undefined;
  /** Changes to configs/thought.json. */
  thought?: ThoughtChanges | undefined;
  /** Minds of your own, for bodies that are spawned with `mind = "name"`. */
  minds?: Record<string, MindFunction | StepMachine | Policy> | undefined;
  /** Hears what scripts print. `console.log` by default. */
  print?: ((line: string) => void) | undefined;
}

const callable = z.custom((value) => typeof value === "function", "this must be a function");

export const HostShape = z
  .strictObject({
    runtime: z.string(),
    db: z.object(
      { exec: callable, batch: callable },
      'give a database port, such as sqlite("runs.db") or postgres(url)',
    ),
    clock: callable,
    fetch: callable,
    timer: z.object({ nowMs: callable, sleep: callable, after: callable }),
    limits: LimitChanges,
    servers: z.array(z.union([z.string(), z.object({ chat: callable, embed: callable, models: callable })])).min(1),
    models: ModelChanges,
    thought: ThoughtChanges,
    minds: z.record(
      z.string(),
      z.union(
        [callable, z.instanceof(StepMachine), z.custom(isPolicy)],
        "this must be a function, a stepMachine() or a policy()",
      ),
    ),
    print: callable,
  })
  .partial();

export const RunOptions = z
  .strictObject({
    /** 1 by default, or the tape's. */
    seed: z.int().min(0),
    params: z.preprocess(emptyAsRecord, Params),
    /** Clauses in place of the world's own law. */
    law: z.array(z.unknown()),
    /** Ticks a second, or "watched" for the world's own pace. Flat out by default. */
    hz: z.union([z.number().min(0), z.literal("watched")]),
    /** Whether bodies with a persona ask the model servers. */
    live: z.boolean(),
    /** Whether the world waits, so that every answer lands `lockstep_ticks` after it was asked. */
    lockstep: z.boolean(),
    /** The tape to write. */
    record: z.string(),
    /** The tape to replay. */
    from: z.string(),
    /** Whether a replay also repeats the tape's inputs, so that nothing else need drive it. */
    replayInputs: z.boolean(),
    /** The most ticks in one message to Lua. It changes no result. */
    stretchTicks: z.int().min(1),
  })
  .partial();
export type RunOptions = Omit<z.input<typeof RunOptions>, "params"> & { params?: z.infer<typeof Params> | undefined };

export const defaultModels = (): Models => readJson(join(PACKAGE_ROOT, "configs", "models.json"), Models);
export const defaultThought = (): Thought => readJson(join(PACKAGE_ROOT, "configs", "thought.json"), Thought);

/** Reads a file of changes to configs/models.json. */
export const readModels = (path: string): ModelChanges => readJson(path, ModelChanges);
/** Reads a file of changes to configs/thought.json. */
export const readThought = (path: string): ThoughtChanges => readJson(path, ThoughtChanges);
/** Reads a file of clauses. */
export const readLaw = (path: string): unknown[] => readJson(path, z.array(z.unknown(), "a law is a list of clauses"));
