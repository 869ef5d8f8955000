// Places that nest, the objects in them, and what a body knows of both.
import { expect, test } from "vitest";
import { Console, type Run, type Step } from "../src/index.js";
import { fakeOllama } from "../src/testing/index.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { moonvale, scratch, testHost } from "./support/scratch.js";
import { found, GRID, worldOf } from "./support/worlds.js";

const STREET = `{ type = "grid", opaque = true, legend = { H = "home", C = "hall", K = "kitchen", b = "bed", s = "stove", D = "door", w = "well" },
  map = { "#################",
          "#Hb#Hbb#C..#K..s#",
          "#..#..s#...D....#",
          "#D###D###D#######",
          "...............w." } }, moves = true`;

const TOWN = `
it:place({ name = "town", at = { x = 0, y = 0, width = 17, height = 5 } })
it:place({ name = "home", fill = true, separate = true, known = false })
it:place({ name = "cafe", what = "serves tea" })
it:place({ name = "hall", fill = true, inside = "cafe" })
it:place({ name = "kitchen", fill = true, inside = "cafe" })
it:door({ name = "door" })
it:object({ name = "bed" })
it:object({ name = "stove", state = { lit = false, logs = 2, flaw = true }, hidden = "flaw" })
it:verb({
  name = "light",
  args = { stove = { type = "object", among = "stove", where = function(stove) return not stove.lit end } },
  run = function(_, _, step) step.stove.lit, step.stove.logs = true, step.stove.logs - 1 end,
  memory = { text = "{me} lit {stove}" },
})
it:verb({ name = "praise", args = { place = { type = "place_name" } }, run = function(me, _, step) me.praised = step.place end })
it:kind({ name = "person", sight = 2 })
it:setup(function(w)
  w:spawn("person", { name = "Ann", persona = "Ann cooks.", x = 14, y = 1 })
  w:spawn("person", { name = "Bo", x = 1, y = 2 })
end)
it:input({ name = "tell", args = { place = { type = "place_name" } }, run = function(w, args) w:learn_place(w:body("Ann"), args.place) end })`;

/** What a Lua expression gives in the town, with `ann` and `bo` to hand. */
async function asked(expression: string, more = ""): Promise<unknown> {
  const body = `local ann, bo = w:body("Ann"), w:body("Bo") w.state.answer = ${expression}`;
  const run = await found(STREET, `${TOWN} ${more} it:input({ name = "ask", run = function(w) ${body} end })`);
  await run.send("ask");
  return (await run.state())["answer"];
}

async function offered(run: Run, who: string | number, verb: string): Promise<unknown> {
  return (await run.reading(who)).menu.find(({ name }) => name === verb)?.args[0]!.options;
}

async function carryOut(run: Run, who: string | number, ...steps: Step[]): Promise<void> {
  expect((await run.propose(who, steps)).why).toBeUndefined();
  for (let left = 99; left > 0 && (await run.body(who)).busy; left--) await run.advance(1);
}

test("places nest by where they lie or by `inside`, and like names are told apart", async () => {
  expect(
    await asked(`{ w:place_of(ann), w:place_of("kitchen"), w:place_of("cafe"), w:place_of("town") or false, w:place_of(bo),
      w:place_of({ x = 3, y = 4 }), w:place_of(w:object("stove", ann)), w:place_of("well") }`),
  ).toEqual(["kitchen", "cafe", "town", false, "home 1", "town", "kitchen", "town"]);
  expect(
    await asked(`{ w:is_at(ann, "cafe"), w:is_at(ann, "town"), w:is_at(ann, "hall"), w:is_at(bo, "home") }`),
  ).toEqual([true, true, false, true]);
  expect(
    await asked(`{ w:places_called("home"), w:objects("bed"), w:objects(nil, "cafe"), w:objects("stove", "home") }`),
  ).toEqual([
    ["home 1", "home 2"],
    ["bed in home 1", "bed in home 2"],
    ["door 1 in hall", "door 2 in hall", "stove in kitchen"],
    ["stove in home 2"],
  ]);
});

test("an object with no position is in each place that it names, and at hand all over it", async () => {
  const more = `it:object({ name = "kettle", inside = "home", state = { is = "cold" } })`;
  expect(await asked(`w:objects("kettle")`, more)).toEqual(["kettle in home 1", "kettle in home 2"]);
  expect((await (await found(STREET, TOWN + more)).reading("Bo")).view).toContain("the kettle in home 1 is cold");
});

