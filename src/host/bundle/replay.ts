// Runs a bundle's runs again from their first tick, as new stored runs, and holds each to what the bundle says of it.
// A bundle may be a stranger's. It chooses no path, server, limit or Lua, and its world can read only its own files.
import { createHash } from "node:crypto";
import { availableParallelism } from "node:os";
import { basename, join, resolve } from "node:path";
import { z } from "zod";
import { MoonvaleError } from "../../errors.js";
import { readBytes, shown } from "../../files/read.js";
import { parsedJson, stableJson } from "../../json.js";
import { TapeMismatch } from "../../models/call.js";
import { parseTape } from "../../models/tape.js";
import { parse, parseArgument } from "../../parse.js";
import { inParallel } from "../../queue.js";
import { callable, resolveRun } from "../../run/options.js";
import type { Run } from "../../run/run.js";
import type { Summary } from "../../run/summary.js";
import type { Db } from "../../store/database/db.js";
import { momentAt } from "../../store/history.js";
import { newRunId } from "../../store/open-run.js";
import { discardRuns } from "../../store/removal.js";
import { findRun } from "../../store/runs.js";
import { statement } from "../../store/sql.js";
import { keepSurvey } from "../../store/surveys.js";
import { pagesOf } from "../../store/tables.js";
import type { Launcher } from "../launcher.js";
import { supplyOf } from "../options.js";
import type { Setup } from "../setup.js";
import { forkOpening } from "../stored/fork.js";
import { startFrom } from "../stored/rewind.js";
import { keepSweep, runsIn, type SweepTable, tableOf } from "../sweep/results.js";
import { type BundledRun, MOST_BUNDLE_BYTES, type Proof, sha256, type Stage, Surveys, unzipped } from "./format.js";

const ReplayOptions = z
  .strictObject({
    /** Aborting rejects, and keeps nothing. */
    signal: z.instanceof(AbortSignal),
    onProgress: callable<(progress: { total: number; done: number }) => void>(),
  })
  .partial();
export type ReplayOptions = z.input<typeof ReplayOptions>;

export interface Replayed {
  /** Of the file, for citing it. */
  sha256: string;
  /** The release that made the bundle. */
  moonvale: string;
  /** Each is now a stored run, under an id of its own. */
  runs: Summary[];
  sweep?: SweepTable | undefined;
}

interface Bundle {
  /** For messages. */
  name: string;
  path: string;
  read(this: void, entry: string): string;
}

export class Unconfirmed extends MoonvaleError {}

/** Only columns that say what happened, so that the hash does not hang on how a release stores the rest. */
const HASHED = {
  memories: ["id", "tick", "body", "kind", "text"],
  proposals: ["id", "tick", "body", "kind", "verdict", "proposal"],
};

export async function proofOf(db: Db, { run, tick, digest, measures, rows, verdicts }: Summary): Promise<Proof> {
  const proposals = Object.values(verdicts.refused).reduce((sum, count) => sum + count, verdicts.accepted);
  const hash = createHash("sha256");
  for (const [table, count] of [
    ["memories", rows],
    ["proposals", proposals],
  ] as const) {
    for await (const page of pagesOf(db, run, table, HASHED[table], statement("id <= ?", count)))
      for (const row of page) hash.update(JSON.stringify(HASHED[table].map((column) => row[column])));
  }
  return { tick, digest, rows: hash.digest("hex"), measures: JSON.parse(stableJson(measures)) as Proof["measures"] };
}

/** Its files are said to lie under the bundle's own path, where nothing can be, so no fork or viewer reaches another. */
function setupOf(launcher: Launcher, { name, path, read }: Bundle, stage: Stage): Setup {
  const pathOf = (file: string): string => join(path, basename(file).replace(/^\.*$/, "_"));
  const text = stage.tape === undefined ? undefined : read(stage.tape);
  const tape = text === undefined ? undefined : parseTape(`${name}: ${stage.tape}`, text);
  const supply = { ...supplyOf(launcher.options), minds: [], machines: {}, policies: undefined };
  const files = Object.entries(stage.files).map(([file, entry]) => [file, { path: pathOf(file), text: read(entry) }]);
  const { runtime, limits } = launcher.parts;
  return {
    ...resolveRun({}, supply, tape, undefined),
    version: 1,
    origin: stage.origin,
    entry: pathOf(stage.entry),
    named: {},
    runtime: runtime.name,
    limits,
    files: Object.fromEntries(files) as Setup["files"],
    tape: text,
    script: stage.inputs,
  };
}

