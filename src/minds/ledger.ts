import { z } from "zod";
import { Verdict } from "../protocol/world-messages.js";
import { PolicyScores } from "../models/tape.js";
import { Shown } from "../protocol/mind-messages.js";

/** A proposal and its verdict. */
export const LedgerRow = Verdict.extend({
  id: z.int(),
  tick: z.int(),
  /** The tick at which its mind was asked. */
  asked: z.int(),
  body: z.int(),
  name: z.string(),
  /** The job, such as `plan` or `line`. `direct` is no mind's work: it came from the console or the embedding program. */
  kind: z.string(),
  /** The model, or the name of a mind of the user's own. */
  model: z.string().optional(),
  tokensIn: z.number(),
  tokensOut: z.number(),
  /** The steps or statements, as JSON; or the answer itself if it could not be read. */
  proposal: z.string(),
  prompt: z.string().optional(),
  /** The rows in the prompt, best first. */
  recalled: Shown.optional(),
  /** How a trained policy weighed its actions. */
  policy: PolicyScores.optional(),
});
export type LedgerRow = z.infer<typeof LedgerRow>;
export type LedgerEntry = Omit<LedgerRow, "id" | "tick" | "name">;
