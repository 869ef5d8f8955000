import type { EnvironmentOptions } from "../learn/index.js";
import type { Flags } from "./flags.js";
import { hostOptions, numberFlag, originOf } from "./settings.js";

/** The world that `train` and `eval` work in. */
export function stageOf(world: string, flags: Flags): Omit<EnvironmentOptions, "lanes" | "seed" | "starts"> {
  const { level, ...params } = originOf(flags).params ?? {};
  return {
    world,
    level: level?.toString(),
    params,
    learners: flags.learner,
    episodeTicks: numberFlag(flags, "episodeTicks", 1),
    threads: numberFlag(flags, "threads", 1),
    runtime: flags.runtime,
    limits: hostOptions(flags).limits,
  };
}
