// `moonvale/learn`: environments, training and trained policies.
export { type Checkpoint, type Manifest, readCheckpoint } from "./checkpoints/checkpoint.js";
export type { Progress } from "./loop.js";
export * from "./env/index.js";
export type { Score } from "./episodes.js";
export { evaluate, type EvaluateOptions, type Evaluation } from "./evaluate.js";
export { policy } from "./policy.js";
export { train, type Trained, type TrainOptions } from "./train.js";
