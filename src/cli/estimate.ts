import { figure, type ForecastOptions, money, table, UsageError } from "../index.js";
import { dashed, type Flags } from "./flags.js";
import { withHost } from "./lifecycle.js";
import { say, sayJson } from "./output.js";
import { duration } from "./progress.js";
import { firstGiven } from "./settings.js";

const NOT_REHEARSED = ["script", "cast", "checkpoint", "agent", "watch"] as const;

/** `--estimate`, for a run or a sweep. */
export async function estimate(world: string, flags: Flags, design: ForecastOptions): Promise<number> {
  const other = firstGiven(flags, NOT_REHEARSED);
  if (other) throw new UsageError(`--estimate rehearses a world by itself, so it cannot go with ${dashed(other)}`);
  const forecast = await withHost({ ...flags, db: ":memory:" }, (host) => host.estimate(world, design));
  if (flags.json) return (sayJson(forecast), 0);
  const { runs, calls, tokensIn, tokensOut, cost, hours, callsAtOnce, ending, sample } = forecast;
  const paid = sample.paid > 0 ? `, which cost ${money(sample.paid)}` : "";
  say(
    `A forecast for ${runs === 1 ? "one run" : `${figure(runs)} runs`} in lockstep, with an empty cache, from ${sample.calls} real calls${paid}`,
    "",
    ...table([
      ["calls", figure(calls)],
      ["tokens", `${figure(tokensIn)} in, ${figure(tokensOut)} out`],
      ["cost", cost === undefined ? 'unknown. Give each role a "price" with --models' : money(cost)],
      [
        "time",
        `${duration(3600 * hours)}, with ${callsAtOnce === 1 ? "one call at a time" : `${callsAtOnce} calls at once`}`,
      ],
    ]),
  );
  if (ending)
    say(
      "",
      `With made-up answers the world ended at tick ${figure(ending.tick)} (${ending.outcome}). If the model keeps it going ten times as long, it will take ten times this or more.`,
    );
  return 0;
}
