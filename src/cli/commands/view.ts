import { type Host, UsageError } from "../../index.js";
import type { Viewer } from "../../viewer/index.js";
import type { Flags } from "../flags.js";
import { found, interruption, withHost } from "../lifecycle.js";
import { say } from "../output.js";
import { firstGiven, numberFlag, runOptions } from "../settings.js";
import { aborted, watchOf, withViewer } from "../viewing.js";

/** A stored run has these already, and a world that is started from the page takes none of them. */
const WORLD_FLAGS = ["seed", "set", "level", "hz", "live", "cast", "from", "record", "lockstep", "checkpoint"] as const;

/** A world may be named like the start of a run's id, so such a name is a run's only if there is one. */
async function isRun(host: Host, name: string): Promise<boolean> {
  if (/^(last|[0-9a-f]{12})$/i.test(name)) return true;
  return /^[0-9a-f]+$/i.test(name) && (await host.storedRun(name).then(Boolean, () => false));
}

async function playWorld(host: Host, viewer: Viewer, world: string, flags: Flags): Promise<void> {
  const options = { ...runOptions(flags, true), replayInputs: flags.from !== undefined };
  const run = await found(host, world, options, flags);
  const watch = watchOf(viewer, run, options);
  await watch.advance(0);
  await watch.offerSeat();
  // A short world would be over before its address had been copied.
  void watch.seen.then(() => watch.play());
}

export default async function view(what: string | undefined, flags: Flags): Promise<void> {
  const signal = interruption();
  await withHost(flags, (host) =>
    withViewer(host, flags, async (viewer) => {
      const isWorld = what !== undefined && !(await isRun(host, what));
      const tick = numberFlag(flags, "at", 0);
      if (tick !== undefined && (isWorld || what === undefined))
        throw new UsageError("--at is for a stored run. Name one, as in: moonvale view last --at 50");
      if (isWorld) await playWorld(host, viewer, what, flags);
      else {
        const idle = firstGiven(flags, WORLD_FLAGS);
        if (idle) throw new UsageError(`--${idle} is for a new run. Name a world, as in: moonvale view village`);
        if (what !== undefined) await viewer.show(what);
      }
      const stored = tick === undefined ? undefined : await host.storedRun(what!);
      if (stored && tick! > stored.tick)
        throw new UsageError(`run ${stored.run} goes only as far as tick ${stored.tick}`);
      say(
        `The viewer is at ${viewer.url}${stored ? `#run=${stored.run}&tick=${tick}` : ""}`,
        `${isWorld ? "The world starts when you open it. " : ""}Press Ctrl-C to stop.`,
      );
      await aborted(signal);
    }),
  );
}