test("a verb changes an object, which prompts, menus and memories follow", async () => {
  const run = await found(STREET, TOWN);
  expect((await run.reading("Ann")).view).toBe(
    "You are in the kitchen, in the cafe, in the town. Places that you know: town; cafe (serves tea); hall; kitchen; well. " +
      "Near you: the stove in kitchen is not lit, logs 2.",
  );
  expect(await offered(run, "Ann", "light")).toEqual(["stove in kitchen"]);
  await carryOut(run, "Ann", { verb: "light", stove: "stove" });
  expect((await run.reading("Ann")).view).toContain("the stove in kitchen is lit, logs 1.");
  expect(await offered(run, "Ann", "light")).toBeUndefined();
  expect((await run.propose("Ann", [{ verb: "light", stove: "stove in kitchen" }])).check).toBe("reach");
  expect((await run.memories("Ann")).map(({ text }) => text)).toContain("Ann lit stove in kitchen");
});

test("a place that a body does not know is in no prompt, schema or refusal of its", async () => {
  const server = fakeOllama();
  const host = await testHost(server.options);
  const run = await host.found(scratch({ "world.lua": worldOf(STREET, TOWN) }), { live: true, lockstep: true });
  await run.advance(60);
  expect(JSON.stringify(server.chats()[0])).toContain("kitchen");
  expect(JSON.stringify(server.chats()[0])).not.toMatch(/home|stand at/);

  for (const [verb, arg, real] of [
    ["GO_TO", "place", "home 2"],
    ["praise", "place", "home"],
    ["light", "stove", "stove in home 2"],
  ] as const) {
    const unknown = await run.propose("Ann", [{ verb, [arg]: real }]);
    const unreal = await run.propose("Ann", [{ verb, [arg]: "moon" }]);
    expect(unknown.check).toBe("grounding");
    expect(unknown.why!.replace(real, "moon")).toBe(unreal.why);
  }
});

test("a body learns a place by standing in it, by seeing it, or by being told, and then knows what is in it", async () => {
  const run = await found(STREET, TOWN);
  const homes = async (who: string): Promise<string[]> =>
    ((await offered(run, who, "praise")) as string[]).filter((name) => name.startsWith("home"));
  expect([await homes("Ann"), await homes("Bo")]).toEqual([[], ["home 1"]]);
  await carryOut(run, "Bo", { verb: "GO_TO", place: "well" });
  expect(await homes("Bo")).toEqual(["home 1", "home 2"]);

  await run.send("tell", { place: "home 2" });
  expect(await homes("Ann")).toEqual(["home 2"]);
  await carryOut(run, "Ann", { verb: "GO_TO", place: "stove in home 2" }, { verb: "light", stove: "stove in home 2" });
  expect((await run.reading("Ann")).view).toMatch(/^You are in home 2, in the town\..*the stove in home 2 is lit/);
  await expect(run.send("tell", { place: "home" })).rejects.toThrow('"home" stands for 2');
  expect(
    await asked(
      `{ w:learn_place(ann, "home") or w:knows_place(ann, "bed"), w:forget_place(ann, "home 1") or w:known_places(ann) }`,
    ),
  ).toEqual([true, ["town", "home 2", "cafe", "hall", "kitchen", "well"]]);
});

test("a door that opens shows what is behind it to a body that has not moved", async () => {
  const run = await found(
    `{ type = "grid", opaque = true, map = ".D.v", legend = { D = "door", v = "vault" } }`,
    `it:door({ name = "door", open = false, inside = "hall" }) it:place({ name = "vault", known = false })
    it:place({ name = "hall", at = { 0, 0 } })
    it:kind({ name = "a", sight = 3 }) it:setup(function(w) w:spawn("a", { x = 0, y = 0 }) end)
    it:rule({ every = 3, run = function(w) w:object("door").open = true end })`,
  );
  await run.advance(2);
  expect((await run.reading(1)).view).not.toContain("vault");
  await run.advance(1);
  expect((await run.reading(1)).view).toContain("vault");
});

test("a short name in a plan's later step means what is nearest when that step is due", async () => {
  const run = await found(STREET, TOWN);
  await run.send("tell", { place: "home 2" });
  await carryOut(
    run,
    "Ann",
    { verb: "GO_TO", place: "bed in home 2" },
    { verb: "RIGHT" },
    { verb: "light", stove: "stove" },
  );
  expect((await run.memories("Ann")).map(({ text }) => text)).toContain("Ann lit stove in home 2");
});

