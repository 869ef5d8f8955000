// Moves numbers into and out of jax-js. Its functions use up the arrays that they are given; `.ref` keeps one.
import { numpy as np, tree } from "@jax-js/jax";
import type { Stored } from "../checkpoints/safetensors.js";

export type Tensor = np.Array;
export type Weights = Record<string, Tensor>;
export type StoredWeights = Record<string, Stored<Float32Array>>;

/** jax-js multiplies matrices about four times as fast when their widths are multiples of 16. */
export const padded = (width: number): number => 16 * Math.ceil(width / 16);

export const tensor = (data: Float32Array, ...shape: number[]): Tensor =>
  np.array(data as Float32Array<ArrayBuffer>, { shape });

/** A number that changes from call to call. A plain one would be compiled in, once for each value. */
export const scalar = (value: number): Tensor => tensor(Float32Array.of(value));

export const numbersOf = (array: Tensor): Float32Array => array.dataSync() as Float32Array;

export function mapped<From, To>(
  record: Record<string, From>,
  change: (value: From, name: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value, name)]));
}

export const shared = (weights: Weights): Weights => tree.ref(weights);
export const release = (weights: Weights): void => tree.dispose(weights);

export const stored = (weights: Weights): StoredWeights =>
  mapped(weights, (array) => ({ shape: array.shape, data: numbersOf(array.ref) }));

export const loaded = (weights: StoredWeights): Weights => mapped(weights, ({ data, shape }) => tensor(data, ...shape));
