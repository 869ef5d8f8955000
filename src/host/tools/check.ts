// Finds what would keep a world's runs from being repeated, by running it in ways that must agree.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { MoonvaleError, UsageError } from "../../errors.js";
import { stableJson } from "../../json.js";
import { DEFAULT_LIMITS } from "../../runtime/limits.js";
import { LuaError } from "../../runtime/lua-error.js";
import { RUNTIME_NAMES } from "../../runtime/runtimes.js";
import type { Run } from "../../run/run.js";
import { decodeSave, linesOf } from "../../run/save.js";
import { Host } from "../host.js";
import type { HostOptions, RunOptions } from "../options.js";
import type { Finding } from "../../models/routes.js";
import { entryOf, worldFiles } from "../../files/worlds.js";

export interface CheckOptions extends Pick<RunOptions, "seed" | "params">, Pick<HostOptions, "limits"> {
  /** How long each trial runs. */
  ticks?: number | undefined;
  /** The first is held against a save of itself, and against each of the others. wasmoon and fengari by default. */
  runtimes?: string[] | "all" | undefined;
  /** A folder of saves from earlier versions. Each is loaded, run and saved again. */
  saves?: string | undefined;
}

const CHECK_TICKS = 200;

/** Where two runs part is looked for at this many ticks in a pass, and each pass narrows the search as many times. */
const LOOKS = 200;
/** The default time limit is stretched by this much on the runtimes that are this much slower, which is no fault. */
const SLOWNESS: Record<string, number> = { fengari: 10, luerl: 20 };

/** The first `alikeRows` memories are known to agree. */
async function differenceOf(a: Run, b: Run, alikeRows: number): Promise<string | undefined> {
  const [one, other] = await Promise.all([a.digest(), b.digest()]);
  if (one !== other) {
    const [left, right] = [await a.listing(), await b.listing()];
    const paths = [...new Set([...Object.keys(left), ...Object.keys(right)])].sort();
    const differing = paths.filter((path) => stableJson(left[path]) !== stableJson(right[path]));
    // The world's own values say more than the engine's, which differ only as a result.
    const path = differing.find((each) => !/\._|^w\.generator/.test(each)) ?? differing[0];
    return path
      ? `${path} is ${stableJson(left[path])} in one and ${stableJson(right[path])} in the other`
      : "their tables are shared differently";
  }
  const rowsOf = async (run: Run): Promise<string[]> =>
    (await run.onlooker.memories({ after: alikeRows })).map(stableJson);
  const [left, right] = [await rowsOf(a), await rowsOf(b)];
  const row = [...left, ...right].findIndex((_, i) => left[i] !== right[i]);
  return row < 0
    ? undefined
    : `row ${alikeRows + row + 1} is ${left[row] ?? "missing"} in one and ${right[row] ?? "missing"} in the other`;
}

/** Runs a pair to `ticks`. If they differ there, fresh pairs take shorter strides to find where they part. */
async function parting(pair: () => Promise<[Run, Run]>, ticks: number): Promise<string | undefined> {
  let [found, agreed] = [undefined as string | undefined, 0];
  for (let stride = ticks; ;) {
    const runs = await pair();
    const [lead] = runs;
    let difference = await differenceOf(...runs, 0);
    while (!difference && lead.tick < ticks && lead.outcome === undefined) {
      const [alikeRows, to] = [lead.onlooker.counts.memories, lead.tick < agreed ? agreed : lead.tick + stride];
      agreed = lead.tick;
      await Promise.all(runs.map((run) => run.advance(Math.max(0, Math.min(to, ticks) - run.tick))));
      difference = await differenceOf(...runs, alikeRows);
    }
    await Promise.all(runs.map((run) => run.close()));
    if (!difference) return found;
    found = `by tick ${lead.tick}, ${difference}`;
    if (stride <= 1) return found;
    stride = Math.ceil(stride / LOOKS);
  }
}

/** A runtime that is missing, or on which the world fails, is a finding like any other, so the rest are still tried. */
async function compared(
  first: Host,
  other: Host,
  found: (host: Host) => Promise<Run>,
  ticks: number,
): Promise<Finding> {
  const { runtime } = other.parts;
  const missing = runtime.whyMissing?.();
  if (missing) return { ok: false, text: missing };
  const pair = `${first.parts.runtime.name} and ${runtime.name}`;
  try {
    const apart = await parting(() => Promise.all([found(first), found(other)]), ticks);
    const advice = "Look for `^`, `%` on a fraction, `..` or string.format on a float, or integers past 2^31";
    return { ok: !apart, text: apart ? `${pair} part: ${apart}. ${advice}` : `${pair} agree` };
  } catch (error) {
    if (!(error instanceof MoonvaleError)) throw error;
    return { ok: false, text: `it fails on ${runtime.name}: ${error.message}` };
  }
}

async function comparedInTurn(hosts: Host[], found: (host: Host) => Promise<Run>, ticks: number): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const other of hosts.slice(1)) findings.push(await compared(hosts[0]!, other, found, ticks));
  return findings;
}

