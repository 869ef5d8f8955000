import { Narrator } from "../../index.js";
import type { Flags } from "../flags.js";
import { DEFAULT_TICKS, finish, interruption, withHost } from "../lifecycle.js";
import { note, say } from "../output.js";
import { numberFlag } from "../settings.js";

export default async function resume(name: string, flags: Flags): Promise<number> {
  const [ticks, hz, signal] = [numberFlag(flags, "ticks", 0), numberFlag(flags, "hz", 0, "number"), interruption()];
  return withHost(flags, async (host) => {
    const run = await host.resume(name, { hz, replayInputs: true });
    if (run.outcome !== undefined)
      note(`run ${run.id} ended at tick ${run.tick} (${run.outcome}), so it goes no further`);
    else if (!flags.json) note(`${run.world.name}, seed ${run.seed}: run ${run.id} goes on from tick ${run.tick}`);
    new Narrator(run, { write: flags.json ? note : say });
    const tapeLeft = (run.tape?.lastTick ?? 0) - run.tick;
    return finish(run, run.tick + (ticks ?? (tapeLeft > 0 ? tapeLeft : DEFAULT_TICKS)), flags, signal);
  });
}
