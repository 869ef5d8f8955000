// What the page shows, in Chromium.
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { bundledWorlds, sqlite, stepMachine } from "../src/index.js";
import { noteTraining } from "../src/store/trainings.js";
import { openViewer } from "../src/viewer/index.js";
import { chatReply, fakeOllama } from "../src/testing/index.js";
import { ROOT, scratch, worldWith } from "./support/scratch.js";
import {
  button,
  eventually,
  inChromium as test,
  openTab,
  pageAt,
  painted,
  region,
  shows,
  tape,
  tickShown,
  viewCommand,
  viewed,
} from "./support/viewer.js";

const RED = [255, 0, 0];
const WALKER = `it:kind({ name = "walker", colour = "red", tick = function(me, w) w:move(me, 1, 0) end })
  it:setup(function(w) w:spawn("walker", { x = 2, y = 5 }) end)`;

async function bandit(tick: number) {
  const { host, viewer } = await viewed();
  const run = await host.found("village", tape("bandit"));
  await viewer.watch(run).advance(tick, { hz: 0 });
  return pageAt(viewer.url);
}

test("every bundled world is drawn or tabled, and looking at all of it changes no digest or row", async () => {
  const { host, viewer } = await viewed();
  const page = await pageAt(viewer.url);
  for (const world of bundledWorlds()) {
    const [run, unseen] = [await host.found(world), await host.found(world)];
    const watch = viewer.watch(run);
    await watch.advance(2, { hz: 0 });
    await page.goto(`${viewer.url}#run=${run.id}&tab=bodies`);
    await page.getByRole("heading", { name: run.world.name, exact: true }).waitFor();
    await page.getByRole("tabpanel").getByRole("button").first().dispatchEvent("click");
    await region(page, "Memory").waitFor();
    await page
      .locator(run.world.space === "no space" ? ".room tbody tr" : ".map canvas[role=img]")
      .first()
      .waitFor();
    await Promise.all([watch.advance(30, { hz: 500 }), unseen.advance(32)]);
    expect([await run.digest(), await run.memories()], world).toEqual([await unseen.digest(), await unseen.memories()]);
    expect(await page.getByRole("alert").allTextContents(), world).toEqual([]);
    await Promise.all([run.close(), unseen.close()]);
  }
}, 600_000);

test("a body has its declared colour, glides between cells, and can be panned to, zoomed on and picked", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found(worldWith(WALKER));
  viewer.watch(run);
  const page = await pageAt(viewer.url);
  await eventually(async () => (await painted(page, RED)).area).toBeGreaterThan(100);

  const start = await painted(page, RED);
  await page.mouse.move(400, 200);
  await page.mouse.down();
  await page.mouse.move(450, 170);
  await page.mouse.up();
  await eventually(async () => (await painted(page, RED)).x).toBeCloseTo(start.x + 50, -1);
  await page.mouse.move(start.x + 50, start.y - 30);
  await page.mouse.wheel(0, -400);
  await eventually(async () => (await painted(page, RED)).area).toBeGreaterThan(1.3 * start.area);
  expect((await painted(page, RED)).x).toBeCloseTo(start.x + 50, -1);
  await button(page, "Fit").click();
  await eventually(async () => (await painted(page, RED)).x).toBeCloseTo(start.x, 0);
  await page.mouse.click(start.x, start.y);
  await page.getByRole("heading", { name: "walker 1" }).waitFor();

  // On a clock that the test turns, so that no frame can be missed.
  await page.clock.install({ time: 0 });
  await page.reload();
  await eventually(async () => (await painted(page, RED)).area).toBeGreaterThan(100);
  await page.clock.pauseAt(3_600_000);
  await run.advance(1);
  const seen = new Set<number>();
  await eventually(async () => {
    await page.clock.runFor(60);
    return seen.add(Math.round((await painted(page, RED)).x)).size;
  }).toBeGreaterThan(4);
});

test("more axes are projected, a continuous space is drawn, and an unknown colour is named", async () => {
  const world = (space: string, colour = "red") =>
    scratch({
      "world.lua": `local it = require("world").new({ name = "trial", space = ${space} })
        it:kind({ name = "mote", colour = "${colour}" })
        it:setup(function(w) w:spawn("mote", { x = 0, y = 2 }) end)
        return it`,
    });
  const { host, viewer } = await viewed();
  viewer.watch(await host.found(world('{ type = "grid", size = { 4, 4, 4, 2 } }')));
  const page = await pageAt(viewer.url);
  await eventually(async () => (await painted(page, RED)).area).toBeGreaterThan(0);
  const { x } = await painted(page, RED);
  await page.getByLabel("Across").selectOption({ label: "y" });
  await eventually(async () => (await painted(page, RED)).x).toBeGreaterThan(x + 100);

  const show = async (path: string) => page.goto(`${viewer.url}#run=${viewer.watch(await host.found(path)).run.id}`);
  await show(world('{ type = "continuous", width = 7.5, height = 3 }', "#00ff00"));
  await eventually(async () => (await painted(page, [0, 255, 0])).area).toBeGreaterThan(0);
  await show(world('{ type = "grid", size = { 9, 3 } }', "url(/x)"));
  await page.getByText("“url(/x)” is not a colour.").waitFor();
});

