import { figure, table, UsageError } from "../../index.js";
import { evaluate, type Score } from "../../learn/index.js";
import type { Flags } from "../flags.js";
import { say, sayJson } from "../output.js";
import { environmentOf, numberFlag } from "../settings.js";

function row(name: string, { life, lifeError, reward, rewardError, survived }: Score): string[] {
  return [
    name,
    `${figure(life)} ± ${figure(lifeError)}`,
    `${figure(reward)} ± ${figure(rewardError)}`,
    `${figure(100 * survived)}%`,
  ];
}

export default async function evaluateCheckpoint(world: string, flags: Flags): Promise<void> {
  if (flags.checkpoint === undefined) throw new UsageError("name the checkpoint to score, with --checkpoint");
  const result = await evaluate({
    ...environmentOf(world, flags),
    checkpoint: flags.checkpoint,
    episodes: numberFlag(flags, "episodes", 1),
    seed: numberFlag(flags, "seed", 0),
    transfer: flags.transfer,
    sample: flags.sample,
  });
  if (flags.json) return sayJson(result);
  const { level, digest, steps, episodes, episodeTicks, baselines } = result;
  say(
    `${result.world}${level === undefined ? "" : `, level ${level}`}: ${figure(episodes)} episodes of up to ${figure(episodeTicks)} ticks, on unseen seeds`,
    `checkpoint ${digest.slice(0, 16)}, trained for ${figure(steps)} steps`,
    "",
    ...table([
      ["", "mean life", "mean reward", "survived"],
      row("the checkpoint", result),
      row("at random", baselines.random),
      row("standing still", baselines.still),
    ]),
  );
}
