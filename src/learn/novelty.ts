// Random network distillation: a predictor learns to copy a frozen random network, and errs most on what is new.
import { jit, numpy as np } from "@jax-js/jax";
import { Descent, type DescentState } from "./algorithms/descent.js";
import { type Blueprint, dense, initialWeights, stack } from "./brains/layers.js";
import type { Scaling } from "./brains/scaling.js";
import { flatSenses, type Senses } from "./brains/senses.js";
import { numbersOf, release, shared, type Tensor, tensor, type Weights } from "./brains/tensors.js";
import type { Rng } from "./rng.js";
import { rowOf } from "./choosing.js";
import { type Novelty as Settings, Training } from "../protocol/training-settings.js";
import { add, deviationOf, type RunningStats, statsOf } from "./running-stats.js";

interface Kept {
  /** Observations that the predictor has yet to learn from, and what the frozen network made of them. */
  waiting: { count: number; observations: Float32Array; features: Float32Array };
  errors: RunningStats;
  /** Falls from 1 as lives grow long and alike. */
  weight: number;
  lives: number[];
}

export interface NoveltyState extends Kept {
  descent: DescentState;
}

const errorsOf = (predicted: Tensor, features: Tensor): Tensor => np.square(predicted.sub(features)).mean(1);

export class Novelty {
  readonly #senses: Senses;
  readonly #frozen: Weights;
  readonly #descent: Descent<{ observations: Tensor; features: Tensor }>;
  readonly #measure;
  #kept: Kept;

  /** The frozen network is drawn from `rng`, so a resumed training draws the same one. */
  constructor(
    readonly settings: Settings,
    readonly scaling: Scaling,
    rng: Rng,
  ) {
    const [blueprint, { layers, features, batch, rate }]: [Blueprint, Settings] = [{}, settings];
    this.#senses = flatSenses(scaling);
    const hidden = stack(blueprint, "layers", this.#senses.width, { layers, activation: "relu" });
    const head = dense(blueprint, "head", hidden.width, features, 1);
    const featuresOf = (weights: Weights, input: Tensor): Tensor => head.apply(weights, hidden.apply(weights, input));
    this.#frozen = initialWeights(blueprint, rng);
    this.#descent = new Descent(
      initialWeights(blueprint, rng),
      (weights, seen) => [errorsOf(featuresOf(weights, seen.observations), seen.features).mean(), {}],
      Training.parse({ optimizer: { rate } }),
    );
    this.#measure = jit((frozen: Weights, predictor: Weights, observations: Tensor) => {
      const target = featuresOf(frozen, observations.ref);
      return [errorsOf(featuresOf(predictor, observations), target.ref), target];
    });
    const waiting = {
      count: 0,
      observations: new Float32Array(batch * scaling.mean.length),
      features: new Float32Array(batch * features),
    };
    this.#kept = { waiting, errors: statsOf(), weight: 1, lives: [] };
  }

  /** How new each row of `observations` is, in deviations. Those that `isLived` are then learned from. */
  of(observations: Float32Array, isLived: Uint8Array): Float32Array {
    const size = this.scaling.mean.length;
    const { features: width } = this.settings;
    const { errors: stats, weight } = this.#kept;
    const packed = this.#senses.pack(
      observations,
      new Int32Array(isLived.length).map((_, row) => row),
    );
    const [errors, features] = this.#measure(shared(this.#frozen), shared(this.#descent.weights), packed).map(
      numbersOf,
    );
    isLived.forEach((lived, row) => {
      if (!lived) return;
      add(stats, errors![row]!);
      this.#learn(rowOf(observations, row, size), rowOf(features!, row, width));
    });
    const deviation = deviationOf(stats);
    return errors!.map((error) => (deviation > 0 ? (weight * error) / deviation : 0));
  }

  ended(life: number, episodeTicks: number): void {
    const [{ window, variance, life_share, decay, least }, kept] = [this.settings.anneal, this.#kept];
    kept.lives = [...kept.lives, life].slice(-window);
    const lives = statsOf(kept.lives);
    const isSteady = lives.count === window && deviationOf(lives) ** 2 < variance;
    if (isSteady && lives.mean > life_share * episodeTicks) kept.weight = Math.max(least, kept.weight * decay);
  }

  save(): NoveltyState {
    return { ...this.#kept, descent: this.#descent.save() };
  }

  load({ descent, ...kept }: NoveltyState): void {
    this.#descent.load(descent);
    this.#kept = kept;
  }

  close(): void {
    release(this.#frozen);
    this.#descent.close();
    this.#measure.dispose();
  }

  #learn(observation: Float32Array, features: Float32Array): void {
    const [{ waiting }, { batch, rate }] = [this.#kept, this.settings];
    waiting.observations.set(observation, waiting.count * observation.length);
    waiting.features.set(features, waiting.count * features.length);
    if (++waiting.count < batch) return;
    waiting.count = 0;
    const observations = this.#senses.pack(
      waiting.observations,
      new Int32Array(batch).map((_, row) => row),
    );
    this.#descent.step({ observations, features: tensor(waiting.features, batch, features.length) }, rate);
  }
}
