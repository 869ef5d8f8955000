// JSON schemas that hold a model to answers which can pass the seam. They come from the menu, never from the law.
import type { Argument, Verb } from "../lua/world-messages.js";

// Longer limits, like `\d` in a pattern, crash some servers' grammars. Short ones also bound the tokens of an answer.
const CHARACTERS_PER_TOKEN = 3;
const LONGEST_TEXT = 400;
const LONGEST_REASON = 60;
const LONGEST_IN_PLAN = 100;

export function object(properties: Record<string, object>): object {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

export function list(items: object, most: number): object {
  return { type: "array", items, minItems: 1, maxItems: most };
}

export function text(most: number): object {
  return { type: "string", minLength: 2, maxLength: Math.max(2, Math.min(most, LONGEST_TEXT)) };
}

function integer(min: number | undefined, max: number | undefined): object {
  const minimum = min ?? Math.min(0, max ?? 0) - 999;
  return { type: "integer", minimum: Math.ceil(minimum), maximum: Math.floor(max ?? Math.max(0, minimum) + 999) };
}

/** Servers enforce bounds on integers but not on other numbers, so a narrow range is offered as its tenths. */
function number(min: number | undefined, max: number | undefined): object {
  if (min === undefined || max === undefined || max - min >= 10) return integer(min, max);
  const tenths = Array.from({ length: 11 }, (_, i) => Number((min + ((max - min) * i) / 10).toPrecision(6)));
  return { enum: [...new Set(tenths.map((value) => Math.min(max, Math.max(min, value))))] };
}

function argument({ type, options, min, max, from, to }: Argument, longestText: number): object {
  if (options) return { enum: [...new Set(options)] };
  if (type === "text") return text(Math.min(max ?? Infinity, longestText));
  if (type === "boolean") return { type: "boolean" };
  if (type === "place") return object({ x: integer(from?.x, to?.x), y: integer(from?.y, to?.y) });
  return type === "integer" ? integer(min, max) : number(min, max);
}

export function stepSchema(menu: readonly Verb[], longestText: number, withReasons: boolean): object {
  const steps = menu.map((verb) =>
    object({
      verb: { enum: [verb.name] },
      ...Object.fromEntries(verb.args.map((arg) => [arg.name, argument(arg, longestText)])),
      ...(withReasons && { reason: text(LONGEST_REASON) }),
    }),
  );
  return steps.length === 1 ? steps[0]! : { anyOf: steps };
}

export function planSchema(menu: readonly Verb[], mostSteps: number, withReasons: boolean): object {
  return object({ steps: list(stepSchema(menu, LONGEST_IN_PLAN, withReasons), mostSteps) });
}

export function lineLength(words: Argument | undefined, maxTokens: number): number {
  return Math.min(words?.max ?? Infinity, LONGEST_TEXT, maxTokens * CHARACTERS_PER_TOKEN);
}