test("a body walks to an object, and a save on the way keeps that object, and those in the state", async () => {
  const more = `it:rule({ run = function(w) w.state.uses = { [w:object("stove in kitchen")] = w:objects("bed") } end })`;
  const world = scratch({ "world.lua": worldOf(STREET, TOWN.replace('name = "light",', "$& walk = true,") + more) });
  const host = await testHost();
  const run = await host.found(world);
  await run.propose("Bo", [{ verb: "light", stove: "stove in kitchen" }]);
  await run.advance(5);
  const loaded = await host.load(await run.save(), { world });
  await Promise.all([run.advance(30), loaded.advance(30)]);
  expect((await loaded.reading("Ann")).view).toContain("the stove in kitchen is lit");
  expect(await loaded.digest()).toBe(await run.digest());
  expect(await loaded.state()).toEqual({ uses: { "stove in kitchen": ["bed in home 1", "bed in home 2"] } });
});

test("a level changes a place, and law binds in all that is inside one", async () => {
  const more = `it:level({ name = "open", places = { home = { known = true } } }) it:law({ { never = "light", at = "cafe" } })`;
  const run = await found(STREET, TOWN + more, { params: { level: "open" } });
  expect(await offered(run, "Ann", "praise")).toContain("home 2");
  expect((await run.propose("Ann", [{ verb: "light", stove: "stove" }])).check).toBe("law");
});

test("a policy's mask allows only the places and objects that its body could name", async () => {
  const run = await found(STREET, TOWN);
  const { mask } = await run.observe("Ann");
  const allowed = run.world.actions.filter((_, id) => mask[id]).map(({ name }) => name);
  expect(allowed.filter((name) => /^(light|praise)/.test(name))).toEqual([
    "light stove in kitchen",
    ...["cafe", "hall", "kitchen", "town", "well"].map((place) => `praise ${place}`),
  ]);
});

test("a prompt keeps coordinates only for a body that has no verb to go by name", async () => {
  const map = `{ type = "grid", map = "..T", legend = { T = "tub" } }`;
  const rest = `it:affordance({ name = "SOAK", at = "tub" }) it:kind({ name = "a" }) it:setup(function(w) w:spawn("a", { x = 0, y = 0 }) end)`;
  expect((await (await found(map, rest)).reading(1)).view).toBe("You stand at 0,0. tub is at 2,0. SOAK is at 2,0.");
  expect((await (await found(`${map}, moves = true`, rest)).reading(1)).view).toBe(
    "Places that you know: tub. SOAK is 2 cells off.",
  );
});

test("a prompt in a town of 300 homes names 40 places, with the body's own among them", async () => {
  const run = await found(
    `{ type = "grid", map = string.rep("H.", 300) .. "M", legend = { H = "home", M = "mine" } }, moves = true`,
    `it:place({ name = "home", separate = true }) it:place({ name = "mine", known = false }) it:kind({ name = "a" })
    it:setup(function(w) w:learn_place(w:spawn("a", { x = 0, y = 0 }), "mine") end)`,
  );
  const places = (await offered(run, 1, "GO_TO")) as string[];
  expect(places).toHaveLength(40);
  expect(places).toEqual(expect.arrayContaining(["mine", "home 1", "home 39"]));
  expect((await run.propose(1, [{ verb: "GO_TO", place: "home 200" }])).ok).toBe(true);
});

test("places and objects need no map: they lie in a continuous space, on a graph, or in one room", async () => {
  const lamp = `it:verb({ name = "light", args = { it = { type = "object" } }, run = function(_, _, step) step.it.lit = true end })
    it:kind({ name = "a", sight = 1 })`;
  const nested = (
    at: string,
  ): string => `it:place({ name = "park" }) it:place({ name = "lawn", inside = "park", at = ${at} })
    it:object({ name = "lamp", inside = "lawn", state = { lit = false } })`;
  for (const [space, declared, start] of [
    [`{ type = "continuous", width = 9, height = 9 }`, nested("{ 3, 3 }"), "{ x = 3.5, y = 3 }"],
    [`{ type = "grid", size = { 3, 3, 3 } }`, nested("{ 1, 1, 1 }"), "{ x = 1, y = 1, z = 1 }"],
    [`{ type = "graph", nodes = { "north", "south" } }`, nested(`"south"`), `{ node = "south" }`],
    [`{ type = "aspatial" }`, `it:object({ name = "lamp", state = { lit = false } })`, "nil"],
  ]) {
    const run = await found(space!, `${lamp} ${declared} it:setup(function(w) w:spawn("a", nil, ${start}) end)`);
    await carryOut(run, 1, { verb: "light", it: "lamp" });
    const { view } = await run.reading(1);
    expect(view).toContain("the lamp is lit");
    expect(view!.includes("in the lawn, in the park.")).toBe(start !== "nil");
  }
});

