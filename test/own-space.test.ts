// A space that a world declares.
import fc from "fast-check";
import { expect, test } from "vitest";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { scratch, testHost } from "./support/scratch.js";
import { act, found, worldOf } from "./support/worlds.js";

/** A grid with straight moves and no walls, as a world would declare it. */
const SQUARES = `
local STEPS = { { "UP", 0, -1 }, { "DOWN", 0, 1 }, { "LEFT", -1, 0 }, { "RIGHT", 1, 0 } }
local squares = {
  name = "squares", options = { side = "count" }, axes = { "x", "y" }, moves = { "UP", "DOWN", "LEFT", "RIGHT" },
  locations = function(options)
    local all = {}
    for i = 0, options.side * options.side - 1 do all[i + 1] = { i % options.side, math.floor(i / options.side) } end
    all[1].name = "corner"
    return all
  end,
  exits = function(at, w)
    local exits = {}
    for _, step in ipairs(STEPS) do
      local to = { x = at.x + step[2], y = at.y + step[3] }
      if w:inside(to) and to.x ~= w.state.shut then exits[#exits + 1] = { name = step[1], to = to } end
    end
    return exits
  end,
}`;
const OWN = `{ type = "squares", side = 6 }`;
const declared = (changes = ""): string => `${SQUARES} ${changes} it:space(squares)`;
const MANHATTAN = `squares.distance = function(a, b) return math.abs(a.x - b.x) + math.abs(a.y - b.y) end`;

test("a grid that a world declares answers as the built-in one does", async () => {
  const cell = fc.tuple(fc.nat(5), fc.nat(5));
  const holds = async (cells: [number, number][]): Promise<void> => {
    const crowd = `it:kind({ name = "a", sight = 3, state = { told = "" }, tick = function(me, w)
        for _, other in ipairs(w:near(me, 2)) do me.told = me.told .. " " .. other.id .. ":" .. world.fixed(w:distance(me, other), 0) end
        w:event("wave")
      end })
      it:setup(function(w) ${cells.map(([x, y]) => `w:spawn("a", { x = ${x}, y = ${y} })`).join(" ")} end)`;
    const answers = async (space: string, declarations: string) => {
      const run = await found(space, declarations + crowd);
      await run.advance(1);
      const memories = (await run.memories(1)).map(({ text }) => text);
      return [(await run.bodies()).map(({ told }) => told), (await run.reading(1)).sight, memories];
    };
    const builtIn = await answers(`{ type = "grid", width = 6, height = 6, metric = "manhattan" }`, "");
    expect(await answers(OWN, declared())).toEqual(builtIn);
    expect(await answers(OWN, declared(MANHATTAN))).toEqual(builtIn);
  };
  await fc.assert(fc.asyncProperty(fc.array(cell, { minLength: 4, maxLength: 12 }), holds), { seed: 18, numRuns: 5 });
});

const PAIR = `it:kind({ name = "a", sight = 9 })
  it:input({ name = "shut", run = function(w) w.state.shut = 1 end })
  it:setup(function(w) w:spawn("a", { x = 2, y = 0 }) w:spawn("a", nil, { 5, 0 }) end)`;

test("its moves are verbs, and routes follow exits that depend on the state", async () => {
  const run = await found(`${OWN}, moves = true`, declared() + PAIR);
  await act(run, "UP", "DOWN");
  expect(await run.body(1)).toMatchObject({ x: 2, y: 1 });
  expect((await run.propose(1, [{ verb: "GO_TO", place: "corner" }])).ok).toBe(true);
  await run.advance(3);
  expect(await run.body(1)).toMatchObject({ x: 0, y: 0 });
  await run.send("shut");
  expect((await run.propose(2, [{ verb: "GO_TO", place: "corner" }])).why).toContain("no way");
});

test("what it says is not visible is not seen, and its words for a location are used", async () => {
  const changes = `squares.visible = function(from, to) return to.x <= from.x end
    squares.describe = function(at) return "square " .. at.x .. "/" .. at.y end`;
  const run = await found(OWN, declared(changes) + PAIR);
  expect([(await run.reading(1)).sight.length, (await run.reading(2)).sight.length]).toEqual([0, 1]);
  expect((await run.reading(2)).view).toContain("LEFT to square 4/0");
});

test.each([
  [`{ type = "squares", sied = 6 }`, "", 'Did you mean "side"?'],
  [`{ type = "sqaures" }`, "", 'Did you mean "squares"?'],
  [`{ type = "sqaures", side = 6 }`, "", 'Did you mean "squares"?'],
  [OWN, `squares.options = { side = "cuont" }`, 'Did you mean "count"?'],
  [OWN, `squares.axes = { "x", "kind" }`, '"kind" is taken'],
  [OWN, `squares.locations = function() return { { 1, 2 }, { 1, 2 } } end`, "lists 1,2 twice"],
  [OWN, `squares.exits = function() return { { to = { 9, 9 } } } end`, "has no location 9,9"],
  [OWN, `squares.exits = function(at) return { { to = at, cots = 2 } } end`, 'Did you mean "cost"?'],
])("%s with %s is refused", async (space, changes, message) => {
  const reading = found(space, declared(changes) + PAIR).then((run) => run.reading(1));
  await expect(reading).rejects.toThrow(message);
});

for (const runtime of RUNTIME_NAMES.slice(1)) {
  on(runtime)(`it goes on from a save on ${runtime} as it does on wasmoon`, async () => {
    const walkers = `it:kind({ name = "a", count = 4, sight = 1, tick = function(me, w) w:wander(me) w:walk(me, "corner") end })`;
    const world = scratch({ "world.lua": worldOf(`{ type = "squares", side = 4 }`, declared() + walkers) });
    const host = await testHost({ runtime });
    const straight = await (await testHost()).found(world);
    const first = await host.found(world);
    await Promise.all([straight.advance(4), first.advance(2)]);
    const loaded = await host.load(await first.save(), { world });
    await loaded.advance(2);
    expect(await loaded.digest()).toBe(await straight.digest());
  });
}

test("looking at it changes nothing, even if its functions write", async () => {
  const changes = `squares.exits = function(at, w) w.state.asked = true return {} end`;
  const run = await found(OWN, declared(changes) + PAIR);
  const digest = await run.digest();
  expect((await run.onlooker.scene()).graph!.count).toBe(36);
  expect(await run.digest()).toBe(digest);
});
