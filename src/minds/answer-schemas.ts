// JSON schemas that hold a model to answers which can pass the seam. They come from the menu, never from the law.
import type { Argument, Verb, WorldDescription } from "../protocol/world-messages.js";
import type { Thought } from "../models/settings.js";

// Longer limits, like `\d` in a pattern, crash some servers' grammars.
const LONGEST_IN_GRAMMAR = 1000;
// A text with no `max` of its own is kept short, which bounds the tokens of an answer.
const CHARACTERS_PER_TOKEN = 3;
const LONGEST_TEXT = 400;
const LONGEST_REASON = 60;
export const LONGEST_IN_PLAN = 100;

/** How many characters a model is offered for the texts of a step. */
export interface TextLimits {
  /** The `max` that the world has declared, by verb and argument. */
  declared: WorldDescription["text_limits"];
  /** For any other. */
  usual: number;
}

export function textLimits(
  { world, thought }: { world: WorldDescription; thought: Thought },
  usual: number,
): TextLimits {
  return { declared: thought.full_texts ? world.text_limits : [], usual };
}

export function declaredLimit({ declared }: TextLimits, verb: unknown, arg: string): number | undefined {
  return declared.find((each) => each.verb === verb && each.arg === arg)?.max;
}

/** The most that one step's long texts can take, at a token a character, as many scripts need. */
export function longTextTokens(menu: readonly Verb[], { declared, usual }: TextLimits): number {
  const tokensOf = ({ name }: Verb): number =>
    declared.filter(({ verb, max }) => verb === name && max > usual).reduce((sum, { max }) => sum + max, 0);
  return Math.max(0, ...menu.map(tokensOf));
}

export function object(properties: Record<string, object>): object {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

export function list(items: object, most: number): object {
  return { type: "array", items, minItems: 1, maxItems: most };
}

export function text(most: number): object {
  return { type: "string", minLength: 2, maxLength: Math.max(2, Math.min(most, LONGEST_TEXT)) };
}

/** A limit that is too long for a grammar is left to the seam. */
export function textArgument(verb: Verb, { name, max = Infinity }: Argument, limits: TextLimits): object {
  const most = declaredLimit(limits, verb.name, name);
  if (most === undefined) return text(Math.min(max, limits.usual));
  return { type: "string", minLength: Math.min(2, most), ...(most <= LONGEST_IN_GRAMMAR && { maxLength: most }) };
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

function argument(verb: Verb, arg: Argument, limits: TextLimits): object {
  const { type, options, min, max, from, to } = arg;
  if (options) return { enum: [...new Set(options)] };
  if (type === "text") return textArgument(verb, arg, limits);
  if (type === "boolean") return { type: "boolean" };
  if (type === "place") return object({ x: integer(from?.x, to?.x), y: integer(from?.y, to?.y) });
  return type === "integer" ? integer(min, max) : number(min, max);
}

export function stepSchema(menu: readonly Verb[], limits: TextLimits, withReasons: boolean): object {
  const steps = menu.map((verb) =>
    object({
      verb: { enum: [verb.name] },
      ...Object.fromEntries(verb.args.map((arg) => [arg.name, argument(verb, arg, limits)])),
      ...(withReasons && { reason: text(LONGEST_REASON) }),
    }),
  );
  return steps.length === 1 ? steps[0]! : { anyOf: steps };
}

export function planSchema(menu: readonly Verb[], mostSteps: number, limits: TextLimits, withReasons: boolean): object {
  return object({ steps: list(stepSchema(menu, limits, withReasons), mostSteps) });
}

export function lineLength(words: Argument | undefined, maxTokens: number): number {
  return Math.min(words?.max ?? Infinity, LONGEST_TEXT, maxTokens * CHARACTERS_PER_TOKEN);
}
