// Doors, walls that are built and removed, and ground that is slow to cross.
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import type { Run } from "../src/index.js";
import { openEnvironment } from "../src/learn/env/index.js";
import { cases, FUZZ_TIMEOUT_MS } from "./support/fuzz.js";
import { scratch, testHost } from "./support/scratch.js";
import { act, found, worldOf } from "./support/worlds.js";

const YARD = `{ type = "grid", opaque = true, legend = { D = "gate", G = "goal", m = "mud" },
  map = { "...D..G",
          ".#####.",
          "...m..." } }, moves = true`;

const WALKERS = `
it:door({ name = "gate" })
it:ground({ name = "mud", cost = 3 })
it:kind({ name = "a", sight = 6 })
it:setup(function(w) w:spawn("a", { name = "Ann", x = 2, y = 0 }) w:spawn("a", { name = "Bo", x = 5, y = 0 }) end)
it:input({ name = "gate", args = { open = { type = "boolean" } }, run = function(w, args) w:object("gate").open = args.open end })
it:input({ name = "wall", args = { x = { type = "integer" }, y = { type = "integer" }, up = { type = "boolean" } },
  run = function(w, args) w[args.up and "build_wall" or "remove_wall"](w, args) end })
it:measure("cost", function(w) return w:way_cost(w:body("Ann"), "goal") or -1 end)`;

const cost = async (run: Run): Promise<number | undefined> => (await run.measures())["cost"];
const canGoRight = async (run: Run): Promise<boolean | undefined> =>
  (await run.observe("Ann")).mask[run.world.actions.findIndex(({ name }) => name === "RIGHT")];

test("a closed door stops moves, sight and routes, and masks and pictures show it", async () => {
  const run = await found(YARD, WALKERS);
  const seen = async (): Promise<unknown[]> => [
    await cost(run),
    await canGoRight(run),
    (await run.reading("Ann")).sight.length,
    (await run.map("Ann", { width: 7, height: 3 })).rows[0]![3],
    (await run.onlooker.scene()).objects[0]!.state,
  ];
  await act(run, "RIGHT", "LEFT");
  expect(await seen()).toEqual([4, true, 1, "/", "open"]);
  await run.propose("Ann", [{ verb: "CLOSE", door: "gate" }]);
  await run.advance(1);
  expect(await seen()).toEqual([14, false, 0, "+", "closed"]);
  await act(run, "RIGHT");
  expect((await run.body("Ann")).x).toBe(2);
  await run.propose("Ann", [{ verb: "OPEN", door: "gate" }]);
  await run.advance(1);
  expect(await seen()).toEqual([4, true, 1, "/", "open"]);
});

test("a locked door starts closed and does not open, and none closes on a body", async () => {
  const locked = await found(YARD, WALKERS.replace(`"gate" })`, `"gate", locked = true })`));
  expect((await locked.reading("Ann")).view).toContain("the gate is locked, closed");
  expect((await locked.propose("Ann", [{ verb: "OPEN", door: "gate" }])).why).toContain("gate is locked");
  const run = await found(YARD, WALKERS);
  await act(run, "RIGHT");
  expect((await run.propose("Ann", [{ verb: "CLOSE", door: "gate" }])).why).toContain("Ann is in the way");
});

test("a body on its way turns round when a door closes, is slowed by mud, and takes a breach", async () => {
  const run = await found(YARD, WALKERS);
  await run.propose("Ann", [{ verb: "GO_TO", place: "goal" }]);
  await run.send("gate", { open: false });
  const trail: string[] = [];
  while (run.tick < 40 && (await run.body("Ann")).busy) {
    await run.advance(1);
    const { x, y } = await run.body("Ann");
    trail.push(`${x},${y}`);
    if (run.tick === 8) await run.send("wall", { x: 4, y: 1, up: false });
    if (run.tick === 8) await run.send("wall", { x: 5, y: 2, up: true });
  }
  expect(trail.join(" ")).toBe("1,0 0,0 0,1 0,2 1,2 2,2 3,2 3,2 3,2 4,2 4,1 4,0 5,0 6,0");
});

test.each(["w:wander(me)", "w:approach(me, { x = 1, y = 0 })", "w:walk(me, { x = 1, y = 0 })", `return "RIGHT"`])(
  "ground slows a body that goes by %s",
  async (code) => {
    const run = await found(
      `{ type = "grid", width = 2, height = 1 }, moves = true`,
      `it:ground({ name = "bog", cost = 4, at = { 0, 0 } }) it:kind({ name = "a", habit = function(me, w) ${code} end })
      it:setup(function(w) w:spawn("a", { x = 0, y = 0 }) end)`,
    );
    await run.advance(3);
    expect((await run.body(1)).x).toBe(0);
    await run.advance(1);
    expect((await run.body(1)).x).toBe(1);
  },
);

