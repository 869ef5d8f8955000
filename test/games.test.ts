// What passes between a world and the game that embeds it: queries, what inputs return, and types.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { QueryFailed, type Run, type RunOptions } from "../src/index.js";
import { fakeTimer } from "../src/testing/index.js";
import { plain, plainReplay } from "./support/plain-lua.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { moonvale, node, project, ROOT, scratch, testHost, worldWith } from "./support/scratch.js";

const VAULT = /```lua world\n([^]*?)```/.exec(readFileSync(join(ROOT, "docs/games.md"), "utf8"))![1]!;

/** Asks at random ticks, and asks again from some answers. Each answer is folded into the state with its tick. */
const ASKER = `
it:kind({ name = "owl", count = 2, tick = function(me, w) if math.random() < 0.2 then w:query("roll", { who = me, asked = w.tick }) end end })
it:query({
  name = "roll",
  args = { who = { type = "body" }, asked = { type = "integer" } },
  answer = { pips = { type = "number", default = 0 } },
  run = function(w, args, answer)
    w.state.sum = w.state.sum + answer.pips * w.tick
    w.state.longest = math.max(w.state.longest, w.tick - args.asked)
    if answer.pips > 5 then w:query("roll", { who = args.who, asked = w.tick }) end
  end,
})`;
const asker = (): string => worldWith(ASKER, "state = { sum = 0, longest = 0 }");

const rolling = (run: Run) =>
  run.onQuery("roll", async ({ who, asked }) => ({ pips: ((asked * 5 + who.id) % 6) + 1.1 }));

describe("a query", () => {
  test("is answered by the next tick, whatever the stretch and however the run is advanced", async () => {
    const host = await testHost();
    const world = asker();
    async function played(steps: number[], options: RunOptions = {}) {
      const run = await host.found(world, options);
      rolling(run);
      for (const ticks of [...steps, 60]) await run.advance(Math.min(ticks, 60 - run.tick));
      const result = { digest: await run.digest(), state: await run.state() };
      await run.close();
      return result;
    }
    const straight = await played([]);
    expect(straight.state).toMatchObject({ longest: 1 });
    expect(straight.state.sum).toBeGreaterThan(1000);
    await fc.assert(
      fc.asyncProperty(fc.array(fc.nat(9)), fc.integer({ min: 1, max: 9 }), async (steps, stretchTicks) => {
        expect(await played(steps, { stretchTicks })).toEqual(straight);
      }),
      { seed: 1, numRuns: 5 },
    );
  });

  test("replays from a tape or in a fork, whatever game is attached, and waits in a save", async () => {
    const host = await testHost({ minds: { idle: () => [] } });
    const [world, tape] = [asker(), join(scratch(), "run.tape")];
    const run = await host.found(world, { record: tape, lockstep: true });
    rolling(run);
    await run.advance(25);
    const save = await run.save();
    await run.advance(25);
    const digest = await run.digest();
    await run.close();

    const replay = await host.found(world, { from: tape, replayInputs: true });
    replay.onQuery("roll", () => ({ pips: 1000 }));
    await replay.advance(50);
    const fork = await host.fork(run.id, { at: 10 });
    await fork.advance(40);
    expect([await replay.digest(), await fork.digest()]).toEqual([digest, digest]);

    const loaded = await host.load(save, { world });
    rolling(loaded);
    await loaded.advance(25);
    expect(await loaded.digest()).toBe(digest);
  });

  on("lua5.4")("replays in plain Lua, which can also answer one", async () => {
    const host = await testHost({ minds: { idle: () => [] } });
    const [world, tape] = [asker(), join(scratch(), "run.tape")];
    const run = await host.found(world, { record: tape, lockstep: true });
    run.onQuery("roll", () => ({ pips: 2 }));
    await run.advance(40);
    const digest = await run.digest();
    await run.close();
    expect((await plainReplay("lua5.4", world, tape)).digests).toEqual([digest, digest]);

    const game = `package.path = "core/?.lua;core/?/init.lua"
      local run = require("world").found([[${world}]])
      for _ = 1, 40 do
        local list = run:queries()
        for _, query in ipairs(list) do query.answer = { pips = query.shown.who.kind == "owl" and 2 or 0 } end
        run:answer_queries(list)
        run:advance(1)
      end
      print(run:digest())`;
    expect(await plain("lua5.4", "-e", game)).toBe(digest);
  });

  for (const runtime of RUNTIME_NAMES) {
    on(runtime)(`has the same answers on ${runtime}`, async () => {
      const run = await (await testHost({ runtime })).found(scratch({ "world.lua": VAULT }));
      run.onQuery("can_see", async ({ thief }) => ({ clear: (await run.body(thief.id)).coins === 5 }));
      await run.advance(4);
      expect(await run.state()).toEqual({ alarms: 3 });
    });
  }

  test("that no game answers has its defaults or is dropped, is counted, and is told once", async () => {
    const world = worldWith(
      `local function count(name) return function(w) w.state[name] = w.state[name] + 1 end end
      it:query({ name = "a", answer = { n = { type = "integer", default = 1 } }, run = count("a") })
      it:query({ name = "b", answer = { n = { type = "integer" } }, run = count("b") })
      it:rule({ run = function(w) w:query("a") w:query("b") end })`,
      "state = { a = 0, b = 0 }",
    );
    const run = await (await testHost()).found(world, { stretchTicks: 2 });
    const notices: string[] = [];
    run.on("notice", ({ text }) => notices.push(text));
    await run.advance(6);
    expect(await run.state()).toEqual({ a: 5, b: 0 });
    expect((await run.summary()).defaults).toBe(10);
    expect(notices.sort()).toEqual([
      'no game answers the query "a", so it has its defaults',
      'no game answers the query "b", so it is dropped',
    ]);
  });

  test.each([
    [() => Promise.reject(new Error("no physics yet")), /the query "can_see" failed: no physics yet/],
    [() => ({ clear: Infinity }), /"clear" is Infinity. Give a finite number/],
    [() => ({ claer: true }), /the answer to query "can_see": there is no argument "claer". Did you mean "clear"/],
    [() => ({ clear: 1 }), /clear must be true or false/],
    [() => true as never, /must be a table of values by name/],
    [() => false as never, /must be a table of values by name/],
  ])("still waits after a handler that fails, and the run goes on (%#)", async (handler, message) => {
    const run = await (await testHost()).found(scratch({ "world.lua": VAULT }));
    const remove = run.onQuery("can_see", handler);
    const error: unknown = await run.advance(3).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(QueryFailed);
    expect((error as Error).message).toMatch(message);
    remove();
    run.onQuery("can_see", () => ({ clear: true }));
    await run.advance(1);
    expect([run.tick, await run.state()]).toEqual([2, { alarms: 1 }]);
  });

  test("is refused by a wrong name, on either side", async () => {
    const host = await testHost();
    const run = await host.found(scratch({ "world.lua": VAULT.replace('w:query("can_see"', 'w:query("can_se"') }));
    expect(() => run.onQuery("cansee", () => ({}))).toThrow('vault has no query "cansee". Did you mean "can_see"?');
    await expect(run.advance(1)).rejects.toThrow(/world.lua:6: at tick 0.*"can_se".*Did you mean "can_see"/);
  });
});

