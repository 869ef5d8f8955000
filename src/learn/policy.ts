import { z } from "zod";
import type { WorldDescription } from "../protocol/world-messages.js";
import type { Policy, PolicySetting } from "../minds/mind.js";
import { parseArgument } from "../parse.js";
import { Actor, Network } from "./brains/network.js";
import { scalingOf } from "./brains/scaling.js";
import { loaded } from "./brains/tensors.js";
import { readCheckpoint } from "./checkpoints/checkpoint.js";
import { checkFit } from "./checkpoints/fit.js";
import { best, oddsOf } from "./choosing.js";

const Options = z.strictObject({
  /** Whether to use it though the world or level differs from its own. */
  transfer: z.boolean().optional(),
});

/**
 * A checkpoint as a mind. It takes the best action that the mask allows, and serves any number of bodies and runs.
 * @example
 * const host = await createHost({ minds: { trained: policy("agent.safetensors") } });
 * await (await host.found("survival")).cast("Agent1", { mind: "trained" });
 */
export function policy(file: string, options: z.input<typeof Options> = {}): Policy {
  const { transfer } = parseArgument(Options, options, "policy");
  const checkpoint = readCheckpoint(parseArgument(z.string(), file, "policy"));
  const [{ manifest, digest }, weights] = [checkpoint, loaded(checkpoint.weights)];
  const measure = manifest.training.algorithm.type === "ppo" ? "probability" : "value";
  const actors = new WeakMap<WorldDescription, Actor>();

  async function actorIn(setting: PolicySetting): Promise<Actor> {
    const contract = { layout: setting.layout, actions: setting.world.actions.map(({ name }) => name) };
    checkFit(checkpoint, { ...contract, inspection: await setting.inspect() }, transfer ? "transfer" : "serve");
    const actor = new Actor(new Network(manifest.brain, contract, scalingOf(checkpoint, contract.layout)), 1);
    actors.set(setting.world, actor);
    return actor;
  }

  return {
    digest,
    async decide(request, setting) {
      const actor = actors.get(setting.world) ?? (await actorIn(setting));
      const mask = Uint8Array.from(request.mask, Number);
      actor.memory.fill(0).set(request.memory);
      const values = actor.think(weights, Float32Array.from(request.observation));
      const shown = measure === "value" ? values : oddsOf(values, mask, new Float64Array(mask.length));
      const scores = manifest.actions.flatMap((action, i) =>
        mask[i] ? [{ action, score: Number(shown[i]!.toPrecision(4)) }] : [],
      );
      return {
        checkpoint: checkpoint.file,
        digest,
        measure,
        scores,
        action: best(values, mask),
        memory: [...actor.memory],
      };
    },
  };
}
