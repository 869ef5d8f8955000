import { rowOf } from "../choosing.js";
import type { Network } from "./network.js";
import { numbersOf, shared, type Weights } from "./tensors.js";

/** Runs a network one step at a time for a fixed number of bodies, and keeps what each remembers. */
export class Actor {
  memory: Float32Array;
  readonly #rows: Int32Array;

  constructor(
    readonly network: Network,
    rows: number,
  ) {
    this.memory = new Float32Array(rows * network.memorySize);
    this.#rows = Int32Array.from({ length: rows }, (_, row) => row);
  }

  /** The scores, and the memory that would follow. Nothing is remembered. */
  peek(weights: Weights, observations: Float32Array): { scores: Float32Array; memory: Float32Array } {
    const input = this.network.inputOf({ observations, memories: this.memory }, this.#rows, this.#rows.length);
    const { scores, memory } = this.network.compiled(shared(weights), input);
    return { scores: numbersOf(scores), memory: memory ? numbersOf(memory) : this.memory };
  }

  think(weights: Weights, observations: Float32Array): Float32Array {
    const { scores, memory } = this.peek(weights, observations);
    this.memory = memory;
    return scores;
  }

  memoryOf(row: number): Float32Array {
    return rowOf(this.memory, row, this.network.memorySize);
  }
}
