import { nn, numpy as np } from "@jax-js/jax";
import { type Blueprint, dense } from "./layers.js";
import type { Tensor, Weights } from "./tensors.js";

export interface Lstm {
  /**
   * Runs over `inputs`, which hold one step of every sequence, then the next. `memory` is each sequence's output and
   * cell side by side, and `carried` is 0 at the steps where an episode starts and memory is wiped.
   */
  apply(weights: Weights, inputs: Tensor, memory: Tensor, carried: Tensor): { outputs: Tensor; memory: Tensor };
}

export function lstm(blueprint: Blueprint, inputs: number, width: number): Lstm {
  const [fromInput, fromOutput] = [
    dense(blueprint, "memory.input", inputs, 4 * width, 1),
    dense(blueprint, "memory.output", width, 4 * width, 1),
  ];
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