test("an input gives back what it returns, as plain data", async () => {
  const run = await (
    await testHost()
  ).found(
    worldWith(`it:kind({ name = "owl" })
    it:input({ name = "hatch", run = function(w) return { chick = w:spawn("owl", { x = 1, y = 1 }), tags = { "new" } } end })
    it:input({ name = "quiet", run = function() end })
    it:input({ name = "no", run = function() return false end })`),
  );
  const results = [await run.send("hatch"), await run.send("quiet"), await run.send("no")];
  expect(results).toEqual([{ chick: 1, tags: ["new"] }, null, false]);
});

describe.each([undefined, null, []])("a mind that returns %j", (nothing) => {
  async function played(world: string, who: string, isCast: boolean) {
    let asked = 0;
    const host = await testHost({ minds: { quiet: () => (asked++, nothing) } });
    const run = await host.found(world, { lockstep: true });
    if (isCast) await run.cast(who, { mind: "quiet" });
    await run.advance(120);
    const { mind: _, ...body } = await run.body(who);
    const { verdicts, defaults, minds } = await run.summary();
    return { asked, unanswered: minds?.unanswered, seen: { body, verdicts, defaults, ledger: await run.ledger() } };
  }

  test.each([
    ["orchard", "Ash"],
    ["fishery", "Ada"],
  ])("keeps to its habit in the %s, and is not refused", async (world, who) => {
    const [cast, plainly] = [await played(world, who, true), await played(world, who, false)];
    expect(cast.asked).toBeGreaterThan(1);
    expect(cast.unanswered).toBeUndefined();
    expect({ ...cast.seen, body: undefined }).toEqual({ ...plainly.seen, body: undefined });
    if (world === "orchard") expect(cast.seen.body).toEqual(plainly.seen.body);
  });
});

