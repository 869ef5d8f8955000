// The world that a policy is trained or scored in: all of an environment's options but its lanes and seed.
import { z } from "zod";
import { entryOf, vetInherited, worldFiles } from "../files/worlds.js";
import type { Manifest } from "./checkpoints/checkpoint.js";
import { openEnvironment, paramsOf } from "./env/open.js";
import { EnvironmentOptions, type EnvironmentSpec } from "./env/types.js";

export const MOST_SEED = 2 ** 31 - 1;
export const Seed = z.int().min(0).max(MOST_SEED);

export const WorldOptions = EnvironmentOptions.omit({ lanes: true, seed: true, starts: true });
export type WorldOptions = z.output<typeof WorldOptions>;

type Resolved = Promise<{ worldOptions: WorldOptions; spec: EnvironmentSpec }>;

/** Where nothing else limits an episode, so that a policy which never dies is still scored. */
const LONGEST_EPISODE = 1000;

async function opened(worldOptions: WorldOptions): Resolved {
  const environment = await openEnvironment(worldOptions);
  await environment.close();
  const { spec } = environment;
  return {
    worldOptions: spec.episodeTicks === undefined ? { ...worldOptions, episodeTicks: LONGEST_EPISODE } : worldOptions,
    spec,
  };
}

/** In the world that a checkpoint was trained in, whatever is not given is as it was then. */
export async function resolveWorld(options: WorldOptions, trained?: Manifest): Resolved {
  const given = z.object(WorldOptions.shape).parse(options);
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
