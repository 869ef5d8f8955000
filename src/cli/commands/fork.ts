import { Narrator, readLaw, UsageError, withoutServers } from "../../index.js";
import { castFrom } from "../cast.js";
import type { Flags } from "../flags.js";
import { DEFAULT_TICKS, finish, interruption, withHost } from "../lifecycle.js";
import { note, say } from "../output.js";
import { askingOf, hasAgent, hostOptions, modelsOf, numberFlag, originOf, pairsOf } from "../settings.js";

export default async function fork(name: string, flags: Flags): Promise<number> {
  if (flags.habits && (flags.live || hasAgent(flags)))
    throw new UsageError("--habits asks no mind, so it cannot go with --live or the step machine. Choose one");
  const ticks = numberFlag(flags, "ticks", 0);
  const { thought } = hostOptions(flags);
  const models = withoutServers(modelsOf(flags));
  const signal = interruption();
  const options = {
    at: numberFlag(flags, "at", 0),
    world: flags.world,
    params: originOf(flags).params,
    law: flags.law === undefined ? undefined : readLaw(flags.law),
    profiles: Object.fromEntries(pairsOf(flags, "profile")),
    ...askingOf(flags),
    ...(flags.habits && { live: false }),
    replayInputs: flags.inputs,
    models,
    thought,
  };
  return withHost(flags, async (host) => {
    const parent = await host.storedRun(name);
    const run = await host.fork(parent.run, options);
    await castFrom(flags, run);
    if (!flags.json)
      note(`${run.world.name}, seed ${run.seed}: run ${run.id} leaves run ${parent.run} at tick ${run.tick}`);
    new Narrator(run, { write: flags.json ? note : say });
    return finish(run, run.tick + (ticks ?? (parent.tick - run.tick || DEFAULT_TICKS)), flags, signal);
  });
}
