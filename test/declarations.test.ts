import { describe, expect, test } from "vitest";
import { act, found, GRID, worldOf } from "./support/worlds.js";
import { scratch, testHost } from "./support/scratch.js";

const AGENT = `it:kind({ name = "a" }) it:setup(function(w) w:spawn("a", { x = 0, y = 0 }) end) it:verb({ name = "wait" })`;
const METERS = `${AGENT} it:meter({ name = "p", initial = 0.5, max = 1 }) it:meter({ name = "q", initial = 0.2, max = 1 })`;
const PLACES = `${METERS} it:affordance({ name = "A", at = { 0, 0 } }) it:affordance({ name = "B", at = { 1, 0 } })`;
const TOWN = `${GRID}, moves = true, clock = { day_ticks = 24 }`;

test("recovery is applied, and difficulty scales only the drain", async () => {
  const run = await found(
    `${GRID}, difficulty = 2`,
    `${AGENT} it:meter({ name = "m", initial = 50, max = 99, passive = 3, recovery = 1 })`,
  );
  await run.advance(2);
  expect((await run.body(1)).m).toBe(40);
});

test("every listed position has a copy, and affordances that cannot fit are refused", async () => {
  const run = await found(
    TOWN,
    `${METERS} it:affordance({ name = "A", at = { { 7, 7 }, { 0, 0 } }, gains = { p = 0.25 } })`,
  );
  await act(run, "INTERACT");
  expect((await run.body(1)).p).toBe(0.75);
  await expect(found(GRID, `it:affordance({ name = "A", copies = 65 })`)).rejects.toThrow("no empty cell left for A");
});

describe("rewards", () => {
  async function totals(reward: string, ...verbs: string[]): Promise<unknown[]> {
    const [run, paid] = [await found(TOWN, `${PLACES} it:reward({ ${reward} })`), [] as number[]];
    for (const verb of verbs) {
      await act(run, verb);
      paid.push(Number((await run.observe(1)).reward!.total.toFixed(6)));
    }
    return paid;
  }

  test.each([
    [`base = 0, terms = { { of = "p", scale = 2, center = 0.1 } }`, 0.8],
    [`form = "product", base = 3, terms = { { of = "p" }, { of = "q" } }`, 0.3],
    [`form = "product", base = 0, terms = { { of = "p" } }`, 0],
    [`form = "polynomial", base = 1, terms = { { of = "p", power = 2 } }`, 1.25],
    [`form = "threshold", terms = { { of = "p", at = 0.5, scale = 4 }, { of = "q", at = 0.5 } }`, 4],
    [`form = "min", base = 1, terms = { { of = "p" }, { of = "q" } }`, 1.2],
  ])("the extrinsic form { %s }", async (form, total) => {
    expect(await totals(`extrinsic = { ${form} }`, "wait")).toEqual([total]);
  });

  test.each([
    [`type = "completion", affordance = "A"`, [1, 1, 0, 0]],
    [`type = "completion", affordance = "A", latched = true`, [1, 1, 1, 0]],
    [`type = "streak", times = 2`, [0, 1, 1, 0]],
    [`type = "diversity", count = 2`, [0, 0, 0, 1]],
    [`type = "timing", affordance = "A", hours = { 1, 1 }`, [0, 1, 0, 0]],
    [`type = "approach", to = "B", max_distance = 4`, [0, 0, 0.25, 0]],
    [`type = "at_least", levels = { p = 0.5, q = 0.2 }`, [1, 1, 1, 1]],
    [`type = "above", levels = { p = 0.5 }`, [0, 0, 0, 0]],
    [`type = "balance", of = { "p", "q" }, within = 0.2`, [0, 0, 0, 0]],
    [`type = "value", of = function(me) return me.x end`, [0, 0, 1, 1]],
  ])("the shaping term { %s }", async (term, paid) => {
    expect(await totals(`shaping = { { weight = 1, ${term} } }`, "INTERACT", "INTERACT", "RIGHT", "INTERACT")).toEqual(
      paid,
    );
  });

  test("modifiers, novelty, normalising and clipping all take effect", async () => {
    const ranges = `{ { min = 0, max = 0.1, multiplier = 5 }, { min = 0.1, max = 0.2, multiplier = 3 } }`;
    const modified = `modifiers = { m = { of = "p", ranges = ${ranges} } }, extrinsic = { base = 1, modifiers = "m" }`;
    expect(await totals(modified, "wait")).toEqual([3]);
    expect(await totals(`intrinsic = { weight = 2, novelty = "count" }`, "wait", "wait", "RIGHT")).toEqual([
      2, 1.414214, 2,
    ]);
    expect(await totals(`extrinsic = function(me) return me.x end, normalize = true`, "wait", "RIGHT")).toEqual([0, 2]);
    expect(await totals(`extrinsic = { base = 9 }, clip = { -1, 1 }`, "wait")).toEqual([1]);
  });
});

