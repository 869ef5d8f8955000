// Measures, a fork's settings, the dead, and what a failing world printed.
import { describe, expect, test } from "vitest";
import type { Host, Run } from "../src/index.js";
import { moonvale, testHost, worldWith } from "./support/scratch.js";

async function closedAt(run: Run, tick: number): Promise<string> {
  await run.advance(tick - run.tick);
  await run.close();
  return run.id;
}

describe("measures", () => {
  const COUNTERS = {
    "w.state":
      "it:rule({ run = function(w) w.state.n = (w.state.n or 0) + 3 end }) it:measure('n', function(w) local n = w.state.n w.state.n = 0 return n end)",
    "a local":
      "local n = 0 it:rule({ run = function() n = n + 3 end }) it:measure('n', function() local was = n n = 0 return was end)",
    "a field":
      "it:field({ name = 'f', initial = 0 }) it:rule({ run = function(w) w.f:add(0, 0, 3) end }) it:measure('n', function(w) local n = w.f:sum() w.f:set(0, 0, 0) return n end)",
  };

  test.each(Object.entries(COUNTERS))("one that resets a counter in %s is read once for a tick", async (_, code) => {
    const host = await testHost();
    const world = worldWith(
      `${code} it:input({ name = "poke", run = function(w) w.state.poked = 1 end }) it:measure("poked", function(w) return w.state.poked or 0 end)`,
      "measure_every = 10",
    );
    const run = await host.found(world);
    await run.advance(10);
    expect(await run.measures()).toEqual({ n: 30, poked: 0 });
    await run.send("poke");
    expect((await run.summary()).measures).toEqual({ n: 30, poked: 1 });
    await run.close();

    const again = await host.resume(run.id);
    expect(await again.measures()).toEqual({ n: 30, poked: 1 });
    await again.advance(4);
    expect(await again.measures()).toMatchObject({ n: 12 });
    await closedAt(again, 14);
    expect((await host.samples(run.id))["n"]).toEqual({ steps: [10, 14], values: [30, 12] });
    await closedAt(await host.resume(run.id), 25);
    expect((await host.samples(run.id))["n"]).toEqual({ steps: [10, 20, 25], values: [30, 30, 15] });
  });

  test("the last tick's row is no difference from a longer run, and no fork takes it along", async () => {
    const host = await testHost();
    const world = worldWith("it:measure('t', function(w) return w.tick end)", "measure_every = 5");
    const short = await closedAt(await host.found(world), 12);
    expect((await host.diff(short, await closedAt(await host.found(world), 20))).same).toBe(true);
    const fork = await closedAt(await host.fork(short), 16);
    expect((await host.samples(fork))["t"]!.steps).toEqual([5, 10, 15, 16]);
  });

  test("one that adds a body is refused where that could not be undone", async () => {
    const run = await (
      await testHost()
    ).found(worldWith("it:kind({ name = 'p' }) it:measure('n', function(w) return w:spawn('p').id end)"));
    await expect(run.measures()).rejects.toThrow("may not add, move or end a body");
  });
});

describe("a fork's parameter", () => {
  async function forked(declarations: string, params: Record<string, number>, at = 2): Promise<Run> {
    const host: Host = await testHost();
    const run = await host.found(worldWith(declarations, "params = { n = 1, other = 1 }"));
    return host.fork(await closedAt(run, 4), { at, params });
  }

  test("that only founding reads is refused, with the advice to fork at 0", async () => {
    const host = await testHost();
    const id = await closedAt(await host.found("orchard"), 5);
    await expect(host.fork(id, { at: 1, params: { pickers: 2 } })).rejects.toThrow(
      /"pickers" is read only as the world is founded.*Fork at tick 0/,
    );
    expect((await host.runs()).length).toBe(1);
    expect((await (await host.fork(id, { at: 0, params: { pickers: 2 } })).bodies()).length).toBe(2 + 2);
  });

  test.each([
    "it:kind({ name = 'p', count = function(params) return params.n end })",
    "it:field({ name = 'f', initial = function(w) return w.params.n end })",
    "it:setup(function(w) w.state.n = w.params.n end)\nit:rule({ run = function(w) w.state.n = w.state.n + w.params.other end })",
    "local n it:setup(function(w) n = w.params.n end)\nit:rule({ run = function(w) w.state.sum = n end })",
  ])("is refused in %s", async (declarations) => {
    await expect(forked(declarations, { n: 2 })).rejects.toThrow('"n" is read only as the world is founded');
    expect((await forked(declarations, { n: 1 })).tick).toBe(2);
  });

  test.each([
    "local function rate(w) return w.params.n end it:rule({ run = function(w) w.state.sum = rate(w) end })",
    "it:rule({ run = function(w) local p = w.params w.state.sum = p.n end })",
    "it:rule({ run = function(w) local key = 'n' w.state.sum = w.params[key] end })",
    "it:setup(function(w) w.state.p = w.params end)\nit:rule({ run = function(w) w.state.sum = w.state.p.n end })",
    "local P it:setup(function(w) P = w.params end)\nit:rule({ run = function(w) w.state.sum = P.n end })",
    "local function set(w) w.state.sum = w.params.n end it:setup(set) it:rule({ run = set })",
    "local P it:kind({ name = 'p', count = function(p) P = p return 1 end })\nit:rule({ run = function(w) w.state.sum = P.n end })",
    "local rate = world.cache(function(w) return w.params.n end)\nit:rule({ run = function(w) w.state.sum = rate(w) end })",
    "it:kind({ name = 'p', count = 1 }) it:episode({ ticks = 5, count = 9 }) it:setup(function(w) w.state.sum = w.params.n end)",
  ])("takes effect in %s", async (declarations) => {
    const run = await forked(declarations, { n: 2 });
    await run.advance(6);
    expect(await run.state()).toMatchObject({ sum: 2 });
  });

  test("takes effect through the law", async () => {
    const law = "it:verb({ name = 'nap' }) it:law(function(p) return p.n > 1 and { { never = 'nap' } } or {} end)";
    expect((await forked(law, { n: 2 })).world.law).toEqual(["anyone may never nap"]);
  });
});

