// Walls, corners and wrapped edges, each held against a plain look at every cell.
import fc from "fast-check";
import { expect, test } from "vitest";

import { Console } from "../src/index.js";
import { Orders } from "../src/viewer/orders.js";
import { scratch, testHost } from "./support/scratch.js";
import { found, worldOf } from "./support/worlds.js";

type Cell = [x: number, y: number];

const cellsOf = (width: number, height: number): Cell[] =>
  Array.from({ length: width * height }, (_, i) => [i % width, Math.floor(i / width)]);

const mod = (value: number, period: number): number => ((value % period) + period) % period;

// In the order of the engine's moves.
const STEPS: Cell[] = [
  [0, -1],
  [0, 1],
  [-1, 0],
  [1, 0],
  [-1, -1],
  [1, -1],
  [-1, 1],
  [1, 1],
];

const rowsOf = <T>(item: fc.Arbitrary<T>, most: number): fc.Arbitrary<T[][]> =>
  fc
    .tuple(fc.integer({ min: 1, max: most }), fc.integer({ min: 1, max: most }))
    .chain(([width, height]) =>
      fc.array(fc.array(item, { minLength: width, maxLength: width }), { minLength: height, maxLength: height }),
    );

const maps = rowsOf(fc.constantFrom(".", ".", "#"), 6).filter((rows) => rows.flat().includes("."));

/** What a body on each open cell can do. Cells are numbered row by row. */
const SURVEY_OF_MAP = `
it:field({ name = "number", initial = function(w, x, y) return y * w.width + x end })
it:kind({ name = "p", sight = 20 })
it:setup(function(w)
  local function number(point) return point.y * w.width + point.x end
  local open = {}
  for y = 0, w.height - 1 do for x = 0, w.width - 1 do
    if w:inside(x, y) then open[#open + 1] = { x = x, y = y } end
  end end
  w.state.survey = {}
  for i, home in ipairs(open) do
    local me = w:spawn("p", nil, home)
    local function after(deed, ...)
      deed(w, me, ...)
      local cell = number(me)
      w:place(me, home)
      return cell
    end
    local found = { steps = {}, seen = {}, walked = {}, wandered = {}, reached = {}, around = { w.number:around(me) } }
    for _, step in ipairs({ ${STEPS.map((step) => `{ ${step.join()} }`).join()} }) do
      table.insert(found.steps, after(w.move, step[1], step[2]))
      for _ = 1, 20 do table.insert(found.wandered, after(w.wander)) end
    end
    for _, goal in ipairs(open) do
      if w:sees(me, goal) then table.insert(found.seen, number(goal)) end
      if after(function() while w:walk(me, goal) do end end) == number(goal) then table.insert(found.walked, number(goal)) end
      table.insert(found.reached, after(w.approach, goal))
      table.insert(found.reached, after(w.move, goal.x - me.x, goal.y - me.y))
    end
    w.state.survey[i] = found
  end
end)`;

type Survey = Record<"steps" | "seen" | "walked" | "wandered" | "reached" | "around", number[]>;

/** The rule, said again in another way: a diagonal step needs floor on at least one side. */
function floorPlan(rows: string[][], wraps: boolean) {
  const width = rows[0]!.length;
  const height = rows.length;
  const inside = (value: number, extent: number): number =>
    wraps ? mod(value, extent) : Math.min(extent - 1, Math.max(0, value));
  const numberOf = ([x, y]: Cell): number => inside(y, height) * width + inside(x, width);
  const isOpen = (cell: Cell): boolean => rows.flat()[numberOf(cell)] === ".";
  const canStep = ([x, y]: Cell, [dx, dy]: Cell): boolean =>
    isOpen([x + dx, y + dy]) && (isOpen([x + dx, y]) || isOpen([x, y + dy]));
  const isInside = ([x, y]: Cell): boolean => wraps || rows[y]?.[x] !== undefined;
  const cells = cellsOf(width, height);
  return {
    open: cells.filter(isOpen),
    numberOf,
    after: (from: Cell, step: Cell): number =>
      numberOf(canStep(from, step) ? [from[0] + step[0], from[1] + step[1]] : from),
    isUnobstructed: (from: Cell, step: Cell): boolean =>
      canStep(from, step) && isInside([from[0] + step[0], from[1] + step[1]]),
    /** The cells that straight steps alone lead to. */
    roomOf(from: Cell): number[] {
      const room = new Set([numberOf(from)]);
      for (const number of room) {
        const [x, y] = cells[number]!;
        for (const [dx, dy] of STEPS.slice(0, 4)) if (isOpen([x + dx, y + dy])) room.add(numberOf([x + dx, y + dy]));
      }
      return [...room].sort((a, b) => a - b);
    },
  };
}

