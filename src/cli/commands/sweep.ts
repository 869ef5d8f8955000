import {
  csvOf,
  type Estimate,
  figure,
  money,
  MOST_SWEEP_RUNS,
  oneLine,
  readLaw,
  type SweepCell,
  type SweepProgress,
  type SweepResult,
  table,
  troublesOf,
  UsageError,
} from "../../index.js";
import { estimate } from "../estimate.js";
import type { Flags } from "../flags.js";
import { INTERRUPTED, interruption, withHost } from "../lifecycle.js";
import { note, say, sayJson, writeOut } from "../output.js";
import { numberFlag, originOf, runOptions } from "../settings.js";

const LOG_EVERY_MS = 5000;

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

/** At a terminal it is one line that is redrawn; in a log, a line now and then. */
function progressLine(): (progress: SweepProgress) => void {
  const startedMs = performance.now();
  let shownMs = -Infinity;
  return ({ total, done, failed, reused }) => {
    const [nowMs, left, fresh] = [performance.now(), total - done - failed, done + failed - reused];
    const parts = [
      `${done} of ${total} runs done`,
      reused > 0 && `${reused} from before`,
      failed > 0 && `${failed} failed`,
      fresh > 0 && left > 0 && `about ${figure(Math.ceil((left * (nowMs - startedMs)) / fresh / 1000))} s to go`,
    ];
    const line = parts.filter(Boolean).join(", ");
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line}${left === 0 ? "\n" : ""}`);
    else if (left === 0 || nowMs - shownMs >= LOG_EVERY_MS) [shownMs] = [nowMs, note(line)];
  };
}

const axesOf = ({ params, model, temperature }: SweepCell): [string, unknown][] =>
  [...Object.entries(params), ...Object.entries({ model, temperature })].filter(([, value]) => value !== undefined);

const measuresOf = (cells: SweepCell[]): string[] => [
  ...new Set(cells.flatMap(({ measures }) => Object.keys(measures))),
];

function counted(counts: Record<string, number>): string {
  return (
    Object.entries(counts)
      .flatMap(([name, count]) => (count > 0 ? [`${oneLine(name, 40)} ${figure(count)}`] : []))
      .join(", ") || "none"
  );
}

function spread(measure: Estimate | undefined, runs: number): string {
  if (!measure) return "";
  const { n, mean, high } = measure;
  return `${figure(mean)}${high === undefined ? "" : ` ± ${figure(high - mean)}`}${n === runs ? "" : ` (of ${n})`}`;
}

function runsOf({ runs, failed }: SweepCell): string {
  const spent = runs.filter(({ minds }) => minds?.budgetSpent).length;
  const notes = [spent > 0 && `${spent} out of budget`, failed.length > 0 && `${failed.length} failed`].filter(Boolean);
  return `${runs.length}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}`;
}

/** The columns on spending, of which a sweep with no model has none, and one with no price has no cost. */
function spendingOf(cells: SweepCell[]): string[] {
  const tokens = cells.some(({ tokensIn }) => tokensIn > 0) ? ["tokens_in", "tokens_out"] : [];
  return cells.some(({ cost }) => cost !== undefined) ? [...tokens, "cost"] : tokens;
}

function billOf({ cells, paid }: SweepResult): string[] {
  const cached = cells.flatMap(({ runs }) => runs).reduce((sum, { minds }) => sum + (minds?.server?.cached ?? 0), 0);
  const sentences = [
    paid !== undefined && `This command paid ${money(paid)}.`,
    cached > 0 && `The cache answered ${figure(cached)} calls.`,
  ].filter(Boolean);
  return sentences.length > 0 ? ["", sentences.join(" ")] : [];
}

function describe({ world, ticks, cells }: SweepResult): string[] {
  const spending = spendingOf(cells);
  const spent = ({ tokensIn, tokensOut, cost }: SweepCell): string[] =>
    [figure(tokensIn), figure(tokensOut), cost === undefined ? "" : money(cost)].slice(0, spending.length);
  const measures = measuresOf(cells);
  const rows = cells.map((cell) => [
    ...axesOf(cell).map(([, value]) => String(value)),
    runsOf(cell),
    ...measures.map((name) => spread(cell.measures[name], cell.runs.length)),
    // With no run to count over, "none" would read as a clean result.
    ...(cell.runs.length === 0
      ? []
      : [counted(cell.outcomes), counted(cell.faults), counted(cell.refusals), figure(cell.defaults), ...spent(cell)]),
  ]);
  const heads = [
    ...axesOf(cells[0]!).map(([name]) => name),
    "runs",
    ...measures,
    "outcomes",
    "faults",
    "refusals",
    "defaults",
    ...spending.map((name) => name.replace("_", " ")),
  ];
  return [
    `${world} after ${figure(ticks)} ticks: each measure's mean, ± its 95% interval`,
    "",
    ...table([heads, ...rows]),
  ];
}

