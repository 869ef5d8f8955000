import { z } from "zod";
import { parsedJson } from "../../json.js";
import type { Verb } from "../../protocol/world-messages.js";
import { LONGEST_IN_PLAN, longTextTokens, planSchema, textLimits } from "../answer-schemas.js";
import { ask, recall, type Request, type Result, unreadable } from "./job.js";
import { isAddressed } from "./line.js";

// Only as much as can be handed to the seam, which judges the rest.
const flat = z.union([z.string(), z.number(), z.boolean(), z.null()]);
export const Steps = z.array(z.record(z.string(), z.union([flat, z.record(z.string(), flat)])));
const Plan = z.object({ steps: Steps });

/** The verbs that a plan could hold without passing the horizon. Words to someone are the hero model's work. */
export function plannable({ reading, world, thought }: Pick<Request, "reading" | "world" | "thought">): Verb[] {
  return reading.menu.filter(
    (verb) => verb.ticks <= world.seam.horizon_ticks && (thought.plan_speech || !isAddressed(verb)),
  );
}

export async function plan(request: Request): Promise<Result> {
  const { reading, world, thought } = request;
  const menu = plannable(request);
  const longest = Math.max(...menu.map((verb) => verb.ticks));
  const steps = Math.min(thought.plan_steps, world.seam.max_steps, Math.floor(world.seam.horizon_ticks / longest));
  const limits = textLimits(request, LONGEST_IN_PLAN);
  const asked = await ask(request, {
    role: request.models.small,
    textTokens: steps * longTextTokens(menu, limits),
    template: "plan",
    // The same question each time, so that its vector is made once.
    recalled: await recall(request, `What matters most to ${reading.name} now?`),
    slots: { menu: menu.map((verb) => verb.name).join(", "), steps: String(steps) },
    schema: () => planSchema(menu, steps, limits, thought.plan_reasons),
  });
  const parsed = Plan.safeParse(parsedJson(asked.answer));
  return parsed.success ? { ...asked, steps: parsed.data.steps } : unreadable(asked);
}
