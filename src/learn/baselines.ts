// What a policy has to beat. Neither looks at its observations.
import type { Chance } from "./rng.js";
import { atRandom, rowOf } from "./choosing.js";
import type { Player } from "./episodes.js";

export const standingStill: Player =
  ({ idle = -1 }) =>
  ({ active }) =>
    new Int32Array(active.length).fill(idle);

export const playingAtRandom =
  (chance: Chance): Player =>
  ({ actions }) =>
  ({ active, masks }) =>
    Int32Array.from(active, (_, row) => atRandom(rowOf(masks, row, actions.length), chance));
