import { join } from "node:path";
import { z } from "zod";
import type { Clock, Timer } from "../clock.js";
import { readJson } from "../files/read.js";
import { isPolicy, type MindFunction, type Policy } from "../minds/mind.js";
import { ollamaAt, serverAt } from "../models/readiness.js";
import type { ModelServer } from "../models/server.js";
import { changedModels, changedThought, ModelChanges, Models, Thought, ThoughtChanges } from "../models/settings.js";
import { PACKAGE_ROOT } from "../package-root.js";
import { callable, CommonRunOptions, type MindSupply, SharedOptions } from "../run/options.js";
import type { Limits } from "../runtime/limits.js";
import type { RuntimeName } from "../runtime/runtimes.js";
import type { Fetch } from "../scripts/fetch.js";
import { StepMachine } from "../scripts/step-machine.js";
import type { Db } from "../store/database/db.js";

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

export const HostShape = SharedOptions.extend({
  runtime: z.string(),
  db: z.object(
    { exec: callable(), batch: callable() },
    'give a database port, such as sqlite("runs.db") or postgres(url)',
  ),
  clock: callable(),
  fetch: callable(),
  timer: z.object({ nowMs: callable(), sleep: callable(), after: callable() }),
  minds: z.record(
    z.string(),
    z.union(
      [callable(), z.instanceof(StepMachine), z.custom(isPolicy)],
      "this must be a function, a stepMachine() or a policy()",
    ),
  ),
  print: callable(),
}).partial();

export const RunOptions = CommonRunOptions.extend({
  /** The tape to write. */
  record: z.string().optional(),
  /** The tape to replay. */
  from: z.string().optional(),
});
export type RunOptions = z.input<typeof RunOptions>;

export function serversOf({ servers }: HostOptions): ModelServer[] {
  return servers?.map((server) => (typeof server === "string" ? serverAt(server) : server)) ?? [ollamaAt()];
}

export function supplyOf({ servers, models, thought, minds = {} }: HostOptions): MindSupply {
  const supply: MindSupply = {
    models: changedModels(readJson(join(PACKAGE_ROOT, "configs", "models.json"), Models), models),
    thought: changedThought(readJson(join(PACKAGE_ROOT, "configs", "thought.json"), Thought), thought),
    serverCount: servers?.length ?? 1,
    minds: Object.keys(minds),
    machines: {},
  };
  for (const [name, mind] of Object.entries(minds)) {
    if (mind instanceof StepMachine) supply.machines[name] = mind.options;
    if (isPolicy(mind)) (supply.policies ??= {})[name] = mind.digest;
  }
  return supply;
}

/** Reads a file of changes to configs/models.json. */
export const readModels = (path: string): ModelChanges => readJson(path, ModelChanges);
/** Reads a file of changes to configs/thought.json. */
export const readThought = (path: string): ThoughtChanges => readJson(path, ThoughtChanges);
/** Reads a file of clauses. */
export const readLaw = (path: string): unknown[] => readJson(path, z.array(z.unknown(), "a law is a list of clauses"));
