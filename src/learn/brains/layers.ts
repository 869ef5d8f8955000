// A layer names its weights and says how they start, so that a network's shape is written only where it is used.
import { nn, numpy as np, random } from "@jax-js/jax";
import type { Rng } from "../rng.js";
import type { Brain } from "../../protocol/training-settings.js";
import { mapped, type Tensor, tensor, type Weights } from "./tensors.js";

/** Each weight starts at `middle`, give or take up to `reach`. */
export type Blueprint = Record<string, { shape: number[]; middle: number; reach: number }>;

export interface Layer {
  width: number;
  /** `key` seeds dropout. Without one, nothing is dropped. */
  apply(weights: Weights, input: Tensor, key?: Tensor): Tensor;
}

export function initialWeights(blueprint: Blueprint, rng: Rng): Weights {
  return mapped(blueprint, ({ shape, middle, reach }) => {
    const length = shape.reduce((a, b) => a * b);
    const data = Float32Array.from({ length }, () => middle + reach * (2 * rng.share() - 1));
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

export interface Lstm {
  /**
   * Runs over `inputs`, which hold one step of every sequence, then the next. `memory` is each sequence's output and
   * cell side by side, and `carried` is 0 at the steps where an episode starts and memory is wiped.
   */
  apply(weights: Weights, inputs: Tensor, memory: Tensor, carried: Tensor): { outputs: Tensor; memory: Tensor };
}

export function lstm(blueprint: Blueprint, inputs: number, width: number): Lstm {
  const fromInput = dense(blueprint, "memory.input", inputs, 4 * width, 1);
  const fromOutput = dense(blueprint, "memory.output", width, 4 * width, 1);
  return {
    apply(weights, sequence, memory, carried) {
      const sequences = memory.shape[0]!;
      const driven = np.unstack(fromInput.apply(weights, sequence).reshape([-1, sequences, 4 * width]));
      const kept = np.unstack(carried.reshape([-1, sequences, 1]));
      let [output, cell] = np.split(memory, 2, 1) as [Tensor, Tensor];
      const outputs = driven.map((drive, step) => {
        const gates = drive.add(fromOutput.apply(weights, output.mul(kept[step]!.ref)));
        const [admit, keep, reveal, news] = np.split(gates, 4, 1) as [Tensor, Tensor, Tensor, Tensor];
        // The 1 makes a new cell lean toward keeping what it holds.
        cell = cell
          .mul(kept[step]!)
          .mul(nn.sigmoid(keep.add(1)))
          .add(nn.sigmoid(admit).mul(np.tanh(news)));
        output = nn.sigmoid(reveal).mul(np.tanh(cell.ref));
        return output.ref;
      });
      return { outputs: np.concatenate(outputs), memory: np.concatenate([output, cell], 1) };
    },
  };
}
