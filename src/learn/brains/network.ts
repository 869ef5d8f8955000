import { jit, numpy as np } from "@jax-js/jax";
import { best, drawn, oddsOf, rowOf } from "../choosing.js";
import type { Chooser } from "../episodes.js";
import type { Rng } from "../rng.js";
import type { Layout } from "../env/index.js";
import type { Brain } from "../../protocol/training-settings.js";
import { type Blueprint, dense, type Layer, type Lstm, lstm, stack } from "./layers.js";
import { pooledByType, type Scaling } from "./scaling.js";
import { flatSenses, type Senses, tokenSenses } from "./senses.js";
import { numbersOf, padded, shared, type Tensor, tensor, type Weights } from "./tensors.js";

/** What a brain is built around. */
export interface Contract {
  layout: Layout;
  actions: readonly string[];
}

/** Only a recurrent brain is given `memory` and `carried`, and only one with dropout, while it learns, a `key`. */
export type Input = { observations: Tensor } & Record<string, Tensor>;

/** What bodies saw, and what they remembered as they saw it, an entry to a row. */
export interface Sights {
  observations: Float32Array;
  memories: Float32Array;
}

/**
 * A brain as a function of its weights. Each row of its output holds a score for every action, then the value of
 * the state, then padding. Masks and choices are padded alike, so that nothing has to be sliced.
 */
export class Network {
  readonly blueprint: Blueprint = {};
  readonly actions: number;
  readonly outputs: number;
  /** How many numbers each body carries from step to step. */
  readonly memorySize: number;
  /** `forward`, compiled once for each size of batch. */
  readonly compiled = jit((weights: Weights, input: Input) => this.forward(weights, input));
  readonly #senses: Senses;
  readonly #lstm: Lstm | undefined;
  readonly #layers: Layer;
  readonly #head: Layer;

  constructor(
    readonly brain: Brain,
    { layout, actions }: Contract,
    readonly scaling: Scaling,
  ) {
    const { blueprint } = this;
    const remembered = brain.type === "recurrent" ? brain.memory : 0;
    this.actions = actions.length;
    this.outputs = padded(actions.length + 1);
    this.memorySize = 2 * remembered;
    this.#senses =
      "pool" in brain
        ? tokenSenses(blueprint, layout, pooledByType(scaling, layout, layout), brain)
        : flatSenses(scaling);
    this.#lstm = remembered > 0 ? lstm(blueprint, this.#senses.width, remembered) : undefined;
    this.#layers = stack(blueprint, "layers", remembered || this.#senses.width, brain);
    // A small head begins with every action about as likely as any other.
    this.#head = dense(blueprint, "head", this.#layers.width, this.outputs, 0.01);
  }

  /**
   * `entries` are the first step of every sequence, then the second, and so on. `carried` is 0 at those where a new
   * episode starts.
   */
  inputOf({ observations, memories }: Sights, entries: Int32Array, sequences: number, carried?: Float32Array): Input {
    const [input, size] = [{ observations: this.#senses.pack(observations, entries) }, this.memorySize];
    if (!this.#lstm) return input;
    const memory = new Float32Array(sequences * size);
    for (let i = 0; i < sequences; i++) memory.set(rowOf(memories, entries[i]!, size), i * size);
    carried ??= new Float32Array(entries.length).fill(1);
    return { ...input, memory: tensor(memory, sequences, size), carried: tensor(carried, entries.length) };
  }

  forward(weights: Weights, input: Input): { scores: Tensor; memory?: Tensor } {
    const sensed = this.#senses.apply(weights, input.observations.ref);
    const recalled = this.#lstm?.apply(weights, sensed, input["memory"]!.ref, input["carried"]!.ref);
    const head = this.#head.apply(weights, this.#layers.apply(weights, recalled?.outputs ?? sensed, input["key"]?.ref));
    const scores = this.brain.type === "dueling" ? this.#dueled(head) : head;
    return recalled ? { scores, memory: recalled.memory } : { scores };
  }

  valuesOf(scores: Tensor): Tensor {
    return np.where(np.arange(this.outputs).equal(this.actions), scores, 0).sum(1);
  }

  close(): void {
    this.compiled.dispose();
  }

  #dueled(head: Tensor): Tensor {
    const meanAdvantage = np.where(np.arange(this.outputs).less(this.actions), head.ref, 0).sum(1).div(this.actions);
    return head.ref.add(this.valuesOf(head).sub(meanAdvantage).reshape([-1, 1]));
  }
}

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

/** It takes the best action, or with `rng` draws one by the softmax of the scores. */
export function playingBy(network: Network, weights: Weights, rng?: Rng): Chooser {
  return ({ rows }) => {
    const [actor, odds] = [new Actor(network, rows), new Float64Array(network.actions)];
    return ({ observations, masks, active }) => {
      const scores = actor.think(weights, observations);
      return Int32Array.from(active, (_, row) => {
        const [own, mask] = [rowOf(scores, row, network.outputs), rowOf(masks, row, network.actions)];
        return rng ? drawn(oddsOf(own, mask, odds), rng) : best(own, mask);
      });
    };
  };
}
