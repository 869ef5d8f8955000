// Routines, plans from world code, and steps that walk to their target first.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkWorld, type Run, type RunOptions } from "../src/index.js";
import { openEnvironment } from "../src/learn/index.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { moonvale, scratch, testHost, worldWith } from "./support/scratch.js";
import { hostAt, SQLITE } from "./support/stores.js";
import { found } from "./support/worlds.js";

const YARD = ["##########", "#H...#..W#", "#........#", "##########"];
const LANE = [`H${".".repeat(58)}W`];

/** Every deed is noted in `w.state.log`, with its tick. */
const source = (more: string, map = YARD): string => `local world = require("world")
local it = world.new({ name = "yard", moves = true, params = { ready = 20, habit = "fetch" }, space = {
  type = "grid", opaque = true, legend = { H = "home", W = "well" }, map = { ${map.map((row) => `"${row}"`).join(", ")} } } })
local function note(what) return function(_, w) w.state.log = (w.state.log and w.state.log .. " " or "") .. what .. "@" .. w.tick end end
it:verb({ name = "draw", ticks = 4, run = note("draw"), each = function() end, finish = note("drawn") })
it:verb({ name = "pour", run = note("pour") })
it:verb({ name = "hide", ticks = 3, run = function(me, w) me.scared = false note("hide")(me, w) end })
it:verb({ name = "hand", walk = true, args = { to = { type = "body", within = 1 } }, run = note("hand"),
  memory = { text = "{me} handed {to} a cup" } })
it:routine({
  name = "fetch",
  steps = {
    { verb = "GO_TO", place = "well" }, { wait = function(_, w) return w.tick >= w.params.ready end }, "draw",
    { verb = "GO_TO", place = "home" }, "pour",
  },
  unless = function(me) return me.scared end,
  finish = function(me) me.tries = me.tries + 1 end,
  memory = { text = "{me} fetched water" },
})
it:input({ name = "scare", run = function(w) w:body("Ada").scared = true end })
it:input({ name = "stop", run = function(w) w:interrupt(w:body("Ada")) end })
it:input({ name = "put", args = { at = { type = "point" } }, run = function(w, a) w:place(w:body("Bo"), a.at) end })
it:kind({ name = "hand", sight = 70, state = { scared = false, tries = 0 }, habit = function(me, w)
  if me.scared then return "hide" end
  if me.name == "Ada" and me.tries == 0 and w.params.habit ~= "none" then return w.params.habit end
end })
it:setup(function(w)
  w:spawn("hand", { name = "Ada", profile = "serf" }, w:nearest({ x = 0, y = 0 }, "home"))
  w:spawn("hand", { name = "Bo" }, w:nearest({ x = 0, y = 0 }, "well"))
end)
${more}
return it`;

const worldOf = (more = "", map = YARD): string => scratch({ "world.lua": source(more, map) });
const IDLE = { params: { habit: "none" } };

async function yard(more = "", options: RunOptions = {}, map = YARD): Promise<Run> {
  return (await testHost()).found(worldOf(more, map), options);
}

async function logAfter(run: Run, ticks: number): Promise<unknown> {
  await run.advance(ticks);
  return (await run.state())["log"];
}

const refusals = async (run: Run): Promise<string[]> =>
  (await run.ledger()).filter(({ ok }) => !ok).map(({ tick, kind, check, why }) => `${tick} ${kind} ${check}: ${why}`);
const deeds = async (run: Run): Promise<string[]> =>
  (await run.memories("Ada")).filter(({ kind }) => kind === "did").map(({ tick, text }) => `${tick} ${text}`);
const planAt = (tick: number, plan: string): string =>
  `it:rule({ run = function(w) if w.tick == ${tick} then w:give_plan(w:body("Ada"), ${plan}) end end })`;