test("nothing moves, sees or spreads between walls that meet at a corner", async () => {
  const host = await testHost();
  await fc.assert(
    fc.asyncProperty(maps, fc.boolean(), async (rows, wraps) => {
      const map = rows.map((row) => `"${row.join("")}"`).join();
      const space = `{ type = "grid", map = { ${map} }, diagonals = true, opaque = true, boundary = "${wraps ? "wrap" : "clamp"}" }, moves = true`;
      const run = await host.found(scratch({ "world.lua": worldOf(space, SURVEY_OF_MAP) }));
      const surveys = (await run.onlooker.state())["survey"] as Survey[];
      const plan = floorPlan(rows, wraps);
      for (const [i, home] of plan.open.entries()) {
        const { steps, seen, walked, wandered, reached, around } = surveys[i]!;
        const own = plan.numberOf(home);
        const room = plan.roomOf(home);
        const free = STEPS.filter((step) => plan.isUnobstructed(home, step)).map((step) => plan.after(home, step));
        expect(steps).toEqual(STEPS.map((step) => plan.after(home, step)));
        expect(new Set(wandered)).toEqual(new Set(free.length > 0 ? free : [own]));
        expect(walked).toEqual(room);
        expect(room).toEqual(expect.arrayContaining([...seen, ...reached]));
        expect(seen).toEqual(plan.open.filter((_, j) => surveys[j]!.seen.includes(own)).map(plan.numberOf));
        expect((await run.reading(i + 1)).grounding.ids).toHaveLength(seen.length);
        expect((await run.observe(i + 1)).mask.slice(0, 8)).toEqual(
          STEPS.map((step) => plan.isUnobstructed(home, step)),
        );

        const others = [...new Set(free)].filter((cell) => cell !== own);
        const values = others.length > 0 ? others : [own];
        expect(around).toEqual([
          Math.min(...values),
          Math.max(...values),
          values.reduce((a, b) => a + b) / values.length,
        ]);
      }
      await run.close();
    }),
    { seed: 1, numRuns: 50 },
  );
});

test.each([
  ["one wall beside a diagonal", '".#.", "...", "..."', true],
  ["two walls that do not touch", '".#.", "...", ".#."', true],
  ["a corner at the start", '".#.", "#..", "..."', false],
  ["a corner at the end", '"...", "..#", ".#."', false],
  ["a wall on the line", '"...", ".#.", "..."', false],
])("sight and a long move agree about %s", async (_, map, isClear) => {
  const run = await found(
    `{ type = "grid", map = { ${map} }, opaque = true }`,
    `it:kind({ name = "p", sight = 5 }) it:setup(function(w)
      local me = w:spawn("p", { x = 0, y = 0 })
      w.state.sees = w:sees(me, { x = 2, y = 2 })
      w:move(me, 2, 2)
      w.state.moved = me.x == 2
      w:place(me, 2, 2)
      w.state.placed = me.x == 2
    end)`,
  );
  expect(await run.onlooker.state()).toEqual({ sees: isClear, moved: isClear, placed: true });
});

const METRICS = {
  euclidean: (dx: number, dy: number) => Math.sqrt(dx * dx + dy * dy),
  manhattan: (dx: number, dy: number) => dx + dy,
  chebyshev: (dx: number, dy: number) => Math.max(dx, dy),
};

