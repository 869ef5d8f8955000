import {
  Console,
  type Host,
  MindFailed,
  Narrator,
  readText,
  type Run,
  type RunOptions,
  UsageError,
} from "../../index.js";
import type { Watch } from "../../viewer/index.js";
import { estimate } from "../estimate.js";
import { dashed, type Flags } from "../flags.js";
import { DEFAULT_TICKS, finish, found, interruption, reportUnanswered, resumably, withHost } from "../lifecycle.js";
import { note, say } from "../output.js";
import { plotterOf } from "../plotting.js";
import { firstGiven, numberFlag, runOptions } from "../settings.js";
import { aborted, addressOf, watchOf, withViewer } from "../viewing.js";

/** Plays the script or, with none, has what happens told. */
async function tell(run: Run, script: string | undefined, flags: Flags, signal: AbortSignal, through?: Watch) {
  const write = flags.json ? note : say;
  const console = script === undefined ? undefined : await Console.open(run, { write, patient: true, through });
  if (!console && !flags.progress) new Narrator(run, { write });
  signal.addEventListener("abort", () => console?.interrupt());
  if (!signal.aborted) await console?.play(script!, flags.script!);
}

/** The world goes on after its script or tape, and the page stays up after the world, until Ctrl-C. */
function watched(
  host: Host,
  run: Run,
  options: RunOptions,
  flags: Flags,
  signal: AbortSignal,
  begin: (watch: Watch) => Promise<void>,
): Promise<void> {
  return withViewer(host, flags, async (viewer) => {
    const watch = watchOf(viewer, run, options);
    note("", addressOf(viewer), "");
    await begin(watch);
    if (!signal.aborted) note("", `${addressOf(viewer)} and press Ctrl-C to stop.`);
    const ticks = numberFlag(flags, "ticks", 0);
    if (ticks === undefined) void watch.play();
    else await watch.advance(Math.max(0, ticks - run.tick), { until: () => signal.aborted });
    await aborted(signal);
  });
}

export default async function run(world: string, flags: Flags): Promise<number> {
  const script = flags.script === undefined ? undefined : readText(flags.script);
  const ticks = numberFlag(flags, "ticks", 0);
  const isWatched = flags.watch === true && process.stdout.isTTY;
  if (flags.port !== undefined && !flags.watch) throw new UsageError("--port does nothing without --watch");
  if (flags.watch && flags.json) throw new UsageError("--watch goes on until Ctrl-C, so it cannot go with --json");
  if (flags.watch && flags.progress) throw new UsageError("--progress cannot go with --watch, which has no end");
  const alone = firstGiven(flags, ["until", "profileLua"]);
  const other = firstGiven(flags, ["watch", "script", "estimate"]);
  if (alone && other) throw new UsageError(`${dashed(alone)} cannot go with ${dashed(other)}. Leave one out`);
  const plot = plotterOf(flags);
  const options = { ...runOptions(flags, isWatched), replayInputs: flags.from !== undefined && script === undefined };
  if (flags.estimate) return estimate(world, flags, { seeds: [options.seed ?? 1], ticks, params: options.params });
  const signal = interruption();
  return withHost(flags, async (host) => {
    const run = await found(host, world, options, flags);
    const begin = (watch?: Watch): Promise<void> => tell(run, script, flags, signal, watch);
    const lastTick = ticks ?? (script === undefined ? (run.tape?.lastTick ?? DEFAULT_TICKS) : 0);
    const code = await resumably(run, lastTick, flags, async () => {
      if (!isWatched) return begin().then(() => finish(run, lastTick, flags, signal));
      await watched(host, run, options, flags, signal, begin);
      if (run.failure instanceof MindFailed) throw run.failure;
      // A world that has ended is closed already, so its summary is to be had only from the store.
      await run.close();
      return reportUnanswered(await host.storedRun(run.id));
    });
    await plot(host, run.id);
    return code;
  });
}