describe("a routine", () => {
  test("takes its steps in order with no tick lost, and is remembered once it is done", async () => {
    const run = await yard();
    expect(await logAfter(run, 60)).toBe("draw@20 drawn@23 pour@33");
    expect(await deeds(run)).toEqual(["33 Ada fetched water"]);
    expect(await run.body("Ada")).toMatchObject({ x: 1, y: 1, tries: 1, busy: false });
  });

  test.for([
    ["walk", 3, "hide@3"],
    ["wait", 15, "hide@15"],
    ["step that no plan could cut short", 22, "draw@20 drawn@22 hide@22"],
  ] as const)("gives way to the habit on the tick that `unless` holds, in a %s", async ([, tick, log]) => {
    const run = await yard();
    await run.advance(tick);
    await run.send("scare");
    expect(await logAfter(run, 40)).toBe(log);
    expect(await deeds(run)).toEqual([]);
  });

  test("that is called off ends its plan, and is not offered while it would be", async () => {
    const run = await yard("", IDLE);
    const menu = async () => (await run.reading("Ada")).menu.map(({ name }) => name);
    expect(await menu()).toContain("fetch");
    await run.propose("Ada", [{ verb: "fetch" }, { verb: "pour" }]);
    await run.advance(5);
    await run.send("scare");
    expect(await menu()).not.toContain("fetch");
    expect(await run.propose("Ada", [{ verb: "fetch" }])).toMatchObject({ check: "reach" });
    expect(await logAfter(run, 40)).toBe("hide@5");
    expect((await run.summary()).steps.plannedTicks).toEqual({ fetch: 5 });
  });

  test("walks the whole way, however far", async () => {
    expect(await logAfter(await yard("", {}, LANE), 200)).toBe("draw@59 drawn@62 pour@122");
  });

  test("ends with a row when a wall shuts its way, and takes no later step in the wrong place", async () => {
    const wall = "it:rule({ run = function(w) if w.tick == 9 then w:build_wall({ x = 30, y = 0 }) end end })";
    const run = await yard(wall, {}, LANE);
    expect(await logAfter(run, 200)).toBeUndefined();
    expect(await refusals(run)).toEqual(["10 step reach: step 1 of fetch: there is no way there"]);
  });

  test("gives way to a new plan, once a step that cannot be cut short is over", async () => {
    const logs = [];
    for (const tick of [10, 21]) {
      const run = await yard();
      await run.advance(tick);
      await run.propose("Ada", [{ verb: "hide" }]);
      logs.push(await logAfter(run, 40));
    }
    expect(logs).toEqual(["hide@10", "draw@20 drawn@23 hide@24"]);
  });

  test("goes on when it is chosen again, as a policy does at every tick", async () => {
    const env = await openEnvironment({
      world: worldOf("it:reward({ extrinsic = function(me) return me.tries end }) it:episode({ ticks = 99 })"),
      lanes: 2,
      ...IDLE,
    });
    const fetch = env.spec.actions.indexOf("fetch");
    const paid = [];
    await env.reset();
    for (let tick = 0; tick < 34; tick++) paid.push([...(await env.step([fetch, -1, -1, -1])).rewards]);
    await env.close();
    expect(paid.slice(-2)).toEqual([
      [0, 0, 0, 0],
      [1, 0, 0, 0],
    ]);
  });

  test("is bound by the law at each step, with one row for a habit that keeps trying", async () => {
    const host = await hostAt(await SQLITE.fresh());
    const again = 'it:law({ { never = "draw", who = "serf" } }) it:rule({ run = function(w) w:body(1).tries = 0 end })';
    const run = await host.found(worldOf(again));
    expect(await logAfter(run, 40)).toBeUndefined();
    expect(await refusals(run)).toEqual(["20 step law: step 3 of fetch: clause 1: a serf may never draw"]);
    expect(await run.ledger()).toMatchObject([{ name: "Ada", clause: 1, proposal: '[{"verb":"draw"}]' }]);
    expect((await run.summary()).steps.refusedHabits["law"]).toBeGreaterThan(5);
    await run.close();
    const [before, after] = await Promise.all([10, 30].map((at) => host.fork(run.id, { at, law: [] })));
    expect([await logAfter(before!, 12), await refusals(before!)]).toEqual(["draw@20", []]);
    expect(await refusals(after!)).toHaveLength(1);
  });

  test("hands its arguments down, works steps out as they come, and may hold other routines", async () => {
    const run = await yard(
      `it:routine({ name = "serve", args = { to = { type = "body" }, pause = { type = "integer" } }, steps = {
        "fetch", function(_, _, step) return { wait = step.pause } end, function() end, "hand" } })
      it:rule({ run = function(w) if w.tick == 21 then w.state.doing = table.concat({ w:doing(w:body(1)) }, " ") end end })`,
      { ...IDLE },
      LANE.map((row) => row.replace(/\.+/, "....")),
    );
    await run.propose("Ada", [{ verb: "serve", to: "Bo", pause: 10 }]);
    expect(await logAfter(run, 60)).toBe("draw@20 drawn@23 pour@29 hand@44");
    expect(await run.state()).toMatchObject({ doing: "serve draw" });
  });

  test("keeps its mind from being asked until it is over", async () => {
    let asked = 0;
    const eager = () => {
      asked++;
      return [{ verb: "fetch" }, { verb: "hide" }];
    };
    const host = await testHost({ minds: { eager } });
    const run = await host.found(worldOf(), { params: { habit: "none", ready: 500 }, lockstep: true });
    await run.cast("Ada", { mind: "eager" });
    expect(await logAfter(run, 516)).toBe("draw@500 drawn@503 pour@513 hide@514");
    expect(asked).toBe(1);
    await run.advance(40);
    expect(asked).toBe(2);
  });

  test("is dropped by a save that is loaded into a world where its steps have changed", async () => {
    const run = await yard("", IDLE);
    await run.propose("Ada", [{ verb: "fetch" }]);
    await run.advance(22);
    const edited = scratch({ "world.lua": source("").replace('"draw",\n', '"hide", "draw",\n') });
    expect(await logAfter(await (await testHost()).load(await run.save(), { world: edited }), 40)).toBe("draw@20");
  });

  test.for([
    ['steps = { "drwa" }', /step 1: there is no verb "drwa". Did you mean "draw"/],
    ['steps = { "pour", { verb = "GO_TO", place = "wel" } }', /step 2: place cannot be "wel". Did you mean "well"/],
    ['steps = { "hand" }', /step 1: to must be a body/],
    ["steps = { { wiat = 3 } }", /step 1 must be a verb's name/],
    ["steps = { { wait = -1 } }", /wait must be a whole number/],
    ["steps = {}", /has no steps/],
    ['steps = { "r" }', /is among its own steps/],
    ['steps = { "pour" }, unles = print', /Did you mean "unless"/],
    ['steps = { "pour" }, walk = true', /`walk` needs exactly one/],
    ['steps = { "pour" } }) it:kind({ name = "k", verbs = "r"', /kind "k" has "r", but not its step "pour"/],
  ] as const)("with %s is refused at its line", async ([keys, message]) => {
    const found = yard(`it:routine({ name = "r", ${keys} })`);
    await expect(found).rejects.toThrow(message);
    await expect(found).rejects.toThrow("world.lua:31:");
  });

  test("that chooses itself as a step is stopped", async () => {
    const run = await yard('it:routine({ name = "r", steps = { function() return "r" end } })', {
      params: { habit: "r" },
    });
    await expect(run.advance(1)).rejects.toThrow("nested over 8 deep");
  });

  test("is a command at the console", async () => {
    const args = ["play", worldOf('it:law({ { never = "pour" } })'), "--set", "habit=none", "--db", ":memory:"];
    const { stdout } = await moonvale(args, { input: "fetch\n" });
    expect(stdout).toContain("cannot pour after all: step 5 of fetch: clause 1");
  });
});

describe("a plan from world code", () => {
  test("may be long, wait, and walk the whole way", async () => {
    const plan = '{ { verb = "GO_TO", place = "well" }, { wait = 5 }, "pour", { wait = { tick = 400 } }, "pour" }';
    expect(await logAfter(await yard(planAt(0, plan), IDLE, LANE), 500)).toBe("pour@65 pour@400");
  });

  test("is judged step by step, with a row for a refusal", async () => {
    const run = await yard(`${planAt(0, '{ "pour", "draw", "pour" }')} it:law({ { never = "draw" } })`, IDLE);
    expect(await logAfter(run, 20)).toBe("pour@1");
    expect(await refusals(run)).toEqual(["2 step law: clause 1: anyone may never draw"]);
    await expect((await yard(planAt(0, '{ "hand" }'))).advance(1)).rejects.toThrow(/:31: .*step 1: to must be a body/);
  });

  test("is ended by w:interrupt, with whatever step is under way", async () => {
    const run = await yard(planAt(0, '{ "draw", "pour" }'), IDLE);
    await run.advance(2);
    await run.send("stop");
    expect(await run.body("Ada")).toMatchObject({ busy: false });
    expect(await logAfter(run, 20)).toBe("draw@1 drawn@2");
  });

  test("that a step gives its own body starts at the next tick", async () => {
    const swerve = `it:verb({ name = "swerve", run = function(me, w) w:interrupt(me) w:give_plan(me, { "hide" }) end })
      it:routine({ name = "r", steps = { "pour", "swerve", "pour" } })`;
    expect(await logAfter(await yard(swerve, { params: { habit: "r" } }), 4)).toBe("pour@0 hide@2");
  });
});

describe("a verb that walks first", () => {
  const HALL = ["H........W", "########.#", "..........", "##########"];
  async function handing(more = ""): Promise<Run> {
    const run = await yard(more, IDLE, HALL);
    expect((await run.reading("Ada")).menu.find(({ name }) => name === "hand")!.args[0]!.options).toEqual(["Bo"]);
    expect(await run.propose("Ada", [{ verb: "hand", to: "Bo" }, { verb: "pour" }])).toMatchObject({ ok: true });
    return run;
  }

  test("is one choice, and follows a target that moves", async () => {
    const still = await handing();
    expect(await logAfter(still, 20)).toBe("hand@8 pour@9");
    expect([await deeds(still), (await still.summary()).steps.plannedTicks]).toEqual([
      ["8 Ada handed Bo a cup"],
      { hand: 9, pour: 1 },
    ]);
    const moved = await handing();
    await moved.advance(5);
    await moved.send("put", { at: [1, 0] });
    expect(await logAfter(moved, 20)).toBe("hand@8 pour@9");
    expect(await moved.body("Ada")).toMatchObject({ x: 2 });
  });

  test("goes to where a hidden target was last seen, and finds it from there or gives up", async () => {
    const near = await handing();
    await near.advance(2);
    await near.send("put", { at: [8, 2] });
    expect(await logAfter(near, 20)).toBe("hand@9 pour@10");
    const far = await handing();
    await far.advance(2);
    await far.send("put", { at: [0, 2] });
    expect([await logAfter(far, 20), await refusals(far)]).toEqual([undefined, ["9 step reach: Ada lost sight of Bo"]]);
  });

  test("crosses a continuous space, to a body or a place", async () => {
    const run = await found(
      '{ type = "continuous", width = 20, height = 20 }',
      `it:verb({ name = "hand", walk = true, args = { to = { type = "body", within = 1 } }, run = function(me) me.done = me.done + 1 end })
      it:verb({ name = "dig", walk = true, args = { at = { type = "place", within = 1 } }, run = function(me) me.done = me.done + 1 end })
      it:kind({ name = "hand", sight = 30, state = { done = 0 } })
      it:setup(function(w) w:spawn("hand", { name = "Ada", x = 0.3, y = 1.1 }) w:spawn("hand", { name = "Bo", x = 12.7, y = 7.2 }) end)`,
    );
    await run.propose("Ada", [
      { verb: "hand", to: "Bo" },
      { verb: "dig", at: { x: 2, y: 15 } },
    ]);
    await run.advance(60);
    const { x, y, done } = await run.body("Ada");
    expect([done, Math.hypot(x - 2, y - 15) <= 1]).toEqual([2, true]);
  });

  test("follows the links of a graph", async () => {
    const run = await found(
      '{ type = "graph", nodes = { "a", "b", "c", "d" }, links = { { "a", "b" }, { "b", "c" }, { "c", "d" } } }',
      `it:verb({ name = "hand", walk = true, args = { to = { type = "body", within = 0 } },
        run = function(me, w) w.state.log = me.node .. "@" .. w.tick end })
      it:kind({ name = "hand", sight = 3 })
      it:input({ name = "cut", run = function(w) w:cut("b", "c") end })
      it:setup(function(w) w:spawn("hand", { name = "Ada" }, "a") w:spawn("hand", { name = "Bo" }, "d") w:spawn("hand", { name = "Cy" }, "a") end)`,
    );
    await run.propose("Ada", [{ verb: "hand", to: "Bo" }]);
    expect(await logAfter(run, 9)).toBe("d@3");
    await run.propose("Ada", [{ verb: "hand", to: "Cy" }]);
    await run.send("cut");
    expect([await logAfter(run, 9), await run.body("Ada")]).toMatchObject(["d@3", { node: "d", busy: false }]);
  });

  test("is judged again on arrival, and ends if the target dies or cannot be caught", async () => {
    const ends = async (more: string, ticks = 20) => {
      const run = await handing(more);
      return [await logAfter(run, ticks), ...(await refusals(run))];
    };
    const rule = (body: string) => `it:rule({ run = function(w) ${body} end })`;
    expect(await ends(`it:law({ { never = "hand", target = "lord" } }) ${rule('w:body(2).profile = "lord"')}`)).toEqual(
      [undefined, expect.stringMatching(/^8 step law: clause 1/)],
    );
    expect(await ends(rule("w:kill(w:body(2))"))).toEqual([undefined, "1 step reach: Bo is gone"]);
    expect(await ends(rule("w:place(w:body(2), w:body(1).x < 5 and 9 or 0, 0)"), 200)).toEqual([
      undefined,
      "160 step reach: Ada did not reach Bo in 160 ticks",
    ]);
  });
});

test("whenever it is saved, a run goes on as it would have, whatever is asked of its body", async () => {
  const host = await testHost();
  const world =
    worldOf(`it:routine({ name = "serve", args = { to = { type = "body" } }, steps = { "fetch", { wait = 2 }, "hand" } })
    ${planAt(9, '{ { wait = 3 }, { verb = "GO_TO", place = "home" }, "fetch" }')}`);
  const acts = [
    (run: Run) => run.send("scare"),
    (run: Run) => run.send("stop"),
    (run: Run) => run.send("put", { at: [3, 2] }),
    ...["fetch", "draw"].map((verb) => (run: Run) => run.propose("Ada", [{ verb }])),
    ...["serve", "hand"].map((verb) => (run: Run) => run.propose("Ada", [{ verb, to: "Bo" }, { verb: "pour" }])),
  ];
  const script = fc.array(fc.tuple(fc.nat(acts.length - 1), fc.nat(25)), { minLength: 4, maxLength: 6 });
  const agrees = fc.asyncProperty(script, async (moves) => {
    const straight = await host.found(world);
    let saved = await host.found(world);
    for (const [act, ticks] of moves) {
      for (const run of [straight, saved]) await acts[act]!(run).then(() => run.advance(ticks));
      const earlier = saved;
      saved = await host.load(await earlier.save(), { world });
      await earlier.close();
      expect(await saved.digest()).toBe(await straight.digest());
    }
    expect(await saved.ledger()).toEqual(await straight.ledger());
    const { plannedTicks } = (await straight.summary()).steps;
    expect(Object.values(plannedTicks).reduce((a, b) => a + b, 0)).toBeLessThanOrEqual(straight.tick);
    await Promise.all([straight.close(), saved.close()]);
  });
  await fc.assert(agrees, { seed: 1, numRuns: 12 });
});

on(...RUNTIME_NAMES)("every Lua agrees on routines, plans and walks", async () => {
  const world = worldOf(
    planAt(35, '{ { wait = 2 }, { verb = "GO_TO", place = "well" }, { verb = "hand", to = "Bo" } }'),
  );
  const findings = await checkWorld(world, { runtimes: "all", ticks: 50 });
  expect(findings.filter(({ ok }) => !ok)).toEqual([]);
});

test("a world's own name hides a method that it does not need, but not one that every world has", async () => {
  const host = await testHost();
  const withField = (name: string) =>
    host.found(
      worldWith(
        `it:field({ name = "${name}", initial = 2 }) it:measure("m", function(w) return w.${name}:at(0, 0) end)`,
      ),
    );
  expect(await (await withField("doing")).measures()).toEqual({ m: 2 });
  await expect(withField("spawn")).rejects.toThrow('w has "spawn" already');
});