test("a body shows its meters, persona, profile, plan and mind, and its memory can be searched", async () => {
  const page = await bandit(50);
  await shows(page.locator(".bubble:visible")).toMatch(/Rusk to youI'll take what I need/);
  await openTab(page, "Bodies");
  await page.getByLabel("Find a body").fill("RÚSK");
  await shows(page.locator(".rows strong")).toBe("Rusk");
  await button(page, /Rusk/).click();
  await shows(page.getByRole("tabpanel")).toMatch(/gruff bandit.*store198 grams.*Driven bysmollm2.*Law profilebandit/);
  await shows(region(page, "Plan")).toMatch(/take who you grams 20planned/);
  await page.getByLabel("Search its memory").fill("road LONG");
  await shows(region(page, "Memory").locator("li p")).toMatch(/^a stranger said to Rusk: "Good evening[^\n]*$/);
});

test("a decision shows the rows that were recalled for it, with their scores", async () => {
  const { host, viewer } = await viewed();
  await viewer.watch(await host.found("town", tape("town"))).advance(140, { hz: 0 });
  const page = await pageAt(viewer.url);
  await openTab(page, "Decisions");
  await button(page, /Pia decide/).click();
  await shows(region(page, "What came to mind")).toMatch(/Marit said to Pia.*recency 0.9\dweight 0.70relevance 0.00/);
  await shows(region(page, "The answer")).toContain("will go to Marit's party");
});

test("a decision leads to its prompt, answer, checks and outcome, and a refusal names its clause", async () => {
  const page = await bandit(85);
  await openTab(page, "Decisions");
  await button(page, /Rusk reply/).click();
  await shows(region(page, "What came to mind")).toContain("No memory was in its prompt");
  await page.getByText("The prompt").click();
  await shows(page.locator("pre:visible")).toContain("Rusk is a gruff bandit");
  await shows(region(page, "The answer")).toMatch(/smollm2.*say to you “I'll take what I need/);
  await shows(page.locator(".checks .passed strong")).toBe("shape\nvocabulary\ngrounding\nlaw\nreach\nfreshness");
  await shows(region(page, "What came of it")).toContain("Rusk said to a stranger");

  await page.goBack();
  await button(page, /Rusk direct step · 41 accepted/).click();
  await shows(region(page, "What came of it")).toContain("Rusk took 10.0 grams from a stranger");
  await button(page, "All decisions").click();
  await button(page, "Refused").click();
  await button(page, /refused: law/).click();
  await shows(page.locator(".checks .failed")).toMatch(/^lawClause 1: anyone but a bandit may never take/);
  await shows(page.locator(".checks .skipped strong")).toBe("reach\nfreshness");

  await openTab(page, "Minds");
  await shows(page.getByRole("tabpanel")).toMatch(/asked25landed25dropped0faults0tokens in9,282tokens out669/);
  await shows(region(page, "Refusals by check")).toMatch(/1 of 29 proposals.*grounding0law1/);
});

test("a step machine's decision lists its candidates with their probabilities", async () => {
  const [db, thought] = [sqlite(":memory:"), { wake_ticks: 1, lockstep_ticks: 0 }];
  const { host, viewer } = await viewed({ db, thought, minds: { agent: stepMachine({ goal: "basket" }) } });
  const run = await host.found("orchard", { lockstep: true });
  await run.cast("Ash", { mind: "agent" });
  await run.advance(30);
  await run.close();
  const page = await pageAt(`${viewer.url}#run=${run.id}&tab=decisions&decision=2`);
  const rows = await db.exec("select move, jev_p from tablua_candidate where n = 2 order by move");
  expect(rows.length).toBeGreaterThan(1);
  const expected = rows.map(({ move, jev_p }) => `${String(move)}${Math.round(100 * Number(jev_p))}%[^\\n]*`);
  await shows(region(page, "The candidates").locator("tbody tr")).toMatch(new RegExp(`^${expected.join("\n")}$`));
});

test("a trained policy shows its action values and the checkpoint that they came from", async () => {
  const { url } = await viewCommand(["survival", "--checkpoint", join(ROOT, "exemplars", "survival.safetensors")]);
  const page = await pageAt(url);
  await openTab(page, "Decisions");
  await page.getByRole("tabpanel").getByRole("listitem").last().getByRole("button").dispatchEvent("click");
  await shows(page.getByRole("region", { name: /^Action/ })).toMatch(/WAIT-?\d.*checkpoint \S*survival\.safetensors/);
});

test("a training's curves are charted as they grow", async () => {
  const db = sqlite(":memory:");
  const page = await pageAt(`${(await viewed({ db })).viewer.url}#view=training`);
  await page.getByText("No trainings yet").waitFor();
  const record = { id: "a", world: "meadow", algorithm: "ppo", seed: 1, startedAt: "2030-01-01T00:00:00Z" };
  for (const steps of [100, 200]) {
    await noteTraining(db, { ...record, status: "open", checkpoint: "a.safetensors", steps }, { eval_life: steps / 8 });
    await shows(page.getByRole("figure").locator("figcaption")).toBe(`evaluated life${steps / 8}`);
  }
  await page.getByRole("figure").locator("canvas").waitFor();
});

test("the list of runs has each one's faults, refusals and defaults", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found("orchard", { seed: 7 });
  await run.propose(await run.addPlayer(), [{ verb: "fly" }]);
  await run.close();
  const page = await pageAt(viewer.url);
  await shows(page.getByRole("table")).toMatch(/SeedFaultsRefusalsDefaults.*stopped07010/);
});

test("measures and sweeps are charted, and a point of a sweep leads to its run", async () => {
  const { host, viewer } = await viewed();
  const { cells } = await host.sweep("orchard", { seeds: [1, 2], ticks: 300, params: { pickers: [2, 5] }, jobs: 1 });
  const page = await pageAt(`${viewer.url}#view=sweeps`);
  await shows(page.getByRole("table")).toMatch(/faultsrefusalsdefaults.*000$/);
  await page.getByRole("figure", { name: "picked, by pickers" }).locator("canvas").waitFor();
  await shows(page.locator("tbody tr").last()).toContain(`pickers = 5${cells[1]!.measures["picked"]!.mean} ±`);
  await page.getByRole("link", { name: "pickers = 5" }).click();
  await openTab(page, "Charts");
  const chart = page.getByRole("figure", { name: "picked", exact: true });
  await shows(chart.locator("figcaption")).toBe(`picked${cells[1]!.runs[0]!.measures["picked"]} apples`);
  await chart.locator(".u-over").click();
  await eventually(() => tickShown(page)).toBeCloseTo(150, -1);
});

test("what a model thought first is shown with its decision, as text", async () => {
  const server = fakeOllama(() => chatReply('<think>Five is <b>fair</b>.</think>{"step":{"fish":{"tons":5}}}'));
  const { host, viewer } = await viewed(server.options);
  const run = await host.found("fishery", { live: true });
  await viewer.watch(run).advance(2);
  const page = await pageAt(`${viewer.url}#run=${run.id}&tab=decisions&decision=1`);
  await page.getByText("What the model thought first").click();
  await shows(page.locator("pre:visible")).toBe("Five is <b>fair</b>.");
});

test("a model server that hangs and then dies is said plainly, and stops a world that waits for it", async () => {
  const die = new AbortController();
  const server = fakeOllama(async () => {
    if (!die.signal.aborted) await new Promise((resolve) => die.signal.addEventListener("abort", resolve));
    throw new TypeError("fetch failed", { cause: new Error("connect ECONNREFUSED") });
  });
  const { host, viewer } = await viewed({ ...server.options, models: { ...server.options.models, retry_seconds: 3 } });
  void viewer.watch(await host.found("village", { live: true, lockstep: true }), { hz: 200 }).play();
  const page = await pageAt(viewer.url);
  await openTab(page, "Minds");
  await shows(region(page, "In flight")).toMatch(/^In flight24.*Maren plan\d+ tick/);
  await shows(region(page, "Queue")).toMatch(/^Queue0/);
  await shows(page.getByRole("status")).toMatch(/The world is waiting for a mind. Maren was asked \d+ s ago/);
  die.abort();
  await openTab(page, "Story");
  await shows(page.locator(".story")).toMatch(/aiting 1 s to try again after .*ECONNREFUSED/);
  await shows(page.getByRole("alert")).toMatch(/The run has stopped.*waiting for Maren.*ECONNREFUSED/);
});

test("a dead model server is said plainly while the world runs on, until it is back", async () => {
  let isBack = false;
  const server = fakeOllama(() => {
    if (!isBack) throw new TypeError("fetch failed", { cause: new Error("connect ECONNREFUSED") });
    return undefined;
  });
  const { host, viewer } = await viewed(server.options);
  void viewer.watch(await host.found("village", { live: true }), { hz: 200 }).play();
  const page = await pageAt(viewer.url);
  await shows(page.getByRole("alert")).toMatch(/The model server is not answering.*ECONNREFUSED/);
  isBack = true;
  await page.getByRole("alert").waitFor({ state: "detached" });
});

test("markup in a name, a persona and a model's answer stays text", async () => {
  const markup = (mark: string): string => `<img id=${mark} src=x onerror=alert(1)><b id=${mark}>&amp;</b>`;
  const world = worldWith(`it:kind({ name = "k", sight = 5 })
    it:setup(function(w) w:spawn("k", { name = "${markup("name")}", persona = "${markup("persona")}", x = 5, y = 5 }) end)
    it:player(function(w) return w:spawn("k", { name = "you", x = 5, y = 6 }) end)`);
  const server = fakeOllama(({ model, format }) => {
    const [key] = Object.keys(format?.properties ?? {});
    return model === "hero" ? chatReply({ [key!]: markup("answer") }) : undefined;
  });
  const { host, viewer } = await viewed(server.options);
  const run = await host.found(world, { live: true, lockstep: true });
  await run.propose(await run.addPlayer(), [{ verb: "say", to: 1, text: "Hello." }]);
  await viewer.watch(run).advance(45, { hz: 0 });
  const page = await pageAt(viewer.url);
  const reply = (await run.ledger()).find(({ kind }) => kind === "line")!;
  await shows(page.locator(".bubble")).toContain(markup("answer"));
  await button(page, "Look behind the curtain").click();
  await button(page, "Back to what you know").waitFor();
  for (const [place, ...marks] of [
    ["tab=story", "name", "answer"],
    ["tab=bodies&body=1", "name", "persona", "answer"],
    [`tab=decisions&decision=${reply.id}`, "name", "persona", "answer"],
  ]) {
    await page.goto(`${viewer.url}#run=${run.id}&${place}`);
    await page.locator(`#tab-${/=(\w+)/.exec(place!)![1]}[aria-selected=true]`).waitFor();
    for (const mark of marks) await shows(page.getByRole("tabpanel")).toContain(markup(mark));
    expect(await page.locator("#name, #persona, #answer").count()).toBe(0);
  }
});

test("a phone needs no sideways scrolling, and the theme follows the system until one is chosen", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found("werewolf", tape("werewolf"));
  await viewer.watch(run).advance(8, { hz: 0 });
  const page = await pageAt(viewer.url, { viewport: { width: 360, height: 700 }, hasTouch: true, colorScheme: "dark" });
  await shows(page.getByRole("table", { name: "Bodies" }).locator("thead")).toMatch(/^Body.*role/);
  for (const tab of ["Story", "Bodies", "Decisions", "Minds", "Charts"]) {
    await page.getByRole("tab", { name: tab }).tap();
    await page.getByText("Loading…").waitFor({ state: "detached" });
    expect(await page.locator("main").evaluate((main) => main.scrollWidth), tab).toBe(360);
  }
  const backdrop = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  expect(await backdrop()).toBe("rgb(17, 21, 27)");
  await button(page, "Light theme").tap();
  await page.reload();
  await eventually(backdrop).toBe("rgb(239, 237, 230)");
});

test("on a phone, a reply is not hidden by the words that it answers", async () => {
  const page = await bandit(57);
  await page.setViewportSize({ width: 390, height: 780 });
  await shows(page.locator(".bubble:visible")).toMatch(/^Rusk to you[^\n]*$/);
});

test("a run says what error stopped it, both to its watcher and from the store", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found(
    worldWith('it:kind({ name = "k", count = 1, tick = function(_, w) assert(w.tick < 30, "boom") end })'),
  );
  await expect(run.advance(40)).rejects.toThrow("boom");
  const told = /An error stopped.*world\.lua:3: at tick 30.*boom/;
  viewer.watch(run);
  await shows((await pageAt(viewer.url)).getByRole("alert")).toMatch(told);
  await run.close();
  const later = await openViewer(host, { port: 0 });
  onTestFinished(() => later.close());
  await shows((await pageAt(`${later.url}#run=${run.id}`)).getByRole("alert")).toMatch(told);
});

test("an address with the start of a live run's id shows it live", async () => {
  const { host, viewer } = await viewed();
  const { run } = viewer.watch(await host.found("beacon"));
  const page = await pageAt(`${viewer.url}#run=${run.id.slice(0, 6)}`);
  await page.getByText("live", { exact: true }).waitFor();
  await eventually(() => page.url()).toContain(run.id);
});
