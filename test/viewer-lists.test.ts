// The viewer's pages of stored results, comparing, and keeping your place.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Page } from "playwright-core";
import { expect, onTestFinished, vi } from "vitest";
import { type Db, type Host, type RunDiff, sqlite } from "../src/index.js";
import { newRun } from "../src/store/open-run.js";
import { write } from "../src/store/sql.js";
import { noteSweep } from "../src/store/sweeps.js";
import { noteTraining, startHeartbeat, type TrainingRecord } from "../src/store/trainings.js";
import { chatReply, fakeOllama } from "../src/testing/index.js";
import { PPO, trained } from "./support/lessons.js";
import { testHost, worldWith } from "./support/scratch.js";
import { dbAt, STORES } from "./support/stores.js";
import { button, eventually, inChromium as test, openTab, pageAt, shows, tickShown, viewed } from "./support/viewer.js";

const WHEN = "2030-01-01T00:00:00Z";

const link = (page: Page, name: string | RegExp) => page.getByRole("link", { name, exact: true });
const rows = (page: Page) => page.locator("tbody tr");
const idOf = (index: number): string => `f${String(index).padStart(5, "0")}abcdef`;

interface Entered {
  world: string;
  seed: number;
  params: object;
}

/** Runs that have yet to begin, oldest first. */
async function enterRuns(host: Host, db: Db, runs: Entered[]): Promise<void> {
  await host.runs();
  const facts = runs.map((run, i) => ({ ...run, id: idOf(i), runtime: "wasmoon", startedAt: WHEN }));
  const openings = await Promise.all(facts.map((each) => newRun(each, 0, { settings: "{}", files: "{}" })));
  await write(
    db,
    openings.flatMap(({ statements }) => statements),
  );
}

const training = (id: string, more: Partial<TrainingRecord> = {}): TrainingRecord => ({
  id,
  world: "meadow",
  algorithm: "ppo",
  seed: 1,
  startedAt: WHEN,
  status: "open",
  steps: 100,
  checkpoint: `${id}.safetensors`,
  ...more,
});

async function enterSweeps(host: Host, db: Db, count: number): Promise<void> {
  await host.runs();
  const cell = { params: {}, measures: {}, outcomes: {}, refusals: { proposals: 0, steps: 0, habits: 0 }, defaults: 0 };
  const result = JSON.stringify({ ticks: 1, total: 1, done: 1, failed: 0, cells: [cell] });
  for (let i = 0; i < count; i++) await noteSweep(db, { id: idOf(i), world: `world${i}`, endedAt: WHEN, result });
}

for (const store of STORES) {
  store.test(`${store.name} finds runs by their words, and pages through runs and sweeps`, async () => {
    const db = dbAt(await store.fresh());
    const host = await testHost({ db });
    await enterRuns(host, db, [
      { world: "market", seed: 3, params: { cap: 20 } },
      { world: "market", seed: 30, params: { cap: 200, handicap: 20 } },
      { world: "village", seed: 1, params: { plants: 3, roll: "Big_Folk.json" } },
      { world: "village", seed: 2, params: {} },
      { world: "fishery", seed: 1, params: { cap: "20", months: 3 } },
    ]);
    await db.exec("update runs set status = 'failed' where id = ?", [idOf(3)]);
    const found = async (search: string, before?: string): Promise<number[]> =>
      (await host.runs({ search, before })).map(({ run }) => Number(run.slice(1, 6)));
    const searches = {
      "cap=20": [4, 0],
      "cap = 20, months = 3": [4],
      "cap=": [4, 1, 0],
      "seed 3": [0],
      "3": [4, 2, 0],
      FAILED: [3],
      "village plants": [2],
      "roll=big_folk.json": [2],
      f00001: [1],
      " ": [4, 3, 2, 1, 0],
      "%": [],
      m_rket: [],
      "'\\!\0": [],
    };
    for (const [search, expected] of Object.entries(searches)) expect(await found(search), search).toEqual(expected);
    expect(await found("cap", idOf(4))).toEqual([1, 0]);

    await enterSweeps(host, db, 4);
    expect(await host.sweeps({ before: idOf(3), limit: 2 })).toMatchObject([{ id: idOf(2) }, { id: idOf(1) }]);
  });

  store.test(`in ${store.name}, a training is open for as long as its heart beats`, async () => {
    const db = dbAt(await store.fresh());
    const host = await testHost({ db });
    await host.trainings();
    vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    for (const id of ["killed", "slow"]) await noteTraining(db, training(id));
    const stop = startHeartbeat(db, "slow");
    vi.setSystemTime(Date.now() + 60_000);
    vi.advanceTimersToNextTimer();
    stop();
    await eventually(() => host.trainings()).toMatchObject([{ status: "stopped" }, { status: "open" }]);
  });
}

