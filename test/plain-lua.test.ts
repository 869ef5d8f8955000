// The core with no host: on each Lua as it comes, by way of `package.path`.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect } from "vitest";
import { bundledWorlds } from "../src/host/worlds.js";
import { createHost } from "../src/index.js";
import { CHILD_RUNTIMES, on } from "./support/runtimes.js";

const TICKS = 40;

async function plain(runtime: string, ...args: string[]): Promise<string> {
  const [command, ...first] = runtime === "luerl" ? ["escript", "test/support/plain-luerl.escript"] : [runtime];
  return (await promisify(execFile)(command!, [...first, ...args])).stdout.trim();
}

describe.each(bundledWorlds())("%s", (world) => {
  let hosted: Promise<string> | undefined;
  async function hostedDigest(): Promise<string> {
    const host = await createHost();
    const run = await host.found(world, { seed: 7 });
    await run.advance(TICKS);
    return run.digest().finally(() => host.close());
  }

  for (const runtime of CHILD_RUNTIMES) {
    on(runtime)(`steps to wasmoon's digest under plain ${runtime}, straight and from a snapshot`, async () => {
      const digest = await (hosted ??= hostedDigest());
      expect(await plain(runtime, "test/support/plain-digest.lua", `worlds/${world}`, `${TICKS}`)).toBe(
        `${digest} ${digest}`,
      );
    });
  }
});
