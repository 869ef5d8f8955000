import { expect, test } from "vitest";
import { scratch, testHost } from "./support/scratch.js";
import { found, worldOf } from "./support/worlds.js";

const ROOM = `{ type = "aspatial" }`;
const GUESTS = `
it:kind({ name = "guest", sight = 1 })
it:kind({ name = "chair" })
it:verb({ name = "wave", args = { who = { type = "body", within = 1 } }, memory = { text = "{me} waved at {who}" } })
it:setup(function(w)
  for i = 1, 20 do w:spawn("guest", { name = "Guest" .. tostring(i) }) end
  w:spawn("chair", { name = "Chair" })
end)`;

test("bodies have no position, and those with sight perceive everyone", async () => {
  const run = await found(ROOM, GUESTS);
  expect(await run.body("Guest1")).not.toHaveProperty("x");
  expect((await run.reading("Guest1")).sight).toHaveLength(20);
  expect((await run.reading("Chair")).sight).toEqual([]);
  expect((await run.map("Guest1", { width: 5, height: 5 })).rows).toEqual([]);
});

test("everyone with sight witnesses a step, and no one comes into sight", async () => {
  const run = await found(ROOM, GUESTS);
  expect((await run.propose("Guest1", [{ verb: "wave", who: "Guest20" }])).ok).toBe(true);
  await run.advance(30);
  expect((await run.memories()).map((row) => row.text)).toEqual(Array(20).fill("Guest1 waved at Guest20"));
});

test("a save goes on with everyone still in the room", async () => {
  const [host, world] = [await testHost(), scratch({ "world.lua": worldOf(ROOM, GUESTS) })];
  const run = await host.found(world);
  const loaded = await host.load(await run.save(), { world });
  expect(await loaded.digest()).toBe(await run.digest());
  expect(await loaded.reading("Guest1")).toEqual(await run.reading("Guest1"));
});

test.each([
  [`it:field({ name = "grass", initial = 1 })`, /world.lua:2: a field needs a grid/],
  [`it:kind({ name = "a" }) it:setup(function(w) w:spawn("a", { x = 1 }) end)`, /world.lua:2: this world is aspatial/],
  [`it:verb({ name = "go", args = { to = { type = "place" } } })`, /world.lua:2: an aspatial world has no place/],
])("what needs places is refused: %s", async (declarations, message) => {
  await expect(found(ROOM, declarations)).rejects.toThrow(message);
});
