import { join } from "node:path";
import { z } from "zod";
import type { Clock, Timer } from "../clock.js";
import { readJson } from "../files/read.js";
import { isPolicy, type MindFunction, type Policy } from "../minds/mind.js";
import { allOf, connect, type Servers } from "../models/connect.js";
import { ModelOptions, type ServerOption } from "../models/options.js";
import { changedModels, changedThought, Models, ROLES, Thought, ThoughtChanges } from "../models/settings.js";
import { PACKAGE_ROOT } from "../package-root.js";
import { callable, CommonRunOptions, type MindSupply, SharedOptions } from "../run/options.js";
import type { Limits } from "../runtime/limits.js";
import type { RuntimeName } from "../runtime/runtimes.js";
import type { Fetch } from "../scripts/fetch.js";
import { StepMachine } from "../scripts/step-machine.js";
import type { Db } from "../store/database/db.js";
import { networkOf } from "./network.js";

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
  /** Model servers, their addresses, services' names or the AI SDK's models. The Ollama of `OLLAMA_HOST` by default. */
  servers?: ServerOption[] | undefined;
  /** Changes to configs/models.json. */
  models?: ModelOptions | undefined;
  /** The most that all of this host's calls on models may cost. A run stops before it could pass that. */
  maxCost?: number | undefined;
  /** Changes to configs/thought.json. */
  thought?: ThoughtChanges | undefined;
  /** Minds of your own, for bodies that are spawned with `mind = "name"`. */
  minds?: Record<string, MindFunction | StepMachine | Policy> | undefined;
  /** Hears what scripts print. `console.log` by default. */
  print?: ((line: string) => void) | undefined;
  /** Hears why a call on a model waits, when nothing listens to its run's notices: at its start, or in a sweep. */
  notice?: ((text: string) => void) | undefined;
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
  notice: callable(),
}).partial();

export const RunOptions = CommonRunOptions.extend({
  /** The tape to write. */
  record: z.string().optional(),
  /** The tape to replay. */
  from: z.string().optional(),
});
export type RunOptions = z.input<typeof RunOptions>;

function connected(options: HostOptions): ReturnType<typeof connect> {
  const models = ModelOptions.parse(options.models ?? {});
  const given = [...(options.servers ?? []), ...ROLES.map((role) => models[role]?.server)];
  return connect(options, networkOf(given.filter((server) => typeof server === "string")));
}

export const serversOf = (options: HostOptions): Servers => connected(options).servers;

export function supplyOf(options: HostOptions): MindSupply {
  const { thought, minds = {} } = options;
  const { servers, changes } = connected(options);
  const supply: MindSupply = {
    models: changedModels(readJson(join(PACKAGE_ROOT, "configs", "models.json"), Models), changes),
    thought: changedThought(readJson(join(PACKAGE_ROOT, "configs", "thought.json"), Thought), thought),
    serverCount: allOf(servers).length,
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
export const readModels = (path: string): z.output<typeof ModelOptions> => readJson(path, ModelOptions);
const THOUGHT_PRESETS = ["game", "study", "talk"];
/** Reads a file of changes to configs/thought.json, or the preset `game`, `study` or `talk`. */
export const readThought = (path: string): ThoughtChanges =>
  readJson(
    THOUGHT_PRESETS.includes(path) ? join(PACKAGE_ROOT, "configs", `thought-${path}.json`) : path,
    ThoughtChanges,
  );
/** Reads a file of clauses. */
export const readLaw = (path: string): unknown[] => readJson(path, z.array(z.unknown(), "a law is a list of clauses"));
