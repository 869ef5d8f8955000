import { z } from "zod";
import { UsageError } from "../../errors.js";
import { stableJson } from "../../json.js";
import { ModelChanges, ThoughtChanges } from "../../models/settings.js";
import { parseArgument } from "../../parse.js";
import type { Scripted } from "../../run/inputs.js";
import { lastBodyOf } from "../../run/roster.js";
import { asksModels, CommonRunOptions, resolveFork } from "../../run/options.js";
import type { Run } from "../../run/run.js";
import type { Past } from "../../run/save.js";
import type { Db } from "../../store/database/db.js";
import { inputsAfter, type Moment, momentAt, setupAt } from "../../store/history.js";
import { forkedRun, newRunId } from "../../store/open-run.js";
import { discardRuns } from "../../store/removal.js";
import type { RunRecord } from "../../store/runs.js";
import type { Launch, Launcher } from "../launcher.js";
import { supplyOf } from "../options.js";
import { type Setup, setupFrom, textsOf } from "../setup.js";
import { entryOf, namedFiles } from "../../files/worlds.js";
import { answersKept, inputsToCome, paceOf } from "./resume.js";
import { inputOf, type Recalled, startFrom } from "./rewind.js";

const ForkOptions = CommonRunOptions.extend({
  /** The run's last tick by default. At tick 0 the world is founded again. */
  at: z.int().min(0),
  /** A world to go on in, as its files are now. By default, the files that the run kept. */
  world: z.string(),
  /** Parameters that go back to their defaults. */
  unset: z.array(z.string()),
  /** The tick whose parameters, law and minds it has, if that is later than `at` and they had been changed by then. */
  settingsAt: z.int().min(0),
  /** Profiles under the law, by body. */
  profiles: z.record(z.string(), z.string()),
  /** True asks the model servers, and false leaves every body to its habit. By default, as the run did. */
  live: z.boolean(),
  models: ModelChanges,
  thought: ThoughtChanges,
  /** Whether the run's inputs from that tick on are made again, as by default, or only those that cast bodies. */
  replayInputs: z.union([z.boolean(), z.literal("casts")]),
}).partial();
export type ForkOptions = z.input<typeof ForkOptions>;

function changedSetup(launcher: Launcher, setup: Setup, options: ForkOptions): Omit<Setup, "script"> {
  const { world, params = {} } = options;
  const stillNamed = Object.entries(setup.named ?? {}).filter(([param]) => !Object.hasOwn(params, param));
  const fileOf = ([param]: [string, string]) => setup.origin.params[param];
  const replaced = Object.entries(setup.named ?? {})
    .map(fileOf)
    .filter((name) => !stillNamed.map(fileOf).includes(name));
  // A file that a changed parameter names is read as it is now, and the user's file that it named is left behind.
  const kept = Object.entries(setup.files).filter(([name]) => ![...Object.values(params), ...replaced].includes(name));
  return {
    ...setup,
    ...resolveFork(options, supplyOf(launcher.options), setup),
    entry: world === undefined ? setup.entry : entryOf(world, launcher.folder),
    files: world === undefined ? Object.fromEntries(kept) : {},
    named: { ...Object.fromEntries(stillNamed), ...namedFiles(params, launcher.folder) },
    runtime: launcher.options.runtime === undefined ? setup.runtime : launcher.parts.runtime.name,
    tape: options.live === false ? undefined : setup.tape,
  };
}

/** A reload is left out, since the fork has files of its own. */
async function laterInputs({ parts: { db } }: Launcher, parent: RunRecord, { inputs }: Moment): Promise<Scripted[]> {
  const { run } = parent;
  const last = await setupAt(db, run, await momentAt(db, run, parent.tick, "after"));
  const made = (await inputsAfter(db, run, inputs)).map((each) => ({ tick: each.tick, input: inputOf(run, each) }));
  return [...made, ...(await inputsToCome(db, parent, setupFrom(run, last!), true))]
    .filter(({ input }) => input.type !== "reload")
    .map((each) => ({ ...each, optional: true }));
}

/** The new profiles come before the tick's proposals, and after any profiles that the run itself set then. */
function withProfiles(script: Scripted[], tick: number, profiles: Record<string, string>): Scripted[] {
  const at = script.findLastIndex((each) => each.tick === tick && /^(profile|player)$/.test(each.input.type)) + 1;
  const added = Object.entries(profiles).map(([who, profile]): Scripted => ({
    tick,
    input: { type: "profile", who, profile },
  }));
  return script.toSpliced(at, 0, ...added);
}

