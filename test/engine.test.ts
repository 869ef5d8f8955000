import { writeFileSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { checkWorld, LuaError } from "../src/index.js";
import { testHost, worldWith } from "./support/scratch.js";

const found = async (declarations: string, settings?: string) =>
  (await testHost()).found(worldWith(declarations, settings));

describe("the tick", () => {
  test("runs bodies, then meters and rules, then deaths and fields", async () => {
    const run = await found(
      `local function log(w, text) table.insert(w.state.log, text) end
       it:meter({ name = "life", initial = 1, max = 9, passive = 1, lethal_min = true })
       it:field({ name = "f", initial = 0, every = 100, update = function(v, w) log(w, "field " .. #w:bodies()) return v end })
       it:rule({ run = function(w) log(w, "rule " .. tostring(w:body(1).life)) w:body(2).life = 50 end })
       it:verb({ name = "act", run = function(me, w) log(w, "act " .. me.id) end })
       it:kind({ name = "k", habit = function() return "act" end, tick = function(me, w) log(w, "tick " .. me.id) end })
       it:setup(function(w) w:spawn("k") w:spawn("k") end)`,
      "state = { log = {} }",
    );
    await run.advance(1);
    expect((await run.state()).log).toEqual(["act 1", "tick 1", "act 2", "tick 2", "rule 0", "field 1"]);
    expect([await run.body(1), await run.body(2)]).toMatchObject([
      { alive: false, life: 0 },
      { alive: true, life: 9 },
    ]);
  });

  test("a body removed mid-tick acts no more, and one born waits for the next", async () => {
    const run = await found(
      `it:kind({ name = "a", tick = function(me, w)
         table.insert(w.state.log, me.id)
         if w.tick == 0 then w:remove(w:body(2)) w:spawn("a") w:spawn("b") end end })
       it:kind({ name = "b", tick = function(me, w) table.insert(w.state.log, me.id) end })
       it:setup(function(w) w:spawn("a") w:spawn("a") end)`,
      "state = { log = {} }",
    );
    await run.advance(2);
    expect((await run.state()).log).toEqual([1, 1, 3, 4]);
  });

  test("law binds a habit, which idles and is counted", async () => {
    const run =
      await found(`it:verb({ name = "steal", run = function(me) me.loot = 1 end }) it:law({ { never = "steal" } })
      it:kind({ name = "k", state = { loot = 0 }, habit = function() return "steal" end }) it:setup(function(w) w:spawn("k") end)`);
    await run.advance(5);
    expect([(await run.body(1)).loot, (await run.summary()).steps.refusedHabits]).toEqual([0, { law: 5 }]);
  });

  test("a spread verb works through its span, and repeats merge into one row", async () => {
    const run = await found(`
      it:verb({ name = "eat", ticks = 6, every = 2, run = function(_, _, step) step.bites = 0 end,
        each = function(_, _, step) step.bites = step.bites + 1 end, memory = { text = "{me} ate {bites} bites", merge = true } })
      it:verb({ name = "rest" })
      it:kind({ name = "k", sight = 1, habit = function(_, w) return w.tick < 18 and "eat" or "rest" end })
      it:setup(function(w) w:spawn("k", { name = "Al" }) end)`);
    await run.advance(30);
    expect(await run.memories()).toMatchObject([{ tick: 18, text: "Al ate 9 bites", data: { bites: 9, times: 3 } }]);
  });

  test("an event reaches those in sight or those named, and an ending stops the run", async () => {
    const run = await found(`it:kind({ name = "k", sight = 2 })
      it:setup(function(w) for _, x in ipairs({ 0, 2, 9 }) do w:spawn("k", { x = x, y = 0 }) end end)
      it:rule({ every = 3, run = function(w)
        w:event("shout", { by = w:body(1) }) w:event("secret", { to = w:body(3) }) w:event("dawn") w:finish({ outcome = "over" })
      end })`);
    const audiences: Record<string, number[]> = {};
    run.on("event", ({ name, audience }) => (audiences[name] = audience.toSorted((a, b) => a - b)));
    await run.advance(100);
    expect([audiences, run.tick, run.outcome]).toMatchObject([
      { shout: [1, 2], secret: [3], dawn: [1, 2, 3] },
      3,
      "over",
    ]);
  });

  test("an input is checked, and a refused one changes nothing", async () => {
    const run = await found(
      `it:input({ name = "rain", args = { mm = { type = "number", max = 9 } }, run = function(w, a) w.state.mm = a.mm end })`,
    );
    await expect(run.send("rian")).rejects.toThrow('Did you mean "rain"?');
    await expect(run.send("rain", { mm: 10 })).rejects.toThrow("mm must be at most 9");
    // Calls take effect in the order made, awaited or not.
    void run.send("rain", { mm: 2.5 });
    expect(await run.state()).toEqual({ mm: 2.5 });
  });
});

describe.each(["wasmoon", "fengari"])("determinism on %s", (runtime) => {
  const stateAfter = async (body: string) =>
    (
      await (
        await testHost({ runtime })
      ).found(worldWith(`it:kind({ name = "k" }) it:setup(function(w) local s = w.state ${body} end)`))
    ).state();

  test("pairs and next have a fixed order, and sort is stable", async () => {
    const state = await stateAfter(`
      local a, b = w:spawn("k"), w:spawn("k")
      local t = { z = 1, [b] = 1, [10] = 1, a = 1, [true] = 1, [a] = 1, [2] = 1 }
      s.pairs, s.next, s.sorted = {}, {}, {}
      for key in pairs(t) do table.insert(s.pairs, tostring(key)) end
      for key in next, t do table.insert(s.next, tostring(key)) t[key] = nil end
      for i = 1, 20 do s.sorted[i] = i end
      table.sort(s.sorted, function(x, y) return x % 2 < y % 2 end)
      s.refused = not pcall(pairs, { [{}] = 1, [{}] = 1 })`);
    const order = ["2", "10", "a", "z", "true", "k 1", "k 2"];
    const counting = Array.from({ length: 10 }, (_, i) => 2 * i + 2);
    expect(state).toEqual({
      pairs: order,
      next: order,
      sorted: [...counting, ...counting.map((n) => n - 1)],
      refused: true,
    });
  });

  test("the portable maths are right to 14 digits", async () => {
    const { rows } = await stateAfter(`s.rows = {}
      for i = 1, 300 do
        local x, m = (math.random() - 0.5) * 200, math
        s.rows[i] = { x, m.sin(x), m.cos(x), m.exp(x), m.log(m.abs(x)), m.atan(x), m.atan(3, x), m.asin(x / 100), m.pow(m.abs(x), 0.3) }
      end`);
    for (const [x, ...got] of rows as [number, ...number[]][]) {
      const exact = [
        Math.sin(x),
        Math.cos(x),
        Math.exp(x),
        Math.log(Math.abs(x)),
        Math.atan(x),
        Math.atan2(3, x),
        Math.asin(x / 100),
        Math.abs(x) ** 0.3,
      ];
      exact.forEach((value, i) => expect(Math.abs(got[i]! - value) / Math.max(1, Math.abs(value))).toBeLessThan(1e-14));
    }
  });
});

describe("state", () => {
  const digestOf = async (value: string) => (await found(`it:setup(function(w) w.state.v = ${value} end)`)).digest();

  test("the digest takes numbers by value, and nothing else", async () => {
    const digests = await Promise.all(["1", "1.0", "0", "-0.0", "1 + 2 ^ -52", '"1"', "{ 1 }"].map(digestOf));
    expect(digests.map((digest) => digests.indexOf(digest))).toEqual([0, 0, 2, 2, 4, 5, 6]);
  });

  test("a save keeps shared tables shared and bodies themselves, and loads into an edited world", async () => {
    const world = worldWith(`it:kind({ name = "k", state = { pot = false, friend = false } })
      it:setup(function(w) local pot = { n = 0 } w.state.first = w:spawn("k", { pot = pot, friend = w:spawn("k", { pot = pot }) }) end)
      it:rule({ run = function(w) local me = w.state.first me.pot.n = me.pot.n + 1 w:move(me.friend, 0, -9) end })`);
    const host = await testHost();
    const save = await (await host.found(world)).save();
    writeFileSync(world, readFileSync(world, "utf8").replace("friend = false", "friend = false, hat = 7"));
    const loaded = await host.load(save, { world });
    await loaded.advance(3);
    expect(await loaded.body(1)).toMatchObject({ pot: { n: 3 }, y: 0, hat: 7 });
  });

  test("check finds arithmetic that differs between runtimes", async () => {
    const wide = await checkWorld(worldWith("it:rule({ run = function(w) w.state.n = (w.state.n or 1) * 1000 end })"), {
      ticks: 6,
    });
    expect(wide.at(-1)).toMatchObject({ ok: false, text: expect.stringContaining("by tick 4, w.state.n") });
  });
});

describe("errors", () => {
  test.each([
    [
      'it:verb({\n  name = "pick",\n  tikcs = 4,\n})',
      /world.lua:5: verb "pick" has no key "tikcs". Did you mean "ticks"\?/,
    ],
    [
      'it:verb({ name = "take" })\nit:law({\n  { never = "tkae" },\n})',
      /world.lua:5: clause 1: there is no verb "tkae". Did you mean "take"\?/,
    ],
    ['it:kind({\n  name = "k"\n  sight = 1,\n})', /world.lua:5: syntax error: .*A comma is probably missing/],
    ["if 1 != 2 then end", /world.lua:3: syntax error: .*~=/],
    ['it:verb({ name = "v",\n  ticks = 0 })', /world.lua:4: verb "v": ticks must be a whole number from 1 up/],
    ['it:vreb({ name = "v" })', /world.lua:3: .*Did you mean "verb"\?/],
    [
      'it:kind({ name = "k", state = { basket = 0 } })\nit:setup(function(w)\n  w:spawn("k", { baskte = 1 })\nend)',
      /world.lua:5: .*Did you mean "basket"\?/,
    ],
    ["total = 0", /world.lua:3: "total" is not declared/],
  ])("%s", async (declarations, message) => {
    await expect(found(declarations)).rejects.toThrow(message);
  });

  test.each(["wasmoon", "fengari"])(
    "on %s, an error at run time names the tick, body, file and line, and stops the run",
    async (runtime) => {
      const world = worldWith(`it:kind({ name = "k", tick = function(me, w)
      if w.tick == 7 and me.name then w:move(me, nil, 1) end end })
      it:setup(function(w) w:spawn("k") w:spawn("k", { name = "Wren" }) end)`);
      const run = await (await testHost({ runtime })).found(world);
      const error = await run.advance(100).catch((thrown: unknown) => thrown);
      expect(error).toBeInstanceOf(LuaError);
      expect(error).toMatchObject({ tick: 7, body: "Wren", file: world, line: 4 });
      await expect(run.digest()).rejects.toBe(error);
    },
  );
});
