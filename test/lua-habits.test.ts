// What ordinary Lua does in a world: writes to the engine's fields, weak tables, and tables as keys.
import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import type { Run } from "../src/index.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { scratch, testHost, worldWith } from "./support/scratch.js";

/** Runs one tick of a world whose one body, Ann, runs `code` on line 5. */
async function ticked(code: string, runtime = "wasmoon"): Promise<Run> {
  const world = worldWith(
    `it:setup(function(w) w:spawn("p", { name = "Ann", x = 1, y = 1 }) end)
     it:kind({ name = "p", state = { pos = { x = 0 }, out = false }, tick = function(me, w)
       ${code}
     end })`,
    "params = { rate = 1, wide = 2 }",
  );
  const run = await (await testHost({ runtime })).found(world);
  await run.advance(1);
  return run;
}

const result = async (code: string, runtime?: string): Promise<unknown> =>
  (await (await ticked(code, runtime)).body("Ann"))["out"];

describe("a write to what the engine keeps is refused at its line", () => {
  test.each([
    ["me.alive = false", "Ann.alive cannot be set. End it with w:kill"],
    ['me.kind = "sick"', "Ann.kind cannot be set"],
    ['me.name = "King"', "Ann.name cannot be set"],
    ["me.id = 7", "Ann.id cannot be set"],
    ['me.persona = "Bold."', "Ann.persona cannot be set"],
    ['me.mind = "habit"', "Ann.mind cannot be set"],
    ["me.x = (me.x + 1) % 10", "Ann.x cannot be set. Move it with w:move or w:place"],
    ["me.out, me.y = 1, 2", "Ann.y cannot be set"],
    ["local t = {} if t then me.x, t.n = 3, 4 end", "Ann.x cannot be set"],
    ['me["x"] = 3', "Ann.x cannot be set"],
    ["for key, value in pairs({ y = 3 }) do me[key] = value end", "Ann.y cannot be set"],
    ['local AXES = { "x" } me[AXES[1]] = 3', "Ann.x cannot be set"],
    ['w:body("Ann").alive = false', "Ann.alive cannot be set"],
    ["w:bodies()[1].x=2", "Ann.x cannot be set"],
    ['rawset(me, "x", 3)', "Ann.x cannot be set"],
    ["w.params.rate = 2", "w.params.rate cannot be changed"],
    ["local p = w.params p.rate = 2", "w.params.rate cannot be changed"],
    ['rawset(w.params, "rate", 2)', "w.params.rate cannot be changed"],
    ["w.params = {}", "w.params cannot be changed"],
  ])("%s", async (code, message) => {
    await expect(ticked(code)).rejects.toMatchObject({ line: 5, message: expect.stringContaining(message) });
  });

  test("one that gets past the guard fails the run, and is never stored as a result", async () => {
    const host = await testHost();
    const run = await host.found(
      worldWith(`it:kind({ name = "p", count = 1, tick = function(me) me[("ali" .. "ve")] = false end })`),
    );
    await run.advance(1);
    await run.close();
    expect(await host.storedRun(run.id)).toMatchObject({
      status: "failed",
      error: expect.stringContaining("`alive` of p 1"),
    });
  });

  test.each([
    ["me.pos.x = 4 me.out = me.pos.x", 4],
    ["local t = {} do local _ENV = {} t.x = 2 end me.out = t.x", 2],
    [
      "local n = 0 local t = setmetatable({}, { __index = function() n = n + 1 return {} end }) t.a.x = 1 me.out = n",
      1,
    ],
    ["me.z = 3 me.out = me.z", 3],
    ["local t = { me.x, name = 2; me.y, x = 5 } me.out = t.x + t.name + t[2]", 8],
    ["local t = { 1 + me.x, kind = 2 } t.name, t.x = 1, 2 me.out = t.kind + t.x", 4],
    ["local n = 0 local function f() n = n + 1 return me.pos end f().x = 1 me.out = n", 1],
    ['local s = "me.x = 1" --[[ me.y = 2 ]] me.out = #s', 8],
    ["me.out = me.x == 1 and me.y >= 1 and me.name ~= 2", true],
    [
      'local names = {} for name in pairs(w.params) do names[#names + 1] = name end me.out = table.concat(names, " ")',
      "rate wide",
    ],
  ])("but not %s", async (code, expected) => {
    expect(await result(code)).toBe(expected);
  });
});

for (const runtime of RUNTIME_NAMES) {
  on(runtime)(`on ${runtime}, tables as keys go by their contents, and writes are guarded`, async () => {
    const code = `local function node(name, next) return { next = { deep = { name = name } }, peer = next } end
      local a, b = node("a"), node("b")
      a.peer, b.peer = b, a
      local set = setmetatable({ 7, [{ x = 2, y = 1 }] = "far", [{ x = 1, y = 10 }] = "near", [me] = "me", [b] = "b", [a] = "a" }, { __mode = "k" })
      local twins, walked = { [{}] = "second", [{}] = "first" }, {}
      for _, t in ipairs({ set, twins }) do
        for _, value in pairs(t) do walked[#walked + 1] = tostring(value) end
      end
      local key, value = next(set, me)
      me.out = table.concat(walked, " ") .. " " .. value .. " " .. tostring(getmetatable(set).__mode)`;
    expect(await result(code, runtime)).toBe("7 me a b near far first second a nil");
    await expect(ticked("local k = 'x' me[k] = 2", runtime)).rejects.toMatchObject({ line: 5 });
  });
}

test("keys that nothing tells apart are refused by pairs, and still have a digest", async () => {
  await expect(ticked("for _ in pairs({ [{ n = 1 }] = true, [{ n = 1 }] = true }) do end")).rejects.toThrow(
    /world\.lua:5: .*hold the very same things/,
  );
  const code = "local a, b = {}, {} me.out = { [a] = true, [b] = true } me.pos = { b }";
  const digests = await Promise.all([1, 2, 3, 4, 5, 6].map(async () => (await ticked(code)).digest()));
  expect(new Set(digests).size).toBe(1);
});

test("a weak table keeps all that is put in it, even if its mode is set later", async () => {
  const code = `local late = {} local a, b = setmetatable({}, { __mode = "v" }), setmetatable({}, late) late.__mode = "v"
    a[1], b[1] = {}, {}
    for i = 1, 200000 do local _ = { i } end
    me.out = #a + #b`;
  expect(await result(code)).toBe(2);
});

test("a data file or module whose name is worked out mid-run is read, and kept with the run", async () => {
  const folder = scratch({
    "day0.json": "[1]",
    "day1.json": "[20]",
    "day2.json": "[300]",
    "rule1.lua": "return 4000",
    "world.lua": `local world = require("world")
      local it = world.new({ name = "days", space = { type = "aspatial" }, state = { sum = 0 } })
      it:rule({ run = function(w)
        w.state.sum = w.state.sum + world.data("day" .. w.tick .. "." .. "json")[1]
        if w.tick == 1 then w.state.sum = w.state.sum + require("rule" .. w.tick) end
      end })
      return it`,
  });
  const host = await testHost();
  const first = await host.found(folder);
  await first.advance(2);
  await first.close();
  const resumed = await host.resume(first.id);
  await resumed.advance(1);
  expect(await resumed.state()).toEqual({ sum: 4321 });
  await resumed.close();

  rmSync(folder, { recursive: true });
  const fork = await host.fork(first.id, { at: 0 });
  await fork.advance(3);
  expect(await fork.state()).toEqual({ sum: 4321 });
  await expect(fork.advance(1)).rejects.toThrow('there is no data file "day3.json"');
});
