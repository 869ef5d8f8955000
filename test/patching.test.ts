// A save in a patched world: what just works, what a migration does, and what is reported.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bundledWorlds } from "../src/files/worlds.js";
import { checkWorld, Console, type Run, type RunOptions } from "../src/index.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { moonvale, ROOT, scratch, testHost } from "./support/scratch.js";
import { GRID, worldOf } from "./support/worlds.js";

const folderOf = (source: string): string => scratch({ "world.lua": source });
const mapOf = (...rows: string[]): string => `{ type = "grid", map = [[\n${rows.join("\n")}\n]] }`;
const V2 = `${GRID}, version = 2`;

/** Saves the first world after its input "play", if it has one, and loads that into the second. */
async function patched(before: string, after: string, options: RunOptions = {}): Promise<Run> {
  const host = await testHost();
  const run = await host.found(folderOf(before), options);
  if (before.includes('"play"')) await run.send("play");
  return host.load(await run.save(), { world: folderOf(after) });
}

const play = (code: string): string => `it:input({ name = "play", run = function(w) ${code} end })`;
const migration = (run: string, after = ""): string =>
  `it:migration({ to = 2, run = function(save) ${run} end, after = function(w) ${after} end })`;
const ann = (state = "", fields = "x = 1, y = 1", kind = "folk"): string =>
  `it:kind({ name = "${kind}", state = { ${state} } }) it:setup(function(w) w:spawn("${kind}", { name = "Ann", ${fields} }) end)`;

/** What an expression comes to in a world that has `LOOK`. */
const look = (expression: string): string =>
  `it:input({ name = "look", run = function(w) w.state.seen = { ${expression} } end })`;
async function seen(run: Run): Promise<unknown> {
  await run.send("look");
  return (await run.state()).seen;
}