test("on a small grid, every query takes each cell within its radius once", async () => {
  const host = await testHost();
  const metrics = fc.constantFrom("euclidean", "manhattan", "chebyshev");
  const radii = fc.constantFrom(0, 1, 1.5, 2, 3, Math.sqrt(13), 9);
  const check = async (rows: number[][], wraps: boolean, metric: keyof typeof METRICS, radius: number) => {
    const width = rows[0]!.length;
    const height = rows.length;
    const values = rows.flat();
    const world = worldOf(
      `{ type = "grid", size = { ${width}, ${height} }, metric = "${metric}", boundary = "${wraps ? "wrap" : "clamp"}" }, vision = { bodies = 64 }`,
      `it:field({ name = "f", initial = function(w, x, y) return ({ ${values.join()} })[y * w.width + x + 1] end })
      it:kind({ name = "p", sight = ${radius}, state = { value = 0 } })
      it:setup(function(w)
        for y = 0, w.height - 1 do for x = 0, w.width - 1 do w:spawn("p", { x = x, y = y, value = w.f:at(x, y) }) end end
        w.state.answers = {}
        for i, me in ipairs(w:bodies()) do
          local count, _, _, sum = w:survey(me, ${radius}, "value")
          w.state.answers[i] = { #w:near(me, ${radius}), w:count(me, ${radius}), count, sum, w.f:peak(me, ${radius}) }
        end
      end)`,
    );
    const run = await host.found(scratch({ "world.lua": world }));
    const gap = (a: number, b: number, extent: number): number =>
      wraps ? Math.min(mod(a - b, extent), mod(b - a, extent)) : Math.abs(a - b);
    const cells = cellsOf(width, height).map(([x, y], i) => ({ x, y, value: values[i]! }));
    type Point = { x: number; y: number };
    const distance = (a: Point, b: Point): number => METRICS[metric](gap(a.x, b.x, width), gap(a.y, b.y, height));
    const expected = cells.map((me) => {
      const near = cells.filter((cell) => distance(cell, me) <= radius);
      const peak = near.reduce((best, cell) => (cell.value > best.value ? cell : best));
      const others = near.length - 1;
      return [
        others,
        others,
        others,
        near.reduce((sum, { value }) => sum + value, -me.value + 0),
        peak.x,
        peak.y,
        peak.value,
      ];
    });
    expect((await run.onlooker.state())["answers"]).toEqual(expected);

    const { tokens, layout } = await run.observe(1);
    const column = layout.groups.find(({ type }) => type === "body")!.columns.indexOf("distance");
    const observed = tokens.find(({ type }) => type === "body")!.rows.filter(([isPresent]) => isPresent);
    const inSight = cells
      .slice(1)
      .map((cell) => distance(cell, cells[0]!))
      .filter((each) => each <= radius);
    expect(observed.map((row) => row[column])).toEqual(
      inSight.sort((a, b) => a - b).map((each) => each / METRICS[metric](width, height)),
    );
    await run.close();
  };
  await fc.assert(fc.asyncProperty(rowsOf(fc.nat(5), 8), fc.boolean(), metrics, radii, check), {
    seed: 2,
    numRuns: 150,
  });
});

const NEIGHBOURS = (far: string, near: string): string => `
it:verb({ name = "say", what = "speak", speech = true, args = { who = { type = "body" }, text = { type = "text" } } })
it:kind({ name = "p", sight = 3 })
it:setup(function(w) w:place(w:spawn("p", { name = "Far" }), ${far}) w:place(w:spawn("p", { name = "Near" }), ${near}) end)
it:player(function(w) local me = w:spawn("p", { name = "Me" }) w:place(me, 0, 0, 0) return me end)`;

test.each([
  ["a wrapped edge", `size = { 9, 9 }, boundary = "wrap"`, "3,0", "8,0"],
  ["the metric", `size = { 9, 9 }, metric = "chebyshev"`, "4,0", "3,3"],
  ["a third axis", `size = { 9, 9, 9 }`, "1,0,8", "2,0,0"],
  ["a single axis", `size = { 9 }`, "5", "2"],
])("the console's who heeds %s", async (_, shape, far, near) => {
  const run = await found(`{ type = "grid", ${shape} }`, NEIGHBOURS(far, near));
  const lines: string[] = [];
  await (await Console.open(run, { write: (line) => lines.push(line) })).enter("who");
  expect(lines.slice(-2).map((line) => line.trim().split(/\s+/))).toEqual([
    ["Near", near],
    ["Far", far],
  ]);
});

test("in the viewer, you speak across a wrapped edge from where you stand", async () => {
  const run = await found(
    `{ type = "grid", size = { 9, 9 }, boundary = "wrap" }, moves = true`,
    NEIGHBOURS("3, 0", "8, 0"),
  );
  await new Orders(run).act({ verb: "say", who: 2, text: "Hello" });
  expect(await run.ledger()).toMatchObject([{ ok: true, proposal: expect.stringContaining("Hello") }]);
});

test("an onlooker measures to bodies and points, and not to a body that is gone", async () => {
  const run = await found(`{ type = "grid", size = { 9, 9 }, boundary = "wrap" }`, NEIGHBOURS("3, 0", "8, 0"));
  expect(await run.onlooker.distances(1, [2, [3, 8], 99])).toEqual([4, 1, undefined]);
});
