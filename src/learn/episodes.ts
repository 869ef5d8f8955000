// Plays whole episodes with a fixed way of choosing, and scores them.
import { atRandom, rowOf } from "./choosing.js";
import {
  type Batch,
  type EnvironmentOptions,
  type EnvironmentSpec,
  type Episode,
  openEnvironment,
} from "./env/index.js";
import type { Rng } from "./rng.js";
import { deviationOf, statsOf } from "./running-stats.js";
import type { WorldOptions } from "./world-options.js";

/** Made afresh for each batch of lanes, so that it remembers nothing. */
export type Chooser = (spec: EnvironmentSpec) => (seen: Batch) => Int32Array;

export interface Score {
  /** The mean number of steps, the fatal one included. */
  life: number;
  /** The mean of the episodes' whole rewards. */
  reward: number;
  /** The standard errors of those means. */
  lifeError: number;
  rewardError: number;
  /** The share of lives that did not end in death. */
  survived: number;
}

const MOST_LANES = 256;
export const MOST_EPISODES = 1_000_000;
const BATCHES_A_SEED = Math.ceil(MOST_EPISODES / MOST_LANES);

/** Even, where an evaluation's are odd, so that no evaluation meets a layout from any training. */
export const trainingSeed = (seed: number): number => 2 * seed;
const evaluationSeed = (seed: number, batch: number): number => 2 * (seed * BATCHES_A_SEED + batch) + 1;

/** Only each lane's first episode counts. Taking the first to end would favour short lives. */
async function firstEpisodes(options: EnvironmentOptions, chooser: Chooser): Promise<Episode[]> {
  const environment = await openEnvironment(options);
  try {
    const [{ spec }, firsts] = [environment, [] as Episode[]];
    const choose = chooser(spec);
    let seen = await environment.reset();
    const rows = seen.active.slice();
    while (rows.includes(1)) {
      seen = await environment.step(choose(seen));
      for (const episode of seen.episodes) {
        const row = episode.lane * spec.learners.length + episode.learner;
        if (rows[row]) firsts.push(episode);
        rows[row] = 0;
      }
    }
    return firsts;
  } finally {
    await environment.close();
  }
}

export async function scoreOf(
  chooser: Chooser,
  worldOptions: WorldOptions,
  episodes: number,
  seed: number,
): Promise<Score> {
  const lives: Episode[] = [];
  for (let batch = 0; batch * MOST_LANES < episodes; batch++) {
    const lanes = Math.min(MOST_LANES, episodes - batch * MOST_LANES);
    lives.push(...(await firstEpisodes({ ...worldOptions, lanes, seed: evaluationSeed(seed, batch) }, chooser)));
  }
  const mean = (read: (episode: Episode) => number): number =>
    lives.reduce((sum, each) => sum + read(each), 0) / lives.length;
  const error = (key: "life" | "reward"): number =>
    deviationOf(statsOf(lives.map((each) => each[key]))) / Math.sqrt(lives.length);
  return {
    life: mean(({ life }) => life),
    reward: mean(({ reward }) => reward),
    lifeError: error("life"),
    rewardError: error("reward"),
    survived: mean(({ ending }) => (ending === "died" ? 0 : 1)),
  };
}

/** This and the next are what a policy has to beat. Neither looks at its observations. */
export const standingStill: Chooser =
  ({ idle = -1 }) =>
  ({ active }) =>
    new Int32Array(active.length).fill(idle);

export const playingAtRandom =
  (rng: Rng): Chooser =>
  ({ actions }) =>
  ({ active, masks }) =>
    Int32Array.from(active, (_, row) => atRandom(rowOf(masks, row, actions.length), rng));
