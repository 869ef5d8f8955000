import type { Batch, EnvironmentSpec } from "./types.js";

export function newBatch({ rows, layout, actions }: EnvironmentSpec): Batch {
  return {
    observations: new Float32Array(rows * layout.size),
    masks: new Uint8Array(rows * actions.length),
    active: new Uint8Array(rows),
    rewards: new Float32Array(rows),
    noveltyWeights: new Float32Array(rows),
    terminated: new Uint8Array(rows),
    truncated: new Uint8Array(rows),
    finals: new Float32Array(rows * layout.size),
    finalMasks: new Uint8Array(rows * actions.length),
    episodes: [],
  };
}

/** The finals are left, since few rows have one and each is cleared as it is written. */
export function clear(batch: Batch): void {
  const { observations, masks, active, rewards, noveltyWeights, terminated, truncated } = batch;
  for (const array of [observations, masks, active, rewards, noveltyWeights, terminated, truncated]) array.fill(0);
  batch.episodes = [];
}
