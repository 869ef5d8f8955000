import { MoonvaleError } from "../errors.js";
import { type Founding, Snapshot, type WorldVm } from "../runtime/world-vm.js";
import type { RunState } from "./state.js";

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
export async function reload(runState: RunState, origin: Founding, openVm: () => WorldVm): Promise<void> {
  const [old, vm] = [runState.vm, openVm()];
  try {
    const founding = { ...origin, snapshot: await runState.call("snapshot", [], Snapshot) };
    await tryAhead(openVm(), founding);
    const { world, report } = await vm.found(founding);
    const minds = await runState.scheduler?.save();
    [runState.vm, runState.world] = [vm, world];
    runState.takeIn(report);
    await runState.scheduler?.attach(minds);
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
