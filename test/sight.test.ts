// One rule of sight serves bodies, places and items.
import { expect, test } from "vitest";
import { found } from "./support/worlds.js";

const YARD = `
it:affordance({ name = "well", at = { 4, 0 } })
it:item({ name = "coin" })
it:kind({ name = "person", sight = 9 })
it:setup(function(w)
  w:spawn("person", { name = "Ann", x = 0, y = 0 })
  w:spawn("person", { name = "Bo", x = 4, y = 0 })
  w:spawn_item("coin", { 4, 0 })
end)`;

test.each([true, false])("a wall hides a body, an affordance and an item alike if opaque is %s", async (opaque) => {
  const run = await found(`{ type = "grid", map = { "..#..", "....." }, opaque = ${opaque} }`, YARD);
  const { sight, view } = await run.reading("Ann");
  const well = (await run.observe("Ann")).tokens.find(({ type }) => type === "affordance")!.rows[0]!;
  expect(well.slice(0, 2)).toEqual(opaque ? [0, 0] : [1, 0.8]);
  expect([sight.length > 0, view!.includes("well"), view!.includes("coin")]).toEqual([!opaque, !opaque, !opaque]);
});
