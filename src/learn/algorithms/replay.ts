// DQN's memory. Each row has a ring of entries in the order lived, so what came next is simply the next entry and no
// observation is kept twice. Uniform, prioritised and sequence replay differ only in their weights and length.
import type { Network } from "../brains/network.js";
import type { Rng } from "../rng.js";
import type { AlgorithmOf } from "../../protocol/training-settings.js";

/** Weights that can be changed, and drawn from in proportion, each in logarithmic time. */
export class SumTree {
  /** Node n is the sum of nodes 2n and 2n + 1. The second half holds the weights. */
  readonly nodes: Float64Array;

  constructor(length: number) {
    this.nodes = new Float64Array(2 * 2 ** Math.ceil(Math.log2(length)));
  }

  get total(): number {
    return this.nodes[1]!;
  }

  get(index: number): number {
    return this.nodes[this.nodes.length / 2 + index]!;
  }

  set(index: number, weight: number): void {
    const { nodes } = this;
    let node = nodes.length / 2 + index;
    nodes[node] = weight;
    while ((node >>= 1) > 0) nodes[node] = nodes[2 * node]! + nodes[2 * node + 1]!;
  }

  /** The index whose weight covers the point `share` of the way through the total. It never has weight 0. */
  find(share: number): number {
    const { nodes } = this;
    let [node, left] = [1, share * this.total];
    while (node < nodes.length / 2) {
      node *= 2;
      if (left >= nodes[node]! && nodes[node + 1]! > 0) left -= nodes[node++]!;
    }
    return node - nodes.length / 2;
  }
}

/** What came of an entry's action. `NONE` is for the newest entry, and for the last sight of an episode cut short. */
export const OUTCOME = { NONE: 0, WENT_ON: 1, TERMINATED: 2 } as const;

const LEAST_ERROR = 1e-6;

export interface Sample {
  /** The first step of every sequence, then the second, and so on to one past their length. */
  entries: Int32Array;
  /** How much each step but that last weighs in the loss. */
  counted: Float32Array;
}

export class Replay {
  readonly length: number;
  readonly kept;
  readonly #weights: SumTree;
  readonly #room: number;

  constructor(
    readonly settings: AlgorithmOf<"dqn">["replay"],
    rows: number,
    size: number,
    { actions, memorySize }: Pick<Network, "actions" | "memorySize">,
  ) {
    this.length = settings.type === "sequence" ? settings.length : 1;
    this.#room = Math.max(Math.ceil(settings.size / rows), this.length) + 2;
    const entries = rows * this.#room;
    this.#weights = new SumTree(entries);
    this.kept = {
      observations: new Float32Array(entries * size),
      masks: new Uint8Array(entries * actions),
      memories: new Float32Array(entries * memorySize),
      actions: new Int32Array(entries),
      rewards: new Float32Array(entries),
      outcomes: new Uint8Array(entries),
      newest: Int32Array.from({ length: rows }, (_, row) => row * this.#room),
      weights: this.#weights.nodes,
      greatestWeight: Float64Array.of(1),
    };
  }

  /** Adds what a row now sees, over its oldest entry. */
  see(row: number, observation: Float32Array, mask: Uint8Array, memory: Float32Array): void {
    const { kept } = this;
    const at = (kept.newest[row] = this.#after(kept.newest[row]!));
    kept.observations.set(observation, at * observation.length);
    kept.masks.set(mask, at * mask.length);
    kept.memories.set(memory, at * memory.length);
    kept.outcomes[at] = OUTCOME.NONE;
    this.#weights.set(at, 0);
  }

  /** Completes a row's newest entry. Unless it terminated, `see` must follow before anything is sampled. */
  did(row: number, action: number, reward: number, isTerminated: boolean): void {
    const { kept } = this;
    const at = kept.newest[row]!;
    [kept.actions[at], kept.rewards[at]] = [action, reward];
    kept.outcomes[at] = isTerminated ? OUTCOME.TERMINATED : OUTCOME.WENT_ON;
    this.#weights.set(at, kept.greatestWeight[0]!);
  }

  /** `done` is the share of the training behind it, over which the correction for priority grows to be whole. */
  sample(sequences: number, done: number, rng: Rng): Sample {
    const [{ settings, length }, { outcomes }] = [this, this.kept];
    const beta = settings.type === "prioritized" ? settings.beta + (1 - settings.beta) * done : 0;
    const [entries, counted] = [new Int32Array((length + 1) * sequences), new Float32Array(length * sequences)];
    let most = 0;
    for (let i = 0; i < sequences; i++) {
      let at = (entries[i] = this.#weights.find((i + rng.share()) / sequences));
      let weight = this.#weights.get(at) ** -beta;
      most = Math.max(most, weight);
      for (let step = 0; step < length; step++) {
        // A sequence counts no further than its own episode.
        counted[step * sequences + i] = outcomes[at] === OUTCOME.NONE ? 0 : weight;
        if (outcomes[at] !== OUTCOME.WENT_ON) weight = 0;
        at = entries[(step + 1) * sequences + i] = this.#after(at);
      }
    }
    return { entries, counted: counted.map((weight) => weight / most) };
  }

  reprioritise({ entries }: Sample, errors: Float32Array): void {
    const [{ settings }, { greatestWeight }] = [this, this.kept];
    if (settings.type !== "prioritized") return;
    errors.forEach((error, i) => {
      const weight = (Math.abs(error) + LEAST_ERROR) ** settings.alpha;
      greatestWeight[0] = Math.max(greatestWeight[0]!, weight);
      this.#weights.set(entries[i]!, weight);
    });
  }

  load(saved: Replay["kept"]): void {
    for (const name of Object.keys(this.kept) as (keyof Replay["kept"])[]) this.kept[name].set(saved[name]);
  }

  #after(at: number): number {
    return (at + 1) % this.#room === 0 ? at + 1 - this.#room : at + 1;
  }
}
