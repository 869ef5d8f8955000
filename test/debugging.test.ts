// The tools for finding a fault in a world, and for going on after one.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { type HostOptions, LimitError, LuaError, type Run, type RunOptions } from "../src/index.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { moonvale, ROOT, scratch, testHost, worldWith } from "./support/scratch.js";

const PRICES = `local prices = { list = { pear = 2 } }
function prices.of(fruit)
  return prices.list[fruit] * 2
end
return prices
`;
const SHOP = `local prices = require("prices")
local it = require("world").new({ name = "shop", space = { type = "grid", width = 9, height = 9 }, state = { ticks = 0 } })
local function pay(me, fruit)
  me.spent = me.spent + prices.of(fruit)
end
it:kind({
  name = "buyer",
  sight = 9,
  state = { spent = 0, luck = 0 },
  tick = function(me, w)
    me.luck = math.random()
    pay(me, w.tick == 130 and me.name == "Bo" and "plum" or "pear")
  end,
})
it:verb({ name = "wave", memory = { text = "{me} waved", weight = 3 } })
it:rule({ every = 25, run = function(w) w:event("bell", { text = "The bell rings." }) end })
it:input({ name = "spill", run = function(w) w.state.ticks = -1; error("spilt") end })
it:measure("spent", function(w) return w:sum("buyer", "spent") end)
it:setup(function(w)
  w:spawn("buyer", { name = "Al", x = 1, y = 1 })
  w:spawn("buyer", { name = "Bo", x = 2, y = 1 })
end)
return it
`;
const MENDED = PRICES.replace("pear = 2", "pear = 2, plum = 3");
const shop = (prices = PRICES): string => scratch({ "world.lua": SHOP, "prices.lua": prices });

async function failed(options: HostOptions = {}, runOptions: RunOptions = {}, prices = PRICES) {
  const [host, folder] = [await testHost(options), shop(prices)];
  const run = await host.found(folder, runOptions);
  const you = await run.addPlayer();
  if (options.minds) await run.cast("Al", { mind: "waver" });
  const error = (await run.advance(200).catch((thrown: unknown) => thrown)) as Error;
  return { host, folder, run, you, error };
}

