import type { Want } from "../agenda.js";
import type { Request, Result } from "./job.js";
import { Steps } from "./plan.js";

const LATEST_ROWS = 32;

/** Asks a mind of the user's own, whether for a plan or for an answer that its body owes. */
export async function ownMind(
  { tick, reading, stream, calls }: Request,
  name: string,
  want: Want | undefined,
): Promise<Result> {
  const { grounding: _, ...seen } = reading;
  const heard = want?.to === undefined ? undefined : { text: want.heard, from: want.to };
  const answer = await calls.mind(
    name,
    structuredClone({ ...seen, tick, memories: stream.slice(-LATEST_ROWS), heard }),
  );
  const provenance = { model: name, tokensIn: 0, tokensOut: 0, answer: JSON.stringify(answer) };
  const steps = Steps.safeParse(answer);
  return steps.success ? { ...provenance, steps: steps.data } : { ...provenance, unreadable: "malformed" };
}