test("a door closed in a fork or after a save is open in the run that they came from", async () => {
  const host = await testHost();
  const world = scratch({ "world.lua": worldOf(YARD, WALKERS) });
  const run = await host.found(world);
  await run.advance(2);
  const digest = await run.digest();
  const before = await run.save();
  const fork = await host.fork(run.id, { at: 2 });
  await fork.send("gate", { open: false });
  const after = await fork.save();
  expect([await cost(run), await cost(fork)]).toEqual([4, 14]);
  expect([await cost(await host.load(before, { world })), await cost(await host.load(after, { world }))]).toEqual([
    4, 14,
  ]);
  expect(await run.digest()).toBe(digest);
  expect(await fork.digest()).not.toBe(digest);
});

test("a body that a wall is built on is saved there, and walks out", async () => {
  const host = await testHost();
  const world = scratch({ "world.lua": worldOf(YARD, WALKERS) });
  const run = await host.found(world);
  await run.send("wall", { x: 2, y: 1, up: false });
  await act(run, "DOWN");
  await run.send("wall", { x: 2, y: 1, up: true });
  const loaded = await host.load(await run.save(), { world });
  expect(await loaded.digest()).toBe(await run.digest());
  expect(await cost(loaded)).toBe(5);
  await act(loaded, "UP", "DOWN");
  expect(await loaded.body("Ann")).toMatchObject({ x: 2, y: 0 });
});

test("what a command or a measure does to the map is undone", async () => {
  const meddle = `w:object("gate").open = false w:build_wall({ 0, 1 }) w:set_ground({ 5, 0 }, "mud")`;
  const run = await found(
    YARD,
    `${WALKERS} it:command({ name = "meddle", what = "x", run = function(me, w) ${meddle} return w:way(me, "goal") or "cut off" end })`,
  );
  for (const isChanged of [false, true]) {
    if (isChanged) await run.send("wall", { x: 1, y: 1, up: false });
    const digest = await run.digest();
    expect((await run.command("Ann", "meddle", [])).text).toBe(isChanged ? "LEFT" : "cut off");
    expect([await cost(run), await run.digest()]).toEqual([4, digest]);
  }
});

test("a door closed in one lane is open in the others, and in that lane's next episode", async () => {
  const world = scratch({
    "world.lua": worldOf(
      YARD,
      `${WALKERS} it:episode({ ticks = 3 })
      it:reward({ extrinsic = function(me, w) return w:way_cost(me, "goal") end })`,
    ),
  });
  const env = await openEnvironment({ world, lanes: 3, threads: 1, learners: ["Ann"] });
  onTestFinished(() => env.close());
  const { actions } = env.spec;
  const step = async (...names: string[]): Promise<number[][]> => {
    const { rewards, masks } = await env.step(Int32Array.from(names, (name) => actions.indexOf(name)));
    return [[...rewards], names.map((_, lane) => masks[lane * actions.length + actions.indexOf("RIGHT")]!)];
  };
  await env.reset();
  expect(await step("UP", "CLOSE gate", "UP")).toEqual([
    [4, 14, 4],
    [1, 0, 1],
  ]);
  expect(await step("RIGHT", "RIGHT", "CLOSE gate")).toEqual([
    [3, 14, 14],
    [1, 0, 0],
  ]);
  await step("UP", "UP", "UP");
  expect(await step("UP", "UP", "UP")).toEqual([
    [4, 4, 4],
    [1, 1, 1],
  ]);
});

test.each([
  [`w:build_wall({ 3, 0 })`, '"gate" is there. Set its `open`'],
  [`w:remove_wall({ x = 7, y = 0 })`, "7,0 is outside the grid"],
  [`w:set_ground({ 0, 0 }, "mdu")`, 'Did you mean "mud"'],
])("%s is an error", async (code, message) => {
  const run = await found(YARD, `${WALKERS} it:rule({ run = function(w) ${code} end })`);
  await expect(run.advance(1)).rejects.toThrow(message);
});

const CHURN = `
local COSTS = { mud = 2, bog = 5 }
it:ground({ name = "mud", cost = COSTS.mud })
it:ground({ name = "bog", cost = COSTS.bog })
it:kind({ name = "a", sight = 20, count = 1 })
it:input({ name = "change", args = { x = { type = "integer" }, y = { type = "integer" }, to = { type = "text" } }, run = function(w, at)
  w[at.to == "#" and "build_wall" or "remove_wall"](w, at)
  w:set_ground(at, COSTS[at.to] and at.to or nil)
end })
it:command({ name = "survey", what = "x", run = function(_, w, words)
  local costs = {}
  for cell = 0, w.width * w.height - 1 do
    local at = { x = cell % w.width, y = math.floor(cell / w.width) }
    costs[cell + 1] = string.format("%d", w:inside(at) and w:way_cost(at, { tonumber(words[1]), tonumber(words[2]) }) or -1)
  end
  return table.concat(costs, " ")
end })
it:command({ name = "sights", what = "x", run = function(me, w)
  local seen = {}
  for cell = 0, w.width * w.height - 1 do
    seen[cell + 1] = w:sees(me, { x = cell % w.width, y = math.floor(cell / w.width) }) and "o" or "."
  end
  return table.concat(seen)
end })
it:input({ name = "stand", args = { at = { type = "point" } }, run = function(w, args) w:place(w:body(1), args.at) end })`;

