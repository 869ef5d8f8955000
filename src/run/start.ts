import { z } from "zod";
import type { Timer } from "../clock.js";
import { MoonvaleError } from "../errors.js";
import type { Source } from "../minds/source.js";
import type { WorldDescription } from "../protocol/world-messages.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Limits } from "../runtime/vm.js";
import { type Founding, Snapshot, type WorldFiles, WorldVm } from "../runtime/world-vm.js";
import type { Archive } from "../store/archive.js";
import type { SetupTexts } from "../store/open-run.js";
import type { RunLog } from "../store/run-log.js";
import { Autosave } from "./autosave.js";
import type { Scripted } from "./inputs.js";
import { RunLoop } from "./loop.js";
import { Roster } from "./roster.js";
import { linesOf, type Origin, type Past } from "./save.js";
import { RunState } from "./state.js";
import { Written } from "./written.js";

const TRIAL_TICKS = 100;

/** Most slips in a habit or a verb show only when it runs, so a copy of the run goes ahead first. */
async function tryAhead(vm: WorldVm, founding: Founding): Promise<void> {
  try {
    let { report } = await vm.found(founding);
    const end = report.tick + TRIAL_TICKS;
    for (let calls = 0; calls < TRIAL_TICKS && report.tick < end && report.outcome === undefined; calls++)
      report = await vm.advance(end - report.tick);
  } finally {
    await vm.close();
  }
}

/** Moves a run's state into its world as the files now have it. If that fails, the run is as it was. */
async function reload(runState: RunState, origin: Founding, openVm: () => WorldVm): Promise<void> {
  const [old, vm] = [runState.vm, openVm()];
  try {
    const founding = { ...origin, snapshot: await runState.call("snapshot", [], Snapshot) };
    await tryAhead(openVm(), founding);
    const { world, report } = await vm.found(founding);
    const minds = await runState.scheduler?.save();
    [runState.vm, runState.world] = [vm, world];
    runState.takeIn(report);
    await runState.scheduler?.attach(minds);
    runState.patch = report.patch;
    for (const text of linesOf(report.patch)) runState.events.emit("notice", { tick: report.tick, text });
  } catch (error) {
    await vm.close();
    // As a plain error, since one with a tick or a limit would stop the run.
    throw error instanceof MoonvaleError
      ? new MoonvaleError(`${error.message}\nThe edit was not taken up, and the run goes on as it was.`, {
          cause: error,
        })
      : error;
  }
  await old.close();
}

const STRETCH_TICKS = 500;

export interface Founded {
  world: WorldDescription;
  log: RunLog | undefined;
  /** The fingerprint of the built-in parts of a mind. */
  parts(this: void): Promise<string>;
}

export interface StartOptions {
  id: string;
  origin: Origin;
  files: WorldFiles;
  runtime: Runtime;
  limits: Limits;
  timer: Timer;
  /** A pace, or "watched" for the world's own. */
  hz: number | "watched";
  stretchTicks?: number | undefined;
  scripted: Scripted[];
  past?: Past | undefined;
  /** In a fork that changes a parameter mid-run, the parameters as they were. */
  parentParams?: Origin["params"] | undefined;
  /** How much of `past` the log holds already. */
  logged?: "rows" | "all" | undefined;
  /** Where a stored run that is played again, with no log, finds its rows. */
  archive?: Archive | undefined;
  /** Called once the world has been founded. Without a log, the run is kept nowhere. */
  openLog?: ((world: WorldDescription, tick: number) => Promise<RunLog>) | undefined;
  /** Called once the world has been founded, so that a world that fails to found spoils no tape. */
  openSource(founded: Founded): Promise<Source | undefined> | Source | undefined;
  /** What the run goes by, with the files that its world has read so far. */
  texts?: (() => SetupTexts) | undefined;
  /** The world's files as they are now, and what to store once they have been read. Without it, there is no reload. */
  reread?: (() => { files: WorldFiles; texts: () => SetupTexts }) | undefined;
}

