import { readFileSync } from "node:fs";
import { join } from "node:path";
import { train, type Trained, type TrainOptions } from "../../dist/learn/index.js";
import { ROOT, scratch } from "./scratch.js";

export const lesson = (name: "meadow" | "fork" | "corridor"): string => join(ROOT, "test", "lessons", `${name}.lua`);

/** A copy of the meadow with some pieces of its text replaced. */
export function meadowWith(text: string, replacement: string, ...more: [string, string][]): string {
  const source = [[text, replacement] as const, ...more].reduce(
    (edited, [from, to]) => {
      if (!edited.includes(from)) throw new Error(`the meadow has no "${from}"`);
      return edited.replace(from, to);
    },
    readFileSync(lesson("meadow"), "utf8"),
  );
  return join(scratch({ "world.lua": source }), "world.lua");
}

export const PPO = { type: "ppo", rollout: 16, batch: 128, epochs: 4 };
export const RECURRENT = { type: "recurrent", embedding: 16, memory: 16, layers: [] };

export const dqn = (replay: object = {}, more: object = {}) => ({
  type: "dqn",
  batch: 64,
  update_every: 1,
  target_every: 25,
  epsilon: { decay: 0.9, least: 0.1 },
  replay: { size: 5000, min_size: 200, ...replay },
  ...more,
});

/** Trains in the meadow, for one round of PPO unless told otherwise, into a scratch folder. */
export function trained(options: Partial<TrainOptions> = {}): Promise<Trained> {
  const checkpoint = join(scratch(), "trained.safetensors");
  return train({ world: lesson("meadow"), checkpoint, steps: 256, training: { algorithm: PPO }, ...options });
}
