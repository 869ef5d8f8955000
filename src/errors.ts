import { closest, distance } from "fastest-levenshtein";

/** An error whose message tells the user what to do. It is shown without a stack trace. */
export class MoonvaleError extends Error {
  override name = "MoonvaleError";
  /** What a world printed just before this error, if no listener has been told of it. */
  printed?: string[];
}

/** A call or command line that asks for something in the wrong way. */
export class UsageError extends MoonvaleError {
  override name = "UsageError";
}

/** Options that do not go together. `worded` says so again with other names for them, such as their flags. */
export class OptionError extends UsageError {
  constructor(readonly worded: (nameOf: (option: string) => string) => string) {
    super(worded((option) => `"${option}"`));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A sentence that offers the nearest of `choices`, or lists them when none is near. */
export function hint(word: string, choices: readonly string[]): string {
  if (choices.length === 0) return "There are none.";
  const nearest = closest(word, choices);
  if (distance(word.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, word.length / 3)) {
    return `Did you mean "${nearest}"?`;
  }
  return `Choose from: ${choices.slice(0, 24).join(", ")}${choices.length > 24 ? ", and more" : ""}.`;
}

/** Why a request failed. Node hides the reason behind "fetch failed". */
export function transportReason(error: unknown): string {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  return messageOf(cause) || ((cause as { code?: string }).code ?? "no connection");
}
