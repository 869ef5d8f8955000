import { Actor } from "./actor.js";
import type { Network } from "./network.js";
import type { Weights } from "./tensors.js";
import type { Chance } from "../rng.js";
import { best, drawn, oddsOf, rowOf } from "../choosing.js";
import type { Player } from "../episodes.js";

/** It takes the best action, or with `chance` draws one by the softmax of the scores. */
export function playingBy(network: Network, weights: Weights, chance?: Chance): Player {
  return ({ rows }) => {
    const [actor, odds] = [new Actor(network, rows), new Float64Array(network.actions)];
    return ({ observations, masks, active }) => {
      const scores = actor.think(weights, observations);
      return Int32Array.from(active, (_, row) => {
        const [own, mask] = [rowOf(scores, row, network.outputs), rowOf(masks, row, network.actions)];
        return chance ? drawn(oddsOf(own, mask, odds), chance) : best(own, mask);
      });
    };
  };
}
