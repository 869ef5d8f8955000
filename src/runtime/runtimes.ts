import { hint, UsageError } from "../errors.js";
import { ChildRuntime } from "./child-runtime.js";
import type { Runtime } from "./runtime.js";
import { workerRuntime } from "./worker-runtime.js";

const RUNTIMES = {
  wasmoon: workerRuntime("wasmoon"),
  fengari: workerRuntime("fengari"),
  "lua5.4": new ChildRuntime("lua5.4"),
  "lua5.5": new ChildRuntime("lua5.5"),
  luajit: new ChildRuntime("luajit"),
  luerl: new ChildRuntime("luerl"),
};

export type RuntimeName = keyof typeof RUNTIMES;

export const RUNTIME_NAMES = Object.keys(RUNTIMES) as readonly RuntimeName[];

export function runtimeNamed(name: string): Runtime {
  const runtime = Object.values(RUNTIMES).find((each) => each.name === name.toLowerCase());
  if (!runtime) throw new UsageError(`there is no runtime "${name}". ${hint(name, RUNTIME_NAMES)}`);
  return runtime;
}
