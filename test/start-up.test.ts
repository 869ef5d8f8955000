// The command line is bundled, and starts its Lua before it knows that one is needed.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fakeOllama } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { CLI, node, scratch, testHost } from "./support/scratch.js";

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

test("a model's client is loaded only by a run that calls one", async () => {
  const cwd = scratch({
    "hooks.mjs": `import { appendFileSync } from "node:fs";
      export const load = (url, context, next) => (appendFileSync("loaded.txt", url + "\\n"), next(url, context));`,
    "register.mjs": 'import { register } from "node:module"; register("./hooks.mjs", import.meta.url);',
  });
  async function clientsLoaded(...flags: string[]): Promise<string[]> {
    await node(["--import", "./register.mjs", CLI, "run", "orchard", "--ticks", "1", ...flags], { cwd });
    const names = readFileSync(join(cwd, "loaded.txt"), "utf8").match(
      /(?<=node_modules\/)(@ai-sdk|@openrouter|ollama|undici)/g,
    );
    return [...new Set(names)].sort();
  }
  expect(await clientsLoaded()).toEqual([]);
  expect(await clientsLoaded("--live", "--server", await served(fakeOllama().fetch))).toEqual(["ollama", "undici"]);
});
