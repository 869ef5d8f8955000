// Declares the commands that train and score policies.
import type { Command } from "commander";
import { repeated, withFlags } from "./flags.js";
import type { Declare } from "./stored-commands.js";

const staged = (command: Command): Command =>
  withFlags(command, "params", "lua")
    .option(
      "--learner <name>",
      "a body or kind that learns; repeat for more (default: all that are rewarded)",
      repeated,
    )
    .option("--episode-ticks <n>", "cut episodes off here (default: the world's limit, or else 1000)")
    .option("--threads <n>", "how many Luas share the lanes; it changes no result (default: one a core)");

export function declareLearningCommands(command: Declare): void {
  const train = command(
    "train <world>",
    "train a policy in a world that has a reward",
    () => import("./commands/train.js"),
  )
    .option("--checkpoint <file>", "the file to write (default: a new one in .moonvale/checkpoints)")
    .option("--steps <n>", "how many steps in all (default: the world's, or else 1000000)")
    .option("--seed <n>", "the seed (default: 1)")
    .option("--with <key=value>", "a change to the training, or to brain.KEY; repeat for more", repeated)
    .option("--resume", "go on with the training that wrote the checkpoint")
    .option("--start-from <file>", "begin with the brain and weights of another checkpoint")
    .option("--transfer", "start from it though the world or level differs");
  withFlags(staged(train), "db", "json");

  const score = command(
    "eval <world>",
    "score a checkpoint, beside acting at random and standing still",
    () => import("./commands/eval.js"),
  )
    .option("--checkpoint <file>", "the checkpoint")
    .option("--episodes <n>", "how many episodes (default: 100)")
    .option("--seed <n>", "which unseen layouts (default: 1)")
    .option("--sample", "draw each action by its probability, in place of taking the likeliest")
    .option("--transfer", "score it though the world or level differs from its own");
  withFlags(staged(score), "json");
}
