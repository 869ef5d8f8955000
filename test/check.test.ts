import { expect, test } from "vitest";
import { checkWorld } from "../src/index.js";
import { scratch } from "./support/scratch.js";
import { worldOf } from "./support/worlds.js";

test.each([
  [150, 101],
  [1000, 777],
  [1000, 1000],
])("a check of %i ticks names tick %i, at which a loaded save first parts", async (ticks, tick) => {
  const hiding = `local not_a_cache = world.cache({ ran = 0 })
    it:rule({ run = function(w)
      not_a_cache.ran = not_a_cache.ran + 1
      if w.tick == ${tick - 1} then w.state.ran = not_a_cache.ran end
    end })`;
  const world = scratch({ "world.lua": worldOf(`{ type = "aspatial" }`, hiding) });
  const [, resumed] = await checkWorld(world, { ticks, runtimes: ["wasmoon"] });
  expect(resumed!.text).toContain(`by tick ${tick}, w.state.ran is ${tick} in one and ${ticks / 2 - (ticks - tick)}`);
});
