// What an author is told of a slip in a map or a list of links.
import { expect, test } from "vitest";
import { found } from "./support/worlds.js";

const GRAPH = `{ type = "graph" }`;

const joining = (edges: string): string => `it:kind({ name = "person" })
  it:setup(function(w)
    w:connect({ w:spawn("person", { name = "Ann" }), w:spawn("person", { name = "Bo" }) }, { type = "edges", edges = ${edges} })
  end)
  it:measure("weight", function(w) return w:weight(1, 2) end)`;

test("a list that gives one link two weights is refused", async () => {
  await expect(found(GRAPH, joining(`{ { "Ann", "Bo", 3 }, { "Bo", "Ann", 7 } }`))).rejects.toThrow(
    "connect: edge 2 gives Bo and Ann the weight 7, and an earlier one gave them 3. Keep one, or set directed = true",
  );
  await expect(
    found(`{ type = "graph", directed = true, nodes = { "a", "b" }, links = { { "a", "b", 2 }, { "a", "b" } } }`, ""),
  ).rejects.toThrow(/space: link 2 gives a and b the weight 1, and an earlier one gave them 2\. Keep one$/);
});

test("a link may be listed twice with one weight, or each way with its own", async () => {
  const twice = await found(GRAPH, joining(`{ { "Ann", "Bo", 3 }, { "Bo", "Ann", 3 } }`));
  const directed = await found(`{ type = "graph", directed = true }`, joining(`{ { 1, 2, 3 }, { 2, 1, 7 } }`));
  expect([await twice.measures(), await directed.measures()]).toEqual([{ weight: 3 }, { weight: 3 }]);
});

test("a legend takes any name that a place may have", async () => {
  const run = await found(
    `{ type = "grid", map = "T.", legend = { T = "town hall" } }, moves = true`,
    `it:place({ name = "town hall" }) it:kind({ name = "clerk" })
    it:setup(function(w) w:spawn("clerk", { name = "Ann", x = 0, y = 0 }) end)`,
  );
  expect((await run.reading("Ann")).view).toContain("You are in the town hall.");
});

test("a slip in a map is reported alone, without all that stands on the map", async () => {
  const founding = found(
    `{ type = "grid", map = "HD?", legend = { H = "home", D = "door" } }, moves = true`,
    `it:place({ name = "home", fill = true }) it:door({ name = "door" })
    it:routine({ name = "retire", steps = { { verb = "GO_TO", place = "home" }, "CLOSE", "UP" } })
    it:kind({ name = "clerk", verbs = { "GO_TO", "OPEN" } })
    it:law({ { never = "GO_TO", at = "home" } })`,
  );
  await expect(founding).rejects.toThrow(/^[^\n]*row 1 of the map has "\?"[^\n]*$/);
});

test("a body's node is not set, and the advice is one that a graph takes", async () => {
  const founding = found(GRAPH, `it:kind({ name = "cat" }) it:setup(function(w) w:spawn("cat").node = 2 end)`);
  await expect(founding).rejects.toThrow(/cannot be set\. Move it with w:place$/);
});
