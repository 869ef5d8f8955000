// A graph in the viewer, in Chromium.
import { expect } from "vitest";
import { scratch } from "./support/scratch.js";
import { eventually, inChromium as test, pageAt, painted, viewed } from "./support/viewer.js";
import { worldOf } from "./support/worlds.js";

const CHAIN = worldOf(
  `{ type = "graph", nodes = { "a", "b", "c", "d", "e" }, links = { { "e", "a" }, { "a", "c" }, { "c", "d" }, { "d", "b" } } }, moves = true`,
  `for _, colour in ipairs({ "#ff0000", "#00ff00", "#0000ff", "#000000" }) do it:kind({ name = "k" .. colour:sub(2), colour = colour }) end
   it:setup(function(w) w:spawn("kff0000", nil, "a") w:spawn("k00ff00", nil, "c") w:spawn("k0000ff", nil, "b") end)
   it:player(function(w) return w:spawn("k000000", { name = "you" }, "e") end)`,
);

test("nodes are drawn as far apart as their hops, and a tap on one walks you there", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found(scratch({ "world.lua": CHAIN }));
  await run.addPlayer();
  void viewer.watch(run, { hz: 50 }).play();
  const page = await pageAt(viewer.url);
  await eventually(async () => (await painted(page, [255, 0, 0])).area).toBeGreaterThan(0);
  const a = await painted(page, [255, 0, 0]);
  const c = await painted(page, [0, 255, 0]);
  const b = await painted(page, [0, 0, 255]);
  expect(Math.hypot(a.x - b.x, a.y - b.y) / Math.hypot(a.x - c.x, a.y - c.y)).toBeCloseTo(3, 0);

  await eventually(async () => {
    await page.mouse.click((c.x + b.x) / 2, (c.y + b.y) / 2);
    return (await run.body("you")).node;
  }).toBe("d");
});
