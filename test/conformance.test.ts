// The core's whole Lua suite, and every bundled world's scenarios. `npm test` runs them on the two runtimes that
// come with Moonvale; `npm run conformance` and CI run them on all six.
import { join, relative } from "node:path";
import { describe, expect } from "vitest";
import { scenarioFiles, scenariosIn } from "../src/index.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { ROOT } from "./support/scratch.js";

const isFull = process.env.MODE === "conformance" || Boolean(process.env.CI);
const FILES = ["test/lua", "worlds"].flatMap((folder) => scenarioFiles(join(ROOT, folder)));
const FILE_TIMEOUT_MS = 900_000;

describe.each(isFull ? RUNTIME_NAMES : (["wasmoon", "fengari"] as const))("on %s", (runtime) => {
  for (const file of FILES) {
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
