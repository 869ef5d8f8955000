// From opening a host to the exit code: what the commands that run a world share.
import {
  advanceUnlessAborted,
  createHost,
  describeSummary,
  figure,
  type Host,
  type HostOptions,
  type LuaProfile,
  MindFailed,
  OptionError,
  type Run,
  type RunOptions,
  type Summary,
  UsageError,
} from "../index.js";
import { castFrom, policyFrom } from "./cast.js";
import type { Flags } from "./flags.js";
import { headerOf, note, reportError, say, sayJson, withoutQuery } from "./output.js";
import { describeProfile } from "./profile.js";
import { progressLine } from "./progress.js";
import { databaseOf, flagOf, hostOptions, modelsOf } from "./settings.js";

export const DEFAULT_TICKS = 1000;
export const INTERRUPTED = 130;
const SAME_INTERRUPT_MS = 1000;

export async function withHost<T>(
  flags: Flags,
  use: (host: Host) => Promise<T>,
  changes: HostOptions = {},
): Promise<T> {
  const options = hostOptions(flags);
  const minds = { ...options.minds, ...(await policyFrom(flags)) };
  let lastNotice: string | undefined;
  // Each run of a sweep may have the same to say.
  function notice(text: string): void {
    if (text !== lastNotice) note(text);
    lastNotice = text;
  }
  const host = await createHost({ ...options, minds, notice, ...changes, db: databaseOf(flags) });
  try {
    return await use(host);
  } catch (error) {
    throw error instanceof OptionError ? new UsageError(error.worded((option) => flagOf(option, flags))) : error;
  } finally {
    await host.close();
  }
}

/** Founds a world, casts its bodies, and says what it goes by. */
export async function found(host: Host, world: string, options: RunOptions, flags: Flags): Promise<Run> {
  const run = await host.found(world, options);
  await castFrom(flags, run);
  if (!flags.json) note(...headerOf(run, flags));
  return run;
}

/** Aborts at the first Ctrl-C or SIGTERM. A second ends the process at once, which loses nothing that was committed. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    if (controller.signal.aborted) return;
    // Under npx, one Ctrl-C can arrive twice: from the terminal, and passed on by npm.
    setTimeout(() => process.off("SIGINT", stop).off("SIGTERM", stop), SAME_INTERRUPT_MS).unref();
    note("Stopping. Press Ctrl-C again to stop without waiting.");
    controller.abort();
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return controller.signal;
}

export const quoted = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `"${word.replace(/["$`]/g, "\\$&")}"`;

const dbFlag = (flags: Flags): string[] => (flags.db === undefined ? [] : ["--db", databaseOf(flags).label!]);

/** The command that goes on with a run. An address is given without its password or query. */
function resuming(run: Run, flags: Flags, ticks: number): string {
  const servers = (flags.server ?? []).flatMap((url) => ["--server", withoutQuery(url)]);
  const hasOwnServers = Object.values(modelsOf(flags)).some(
    (role) => typeof role === "object" && role && "server" in role,
  );
  const models = hasOwnServers ? ["--models", flags.models!] : [];
  const cost = flags.maxCost === undefined ? [] : ["--max-cost", flags.maxCost];
  const checkpoint =
    flags.checkpoint === undefined ? [] : ["--checkpoint", flags.checkpoint, ...(flags.transfer ? ["--transfer"] : [])];
  return [
    "moonvale",
    "resume",
    run.id,
    ...(ticks > 0 ? ["--ticks", String(ticks)] : []),
    ...dbFlag(flags),
    ...servers,
    ...models,
    ...cost,
    ...checkpoint,
  ]
    .map(quoted)
    .join(" ");
}

/** Gives the exit code of a run that went its whole way. */
export function reportUnanswered({ minds }: Pick<Summary, "minds">): number {
  if (minds?.unanswered === undefined) return 0;
  note(`error: ${minds.unanswered}`);
  return 1;
}

function offerToResume(run: Run, lastTick: number, flags: Flags): void {
  if (flags.db !== ":memory:")
    note(`Saved at tick ${run.tick}. To go on: ${resuming(run, flags, lastTick - run.tick)}`);
}

function offerToDebug(run: Run, flags: Flags): void {
  const command = (...words: string[]): string => ["moonvale", ...words, ...dbFlag(flags)].map(quoted).join(" ");
  note(
    `To read the world as this left it: ${command("debug", run.id)}`,
    `To go on from tick ${run.tick} once it is mended: ${command("fork", run.id, "--world", "WORLD")}`,
  );
}

function reportCondition(run: Run, isMet: boolean, flags: Flags): number {
  const view = ["moonvale", "view", run.id, "--at", String(run.tick), ...dbFlag(flags)].map(quoted).join(" ");
  if (isMet) note("", `It first holds at tick ${run.tick}.${flags.db === ":memory:" ? "" : ` To see it: ${view}`}`);
  else
    note(
      "",
      `It has not held by tick ${run.tick}.${run.outcome === undefined ? " Give more --ticks to look further." : ""}`,
    );
  return Number(!isMet);
}

/** Gives the exit code of `work`. If a mind or the world stops the run, says so, and how to go on to `lastTick`. */
export async function resumably(
  run: Run,
  lastTick: number,
  flags: Flags,
  work: () => Promise<number>,
): Promise<number> {
  try {
    return await work();
  } catch (error) {
    const canDebug = run.isMendable && flags.db !== ":memory:";
    if (!(run.failure instanceof MindFailed || canDebug)) throw error;
    await run.close();
    const code = reportError(error);
    if (canDebug) offerToDebug(run, flags);
    else offerToResume(run, lastTick, flags);
    return code;
  }
}

/** Runs to `lastTick`, saves, prints the summary, and gives the exit code. */
export function finish(run: Run, lastTick: number, flags: Flags, signal: AbortSignal): Promise<number> {
  return resumably(run, lastTick, flags, async () => {
    const show = flags.progress ? progressLine(flags) : undefined;
    const onStretch = () =>
      show?.(`tick ${figure(run.tick)} of ${figure(lastTick)}`, run.outcome === undefined ? run.tick / lastTick : 1);
    onStretch();
    const ticks = Math.max(0, lastTick - run.tick);
    let isMet = false;
    let profile: LuaProfile | undefined;
    const wasClosed = await advanceUnlessAborted(run, ticks, signal, onStretch, async (options) => {
      const advance = async (): Promise<void> => {
        if (flags.until === undefined) await run.advance(ticks, options);
        else isMet = await run.advanceUntil(flags.until, ticks, options);
      };
      if (flags.profileLua) profile = await run.profileLua(advance);
      else await advance();
    });
    if (!wasClosed) {
      const summary = await run.summary();
      await run.close();
      if (flags.json) sayJson({ ...summary, profile });
      else say("", ...describeSummary(summary), ...(profile ? ["", ...describeProfile(profile)] : []));
      if (!signal.aborted)
        return reportUnanswered(summary) || (flags.until === undefined ? 0 : reportCondition(run, isMet, flags));
    }
    offerToResume(run, lastTick, flags);
    return INTERRUPTED;
  });
}
