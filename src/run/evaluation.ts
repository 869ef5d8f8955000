// Lua that a person has typed, as core/world/evaluate.lua answers it.
import { z } from "zod";
import type { LuaValue } from "../protocol/codec.js";
import { luaText } from "../protocol/shapes.js";
import { Fault, LuaError, withPaths } from "../runtime/lua-error.js";
import type { WorldVm } from "../runtime/world-vm.js";

export const Code = z.string("give Lua as text").max(100_000);

export const Evaluated = z.object({
  value: z.custom<LuaValue>().optional(),
  /** The value as a person would write it. */
  text: luaText,
  is_true: z.boolean(),
  is_change: z.boolean(),
  fault: Fault.optional(),
});
export type Evaluated = z.infer<typeof Evaluated>;

/** A slip in typed Lua. It does not stop the run. */
export class EvalFailed extends LuaError {}

export function unlessFailed(evaluated: Evaluated, vm: WorldVm): Evaluated {
  const { fault, is_change } = evaluated;
  if (!fault) return evaluated;
  const error = new EvalFailed(withPaths(fault, vm.pathOf));
  if (is_change) error.message += "\nWhat it had changed by then stands.";
  throw error;
}
