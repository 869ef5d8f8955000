// What a body has not learnt stays out of its prompt, its console and its form.
import { expect, test } from "vitest";
import { moonvale, scratch, testHost } from "./support/scratch.js";
import { button, eventually, inChromium, pageAt, viewed } from "./support/viewer.js";
import { worldOf } from "./support/worlds.js";

const CAVES = worldOf(
  `{ type = "graph", nodes = { "mouth", "lair", "pool", "old well" },
    links = { { "mouth", "lair", 2 }, { "mouth", "pool" } } }, moves = true`,
  `it:place({ name = "lair", known = false })
  it:place({ name = "deeps", at = "old well", known = false })
  it:object({ name = "hoard", at = "lair" })
  it:kind({ name = "caver" })
  it:verb({ name = "mark", args = { spots = { type = "list", of = "place_name" } } })
  it:setup(function(w) w:spawn("caver", { name = "Ann" }, "mouth") end)
  it:player(function(w) return w:spawn("caver", { name = "you" }, "mouth") end)
  it:input({ name = "tell", run = function(w)
    for _, me in ipairs(w:bodies()) do w:learn_place(me, "lair") end
  end })`,
);

const played = async (input: string): Promise<string> =>
  (await moonvale(["play", "world.lua"], { cwd: scratch({ "world.lua": CAVES }), input })).stdout;

test("a link is named for where it leads only once that is known", async () => {
  const run = await (await testHost()).found(scratch({ "world.lua": CAVES }));
  expect((await run.reading("Ann")).view).toContain("Links from here: somewhere unknown (2); pool.");
  await run.send("tell");
  expect((await run.reading("Ann")).view).toContain("Links from here: lair (2); pool.");
});

test("the console says once where you are, and names no unknown place", async () => {
  const printed = await played("look\n");
  expect(printed).toContain("Links from here: somewhere unknown (2), pool.");
  expect(printed).not.toContain("lair");
  expect(printed.match(/You are at/g)).toHaveLength(1);
});

test("the console refuses an unknown place as it does one that is not there", async () => {
  const printed = await played("GO_TO old well\nGO_TO new well\n");
  expect(printed).toContain(`"old well" is no place known to you`);
  expect(printed).toContain(`"new well" is no place known to you`);
});

inChromium("the player's form offers a place once the player knows it", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found(scratch({ "world.lua": CAVES }));
  const watch = viewer.watch(run);
  await watch.advance(1, { hz: 0 });
  const page = await pageAt(viewer.url);
  const offered = (name: string) => page.getByLabel(name, { exact: true }).locator("option").allTextContents();
  await button(page, "Take part").click();
  await page.getByLabel("Verb").selectOption("mark");
  await eventually(() => offered("spots")).toEqual(["mouth", "pool"]);
  await page.getByLabel("Verb").selectOption("GO_TO");
  await eventually(() => offered("place")).toEqual(["mouth", "pool"]);
  await run.send("tell");
  await watch.advance(1, { hz: 0 });
  await eventually(() => offered("place")).toEqual(["hoard", "lair", "mouth", "pool"]);
});
