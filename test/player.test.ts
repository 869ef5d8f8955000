// What the console and the viewer share: the player, the pace, and how a world's own jobs read.
import { describe, expect, test } from "vitest";
import { Console, Narrator, Player, proposedIn } from "../src/index.js";
import { fakeOllama, fakeTimer } from "../src/testing/index.js";
import { scratch, testHost } from "./support/scratch.js";
import { eventually, inChromium, openTab, pageAt, region, shows, viewed } from "./support/viewer.js";
import { found, GRID, worldOf } from "./support/worlds.js";

const PLAYER = `it:kind({ name = "person" })
  it:verb({ name = "nod", what = "to nod", ticks = 2, run = function() end })
  it:player(function(w) return w:spawn("person", { name = "you" }) end)`;

describe("a player", () => {
  test("gets one body, however many calls race to add it", async () => {
    const run = await found(GRID, PLAYER);
    const player = new Player(run);
    const [id, verdict] = await Promise.all([player.join(), player.propose([{ verb: "nod" }])]);
    expect(verdict.ok).toBe(true);
    expect(run.members.map((member) => member.id)).toEqual([id]);
    expect(new Player(run).id).toBe(id);
  });

  test("follows suggestions until one is refused, does not ask again, or is one too many", async () => {
    const player = new Player(await found(GRID, PLAYER));
    async function verdictsOf(verb: string, again: boolean): Promise<boolean[]> {
      const verdicts = [];
      for await (const { ok } of player.follow(async () => ({ steps: [{ verb }], again }), 3)) verdicts.push(ok);
      return verdicts;
    }
    expect(await verdictsOf("fly", true)).toEqual([false]);
    expect(await verdictsOf("nod", false)).toEqual([true]);
    expect(await verdictsOf("nod", true)).toEqual([true, true, true]);
  });

  test("may see only their own body in a game of turns, and everyone in the village", async () => {
    const host = await testHost();
    async function seenIn(world: string): Promise<string[]> {
      const player = new Player(await host.found(world));
      await player.join();
      return player.run.members.filter(({ id }) => player.maySee(id)).map((each) => (each.player ? "own" : "other"));
    }
    expect(await seenIn("werewolf")).toEqual(["own"]);
    expect(await seenIn("village")).toContain("other");
  });
});

test("the wait for a slow tick ends when `until` says so, and the tick still comes on time", async () => {
  const timer = fakeTimer();
  const run = await (await testHost({ timer })).found(scratch({ "world.lua": worldOf(GRID, PLAYER) }));
  await run.advance(2, { hz: 0.1, until: () => timer.nowMs() >= 300 });
  expect([run.tick, timer.nowMs()]).toEqual([1, 300]);
  await run.advance(1, { hz: 0.1 });
  expect([run.tick, timer.nowMs()]).toEqual([2, 10_000]);
});

test("trace looks only at what was said, though a name has quotes in it", async () => {
  const run = await found(
    GRID,
    `it:kind({ name = "person", sight = 9 })
    it:verb({ name = "say", what = "to speak", speech = true,
      args = { who = { type = "body" }, text = { type = "text" } } })
    it:setup(function(w) w:spawn("person", { name = 'Jo "Fox" Li' }) w:spawn("person", { name = "Ann" }) end)`,
  );
  expect(await run.propose(1, [{ verb: "say", who: "Ann", text: "Good day" }])).toMatchObject({ ok: true });
  await run.advance(20);
  expect(await run.trace("good day")).toMatchObject([{ body: "Ann" }]);
  expect(await run.trace("fox")).toEqual([]);
});

describe("a world's own jobs", () => {
  const world = (): string =>
    scratch({
      "world.lua": worldOf(
        GRID,
        `${PLAYER}
        local function once(name, result)
          it:job({ name = name, due = function(_, _, mind) return not mind[name] end,
            run = function() return result end, landed = function(mind) mind[name] = true end })
        end
        once("keep_diary", { data = { mood = "calm", hours = 3 } })
        once("constructor", { data = { { verb = "nod" } } })
        once("dream", { statements = { { text = "The sea was near." } } })
        once("bow", { steps = { { verb = "nod" } } })
        it:setup(function(w) w:spawn("person", { name = "Ada", persona = "You are calm." }) end)`,
      ),
    });
  const live = { live: true, lockstep: true };

  test("are told as steps, statements or data, by the narrator and the console's ledger", async () => {
    const run = await (await testHost(fakeOllama().options)).found(world(), live);
    const lines: string[] = [];
    const write = (line: string): void => void lines.push(line);
    const narrator = new Narrator(run, { write });
    await run.advance(200);
    narrator.stop();
    const gave = (await run.ledger()).slice(0, 4).flatMap((row) => Object.keys(proposedIn(row)));
    expect(gave).toEqual(["data", "data", "statements", "steps"]);
    const told = /keep_diary.* hours: 3; mood: calm → accepted\n.* \[{"verb":"nod"}\][^]*dream.*"The sea was near." →/;
    expect(lines.splice(0).join("\n")).toMatch(told);
    await (await Console.open(run, { write })).enter("ledger 100");
    expect(lines.join("\n")).toMatch(told);
  });

  test("run the same whether or not someone keeps looking at the queue", async () => {
    const host = await testHost(fakeOllama().options);
    async function ledgerOf(isWatched: boolean) {
      const run = await host.found(world(), live);
      const looks: Promise<{ job: string }[]>[] = [];
      await run.advance(30, { until: () => (isWatched && void looks.push(run.onlooker.queue())) ?? false });
      const jobs = (await Promise.all(looks)).flat().map(({ job }) => job);
      return { jobs, rows: (await run.ledger()).map(({ tick, kind }) => `${tick} ${kind}`) };
    }
    const watched = await ledgerOf(true);
    expect(watched.jobs).toContain("constructor");
    expect(watched.rows).toEqual((await ledgerOf(false)).rows);
  });

  inChromium("show in the viewer's queue, ledger and decisions", async () => {
    const { host, viewer } = await viewed(fakeOllama().options);
    const run = await host.found(world(), live);
    viewer.watch(run);
    const page = await pageAt(viewer.url);
    await openTab(page, "Minds");
    await shows(region(page, "Queue")).toContain("Ada keep diary");
    await run.advance(200);
    await eventually(async () => (await run.ledger()).length).toBeGreaterThan(3);
    await openTab(page, "Decisions");
    await shows(page.locator(".rows")).toMatch(
      /dream.*The sea was near.*constructor.*keep diary.*hours: 3 · mood: calm/,
    );
    await page.getByRole("button", { name: /keep diary/ }).click();
    await shows(region(page, "The answer")).toContain("mood: calm");
    await shows(region(page, "What came of it")).toContain("The body keeps this in mind");
    expect(await region(page, "The seam’s checks").count()).toBe(0);
  });

  inChromium("a player is not told who is slow to answer at night", async () => {
    const { host, viewer } = await viewed(fakeOllama(() => new Promise(() => {})).options);
    const run = await host.found("werewolf", { live: true });
    await run.addPlayer();
    void viewer.watch(run, { hz: 0 }).play();
    const page = await pageAt(viewer.url);
    await shows(page.locator(".notices")).toContain("Someone was asked");
  });
});
