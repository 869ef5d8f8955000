import fc from "fast-check";
import { expect, test } from "vitest";
import { found, worldOf } from "./support/worlds.js";
import { scratch, testHost } from "./support/scratch.js";

test.each([
  ["clamp", [0, 4]],
  ["wrap", [4, 1]],
  ["bounce", [1, 2]],
  ["sticky", [0, 3]],
])("the boundary %s acts on each axis alone", async (boundary, expected) => {
  for (const size of ["5, 5", "5, 5, 5"]) {
    const run = await found(
      `{ type = "grid", size = { ${size} }, boundary = "${boundary}" }`,
      `it:kind({ name = "a" }) it:setup(function(w) w:move(w:spawn("a", { x = 0, y = 3 }), -1, 3) end)`,
    );
    expect((await run.observe(1)).position.slice(0, 2)).toEqual(expected);
  }
});

test.each([
  ["euclidean", "clamp", 5],
  ["manhattan", "clamp", 7],
  ["chebyshev", "clamp", 4],
  ["manhattan", "wrap", 3],
])("the metric %s, under %s", async (metric, boundary, expected) => {
  const run = await found(
    `{ type = "grid", width = 5, height = 5, metric = "${metric}", boundary = "${boundary}" }`,
    `it:measure("d", function(w) return w:distance({ x = 0, y = 0 }, { x = 3, y = 4 }) end)`,
  );
  expect((await run.measures()).d).toBe(expected);
});

// Bodies jump, die and are born, and each holds every indexed query against a look at everyone.
const CHURN = (radius: number): string => `
local function audit(me, w)
  for _, kind in ipairs({ "a", false }) do
    local near, expected, dx = w:near(me, ${radius}, kind or nil), {}, 0
    for _, other in ipairs(w:bodies(kind or nil)) do
      if other ~= me and w:distance(me, other) <= ${radius} then
        expected[#expected + 1], dx = other.id, dx + w:offset(me, other)
      end
    end
    table.sort(expected)
    assert(#near == #expected and w:count(me, ${radius}, kind or nil) == #near, "count")
    for i = 1, #near do assert(near[i].id == expected[i], "order") end
    if kind == me.kind then
      local count, sum = w:survey(me, ${radius})
      assert(count == #near and math.abs(sum - dx) < 1e-6, "survey")
    end
  end
  local luck = math.random()
  if luck < 0.1 then w:spawn(me.kind) w:remove(me)
  elseif luck < 0.5 then w:wander(me)
  else w:move(me, math.random() * 8 - 4, math.random() * 8 - 4, math.random() * 8 - 4) end
end
it:kind({ name = "a", order = "mixed", tick = audit })
it:kind({ name = "b", order = "mixed", tick = audit })
it:setup(function(w) for _ = 1, 15 do w:spawn("a") w:spawn("b") end end)`;

test("indexed queries agree with looking at everyone, straight and from a save", async () => {
  const host = await testHost();
  const shapes = fc.record({
    type: fc.constantFrom("grid", "continuous"),
    size: fc
      .constantFrom(1, 2, 2, 3, 4)
      .chain((axes) => fc.array(fc.integer({ min: 1, max: 24 }), { minLength: axes, maxLength: axes })),
    boundary: fc.constantFrom("clamp", "wrap", "wrap", "bounce", "sticky"),
    metric: fc.constantFrom("euclidean", "manhattan", "chebyshev"),
  });
  await fc.assert(
    fc.asyncProperty(shapes, fc.constantFrom(0, 1, 1.5, 2, 3, 7), async (shape, radius) => {
      const space = Object.entries(shape).map(
        ([key, value]) => `${key} = ${Array.isArray(value) ? `{ ${value.join()} }` : `"${value}"`}`,
      );
      const world = scratch({ "world.lua": worldOf(`{ ${space.join(", ")} }`, CHURN(radius)) });
      const run = await host.found(world);
      await run.advance(4);
      const loaded = await host.load(await run.save(), { world });
      await Promise.all([run.advance(4), loaded.advance(4)]);
      expect(await loaded.digest()).toBe(await run.digest());
      await Promise.all([run.close(), loaded.close()]);
    }),
    { seed: 7, numRuns: 50, endOnFailure: true },
  );
});

test.each(["9, 9", "3, 9, 3"])("empty cells of %s run out only when the grid is full", async (size) => {
  const fill = (count: number) =>
    found(`{ type = "grid", size = { ${size} } }`, `it:kind({ name = "a", count = ${count} })`);
  expect(new Set((await (await fill(81)).bodies()).map(({ x, y, z }) => `${x},${y},${z}`)).size).toBe(81);
  await expect(fill(82)).rejects.toThrow("no empty cell left");
});

test("a map reads the same with CRLF, and an unknown mark is refused", async () => {
  const drawn = (rows: string) =>
    found(`{ type = "grid", map = "${rows}", legend = { K = "kitchen" } }`, `it:kind({ name = "a", count = 1 })`);
  const run = await drawn(String.raw`\r\n  ###\r\n  K.#\r\n`);
  expect([run.world.space, (await run.map(1, { width: 9, height: 9 })).rows[0]]).toEqual(["3 by 2", ["#", "#", "#"]]);
  await expect(drawn("K.Z")).rejects.toThrow('row 1 of the map has "Z". Add it to the legend');
});
