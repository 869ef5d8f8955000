import type { Network } from "../brains/network.js";
import type { Weights } from "../brains/tensors.js";
import type { Chance } from "../rng.js";
import type { Practice } from "../training-env.js";
import type { Training } from "../../protocol/training-settings.js";

/** What every algorithm is given. It takes `weights` for its own. */
export interface Lesson {
  network: Network;
  weights: Weights;
  training: Training;
  practice: Practice;
  chance: Chance;
}

export interface Learner<State = unknown> {
  readonly weights: Weights;
  /** One round of acting and learning. A training stops and saves only between rounds. */
  round(): Promise<void>;
  save(): State;
  load(state: State): void;
  close(): void;
}