/** Founds the first stage, or forks `before` where it stands. */
async function startStage(launcher: Launcher, id: string, setup: Setup, before: string | undefined): Promise<Run> {
  const start = { id, setup, hz: 0, scripted: [...setup.script], disk: "never" as const };
  if (before === undefined) return launcher.launch({ ...start, opening: launcher.openingOf(id, setup) });
  const { db } = launcher.parts;
  const parent = await findRun(db, before);
  const moment = await momentAt(db, before, parent.tick, "after");
  return startFrom(launcher, parent, moment, true, (recalled) => {
    const opening = forkOpening(launcher, id, setup, { parent: before, moment, recalled, keepsAnswers: false });
    return launcher.launch({ ...start, past: recalled.past, logged: "rows", opening });
  });
}

/** Rejects, and keeps nothing, unless the run comes to just what the bundle says. */
export async function replayRun(
  launcher: Launcher,
  bundle: Bundle,
  bundled: BundledRun,
  signal?: AbortSignal,
): Promise<Summary> {
  const db = await launcher.store();
  const ids: string[] = [];
  let whole: Summary | undefined;
  try {
    let summary!: Summary;
    for (const [i, stage] of bundled.stages.entries()) {
      ids.push(newRunId());
      const run = await startStage(launcher, ids[i]!, setupOf(launcher, bundle, stage), ids[i - 1]);
      try {
        const end = bundled.stages[i + 1]?.tick ?? bundled.tick;
        await run.advance(Math.max(0, end - run.tick), { until: () => signal?.aborted ?? false });
        signal?.throwIfAborted();
        summary = await run.summary();
      } finally {
        await run.close();
      }
    }
    const proof = await proofOf(db, summary);
    const key = (["tick", "digest", "rows", "measures"] as const).find(
      (each) => stableJson(proof[each]) !== stableJson(bundled[each]),
    );
    if (key === undefined) return (whole = summary);
    throw new Unconfirmed(
      `run ${bundled.run} comes to the ${key} ${stableJson(proof[key])}, in place of ${stableJson(bundled[key])}`,
    );
  } catch (error) {
    // A tape's own advice is to record over it, which is no help here.
    throw error instanceof TapeMismatch
      ? new Unconfirmed(`run ${bundled.run} leaves its tape ${error.problem}`, { cause: error })
      : error;
  } finally {
    const spare = ids.filter((id) => id !== whole?.run);
    if (spare.length > 0) await discardRuns(db, spare);
  }
}

export async function replayBundle(launcher: Launcher, path: string, given: ReplayOptions): Promise<Replayed> {
  const { signal, onProgress } = parseArgument(ReplayOptions, given, "replay");
  const file = resolve(launcher.folder, parseArgument(z.string(), path, "the bundle"));
  const bytes = readBytes(file, MOST_BUNDLE_BYTES);
  const { manifest, read } = unzipped(shown(file), bytes);
  const bundle = { name: shown(file), path: file, read };
  const { runs: bundled, sweep, moonvale } = manifest;
  const listed = sweep ? runsIn(sweep) : bundled.map(({ run }) => run);
  const held = new Set(bundled.map(({ run }) => run));
  if (held.size !== bundled.length || stableJson(listed.toSorted()) !== stableJson([...held].sort()))
    throw new MoonvaleError(
      `${bundle.name} does not hold each of its runs once. Use a bundle just as \`moonvale export\` wrote it`,
    );

  const db = await launcher.store();
  const summaries = new Map<string, Summary>();
  onProgress?.({ total: bundled.length, done: 0 });
  try {
    await inParallel(bundled, availableParallelism(), async (each) => {
      const surveys =
        each.surveys === undefined
          ? []
          : parse(Surveys, parsedJson(bundle.read(each.surveys)), `${bundle.name}: ${each.surveys}`);
      const summary = await replayRun(launcher, bundle, each, signal);
      summaries.set(each.run, summary);
      for (const survey of surveys) await keepSurvey(db, summary.run, survey);
      onProgress?.({ total: bundled.length, done: summaries.size });
    });
  } catch (error) {
    await discardRuns(
      db,
      [...summaries.values()].map(({ run }) => run),
    );
    if (!(error instanceof Unconfirmed)) throw error;
    const { runtime } = bundled[0]!;
    throw new MoonvaleError(
      `${bundle.name} is not confirmed: ${error.message}. Either it has been changed, or it needs what made it: Moonvale ${moonvale}, with --runtime ${runtime}`,
    );
  }

  const replayed = { sha256: sha256(bytes), moonvale, runs: bundled.map(({ run }) => summaries.get(run)!) };
  if (!sweep) return replayed;
  const cells = sweep.cells.map((cell) => ({
    ...cell,
    runs: cell.runs.map(({ run }) => summaries.get(run)!).map(({ run, seed }) => ({ run, seed })),
  }));
  const plan = { ...sweep, cells };
  const table = await tableOf(launcher, plan);
  await keepSweep(launcher, plan, table);
  return { ...replayed, sweep: table };
}