describe("moonvale types", () => {
  const SOUND = `import { Console, createHost, type Run } from "moonvale";
import type { VaultWorld } from "./vault/world.js";
const run: Run<VaultWorld> = await (await createHost()).found("vault");
await Console.open(run, { write() {} });
run.on("event", (event) => event.name === "alarm");
run.onQuery("can_see", async ({ guard, thief }) => ({ clear: guard.y === thief.y }));
await run.send("bribe", { coins: (await run.bodies("thief"))[0]!.coins + (await run.state()).alarms });
await run.propose("Fen", [{ verb: "hide", where: "crate" }]);
(await run.measures()).noise.toFixed();
`;
  const WRONG = [
    `run.on("event", (event) => event.name === "alram");`,
    `await run.propose("Fen", [{ verb: "hyde", where: "crate" }]);`,
    `await run.propose("Fen", [{ verb: "hide", where: "crates" }]);`,
    `await run.send("brbe", { coins: 1 });`,
    `await run.send("bribe", { coin: 1 });`,
    `await run.send("bribe");`,
    `(await run.bodies("thief"))[0]!.coinz;`,
    `await run.bodies("theif");`,
    `(await run.state()).alarm;`,
    `(await run.measures()).nose;`,
    `run.onQuery("can_se", () => ({ clear: true }));`,
    `run.onQuery("can_see", () => ({ clear: 1 }));`,
    `run.onQuery("can_see", ({ gaurd }) => ({ clear: !gaurd }));`,
  ];
  const MORE = `vault:verb({ name = "hide", args = { where = { type = "choice", options = { "crate", "loft" } } } })
    vault:measure("noise", function() return 0 end)
    return vault`;

  test("has a misspelt name fail to compile, and nothing else", async () => {
    const cwd = project({
      "vault/world.lua": VAULT.replace("return vault", MORE),
      "game.mts": SOUND + WRONG.join("\n"),
    });
    expect((await moonvale(["types", "vault"], { cwd })).stdout).toContain("Wrote vault/world.d.ts");
    const tsc = [join(ROOT, "node_modules/typescript/bin/tsc"), "--strict", "--noEmit", "--module", "nodenext"];
    const { stdout } = await node([...tsc, "game.mts"], { cwd });
    const places = new Set(stdout.match(/^\S+\(\d+/gm));
    const first = SOUND.split("\n").length;
    expect([...places], stdout).toEqual(WRONG.map((_, i) => `game.mts(${first + i}`));
  });

  test("--check fails once the world has changed, and no one else's file is written over", async () => {
    const cwd = project({ "vault/world.lua": VAULT, "game.ts": "play();" });
    const types = (...flags: string[]) => moonvale(["types", "vault", ...flags], { cwd });
    await types();
    expect((await types("--check")).code).toBe(0);
    writeFileSync(join(cwd, "vault/world.lua"), VAULT.replace("return vault", MORE));
    expect(await types("--check")).toMatchObject({ code: 1, stderr: expect.stringContaining("is out of date") });
    expect((await types("--out", "game.ts")).code).toBe(2);
    expect(readFileSync(join(cwd, "game.ts"), "utf8")).toBe("play();");
  });

  test("an editor reads the Lua definitions from the installed package, and a copy of them is kept current", async () => {
    const [installed, apart] = [project(), scratch()];
    for (const cwd of [installed, apart]) await moonvale(["new", "hill"], { cwd });
    const [library] = JSON.parse(readFileSync(join(installed, "hill/.luarc.json"), "utf8"))["workspace.library"];
    expect(library).toBe("../node_modules/moonvale/template/types");
    expect(existsSync(join(installed, "hill/types"))).toBe(false);

    const copy = join(apart, "hill/types/w.lua");
    appendFileSync(copy, "---@class Outdated\n");
    await moonvale(["types", "hill"], { cwd: apart });
    expect(readFileSync(copy, "utf8")).toBe(readFileSync(join(ROOT, "template/types/w.lua"), "utf8"));
  });
});

test("a handler may evaluate Lua, and one that never answers does not keep its run from closing", async () => {
  const source = `local it = require("world").new({ name = "well", space = { type = "aspatial" } })
    it:query({ name = "depth", answer = { n = { type = "number" } }, run = function(w, _, answer) w.state.n = answer.n end })
    it:rule({ run = function(w) w:query("depth") end })
    return it`;
  const timer = fakeTimer();
  const host = await testHost({ timer });
  const run = await host.found(scratch({ "world.lua": source }));
  const remove = run.onQuery("depth", async () => ({ n: await run.eval("w.tick * 10") }));
  await run.advance(2);
  expect(await run.state()).toEqual({ n: 10 });
  remove();
  const asked = new Promise((resolve) => run.onQuery("depth", () => new Promise(() => resolve(true))));
  const advancing = run.advance(5);
  await asked;
  await Promise.all([run.close(), timer.sleep(3000), advancing]);
  const resumed = await host.resume(run.id);
  resumed.onQuery("depth", () => ({ n: 7 }));
  await resumed.advance(1);
  expect(await resumed.state()).toEqual({ n: 7 });
});