const COSTS: Record<string, number> = { ".": 1, mud: 2, bog: 5 };

interface Layout {
  width: number;
  height: number;
  wraps: boolean;
  diagonals: boolean;
  cells: string[];
}

/** The cost of the cheapest way from each cell, by relaxing every move until none gets cheaper. */
function bruteCosts({ width, height, wraps, diagonals, cells }: Layout, goal: number): number[] {
  const at = (x: number, y: number): number =>
    wraps
      ? ((y + height) % height) * width + ((x + width) % width)
      : x < 0 || y < 0 || x >= width || y >= height
        ? -1
        : y * width + x;
  const isOpen = (cell: number): boolean => cell >= 0 && cells[cell] !== "#";
  const steps = [-1, 0, 1]
    .flatMap((dx) => [-1, 0, 1].map((dy) => ({ dx, dy })))
    .filter(({ dx, dy }) => diagonals || dx * dy === 0);
  const costs = cells.map((_, cell) => (cell === goal ? 0 : Infinity));
  for (const _ of cells) {
    for (const cell of [...cells.keys()].filter(isOpen)) {
      const x = cell % width;
      const y = Math.floor(cell / width);
      for (const { dx, dy } of steps) {
        const to = at(x + dx, y + dy);
        if (isOpen(to) && (isOpen(at(x + dx, y)) || isOpen(at(x, y + dy))))
          costs[cell] = Math.min(costs[cell]!, costs[to]! + COSTS[cells[cell]!]!);
      }
    }
  }
  return costs.map((each) => (each === Infinity ? -1 : each));
}

test(
  "as walls and ground change, routes cost what brute force finds, and sight is as on a map that was drawn so",
  async () => {
    const host = await testHost();
    const mark = fc.constantFrom(".", ".", "#", "#", "mud", "bog");
    const size = fc.integer({ min: 2, max: 7 });
    const change = fc.record({ cell: fc.noBias(fc.nat()), to: mark, goal: fc.noBias(fc.nat()) });
    const layouts = fc.record({
      width: size,
      height: size,
      wraps: fc.boolean(),
      diagonals: fc.boolean(),
      drawn: fc.array(mark, { minLength: 49, maxLength: 49 }),
      changes: fc.array(change, { minLength: 12, maxLength: 12 }),
    });
    await fc.assert(
      fc.asyncProperty(fc.noBias(layouts), async ({ drawn, changes, ...shape }) => {
        const { width, height, wraps, diagonals } = shape;
        const cells = ["mud", "bog", ...drawn].slice(0, width * height);
        const foundAsItStands = (): Promise<Run> => {
          const rows = cells
            .map((each) => each[0])
            .join("")
            .match(new RegExp(`.{${width}}`, "g"))!;
          const legend = ["mud", "bog"].filter((name) => cells.includes(name)).map((name) => `${name[0]} = "${name}"`);
          const space = `{ type = "grid", map = { "${rows.join('", "')}" }, legend = { ${legend.join()} }, opaque = true,
            diagonals = ${diagonals}, boundary = "${wraps ? "wrap" : "clamp"}" }`;
          return host.found(scratch({ "world.lua": worldOf(space, CHURN) }));
        };
        const run = await foundAsItStands();
        const pointOf = (cell: number) => ({ x: cell % width, y: Math.floor(cell / width) });
        for (const { cell, to, goal } of changes) {
          await run.send("change", { ...pointOf(cell % cells.length), to });
          cells[cell % cells.length] = to;
          // The first cell is asked for each time, so that a route which outlived a change would show.
          for (const each of [0, goal % cells.length].filter((end) => cells[end] !== "#")) {
            const { text } = await run.command(1, "survey", Object.values(pointOf(each)).map(String));
            expect(text!.split(" ").map(Number)).toEqual(bruteCosts({ ...shape, cells }, each));
          }
        }
        fc.pre(cells.some((each) => each !== "#"));
        const afresh = await foundAsItStands();
        for (const cell of [...cells.keys()].filter((each) => cells[each] !== "#").slice(0, 8)) {
          for (const each of [run, afresh]) await each.send("stand", { at: pointOf(cell) });
          expect(await run.command(1, "sights", [])).toEqual(await afresh.command(1, "sights", []));
        }
        await Promise.all([run.close(), afresh.close()]);
      }),
      cases(20),
    );
  },
  FUZZ_TIMEOUT_MS,
);
