// Graphs and named networks, through prompts, the seam, saves and observations.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openEnvironment } from "../dist/learn/index.js";
import { sqlite } from "../src/index.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { moonvale, scratch, testHost } from "./support/scratch.js";
import { found, GRID, worldOf } from "./support/worlds.js";

const GRAPH = `{ type = "graph" }`;
const HOUSE = `{ type = "graph", nodes = { "hall", "yard", "loft", "vault" },
  links = { { "hall", "yard" }, { "yard", "loft" }, { from = "hall", to = "loft", weight = 5 } } }`;

/** Ann, Bo, Cy and Di in a row. */
const ROW = `
it:kind({ name = "person", sight = 1 })
it:setup(function(w)
  for _, name in ipairs({ "Ann", "Bo", "Cy", "Di" }) do w:spawn("person", { name = name, persona = "Brief." }) end
  w:connect(w:bodies(), { type = "edges", edges = { { 1, 2 }, { "Bo", "Cy" }, { from = w:body("Cy"), to = 4 } } })
end)
it:input({ name = "cut", run = function(w) w:cut(w:body("Ann"), w:body("Bo")) end })
it:input({ name = "kill", run = function(w) w:kill(w:body("Bo")) end })
it:measure("links", function(w) return #w:links() end)`;

const say = (to: string) => [{ verb: "say", to, text: "Hello." }];

test("speech reaches a neighbour, and is heard by those who link to the speaker", async () => {
  const run = await found(GRAPH, ROW);
  expect((await run.propose("Bo", say("Di"))).check).toBe("grounding");
  expect((await run.propose("Bo", say("Ann"))).ok).toBe(true);
  await run.advance(1);
  const heard = async (who: string) => (await run.memories(who)).some(({ text }) => text.includes("Hello"));
  expect([await heard("Ann"), await heard("Cy"), await heard("Di")]).toEqual([true, true, false]);
});

test("a line is refused when it comes due if its link has been cut", async () => {
  const run = await found(GRAPH, ROW);
  await run.propose("Ann", say("Bo"));
  await run.send("cut");
  await run.advance(1);
  expect((await run.summary()).steps.refusedWhenDue).toEqual({ reach: 1 });
});

test("a reading names those in sight and the links, with no coordinates", async () => {
  const { sight, view } = await (await found(GRAPH, ROW)).reading("Bo");
  expect(sight.map(({ name, distance }) => `${name} ${distance}`)).toEqual(["Ann 1", "Cy 1"]);
  expect(view).toBe("Links from here: Ann; Cy.");
});

test("neighbours see a death, and then its links are gone", async () => {
  const run = await found(GRAPH, ROW);
  await run.send("kill");
  const saw = async (who: string) => (await run.memories(who)).some(({ text }) => text === "Bo died");
  expect([await saw("Ann"), await saw("Cy"), await saw("Di")]).toEqual([true, true, false]);
  expect(await run.measures()).toEqual({ links: 1 });
});

test("links are in the digest and in a save, and a cut in one run is not in another", async () => {
  const host = await testHost();
  const world = scratch({ "world.lua": worldOf(GRAPH, ROW) });
  const run = await host.found(world);
  const whole = await run.save();
  const digest = await run.digest();
  await run.send("cut");
  expect(await run.digest()).not.toBe(digest);
  const cut = await host.load(await run.save(), { world });
  expect([await cut.measures(), await cut.digest()]).toEqual([{ links: 2 }, await run.digest()]);
  expect(await (await host.load(whole, { world })).measures()).toEqual({ links: 3 });
});

test("a link that a look makes or cuts is undone", async () => {
  const run = await found(
    GRAPH,
    `${ROW} it:measure("meddle", function(w) w:link(1, 4, 3) w:cut(2, 3) return w:distance(1, 3) end)`,
  );
  const digest = await run.digest();
  expect((await run.measures()).meddle).toBe(2);
  expect(await run.digest()).toBe(digest);
});