/** A save brings its rows with it, and they go into the log. Those of any other past are in the archive. */
function writtenOf(past: Past | undefined, tick: number, log: RunLog | undefined, archive = log?.archive): Written {
  if (!past?.contents) return new Written(archive, past);
  const { rows, ledger, forgotten } = past.contents;
  const written = new Written(archive);
  written.addNames(tick, forgotten);
  for (const { id, name } of [...forgotten, ...past.members]) log?.body(id, name);
  for (const row of rows) {
    written.addMemory(row);
    log?.memory(row);
  }
  for (const row of ledger) {
    written.addProposal(row);
    log?.proposal(row);
  }
  return written;
}

const Drivers = z.array(z.object({ id: z.int(), mind: z.string().optional(), model: z.string().optional() }));

async function checkDrivers(runState: RunState, source: Source): Promise<void> {
  for (const { id, ...driver } of await runState.call("bodies", [], Drivers))
    await source.check?.(driver, () => runState.reading(id));
}

/** Founds a world, or restores its past. */
export async function startLoop(options: StartOptions): Promise<RunLoop> {
  const { id, origin, past, logged, timer, stretchTicks = STRETCH_TICKS, scripted, reread } = options;
  const openVm = (files: WorldFiles): WorldVm => new WorldVm(files, options.runtime, options.limits);
  const vm = past?.vm ?? openVm(options.files);
  let source: Source | undefined;
  try {
    const { world, report } = await (past?.vm
      ? vm.takeOver(options.files, origin)
      : vm.found({ ...origin, snapshot: past?.snapshot, isUnedited: past?.isUnedited }));
    if (options.parentParams) await vm.checkEffect(options.parentParams);
    const log = await options.openLog?.(world, report.tick);
    // The first name that the log is given stays, and a migration may have changed the save's.
    for (const { id: body, name } of report.patch ? report.arrivals : []) log?.body(body, name);
    const written = writtenOf(past, report.tick, log, options.archive);
    const runState = new RunState(vm, world, log, origin.seed, new Roster(past), written);
    runState.tick = report.tick;

    const parts = async (): Promise<string> => (await vm.ask("parts_fingerprint", [], z.string())).value;
    source = await options.openSource({ world, log, parts });
    runState.scheduler =
      source && new (await import("../minds/scheduler.js")).Scheduler(runState, source, timer, past?.scheduler);
    runState.takeIn({ ...report, printed: [] });
    if (source?.check) await checkDrivers(runState, source);
    await runState.scheduler?.attach(past?.scheduler);
    if (!source && past?.vm) await runState.ask("detach_minds", [], z.unknown());
    runState.patch = report.patch;
    for (const text of linesOf(report.patch)) runState.events.emitLater("notice", { tick: report.tick, text });
    if (source?.notice) runState.events.emitLater("notice", { tick: report.tick, text: source.notice });

    const autosave = log && new Autosave(runState, log, timer, options.texts);
    if (past?.snapshot !== undefined && logged !== "all") await autosave?.snapshot(true);
    await autosave?.commit();
    for (const line of report.printed) runState.events.emitLater("print", line);
    if (past?.vm) {
      const text = `this run was replayed to here, which is slower than starting from a snapshot. None can hold it: ${past.obstacle.message}`;
      runState.events.emitLater("notice", { tick: report.tick, text });
    }
    const hz = options.hz === "watched" ? world.hz : options.hz;
    const reloadFiles = async (): Promise<() => SetupTexts> => {
      const { files, texts } = reread!();
      await reload(runState, origin, () => openVm(files));
      return texts;
    };
    return new RunLoop(runState, {
      id,
      timer,
      hz,
      stretchTicks,
      scripted,
      autosave,
      reload: reread && reloadFiles,
    });
  } catch (error) {
    await source?.close?.(0, false);
    await vm.close();
    throw error;
  }
}
