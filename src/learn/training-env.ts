import type { Scaling } from "./brains/scaling.js";
import type { Chance } from "./rng.js";
import { rowOf } from "./choosing.js";
import { judge, type Standing } from "./curriculum.js";
import type { Environment, Batch } from "./env/index.js";
import { Novelty, type NoveltyState } from "./novelty.js";
import { Readings, type Totals } from "./readings.js";
import type { Training } from "../protocol/training-settings.js";

export interface PracticeState {
  lanes: Uint8Array;
  steps: number;
  episodes: number;
  totals: Totals;
  standing: Standing;
  novelty?: NoveltyState | undefined;
}

/** An environment as a learner meets it: novelty is in its rewards, the curriculum sets its difficulty, and it keeps count. */
export class Practice {
  /** Steps taken by living learners. */
  steps = 0;
  episodes = 0;
  readonly readings = new Readings();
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
    chance: Chance,
  ) {
    const { rows, layout } = environment.spec;
    [this.rows, this.size] = [rows, layout.size];
    this.#novelty = training.novelty ? new Novelty(training.novelty, scaling, chance) : undefined;
  }

  static async begin(
    environment: Environment,
    training: Training,
    scaling: Scaling,
    chance: Chance,
  ): Promise<Practice> {
    const { curriculum } = training;
    if (curriculum.type === "adversarial") environment.setDifficulty(curriculum.stages[0]!);
    return new Practice(environment, training, await environment.reset(), scaling, chance);
  }

  async step(actions: Int32Array): Promise<Batch> {
    const acted = this.seen.active;
    const stepped = (this.seen = await this.environment.step(actions));
    for (const isActive of acted) this.steps += isActive;
    if (this.#novelty) this.#payForNovelty(this.#novelty, stepped, acted);
    for (const { life, reward } of stepped.episodes) {
      this.episodes++;
      this.readings.note("life", life);
      this.readings.note("reward", reward);
      this.#novelty?.ended(life, this.environment.spec.episodeTicks!);
    }
    if (stepped.episodes.length > 0) this.#followCurriculum();
    return stepped;
  }

  async save(): Promise<PracticeState> {
    const [{ steps, episodes }, { totals }, standing] = [this, this.readings, this.#standing];
    return { lanes: await this.environment.save(), steps, episodes, totals, standing, novelty: this.#novelty?.save() };
  }

  async load(state: PracticeState): Promise<void> {
    [this.steps, this.episodes, this.readings.totals, this.#standing] = [
      state.steps,
      state.episodes,
      state.totals,
      state.standing,
    ];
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
      this.readings.note("novelty", bonus);
    });
  }

  #followCurriculum(): void {
    const [{ curriculum }, standing] = [this.training, this.#standing];
    if (curriculum.type === "static") return;
    const { stage } = standing;
    judge(standing, this.readings, curriculum, this.environment.spec.episodeTicks!);
    this.readings.note("difficulty", curriculum.stages[standing.stage]!);
    if (standing.stage !== stage) this.environment.setDifficulty(curriculum.stages[standing.stage]!);
  }
}
