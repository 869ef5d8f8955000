import { hint, UsageError } from "../errors.js";
import type { Runtime } from "./runtime.js";
import { workerRuntime } from "./worker-runtime.js";

const RUNTIMES = {
  wasmoon: workerRuntime("wasmoon"),
  fengari: workerRuntime("fengari"),
};

export type RuntimeName = keyof typeof RUNTIMES;

export function runtimeNamed(name: string): Runtime {
  const runtime = Object.values(RUNTIMES).find((each) => each.name === name.toLowerCase());
  if (!runtime) throw new UsageError(`there is no runtime "${name}". ${hint(name, Object.keys(RUNTIMES))}`);
  return runtime;
}
