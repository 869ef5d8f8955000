import { RUNTIME_NAMES, type RuntimeName, runtimeNamed } from "../../src/lua/runtimes.js";
import { needs } from "./needs.js";

/** A `test` that needs these runtimes. */
export function on(...names: RuntimeName[]): ReturnType<typeof needs> {
  return needs(
    names.join(", "),
    names.every((name) => !runtimeNamed(name).whyMissing?.()),
  );
}

export { RUNTIME_NAMES };
export const CHILD_RUNTIMES = ["lua5.4", "lua5.5", "luajit", "luerl"] as const;
