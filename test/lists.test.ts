// Arguments that are lists: through the seam, the law, menus, inputs, saves and the console.
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Run } from "../src/index.js";
import { chatReply, fakeOllama, instanceOf, seeded } from "../src/testing/index.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { moonvale, scratch, testHost, worldWith } from "./support/scratch.js";

const PARTY = `
it:verb({
  name = "invite",
  args = {
    guests = { type = "list", of = { type = "body", within = 3 }, max = 4 },
    words = { type = "text", default = "come" },
  },
  memory = { text = "{me} invited {guests}: {words}", to = "named" },
})
it:verb({
  name = "tour", ticks = 9, every = 1,
  args = { stops = { type = "list", of = "place", min = 2, default = { { x = 1, y = 0 }, { x = 2, y = 0 } } } },
  each = function(me, w, step)
    w:place(me, table.remove(step.stops, 1))
    return not step.stops[1] and "done"
  end,
})
it:verb({ name = "bid", args = { sums = { type = "list", of = { type = "integer", max = 9 }, min = 0 } },
  memory = { text = "{me} bid {sums}" } })
it:verb({ name = "order", args = { dishes = { type = "list", of = "text" } }, memory = { text = "{me} ordered {dishes}" } })
it:input({
  name = "seat",
  args = { who = { type = "list", of = "body" }, at = { type = "list", of = "point" } },
  run = function(w, args) for i, body in ipairs(args.who) do w:place(body, args.at[i]) end end,
})
it:kind({ name = "guest", sight = 6 })
it:law({ { never = "invite", target = "outlaw" } })
it:setup(function(w)
  for x, name in ipairs({ "Ada", "Bo", "Wu, Li", "Rook", "Far" }) do
    w:spawn("guest", { name = name, x = name == "Far" and 5 or x - 1, y = 0, profile = name == "Rook" and "outlaw" or nil })
  end
  w:spawn("guest", { name = "Hidden", x = 9, y = 9 })
end)
it:player(function(w) return w:body("Ada") end)`;

const party = async (runtime = "wasmoon"): Promise<Run> => (await testHost({ runtime })).found(worldWith(PARTY));
const invitations = async (run: Run, who: string): Promise<string[]> =>
  (await run.memories(who)).filter(({ event }) => event === "invite").map(({ text }) => text);

for (const runtime of RUNTIME_NAMES) {
  on(runtime)(`each body in a list is named, and hears of it, on ${runtime}`, async () => {
    const run = await party(runtime);
    expect(await run.propose("Ada", [{ verb: "invite", guests: ["bo", 3] }])).toMatchObject({ ok: true });
    await run.advance(1);
    expect(await invitations(run, "Wu, Li")).toEqual(["Ada invited Bo and Wu, Li: come"]);
    expect(await invitations(run, "Rook")).toEqual([]);
  });
}

test("the seam judges every item", async () => {
  const run = await party();
  const verdictOn = async (guests: unknown): Promise<string> => {
    const { check, why } = await run.propose("Ada", [{ verb: "invite", guests }]);
    return `${check}: ${why?.replace("step 1: ", "")}`;
  };
  expect(await verdictOn("Bo")).toBe('shape: guests must be a list, and got "Bo"');
  expect(await verdictOn({ a: "Bo" })).toBe("shape: guests must be a list, and got a table");
  expect(await verdictOn([])).toBe("shape: guests must be a list of at least 1, and got 0");
  expect(await verdictOn([1, 2, 3, 4, 5])).toBe("shape: guests must be a list of at most 4, and got 5");
  expect(await verdictOn(["Bo", true])).toBe("shape: item 2 of guests must be a body's name or id, and got true");
  expect(await verdictOn(["Bo", "Hidden"])).toBe('grounding: "Hidden" is no one that Ada could see');
  expect(await verdictOn(["Bo", 2])).toBe("grounding: Bo is named twice in guests");
  expect(await verdictOn(["Bo", "Rook"])).toMatch(/^law: clause 1/);
  expect(await verdictOn(["Bo", "Far"])).toMatch(/^reach: Far is 5.0 cells off/);
});

test("a menu offers what each item may be, and a policy is offered no list", async () => {
  const run = await party();
  const [guests] = (await run.reading("Ada")).menu.find(({ name }) => name === "invite")!.args;
  expect(guests).toMatchObject({ type: "list", min: 1, max: 3, of: { options: ["Bo", "Wu, Li", "Rook"] } });
  expect((await run.reading("Hidden")).menu.map(({ name }) => name)).not.toContain("invite");
  expect(run.world.actions).toEqual([]);
});

