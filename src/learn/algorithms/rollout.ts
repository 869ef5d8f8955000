import type { Network } from "../brains/network.js";

/** What every row saw and did over some steps. Entry `step * rows + row` of each array is about one decision. */
export class Rollout {
  readonly observations: Float32Array;
  readonly masks: Uint8Array;
  readonly memories: Float32Array;
  /** 0 where the row was waiting for the rest of its lane. */
  readonly active: Uint8Array;
  readonly actions: Int32Array;
  readonly logOdds: Float32Array;
  readonly values: Float32Array;
  readonly rewards: Float32Array;
  readonly ended: Uint8Array;
  /** Where an episode ended, the value of what would have followed: 0 after a death, but not after a cut. */
  readonly lastValues: Float32Array;
  readonly advantages: Float32Array;

  constructor(
    readonly steps: number,
    readonly rows: number,
    size: number,
    { actions, memorySize }: Pick<Network, "actions" | "memorySize">,
  ) {
    const entries = steps * rows;
    this.observations = new Float32Array(entries * size);
    this.masks = new Uint8Array(entries * actions);
    this.memories = new Float32Array(entries * memorySize);
    this.active = new Uint8Array(entries);
    this.actions = new Int32Array(entries);
    this.logOdds = new Float32Array(entries);
    this.values = new Float32Array(entries);
    this.rewards = new Float32Array(entries);
    this.ended = new Uint8Array(entries);
    this.lastValues = new Float32Array(entries);
    this.advantages = new Float32Array(entries);
  }

  /** Generalised advantage estimation. `nextValues` are those of the states that follow the last step. */
  estimateAdvantages(nextValues: Float32Array, rewardScale: number, discount: number, lambda: number): void {
    for (let row = 0; row < this.rows; row++) {
      let [nextValue, advantage] = [nextValues[row]!, 0];
      for (let at = (this.steps - 1) * this.rows + row; at >= 0; at -= this.rows) {
        if (this.ended[at]) [nextValue, advantage] = [this.lastValues[at]!, 0];
        const surprise = rewardScale * this.rewards[at]! + discount * nextValue - this.values[at]!;
        this.advantages[at] = advantage = surprise + discount * lambda * advantage;
        nextValue = this.values[at]!;
      }
    }
  }
}
