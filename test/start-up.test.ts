// The command line is bundled, and starts its Lua before it knows that one is needed.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { CLI, testHost } from "./support/scratch.js";

const moonvale = (...args: string[]) => spawnSync(process.execPath, [CLI, ...args], { encoding: "utf8" });

test.each([[[]], [["--memory-limit", "64"]], [["--runtime", "fengari"]]])(
  "the command line with %j gives the library's digest, whether or not its Lua was started ahead",
  async (flags: string[]) => {
    const run = await (await testHost()).found("orchard");
    await run.advance(20);
    const { stdout } = moonvale("run", "orchard", "--ticks", "20", "--db", ":memory:", "--json", ...flags);
    expect(JSON.parse(stdout)).toMatchObject({ digest: await run.digest() });
  },
);

test("a Lua that was started ahead and never taken does not keep the process alive", () => {
  const { status, stderr } = moonvale("run", "no-such-world", "--db", ":memory:");
  expect([status, stderr]).toEqual([2, expect.stringContaining('there is no world "no-such-world"')]);
});
