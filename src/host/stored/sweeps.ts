import { stableJson } from "../../json.js";
import { digestOf } from "../../store/open-run.js";
import { newestSweeps, noteSweep } from "../../store/sweeps.js";
import type { Launcher } from "../launcher.js";
import type { SweepCell } from "../sweep/results.js";
import type { SweepResult } from "../sweep/sweep.js";

const MOST_LISTED = 50;

/** A sweep's result, with one run of each point in place of them all. */
export interface StoredSweep extends Pick<SweepResult, "world" | "ticks" | "total" | "done" | "failed"> {
  id: string;
  endedAt: string;
  /** A sweep that was stored before faults were counted has none to show. */
  cells: (Omit<SweepCell, "runs" | "failed" | "faults"> & { run?: string | undefined; faults?: SweepCell["faults"] })[];
}

/** The same sweep, run again or finished later, takes the place of its earlier result. */
export async function keepSweep(launcher: Launcher, result: SweepResult): Promise<SweepResult> {
  const { world, ticks, total, done, failed } = result;
  const cells = result.cells.map(({ runs, failed: _failed, ...cell }) => ({ ...cell, run: runs[0]?.run }));
  const points = cells.map(({ params, model, temperature }) => [params, model, temperature]);
  const first = cells.find(({ run }) => run)?.run;
  if (first === undefined) return result;
  const id = (await digestOf(stableJson([first, total, points]))).slice(0, 12);
  // Listed so that removing any of them removes this table too.
  const runs = result.cells.flatMap((cell) => [...cell.runs, ...cell.failed].map(({ run }) => run));
  const kept = JSON.stringify({ ticks, total, done, failed, cells, runs });
  await noteSweep(await launcher.store(), { id, world, endedAt: await launcher.parts.clock(), result: kept });
  return result;
}

export async function listSweeps(launcher: Launcher): Promise<StoredSweep[]> {
  const records = await newestSweeps(await launcher.store(), MOST_LISTED);
  return records.map(({ result, ...record }) => {
    const { runs: _runs, ...table } = JSON.parse(result) as StoredSweep & { runs?: string[] };
    return { ...table, ...record };
  });
}