describe("variables", () => {
  const SEALED = `${AGENT}\nit:variable({ name = "v", initial = 1, writable_by = {} })\n`;

  test("a forbidden write in a table is refused at founding, and one in a function even if it changes nothing", async () => {
    await expect(found(GRID, `${SEALED}it:verb({ name = "go", run = { set = { v = 1 } } })`)).rejects.toThrow(
      'world.lua:4: "v" has no writer',
    );
    const run = await found(GRID, `${SEALED}it:verb({ name = "go", run = function(me, w) w.v:set(me, 1) end })`);
    await expect(act(run, "go")).rejects.toThrow(/world.lua:4: .*"v" has no writer/);
  });

  test("a view cannot put what is hidden into a prompt", async () => {
    const run = await found(
      GRID,
      `it:variable({ name = "v" }) it:kind({ name = "a", count = 1, sight = 1, view = function(me, w) return tostring(w.v:get(me)) end })`,
    );
    await expect(run.reading(1)).rejects.toThrow('"v" is hidden from a view');
  });

  test("derived ones follow what they read, whatever their order, and a loop is refused", async () => {
    const derived = (name: string, value: string) =>
      `it:variable({ name = "${name}", scope = "world", derive = function(w) return ${value} end })`;
    const run = await found(
      GRID,
      `${derived("b", "w.a:get() * 2")} ${derived("a", "w.tick + 1")} it:measure("b", function(w) return w.b:get() end)`,
    );
    await run.advance(3);
    expect((await run.measures()).b).toBe(6);
    await expect(found(GRID, derived("a", "w.b:get()") + derived("b", "w.a:get()"))).rejects.toThrow(
      "derived from itself",
    );
  });

  test("exposed ones are normalised", async () => {
    const exposed = (keys: string) =>
      `it:variable({ readable_by = { "engine", "agent" }, exposed_to = "agent", ${keys} })`;
    const run = await found(
      GRID,
      AGENT +
        exposed(
          `name = "a", type = "vector", shape = { 2 }, initial = { 5, 99 }, normalize = { type = "minmax", min = 0, max = 10 }`,
        ) +
        exposed(`name = "b", type = "text", initial = "y", normalize = { type = "one_hot", options = { "x", "y" } }`),
    );
    expect((await run.observe(1)).tokens.at(-1)!.rows).toEqual([
      [1, 0.5, 1],
      [1, 0, 1],
    ]);
  });

  test("writes in one phase read the state before it, and priority decides", async () => {
    const writes = `{ target = "p", value = function(me) return me.q end }, { target = "q", value = function(me) return me.p end },
      { target = "q", value = 0.9, priority = -1 }, { target = "q", combine = "add", value = function(me) return me.p end, phase = 1 }`;
    const run = await found(GRID, `${METERS} it:verb({ name = "swap", writes = { ${writes} } })`);
    await act(run, "swap");
    expect(await run.body(1)).toMatchObject({ p: 0.2, q: 0.7 });
  });

  test("a list takes only so many claims, from the lowest ids", async () => {
    const run = await found(
      GRID,
      `it:variable({ name = "seats", type = "list", scope = "zone", extent = 2 }) it:kind({ name = "a", count = 5, order = "shuffled", habit = function() return "sit" end })
       it:verb({ name = "sit", writes = { { target = "seats", of = 2, combine = "join", max = 2 } } })
       it:measure("seated", function(w) local seats = w.seats:get(2) return #seats * 100 + seats[1].id * 10 + seats[2].id end)`,
    );
    await run.advance(2);
    expect((await run.measures()).seated).toBe(212);
  });
});

test("effects keep their scope, end with the episode, and leave delayed commands alone", async () => {
  const run = await found(
    GRID,
    `${METERS} it:variable({ name = "wet", scope = "world" }) it:episode({ ticks = 4, count = 2 })
     it:effect({ name = "rain", scope = "world", ticks = 50, on_tick = { add = { wet = 1 } } })
     it:effect({ name = "blink", ticks = 1 }) it:delayed({ name = "gift", ticks = 2, run = { set = { p = 1 } } })
     it:verb({ name = "dance", run = { effect = { "rain", "blink" }, delay = "gift" } })
     it:measure("wet", function(w) return w.wet:get() end)`,
  );
  await act(run, "dance", "wait", "wait");
  expect([(await run.measures()).wet, (await run.body(1)).p]).toEqual([3, 1]);
  await run.advance(4);
  expect((await run.measures()).wet).toBe(0);
});

