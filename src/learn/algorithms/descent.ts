// Gradient descent: one compiled step that finds the gradient of a loss, limits its length and moves the weights.
import { jit, numpy as np, valueAndGrad } from "@jax-js/jax";
import { MoonvaleError } from "../../errors.js";
import {
  loaded,
  mapped,
  numbersOf,
  release,
  scalar,
  stored,
  type StoredWeights,
  type Tensor,
  type Weights,
} from "../brains/tensors.js";
import type { Optimizer, Training } from "../../protocol/training-settings.js";

/** Gives the loss, and whatever else the caller wants to read. */
export type Loss<Batch> = (weights: Weights, batch: Batch) => [Tensor, Weights];

export interface DescentState {
  weights: StoredWeights;
  moments: StoredWeights[];
  updates: number;
}

/** Gives the way to move a weight, and its new moments. `boosts` make up for moments that began at 0. */
type Rule = (weight: Tensor, gradient: Tensor, moments: Tensor[], boosts: Tensor[]) => [Tensor, Tensor[]];

const blend = (old: Tensor, latest: Tensor, kept: number): Tensor => old.mul(kept).add(latest.mul(1 - kept));

function ruleOf(optimizer: Optimizer): Rule {
  if (optimizer.type === "sgd") {
    return (_, gradient, [velocity]) => {
      const next = velocity!.mul(optimizer.momentum).add(gradient);
      return [next.ref, [next]];
    };
  }
  if (optimizer.type === "rmsprop") {
    return (_, gradient, [squares]) => {
      const next = blend(squares!, np.square(gradient.ref), optimizer.decay);
      return [gradient.div(np.sqrt(next.ref).add(optimizer.epsilon)), [next]];
    };
  }
  const { beta1, beta2, epsilon } = optimizer;
  return (weight, gradient, [means, squares], [meanBoost, squareBoost]) => {
    const [mean, square] = [blend(means!, gradient.ref, beta1), blend(squares!, np.square(gradient), beta2)];
    const way = mean.ref.mul(meanBoost!.ref).div(np.sqrt(square.ref.mul(squareBoost!.ref)).add(epsilon));
    return [optimizer.type === "adamw" ? way.add(weight.ref.mul(optimizer.weight_decay)) : way, [mean, square]];
  };
}

/** The learning rate once `steps` of the training have been taken. */
export function rateAt(
  { optimizer, schedule, steps: total }: Pick<Training, "optimizer" | "schedule" | "steps">,
  steps: number,
): number {
  const done = Math.min(1, steps / total);
  switch (schedule.type) {
    case "constant":
      return optimizer.rate;
    case "step_decay":
      return optimizer.rate * schedule.factor ** Math.floor(steps / schedule.every_steps);
    case "cosine":
      return optimizer.rate * (schedule.to + ((1 - schedule.to) * (1 + Math.cos(Math.PI * done))) / 2);
    case "exponential":
      return optimizer.rate * schedule.to ** done;
  }
}

export const diverged = (): MoonvaleError =>
  new MoonvaleError(
    "the training has diverged: its numbers have grown past all bounds. Lower the optimizer's rate, or the size of the rewards",
  );

export class Descent<Batch extends Record<string, Tensor | Weights>> {
  updates = 0;
  #moments: Weights[];
  readonly #betas: number[];
  readonly #step;

  constructor(
    public weights: Weights,
    loss: Loss<Batch>,
    { optimizer, max_gradient_norm }: Pick<Training, "optimizer" | "max_gradient_norm">,
  ) {
    const rule = ruleOf(optimizer);
    this.#betas = "beta1" in optimizer ? [optimizer.beta1, optimizer.beta2] : [];
    this.#moments = Array.from({ length: "beta1" in optimizer ? 2 : 1 }, () =>
      mapped(weights, ({ shape }) => np.zeros(shape)),
    );
    this.#step = jit((old: Weights, moments: Weights[], batch: Weights, rate: Tensor, boosts: Tensor[]) => {
      const lossOf = (of: Weights): [Tensor, Weights] => loss(of, batch as Batch);
      const [[value, metrics], gradients] = valueAndGrad(lossOf, { hasAux: true })(mapped(old, (weight) => weight.ref));
      const squares = Object.values(gradients).map((gradient) => np.square(gradient.ref).sum());
      const shrink = np.minimum(1, np.divide(max_gradient_norm, np.sqrt(squares.reduce((a, b) => a.add(b))).add(1e-6)));
      const moved = mapped(old, (weight, name) => {
        const own = moments.map((moment) => moment[name]!);
        const [way, next] = rule(weight, gradients[name]!.mul(shrink.ref), own, boosts);
        return { weight: weight.sub(way.mul(rate.ref)), moments: next };
      });
      return {
        weights: mapped(moved, ({ weight }) => weight),
        moments: moments.map((_, i) => mapped(moved, (each) => each.moments[i]!)),
        metrics: { ...metrics, loss: value },
      };
    });
  }

  /** Moves the weights once, and gives the loss with the other metrics. */
  step(batch: Batch, rate: number): Record<string, Float32Array> {
    this.updates++;
    // Inside the compiled step, jax-js would work out each power again for every weight.
    const boosts = this.#betas.map((beta) => scalar(1 / (1 - beta ** this.updates)));
    const result = this.#step(this.weights, this.#moments, batch as Weights, scalar(rate), boosts);
    [this.weights, this.#moments] = [result.weights, result.moments];
    const metrics = mapped(result.metrics, numbersOf);
    if (Number.isFinite(metrics["loss"]![0])) return metrics;
    throw diverged();
  }

  save(): DescentState {
    return { weights: stored(this.weights), moments: this.#moments.map(stored), updates: this.updates };
  }

  load({ weights, moments, updates }: DescentState): void {
    [this.weights, ...this.#moments].forEach(release);
    [this.weights, this.#moments, this.updates] = [loaded(weights), moments.map(loaded), updates];
  }

  close(): void {
    [this.weights, ...this.#moments].forEach(release);
    this.#step.dispose();
  }
}