function runRows({ cells }: SweepResult): unknown[][] {
  const spending = spendingOf(cells);
  const measures = measuresOf(cells);
  const rows = cells.flatMap((cell) =>
    cell.runs.map((run) => [
      run.run,
      run.seed,
      ...axesOf(cell).map(([, value]) => (typeof value === "boolean" ? `${value}` : value)),
      run.tick,
      run.digest,
      run.outcome,
      ...Object.values(troublesOf(run)),
      `${run.minds?.budgetSpent ?? false}`,
      ...measures.map((name) => run.measures[name]),
      ...[run.minds?.tokensIn, run.minds?.tokensOut, run.minds?.cost].slice(0, spending.length),
    ]),
  );
  // A parameter and a measure often share a name.
  const axes = axesOf(cells[0]!).map(([name]) => (measures.includes(name) ? `set_${name}` : name));
  return [
    [
      "run",
      "seed",
      ...axes,
      "tick",
      "digest",
      "outcome",
      "faults",
      "refusals",
      "defaults",
      "budget_spent",
      ...measures,
      ...spending.map((name) => (measures.includes(name) || axes.includes(name) ? `model_${name}` : name)),
    ],
    ...rows,
  ];
}

export default async function sweep(world: string, flags: Flags): Promise<number> {
  const { live } = runOptions(flags, false);
  if (flags.temperature !== undefined && !live) throw new UsageError("--temperature does nothing without --live");
  if (flags.out !== undefined && !/\.csv$/i.test(flags.out))
    throw new UsageError(`--out takes a .csv file, and got "${flags.out}". For JSON, use --json`);
  if (flags.queue && flags.server)
    throw new UsageError("--server does nothing in a queued sweep. Give it to each worker");
  const params = Object.entries(originOf(flags).params ?? {}).map(([name, text]) => [
    name,
    listOf("set", String(text)),
  ]);
  const design = {
    seeds: seedsOf(flags.seeds ?? "1..10"),
    ticks: numberFlag(flags, "ticks", 1),
    params: Object.fromEntries(params) as Record<string, string[]>,
    law: flags.law === undefined ? undefined : readLaw(flags.law),
    models: flags.model === undefined ? undefined : listOf("model", flags.model),
    temperatures:
      flags.temperature === undefined
        ? undefined
        : listOf("temperature", flags.temperature).map((temperature) =>
            numberFlag({ temperature }, "temperature", 0, "number")!,
          ),
    jobs: numberFlag(flags, "jobs", 1),
  };
  if (flags.estimate) return estimate(world, { ...flags, model: undefined }, design);
  const { name, queue, fresh } = flags;
  const signal = interruption();
  const options = { ...design, name, queue, live, fresh, signal, onProgress: progressLine() };
  if (flags.queue) note("The runs wait in the queue for `moonvale worker`, on any machine that reaches the database.");
  const result = await withHost({ ...flags, model: undefined }, (host) => host.sweep(world, options));

  if (flags.json) sayJson(result);
  else say("", ...describe(result), ...billOf(result));
  if (flags.out !== undefined) await writeOut(flags.out, await csvOf(runRows(result)));
  const [failure] = result.cells.flatMap(({ failed }) => failed);
  if (failure)
    note(
      `error: ${result.failed} of the runs failed, and are left out. Run ${failure.run}, seed ${failure.seed}: ${failure.error}`,
    );
  if (signal.aborted && flags.db !== ":memory:")
    note(`Stopped with ${result.done} of ${result.total} runs done. The same command goes on from there.`);
  return signal.aborted ? INTERRUPTED : result.done === result.total ? 0 : 1;
}
