import type { Runtime } from "../lua/runtime.js";
import type { Limits } from "../lua/vm.js";
import type { WorldDescription } from "../lua/world-messages.js";
import { type WorldFiles, WorldVm } from "../lua/world-vm.js";
import { Prompts } from "../minds/prompts.js";
import { Scheduler } from "../minds/scheduler.js";
import type { Thought } from "../minds/settings.js";
import type { Source } from "../minds/tape/source.js";
import type { Clock, Timer } from "../ports/clock.js";
import type { Db } from "../ports/db.js";
import { RunLog } from "../store/run-log.js";
import { Chronicle } from "./chronicle.js";
import { Driver, type DriverOptions } from "./driver.js";
import { reload } from "./reload.js";
import { Run } from "./run.js";
import type { Save } from "./save.js";

export interface StartOptions extends Pick<Save, "seed" | "params" | "law"> {
  files: WorldFiles;
  runtime: Runtime;
  limits: Limits;
  db: Db;
  clock: Clock;
  timer: Timer;
  thought: Thought;
  /** A pace, or "watched" for the world's own. */
  hz: number | "watched";
  stretchTicks: number;
  scripted: DriverOptions["scripted"];
  saved?: Save | undefined;
  /** Called once the world has been founded, so that a world that fails to found spoils no tape. */
  openSource(world: WorldDescription): Source | undefined;
  /** Whether it records a tape or replays one. */
  isTaped: boolean;
  onClose(): Promise<void>;
}

/** Founds a world, or takes up a save of it. */
export async function startRun(options: StartOptions): Promise<Run> {
  const { seed, params, law, saved, timer, runtime, stretchTicks, scripted } = options;
  const openVm = (): WorldVm => new WorldVm(options.files, runtime, options.limits);
  const vm = openVm();
  let opened: Source | undefined;
  try {
    const { world, report } = await vm.found({ seed, params, law, snapshot: saved?.snapshot });
    const facts = {
      id: crypto.randomUUID().slice(-12),
      world: world.name,
      seed,
      params,
      runtime: runtime.name,
      startedAt: await options.clock(),
    };
    const chronicle = new Chronicle(vm, world, new RunLog(options.db, facts), seed);
    const prompts = new Prompts(world);
    await chronicle.log.flush(report.tick);

    saved?.rows.forEach((row) => chronicle.remember(row));
    saved?.ledger.forEach((row) => chronicle.enter(row));
    const source = options.openSource(world);
    opened = source;
    chronicle.scheduler = source && new Scheduler(chronicle, source, { timer, prompts, saved: saved?.scheduler });
    // No one can be listening yet, so what founding printed waits for the first call.
    chronicle.takeIn({ ...report, printed: [] });
    chronicle.unprinted = report.printed;
    await chronicle.log.flush(report.tick);

    const driver = new Driver(chronicle, {
      timer,
      hz: options.hz === "watched" ? world.hz : options.hz,
      stretchTicks,
      scripted,
      reload: options.isTaped ? undefined : () => reload(chronicle, prompts, { seed, params, law }, openVm),
    });
    return new Run(driver, { seed, params, law }, options.thought, () => options.onClose());
  } catch (error) {
    opened?.close(0, false);
    await vm.close();
    throw error;
  }
}
