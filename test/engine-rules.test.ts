// What holds the world engine to its shape: one list of a run's state, and requires that point one way.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openEnvironment } from "../dist/learn/index.js";
import { on } from "./support/runtimes.js";
import { node, ROOT, scratch } from "./support/scratch.js";
import { GRID, worldOf } from "./support/worlds.js";

on("luajit")("all that the bundled worlds change as they run is in the list of state", () => {
  const worlds = readdirSync(join(ROOT, "worlds"), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  // The town reads a spreadsheet, which only a host can, so the manual's lane stands for its parts.
  const lane = /```lua world\n([^]*?)```/.exec(readFileSync(join(ROOT, "docs/daily-life.md"), "utf8"))![1]!;
  const paths = worlds.map(({ name }) => (name === "town" ? scratch({ "world.lua": lane }) : `worlds/${name}`));
  const args = ["test/support/unlisted-state.lua", ...paths];
  expect(worlds.length).toBeGreaterThan(10);
  expect(execFileSync("luajit", args, { cwd: ROOT, encoding: "utf8" })).toBe("");
});

test("an episode that ends as it is set up ends no other lane's", async () => {
  const declarations = `it:kind({ name = "a", count = 1 }) it:verb({ name = "wait" })
    it:reward({ extrinsic = { base = 1 } }) it:episode({ ticks = 3 })
    it:setup(function(w) if math.random() < 0.5 then w:finish({ outcome = "void" }) end end)`;
  const world = scratch({ "world.lua": worldOf(GRID, declarations) });

  async function endingsOfFirstLane(lanes: number): Promise<string[]> {
    const env = await openEnvironment({ world, lanes, threads: 1 });
    onTestFinished(() => env.close());
    await env.reset();
    const endings = [];
    for (let step = 0; step < 30; step++) {
      const { episodes } = await env.step(new Int32Array(lanes));
      endings.push(...episodes.filter(({ lane }) => lane === 0).map(({ ending, life }) => `${ending} at ${life}`));
    }
    return endings;
  }

  const alone = await endingsOfFirstLane(1);
  expect(new Set(alone)).toEqual(new Set(["void at 1", "retired at 3"]));
  expect(await endingsOfFirstLane(4)).toEqual(alone);
});

test.each([
  [
    "world/sim/tick.lua may not require world/views/scene.lua",
    { "world/sim/tick.lua": `require("world.views.scene")`, "world/views/scene.lua": "" },
  ],
  [
    "world/lanes/init.lua may not require world/run.lua",
    { "world/lanes/init.lua": `require("world.run")`, "world/run.lua": "" },
  ],
  ["world/run.lua may not require mind/minds.lua", { "world/run.lua": `require("mind.minds")`, "mind/minds.lua": "" }],
  [
    "a circle of requires: world/sim/a.lua -> world/sim/b.lua -> world/sim/a.lua",
    {
      "world/sim/a.lua": `require("world.sim.b")`,
      "world/sim/b.lua": `return function(name) return require("world.sim." .. name) end`,
    },
  ],
  ["give world/misc a place in scripts/lua-imports.mjs", { "world/misc/a.lua": "" }],
])("the import rule says: %s", async (problem, files) => {
  const finished = await node([join(ROOT, "scripts", "lua-imports.mjs"), scratch(files)]);
  expect(finished).toMatchObject({ code: 1, stderr: `${problem}\n` });
});