describe("with no migration", () => {
  test.each(bundledWorlds())("%s with only a comment added is as it was, and nothing is reported", async (name) => {
    const world = scratch();
    cpSync(join(ROOT, "worlds", name), world, { recursive: true });
    const host = await testHost();
    const run = await host.found(world, { seed: 5 });
    await run.advance(25);
    const save = await run.save();
    writeFileSync(join(world, "world.lua"), `${readFileSync(join(world, "world.lua"), "utf8")}-- patched\n`);
    const loaded = await host.load(save, { world });
    expect(loaded.patch).toBeUndefined();
    await Promise.all([run.advance(10), loaded.advance(10)]);
    expect(await loaded.digest()).toBe(await run.digest());
  });

  test("a body under a new wall comes out on the side with room, and so does an item", async () => {
    const rest = `${ann("", "x = 1, y = 2")} it:item({ name = "key" }) ${look("w:items()[1].x, w:items()[1].y")}`;
    const run = await patched(
      worldOf(mapOf("....", "....", "....", "...."), rest + play(`w:spawn_item("key", { 2, 1 })`)),
      worldOf(mapOf("###.", "#.#.", "###.", "...."), rest),
    );
    expect(await run.body("Ann")).toMatchObject({ x: 1, y: 3 });
    expect(await seen(run)).toEqual([3, 1]);
    expect(run.patch!.adjusted).toEqual(['moved out of a wall, or in from outside the space: Ann and an item "key"']);
  });

  test("a constant that the run has changed gains a new key, and one that it only holds is left alone", async () => {
    const source = (more: string): string =>
      worldOf(
        GRID,
        `local STOCK, SWORD = { ale = 1, pie = 1, ${more} }, { name = "sword" } ${ann(`item = { name = "", ${more} }`)}
         ${play(`w.state.stock = STOCK STOCK.pie = nil w:body("Ann").item = SWORD`)}`,
      );
    const run = await patched(source(""), source("tea = 4"));
    expect([(await run.state()).stock, (await run.body("Ann")).item]).toEqual([{ ale: 1, tea: 4 }, { name: "sword" }]);
    await run.save();
  });

  test("an affordance moves with the patch, unless an input has moved it", async () => {
    const source = (at: string): string =>
      worldOf(
        GRID,
        `${ann()} it:affordance({ name = "well", at = ${at} }) ${look(`w:nearest(w:body("Ann"), "well").x`)}`,
      );
    expect(await seen(await patched(source("{ 2, 2 }"), source("{ 5, 2 }")))).toEqual([5]);

    const host = await testHost();
    const run = await host.found(folderOf(source("{ 2, 2 }")));
    await run.send("move_affordance", { what: "well", at: [7, 7] });
    const loaded = await host.load(await run.save(), { world: folderOf(source("{ 5, 2 }")) });
    expect(await seen(loaded)).toEqual([7]);
    expect(loaded.patch!.missed).toEqual([expect.stringContaining('"well" is now at 5,2, and the save has it at 7,7')]);
  });

  test("an object keeps its state when a new one takes its number", async () => {
    const source = (row: string): string =>
      worldOf(
        `{ type = "grid", map = "${row}", legend = { c = "chest" } }`,
        `it:object({ name = "chest", state = { gold = 9 } }) ${play(`w.state.mine = w:objects("chest")[1] w.state.mine.gold = 0`)}
         ${look(`w:object("chest 1").gold, w:object("chest 2").gold, w:object("chest 3").gold, w.state.mine.x`)}`,
      );
    expect(await seen(await patched(source("..c.c"), source("c.c.c")))).toEqual([9, 0, 9, 2]);
    expect(await seen(await patched(source("..c.."), source("c.c.c")))).toEqual([9, 0, 9, 2]);
    expect(await seen(await patched(source("c.c.c.."), source("..c.c.c")))).toEqual([9, 9, 0, 6]);
    await expect(patched(source("c.c.c.c"), source("..c.c.c"))).rejects.toThrow(/refers to the object .*chest 1/);
  });

  test("items gain tags, one in a slot that has gone is put down, and a variable may become persistent", async () => {
    const source = (tags: string, slots: number, lifetime: string): string =>
      worldOf(
        GRID,
        `${ann()} it:inventory({ slots = ${slots} }) it:item({ name = "key", tags = { ${tags} } })
         it:variable({ name = "fame", scope = "world", lifetime = "${lifetime}" })
         ${play(`w.fame:set(3) local me, key = w:body("Ann"), w:spawn_item("key") me._slots, key.holder = { [2] = key }, me`)}
         ${look("w:items()[1].tags, w:items()[1].x, w.fame:get()")}`,
      );
    const run = await patched(source('"old", "iron"', 2, "episode"), source('"iron", "quest"', 1, "persistent"));
    expect(await seen(run)).toEqual([{ iron: true, quest: true }, 1, 3]);
  });

  test("a walk to a place that has gone is given up", async () => {
    const source = (name: string): string =>
      worldOf(`${GRID}, moves = true`, `${ann()} it:place({ name = "${name}", at = { 7, 7 } })`);
    const host = await testHost();
    const run = await host.found(folderOf(source("mill")));
    await run.propose("Ann", [{ verb: "GO_TO", place: "mill" }]);
    await run.advance(2);
    const loaded = await host.load(await run.save(), { world: folderOf(source("barn")) });
    await loaded.advance(5);
    expect(loaded.patch!.adjusted).toEqual(["gave up a plan that no longer fits: Ann"]);
  });

  test("a parameter that has gone is passed over, in that save and the next, and a misspelt one is not", async () => {
    const [before, after] = [worldOf(`${GRID}, params = { hard = false }`, ann()), worldOf(GRID, ann())];
    const run = await patched(before, after, { params: { hard: true } });
    expect(run.patch!.adjusted).toEqual(['the parameter "hard" is gone, and its value is passed over']);
    const [host, world, save] = [await testHost(), folderOf(after), await run.save()];
    expect((await host.load(save, { world })).patch).toBeUndefined();
    await expect(host.load(save, { world, params: { hrad: true } })).rejects.toThrow('no parameter "hrad"');
  });

  test.each([
    ["a default", ann("speed = 1"), ann("speed = 2"), "folk.speed now starts as 2, and the save has 1 (Ann)"],
    ["a list", ann('wares = { "ale" }'), ann('wares = { "pie", "ale" }'), 'folk.wares has gained "pie"'],
    ["a persona", ann("", 'persona = "Shy."'), ann("", 'persona = "Bold."'), "Ann has another persona"],
    ["a position", ann(), ann("", "x = 4, y = 1"), "Ann.x now starts as 4, and the save has 1"],
    ["a character", ann(), ann().replace("end)", 'w:spawn("folk", { name = "Bo" }) end)'), "Bo is in a new game"],
    ["a key in setup", ann(), ann().replace("end)", "w.state.quest = { stage = 1 } end)"), "w.state.quest is new"],
    ["a count", 'it:kind({ name = "rat", count = 2 })', 'it:kind({ name = "rat", count = 5 })', '"rat" is 5 in a new'],
    ["a field", 'it:field({ name = "f", initial = 1 })', 'it:field({ name = "f", initial = 2 })', 'the field "f"'],
    [
      "an item",
      ann(),
      ann().replace("end)", 'w:spawn_item("key") end) it:item({ name = "key" })'),
      'items "key" is 1 in a new game',
    ],
  ])("%s that the patch changes is reported once, as missed", async (_, before, after, text) => {
    const run = await patched(worldOf(GRID, before), worldOf(GRID, after));
    expect(run.patch).toMatchObject({ missed: [expect.stringContaining(text)], lost: [] });
    const again = await (await testHost()).load(await run.save(), { world: folderOf(`${worldOf(GRID, after)} `) });
    expect(again.patch).toBeUndefined();
  });

  test("neither the player's progress nor the luck of the draw is reported", async () => {
    const source = (first: string, gold: number): string =>
      worldOf(
        GRID,
        `it:kind({ name = "folk", state = { gold = ${gold}, luck = 0 } })
         it:setup(function(w) ${first} w:spawn("folk", { name = "Ann", luck = math.random() }) w:spawn("folk", { name = "Bo" }) end)
         ${play(`w:body("Ann").gold = 57 w:remove(w:body("Bo"))`)}`,
      );
    expect((await patched(source("", 1), source("math.random()", 2))).patch).toBeUndefined();
  });

  test("a patch to a spreadsheet that only setup reads is seen, also by way of an earlier load", async () => {
    const source = worldOf(
      GRID,
      `it:kind({ name = "folk" }) it:setup(function(w) for _, row in ipairs(world.data("folk.csv")) do w:spawn("folk", row) end end)`,
    );
    const [host, world] = [await testHost(), scratch({ "world.lua": source, "folk.csv": "name\nAnn\n" })];
    const save = await (await host.load(await (await host.found(world)).save(), { world })).save();
    writeFileSync(join(world, "folk.csv"), "name\nAnn\nBo\n");
    expect((await host.load(save, { world })).patch!.missed).toEqual([expect.stringMatching(/^Bo is in a new game/)]);
  });

  test("a save from 0.2.0 goes through migrations from version 1", async () => {
    const source = worldOf(
      '{ type = "aspatial" }, version = 2',
      `it:kind({ name = "guest", state = { bag = { ale = 1 } } })
       ${migration(`for _, me in ipairs(save:bodies()) do me.kind = "guest" end`)}`,
    );
    const save = readFileSync(join(ROOT, "test/released/0.2.0-names/same-names.save"));
    const run = await (await testHost()).load(save, { world: folderOf(source) });
    expect(await run.body("Émile")).toMatchObject({ kind: "guest", bag: { ale: 1 } });
    expect(run.patch).toMatchObject({ from: 1, to: 2 });
  });
});

