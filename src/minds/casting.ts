import { hint, UsageError } from "../errors.js";
import type { Member } from "../protocol/world-messages.js";
import type { Source } from "./tape/source.js";

const HABIT = "habit";

/** Whether a model or a mind of the user's own answers for this body. */
export function isMinded({ mind, has_persona, alive, player }: Member, source: Source): boolean {
  const isAttached = mind === undefined ? has_persona && source.models !== undefined : source.minds.includes(mind);
  return isAttached && alive && !player;
}

export function checkCast(
  {
    mind,
    model,
    temperature,
  }: { mind?: string | undefined; model?: string | undefined; temperature?: number | undefined },
  source: Source | undefined,
): void {
  const minds = [HABIT, ...(source?.minds ?? [])];
  if (mind !== undefined && !minds.includes(mind))
    throw new UsageError(`the host has no mind "${mind}". ${hint(mind, minds)}`);
  if ((model ?? temperature) !== undefined && !source?.models) {
    throw new UsageError("a body can be given a model only in a run that is live or replayed");
  }
}
