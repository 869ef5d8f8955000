// What world code cannot reach, and the limits that end it, on every runtime.
import { join } from "node:path";
import { describe, expect } from "vitest";
import { type Host, LimitError, type Limits, LuaError, type Run } from "../src/index.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { scratch, testHost, worldWith } from "./support/scratch.js";

/** A world whose one body, Ann, runs `code` from line 4 on at tick 2. */
const worldThat = (code: string): string =>
  worldWith(`
    it:kind({ name = "thing", tick = function(me, w) if w.tick == 2 then
      ${code}
    end end })
    it:setup(function(w) w:spawn("thing", { name = "Ann" }) end)`);

// prettier-ignore
const OUT_OF_REACH = [
  "io", "os", "package", "debug", "load", "loadstring", "loadfile", "dofile", "collectgarbage", "coroutine", "module",
  "getfenv", "setfenv", "newproxy", "jit", "ffi", "js", "eprint", "arg", "string.dump", '("").dump', 'getmetatable("")',
  "getmetatable(_G)", "_G.io", 'rawget(_G, "os")',
];

const ENDLESS = {
  "a loop": "while true do end",
  "a loop retried under pcall": "while true do pcall(function() while true do end end) end",
  "a loop in an xpcall handler": 'xpcall(error, function() while true do end end, "x")',
  "a string pattern": 'string.find(string.rep("a", 200), string.rep("a-", 12) .. "b")',
};

const GROWING = {
  "a table": "local t, i = {}, 0 while true do i = i + 1 t[i] = { i, i, i } end",
  "a string": 'local s = "0123456789abcdef" while true do s = s .. s end',
  "a table of strings":
    'local t, i, s = {}, 0, string.rep("x", 100000) while true do i = i + 1 t[i] = s .. tostring(i) end',
};

async function failureOf(founding: Promise<Run>): Promise<Error> {
  return founding
    .then((run) => run.advance(5))
    .then(
      () => expect.unreachable("the world ran on"),
      (error: Error) => error,
    );
}

describe.each(RUNTIME_NAMES)("on %s", (runtime) => {
  const test = on(runtime);
  const hostWith = (limits?: Partial<Limits>): Promise<Host> => testHost({ runtime, limits });
  const failure = async (code: string): Promise<Error> => failureOf((await hostWith()).found(worldThat(code)));

  test("a world has no file, process, clock, loader or foreign object", async () => {
    const checks = OUT_OF_REACH.map((name) => `assert(not ${name}, ${JSON.stringify(name)})`);
    const run = await (await hostWith()).found(worldThat(`${checks.join("\n")} w.state.checked = true`));
    await run.advance(5);
    expect(await run.state()).toEqual({ checked: true });
  });

  test("require gives a world no port, no native library and no file outside its folder", async () => {
    const names = ["host", "os", "io", "ffi", "debug", "arock-log.ffi", "ports.curl", "host.boot", "host.stdio"];
    const folder = scratch({ "outside.lua": "return 1", "outside.json": "1" });
    const outside = [...names, "../outside", join(folder, "outside")].map((name) => JSON.stringify(name));
    const world = worldThat(`
      for _, name in ipairs({ ${outside.join(", ")} }) do assert(not pcall(require, name), name) end
      assert(not pcall(world.data, ${JSON.stringify(join(folder, "outside.json"))}), "data")
      w.state.checked = true`);
    const run = await (await hostWith()).found(world);
    await run.advance(5);
    expect(await run.state()).toEqual({ checked: true });
  });

  test("bytecode is refused, as a world and in a script's load", async () => {
    const host = await hostWith();
    for (const header of ["\x1bLuaT\0", "\x1bLJ\x02"]) {
      await expect(host.found(scratch({ "world.lua": header }))).rejects.toThrow("syntax error");
      expect(await host.eval("return load(..., 'x', 'b') == nil", header)).toBe(true);
    }
  });

  test("what a world does to its libraries does not reach the engine", async () => {
    const host = await hostWith();
    const spoil = "math.floor, table.concat, string.format, string.sub, ipairs, type = nil";
    const runs = [await host.found(worldThat(spoil)), await host.found(worldThat(""))];
    await Promise.all(runs.map((run) => run.advance(5)));
    expect(await runs[0]!.digest()).toBe(await runs[1]!.digest());
  });

  test("nothing is left of one state in the next", async () => {
    const host = await hostWith();
    await host.eval("left = 1 string.left = 1 require('json').left = 1");
    expect(await host.eval("return left or string.left or require('json').left or false")).toBe(false);
  });

  test("an error names the tick, body, file and line", async () => {
    for (const code of ["local x = me.missing.deeper", 'error("spilt")', 'assert(false, "spilt")', "undeclared = 1"]) {
      const error = await failure(`local fine = 1\n${code}`);
      expect(error).toBeInstanceOf(LuaError);
      expect(error).toMatchObject({ tick: 2, body: "Ann", line: 5, file: expect.stringMatching(/world\.lua$/) });
    }
    expect(await failure("\nif me x then end")).toMatchObject({ line: 5, message: expect.stringContaining("syntax") });
  });

  test("an error of the host's reaches a script as text, at its line", async () => {
    const source = `local _, why = pcall(function()\n local x = require("host").db:exec("nonsense") end) return why`;
    expect(await (await hostWith()).eval(source)).toMatch(/^eval:2: .*nonsense/);
  });

  test("__gc is refused, so no loop can hide in one", async () => {
    const error = await failure("setmetatable({}, { __gc = function() while true do end end })");
    expect(error.message).toContain("__gc is refused");
  });

  test("endless code ends at the time limit, and the host lives on", async () => {
    const host = await hostWith({ timeMs: 2000 });
    const errors = await Promise.all(Object.values(ENDLESS).map((code) => failureOf(host.found(worldThat(code)))));
    for (const error of errors) {
      expect(error).toBeInstanceOf(LimitError);
      expect(error.message).toMatch(/time limit of 2 s in .*world\.lua, at .*tick.*--time-limit/);
    }
    expect(await host.eval("return 1 + 1")).toBe(2);
  });

  test("runaway recursion ends with a clear error", async () => {
    const host = await hostWith({ memoryBytes: 2 ** 27, timeMs: 60_000 });
    const error = await failureOf(host.found(worldThat("local function f() return 1 + f() end f()")));
    expect(error.message).toMatch(/calls itself without end|memory limit/);
    expect(await host.eval("return 1 + 1")).toBe(2);
  });

  for (const [what, code] of Object.entries(GROWING)) {
    test(`${what} that keeps growing ends at the memory limit, and the host lives on`, async () => {
      const host = await hostWith({ memoryBytes: 2 ** 26, timeMs: 60_000 });
      const error = await failureOf(host.found(worldThat(code)));
      expect(error).toBeInstanceOf(LimitError);
      expect(error.message).toMatch(/memory limit of 64 MB .*--memory-limit/);
      expect(await host.eval("return 1 + 1")).toBe(2);
    });
  }
});
