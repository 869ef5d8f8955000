import { type Host, type PlotOptions, UsageError } from "../index.js";
import { dashed, type Flags } from "./flags.js";
import { writeOut } from "./output.js";
import { firstGiven, oneOf } from "./settings.js";

/** Checks the flags now, before a long run, and gives what draws the picture after it. */
export function plotterOf(flags: Flags): (host: Host, runOrSweep: string) => Promise<void> {
  const { plot } = flags;
  const idle = plot === undefined ? firstGiven(flags, ["measure", "chart"]) : undefined;
  if (idle) throw new UsageError(`${dashed(idle)} does nothing without --plot`);
  if (plot === undefined) return async () => {};
  if (!/\.svg$/i.test(plot)) throw new UsageError(`--plot takes a .svg file, and got "${plot}"`);
  if (flags.estimate) throw new UsageError("--estimate runs nothing, so it cannot go with --plot");
  const chart = flags.chart === undefined ? undefined : oneOf("chart", flags.chart, ["lines", "heatmap"] as const);
  const options: PlotOptions = { measures: flags.measure, chart };
  return async (host, name) => writeOut(plot, await host.plot(name, options));
}