describe("items", () => {
  test.each([
    [`{ type = "aspatial" }`, `appear = { count = 3 }`, 3],
    [`{ type = "continuous", size = { 5, 5, 5, 5 } }`, `appear = { every = 5 }`, 3],
    [GRID, `appear = { spacing = 4 }`, 4],
    [GRID, `appear = { rate = 5, max_total = 7 }`, 7],
    [GRID, `appear = { gap = { mean = 3, deviation = 0 } }`, 4],
    [GRID, `appear = { every = 1, when = function(w) return w.tick > 8 end }`, 2],
    [TOWN, `appear = { every = 1, hours = { 2, 5 } }`, 3],
    [GRID, `appear = { every = 1, count = 50 }`, 100],
    [GRID, `appear = { every = 1 }, ticks = 1, cooldown = 20`, 0],
  ])("in %s, %s leaves %i after ten ticks", async (space, keys, count) => {
    const run = await found(
      space,
      `it:item({ name = "nut", ${keys} }) it:measure("n", function(w) return #w:items() end)`,
    );
    await run.advance(10);
    expect((await run.measures()).n).toBe(count);
  });

  test("a held item is observed, and a shared one stays on the ground too", async () => {
    const run = await found(GRID, `${AGENT} it:item({ name = "map", shared = true, appear = { at = { 0, 0 } } })`);
    await act(run, "GET");
    const { rows } = (await run.observe(1)).tokens.find(({ type }) => type === "item")!;
    expect(rows.slice(0, 3)).toEqual([
      [1, 0, 0, 0, 0, 0, 1, 1, 0, 1],
      [1, 0, 0, 0, 0, 0, 1, 0, 0, 1],
      [0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
    ]);
  });
});

test.each(["survival", "bathhouse", "apothecary", "court"])(
  "a save of %s goes on as the straight run does",
  async (world) => {
    const host = await testHost();
    const run = await host.found(world);
    await run.advance(9);
    const loaded = await host.load(await run.save(), { world });
    await Promise.all([run.advance(40), loaded.advance(40)]);
    expect(await loaded.digest()).toBe(await run.digest());
  },
);

test("every mistake is reported at once, with its file and line, and none twice", async () => {
  const world = scratch({
    "world.lua": worldOf(
      GRID,
      `it:meter({ name = "energy", initial = 1, max = 1, pasive = 1 })
       it:meter({ name = "mood", initial = 1, max = 1 }) it:kind({ name = "a" })
       it:cascade({ source = "energy", target = "mood", threshold = 0.5, strength = 1 })
       it:law({ { never = "fly" } })
       it:level({ name = "hard", meters = { mod = { passive = 1 } } })
       it:include("town.yaml")`,
    ),
    "town.yaml": `\uFEFFaffordances:\r\n  - name: BED\r\n    gains: { mood: 1 }\r\n  - name: BAR\r\n    gains: { mood: lots }\r\n`,
  });
  const error = await (await testHost()).found(world).then(
    () => "",
    (thrown: Error) => thrown.message,
  );
  expect(error.split("\n")).toEqual([
    expect.stringMatching(/town.yaml:5: affordance "BAR": gains: mood must be a number/),
    expect.stringMatching(/world.lua:2: .*"pasive". Did you mean "passive"\?/),
    expect.stringMatching(/world.lua:5: clause 1: there is no verb "fly"/),
    expect.stringMatching(/world.lua:6: level "hard": there is no meter "mod". Did you mean "mood"\?/),
  ]);
});

test.each([
  [`it:meter({ name = "m", initial = 1, max = 1, move = 1 })`, "moves = true"],
  [`it:affordance({ name = "A", hours = { 9, 17 } })`, "hours need a clock"],
  [`it:affordance({ name = "A", ticks = 3 })`, "needs a clock"],
  [`it:affordance({ name = "A", on_tick = {} })`, "several ticks"],
  [`it:affordance({ name = "A", at = { 8, 0 } })`, "outside the grid"],
  [`it:variable({ name = "v", exposed_to = "agent" })`, 'readable_by must include "agent"'],
  [`it:variable({ name = "v", readable_by = { "engine", "agent" }, exposed_to = "agent" })`, "needs a normalize"],
  [`it:delayed({ name = "d", ticks = 1001, run = {} })`, "at most 1000 ticks"],
])("a setting that could not take effect is refused: %s", async (declaration, message) => {
  await expect(found(GRID, declaration)).rejects.toThrow(new RegExp(`world.lua:2: .*${message}`));
});

test.each([
  [`it:setup(function(w) print(w.params.cap) end)`, 'there is no parameter "cap"'],
  [`it:setup(function(w) w.bodies("a") end)`, "with a colon"],
  [`it:measure("m", function() end)`, "must be a number, and got nothing"],
  [`it:measure("m", function(w) return w:sum("nurse", "x") end)`, 'measure "m": .*no kind "nurse"'],
  [`world:meter({})`, "on what world.new returns"],
  [`it:affordance({ name = "A", at = { x = 0, y = 8 } })`, "0, 8 is outside"],
])("a common slip is named with its line: %s", async (declaration, message) => {
  await expect(found(GRID, declaration).then((run) => run.measures())).rejects.toThrow(
    new RegExp(`world.lua:2: .*${message}`),
  );
});
