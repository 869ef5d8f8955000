// The core's Lua suite, and every bundled world's scenarios. `npm run conformance` runs all of both on all six.
import { join, relative } from "node:path";
import { describe, expect } from "vitest";
import { type RuntimeName, scenarioFiles, scenariosIn } from "../src/index.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { ROOT } from "./support/scratch.js";

const isFull = process.env.MODE === "conformance";
const [CORE, WORLDS] = [scenarioFiles(join(ROOT, "test/lua")), scenarioFiles(join(ROOT, "worlds"))];
const FILE_TIMEOUT_MS = 3_600_000;

function filesFor(runtime: RuntimeName): string[] {
  if (isFull) return [...CORE, ...WORLDS];
  // scenarios.test.ts runs the worlds' own on wasmoon, and fengari would take many minutes over them.
  if (runtime === "wasmoon" || runtime === "fengari") return CORE;
  if (!process.env.CI) return [];
  return runtime === "luerl" ? CORE : [...CORE, ...WORLDS];
}

describe.each(RUNTIME_NAMES.filter((runtime) => filesFor(runtime).length > 0))("on %s", (runtime) => {
  for (const file of filesFor(runtime)) {
    on(runtime)(
      relative(ROOT, file),
      async () => {
        const failures: string[] = [];
        for (const { name, run } of await scenariosIn(file, { runtime, limits: { timeMs: 120_000 }, print() {} })) {
          await run().catch((error: Error) => failures.push(`${name}: ${error.message}`));
        }
        expect(failures).toEqual([]);
      },
      FILE_TIMEOUT_MS,
    );
  }
});
