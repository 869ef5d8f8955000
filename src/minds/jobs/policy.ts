import { z } from "zod";
import type { Layout } from "../../protocol/observations/layout.js";
import type { Inspection, WorldDescription } from "../../protocol/world-messages.js";

export interface PolicyRequest {
  observation: number[];
  mask: boolean[];
  /** What it gave for this body the tick before; empty the first time. */
  memory: number[];
}

/** Where a policy is being asked, so that it can refuse a world that it was not trained in. */
export interface PolicySetting {
  world: WorldDescription;
  layout: Layout;
  inspect(): Promise<Inspection>;
}

/** How a policy weighed the actions that its mask allowed. */
export const PolicyScores = z.object({
  checkpoint: z.string(),
  digest: z.string(),
  /** DQN gives each action's value, and PPO its probability. */
  measure: z.enum(["value", "probability"]),
  scores: z.array(z.object({ action: z.string(), score: z.number() })),
});
export type PolicyScores = z.infer<typeof PolicyScores>;

export const Choice = PolicyScores.extend({
  /** An index into the world's actions, or -1 if the mask allows none. */
  action: z.int(),
  memory: z.array(z.number()),
});
export type Choice = z.infer<typeof Choice>;

/** A mind that is given numbers, not words, and is asked at every tick while the world waits. `moonvale/learn` makes one. */
export interface Policy {
  readonly digest: string;
  decide(request: PolicyRequest, setting: PolicySetting): Promise<Choice>;
}

export const isPolicy = (mind: unknown): mind is Policy =>
  typeof (mind as Partial<Policy> | null)?.decide === "function";