describe("a migration", () => {
  const EVERYTHING = (version: string, more = ""): string =>
    worldOf(
      `{ type = "grid", map = [[\n..h\n...\n]], legend = { h = "hutA" } }, moves = true, ${version}`,
      `${ann("", "x = 0, y = 0", "folkA")} it:item({ name = "keyA" }) it:field({ name = "mossA", initial = 0 })
       it:variable({ name = "fameA" }) it:effect({ name = "fluA", ticks = 9 }) it:network({ name = "kinA" })
       it:delayed({ name = "bellA", ticks = 1, run = function(_, w) w.state.rang = true end })
       it:affordance({ name = "wellA" }) it:ground({ name = "mudA", cost = 2, at = { 1, 1 } })
       it:object({ name = "boxA", at = { 2, 0 }, state = { gold = 1 } })
       it:verb({ name = "napA", ticks = 4, each = function(me) me.naps = (me.naps or 0) + 1 end, every = 1 })
       ${play(`local me = w:body("Ann") w:spawn_item("keyA") w.mossA:set(1, 1, 7) w.fameA:set(me, 3) w:apply("fluA", me)
         w.kinA:link(me, w:spawn("folkA")) w:delay("bellA") w:set_open("wellA", false) w:set_ground({ 0, 1 }, "mudA")
         w.state.box = w:object("boxA") w.state.box.gold = 5 w:give_plan(me, { { verb = "napA" } })`)}
       ${look(`#w:items(), w.mossA:at(1, 1), w.fameA:get(w:body("Ann")), #w:effects(w:body("Ann")), #w.kinA:near(w:body("Ann")),
         w.state.rang, w:is_open("wellA"), w:ground_at({ 0, 1 }), w.state.box.gold, w:body("Ann").naps`)}`,
    )
      .replaceAll(/(?<=[a-z])A\b/g, version ? "B" : "A")
      .replace(/return it$/, `${more} return it`);
  // prettier-ignore
  const NAMES = { kind: "folk", item: "key", field: "moss", variable: "fame", effect: "flu", network: "kin", delayed: "bell", affordance: "well", ground: "mud", place: "box", verb: "nap" };
  const renames = (names: object): string =>
    Object.entries(names)
      .map(([family, name]) => `save:rename("${family}", "${name}A", "${name}B")`)
      .join(" ");

  for (const runtime of RUNTIME_NAMES) {
    on(runtime)(`renames each family on ${runtime}, and all goes on`, async () => {
      const run = await (await testHost()).found(folderOf(EVERYTHING("")));
      await run.send("play");
      await run.advance(1);
      const world = folderOf(EVERYTHING("version = 2", migration(renames(NAMES))));
      const loaded = await (await testHost({ runtime })).load(await run.save(), { world });
      expect(loaded.patch).toEqual({ from: 1, to: 2, adjusted: [], missed: [], lost: [] });
      expect((await loaded.summary()).tick).toBe(1);
      await loaded.advance(4);
      expect(await seen(loaded)).toEqual([1, 7, 3, 1, 1, true, false, "mudB", 5, 4]);
    });
  }

  test("that leaves a rename out has each loss reported", async () => {
    const run = await patched(
      EVERYTHING(""),
      EVERYTHING("version = 2", migration(renames({ kind: "folk", place: "box" }))),
    );
    expect(run.patch!.lost.map((line) => /the (\w+) "/.exec(line)![1]).join(" ")).toBe(
      "affordance delayed effect field ground item network variable",
    );
    await run.advance(5);
  });

  test("does not rename one thing over another", async () => {
    const fields = 'it:field({ name = "a", initial = 1 }) it:field({ name = "b", initial = 2 })';
    const after = worldOf(V2, fields + migration('save:rename("field", "a", "b")'));
    await expect(patched(worldOf(GRID, fields), after)).rejects.toThrow('the save has both "a" and "b"');
  });

  test("replaces a function that has gone, and moves a body off a node that has", async () => {
    const source = (name: string, head = "", more = ""): string =>
      worldOf(
        `{ type = "graph", nodes = { "hall", "${name}" } }, ${head}`,
        `local function ${name}() return "${name}" end ${ann("mood = false", `node = "${name}", mood = ${name}`)}
         ${look('w:body("Ann").mood(), w:body("Ann").node')} ${more}`,
      );
    const loaded = (code: string) => patched(source("idle"), source("calm", "version = 2", migration(code)));
    const [mood, node] = ['save:body("Ann").mood = calm ', 'save:body("Ann").node = "calm" '];
    await expect(loaded(mood)).rejects.toThrow("Ann at idle, which this world lacks. Set its node in a migration");
    await expect(loaded(node)).rejects.toThrow("the save refers to world.lua:idle");
    expect(await seen(await loaded(mood + node))).toEqual(["calm", "calm"]);
  });

  test("runs once, in order of version, and only for saves that are older", async () => {
    const source = (version: number): string => {
      const steps = [4, 2, 3].filter((to) => to <= version);
      const each = (to: number): string =>
        `it:migration({ to = ${to}, run = function(save) save.state.log = save.state.log .. "${to}" end,
           after = function(w) w.state.log = w.state.log .. "a${to}" end })`;
      return worldOf(`${GRID}, version = ${version}, state = { log = "" }`, steps.map(each).join(" "));
    };
    expect(await (await patched(source(1), source(4))).state()).toEqual({ log: "234a2a3a4" });
    const run = await patched(source(3), source(4));
    const host = await testHost();
    expect(await (await host.load(await run.save(), { world: folderOf(source(4)) })).state()).toEqual({ log: "4a4" });
    await expect(host.load(await run.save(), { world: folderOf(source(3)) })).rejects.toThrow(
      'from "trial" at version 4, and the world is only at 3',
    );
  });

  test("drops a kind, whose bodies leave what they held", async () => {
    const rest = `${ann()} it:item({ name = "key" }) it:network({ name = "kin" }) ${look(`#w:items(), #w.kin:near(w:body("Ann"))`)}`;
    const rats = `it:kind({ name = "rat" }) ${play(`local rat, key = w:spawn("rat", { name = "Rex" }), w:spawn_item("key")
      rat._slots, key.holder = { key }, rat w.kin:link(rat, w:body("Ann")) w:kill(w:spawn("rat"))`)}`;
    const run = await patched(worldOf(GRID, rest + rats), worldOf(V2, rest + migration(`save:drop("kind", "rat")`)));
    expect([await seen(run), (await run.bodies()).length, run.patch!.lost]).toEqual([[1, 0], 1, []]);
    await expect(run.body("Rex")).rejects.toThrow("there is no body");
    await run.advance(3);
    await run.save();
  });

  test("that adds what the patch adds leaves nothing missed", async () => {
    const more = `w:spawn("folk", { name = "Bo" }) w:spawn("folk") w:body("Ann").persona = "Bold."`;
    const before = ann("", 'persona = "Shy."');
    const after = before.replace("end)", `${more} end)`) + migration("", more);
    expect((await patched(worldOf(GRID, before), worldOf(V2, after))).patch!.missed).toEqual([]);
  });

  test.each([
    [`save:renme("kind", "a", "b")`, /world\.lua:2: while migrating a save of version 1 to 2: .*Did you mean "rename"/],
    [`save:rename("knd", "a", "b")`, 'Did you mean "kind"'],
    [`save.rename("kind", "a", "b")`, "with a colon"],
    [`save:spawn("folk")`, "in the migration's `after`"],
    [`save.state = {}`, "cannot be set"],
    [`save:rename_key("folk", "coins", "gold")`, 'Ann has "gold" already'],
    [`save:rename_key("folk", "coins")`, "a key must be some text"],
    [`save:shift(1)`, "a number for each of x, y"],
    [`save:body("Ann").x = "far"`, "Ann.x must be a whole number"],
    [`save:body("Ann").alive = false`, "cannot be set"],
    [`save:rename("kind", "folk", "flok")`, 'the save has a body of kind "flok", which this world lacks'],
  ])("that does %s is refused", async (code, message) => {
    const body = ann("coins = 1, gold = 2");
    await expect(patched(worldOf(GRID, body), worldOf(V2, body + migration(code)))).rejects.toThrow(message);
  });

  test.each([
    [GRID, migration(""), "would never run. Give world.new version = 2"],
    [V2, "it:migration({ to = 1, run = print })", "Count from 2"],
    [V2, "it:migration({ to = 2 })", "does nothing"],
    [V2, migration("") + migration(""), "declared twice"],
  ])("is checked as the world is founded: %#", async (space, code, message) => {
    await expect((await testHost()).found(folderOf(worldOf(space, code)))).rejects.toThrow(message);
  });
});

test("after any patch to the map and the keys, a save has all that it had, where it had it", async () => {
  const host = await testHost();
  const extent = fc.integer({ min: 3, max: 7 });
  const cells = fc.array(fc.tuple(fc.nat(8), fc.nat(8)), { maxLength: 7 });
  const some = fc.subarray(["ale", "pie", "tea", "ham"]);
  const version = fc.record({ width: extent, height: extent, walls: cells, bag: some });
  const offset = fc.integer({ min: -1, max: 2 });
  const cases = fc.record({ old: version, now: version, eaten: some, dx: offset, dy: offset, renames: fc.boolean() });
  type Version = typeof version extends fc.Arbitrary<infer T> ? T : never;
  const isOpen = ({ width, height, walls }: Version, x: number, y: number): boolean =>
    x >= 0 && y >= 0 && x < width && y < height && !walls.some(([a, b]) => a === x && b === y);
  const sourceOf = (each: Version, bag: string, head: string, rest: string): string => {
    const rows = Array.from({ length: each.height }, (_, y) =>
      Array.from({ length: each.width }, (__, x) => (isOpen(each, x, y) ? "." : "#")).join(""),
    );
    return worldOf(
      `${mapOf(...rows)}, ${head}`,
      `it:field({ name = "moss", initial = -1 })
       it:kind({ name = "folk", count = 2, state = { ${bag} = { food = { ${each.bag.map((key) => `${key} = 1`).join()} } } },
         tick = function(me, w) w:wander(me) end }) ${rest}`,
    );
  };

  await fc.assert(
    fc.asyncProperty(cases, async ({ old, now, eaten, dx, dy, renames }) => {
      const playing = play(`for x = 0, w.width - 1 do for y = 0, w.height - 1 do w.moss:set(x, y, 10 * x + y) end end
        for _, me in ipairs(w:bodies()) do me.bag.food.own = 5 ${eaten.map((key) => `me.bag.food.${key} = nil`).join(" ")} end`);
      const run = await host.found(folderOf(sourceOf(old, "bag", "", playing)));
      await run.send("play");
      await run.advance(3);
      const bag = renames ? "pack" : "bag";
      const edits = migration(`save:shift(${dx}, ${dy}) ${renames ? 'save:rename_key("folk", "bag", "pack")' : ""}`);
      const grid = Array.from({ length: now.width * now.height }, (_, i) => [i % now.width, Math.floor(i / now.width)]);
      const looking = look(grid.map((at) => `w.moss:at(${at.join()})`).join());
      const world = folderOf(sourceOf(now, bag, "version = 2", edits + looking));
      const loaded = await host.load(await run.save(), { world });

      const kept = [
        ...old.bag.filter((key) => !eaten.includes(key)),
        ...now.bag.filter((key) => !old.bag.includes(key)),
      ];
      for (const before of await run.bodies()) {
        const [after, x, y] = [await loaded.body(before.id), before.x! + dx, before.y! + dy];
        expect(after[bag]).toEqual({ food: { own: 5, ...Object.fromEntries(kept.map((key) => [key, 1])) } });
        expect(isOpen(now, after.x!, after.y!)).toBe(true);
        if (isOpen(now, x, y)) expect(after).toMatchObject({ x, y });
      }
      expect(loaded.patch!.lost.length).toBe(
        old.bag.filter((key) => kept.includes(key) && !now.bag.includes(key)).length,
      );
      const wasInside = (x: number, y: number): boolean => isOpen({ ...old, walls: [] }, x, y);
      expect(await seen(loaded)).toEqual(
        grid.map(([x, y]) => (wasInside(x! - dx, y! - dy) ? 10 * (x! - dx) + y! - dy : -1)),
      );

      const again = await host.load(await loaded.save(), { world });
      await Promise.all([loaded.advance(3), again.advance(3)]);
      expect([again.patch, await again.digest()]).toEqual([undefined, await loaded.digest()]);
      await Promise.all([run, loaded, again].map((each) => each.close()));
    }),
    { seed: 11, numRuns: 25, endOnFailure: true },
  );
});

test("a wall that the run built stays where it was on a wider map", async () => {
  const rest = `${ann("", "x = 0, y = 0")} ${look("w:inside(1, 1), w:inside(0, 1), w:inside(4, 0)")}`;
  const run = await patched(
    worldOf(mapOf("...", "#.."), rest + play("w:build_wall({ 1, 1 }) w:remove_wall({ 0, 1 })")),
    worldOf(mapOf(".....", "#...."), rest),
  );
  expect(await seen(run)).toEqual([false, true, true]);
});

describe("a map that grows", () => {
  const HUT = ["......", ".####.", ".#H.#.", ".#..#.", ".##.#."];
  const hut = (rows: string[], x: number, y: number, more = ""): string =>
    worldOf(
      `${mapOf(...rows).replace(/ }$/, ', legend = { H = "hut" } }')}${more && ", version = 2"}`,
      ann("", `x = ${x}, y = ${y}`) + more,
    );
  const MOVED = [".........", ...HUT.map((row) => `..${row}.`)];

  test.each([
    ["to the east and south leaves Ann", [...HUT.map((row) => `${row}..`), "........"], 3, 3, ""],
    ["to the west and north takes Ann along", MOVED, 5, 4, ""],
    ["takes Ann the rest of the way that a migration began", MOVED, 5, 4, migration("save:shift(0, 1)")],
  ])("%s, in her hut", async (_, rows, x, y, more) => {
    const run = await patched(hut(HUT, 3, 3), hut(rows, x, y, more));
    expect([await run.body("Ann"), run.patch]).toMatchObject([{ x, y }, { missed: [] }]);
  });

  test("moves nothing if a migration says so, and the report says what was left behind", async () => {
    const run = await patched(hut(HUT, 0, 0), hut(MOVED, 0, 0, migration("save:shift(0, 0)")));
    expect(await run.body("Ann")).toMatchObject({ x: 0, y: 0 });
    expect(run.patch!.missed).toEqual([expect.stringContaining("the patch moves hut")]);
  });

  test("does not take a room that is only longer for one that has moved", async () => {
    const room = (width: number): string[] => [
      "#".repeat(width),
      ...["H", ".", "."].map((first) => `#${first.padEnd(width - 2, ".")}#`),
      "#".repeat(width),
    ];
    expect(await (await patched(hut(room(6), 2, 2), hut(room(9), 2, 2))).body("Ann")).toMatchObject({ x: 2, y: 2 });
  });
});

test("what many bodies miss is one line", async () => {
  const source = (job: string): string =>
    worldOf(
      GRID,
      `it:kind({ name = "folk", state = { job = "" } })
       it:setup(function(w) for i = 1, 6 do w:spawn("folk", { name = "F" .. i, job = "${job}" }) end end)`,
    );
  expect((await patched(source("cook"), source("chef"))).patch!.missed).toEqual([
    'F1.job now starts as "chef", and the save has "cook". It differs too for F2, F3, F4 and 2 more',
  ]);
});

describe("a renamed kind and a new persona", () => {
  const BEFORE = worldOf(
    GRID,
    ann("", 'persona = "Shy."').replace("state =", "tick = function(me, w) w:wander(me) end, $&"),
  );
  const UNMIGRATED = BEFORE.replaceAll('"folk"', '"guest"').replace("Shy", "Bold").replace("width = 8", "width = 9");
  const AFTER = UNMIGRATED.replace("space =", "version = 2, $&").replace(
    /return it$/,
    `${migration('save:rename("kind", "folk", "guest")', 'w:spawn("guest")')} $&`,
  );

  test("come to the same by a reload, a load, a fork and a bundle, and the console prints the report", async () => {
    const [host, world, lines] = [await testHost(), folderOf(BEFORE), [] as string[]];
    const run = await host.found(world);
    const console = await Console.open(run, { write: (line) => lines.push(line) });
    await run.advance(4);
    const loaded = await host.load(await run.save(), { world: folderOf(AFTER) });
    const fork = await host.fork(run.id, { at: 4, world: folderOf(AFTER) });
    writeFileSync(join(world, "world.lua"), UNMIGRATED);
    await expect(console.enter("reload")).rejects.toThrow(/save:rename\("kind", "folk".*goes on as it was/s);
    writeFileSync(join(world, "world.lua"), AFTER);
    await console.enter("reload");
    expect(lines.join("\n")).toContain("missed: Ann has another persona");
    expect([run.patch, fork.patch]).toEqual([loaded.patch, loaded.patch]);
    await Promise.all([run, loaded, fork].map((each) => each.advance(4)));
    const digest = await run.digest();
    expect([await loaded.digest(), await fork.digest()]).toEqual([digest, digest]);
    await run.close();
    const bundle = join(scratch({ "run.zip": await host.bundle(run.id) }), "run.zip");
    expect((await host.replay(bundle)).runs).toMatchObject([{ digest }]);
    expect(await (await host.resume(run.id)).digest()).toBe(digest);
  });

  test("are tried by check on a folder of saves", async () => {
    const save = await (await (await testHost({ minds: { own: () => [] } })).found(folderOf(BEFORE))).save();
    const files = { "saves/v1/a.save": save, "saves/README.md": "", "world.lua": AFTER, "bare.lua": UNMIGRATED };
    const cwd = scratch({ ...files, "bad/cut.save": save.subarray(0, 99), "none/.keep": "" });
    const check = (world: string, saves: string) =>
      moonvale(["check", world, "--saves", saves, "--ticks", "5", "--runtimes", "wasmoon"], { cwd });
    const passed = await check("world.lua", "saves");
    expect(passed.stdout).toMatch(/ok +saves.v1.a\.save loads from version 1 and runs 5 ticks\n +missed: Ann has/);
    expect(passed.code).toBe(0);
    expect(await check("bare.lua", "saves")).toMatchObject({ code: 1, stdout: expect.stringMatching(/FAIL.*"folk"/) });
    const inProcess = (saves: string) =>
      checkWorld(join(cwd, "world.lua"), { saves: join(cwd, saves), ticks: 2, runtimes: ["wasmoon"] });
    expect((await inProcess("bad")).at(-1)).toEqual({ ok: false, text: expect.stringContaining("cut short") });
    await expect(inProcess("none")).rejects.toThrow("holds no saves");
    await expect(inProcess("nowhere")).rejects.toThrow("there is no folder");
  });
});

test("check fails a save that loses a key, until a migration drops it", async () => {
  const save = await (await (await testHost()).found(folderOf(worldOf(GRID, ann("coins = 3"))))).save();
  const options = { saves: scratch({ "a.save": save }), ticks: 2, runtimes: ["wasmoon"] };
  const last = async (source: string) => (await checkWorld(folderOf(source), options)).at(-1);
  expect(await last(worldOf(GRID, ann()))).toEqual({ ok: false, text: expect.stringContaining("lost: folk.coins") });
  expect(await last(worldOf(V2, ann() + migration('save:drop_key("folk", "coins")')))).toMatchObject({ ok: true });
});

test("check takes a save of a game that has ended, and one that waits for its player", async () => {
  const rest = `it:kind({ name = "folk", turns = true }) it:verb({ name = "bid" })
    it:rule({ run = function(w) if w:body("you") then w:ask(w:body("you"), { verbs = "bid", text = "Bid." }) else w:finish({ outcome = "over" }) end end })`;
  const [host, world] = [await testHost(), folderOf(worldOf(GRID, rest))];
  const [ended, waiting] = [await host.found(world), await host.found(world)];
  await waiting.addPlayer();
  await Promise.all([ended.advance(1), waiting.advance(1)]);
  const saves = scratch({ ended: await ended.save(), waiting: await waiting.save() });
  const passed = { ok: true, text: expect.stringContaining("loads and runs") };
  expect((await checkWorld(world, { saves, ticks: 3, runtimes: ["wasmoon"] })).slice(-2)).toEqual([passed, passed]);
});

describe("what a patch might lose in silence", () => {
  test("a key that moves into a new table leaves it its other keys, where the run had cleared it", async () => {
    const before = worldOf(GRID, ann("coins = 5") + play('w:body("Ann").coins = nil'));
    const after = worldOf(
      V2,
      ann("bag = { coins = 5, ale = 2 }") + migration('save:rename_key("folk", "coins", "bag.coins")'),
    );
    expect((await (await patched(before, after)).body("Ann")).bag).toEqual({ ale: 2 });
  });

  test("a key that setup gave and the run cleared stays cleared once it is declared", async () => {
    const before = worldOf(GRID, "it:setup(function(w) w.state.key = true end)" + play("w.state.key = nil"));
    expect((await (await patched(before, worldOf(`${GRID}, state = { key = true }`, ""))).state()).key).toBeUndefined();
  });

  const query = (name: string, arg = "at"): string =>
    `it:query({ name = "${name}", args = { ${arg} = { type = "place" } }, answer = {}, run = function(w, args) w.state.x = args.${arg}.x end })`;
  const asking = worldOf(GRID, query("probe") + play('w:query("probe", { at = { x = 1, y = 1 } })'));

  test("a waiting query follows a new name and a shift, or is reported", async () => {
    const run = await patched(
      asking,
      worldOf(V2, query("sound") + migration('save:rename("query", "probe", "sound") save:shift(2, 0)')),
    );
    await run.advance(2);
    expect(await run.state()).toEqual({ x: 3 });
    expect((await patched(asking, worldOf(GRID, query("sound")))).patch!.lost).toEqual([
      expect.stringContaining('the query "probe"'),
    ]);
    expect((await patched(asking, worldOf(GRID, query("probe", "to")))).patch!.adjusted).toEqual([
      expect.stringContaining("no longer fits"),
    ]);
  });

  test("a field says how many cells a smaller space has cut off", async () => {
    const wide = (width: number) =>
      worldOf(`{ type = "grid", width = ${width}, height = 2 }`, 'it:field({ name = "dirt", initial = 0 })');
    expect((await patched(wide(8), wide(5))).patch!.adjusted).toContainEqual(
      expect.stringContaining('"dirt" has lost 6 cells'),
    );
  });
});
