import { z } from "zod";
import { parsedJson } from "../json.js";
import { Verdict } from "../protocol/world-messages.js";
import { DecisionId, PolicyScores } from "../models/tape.js";
import { Shown } from "../protocol/mind-messages.js";

/** A proposal and its verdict. */
export const LedgerRow = Verdict.extend({
  id: z.int(),
  tick: z.int(),
  /** The tick at which its mind was asked. */
  asked: z.int(),
  body: z.int(),
  name: z.string(),
  /**
   * The job, such as `plan` or `line`.
   * Two are no mind's work: `direct` came from the console or the embedding program, and `step` was refused when due.
   */
  kind: z.string(),
  /** The model, or the name of a mind of the user's own. */
  model: z.string().optional(),
  tokensIn: z.number(),
  tokensOut: z.number(),
  /** The steps, the statements or the data, as JSON; or the answer itself if it could not be read. */
  proposal: z.string(),
  prompt: z.string().optional(),
  /** What its model thought first. */
  thinking: z.string().optional(),
  /** The rows in the prompt, best first. */
  recalled: Shown.optional(),
  /** How a trained policy weighed its actions. */
  policy: PolicyScores.optional(),
  /** Where a step machine's rows for it are. */
  decision: DecisionId.optional(),
});
export type LedgerRow = z.infer<typeof LedgerRow>;
export type LedgerEntry = Omit<LedgerRow, "id" | "tick" | "name">;

const Statements = z.array(z.object({ text: z.string(), evidence: z.array(z.int()) }));

/** One of these is set. A refused step may be anything, and `text` is an answer that could not be read. */
export interface Proposed {
  steps?: unknown[];
  statements?: z.infer<typeof Statements>;
  data?: unknown;
  text?: string;
}

/** Whether a row's steps went into its body's mailbox. Only a plan takes ticks. */
export const isAcceptedPlan = ({ ok, ticks }: LedgerRow): boolean => ok && ticks !== undefined;

/** What a row proposed. Its job's name does not say, as a world's own job may give any of them. */
export function proposedIn(row: LedgerRow): Proposed {
  const value = parsedJson(row.proposal);
  if (isAcceptedPlan(row)) return { steps: Array.isArray(value) ? value : [] };
  const statements = Statements.safeParse(value).data;
  if (statements && (row.ok || statements.length > 0)) return { statements };
  // An answer that could not be read is refused by `shape`, and may be any JSON too.
  if (row.ok || (row.check !== "shape" && !Array.isArray(value))) return { data: value };
  return Array.isArray(value) ? { steps: value } : { text: row.proposal };
}
