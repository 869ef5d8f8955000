import { join } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: {
    // Packing builds dist afresh, which must not happen under the other tests.
    include: [mode === "installed" ? "test/installed.journey.ts" : "test/**/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    // The tests' viewers keep their token apart from the user's own.
    env: { XDG_STATE_HOME: join(import.meta.dirname, "node_modules", ".cache", "state") },
  },
}));
