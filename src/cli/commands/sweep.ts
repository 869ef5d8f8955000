import { existsSync } from "node:fs";
import { parse, type ParsedPath } from "node:path";
import {
  figure,
  money,
  MOST_SWEEP_RUNS,
  readLaw,
  readSurvey,
  type SweepProgress,
  type SweepResult,
  sweepTableText,
  UsageError,
} from "../../index.js";
import { estimate } from "../estimate.js";
import type { Flags } from "../flags.js";
import { INTERRUPTED, interruption, withHost } from "../lifecycle.js";
import { formatOf, note, say, sayJson, writeOut } from "../output.js";
import { plotterOf } from "../plotting.js";
import { progressLine } from "../progress.js";
import { firstGiven, hostOptions, numberFlag, originOf, pairsOf, runOptions, uniquePairs } from "../settings.js";
import { describeSweep } from "../sweep-table.js";

function listOf(flag: string, text: string): string[] {
  const items = text.split(",").map((item) => item.trim());
  if (items.includes("")) throw new UsageError(`--${flag} has an empty value in "${text}"`);
  return items;
}

function seedsOf(text: string): number[] {
  return listOf("seeds", text).flatMap((item) => {
    const [, first, last = first] = /^(\d{1,15})(?:\s*\.\.\s*(\d{1,15}))?$/.exec(item) ?? [];
    const length = Number(last) - Number(first) + 1;
    if (!(length >= 1))
      throw new UsageError(`--seeds takes numbers and rising ranges, such as 1..100 or 3,5,8, and got "${item}"`);
    if (length > MOST_SWEEP_RUNS)
      throw new UsageError(`--seeds ${item} is over the limit of ${MOST_SWEEP_RUNS} runs. Split it`);
    return Array.from({ length }, (_, i) => Number(first) + i);
  });
}

const listsOf = (flag: string, pairs: [string, unknown][]): Record<string, string[]> =>
  uniquePairs(
    flag,
    pairs.map(([name, text]) => [name, listOf(flag, String(text))]),
  );

/** Without folder or ending, unless that leaves a number, which an object would put first and so make the baseline. */
const nameOf = ({ name, base }: ParsedPath): string => (/^\d+$/.test(name) ? base : name);

/** Several files or words make an axis. */
function namedAxis<T>(
  flag: string,
  text: string | undefined,
  read: (item: string) => T,
): Record<string, T> | undefined {
  if (!text?.includes(",") || existsSync(text)) return undefined;
  return uniquePairs(
    flag,
    listOf(flag, text).map((item) => [nameOf(parse(item)), read(item)]),
  );
}

const lawOf = (item: string): unknown[] | null =>
  existsSync(item) || !/^(own|none)$/i.test(item) ? readLaw(item) : /^own$/i.test(item) ? null : [];

function progressOf(flags: Flags): (progress: SweepProgress) => void {
  const show = progressLine(flags);
  return ({ total, done, failed, reused, share }) => {
    const parts = [
      `${done} of ${total} runs done`,
      reused > 0 && `${reused} from before`,
      failed > 0 && `${failed} failed`,
    ];
    show(parts.filter(Boolean).join(", "), share);
  };
}

function billOf({ cells, paid }: SweepResult): string[] {
  const cached = cells.flatMap(({ runs }) => runs).reduce((sum, { minds }) => sum + (minds?.server?.cached ?? 0), 0);
  const sentences = [
    paid !== undefined && `This command paid ${money(paid)}.`,
    cached > 0 && `The cache answered ${figure(cached)} calls.`,
  ].filter(Boolean);
  return sentences.length > 0 ? ["", sentences.join(" ")] : [];
}

export default async function sweep(world: string, flags: Flags): Promise<number> {
  const { live } = runOptions(flags, false);
  const idle = live ? undefined : firstGiven(flags, ["temperature", "survey"]);
  if (idle) throw new UsageError(`--${idle} does nothing without --live`);
  const format = flags.out === undefined ? undefined : formatOf(flags.out, ["csv", "jsonl"] as const);
  const plot = plotterOf(flags);
  if (flags.queue && flags.server)
    throw new UsageError("--server does nothing in a queued sweep. Give it to each worker");
  const single = { ...flags, model: undefined, think: undefined };
  const presets = namedAxis("thought", flags.thought, (thought) => hostOptions({ ...single, thought }).thought!);
  const hostFlags = presets ? { ...single, thought: undefined } : single;
  const laws = namedAxis("law", flags.law, lawOf);
  const design = {
    seeds: seedsOf(flags.seeds ?? "1..10"),
    ticks: numberFlag(flags, "ticks", 1),
    params: listsOf("set", Object.entries(originOf(flags).params ?? {})),
    think: listsOf("think", pairsOf(flags, "think")),
    presets,
    laws,
    law: laws || flags.law === undefined ? undefined : (lawOf(flags.law) ?? undefined),
    survey: flags.survey === undefined ? undefined : await readSurvey(flags.survey),
    models: flags.model === undefined ? undefined : listOf("model", flags.model),
    temperatures:
      flags.temperature === undefined
        ? undefined
        : listOf("temperature", flags.temperature).map((temperature) =>
            numberFlag({ temperature }, "temperature", 0, "number")!,
          ),
    jobs: numberFlag(flags, "jobs", 1),
  };
  if (flags.estimate) return estimate(world, hostFlags, design);
  const { name, queue, fresh } = flags;
  const signal = interruption();
  const baseline = uniquePairs("baseline", pairsOf(flags, "baseline"));
  const options = { ...design, baseline, name, queue, live, fresh, signal, onProgress: progressOf(flags) };
  if (flags.queue) note("The runs wait in the queue for `moonvale worker`, on any machine that reaches the database.");
  return withHost(hostFlags, async (host) => {
    const result = await host.sweep(world, options);
    if (flags.json) sayJson(result);
    else say("", ...describeSweep(result), ...billOf(result));
    if (format) await writeOut(flags.out!, sweepTableText(result, "runs", format));
    const code = reportEnding(result, flags, signal);
    if (result.done > 0) await plot(host, result.id);
    return code;
  });
}

/** Gives the exit code. */
function reportEnding(result: SweepResult, flags: Flags, signal: AbortSignal): number {
  if (result.done > 0 && !flags.json && flags.db !== ":memory:") note(`Stored as sweep ${result.id}.`);
  const [failure] = result.cells.flatMap(({ failed }) => failed);
  if (failure)
    note(
      `error: ${result.failed} of the runs failed, and are left out. Run ${failure.run}, seed ${failure.seed}: ${failure.error}`,
    );
  if (signal.aborted && flags.db !== ":memory:")
    note(`Stopped with ${result.done} of ${result.total} runs done. The same command goes on from there.`);
  return signal.aborted ? INTERRUPTED : result.done === result.total ? 0 : 1;
}
