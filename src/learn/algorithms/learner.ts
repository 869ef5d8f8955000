// What the algorithms share: their interface, and stored masks and actions as the tensors that their losses take.
import { numpy as np } from "@jax-js/jax";
import type { Network } from "../brains/network.js";
import { type Tensor, tensor, type Weights } from "../brains/tensors.js";
import { rowOf } from "../choosing.js";
import type { Rng } from "../rng.js";
import type { TrainingEnv } from "../training-env.js";
import type { Training } from "../../protocol/training-settings.js";

/** What every algorithm is given. It takes `weights` for its own. */
export interface LearnerParts {
  network: Network;
  weights: Weights;
  training: Training;
  env: TrainingEnv;
  rng: Rng;
}

export interface Learner<State = unknown> {
  readonly weights: Weights;
  /** One round of acting and learning. A training stops and saves only between rounds. */
  round(): Promise<void>;
  save(): State;
  load(state: State): void;
  close(): void;
}

/** The score of a masked action. It is finite, so that a row with every action masked still gives numbers. */
export const FORBIDDEN = -1e9;

export type Decisions = {
  /** 1 in the column of the action taken. */
  choices: Tensor;
  /** How much each decision weighs in the loss. */
  counted: Tensor;
};

/** With every action masked a body does nothing, and the column after the actions stands for that. */
export function decisionsOf(
  { actions, outputs }: Network,
  taken: Int32Array,
  entries: Int32Array,
  counted: Float32Array,
): Decisions {
  const choices = new Float32Array(entries.length * outputs);
  entries.forEach((at, i) => (choices[i * outputs + (taken[at]! < 0 ? actions : taken[at]!)] = 1));
  return { choices: tensor(choices, entries.length, outputs), counted: tensor(counted, entries.length) };
}

export function masksOf({ actions, outputs }: Network, stored: Uint8Array, entries: Int32Array): Tensor {
  const masks = new Float32Array(entries.length * outputs);
  entries.forEach((at, i) => {
    const mask = rowOf(stored, at, actions);
    masks.set(mask, i * outputs);
    if (!mask.includes(1)) masks[i * outputs + actions] = 1;
  });
  return tensor(masks, entries.length, outputs);
}

export const weightedMean = (values: Tensor, counted: Tensor): Tensor => np.mean(values.mul(counted.ref));