test("a body walks the way of least weight, and finds none to a node with no links", async () => {
  const run = await found(
    HOUSE,
    `it:kind({ name = "cat", state = { trail = "" }, tick = function(me, w)
       assert(not w:walk(me, "vault"))
       if w:walk(me, "loft") then me.trail = me.trail .. me.node .. " " end
     end })
     it:setup(function(w) w:spawn("cat", nil, "hall") end)`,
  );
  await run.advance(4);
  expect((await run.body(1)).trail).toBe("yard loft ");
});

test("an observation gives hops to what is in sight, and nothing of the rest", async () => {
  const run = await found(
    `${HOUSE}, vision = { bodies = 2 }`,
    `it:affordance({ name = "well", at = "yard" }) it:affordance({ name = "gold", at = "vault" })
     it:kind({ name = "cat", sight = 1 })
     it:setup(function(w) for _, at in ipairs({ "hall", "vault", "hall" }) do w:spawn("cat", nil, at) end end)`,
  );
  const { tokens, layout } = await run.observe(1);
  const rows = Object.fromEntries(tokens.map(({ type, rows }) => [type, rows]));
  expect(layout.groups[1]!.columns).toEqual(["present", "distance", "underfoot", "open", "progress"]);
  expect(rows.self![0]![1]).toBeCloseTo(2 / 3);
  expect(rows.affordance).toEqual([
    [1, 0.5, 0, 1, 0],
    [0, 0, 0, 0, 0],
  ]);
  expect(rows.body).toEqual([
    [1, 0, 1, 1],
    [0, 0, 0, 0],
  ]);
});

const KNOWS = `
it:network({ name = "knows", what = "You know", directed = true })
it:network({ name = "owes", hidden = true })
it:kind({ name = "person" })
it:setup(function(w)
  local ann, bo, cy = w:spawn("person", { name = "Ann" }), w:spawn("person", { name = "Bo" }), w:spawn("person", { name = "Cy" })
  w.knows:link(ann, bo, -2) w.knows:link(bo, cy) w.owes:link(ann, cy)
end)
it:input({ name = "remove", run = function(w) w:remove(w:body("Bo")) end })
it:measure("reach", function(w) return #w.knows:near(w:body("Ann"), 2) end)
it:measure("back", function(w) return math.min(9, w.knows:distance(w:body("Cy"), w:body("Ann"))) end)
it:measure("weights", function(w) return (w.knows:links()[1] or { weight = 0 }).weight end)`;

test("a grid world keeps networks of its own, which prompts show unless they are hidden", async () => {
  const run = await found(GRID, KNOWS);
  expect((await run.reading("Ann")).view).toBe("You know: Bo.");
  expect(await run.measures()).toEqual({ reach: 2, back: 9, weights: -2 });
  await run.send("remove");
  expect(await run.measures()).toEqual({ reach: 0, back: 9, weights: 0 });
});

const connected = (count: number, pattern: string): string => `
it:kind({ name = "node", count = ${count} })
it:setup(function(w) w:connect(w:bodies(), ${pattern}) end)
it:measure("links", function(w) return #w:links() end)`;

test.each([
  [`{ type = "ring" }`, 12],
  [`{ type = "ring", degree = 4 }`, 24],
  [`{ type = "lattice", width = 4 }`, 17],
  [`{ type = "lattice", width = 4, wrap = true }`, 24],
  [`{ type = "lattice", width = 4, diagonals = true }`, 29],
  [`{ type = "lattice", width = 1, wrap = true }`, 12],
  [`{ type = "small_world", degree = 10, rewire = 1 }`, 60],
  [`{ type = "preferential", links = 3 }`, 27],
  [`{ type = "random", chance = 1 }`, 66],
  [`{ type = "random", degree = 0 }`, 0],
  [`{ type = "complete" }`, 66],
])("%s makes %i links among 12", async (pattern, links) => {
  expect(await (await found(GRAPH, connected(12, pattern))).measures()).toEqual({ links });
});

