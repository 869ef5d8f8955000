import { Console, Narrator, readText } from "../index.js";
import { castFrom } from "./cast.js";
import type { Flags } from "./flags.js";
import { DEFAULT_TICKS, finish, interruption, withHost } from "./going-on.js";
import { headerOf, note, say } from "./output.js";
import { numberFlag, runOptions } from "./settings.js";

export default async function run(world: string, flags: Flags): Promise<number> {
  const script = flags.script === undefined ? undefined : readText(flags.script);
  const ticks = numberFlag(flags, "ticks", 0);
  const options = { ...runOptions(flags, false), replayInputs: flags.from !== undefined && script === undefined };
  const [write, signal] = [flags.json ? note : say, interruption()];
  return withHost(flags, async (host) => {
    const run = await host.found(world, options);
    await castFrom(flags, run);
    if (!flags.json) note(...headerOf(run, flags));
    const console = script === undefined ? undefined : await Console.open(run, { write, patient: true });
    if (!console) new Narrator(run, { write });
    signal.addEventListener("abort", () => console?.interrupt());
    if (!signal.aborted) await console?.play(script!, flags.script!);
    return finish(run, ticks ?? (console ? 0 : (run.tape?.lastTick ?? DEFAULT_TICKS)), flags, signal);
  });
}
