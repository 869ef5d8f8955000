// A layer names its weights and says how they start, so that a network's shape is written only where it is used.
import { nn, numpy as np, random } from "@jax-js/jax";
import type { Chance } from "../rng.js";
import type { Brain } from "../../protocol/training-settings.js";
import { mapped, type Tensor, tensor, type Weights } from "./tensors.js";

/** Each weight starts at `middle`, give or take up to `reach`. */
export type Blueprint = Record<string, { shape: number[]; middle: number; reach: number }>;

export interface Layer {
  width: number;
  /** `key` seeds dropout. Without one, nothing is dropped. */
  apply(weights: Weights, input: Tensor, key?: Tensor): Tensor;
}

export function initialWeights(blueprint: Blueprint, chance: Chance): Weights {
  return mapped(blueprint, ({ shape, middle, reach }) => {
    const length = shape.reduce((a, b) => a * b);
    const data = Float32Array.from({ length }, () => middle + reach * (2 * chance.share() - 1));
    return tensor(data, ...shape);
  });
}

/** `gain` is the deviation of each output at the start, for inputs of deviation 1. */
export function dense(blueprint: Blueprint, name: string, inputs: number, width: number, gain: number): Layer {
  blueprint[`${name}.weight`] = { shape: [inputs, width], middle: 0, reach: gain * Math.sqrt(3 / inputs) };
  blueprint[`${name}.bias`] = { shape: [width], middle: 0, reach: 0 };
  return {
    width,
    apply: (weights, input) => np.matmul(input, weights[`${name}.weight`]!.ref).add(weights[`${name}.bias`]!.ref),
  };
}

function layerNorm(blueprint: Blueprint, name: string, width: number): Layer {
  blueprint[`${name}.scale`] = { shape: [width], middle: 1, reach: 0 };
  blueprint[`${name}.shift`] = { shape: [width], middle: 0, reach: 0 };
  return {
    width,
    apply: (weights, input) =>
      nn.standardize(input, -1).mul(weights[`${name}.scale`]!.ref).add(weights[`${name}.shift`]!.ref),
  };
}

const ACTIVATIONS: Record<Brain["activation"], (input: Tensor) => Tensor> = {
  relu: nn.relu,
  gelu: (input) => nn.gelu(input),
  swish: nn.swish,
  tanh: np.tanh,
  elu: nn.elu,
};

export type StackSettings = Pick<Brain, "layers" | "activation"> & Partial<Pick<Brain, "dropout" | "layer_norm">>;

/** Dense layers, each followed by its normalisation, its activation and its dropout. */
export function stack(blueprint: Blueprint, name: string, inputs: number, settings: StackSettings): Layer {
  const { layers: widths, activation, dropout = 0, layer_norm } = settings;
  const layers = widths.map((width, i) => ({
    linear: dense(blueprint, `${name}.${i}`, widths[i - 1] ?? inputs, width, Math.SQRT2),
    norm: layer_norm ? layerNorm(blueprint, `${name}.${i}`, width) : undefined,
  }));
  return {
    width: widths.at(-1) ?? inputs,
    apply(weights, input, key) {
      const keys = key && dropout > 0 ? np.unstack(random.split(key, layers.length)) : [];
      return layers.reduce((below, { linear, norm }, i) => {
        const sums = linear.apply(weights, below);
        const output = ACTIVATIONS[activation](norm ? norm.apply(weights, sums) : sums);
        return keys[i]
          ? np.where(random.bernoulli(keys[i], dropout, output.shape), 0, output.div(1 - dropout))
          : output;
      }, input);
    },
  };
}