test("Runs and Compare page through every run, and Back keeps the search and the page", async () => {
  const db = sqlite(":memory:");
  const { host, viewer } = await viewed({ db });
  const oldest = await host.found("orchard", { params: { pickers: 2 } });
  await oldest.close();
  await enterRuns(
    host,
    db,
    Array.from({ length: 220 }, (_, seed) => ({ world: "orchard", seed, params: {} })),
  );
  const page = await pageAt(viewer.url);
  for (const first of [219, 169, 119, 69]) {
    await shows(rows(page).first()).toContain(idOf(first).slice(0, 6));
    await button(page, "Older").click();
  }
  await eventually(() => rows(page).count()).toBe(21);
  expect(await button(page, "Older").isDisabled()).toBe(true);
  await link(page, `orchard ${oldest.id.slice(0, 6)}`).click();

  await button(page, "Compare").click();
  const dialog = page.getByRole("dialog");
  await button(dialog, "Older").click();
  await shows(dialog.getByRole("listitem").first()).toContain("seed 169");
  await dialog.getByLabel("Find a run").fill("seed 200");
  await shows(dialog.getByRole("listitem")).toMatch(/^orchard f00200[^\n]*$/);

  await page.goBack();
  await eventually(() => rows(page).count()).toBe(21);
  await page.getByLabel("Find a run").fill("stopped pickers=2");
  await eventually(() => rows(page).count()).toBe(1);
  await rows(page).getByRole("link").click();
  await button(page, "Compare").waitFor();
  await page.goBack();
  expect(await page.getByLabel("Find a run").inputValue()).toBe("stopped pickers=2");
});

test("a double click starts one run, which reads paused while it is", async () => {
  const { host, viewer } = await viewed();
  const page = await pageAt(viewer.url);
  await button(page, "orchard").dblclick();
  await button(page, "Pause").click();
  await button(page, "Play").waitFor();
  await link(page, "Runs").click();
  await shows(rows(page).locator(".tag")).toBe("paused");
  expect(await host.runs()).toHaveLength(1);
  await page.getByLabel("Find a run").fill("live");
  await page.getByText("No run has all of those words").waitFor();
  await page.getByLabel("Find a run").fill("orchard paused");
  await shows(rows(page).locator(".tag")).toBe("paused");
});

test("where two runs part, values go with their own tick and can be told apart, and World keeps the place", async () => {
  const { host, viewer } = await viewed();
  const world = worldWith(
    `it:kind({ name = "clerk", count = 1, tick = function(_, w)
       w.state.level = w.tick < 5 and 32.2 or 32.2 + w.params.cap / 1e4
       w.state.note = ("la "):rep(200) .. (w.tick < 5 and "" or w.params.cap)
     end })`,
    "params = { cap = { default = 20 } }",
  );
  const run = await host.found(world);
  await run.advance(9);
  await run.close();
  const fork = await host.fork(run.id, { at: 2, params: { cap: 10 } });
  await fork.advance(7);
  await fork.close();
  const page = await pageAt(`${viewer.url}#run=${run.id}&beside=${fork.id}`);
  await button(page, "Find where they part").click();
  await shows(page.locator(".parting")).toMatch(/level 32\.202\d* against 32\.201.*la 20" against ….*la 10"$/);

  const { tick } = await host.diff(run.id, fork.id);
  await button(page, `They part at tick ${tick}`).click();
  await openTab(page, "Minds");
  await link(page, "Runs").click();
  await rows(page).first().waitFor();
  await link(page, "World").click();
  await eventually(async () => [await tickShown(page, 0), await tickShown(page, 1)]).toEqual([tick, tick]);
  await shows(page.getByRole("tab", { selected: true })).toBe("Minds");
});

test("values that differ only after the tick in which two runs part are given with their own tick", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found("market");
  await run.advance(120);
  await run.close();
  const fork = await host.fork(run.id, { at: 100, params: { cap: 10 } });
  await fork.advance(20);
  await fork.close();
  const { tick, stateTick, state } = await host.diff(run.id, fork.id);
  expect(stateTick).toBe(tick! + 1);
  const page = await pageAt(`${viewer.url}#run=${run.id}&beside=${fork.id}`);
  await button(page, "Find where they part").click();
  const [{ path, aText, bText }] = state as [RunDiff["state"][number]];
  await shows(page.locator(".parting")).toContain(`At tick ${stateTick}:${path} ${aText} against ${bText}`);
  await button(page, `At tick ${stateTick}:`).click();
  await eventually(() => tickShown(page)).toBe(stateTick);
});

test("a sweep shows its law, its failures, every line, and a heading of its own for each column", async () => {
  const { host, viewer } = await viewed();
  const world = worldWith(
    `it:measure("wolves", function(w) return w.params.a * w.params.b end)
     it:measure("runs", function() return 1 end)
     it:kind({ name = "wolf", count = 1, tick = function(_, w)
       assert(w.params.b < 13, "unlucky")
       w:finish({ outcome = "wolves" })
     end })`,
    "params = { a = { default = 1 }, b = { default = 1 } }",
  );
  const params = { a: [1, 2], b: Array.from({ length: 13 }, (_, i) => i + 1) };
  await host.sweep(world, { seeds: [1], ticks: 2, params, law: [], jobs: 1 });
  const page = await pageAt(`${viewer.url}#view=sweeps`);
  await shows(page.getByRole("article")).toContain("Every run had no law");
  await shows(page.locator(".card thead th")).toMatch(/^Point\n(mean (wolves|runs)\n){2}ended: wolves\nruns\nfaults\n/);
  await page.getByLabel("Lines").selectOption("Lines 13 to 13 of 13");
  await shows(page.getByRole("figure", { name: "wolves, by a" }).locator(".u-label")).toBe("a\nb = 13");
  await shows(rows(page).last()).toMatch(/^a = 2, b = 13.*0 \(1 failed\)/);
});

