import { z } from "zod";
import { Params } from "../../models/tape.js";
import type { Layout } from "../../protocol/observations/layout.js";
import type { Inspection } from "../../protocol/world-messages.js";
import { LimitChanges, type Limits } from "../../runtime/limits.js";
import type { RuntimeName } from "../../runtime/runtimes.js";

export const MOST_LANES = 65_536;
const MOST_THREADS = 256;

export interface EnvironmentOptions {
  /** A `.lua` file, a folder with `world.lua`, or the name of a bundled world. */
  world: string;
  level?: string | undefined;
  params?: Record<string, string | number | boolean> | undefined;
  /** How many independent copies of the world are stepped together. 1 by default. */
  lanes?: number | undefined;
  /** 1 by default. */
  seed?: number | undefined;
  /** With "varied", episodes begin as the world's `starts` declares. */
  starts?: "normal" | "varied" | undefined;
  /** The bodies that learn, by name or by kind. By default, all that are rewarded. The rest follow their habits. */
  learners?: string[] | undefined;
  /** Truncates an episode after this many ticks, if the world has not ended it by then. */
  episodeTicks?: number | undefined;
  /** How many Luas share the lanes. It changes no result. By default, as many as the cores and the lanes are worth. */
  threads?: number | undefined;
  runtime?: RuntimeName | (string & {}) | undefined;
  /** For each Lua. The time limit is on one step of all its lanes. */
  limits?: Partial<Limits> | undefined;
  /** Hears what the world prints. */
  print?: ((line: string) => void) | undefined;
}

export const Seed = z.int().min(0);

export const EnvironmentOptions = z.strictObject({
  world: z.string(),
  level: z.string().optional(),
  params: Params.optional(),
  lanes: z.int().min(1).max(MOST_LANES).default(1),
  seed: Seed.default(1),
  starts: z.enum(["normal", "varied"]).default("normal"),
  learners: z.array(z.string()).min(1).optional(),
  episodeTicks: z.int().min(1).optional(),
  threads: z.int().min(1).max(MOST_THREADS).optional(),
  runtime: z.string().default("wasmoon"),
  limits: LimitChanges.optional(),
  print: z.custom<(line: string) => void>((value) => typeof value === "function", "this must be a function").optional(),
});

export interface EnvironmentSpec {
  /** The name that the world gives itself. */
  world: string;
  level: string | undefined;
  lanes: number;
  /** The learners of each lane. Learner `i` of lane `l` has row `l * learners.length + i`. */
  learners: string[];
  /** Lanes times learners. */
  rows: number;
  /** An action's id is its index. */
  actions: string[];
  /** An action that does nothing, if the world has one. -1 does nothing in every world. */
  idle: number | undefined;
  /** The most ticks in an episode, if there is a limit. */
  episodeTicks: number | undefined;
  layout: Layout;
  inspection: Inspection;
}

/** How one learner's episode went. */
export interface Episode {
  lane: number;
  /** An index into `spec.learners`. */
  learner: number;
  /** A run founded with this seed is laid out as the episode was, varied starts and persistent values apart. */
  seed: number;
  /** Its steps, up to and including the last. */
  life: number;
  /** The sum of its rewards. */
  reward: number;
  /** "died", "left", "retired" at the time limit, "ended" along with the episode, or the outcome of `w:finish`. */
  ending: string;
}

/**
 * One entry, observation or mask for each row. Two batches take turns, so a batch stays as it is through the next
 * call of `step`, `reset` or `load`, and is overwritten by the one after.
 */
export interface Batch {
  /** `layout.size` numbers to a row. In a lane that has just ended, they are the first of its next episode. */
  observations: Float32Array;
  /** `actions.length` to a row: 1 for an action that is worth taking. A learner may have none. */
  masks: Uint8Array;
  /** Whether the row's next action counts. A learner that is done while its lane goes on is not, and is all 0. */
  active: Uint8Array;
  /** All that the world pays: extrinsic, shaping, any novelty that it counts itself, and a retirement's bonus. */
  rewards: Float32Array;
  /** What to multiply a trainer's own measure of novelty by. */
  noveltyWeights: Float32Array;
  /** Whether the learner's episode came to an end of its own in this step. */
  terminated: Uint8Array;
  /** Whether the time limit cut it off in this step. */
  truncated: Uint8Array;
  /** The last observation, in rows that are terminated or truncated. Other rows mean nothing. */
  finals: Float32Array;
  /** Likewise the mask that the learner would have had next. */
  finalMasks: Uint8Array;
  /** Those that ended in this step, in the order of their rows. */
  episodes: Episode[];
}

export function newBatch({ rows, layout, actions }: EnvironmentSpec): Batch {
  return {
    observations: new Float32Array(rows * layout.size),
    masks: new Uint8Array(rows * actions.length),
    active: new Uint8Array(rows),
    rewards: new Float32Array(rows),
    noveltyWeights: new Float32Array(rows),
    terminated: new Uint8Array(rows),
    truncated: new Uint8Array(rows),
    finals: new Float32Array(rows * layout.size),
    finalMasks: new Uint8Array(rows * actions.length),
    episodes: [],
  };
}

/** The finals are left, since few rows have one and each is cleared as it is written. */
export function clear(batch: Batch): void {
  const { observations, masks, active, rewards, noveltyWeights, terminated, truncated } = batch;
  for (const array of [observations, masks, active, rewards, noveltyWeights, terminated, truncated]) array.fill(0);
  batch.episodes = [];
}
