// What an author leans on: slips that are caught, and the helpers of `w` and of scenarios.
import fc from "fast-check";
import { expect, test } from "vitest";
import { scenariosIn } from "../src/index.js";
import { scratch, testHost } from "./support/scratch.js";
import { found, GRID, worldOf } from "./support/worlds.js";

const writing = (field: string): string =>
  `it:kind({ name = "trader", count = 1, state = { coins = 0, mode = 1, vx = 0, team_a = 0 },
     tick = function(me, w) if w.tick == 1 then me.${field} = 1 end end })`;

test.each(["coisn", "coin", "Coins", "coims", "cooins"])("writing me.%s is refused at its line", async (field) => {
  const run = await found(GRID, writing(field));
  await expect(run.advance(2)).rejects.toThrow(
    `world.lua:3: at tick 1, in the turn of trader 1: a body of kind "trader" has no "${field}". Did you mean "coins"?`,
  );
});

test.each(["target", "vy", "team_b", "coins2", "model"])("me.%s is no slip", async (field) => {
  const run = await found(GRID, writing(field));
  await run.advance(2);
  expect(await run.body(1)).toHaveProperty(field, 1);
});

test("a body that was loaded from a save is guarded too", async () => {
  const [host, world] = [await testHost(), scratch({ "world.lua": worldOf(GRID, writing("coisn")) })];
  const loaded = await host.load(await (await host.found(world)).save(), { world });
  await expect(loaded.advance(2)).rejects.toThrow("Did you mean");
});

test("a profile that is nearly one of the law's is refused, and any other is taken", async () => {
  const spawning = (profile: string): Promise<unknown> =>
    found(
      GRID,
      `it:verb({ name = "take" }) it:law({ { never = "take", unless = "bandit" } }) it:kind({ name = "person" })
       it:setup(function(w) w:spawn("person", { profile = "${profile}" }) end)`,
    );
  await expect(spawning("bandti")).rejects.toThrow(/world.lua:3: .*"bandti", and the law speaks of "bandit"/);
  await expect(spawning("farmer")).resolves.toBeDefined();
});

test("color is refused with the right spelling", async () => {
  await expect(found(GRID, `it:kind({ name = "hen", color = "red" })`)).rejects.toThrow('Did you mean "colour"?');
});

test("looks are in no hash", async () => {
  const hashWith = async (looks: string, glyph: string): Promise<string> => {
    const declarations = `it:field({ name = "grass", initial = 0, ${glyph} }) it:kind({ name = "hen", ${looks} })
      it:affordance({ name = "NEST", ${looks} }) it:item({ name = "egg", ${looks} })`;
    return (await (await found(GRID, declarations)).inspect()).hash;
  };
  const painted = await hashWith(`colour = "red", glyph = "x"`, `colour = "green", glyph = function() return "," end`);
  expect(painted).toBe(await hashWith("", ""));
});

const rooms = (opaque: boolean): string => `{ type = "grid", map = { "..#..", "....." }, opaque = ${opaque} }`;
const NEIGHBOURS = `it:kind({ name = "person", sight = 9 })
  it:verb({ name = "wave", args = { who = { type = "body" } }, memory = { text = "{me} waved" } })
  it:setup(function(w)
    for name, at in pairs({ Ann = { 1, 0 }, Bo = { 3, 0 }, Cy = { 0, 0 } }) do
      w:spawn("person", { name = name, x = at[1], y = at[2] })
    end
  end)`;

test.each([true, false])("a wall hides a body and its deeds only if it is opaque: %s", async (opaque) => {
  const run = await found(rooms(opaque), NEIGHBOURS);
  expect((await run.propose("Ann", [{ verb: "wave", who: "Bo" }])).check).toBe(opaque ? "grounding" : undefined);
  await run.propose("Ann", [{ verb: "wave", who: "Cy" }]);
  await run.advance(1);
  expect((await run.memories("Bo")).some(({ text }) => text.includes("Ann"))).toBe(!opaque);
});

test("sight is mutual, whatever the walls", async () => {
  const row = fc.string({ unit: fc.constantFrom(".", ".", "#"), minLength: 6, maxLength: 6 });
  const property = fc.asyncProperty(fc.array(row, { minLength: 5, maxLength: 5 }), async (rows) => {
    const run = await found(
      `{ type = "grid", opaque = true, map = { "......", "${rows.join('", "')}" } }`,
      `it:kind({ name = "person", sight = 9, count = 6 })
       it:measure("one_way", function(w)
         local count = 0
         for _, a in ipairs(w:bodies()) do for _, b in ipairs(w:bodies()) do
           if w:sees(a, b) ~= w:sees(b, a) then count = count + 1 end
         end end
         return count
       end)`,
    );
    expect(await run.measures()).toEqual({ one_way: 0 });
  });
  await fc.assert(property, { seed: 1, numRuns: 8 });
});

test("around leaves out walls and edges, and a hidden field is in no prompt", async () => {
  const run = await found(
    rooms(false),
    `it:field({ name = "heat", hidden = true, initial = function(_, x, y) return 10 * y + x end })
     it:kind({ name = "person", count = 1 })
     it:setup(function(w) w.state.found = { { w.heat:around(1, 0) }, { w.heat:around({ x = 2, y = 0 }) } } end)`,
  );
  // prettier-ignore
  expect(await run.state()).toEqual({ found: [[0, 11, 5.5], [2, 2, 2]] });
  expect((await run.reading(1)).here).toEqual([]);
});

test("w:may gives the seam's reason, and a template is filled while a text is left alone", async () => {
  const run = await found(
    GRID,
    `it:verb({ name = "take" }) it:law({ { never = "take" } }) it:kind({ name = "hen", sight = 1 })
     it:setup(function(w)
       local dot = w:spawn("hen", { name = "Dot" })
       w:event("told", { template = "{me}: {why}", by = dot, data = { why = select(2, w:may(dot, "take")) } })
       w:event("told", { text = "{me}", by = dot })
     end)`,
  );
  expect((await run.memories("Dot")).map(({ text }) => text)).toEqual(["Dot: clause 1: anyone may never take", "{me}"]);
});

test.each([
  [`s:equal({ a = { 1, 2 } }, { a = { 1, 3 } })`, "expected 3 at a.2, and got 2"],
  [`s:equal({ 1, "more" }, { 1 })`, `expected nil at 2, and got "more"`],
  [`s:less(2.5, 2)`, "expected 2.5 to be less than 2"],
  [`assert(1 > 2)`, "assertion failed!\nassert(1 > 2)"],
  [`s.less(1, 2)`, "write s:less(…) with a colon"],
  [`s:found("orchard"):console(7)`, "run:console: give it text, or a list of lines"],
])("a scenario with %s fails, and says why", async (line, message) => {
  const folder = scratch({ "a_test.lua": `require("scenario")("it", function(s)\n${line}\nend)` });
  const [scenario] = await scenariosIn(`${folder}/a_test.lua`);
  await expect(scenario!.run()).rejects.toThrow(`a_test.lua:2: ${message}`);
});