test("a model is held to lists of what it may name", async () => {
  const draw = seeded(1);
  const server = fakeOllama(({ format }) => format && chatReply(instanceOf(format, draw)));
  const world = worldWith(PARTY.replace("name = name,", 'name = name, persona = name == "Ada" and "A host." or nil,'));
  const record = join(scratch(), "party.tape");
  const run = await (await testHost(server.options)).found(world, { live: true, lockstep: true, record });
  await run.advance(1500);
  expect(JSON.stringify(server.chats()[0]!.format)).toContain(
    '"guests":{"type":"array","items":{"type":"string","enum":["Bo","Wu, Li","Rook"]},"minItems":1,"maxItems":3}',
  );
  const plans = (await run.ledger()).filter(({ kind }) => kind === "plan");
  expect(
    plans
      .filter(({ ok }) => !ok)
      .map(({ why }) => why)
      .filter((why) => !/clause 1|cells off/.test(why!)),
  ).toEqual([]);
  for (const list of ["guests", "stops", "sums", "dishes"])
    expect(plans.some(({ ok, proposal }) => ok && proposal.includes(`"${list}":[`))).toBe(true);
  const digest = await run.digest();
  await run.close();
  const replay = await (await testHost()).found(world, { from: record });
  await replay.advance(1500);
  expect(await replay.digest()).toBe(digest);
});

test("a verb may use its list up, across a save, and the default stays whole", async () => {
  const host = await testHost();
  const world = worldWith(PARTY);
  const run = await host.found(world);
  await run.propose("Ada", [{ verb: "tour" }, { verb: "tour" }]);
  await run.advance(1);
  const loaded = await host.load(await run.save(), { world });
  const xs = [];
  for (let i = 0; i < 3; i++) xs.push(await loaded.advance(1).then(async () => (await loaded.body("Ada")).x));
  expect(xs).toEqual([2, 1, 2]);
});

test("an input takes lists, and one wrong item leaves the world as it was", async () => {
  const run = await party();
  const at = [7, 8].map((x) => [x, 7]);
  await expect(run.send("seat", { who: ["Bo", "Rok"], at })).rejects.toThrow('Did you mean "Rook"');
  expect((await run.body("Bo")).x).toBe(1);
  await run.send("seat", { who: ["Bo", "Rook"], at });
  expect([(await run.body("Bo")).x, (await run.body("Rook")).x]).toEqual([7, 8]);
});

test("at the console, commas part the items", async () => {
  const lines = [
    "invite bo, Wu, Li tea, at six",
    "invite Bo: now",
    "bid 1,2 3",
    "bid []",
    'order red soup, "a, b"',
    "tour 1,1, 2,2 3,3",
  ];
  const args = ["play", worldWith(PARTY), "--db", ":memory:"];
  const { stdout } = await moonvale(args, { input: [...lines, "bid 1, x", "memory Ada", "look", ""].join("\n") });
  for (const told of [
    "invited Bo and Wu, Li: tea, at six",
    "invited Bo: now",
    "bid 1, 2 and 3",
    "bid none",
    "ordered red soup and a, b",
    'item 2 of sums must be a whole number, and got "x"',
    "3,3",
  ])
    expect(stdout).toContain(told);
});

test.for([
  ['args = { a = { type = "list" } }', /needs `?"?of|of must be/],
  ['args = { a = { type = "list", of = "bdy" } }', /Did you mean "body"/],
  ['args = { a = { type = "list", of = { type = "list", of = "text" } } }', /cannot hold lists/],
  ['args = { a = { type = "list", of = "point" } }', /only an input takes a point/],
  ['args = { a = { type = "list", of = "integer", default = { 1.5 } } }', /item 1 of a must be a whole number/],
  ['args = { a = { type = "list", of = "integer", max = 10001 } }', /at most 10000 items/],
  ['action = true, args = { a = { type = "list", of = "boolean" } }', /a policy .* cannot give the list "a"/],
] as const)("a verb with %s is refused", async ([keys, message]) => {
  await expect((await testHost()).found(worldWith(`it:verb({ name = "v", ${keys} })`))).rejects.toThrow(message);
});
