// How a refused step and a difference between runs read at a terminal.
import { expect, test } from "vitest";
import { moonvale, scratch } from "./support/scratch.js";
import { found, GRID, worldOf } from "./support/worlds.js";

test("a step that is refused when due is told in its turn, and by the names of its bodies", async () => {
  const declarations = `it:verb({ name = "greet", args = { to = { type = "body" } } })
    it:law({ { never = "greet" } })
    it:kind({ name = "person", sight = 20 })
    it:setup(function(w)
      local ann, bo = w:spawn("person", { name = "Ann" }), w:spawn("person", { name = "Bo" })
      w:give_plan(ann, { { wait = 4 }, { verb = "greet", to = bo } })
    end)
    it:rule({ run = function(w) if w.tick == 5 then w:kill(w:body("Bo")) end end })`;
  const cwd = scratch({ "world.lua": worldOf(GRID, declarations) });
  const { stdout } = await moonvale(["run", "world.lua", "--ticks", "10"], { cwd });
  expect(stdout).toMatch(/4 {2}Ann's step .* greet to="Bo" → refused by law.*\n +5 {2}Bo died/);
});

test("an object that `where` turns down is refused in plain words", async () => {
  const run = await found(
    GRID,
    `it:object({ name = "stove", at = { 0, 0 }, state = { lit = true } })
    it:verb({ name = "light", args = { stove = { type = "object", where = function(stove) return not stove.lit end } } })
    it:kind({ name = "cook" }) it:setup(function(w) w:spawn("cook", { x = 0, y = 1 }) end)`,
  );
  expect((await run.propose(1, [{ verb: "light", stove: "stove" }])).why).toBe(
    "step 1: stove will not do for that now",
  );
});

test("diff keeps a key with a line break on one line", async () => {
  const rule = `it:rule({ run = function(w) w.state["a\\nb"] = w.params.n end })`;
  const cwd = scratch({ "world.lua": worldOf(`${GRID}, params = { n = 1 }`, rule) });
  const { stdout } = await moonvale(["run", "world.lua", "--ticks", "2", "--json"], { cwd });
  await moonvale(["run", "world.lua", "--ticks", "2", "--set", "n=2"], { cwd });
  const told = await moonvale(["diff", JSON.parse(stdout).run, "last"], { cwd });
  expect(told.stdout).toMatch(/^w\.state\["a\\nb"\] +1 +2$/m);
});
