// What core/world/sim/trace.lua tells of a plan.
import { z } from "zod";
import { luaText } from "./shapes.js";

/** What came of one row of the ledger. */
export const Trace = z.object({
  body: z.int(),
  tick: z.int(),
  /** The law profile that it was judged under. */
  profile: luaText.optional(),
  /** One for each step, or none if it was refused. A step with no `begun` and no `how` has not been come to. */
  steps: z.array(
    z.object({
      begun: z.int().optional(),
      ended: z.int().optional(),
      how: z.enum(["done", "refused", "cut", "died"]).optional(),
      why: luaText.optional(),
      /** The first of those that its verb made. `is_unseen` if the body itself did not witness it. */
      events: z.array(z.object({ tick: z.int(), text: luaText, is_unseen: z.boolean() })),
    }),
  ),
  /** When the steps that it had left were given up, and whether by the world's code or for the body's next plan. */
  replaced: z.object({ tick: z.int(), is_by_world: z.boolean() }).optional(),
  /** Whether no more will come of it. */
  is_settled: z.boolean(),
});
export type Trace = z.infer<typeof Trace>;
