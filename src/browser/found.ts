import { z } from "zod";
import { systemTimer as timer } from "../clock.js";
import { UsageError } from "../errors.js";
import type { MindFunction } from "../minds/mind.js";
import { changedModels, changedThought, Models, Thought } from "../models/settings.js";
import { parseTape } from "../models/tape.js";
import { parseArgument } from "../parse.js";
import { asksMinds, callable, CommonRunOptions, resolveRun, SharedOptions } from "../run/options.js";
import { Run } from "../run/run.js";
import { decodeSave } from "../run/save.js";
import { startLoop } from "../run/start.js";
import type { Untyped } from "../run/world-types.js";
import { changedLimits } from "../runtime/limits.js";
import { config } from "./configs.js";
import { filesOf, type World } from "./files.js";
import { webWorkerRuntime } from "./runtime.js";

const UNCONNECTED = { servers: { shared: [], own: {}, isUsual: false }, changes: {}, serverCount: 0 };
/** A page has no log to keep its setup in. */
const nothingStored = () => ({ settings: "", files: "" });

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
 * Founds a world in a Web Worker. Its rows stay in memory. `Types` is what `moonvale types` writes.
 * @example const run = await found({ "world.lua": source }, { minds: { guard: () => [{ verb: "wander" }] } });
 */
export async function found<Types = Untyped>(world: World, given: FoundOptions = {}): Promise<Run<Types>> {
  const options = parseArgument(FoundOptions, given, "found");
  const { servers, changes, serverCount } = options.live
    ? (await import("./network.js")).connectPage(options)
    : UNCONNECTED;
  const tape = options.tape === undefined ? undefined : parseTape("the tape", options.tape);
  const past = options.save && decodeSave(options.save);
  const { minds = {}, maxCost, stretchTicks } = options;
  const models = changedModels(Models.parse(config("models")), changes);
  const thought = changedThought(Thought.parse(config("thought")), options.thought);
  const supply = { models, thought, minds: Object.keys(minds), machines: {}, serverCount };
  const { script, minding, origin, hz } = resolveRun(options, supply, tape, past);
  if (options.live && serverCount === 0)
    throw new UsageError('"live" needs "servers", such as [ollama("http://127.0.0.1:11434")]. A page has no default');

  const start = {
    id: "page",
    origin,
    hz,
    files: filesOf(world),
    reread: tape ? undefined : () => ({ files: filesOf(world), texts: nothingStored }),
    runtime: webWorkerRuntime,
    limits: changedLimits(options.limits),
    timer,
    stretchTicks,
    scripted: script,
    past,
  };
  if (tape || asksMinds(minding)) {
    const { launchWithMinds } = await import("./minds.js");
    return launchWithMinds({ ...start, minding, tape, roles: models }, { servers, maxCost, minds });
  }
  return new Run(await startLoop({ ...start, openSource: () => undefined }), origin, thought, async () => {});
}
