// Proximal policy optimisation, with masks. The policy and the value share one network.
import { nn, numpy as np } from "@jax-js/jax";
import { Actor, type Input, type Network } from "../brains/network.js";
import { scalar, type Tensor, tensor, type Weights } from "../brains/tensors.js";
import { drawn, entropyShare, oddsOf, rowOf } from "../choosing.js";
import { type AlgorithmOf, USUAL_SEQUENCE } from "../../protocol/training-settings.js";
import { add, deviationOf, type RunningStats, statsOf } from "../running-stats.js";
import {
  type Decisions,
  decisionsOf,
  FORBIDDEN,
  type Learner,
  type LearnerParts,
  masksOf,
  weightedMean,
} from "./learner.js";
import { Descent, type DescentState, type Loss, rateAt } from "./descent.js";
import { Rollout } from "./rollout.js";

type Batch = Decisions & {
  input: Input;
  masks: Tensor;
  logOdds: Tensor;
  advantages: Tensor;
  returns: Tensor;
  entropyWeight: Tensor;
};

interface State {
  descent: DescentState;
  memory: Float32Array;
  earned: Float64Array;
  returns: RunningStats;
}

function lossOf(network: Network, { clip, value_weight }: AlgorithmOf<"ppo">): Loss<Batch> {
  return (weights, { input, masks, choices, counted, logOdds: before, advantages, returns, entropyWeight }) => {
    const { scores } = network.forward(weights, input);
    const logOdds = nn.logSoftmax(np.where(masks.greater(0), scores.ref, FORBIDDEN), 1);
    const logRatio = logOdds.ref.mul(choices).sum(1).sub(before);
    const ratio = np.exp(logRatio.ref);
    const gain = np.minimum(ratio.ref.mul(advantages.ref), np.clip(ratio.ref, 1 - clip, 1 + clip).mul(advantages));
    const entropy = np.exp(logOdds.ref).mul(logOdds).sum(1).neg();
    const miss = np.square(network.valuesOf(scores).sub(returns));
    const losses = miss.ref.mul(value_weight).sub(gain).sub(entropy.mul(entropyWeight));
    const metrics = { value_loss: weightedMean(miss, counted), kl: weightedMean(ratio.sub(1).sub(logRatio), counted) };
    return [weightedMean(losses, counted), metrics];
  };
}

export class Ppo implements Learner<State> {
  readonly #descent: Descent<Batch>;
  readonly #actor: Actor;
  readonly #rollout: Rollout;
  /** Each row's discounted reward so far. Rewards are divided by its deviation, so any world's values are near 1. */
  #earned: Float64Array;
  #returns = statsOf();

  constructor(
    readonly parts: LearnerParts,
    readonly settings: AlgorithmOf<"ppo">,
  ) {
    const { network, weights, training, env } = parts;
    this.#descent = new Descent(weights, lossOf(network, settings), training);
    this.#actor = new Actor(network, env.rows);
    this.#rollout = new Rollout(settings.rollout, env.rows, env.size, network);
    this.#earned = new Float64Array(env.rows);
  }

  get weights(): Weights {
    return this.#descent.weights;
  }

