// Deep Q-learning with a target network, double or plain. The next action is chosen among those that its mask allows.
import { jit, numpy as np, random } from "@jax-js/jax";
import { Actor, type Input, type Network } from "../brains/network.js";
import {
  loaded,
  numbersOf,
  release,
  shared,
  stored,
  type StoredWeights,
  type Tensor,
  tensor,
  type Weights,
} from "../brains/tensors.js";
import { allowedBy, best, drawn, entropyShare, rowOf } from "../choosing.js";
import type { AlgorithmOf } from "../../protocol/training-settings.js";
import { type Decisions, decisionsOf, type Learner, type LearnerParts, weightedMean } from "./learner.js";
import { Descent, type DescentState, type Loss, rateAt } from "./descent.js";
import { OUTCOME, Replay, type Sample } from "./replay.js";

type Settings = AlgorithmOf<"dqn">;
type Batch = Decisions & { input: Input; targets: Tensor };

interface State {
  descent: DescentState;
  target: StoredWeights;
  memory: Float32Array;
  replay: Replay["kept"];
}

function penalty(errors: Tensor, loss: Settings["loss"]): Tensor {
  if (loss.type === "mse") return np.square(errors);
  const knee = loss.type === "huber" ? loss.delta : loss.beta;
  const within = np.clip(errors.ref, -knee, knee);
  const huber = within.ref.mul(errors.sub(within.mul(0.5)));
  return loss.type === "huber" ? huber : huber.div(knee);
}

function lossOf(network: Network, { loss }: Settings): Loss<Batch> {
  return (weights, { input, choices, counted, targets }) => {
    const errors = network.forward(weights, input).scores.mul(choices).sum(1).sub(targets);
    return [weightedMean(penalty(errors.ref, loss), counted), { errors }];
  };
}

export class Dqn implements Learner<State> {
  readonly #descent: Descent<Batch>;
  readonly #actor: Actor;
  readonly #replay: Replay;
  readonly #scoresOf;
  #target: Weights;

  constructor(
    readonly parts: LearnerParts,
    readonly settings: Settings,
  ) {
    const { network, weights, training, env } = parts;
    this.#descent = new Descent(weights, lossOf(network, settings), training);
    this.#actor = new Actor(network, env.rows);
    this.#replay = new Replay(settings.replay, env.rows, env.size, network);
    this.#scoresOf = jit((judges: Weights[], input: Input) =>
      judges.map((each) => network.forward(each, input).scores),
    );
    this.#target = shared(weights);
    for (let row = 0; row < env.rows; row++) this.#see(row, env.seen.observations, env.seen.masks);
  }

  get weights(): Weights {
    return this.#descent.weights;
  }

  async round(): Promise<void> {
    const { update_every, target_every, replay } = this.settings;
    for (let step = 0; step < update_every; step++) await this.#act();
    if (this.parts.env.steps < replay.min_size) return;
    this.#learn();
    if (this.#descent.updates % target_every! > 0) return;
    release(this.#target);
    this.#target = shared(this.weights);
  }

  save(): State {
    return {
      descent: this.#descent.save(),
      target: stored(this.#target),
      memory: this.#actor.memory,
      replay: this.#replay.kept,
    };
  }

  load(state: State): void {
    release(this.#target);
    this.#descent.load(state.descent);
    this.#replay.load(state.replay);
    [this.#target, this.#actor.memory] = [loaded(state.target), state.memory];
  }

  close(): void {
    release(this.#target);
    this.#descent.close();
    this.#scoresOf.dispose();
  }

  #see(row: number, observations: Float32Array, masks: Uint8Array): void {
    const { network, env } = this.parts;
    this.#replay.see(
      row,
      rowOf(observations, row, env.size),
      rowOf(masks, row, network.actions),
      this.#actor.memoryOf(row),
    );
  }

  async #act(): Promise<void> {
    const [{ network, env, rng }, { start, least, decay }] = [this.parts, this.settings.epsilon];
    const epsilon = Math.max(least, start * decay ** Math.floor(env.episodes / env.rows));
    const { observations, masks, active } = env.seen;
    const [scores, odds] = [this.#actor.think(this.weights, observations), new Float64Array(network.actions)];
    env.metrics.note("epsilon", epsilon);
    const actions = new Int32Array(env.rows).map((_, row) => {
      const mask = rowOf(masks, row, network.actions);
      const [greedy, even] = [best(rowOf(scores, row, network.outputs), mask), epsilon / allowedBy(mask)];
      if (greedy < 0) return greedy;
      mask.forEach((isAllowed, action) => (odds[action] = isAllowed * even + (action === greedy ? 1 - epsilon : 0)));
      env.metrics.note("entropy", entropyShare(odds, mask));
      return drawn(odds, rng);
    });

    const next = await env.step(actions);
    for (let row = 0; row < env.rows; row++) {
      if (active[row]) this.#replay.did(row, actions[row]!, next.rewards[row]!, next.terminated[row] === 1);
      if (next.truncated[row]) this.#see(row, next.finals, next.finalMasks);
      if (!active[row] || next.terminated[row] || next.truncated[row]) this.#actor.memoryOf(row).fill(0);
      if (next.active[row]) this.#see(row, next.observations, next.masks);
    }
  }

  #learn(): void {
    const [{ network, env, rng, training }, replay] = [this.parts, this.#replay];
    const sequences = Math.ceil(this.settings.batch / replay.length);
    const sample = replay.sample(sequences, Math.min(1, env.steps / training.steps), rng);
    const taken = sample.entries.subarray(0, -sequences);
    const input = network.inputOf(replay.kept, taken, sequences);
    if (network.brain.dropout > 0) input["key"] = random.key(rng.below(2 ** 31));
    const decisions = decisionsOf(network, replay.kept.actions, taken, sample.counted);
    const batch = { input, ...decisions, targets: tensor(this.#targetsOf(sample, sequences), taken.length) };
    const { loss, errors } = this.#descent.step(batch, rateAt(training, env.steps));
    env.metrics.note("loss", loss![0]!);
    replay.reprioritise(sample, errors!);
  }

  #targetsOf({ entries, counted }: Sample, sequences: number): Float32Array {
    const [{ network, training }, { kept }] = [this.parts, this.#replay];
    const following = entries.subarray(sequences);
    const judges = [this.#target, ...(this.settings.double ? [this.weights] : [])].map(shared);
    const [valued, preferred = valued] = this.#scoresOf(judges, network.inputOf(kept, following, sequences)).map(
      numbersOf,
    );
    return counted.map((_, i) => {
      const action = best(rowOf(preferred!, i, network.outputs), rowOf(kept.masks, following[i]!, network.actions));
      const future = valued![i * network.outputs + (action < 0 ? network.actions : action)]!;
      return (
        kept.rewards[entries[i]!]! + (kept.outcomes[entries[i]!] === OUTCOME.WENT_ON ? training.discount * future : 0)
      );
    });
  }
}
