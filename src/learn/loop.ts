// One training under way: its rounds, and the reports, evaluations and checkpoints that fall due between them.
import type { Db } from "../store/database/db.js";
import { noteTraining, startHeartbeat, type TrainingRecord } from "../store/trainings.js";
import { diverged, rateAt } from "./algorithms/descent.js";
import type { Learner, LearnerParts } from "./algorithms/learner.js";
import { playingBy } from "./brains/network.js";
import { scoreOf } from "./episodes.js";
import { stored } from "./brains/tensors.js";
import { type Manifest, writeCheckpoint } from "./checkpoints/checkpoint.js";
import { keepEarlier, resumeFileOf } from "./checkpoints/files.js";
import type { TrainingEnvState, Totals } from "./training-env.js";
import { MOST_SEED, type WorldOptions } from "./world-options.js";

const REPORTS = 100;
const USUAL_EVALUATIONS = 10;
const MOST_EVALUATING_SHARE = 0.25;
const USUAL_CHECKPOINTS = 10;
/** No `evaluate` has this seed, so watching a training tunes nothing to the layouts that it will be scored on. */
const WATCHED_SEED = MOST_SEED + 1;

export interface Progress {
  steps: number;
  totalSteps: number;
  episodes: number;
  /** Since this call to `train` began. */
  seconds: number;
  /** The newest point of each curve: means since the report before. */
  curves: Record<string, number>;
}

/** Its keys are stored in the file that a training resumes from. */
export interface TrainingLoopState {
  id: string;
  startedAt: string;
  chance: readonly number[];
  practice: TrainingEnvState;
  learner: unknown;
  reported: Totals;
}

export interface TrainingLoopOptions {
  manifest: Omit<Manifest, "steps">;
  worldOptions: WorldOptions;
  record: Omit<TrainingRecord, "status" | "steps">;
  db: Db | undefined;
  onProgress: ((progress: Progress) => void) | undefined;
}

export class TrainingLoop {
  readonly #startedMs = performance.now();
  #reported: Totals = {};
  #lastReport = { steps: 0, ms: this.#startedMs };

  constructor(
    readonly parts: LearnerParts,
    readonly learner: Learner,
    readonly options: TrainingLoopOptions,
  ) {}

  get seconds(): number {
    return (performance.now() - this.#startedMs) / 1000;
  }

  async load(state: TrainingLoopState): Promise<void> {
    await this.parts.env.load(state.practice);
    this.learner.load(state.learner);
    this.parts.rng.state = state.chance;
    this.#reported = state.reported;
    this.#lastReport.steps = state.practice.steps;
  }

  /** Goes on to the last step, or until `shouldStop`. Gives the digest of the checkpoint that it ends with. */
  async run(shouldStop: () => boolean): Promise<string> {
    const { env, training } = this.parts;
    const { steps: total, evaluation, checkpoints } = training;
    const { learners, episodeTicks } = env.environment.spec;
    const affordable = (evaluation.episodes * learners.length * episodeTicks!) / MOST_EVALUATING_SHARE;
    const evaluationSteps = evaluation.every_steps ?? Math.max(total / USUAL_EVALUATIONS, affordable);
    const { db, record } = this.options;
    await this.#note("open");
    const stopHeartbeat = db && startHeartbeat(db, record.id);
    try {
      while (env.steps < total && !shouldStop()) {
        const before = env.steps;
        await this.learner.round();
        const passed = (every: number): boolean => Math.floor(env.steps / every) > Math.floor(before / every);
        const evaluates = env.steps >= total || passed(evaluationSteps);
        if (evaluates || passed(total / REPORTS)) await this.#report(evaluates);
        if (env.steps < total && passed(checkpoints.every_steps ?? total / USUAL_CHECKPOINTS))
          await this.#save(checkpoints.keep);
      }
      const digest = await this.#save(0);
      await this.#note(env.steps < total ? "stopped" : "ended");
      return digest;
    } catch (error) {
      await this.#note("failed").catch(() => {});
      throw error;
    } finally {
      stopHeartbeat?.();
    }
  }

  async #note(status: TrainingRecord["status"], curves?: Record<string, number>): Promise<void> {
    const { db, record } = this.options;
    if (db) await noteTraining(db, { ...record, status, steps: this.parts.env.steps }, curves);
  }

  async #report(evaluates: boolean): Promise<void> {
    const [{ env, training, network }, { worldOptions, onProgress }] = [this.parts, this.options];
    const { steps, episodes, metrics } = env;
    const speed = (1000 * (steps - this.#lastReport.steps)) / (performance.now() - this.#lastReport.ms);
    const score =
      evaluates &&
      (await scoreOf(
        playingBy(network, this.learner.weights),
        worldOptions,
        training.evaluation.episodes,
        WATCHED_SEED,
      ));
    const curves = {
      ...metrics.meansSince(this.#reported),
      ...(score && { eval_life: score.life, eval_reward: score.reward }),
      rate: rateAt(training, steps),
      steps_per_second: speed,
    };
    await this.#note("open", curves);
    onProgress?.({ steps, totalSteps: training.steps, episodes, seconds: this.seconds, curves });
    this.#lastReport = { steps, ms: performance.now() };
  }

  async #save(keep: number): Promise<string> {
    const [{ env, rng, network }, { id, startedAt, checkpoint: path }] = [this.parts, this.options.record];
    const policy = {
      manifest: { ...this.options.manifest, steps: env.steps },
      weights: stored(this.learner.weights),
      scaling: network.scaling,
    };
    if (!Object.values(policy.weights).every(({ data }) => data.every(Number.isFinite))) throw diverged();
    const state: TrainingLoopState = {
      id,
      startedAt,
      chance: rng.state,
      practice: await env.save(),
      learner: this.learner.save(),
      reported: this.#reported,
    };
    writeCheckpoint(resumeFileOf(path), policy, state);
    if (keep > 0) keepEarlier(path, policy, keep);
    return writeCheckpoint(path, policy);
  }
}
