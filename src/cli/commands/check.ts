import { checkWorld } from "../../index.js";
import type { Flags } from "../flags.js";
import { reportFindings } from "../output.js";
import { hostOptions, numberFlag, originOf } from "../settings.js";

export default async function check(world: string, flags: Flags): Promise<number> {
  const names = flags.runtimes
    ?.toLowerCase()
    .split(",")
    .map((name) => name.trim());
  const findings = await checkWorld(world, {
    ...originOf(flags),
    limits: hostOptions(flags).limits,
    ticks: numberFlag(flags, "ticks", 1),
    saves: flags.saves,
    runtimes: names?.includes("all") ? "all" : names,
  });
  return reportFindings(findings, flags.json);
}
