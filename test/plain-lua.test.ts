// The core with no host: on each Lua as it comes, by way of `package.path`.
import { execFile, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect } from "vitest";
import { bundledWorlds } from "../src/files/worlds.js";
import { scenarioFiles } from "../src/index.js";
import { runtimeNamed } from "../src/runtime/runtimes.js";
import { needs } from "./support/needs.js";
import { plain } from "./support/plain-lua.js";
import { CHILD_RUNTIMES, on, stretchFor } from "./support/runtimes.js";
import { scratch, testHost, worldWith } from "./support/scratch.js";

const TICKS = 40;

const EXAMPLE_SAYS = /^false\s+law\s+step 1: clause 1: .*\n.*\s\d+\s+[0-9a-f]{16}$/;

for (const runtime of ["lua5.4", "lua5.5", "luajit"] as const) {
  on(runtime)(`the ten-line program runs on ${runtime}`, async () => {
    expect(await plain(runtime, "examples/plain.lua")).toMatch(EXAMPLE_SAYS);
  });
}

on("luajit")("a world's faults name its file and line, and its sandbox holds", async () => {
  const world = worldWith('it:rule({ name = "spy", run = function() io.write("seen") end })');
  const program = `
    package.path = "core/?.lua;core/?/init.lua"
    local world = require("world")
    local run = world.found(${JSON.stringify(world)})
    print(select(2, pcall(run.advance, run, 5)))
    print(select(2, pcall(world.found, "worlds/orchard", { seeed = 1 })))
    print(select(2, pcall(world.found, "worlds/nowhere")))`;
  expect((await plain("luajit", "-e", program)).split("\n")).toEqual([
    expect.stringMatching(/world\.lua:3: at tick \d: attempt to index global 'io'/),
    expect.stringContaining('"seed"'),
    "there is no file worlds/nowhere/world.lua",
  ]);
});

const hasLuaRocks = !spawnSync("luarocks", ["--version"]).error && !runtimeNamed("luajit").whyMissing?.();
needs("LuaRocks", hasLuaRocks)("the rock installs the whole core, and runs a world", async () => {
  const tree = scratch();
  await promisify(execFile)("luarocks", ["--lua-version", "5.1", "make", "--tree", tree], { cwd: "core" });
  const installed = join(tree, "share", "lua", "5.1");
  const modules = (folder: string): string[] =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".lua"))
      .sort();
  expect(modules(installed)).toEqual(modules("core"));
  const program = `package.path = "${installed}/?.lua;${installed}/?/init.lua" print(require("world").found("worlds/orchard"):body("Ash").basket)`;
  expect(await plain("luajit", "-e", program)).toBe("3");
});

on("luajit")("the agent core's own scenarios pass on plain LuaJIT, over the system's SQLite", async () => {
  const files = scenarioFiles("test/lua");
  const said = await plain("luajit", "test/support/plain-scenarios.lua", ...files);
  expect(said).toMatch(/^\d{3,} passed$/);
});

// The town reads a spreadsheet, which only a host can.
describe.each(bundledWorlds().filter((world) => world !== "town"))("%s", (world) => {
  let hosted: ReturnType<typeof underHost> | undefined;
  async function underHost(): Promise<{ ticks: number; digest: string }> {
    const run = await (await testHost()).found(world, { seed: 7 });
    const ticks = await stretchFor(run, TICKS);
    await run.advance(ticks);
    return { ticks, digest: await run.digest() };
  }

  for (const runtime of CHILD_RUNTIMES) {
    on(runtime)(`steps to wasmoon's digest under plain ${runtime}, straight and from a snapshot`, async () => {
      const { ticks, digest } = await (hosted ??= underHost());
      expect(await plain(runtime, "test/support/plain-digest.lua", `worlds/${world}`, `${ticks}`)).toBe(
        `${digest} ${digest}`,
      );
    });
  }
});
