import type { Training } from "../protocol/training-settings.js";
import type { Scaling } from "./brains/scaling.js";
import { rowOf } from "./choosing.js";
import type { Batch, Environment } from "./env/index.js";
import { Novelty, type NoveltyState } from "./novelty.js";
import type { Rng } from "./rng.js";

/** Sums of what a training measures as it goes. They never start again, so each reader keeps a mark of its own. */
export type Totals = Record<string, { sum: number; count: number }>;

class Metrics {
  totals: Totals = {};

  note(name: string, value: number): void {
    const total = (this.totals[name] ??= { sum: 0, count: 0 });
    total.sum += value;
    total.count++;
  }

  /** The mean of each metric that was noted since `mark`, which is then brought up to now. */
  meansSince(mark: Totals): Record<string, number> {
    const means: Record<string, number> = {};
    for (const [name, { sum, count }] of Object.entries(this.totals)) {
      const before = mark[name] ?? { sum: 0, count: 0 };
      if (count > before.count) means[name] = (sum - before.sum) / (count - before.count);
      mark[name] = { sum, count };
    }
    return means;
  }
}

type Adversarial = Extract<Training["curriculum"], { type: "adversarial" }>;

/** Mean rewards that differ by less than this share are taken to be level, and not falling. */
const NOISE = 0.1;

interface Standing {
  stage: number;
  /** The mean reward of the window before, if that was at this stage. */
  lastReward?: number | undefined;
  mark: Totals;
}

/** Once a window of episodes has ended, moves up a stage if the learner has mastered this one, or down if it is lost. */
function judge(standing: Standing, metrics: Metrics, settings: Adversarial, episodeTicks: number): void {
  const ended = (metrics.totals["life"]?.count ?? 0) - (standing.mark["life"]?.count ?? 0);
  if (ended < settings.window) return;
  const { life = 0, reward = 0, entropy = 0 } = metrics.meansSince(standing.mark);
  const [survival, { stage, lastReward }] = [life / episodeTicks, standing];
  const rise = lastReward === undefined ? undefined : reward - lastReward;
  const isLost = survival < settings.retreat || (rise !== undefined && -rise > NOISE * Math.abs(lastReward!));
  const isMastered = survival > settings.advance && entropy < settings.entropy && rise !== undefined && rise >= 0;
  standing.stage = Math.max(0, Math.min(settings.stages.length - 1, stage + (isLost ? -1 : isMastered ? 1 : 0)));
  standing.lastReward = standing.stage === stage ? reward : undefined;
}

export interface TrainingEnvState {
  lanes: Uint8Array;
  steps: number;
  episodes: number;
  totals: Totals;
  standing: Standing;
  novelty?: NoveltyState | undefined;
}

/** An environment as a learner meets it: novelty is in its rewards, the curriculum sets its difficulty, and it keeps count. */
export class TrainingEnv {
  /** Steps taken by living learners. */
  steps = 0;
  episodes = 0;
  readonly metrics = new Metrics();
  readonly rows: number;
  /** How many numbers an observation has. */
  readonly size: number;
  readonly #novelty: Novelty | undefined;
  #standing: Standing = { stage: 0, mark: {} };

  private constructor(
    readonly environment: Environment,
    readonly training: Training,
    public seen: Batch,
    scaling: Scaling,
    rng: Rng,
  ) {
    const { rows, layout } = environment.spec;
    [this.rows, this.size] = [rows, layout.size];
    this.#novelty = training.novelty ? new Novelty(training.novelty, scaling, rng) : undefined;
  }

  static async begin(environment: Environment, training: Training, scaling: Scaling, rng: Rng): Promise<TrainingEnv> {
    const { curriculum } = training;
    if (curriculum.type === "adversarial") environment.setDifficulty(curriculum.stages[0]!);
    return new TrainingEnv(environment, training, await environment.reset(), scaling, rng);
  }

  async step(actions: Int32Array): Promise<Batch> {
    const acted = this.seen.active;
    const stepped = (this.seen = await this.environment.step(actions));
    for (const isActive of acted) this.steps += isActive;
    if (this.#novelty) this.#payForNovelty(this.#novelty, stepped, acted);
    for (const { life, reward } of stepped.episodes) {
      this.episodes++;
      this.metrics.note("life", life);
      this.metrics.note("reward", reward);
      this.#novelty?.ended(life, this.environment.spec.episodeTicks!);
    }
    if (stepped.episodes.length > 0) this.#followCurriculum();
    return stepped;
  }

  async save(): Promise<TrainingEnvState> {
    const [{ steps, episodes }, { totals }, standing] = [this, this.metrics, this.#standing];
    return { lanes: await this.environment.save(), steps, episodes, totals, standing, novelty: this.#novelty?.save() };
  }

  async load(state: TrainingEnvState): Promise<void> {
    this.steps = state.steps;
    this.episodes = state.episodes;
    this.metrics.totals = state.totals;
    this.#standing = state.standing;
    if (state.novelty) this.#novelty?.load(state.novelty);
    this.seen = await this.environment.load(state.lanes);
  }

  close(): void {
    this.#novelty?.close();
  }

  #payForNovelty(novelty: Novelty, stepped: Batch, acted: Uint8Array): void {
    const { rewards, noveltyWeights, terminated, truncated, finals } = stepped;
    const reached = stepped.observations.slice();
    acted.forEach(
      (_, row) => (terminated[row] || truncated[row]) && reached.set(rowOf(finals, row, this.size), row * this.size),
    );
    novelty.of(reached, acted).forEach((bonus, row) => {
      if (!acted[row]) return;
      rewards[row]! += noveltyWeights[row]! * bonus;
      this.metrics.note("novelty", bonus);
    });
  }

  #followCurriculum(): void {
    const [{ curriculum }, standing] = [this.training, this.#standing];
    if (curriculum.type === "static") return;
    const { stage } = standing;
    judge(standing, this.metrics, curriculum, this.environment.spec.episodeTicks!);
    this.metrics.note("difficulty", curriculum.stages[standing.stage]!);
    if (standing.stage !== stage) this.environment.setDifficulty(curriculum.stages[standing.stage]!);
  }
}