describe("the dead", () => {
  const mayflies = (more = ""): string =>
    worldWith(`it:kind({ name = "fly", count = 50, state = { age = 0 }, tick = function(me, w)
        me.age = me.age + 1
        if me.age == 2 then w:kill(me) w:spawn("fly") end
      end })
      ${more}`);
  const held = async (run: Run): Promise<number> =>
    Object.keys(await run.listing()).filter((path) => path.endsWith(".alive")).length;

  test("that nothing refers to are forgotten, at the same ticks after a resume", async () => {
    const host = await testHost();
    const world = mayflies();
    const run = await host.found(world);
    await run.advance(600);
    expect(await held(run)).toBeLessThan(2100);
    expect(await run.body(14_500)).toMatchObject({ alive: false });

    const resumed = await host.resume(await closedAt(await host.found(world), 130));
    await resumed.advance(470);
    expect(await resumed.digest()).toBe(await run.digest());
  });

  test("stay if the state holds them, their ids or their names, and asking for any other is an error", async () => {
    const run = await (
      await testHost()
    ).found(
      mayflies(`it:setup(function(w)
          w.state.kept = { w:spawn("fly", { age = 1 }), w:spawn("fly").id, w:spawn("fly", { name = "Eve" }).name }
          w.state.gone = w:spawn("fly").id
          w:remove(w:body(w.state.gone))
        end)
        it:input({ name = "find", args = { id = { type = "integer", min = 1, max = 999 } }, run = function(w, args)
          local kept = w.state.kept
          w.state.found = { w:body(kept[1].id).id, w:body(kept[2]).id, w:body(kept[3]).id, w:body(w.state.gone) == nil }
          w:body(args.id)
        end })`),
    );
    await run.advance(200);
    await run.send("find", { id: 51 });
    expect(await run.state()).toMatchObject({ found: [51, 52, 53, true] });
    await expect(run.send("find", { id: 400 })).rejects.toThrow("body 400 is long dead, and has been forgotten");
  });
});

describe("what a world printed before it failed is shown", () => {
  const shown = async (declarations: string, ...flags: string[]): Promise<string[]> => {
    const { code, stdout, stderr } = await moonvale(["run", worldWith(declarations), "--ticks", "9", ...flags]);
    expect(code).toBe(1);
    return (stdout + stderr).match(/said \w+|^error/gm)!;
  };

  test("in a tick", async () => {
    const world = "print('said top') it:rule({ run = function(w) print('said ' .. w.tick) assert(w.tick < 1) end })";
    expect(await shown(world)).toEqual(["said top", "said 0", "said 1", "error"]);
  });

  test("as it was founded", async () => {
    expect(await shown("it:setup(function() print('said setup') error('no') end)")).toEqual(["said setup", "error"]);
  });

  test("before the time limit ended it", async () => {
    const world = "it:rule({ run = function() print('said stuck') while true do end end })";
    expect(await shown(world, "--time-limit", "0.5")).toEqual(["said stuck", "error"]);
  });

  test("however much it was", async () => {
    const said = await shown(
      "it:rule({ run = function() for i = 1, 3000 do print('said ' .. i) end error('no') end })",
    );
    expect(said).toEqual([...Array.from({ length: 3000 }, (_, i) => `said ${i + 1}`), "error"]);
  });
});
