import { parsedJson } from "../../json.js";
import type { MindRequest, Request, Result } from "./job.js";
import { Steps } from "./plan.js";

const LATEST_ROWS = 32;

/** Asks a mind of the user's own, for a plan, for a line that its body owes, or for its turn. */
export async function ownMind(
  { tick, reading, stream, calls }: Request,
  name: string,
  occasion: Pick<MindRequest, "heard" | "question" | "refusal">,
): Promise<Result> {
  const { grounding: _, ...seen } = reading;
  const answer = await calls.mind(name, { ...seen, tick, memories: stream.slice(-LATEST_ROWS), ...occasion });
  const provenance = { model: name, tokensIn: 0, tokensOut: 0, answer };
  const why = `the mind "${name}" returned ${answer === "null" ? "nothing" : answer.slice(0, 80)}. Return a list of steps, such as [{ verb: "rest" }]`;
  const steps = Steps.safeParse(parsedJson(answer));
  return steps.success ? { ...provenance, steps: steps.data } : { ...provenance, unreadable: "malformed", why };
}
