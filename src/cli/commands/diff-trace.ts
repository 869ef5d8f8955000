import { replayTrace } from "../../index.js";
import type { Flags } from "../flags.js";
import { withHost } from "../lifecycle.js";
import { say, sayJson } from "../output.js";
import { originOf } from "../settings.js";

const shown = (value: unknown): string =>
  typeof value === "number" ? String(Number(value.toFixed(6))) : (JSON.stringify(value) ?? "nothing");

/** `moonvale diff WORLD --trace FILE` */
export default async function diffTrace(world: string, path: string, flags: Flags): Promise<number> {
  const result = await withHost({ ...flags, db: ":memory:" }, (host) =>
    replayTrace(host, world, path, originOf(flags)),
  );
  const { steps, widestGap, difference } = result;
  if (flags.json) sayJson(result);
  else if (!difference) say(`all ${steps} steps match; the widest gap is ${widestGap.toExponential(1)}`);
  else {
    const { step, field } = difference;
    say(`step ${step}: ${field} is ${shown(difference.trace)} in the trace and ${shown(difference.world)} in ${world}`);
  }
  return result.ok ? 0 : 1;
}
