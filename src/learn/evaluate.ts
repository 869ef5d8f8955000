import { z } from "zod";
import { UsageError } from "../errors.js";
import { parseArgument } from "../parse.js";
import { MOST_EPISODES, type Chooser, playingAtRandom, type Score, scoreOf, standingStill } from "./episodes.js";
import { Network, playingBy } from "./brains/network.js";
import { scalingOf } from "./brains/scaling.js";
import { loaded, release } from "./brains/tensors.js";
import { Rng } from "./rng.js";
import { readCheckpoint } from "./checkpoints/checkpoint.js";
import { checkFit } from "./checkpoints/fit.js";
import { Seed, resolveWorld, WorldOptions } from "./world-options.js";

const Options = WorldOptions.extend({
  checkpoint: z.string(),
  episodes: z.int().min(1).max(MOST_EPISODES).default(100),
  seed: Seed.default(1),
  /** Whether to use the checkpoint though the world or level differs from its own. */
  transfer: z.boolean().optional(),
  /** Whether to draw each action by its probability, in place of taking the likeliest. For PPO. */
  sample: z.boolean().optional(),
});
export type EvaluateOptions = z.input<typeof Options>;

export interface Evaluation extends Score {
  world: string;
  level: string | undefined;
  digest: string;
  /** How many steps the checkpoint was trained for. */
  steps: number;
  episodes: number;
  /** The longest that a life could be. */
  episodeTicks: number;
  /** Random allowed actions and standing still, on the same layouts. */
  baselines: { random: Score; still: Score };
}

/**
 * Scores a checkpoint from the normal start, on layouts that no training meets.
 * @example const { life, baselines } = await evaluate({ world: "survival", checkpoint: "agent.safetensors" });
 */
export async function evaluate(options: EvaluateOptions): Promise<Evaluation> {
  const { checkpoint: path, episodes, seed, transfer, sample, ...given } = parseArgument(Options, options, "evaluate");
  const checkpoint = readCheckpoint(path);
  const { manifest, digest } = checkpoint;
  if (sample && manifest.training.algorithm.type !== "ppo")
    throw new UsageError(`${checkpoint.file} gives action values, not probabilities, so it cannot be sampled`);
  // A limit that was set to hurry the training along would flatter every score.
  const { worldOptions, spec } = await resolveWorld(given, { ...manifest, episodeTicks: undefined });
  checkFit(checkpoint, spec, transfer ? "transfer" : "serve");

  const network = new Network(manifest.brain, spec, scalingOf(checkpoint, spec.layout));
  const weights = loaded(checkpoint.weights);
  const score = (chooser: Chooser): Promise<Score> => scoreOf(chooser, worldOptions, episodes, seed);
  const own = await score(playingBy(network, weights, sample ? new Rng(seed) : undefined)).finally(
    () => (release(weights), network.close()),
  );
  const baselines = { random: await score(playingAtRandom(new Rng(seed))), still: await score(standingStill) };
  return {
    world: spec.world,
    level: spec.level,
    digest,
    steps: manifest.steps,
    episodes,
    episodeTicks: (spec.episodeTicks ?? worldOptions.episodeTicks)!,
    ...own,
    baselines,
  };
}
