import type { Readings, Totals } from "./readings.js";
import type { Training } from "../protocol/training-settings.js";

type Adversarial = Extract<Training["curriculum"], { type: "adversarial" }>;

/** Mean rewards that differ by less than this share are taken to be level, and not falling. */
const NOISE = 0.1;

export interface Standing {
  stage: number;
  /** The mean reward of the window before, if that was at this stage. */
  lastReward?: number | undefined;
  mark: Totals;
}

/** Once a window of episodes has ended, moves up a stage if the learner has mastered this one, or down if it is lost. */
export function judge(standing: Standing, readings: Readings, settings: Adversarial, episodeTicks: number): void {
  const ended = (readings.totals["life"]?.count ?? 0) - (standing.mark["life"]?.count ?? 0);
  if (ended < settings.window) return;
  const { life = 0, reward = 0, entropy = 0 } = readings.meansSince(standing.mark);
  const [survival, { stage, lastReward }] = [life / episodeTicks, standing];
  const rise = lastReward === undefined ? undefined : reward - lastReward;
  const isLost = survival < settings.retreat || (rise !== undefined && -rise > NOISE * Math.abs(lastReward!));
  const isMastered = survival > settings.advance && entropy < settings.entropy && rise !== undefined && rise >= 0;
  standing.stage = Math.max(0, Math.min(settings.stages.length - 1, stage + (isLost ? -1 : isMastered ? 1 : 0)));
  standing.lastReward = standing.stage === stage ? reward : undefined;
}
