import { z } from "zod";
import { systemTimer as timer } from "../clock.js";
import { UsageError } from "../errors.js";
import { functionMind, type MindFunction } from "../minds/mind.js";
import { allOf, connect } from "../models/connect.js";
import { Meter } from "../models/meter.js";
import { Routes } from "../models/routes.js";
import { changedModels, changedThought, Models, Thought } from "../models/settings.js";
import { parseTape } from "../models/tape.js";
import { parseArgument } from "../parse.js";
import { launchRun } from "../run/launch.js";
import { callable, CommonRunOptions, resolveRun, SharedOptions } from "../run/options.js";
import type { Run } from "../run/run.js";
import { decodeSave } from "../run/save.js";
import { changedLimits } from "../runtime/limits.js";
import { filesOf, type World } from "./files.js";
import { webWorkerRuntime } from "./runtime.js";
import { PAGE_NETWORK } from "./servers.js";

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

const FoundOptions = CommonRunOptions.omit({ fresh: true })
  .extend({
    ...SharedOptions.shape,
    /** The page's own minds, for bodies that are spawned or cast with `mind = "name"`. */
    minds: z.record(z.string(), callable<MindFunction>()),
    /** The text of a tape to replay. */
    tape: z.string(),
    /** What `run.save()` gave, here or in Node, to go on from. */
    save: z.custom<Uint8Array>((value) => value instanceof Uint8Array, "this must be the bytes that run.save() gave"),
  })
  .partial();
export type FoundOptions = z.input<typeof FoundOptions>;

/**
 * Founds a world in a Web Worker. Its rows stay in memory.
 * @example const run = await found({ "world.lua": source }, { minds: { guard: () => [{ verb: "wander" }] } });
 */
export async function found(world: World, given: FoundOptions = {}): Promise<Run> {
  const options = parseArgument(FoundOptions, given, "found");
  const { servers, changes } = connect(options, PAGE_NETWORK);
  const serverCount = allOf(servers).length;
  const tape = options.tape === undefined ? undefined : parseTape("the tape", options.tape);
  const past = options.save && decodeSave(options.save);
  const own = Object.entries(options.minds ?? {});
  const models = changedModels(Models.parse(config("models")), changes);
  const thought = changedThought(Thought.parse(config("thought")), options.thought);
  const supply = { models, thought, minds: own.map(([name]) => name), machines: {}, serverCount };
  const { script, ...resolved } = resolveRun(options, supply, tape, past);
  if (options.live && serverCount === 0)
    throw new UsageError('"live" needs "servers", such as [ollama("http://127.0.0.1:11434")]. A page has no default');

  const timeoutMs = 1000 * models.timeout_seconds;
  return launchRun({
    ...resolved,
    id: "page",
    files: await filesOf(parseArgument(z.union([z.string(), z.record(z.string(), z.string())]), world, "the world")),
    runtime: webWorkerRuntime,
    limits: changedLimits(options.limits),
    timer,
    stretchTicks: options.stretchTicks,
    scripted: script,
    past,
    tape,
    roles: models,
    routes: new Routes(servers, timer),
    meter: new Meter(timer, options.maxCost),
    minds: Object.fromEntries(own.map(([name, mind]) => [name, functionMind(name, mind, timer, timeoutMs)])),
  });
}
