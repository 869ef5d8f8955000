// The core's Lua suite, and every bundled world's scenarios. `npm run conformance` runs both on all six.
import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { type RuntimeName, scenarioFiles, scenariosIn } from "../src/index.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { ROOT } from "./support/scratch.js";

const isFull = process.env.MODE === "conformance";
const [CORE, WORLDS] = [scenarioFiles(join(ROOT, "test/lua")), scenarioFiles(join(ROOT, "worlds"))];
const FILE_TIMEOUT_MS = 600_000;

const SLOW_RUNTIMES: RuntimeName[] = ["fengari", "luerl"];
/** Those whose names begin so take minutes each on the slow runtimes. runtimes.test.ts compares their worlds there. */
const LONG_SCENARIOS = [
  "recorded:",
  "with no model, people sleep at night",
  "headings align",
  "a locked exit costs lives",
  "an alarm gets people out sooner",
  "the populations cycle, the wolves behind the sheep",
  "what Sessa was told comes to her mind an hour later",
];

function filesFor(runtime: RuntimeName): string[] {
  if (isFull) return [...CORE, ...WORLDS];
  // scenarios.test.ts runs the worlds' own on wasmoon, and fengari would take many minutes over them.
  if (runtime === "wasmoon" || runtime === "fengari") return CORE;
  if (!process.env.CI) return [];
  return runtime === "luerl" ? CORE : [...CORE, ...WORLDS];
}

describe.each(RUNTIME_NAMES.filter((runtime) => filesFor(runtime).length > 0))("on %s", (runtime) => {
  const skipped = isFull && SLOW_RUNTIMES.includes(runtime) ? LONG_SCENARIOS : [];
  for (const name of skipped) test.skip(`${name} (too long here)`, () => {});

  for (const file of filesFor(runtime)) {
    on(runtime)(
      relative(ROOT, file),
      async () => {
        const failures: string[] = [];
        for (const { name, run } of await scenariosIn(file, { runtime, limits: { timeMs: 120_000 }, print() {} })) {
          if (!skipped.some((start) => name.startsWith(start)))
            await run().catch((error: Error) => failures.push(`${name}: ${error.message}`));
        }
        expect(failures).toEqual([]);
      },
      FILE_TIMEOUT_MS,
    );
  }
});