/** Only a snapshot can carry a world into other files, or onto another Lua. */
function checkMovable(past: Past | undefined, before: Setup, after: Setup, { world }: ForkOptions): void {
  if (!past?.vm || (world === undefined && after.runtime === before.runtime)) return;
  const target = world === undefined ? after.runtime : "other files";
  throw new UsageError(
    `this run cannot move into ${target} at this tick, since no snapshot can hold it: ${past.obstacle.message}\nFork at tick 0, where the world is founded again`,
  );
}

/** Where a fork leaves its parent. `keepsAnswers` says whether the parent's later answers may serve it. */
interface Parting {
  parent: string;
  moment: Moment;
  recalled: Recalled;
  keepsAnswers: boolean;
}

export function forkOpening(launcher: Launcher, id: string, setup: Setup, parting: Parting): Launch["opening"] {
  const { parent, moment, keepsAnswers } = parting;
  const { past, stored } = parting.recalled;
  return async (world) => {
    const facts = { ...(await launcher.factsOf(id, world.name, setup)), fork: { parent, tick: moment.tick } };
    const { memories = 0, proposals = 0 } = past ?? {};
    const extent = {
      ...moment,
      setup: past ? stored.id : 0,
      memories,
      proposals,
      lastBody: past ? lastBodyOf(past) : 0,
    };
    return forkedRun(launcher.parts.db, facts, extent, textsOf(setup), keepsAnswers);
  };
}

async function settingsOf(
  db: Db,
  { run, tick }: RunRecord,
  { setup }: Recalled,
  { settingsAt }: ForkOptions,
): Promise<Setup> {
  const later =
    settingsAt !== undefined && (await setupAt(db, run, await momentAt(db, run, Math.min(tick, settingsAt), "after")));
  return later ? setupFrom(run, later) : setup;
}

function withUnset(setup: Setup, names: string[] = []): Setup {
  const without = <T>(all: Record<string, T> = {}) =>
    Object.fromEntries(Object.entries(all).filter(([name]) => !names.includes(name)));
  return { ...setup, origin: { ...setup.origin, params: without(setup.origin.params) }, named: without(setup.named) };
}

async function startFork(
  launcher: Launcher,
  parent: RunRecord,
  moment: Moment,
  recalled: Recalled,
  options: ForkOptions,
): Promise<Run> {
  const { db } = launcher.parts;
  const { tick } = moment;
  const before = withUnset(await settingsOf(db, parent, recalled, options), options.unset);
  const { profiles = {}, replayInputs = true } = options;
  const past = recalled.past && { ...recalled.past, isUnedited: options.world === undefined };
  const later = replayInputs ? await laterInputs(launcher, parent, moment) : [];
  const kept = replayInputs === "casts" ? later.filter(({ input }) => input.type === "cast") : later;
  const script = withProfiles(kept, tick, profiles);
  const id = newRunId();
  const setup = { ...changedSetup(launcher, before, options), script };
  checkMovable(past, before, setup, options);
  if (asksModels(before.minding) && asksModels(setup.minding)) launcher.checkServersFor(parent.run, before.minding);

  const hasSameModels = stableJson(setup.minding.models) === stableJson(before.minding.models);
  const answers = await answersKept(db, parent, setup, past, tick);
  if (!hasSameModels || setup.minding.fresh) answers?.landings.clear();
  const opening = forkOpening(launcher, id, setup, {
    parent: parent.run,
    moment,
    recalled,
    keepsAnswers: hasSameModels,
  });
  const { hz = paceOf(setup), stretchTicks } = options;
  const start = { id, setup, past, hz, stretchTicks, opening, scripted: [...script], stored: answers };
  const parentParams =
    past && [...Object.keys(options.params ?? {}), ...(options.unset ?? [])].length > 0
      ? recalled.setup.origin.params
      : undefined;
  const run = await launcher.launch({ ...start, parentParams, logged: "rows", disk: "always" });
  try {
    await run.advance(0);
    return run;
  } catch (error) {
    await run.close();
    await discardRuns(db, [id]);
    throw error;
  }
}

export async function fork(launcher: Launcher, name: string, given: ForkOptions): Promise<Run> {
  const options = parseArgument(ForkOptions, given, "fork");
  const db = await launcher.store();
  const parent = await launcher.find(name);
  const { at: tick = parent.tick } = options;
  if (tick > parent.tick)
    throw new UsageError(`run ${parent.run} has only reached tick ${parent.tick}. Fork it there or before`);
  if (options.seed !== undefined && tick > 0)
    throw new UsageError('"seed" does nothing once a world has been founded. Fork at tick 0');

  if (options.settingsAt !== undefined && tick > 0)
    throw new UsageError('"settingsAt" is for a world that is founded again. Fork at tick 0');

  const moment = await momentAt(db, parent.run, tick, "before");
  return startFrom(launcher, parent, moment, false, (recalled) =>
    startFork(launcher, parent, moment, recalled, options),
  );
}