test("the console takes names with spaces, and says where you are", async () => {
  const run = await found(STREET, `${TOWN} it:player(function(w) return w:body("Ann") end)`);
  const lines: string[] = [];
  const console = await Console.open(run, { write: (line) => lines.push(line) });
  for (const line of ["light Stove in Kitchen", "look"]) await console.enter(line);
  expect(lines.join("\n")).toMatch(/You are in the kitchen.*the stove in kitchen is lit/);
});

test.each([
  [`it:place({ name = "shed" })`, 'place "shed" is nowhere'],
  [`it:place({ name = "shed", at = "wel" })`, 'Did you mean "well"'],
  [`it:place({ name = "shed", at = { 0, 4 }, inside = "twon" })`, 'Did you mean "town"'],
  [`it:place({ name = "shed", at = { 0, 4 }, inside = "home" })`, 'lies in none of the places called "home"'],
  [`it:place({ name = "shed", at = { 0, 4 }, inside = "shed" })`, "is inside itself"],
  [`it:place({ name = "shed", at = { x = 9, y = 0, width = 9, height = 1 } })`, "reaches past the grid"],
  [
    `it:place({ name = "shed", at = { { 0, 4 }, { 5, 4 } }, fill = true, separate = true })`,
    "0,4 and 5,4 are in one room",
  ],
  [`it:place({ name = "shed", at = "bed", separate = { "one" } })`, "has 2 separate parts, and names for 1"],
  [
    `it:object({ name = "bell", at = { 0, 4 }, state = { notes = {} } })`,
    "notes must be true or false or a number or text",
  ],
  [
    `it:verb({ name = "go", args = { to = { type = "choice", options = { "home 1" } } } })`,
    "which not every body knows",
  ],
  [`it:verb({ name = "use", args = { it = { type = "object", among = "stoev" } } })`, 'Did you mean "stove"'],
])("%s is refused", (more, message) => expect(found(STREET, `${TOWN}\n${more}`)).rejects.toThrow(message));

test.each([
  [`w:object("stove")`, '"stove" stands for 2'],
  [`(function() w:object("stove", ann).lti = true end)()`, 'Did you mean "lit"'],
  [`(function() w:object("door", ann).open = 1 end)()`, "open must be true or false"],
  [`w:forget_place(ann, "cafe")`, "Declare it with known = false"],
])("%s is an error", (code, message) => expect(asked(code)).rejects.toThrow(message));

test("an argument that could name nothing is refused", () =>
  expect(found(GRID, `it:verb({ name = "use", args = { it = { type = "object" } } })`)).rejects.toThrow(
    "this world has no object",
  ));

on(...RUNTIME_NAMES)(
  "objects, a changing map and what bodies have learnt are the same on every Lua, and after a save",
  async () => {
    const habit = `function(me, w)
    me.last = w:object("stove", me)
    local ways = { { verb = "GO_TO", place = "well" }, { verb = "GO_TO", place = "stove" }, { verb = "light", stove = me.last },
      { verb = "CLOSE", door = "door" }, { verb = "OPEN", door = "door" }, { verb = "GO_TO", place = "door" }, "UP", "DOWN" }
    return ways[math.random(#ways)]
  end`;
    const works = `
  it:ground({ name = "mud", cost = 3, at = { 4, 4 } })
  it:rule({ every = 5, run = function(w)
    w[w.tick % 2 == 0 and "build_wall" or "remove_wall"](w, { math.random(10, 15), 3 })
    w:set_ground({ math.random(0, 15), 4 }, "mud")
  end })`;
    const cwd = scratch({
      "world.lua": worldOf(STREET, TOWN.replace("sight = 2", `sight = 2, habit = ${habit}`) + works),
    });
    const { code, stdout, stderr } = await moonvale(["check", "world.lua", "--runtimes", "all", "--ticks", "80"], {
      cwd,
    });
    expect(code, stdout + stderr).toBe(0);
  },
);