describe("an error", () => {
  for (const runtime of RUNTIME_NAMES.filter((name) => name !== "luerl")) {
    on(runtime)(`has the calls in the user's files that led to it, on ${runtime}`, async () => {
      const { error } = await failed({ runtime });
      expect(error.message.replace(/\S*moonvale test \w+\//g, "").replace(/attempt.*/, "…")).toBe(
        [
          "prices.lua:3: at tick 130, in the turn of Bo: …",
          "  called from world.lua:4, in pay",
          "  called from world.lua:12, in tick",
        ].join("\n"),
      );
    });

    on(runtime)(`names a loop that does not end, and goes on once that is mended, on ${runtime}`, async () => {
      const loop = `local prices = {}
        local function half(n) for _ = 1, 20 do n = n / 2 end return n end
        function prices.of(fruit)
          local n = 1
          while fruit == "plum" and n >= 0 do
            n = select(2, pcall(half, n))
          end
          return 4
        end
        return prices`;
      const { error, run, folder } = await failed({ runtime, limits: { timeMs: 1500 } }, {}, loop);
      expect(error).toBeInstanceOf(LimitError);
      expect(error.message).toMatch(/prices.lua:5: at tick 130, in the turn of Bo: this loop does not end\n.*, in pay/);
      expect([run.tick, (await run.body("Al")).spent]).toEqual([130, 4 * 131]);
      writeFileSync(join(folder, "prices.lua"), MENDED);
      await run.reload();
      await run.advance(1);
      expect((await run.body("Bo")).spent).toBe(4 * 130 + 6);
    });
  }

  test("names a loop that keeps a world from being founded", async () => {
    const world = worldWith(`it:setup(function()\n  while true do\n    math.random()\n  end\nend)`);
    const host = await testHost({ limits: { timeMs: 1000 } });
    await expect(host.found(world)).rejects.toThrow(/world.lua:4: this loop does not end/);
  });

  test("leaves the failed state to be read, and the last whole tick to be saved", async () => {
    const { host, folder, run } = await failed();
    expect((await run.bodies()).slice(0, 2).map(({ spent }) => spent)).toEqual([4 * 131, 4 * 130]);
    expect(await run.eval("w:body('Al').spent")).toBe(4 * 131);
    expect((await run.memories("Al")).filter(({ event }) => event === "bell")).toHaveLength(5);
    await expect(run.advance(1)).rejects.toBe(run.failure);

    const again = await host.load(await run.save(), { world: folder });
    expect([again.tick, (await again.body("Al")).spent]).toEqual([130, 4 * 130]);
    await expect(again.advance(1)).rejects.toThrow(/prices.lua:3: at tick 130/);
    await run.close();
    expect(await host.storedRun(run.id)).toMatchObject({ status: "failed", tick: 130 });
    expect(await (await host.review(run.id)).eval("w:body('Al').spent")).toBe(4 * 131);
  });

  const minds = { waver: () => [{ verb: "wave" }] };
  test.each([
    ["no minds", {}, {}],
    ["short stretches", {}, { stretchTicks: 10 }],
    ["a mind", { minds }, { lockstep: true }],
    ["a mind that was asked at that very tick", { minds, thought: { wake_ticks: 10 } }, { lockstep: true }],
  ])("is gone once mended: with %s, the run is the one that never failed", async (_, options, runOptions) => {
    const { host, folder, run, you } = await failed(options, runOptions);
    await expect(run.reload()).rejects.toThrow(/prices.lua:3/);
    expect(run.isMendable).toBe(true);
    writeFileSync(join(folder, "prices.lua"), MENDED);
    await run.reload();
    await run.advance(70);

    const { run: sound } = await failed(options, runOptions, MENDED);
    const seen = async (each: Run) => [each.tick, await each.digest(), await each.memories(), await each.ledger()];
    const whole = await seen(run);
    expect(whole).toEqual(await seen(sound));
    expect((await run.body(you)).player).toBe(true);
    await run.close();
    const review = await host.review(run.id);
    expect(await review.eval("measures.spent", 199)).toBe(3 * 4 * 199 + 2);
    const fork = await host.fork(run.id, { at: 160 });
    await fork.advance(40);
    expect((await seen(fork)).slice(0, 3)).toEqual(whole.slice(0, 3));
  });

  test("in an input takes that input back", async () => {
    const folder = shop();
    const run = await (await testHost()).found(folder);
    await run.advance(5);
    await expect(run.send("spill")).rejects.toThrow("spilt");
    expect(await run.state()).toEqual({ ticks: -1 });
    writeFileSync(join(folder, "prices.lua"), MENDED);
    await run.reload();
    expect([run.tick, await run.state()]).toEqual([5, { ticks: 0 }]);
  });

  test("at the command line says how to read it and go on, and those commands work", async () => {
    const cwd = shop();
    const { stderr, code } = await moonvale(["run", "."], { cwd });
    const [debug, fork] = [...stderr.matchAll(/: moonvale (.*)/g)].map(([, words]) => words!.split(" "));
    expect(code).toBe(1);
    const read = await moonvale(debug!, { cwd, input: "w:body('Al').spent\nrequire('prices').list\nw.tock" });
    expect(read.stdout).toBe("524\n{ pear = 2 }\n");
    expect(read.stderr).toContain('w has no "tock". Did you mean "tick"?');
    writeFileSync(join(cwd, "prices.lua"), MENDED);
    const mended = await moonvale([...fork!.with(-1, "."), "--ticks", "10", "--json"], { cwd });
    expect(JSON.parse(mended.stdout).tick).toBe(140);
  });
});

describe("print", () => {
  for (const runtime of RUNTIME_NAMES) {
    on(runtime)(`shows tables alike on ${runtime}`, async () => {
      const world = worldWith(`it:kind({ name = "owl", count = 1 })
        it:rule({ run = function(w)
          local t = { 1, 2.5, "a\\n", z = { w:body(1) }, ["two words"] = true, [10] = print }
          t.own = t
          print(t, w.params, w:body(1))
        end })`);
      const run = await (await testHost({ runtime })).found(world);
      const lines: string[] = [];
      run.on("print", (line) => lines.push(line));
      await run.advance(1);
      const table = '{ 1, 2.5, "a\\n", [10] = function, own = { … }, ["two words"] = true, z = { owl 1 } }';
      expect(lines).toEqual([`${table}\t{}\towl 1`]);
    });
  }

  test("cuts a very large table short, in a script too", async () => {
    const lines: string[] = [];
    const host = await testHost({ print: (line) => lines.push(line) });
    await host.eval("local t = {} for i = 1, 1e5 do t[i] = { i } end print(t)");
    expect(lines[0]!.split("\n").slice(-3)).toEqual(["  { 100 },", "  … 99900 more,", "}"]);
  });
});

describe("typed Lua", () => {
  const LOOKS = ["math.random()", "w:near(w:body('Al'), 5)", "measures.spent", "local n = 1; return n + w.tick"];
  const SLIPS = ["w.stat.x", "1 +", "x = 1", "w:body('Al').spent.x", "measures.spnt", "w:spawn('bayer')"];

  for (const runtime of RUNTIME_NAMES) {
    on(runtime)(`that looks or slips changes nothing, and is no input, on ${runtime}`, async () => {
      const host = await testHost({ runtime });
      const [looked, unseen] = [await host.found(shop()), await host.found(shop())];
      for (const run of [looked, unseen]) await run.advance(3);
      for (const code of LOOKS) expect(await looked.eval(code)).not.toBeNull();
      for (const code of SLIPS) await expect(looked.eval(code), code).rejects.toThrow(LuaError);
      for (const run of [looked, unseen]) await run.advance(3);
      expect(await looked.digest()).toBe(await unseen.digest());
      await looked.close();
      expect(await text(host.export(looked.id, { table: "inputs", format: "jsonl" }))).toBe("");
    });
  }

  test.each([
    "w:body('Al').spent = math.random(100)",
    "w:spawn('buyer', { x = 3, y = 3 })",
    "w:kill(w:body('Al'))",
    "w:event('shout', { text = 'Oi.' })",
    "require('prices').list.pear = 7",
    "w.state.ticks = 9; error('half way')",
  ])("that changes the world is replayed: %s", async (code) => {
    const host = await testHost();
    const [run, unseen] = [await host.found(shop()), await host.found(shop())];
    await run.advance(5);
    await run.eval(code).catch((error: Error) => expect(error.message).toMatch(/half way\nWhat it had changed/));
    await run.advance(5);
    await unseen.advance(10);
    const seen = async (each: Run) => [await each.digest(), await each.memories()];
    const whole = await seen(run);
    expect(whole).not.toEqual(await seen(unseen));
    await run.close();
    const fork = await host.fork(run.id, { at: 2 });
    await fork.advance(8);
    expect(await seen(fork)).toEqual(whole);
    await expect((await host.review(run.id)).eval(code, 3)).rejects.toThrow("a stored run stays as it was");
  });

  test("is a command of the console", async () => {
    const input = "lua w.state.ticks = 4\nlua w.state\nlua w.stat\nlua w:body('Al').name";
    const { stdout } = await moonvale(["play", "."], { cwd: shop(), input });
    expect(stdout).toMatch(/the world is changed\n.*\n\{ ticks = 4 \}\n.*\nw has no "stat".*\n.*\n"Al"/);
  });
});

describe("a condition", () => {
  test("stops the run at the first tick at which it holds, and changes nothing", async () => {
    const host = await testHost();
    const [run, unseen] = [await host.found(shop()), await host.found(shop())];
    expect(await run.advanceUntil("math.random() < 2 and measures.spent > 100", 50)).toBe(true);
    expect(await run.advanceUntil("w.tick == 13", 50)).toBe(true);
    expect(run.tick).toBe(13);
    expect(await run.advanceUntil("false", 7)).toBe(false);
    await unseen.advance(20);
    expect(await run.digest()).toBe(await unseen.digest());
  });

  test("that fails, or is no expression, leaves the run whole", async () => {
    const run = await (await testHost()).found(shop());
    await expect(run.advanceUntil("w.tick = 5", 50)).rejects.toThrow("To compare, write ==");
    await expect(run.advanceUntil("w.tick > 4 and w.state.missing > 1", 50)).rejects.toThrow("attempt to compare");
    expect([run.tick, run.isOver]).toEqual([5, false]);
    await expect(run.advanceUntil("w:kill(w:body('Al'))", 50)).rejects.toThrow("It may only look");
  });

  test("at the command line gives the command that views that tick", async () => {
    const cwd = shop();
    const held = await moonvale(["run", ".", "--until", "measures.spent > 100"], { cwd });
    expect(held.stderr).toMatch(/It first holds at tick 13. To see it: moonvale view \w{12} --at 13\n/);
    const never = await moonvale(["run", ".", "--until", "false", "--ticks", "9"], { cwd });
    expect([held.code, never.code]).toEqual([0, 1]);
  });
});

describe("a profile", () => {
  const SLOW = `local function slow()
    local n = 0
    for i = 1, 20000 do n = n + i % 7 end
    return n
  end
  it:rule({ run = function(w)
    w.state.n = slow() + math.random(9)
  end })`;

  for (const runtime of RUNTIME_NAMES.filter((name) => name !== "luerl")) {
    on(runtime)(`puts the slow function and line first, and changes nothing, on ${runtime}`, async () => {
      const host = await testHost({ runtime });
      const [run, unseen] = [await host.found(worldWith(SLOW)), await host.found(worldWith(SLOW))];
      const { functions, lines } = await run.profileLua(() => run.advance(20));
      expect(functions.map(({ name, line }) => `${name} ${line}`)).toEqual(["slow 3", "run 8"]);
      expect(functions[1]!.totalSeconds).toBeGreaterThanOrEqual(functions[0]!.ownSeconds);
      expect(lines[0]!.line).toBe(5);
      await unseen.advance(20);
      expect(await run.digest()).toBe(await unseen.digest());
    });
  }

  on("luerl")("is refused where Lua cannot be watched", async () => {
    const run = await (await testHost({ runtime: "luerl" })).found(worldWith(SLOW));
    await expect(run.profileLua(() => run.advance(1))).rejects.toThrow("Use another runtime");
    expect(run.isOver).toBe(false);
  });
});

on("lua5.4")("the manual's breakpoint stops at a line, with its locals at hand", () => {
  const script = /```lua\n(-- break.lua[^]*?)```/.exec(readFileSync(join(ROOT, "docs/debugging.md"), "utf8"))![1]!;
  const cwd = scratch({ "world.lua": SHOP, "prices.lua": PRICES, "break.lua": script });
  const input = "print(me.name, fruit)\ncont\n".repeat(2);
  const { stdout } = spawnSync("lua5.4", ["break.lua", join(ROOT, "core"), "world.lua:4", "1"], { cwd, input });
  expect(String(stdout)).toBe("Al\tpear\nBo\tpear\n");
});

test.each(["table.remove(w.state.queue) == 99", "not ((table.remove) (w.state.queue) or true)"])(
  "a condition that changes the world only later is refused then: %s",
  async (condition) => {
    const source = `local it = require("world").new({ name = "line", space = { type = "aspatial" }, state = { queue = {} } })
      it:rule({ run = function(w) w.state.queue[1] = w.tick == 3 and 1 or nil end })
      return it`;
    const run = await (await testHost()).found(scratch({ "world.lua": source }));
    await expect(run.advanceUntil(condition, 10)).rejects.toThrow("the condition changes the world");
  },
);

test("a change to the world as an error left it is refused, since it would not be kept", async () => {
  const run = await (await testHost()).found(shop());
  await expect(run.advance(1000)).rejects.toThrow("prices.lua");
  await expect(run.eval("w.state.mended = true")).rejects.toThrow("is not kept");
});
