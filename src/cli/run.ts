import { Console, createHost, describeSummary, Narrator, readText } from "../index.js";
import { castFrom } from "./cast.js";
import type { Flags } from "./flags.js";
import { headerOf, note, say, sayJson } from "./output.js";
import { databaseOf, hostOptions, numberFlag, runOptions } from "./settings.js";

const DEFAULT_TICKS = 1000;
const INTERRUPTED = 130;

export default async function run(world: string, flags: Flags): Promise<number> {
  const script = flags.script === undefined ? undefined : readText(flags.script);
  const ticks = numberFlag(flags, "ticks", 0);
  const options = { ...runOptions(flags, false), replayInputs: flags.from !== undefined && script === undefined };
  const write = flags.json ? note : say;
  const host = await createHost({ ...hostOptions(flags), db: databaseOf(flags) });
  try {
    const run = await host.found(world, options);
    await castFrom(flags, run);
    if (!flags.json) note(...headerOf(run, flags));
    const console = script === undefined ? undefined : await Console.open(run, { write, patient: true });
    if (!console) new Narrator(run, { write });

    let interrupted = false;
    process.once("SIGINT", () => ((interrupted = true), console?.interrupt()));
    await console?.play(script!, flags.script!);
    const lastTick = ticks ?? (console ? 0 : (run.tape?.lastTick ?? DEFAULT_TICKS));
    if (!interrupted) await run.advance(Math.max(0, lastTick - run.tick), { until: () => interrupted });

    const summary = await run.summary();
    if (flags.json) sayJson(summary);
    else say("", ...describeSummary(summary));
    return interrupted ? INTERRUPTED : 0;
  } finally {
    await host.close();
  }
}