test.each([
  [12, `{ type = "smallworld" }`, 'Did you mean "small_world"?'],
  [12, `{ type = "small_world", degree = 4, rewrie = 0.1 }`, 'Did you mean "rewire"?'],
  [12, `{ type = "ring", degree = 3 }`, "degree must be even"],
  [12, `{ type = "ring", degree = 12 }`, "needs over 12 nodes"],
  [12, `{ type = "lattice" }`, "do not fill a lattice"],
  [12, `{ type = "random", chance = 2 }`, "from 0 to 1"],
  [12, `{ type = "random" }`, "Give one of them"],
  [12, `{ type = "complete", weight = 0 }`, "above 0"],
  [12, `{ type = "edges", edges = { { 0, 1 } } }`, "from 1 to 12"],
  [12, `{ type = "edges", edges = { { 2, 2 } } }`, "edge 1: node 2 cannot be linked to itself"],
  [3000, `{ type = "complete" }`, "the most at once"],
])("among %i, %s is refused at its line", async (count, pattern, message) => {
  const founding = found(GRAPH, connected(count, pattern));
  await expect(founding).rejects.toThrow(message);
  await expect(founding).rejects.toThrow("world.lua:4:");
});

test.each([
  [`w:place(me, "hal")`, 'there is no node "hal". Did you mean "hall"?'],
  [`w:place(me, { x = 1, y = 2 })`, "is no place on a graph"],
  [`me.node = "hall"`, "cat 1.node cannot be set"],
  [`w:move(me, 1, 0)`, "w:move needs directions"],
  [`w:link(me, 40)`, "there is no node 40"],
  [`w:kill(me) w:link(me, "hall")`, "cat 1 has gone"],
  [`w:way(w:spawn("cat", nil, "hall"), "yard")`, "Use w:walk"],
])("on a graph, %s is refused", async (code, message) => {
  const run = await found(HOUSE, `it:kind({ name = "cat", count = 1, tick = function(me, w) ${code} end })`);
  await expect(run.advance(1)).rejects.toThrow(message);
});

const CHURN = `
it:network({ name = "knows" })
it:kind({ name = "node", count = 16, sight = 1, tick = function(me, w)
  local all = w:bodies()
  local other = all[math.random(#all)]
  if other.node ~= me.node and not w:cut(me, other) then w:link(me, other, math.random(4) / 2) end
  if math.random() < 0.2 then w:approach(me, "vault") end
  if math.random() < 0.05 then w:kill(me) w:link(w:spawn("node"), "vault") end
end })
it:setup(function(w)
  for _, pattern in ipairs({ { type = "small_world", degree = 4, rewire = 0.5 }, { type = "preferential", links = 2 },
    { type = "random", degree = 2 }, { type = "lattice", wrap = true } }) do
    w:connect(w:bodies(), pattern)
    w.knows:connect(w:bodies(), pattern)
  end
end)`;

for (const runtime of RUNTIME_NAMES.slice(1)) {
  on(runtime)(`a changing graph goes on from a save on ${runtime} as it does on wasmoon`, async () => {
    const world = scratch({ "world.lua": worldOf(HOUSE, CHURN) });
    const host = await testHost({ runtime });
    const straight = await (await testHost()).found(world);
    const first = await host.found(world);
    await Promise.all([straight.advance(6), first.advance(3)]);
    const loaded = await host.load(await first.save(), { world });
    await loaded.advance(3);
    expect(await loaded.digest()).toBe(await straight.digest());
  });
}

test("a reload takes up the links that an edit has changed, and keeps those that the run has made or cut", async () => {
  const source = (nodes: string, links: string): string =>
    worldOf(
      `{ type = "graph", nodes = { "a", "b", "c", ${nodes} }, links = { { "a", "b" }, ${links} } }`,
      `it:input({ name = "change", run = function(w) w:cut("a", "b") w:link("a", "c") w:link("c", "d") end })
       it:input({ name = "list", run = function(w) w.state.links = w:links() end })`,
    );
  const world = scratch({ "world.lua": source(`"d"`, `{ "b", "c" }`) });
  const run = await (await testHost()).found(world);
  await run.send("change");
  writeFileSync(join(world, "world.lua"), source(`"e"`, `{ "b", "e", 2 }`));
  await run.reload();
  await run.send("list");
  expect((await run.state()).links).toEqual([
    { from: "a", to: "c", weight: 1 },
    { from: "b", to: "e", weight: 2 },
  ]);
});

