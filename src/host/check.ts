// Finds what would keep a world's runs from being repeated, by running it in ways that must agree.
import { MoonvaleError, UsageError } from "../errors.js";
import { stableJson } from "../json.js";
import { RUNTIME_NAMES } from "../lua/runtimes.js";
import type { Run } from "../run/run.js";
import { Host } from "./host.js";
import type { HostOptions, RunOptions } from "./options.js";
import type { Finding } from "./servers.js";

export interface CheckOptions extends Pick<RunOptions, "seed" | "params">, Pick<HostOptions, "limits"> {
  /** How long each trial runs. */
  ticks?: number | undefined;
  /** The first is held against a save of itself, and against each of the others. wasmoon and fengari by default. */
  runtimes?: string[] | "all" | undefined;
}

const CHECK_TICKS = 200;

async function differenceOf(a: Run, b: Run): Promise<string | undefined> {
  if ((await a.digest()) !== (await b.digest())) {
    const [left, right] = [await a.listing(), await b.listing()];
    const paths = [...new Set([...Object.keys(left), ...Object.keys(right)])].sort();
    const differing = paths.filter((path) => stableJson(left[path]) !== stableJson(right[path]));
    // The world's own values say more than the engine's, which differ only as a result.
    const path = differing.find((each) => !/\._|^w\.generator/.test(each)) ?? differing[0];
    return path
      ? `${path} is ${stableJson(left[path])} in one and ${stableJson(right[path])} in the other`
      : "their tables are shared differently";
  }
  const [left, right] = [(await a.memories()).map(stableJson), (await b.memories()).map(stableJson)];
  const row = [...left, ...right].findIndex((_, i) => left[i] !== right[i]);
  return row < 0
    ? undefined
    : `row ${row + 1} is ${left[row] ?? "missing"} in one and ${right[row] ?? "missing"} in the other`;
}

/** Runs a pair to `ticks`. If they differ there, a fresh pair goes tick by tick to find where they part. */
async function parting(pair: () => Promise<[Run, Run]>, ticks: number): Promise<string | undefined> {
  let found: string | undefined;
  for (const stride of [ticks, 1]) {
    const runs = await pair();
    let difference = await differenceOf(...runs);
    while (!difference && runs[0].tick < ticks && runs[0].outcome === undefined) {
      await Promise.all(runs.map((run) => run.advance(Math.min(stride, ticks - run.tick))));
      difference = await differenceOf(...runs);
    }
    if (difference) found = `by tick ${runs[0].tick}, ${difference}`;
    await Promise.all(runs.map((run) => run.close()));
    if (!found) break;
  }
  return found;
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

/**
 * Rejects with a `LuaError` if the world does not found or run; otherwise reports on each comparison.
 * @example const findings = await checkWorld("orchard.lua", { ticks: 500 });
 */
export async function checkWorld(world: string, options: CheckOptions = {}): Promise<Finding[]> {
  const { ticks = CHECK_TICKS, runtimes: named = ["wasmoon", "fengari"], limits, ...origin } = options;
  const runtimes = named === "all" ? RUNTIME_NAMES : named;
  if (runtimes.length === 0) throw new UsageError('name at least one runtime, or "all"');
  const hosts = runtimes.map((runtime) => new Host({ runtime, limits }));
  const [first, ...others] = hosts as [Host, ...Host[]];
  try {
    const trial = await first.found(world, origin);
    await trial.advance(ticks);
    const { refusedHabits, lastRefusedHabit } = (await trial.summary()).steps;
    const refused = Object.values(refusedHabits).reduce((sum, count) => sum + count, 0);
    const remark =
      refused > 0 ? `; ${refused} of its habits' steps were refused, the last being ${lastRefusedHabit}` : "";
    const findings = [{ ok: true, text: `it founds and runs ${trial.tick} ticks${remark}` }];

    const resumed = await parting(async () => {
      const straight = await first.found(world, origin);
      // Half of what the trial ran, since a save made after an ending would show nothing.
      await straight.advance(Math.floor(trial.tick / 2));
      return [straight, await first.load(await straight.save(), { world })];
    }, ticks);
    const hidden = "Some state probably lives in a local variable; keep it in a body or in w.state";
    findings.push({
      ok: !resumed,
      text: resumed
        ? `a loaded save parts from the straight run: ${resumed}. ${hidden}`
        : "a loaded save goes on as the straight run does",
    });

    for (const other of others) findings.push(await compared(first, other, (host) => host.found(world, origin), ticks));
    return findings;
  } finally {
    await Promise.all(hosts.map((host) => host.close()));
  }
}