  async round(): Promise<void> {
    const [{ training, env }, rollout] = [this.parts, this.#rollout];
    const { steps } = env;
    for (let step = 0; step < rollout.steps; step++) await this.#act(step * rollout.rows);
    const scale = 1 / (deviationOf(this.#returns) || 1);
    rollout.estimateAdvantages(this.#valuesOf(env.seen.observations), scale, training.discount, this.settings.lambda);
    const { entropy_weight: first, final_entropy_weight: last = first } = this.settings;
    this.#learn(rateAt(training, steps), first + ((last - first) * steps) / training.steps);
  }

  save(): State {
    return { descent: this.#descent.save(), memory: this.#actor.memory, earned: this.#earned, returns: this.#returns };
  }

  load(state: State): void {
    this.#descent.load(state.descent);
    [this.#actor.memory, this.#earned, this.#returns] = [state.memory, state.earned, state.returns];
  }

  close(): void {
    this.#descent.close();
  }

  #valuesOf(observations: Float32Array): Float32Array {
    const [{ scores }, { outputs, actions }] = [this.#actor.peek(this.weights, observations), this.parts.network];
    return Float32Array.from({ length: this.#rollout.rows }, (_, row) => scores[row * outputs + actions]!);
  }

  async #act(first: number): Promise<void> {
    const [{ network, env, rng, training }, rollout, actor] = [this.parts, this.#rollout, this.#actor];
    const { observations, masks, active } = env.seen;
    rollout.observations.set(observations, first * env.size);
    rollout.masks.set(masks, first * network.actions);
    rollout.memories.set(actor.memory, first * network.memorySize);
    rollout.active.set(active, first);

    const [scores, odds] = [actor.think(this.weights, observations), new Float64Array(network.actions)];
    for (let row = 0; row < rollout.rows; row++) {
      const [own, mask] = [rowOf(scores, row, network.outputs), rowOf(masks, row, network.actions)];
      const action = (rollout.actions[first + row] = drawn(oddsOf(own, mask, odds), rng));
      rollout.logOdds[first + row] = Math.log(odds[action] ?? 1);
      rollout.values[first + row] = own[network.actions]!;
      if (action >= 0) env.metrics.note("entropy", entropyShare(odds, mask));
    }

    const { rewards, terminated, truncated, finals } = await env.step(
      rollout.actions.slice(first, first + rollout.rows),
    );
    const lastValues = truncated.includes(1) ? this.#valuesOf(finals) : undefined;
    for (let row = 0, at = first; row < rollout.rows; row++, at++) {
      rollout.rewards[at] = rewards[row]!;
      rollout.lastValues[at] = truncated[row] ? lastValues![row]! : 0;
      rollout.ended[at] = rollout.active[at] ? terminated[row]! | truncated[row]! : 1;
      this.#earned[row] = training.discount * this.#earned[row]! + rewards[row]!;
      if (rollout.active[at]) add(this.#returns, this.#earned[row]!);
      if (!rollout.ended[at]) continue;
      this.#earned[row] = 0;
      actor.memoryOf(row).fill(0);
    }
  }

  #learn(rate: number, entropyWeight: number): void {
    const [{ network, env, rng }, rollout] = [this.parts, this.#rollout];
    const { rows, steps } = rollout;
    const length = network.memorySize > 0 ? (this.settings.sequence ?? USUAL_SEQUENCE) : 1;
    const starts = Int32Array.from(
      { length: (steps / length) * rows },
      (_, i) => Math.floor(i / rows) * length * rows + (i % rows),
    );
    const atOnce = Math.min(starts.length, Math.ceil(this.settings.batch / length));
    const advantages = statsOf(rollout.advantages.filter((_, at) => rollout.active[at]));
    for (let epoch = 0; epoch < this.settings.epochs; epoch++) {
      rng.shuffle(starts);
      for (let from = 0; from + atOnce <= starts.length; from += atOnce) {
        const batch = {
          ...this.#batchOf(starts.subarray(from, from + atOnce), length, advantages),
          entropyWeight: scalar(entropyWeight),
        };
        for (const [name, [value]] of Object.entries(this.#descent.step(batch, rate))) env.metrics.note(name, value!);
      }
    }
  }

  #batchOf(starts: Int32Array, length: number, stats: RunningStats): Omit<Batch, "entropyWeight"> {
    const [{ network }, rollout] = [this.parts, this.#rollout];
    const entries = new Int32Array(length * starts.length).map(
      (_, i) => starts[i % starts.length]! + Math.floor(i / starts.length) * rollout.rows,
    );
    const column = (read: (at: number, i: number) => number): Float32Array =>
      new Float32Array(entries).map((_, i) => read(entries[i]!, i));
    const vector = (read: (at: number) => number): Tensor => tensor(column(read), entries.length);
    const carried = column((at, i) => (i < starts.length ? 1 : 1 - rollout.ended[at - rollout.rows]!));
    const deviation = deviationOf(stats) + 1e-8;
    return {
      input: network.inputOf(rollout, entries, starts.length, carried),
      masks: masksOf(network, rollout.masks, entries),
      ...decisionsOf(
        network,
        rollout.actions,
        entries,
        column((at) => rollout.active[at]!),
      ),
      logOdds: vector((at) => rollout.logOdds[at]!),
      advantages: vector((at) => (rollout.advantages[at]! - stats.mean) / deviation),
      returns: vector((at) => rollout.advantages[at]! + rollout.values[at]!),
    };
  }
}
