// Stored masks and actions, as the tensors that both algorithms' losses take.
import { numpy as np } from "@jax-js/jax";
import type { Network } from "../brains/network.js";
import { type Tensor, tensor } from "../brains/tensors.js";

/** The score of a masked action. It is finite, so that a row with every action masked still gives numbers. */
export const FORBIDDEN = -1e9;

export type Decisions = {
  masks: Tensor;
  /** 1 in the column of the action taken. */
  choices: Tensor;
  /** How much each decision weighs in the loss. */
  counted: Tensor;
};

export function decisionsOf(
  { actions, outputs }: Network,
  stored: { masks: Uint8Array; actions: Int32Array },
  entries: Int32Array,
  counted: Float32Array,
): Decisions {
  const [masks, choices] = [new Float32Array(entries.length * outputs), new Float32Array(entries.length * outputs)];
  entries.forEach((at, i) => {
    for (let action = 0; action < actions; action++) masks[i * outputs + action] = stored.masks[at * actions + action]!;
    // With every action masked a body does nothing, and the column after the actions stands for that.
    choices[i * outputs + (stored.actions[at]! < 0 ? actions : stored.actions[at]!)] = 1;
    if (!stored.masks.subarray(at * actions, (at + 1) * actions).includes(1)) masks[i * outputs + actions] = 1;
  });
  return {
    masks: tensor(masks, entries.length, outputs),
    choices: tensor(choices, entries.length, outputs),
    counted: tensor(counted, entries.length),
  };
}

export const weightedMean = (values: Tensor, counted: Tensor): Tensor => np.mean(values.mul(counted.ref));