async function checkSave(
  host: Host,
  world: string,
  origin: RunOptions,
  savedAt: number,
  ticks: number,
): Promise<Finding> {
  try {
    const apart = await parting(async () => {
      const straight = await host.found(world, origin);
      await straight.advance(savedAt);
      return [straight, await host.load(await straight.save(), { world })];
    }, ticks);
    if (!apart) return { ok: true, text: "a loaded save goes on as the straight run does" };
    const advice = "Look for a world.cache whose contents change a result";
    return { ok: false, text: `a loaded save parts from the straight run: ${apart}. ${advice}` };
  } catch (error) {
    if (!(error instanceof LuaError)) throw error;
    return { ok: false, text: error.message };
  }
}

function savesIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`there is no folder ${folder}. Name one that holds saves, as run.save() gives them`);
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => !/(^|[\\/])\.|\.(md|txt)$/i.test(name))
    .map((name) => join(folder, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  if (files.length === 0) throw new UsageError(`${folder} holds no saves. Write what run.save() gives to a file there`);
  return files.sort();
}

/** A save fails if it does not load, run and save again, or if it loses something that no migration has dropped. */
async function checkOldSave(
  file: string,
  world: string,
  options: HostOptions,
  trial: Pick<RunOptions, "params"> & { ticks: number },
): Promise<Finding> {
  let host: Host | undefined;
  try {
    const bytes = readFileSync(file);
    // The game's own minds are not here, so their bodies keep to their habits.
    const minds = Object.fromEntries(decodeSave(bytes).minds.map((name) => [name, () => []]));
    host = new Host({ ...options, minds });
    const run = await host.load(bytes, { world, params: trial.params });
    const [{ patch }, loadedAt] = [run, run.tick];
    if (run.outcome === undefined) await run.setPaused(true);
    await run.advance(trial.ticks);
    await run.save();
    const from = patch && patch.from !== patch.to ? ` from version ${patch.from}` : "";
    const lines = [`${file} loads${from} and runs ${run.tick - loadedAt} ticks`, ...linesOf(patch)];
    return { ok: !patch?.lost.length, text: lines.join("\n      ") };
  } catch (error) {
    if (!(error instanceof MoonvaleError)) throw error;
    return { ok: false, text: `${file}: ${error.message}` };
  } finally {
    await host?.close();
  }
}

/** Rejects if the world declares a brain or a training that could not be trained. */
async function checkLearning(trial: Run, world: string): Promise<void> {
  const files = worldFiles(entryOf(world, process.cwd()));
  (await import("../../protocol/training-settings.js")).settingsOf(await trial.inspect(), {}, (file) =>
    files.pathOf(file),
  );
}

/**
 * Rejects with a `LuaError` if the world does not found or run; otherwise reports on each comparison.
 * @example const findings = await checkWorld("orchard.lua", { ticks: 500 });
 */
export async function checkWorld(world: string, options: CheckOptions = {}): Promise<Finding[]> {
  const { ticks = CHECK_TICKS, runtimes: named = ["wasmoon", "fengari"], limits, saves, ...origin } = options;
  const oldSaves = saves === undefined ? [] : savesIn(saves);
  const runtimes = named === "all" ? RUNTIME_NAMES : named;
  if (runtimes.length === 0) throw new UsageError('name at least one runtime, or "all"');
  const hostOptions = runtimes.map((runtime) => {
    const timeMs = limits?.timeMs ?? DEFAULT_LIMITS.timeMs * (SLOWNESS[runtime] ?? 1);
    return { runtime, limits: { ...limits, timeMs } };
  });
  const hosts = hostOptions.map((each) => new Host(each));
  const first = hosts[0]!;
  try {
    const trial = await first.found(world, origin);
    if (first.parts.runtime.name !== "luerl") await checkLearning(trial, world);
    await trial.advance(ticks);
    // The other runtimes are usually the slow part, so they go on beside the rest.
    const comparisons = comparedInTurn(hosts, (host) => host.found(world, origin), ticks);
    comparisons.catch(() => {});
    const { refusedHabits, lastRefusedHabit } = (await trial.summary()).steps;
    const refused = Object.values(refusedHabits).reduce((sum, count) => sum + count, 0);
    const remark =
      refused > 0 ? `; ${refused} of its habits' steps were refused, the last being ${lastRefusedHabit}` : "";
    const findings = [{ ok: true, text: `it founds and runs ${trial.tick} ticks${remark}` }];

    // Half of what the trial ran, since a save made after an ending would show nothing.
    findings.push(await checkSave(first, world, origin, Math.floor(trial.tick / 2), ticks));
    findings.push(...(await comparisons));
    for (const file of oldSaves) findings.push(await checkOldSave(file, world, hostOptions[0]!, { ...origin, ticks }));
    return findings;
  } finally {
    await Promise.all(hosts.map((host) => host.close()));
  }
}