test("a sweep whose model answered junk says so, even if no run came of it", async () => {
  const { host, viewer } = await viewed(fakeOllama(() => chatReply("junk")).options);
  await host.sweep("fishery", { seeds: [1, 2], ticks: 2, live: true });
  const page = await pageAt(`${viewer.url}#view=sweeps`);
  await shows(page.locator(".caution")).toMatch(/^2 runs failed.*usable/);
  await shows(rows(page)).toBe("all runs0 (2 failed)–––");
});

test("a sweep whose model answered some junk counts it at each point", async () => {
  let calls = 0;
  const server = fakeOllama(({ path }) =>
    path === "/api/chat" ? chatReply(calls++ % 5 ? '{"step":{"fish":{"tons":5}}}' : "junk") : undefined,
  );
  const { host, viewer } = await viewed(server.options);
  const { cells } = await host.sweep("fishery", { seeds: [1, 2], ticks: 2, live: true, fresh: true });
  const { faults, refusals, defaults } = cells[0]!;
  const page = await pageAt(`${viewer.url}#view=sweeps`);
  await shows(page.locator(".caution")).toContain(`${faults["malformed"]} faults`);
  const counts = (await rows(page).getByRole("cell").allTextContents()).slice(-4).map(Number);
  expect(counts).toEqual([2, faults["malformed"], refusals.proposals, defaults]);
});

test("sweeps and trainings page, and one that is not there is said not to be", async () => {
  const db = sqlite(":memory:");
  const { host, viewer } = await viewed({ db });
  await enterSweeps(host, db, 21);
  for (let i = 0; i < 21; i++) await noteTraining(db, training(idOf(20 - i), { world: `world${i}` }));
  const page = await pageAt(viewer.url);
  for (const [view, what] of [
    ["sweeps", "sweep"],
    ["training", "training"],
  ]) {
    await page.goto(`${viewer.url}#view=${view}&item=nowhere`);
    await shows(page.getByRole("alert")).toContain(`There is no ${what} "nowhere"`);
    await button(page, "Older").click();
    await link(page, /^world0/).click();
    await shows(page.getByRole("heading")).toMatch(/^world0/);
  }
});

test("trainings are told apart by their settings, and one that is compared grows, survives a reload, and stops", async () => {
  const db = sqlite(":memory:");
  const { host, viewer } = await viewed({ db });
  const { training: id } = await trained({ db, training: { algorithm: PPO, discount: 0.9 } });
  const { settings } = (await host.trainings())[0]!;
  const rival = training("rival", {
    settings: { ...settings, training: { ...settings!["training"]!, discount: 0.5 } },
  });
  await noteTraining(db, rival, { life: 1 });
  const page = await pageAt(`${viewer.url}#view=training&item=${id}`);
  await page.getByLabel("Compare with").selectOption("meadow: ppo, seed 1, discount = 0.5");
  await eventually(() => page.url()).toContain("with=rival");
  await page.reload();
  const legend = (name: string) => page.getByRole("figure", { name, exact: true }).locator(".u-label");
  await shows(legend("life")).toBe("step\nppo, seed 1, discount = 0.9\nppo, seed 1, discount = 0.5");
  await noteTraining(db, { ...rival, steps: 200 }, { later: 2 });
  await shows(legend("later")).toContain("discount = 0.5");

  await link(page, /discount = 0\.5/).click();
  await shows(page.getByRole("heading")).toBe("meadow running");
  await db.exec("update trainings set seen_at = ?", [new Date(Date.now() - 60_000).toISOString()]);
  await shows(page.getByRole("heading")).toBe("meadow stopped");
});

test("a world's new subfolder is watched", async () => {
  const { host, viewer } = await viewed();
  const world = worldWith(`it:kind({ name = "hen", count = 1 })`);
  const told: string[] = [];
  const watch = viewer.watch(await host.found(world), { tell: (text) => told.push(text) });
  void watch.play();
  const page = await pageAt(viewer.url);
  await tickShown(page);
  const part = join(dirname(world), "parts", "birds", "duck.lua");
  const saved = async (path: string, text: string, expected: RegExp): Promise<void> => {
    told.length = 0;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    await eventually(() => told.join("\n")).toMatch(expected);
  };
  await saved(world, readFileSync(world, "utf8").replace("return it", 'require("parts.birds.duck")(it)\n$&'), /duck/);
  await saved(part, 'error("half written")', /half written/);
  await saved(part, 'return function(it) it:kind({ name = "duck" }) end', /is reloaded/);
  await saved(part, 'error("broken again")', /broken again/);
  await shows(page.getByRole("alert")).toContain("broken again");
});
