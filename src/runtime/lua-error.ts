import { z } from "zod";
import { MoonvaleError } from "../errors.js";
import { luaText } from "../protocol/shapes.js";

const OneFault = z.object({
  message: luaText,
  file: luaText.optional(),
  line: z.number().optional(),
  tick: z.number().optional(),
  body: luaText.optional(),
  given: z.boolean().optional(),
  callers: z.array(z.object({ file: luaText, line: z.number(), name: luaText })).optional(),
  whole_ticks: z.int().optional(),
});
export const Fault = OneFault.extend({ others: z.array(OneFault).optional(), printed: z.array(luaText).optional() });
export type Fault = z.infer<typeof Fault>;

/** Puts the paths that the user knows in place of the names that Lua has for files. */
export function withPaths(fault: Fault, pathOf: (file: string) => string): Fault {
  return {
    ...fault,
    file: fault.file && pathOf(fault.file),
    callers: fault.callers?.map((caller) => ({ ...caller, file: pathOf(caller.file) })),
    others: fault.others?.map((other) => withPaths(other, pathOf)),
  };
}

// The first that matches Lua's own message is the likely fix.
const FIXES: [RegExp, string][] = [
  [/^syntax error.*near '!'/, 'Lua writes "not equal" as ~=, and "not" as the word.'],
  [/^syntax error.*'(then|\))' expected.*near '='/, "To compare, write ==."],
  [/^syntax error.*near '[-+*/]'/, "Lua has no += or ++. Write x = x + 1."],
  [/^syntax error.*near '[&|]'/, 'Lua writes && and || as "and" and "or".'],
  [/^syntax error.*'}' expected/, "A comma is probably missing on this line or the one before, or else a }."],
  [/^syntax error.*'end' expected/, 'Add the "end" of that block.'],
  [/^syntax error.*<eof>'? expected/, 'There is probably one "end" too many, or code after the last "return".'],
  [/^syntax error.*unfinished (long )?(string|comment)/, "Close it with the mark that opened it."],
  [/^syntax error.*('.+'|<name>) expected/, "Add what is expected there."],
  [/^syntax error/, "Look just before that place for a missing value, comma or bracket, or a stray character."],
  [/stack overflow|call stack size/, "A function probably calls itself without end."],
  [/nil value \(global '(io|os|debug|package|load|loadstring|loadfile|dofile)'\)/, "The sandbox leaves that out."],
];

/** An error in a user's Lua, with as much of its place as Lua can tell. */
export class LuaError extends MoonvaleError {
  override name = "LuaError";
  readonly file: string | undefined;
  readonly line: number | undefined;
  readonly tick: number | undefined;
  readonly body: string | undefined;
  /** The calls in the user's files that led to it, innermost first. */
  readonly callers: { file: string; line: number; name: string }[];
  /** @internal How many ticks of its stretch had ended. */
  readonly wholeTicks: number;
  /** Whether the mistake is in a parameter or level that the caller gave, and not in the world. */
  readonly isUsage: boolean;

  constructor(fault: Fault) {
    const { message, file, line, tick, body, given = false, callers = [], others = [], printed = [] } = fault;
    const place = file === undefined ? "" : `${file}${line === undefined ? "" : `:${line}`}: `;
    const moment = tick === undefined ? "" : `at tick ${tick}${body === undefined ? "" : `, in the turn of ${body}`}: `;
    const fix = FIXES.find(([pattern]) => pattern.test(message))?.[1];
    const more = others.map((other) => `\n${new LuaError(other).message}`).join("");
    const stack = callers.map((caller) => `\n  called from ${caller.file}:${caller.line}, in ${caller.name}`).join("");
    super(place + moment + message + (fix ? `. ${fix}` : "") + stack + more);
    this.callers = callers;
    this.wholeTicks = fault.whole_ticks ?? 0;
    Object.assign(this, { file, line, tick, body, printed });
    this.isUsage = given;
  }
}

/** Lua went past its limit of time or memory, and was ended. Its `cause` is a `LuaError` if a loop was found. */
export class LimitError extends MoonvaleError {
  override name = "LimitError";

  constructor(
    readonly limit: "time" | "memory",
    message: string,
  ) {
    super(message);
  }
}