test("a fork has the links of its tick, and not those that its parent cut later", async () => {
  const host = await testHost({ db: sqlite(join(scratch(), "runs.db")) });
  const parent = await host.found(scratch({ "world.lua": worldOf(GRAPH, ROW) }));
  await parent.advance(5);
  await parent.send("cut");
  await parent.advance(5);
  const forks = [await host.fork(parent.id, { at: 3 }), await host.fork(parent.id, { at: 8 })];
  expect(await Promise.all(forks.map((fork) => fork.measures()))).toEqual([{ links: 3 }, { links: 2 }]);
});

test("a link that is cut in one lane stays in the other, and is back in the next episode", async () => {
  const declarations = `
    it:verb({ name = "WAIT" }) it:verb({ name = "CUT", run = function(me, w) w:cut(me, "yard") end })
    it:kind({ name = "cat" }) it:setup(function(w) w:spawn("cat", nil, "hall") end)
    it:reward({ extrinsic = function(me, w) return w:degree(me) end }) it:episode({ ticks = 2 })`;
  const env = await openEnvironment({ world: scratch({ "world.lua": worldOf(HOUSE, declarations) }), lanes: 2 });
  onTestFinished(() => env.close());
  await env.reset();
  const rewards = async (...actions: number[]): Promise<number[]> => [...(await env.step(actions)).rewards];
  expect([await rewards(1, 0), await rewards(0, 0), await rewards(0, 1)]).toEqual([
    [1, 2],
    [1, 2],
    [2, 1],
  ]);
});

test("the console tells where you are, who is near and where the links lead", async () => {
  const player = `it:kind({ name = "cat", sight = 1 }) it:setup(function(w) w:spawn("cat", { name = "Moth" }, "yard") end)
    it:player(function(w) return w:spawn("cat", { name = "you" }, "hall") end)`;
  const cwd = scratch({ "world.lua": worldOf(`${HOUSE}, moves = true`, player) });
  const { stdout } = await moonvale(["play", "world.lua"], { cwd, input: "look\nwho\n" });
  expect(stdout).toContain("You are at the hall. ");
  expect(stdout).toContain("\nYou see Moth (1 hop off).\nLinks from here: loft (5), yard.");
  expect(stdout).toMatch(/you +hall\nMoth +yard/);
});

test("a link takes as many steps as it weighs, for a walk that is saved on the way too", async () => {
  const host = await testHost();
  const road = `{ type = "graph", nodes = { "a", "b" }, links = { { "a", "b", 3 } } }, moves = true`;
  const world = scratch({
    "world.lua": worldOf(road, `it:kind({ name = "cat" }) it:setup(function(w) w:spawn("cat", nil, "a") end)`),
  });
  const first = await host.found(world);
  await first.propose(1, [{ verb: "GO_TO", place: "b" }]);
  await first.advance(2);
  const run = await host.load(await first.save(), { world });
  expect((await run.body(1)).node).toBe("a");
  await run.advance(1);
  expect((await run.body(1)).node).toBe("b");
});

test("nodes nest in places and hold objects, and a step walks along links to its target first", async () => {
  const run = await found(
    HOUSE,
    `it:place({ name = "indoors", at = { "hall", "loft" } })
     it:object({ name = "lamp", at = "yard", state = { lit = false } })
     it:verb({ name = "pat", walk = true, args = { who = { type = "body", within = 0 } } })
     it:kind({ name = "cat", sight = 1 })
     it:setup(function(w) w:spawn("cat", nil, "hall") w:spawn("cat", nil, "loft") end)`,
  );
  expect((await run.reading(1)).view).toMatch(/You are at the hall, in the indoors\..*the lamp is not lit/);
  expect((await run.propose(1, [{ verb: "pat", who: 2 }])).ok).toBe(true);
  await run.advance(3);
  expect((await run.body(1)).node).toBe("loft");
});

test("a number in an edge is refused where it is also another body's name", async () => {
  const founding = found(
    GRAPH,
    `it:kind({ name = "person" }) it:setup(function(w)
       w:connect({ w:spawn("person", { name = "2" }), w:spawn("person", { name = "3" }), w:spawn("person", { name = "1" }) },
         { type = "edges", edges = { { 1, 2 } } }) end)`,
  );
  await expect(founding).rejects.toThrow('For the name, give "1"');
});
