// The world that a policy is trained or scored in: all of an environment's options but its lanes and seed.
import { z } from "zod";
import { vetInherited } from "../host/named-files.js";
import { entryOf, worldFiles } from "../files/worlds.js";
import type { Manifest } from "./checkpoints/checkpoint.js";
import { openEnvironment, paramsOf } from "./env/open.js";
import { EnvironmentOptions, type EnvironmentSpec } from "./env/types.js";

export const MOST_SEED = 2 ** 31 - 1;
export const Seed = z.int().min(0).max(MOST_SEED);

export const StageOptions = EnvironmentOptions.omit({ lanes: true, seed: true, starts: true });
export type Stage = z.output<typeof StageOptions>;

/** Where nothing else limits an episode, so that a policy which never dies is still scored. */
const LONGEST_EPISODE = 1000;

async function opened(stage: Stage): Promise<{ stage: Stage; spec: EnvironmentSpec }> {
  const environment = await openEnvironment(stage);
  await environment.close();
  const { spec } = environment;
  return { stage: spec.episodeTicks === undefined ? { ...stage, episodeTicks: LONGEST_EPISODE } : stage, spec };
}

/** In the world that a checkpoint was trained in, whatever is not given is as it was then. */
export async function stageOf(options: Stage, trained?: Manifest): Promise<{ stage: Stage; spec: EnvironmentSpec }> {
  const given = z.object(StageOptions.shape).parse(options);
  const asGiven = await opened(given);
  if (asGiven.spec.world !== trained?.world) return asGiven;
  vetInherited(entryOf(given.world, process.cwd()), process.cwd(), {
    source: "the checkpoint",
    inherited: paramsOf(trained),
    given: paramsOf(given),
  });
  const level = given.level ?? given.params?.["level"]?.toString() ?? trained.level;
  const { learners = trained.learners, episodeTicks = trained.episodeTicks } = given;
  return opened({ ...given, level, learners, episodeTicks, params: { ...trained.params, ...given.params } });
}

/** Shows a file of the world's as the user would type it. */
export function pathsIn(world: string): (file: string) => string {
  const files = worldFiles(entryOf(world, process.cwd()));
  return (file) => files.pathOf(file);
}
