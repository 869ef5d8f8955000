// The page says what happened, cuts nothing off in silence, and keeps your place. In Chromium.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { expect, test as plainTest } from "vitest";
import { type HostOptions, type RunOptions, sqlite } from "../src/index.js";
import { chatReply, fakeOllama } from "../src/testing/index.js";
import { exportPage } from "../src/viewer/index.js";
import { moonvale, ROOT, scratch, testHost, worldWith } from "./support/scratch.js";
import {
  button,
  eventually,
  inChromium as test,
  openTab,
  pageAt,
  region,
  runShown,
  shows,
  submit,
  tape,
  tickShown,
  viewed,
} from "./support/viewer.js";

async function stored(world: string, ticks: number, options: RunOptions = {}, place = "") {
  const { host, viewer } = await viewed();
  const run = await host.found(world, options);
  await run.advance(ticks);
  const ledger = await run.ledger();
  await run.close();
  return {
    host,
    run,
    ledger,
    url: `${viewer.url}#run=${run.id}`,
    page: await pageAt(`${viewer.url}#run=${run.id}${place}`),
  };
}

const SHED = `it:verb({ name = "dig", ticks = 5, every = 1, interruptible = true, each = function(me, w) w:event("dust", { text = "dust rose", at = me }) end })
  it:verb({ name = "ring", memory = { text = "{me} rang" }, run = function() end })
  it:verb({ name = "rest", check = function(_, w) return w.tick > 0 and "it is too late" or nil end, run = function() end })
  it:kind({ name = "hand", sight = 3, habit = function() return "ring" end })
  it:setup(function(w) w:spawn("hand", { name = "Ada", x = 0, y = 0 }) end)`;

plainTest("a trace has each step's own events and ending, and none of the habit's", async () => {
  const host = await testHost();
  const run = await host.found(worldWith(SHED));
  for (const [ticks, ...verbs] of [
    [3, "ring", "dig", "ring"],
    [9, "ring"],
    [0, "fly"],
    [9, "ring", "rest", "ring"],
  ] as const) {
    await run.propose(
      "Ada",
      verbs.map((verb) => ({ verb })),
    );
    await run.advance(ticks);
  }
  const [ledger, digest] = [await run.ledger(), await run.digest()];
  const review = await host.review(run.id);
  const traces = await Promise.all(ledger.map((row) => review.trace(row)));
  expect(
    traces.map((trace) => trace!.steps.map(({ how, events }) => [how, ...events.map(({ tick }) => tick)])),
  ).toEqual([[["done", 0], ["cut", 1, 2], [undefined]], [["done", 3]], [], [["done", 12], ["refused"], [undefined]]]);
  expect(traces.map((trace) => trace!.replaced?.tick)).toEqual([3, undefined, undefined, undefined]);
  expect([...(await review.traces()).values()]).toEqual(traces);
  expect(await review.at(21, (onlooker) => onlooker.counts)).toEqual(run.onlooker.counts);
  expect(await run.digest()).toBe(digest);
});

plainTest("a long step is not finished until its span is, and a reload ends no earlier trace", async () => {
  const world = worldWith(`it:verb({ name = "nap", ticks = 20, interruptible = true, run = function() end })
    it:verb({ name = "nurse", ticks = 20, every = 1, args = { who = { type = "body" } }, each = function() end })
    it:kind({ name = "folk", sight = 3 })
    it:rule({ run = function(w) if w.tick == 40 then w:kill(w:body("Bo")) end end })
    it:setup(function(w) for _, name in ipairs({ "Ada", "Bo" }) do w:spawn("folk", { name = name, x = 0, y = 0 }) end end)`);
  const host = await testHost();
  const run = await host.found(world);
  for (const [ticks, step] of [
    [5, { verb: "nap" }],
    [25, { verb: "nap" }],
    [15, { verb: "nurse", who: "Bo" }],
  ] as const) {
    await run.propose("Ada", [step]);
    await run.advance(ticks);
    if (ticks === 25) await run.reload();
  }
  const review = await host.review(run.id);
  const traces = await Promise.all((await run.ledger()).map((row) => review.trace(row)));
  expect(traces.map((trace) => trace?.steps[0])).toMatchObject([
    { how: "cut", ended: 5 },
    { how: "done", ended: 24 },
    { how: "cut", why: "Bo is gone" },
  ]);
  expect([...(await review.traces()).values()].map(({ steps }) => steps)).toEqual(traces.map((trace) => trace!.steps));
});

test("two like steps show the profiles that they were judged under, and a walk that finished says so", async () => {
  const { page } = await stored("village", 85, tape("bandit"));
  await shows(page.locator(".story")).toMatch(/Rusk is given the law profile “bandit”/);
  await openTab(page, "Decisions");
  for (const [verdict, profile] of [
    ["refused", "merchant"],
    ["accepted", "bandit"],
  ]) {
    await button(page, new RegExp(`Rusk direct step · 41 ${verdict}`)).click();
    await shows(region(page, "The seam’s checks")).toContain(`judged under the profile “${profile}”`);
    await page.goBack();
  }
  await button(page, /you direct step · 0 /).click();
  await shows(region(page, "What came of it")).toContain("finished");
  expect(await region(page, "What came of it").textContent()).not.toContain("took its place");
});

test("a plan shows what it did, and not what its body's habit did later", async () => {
  const { host, run, ledger, url, page } = await stored("market", 200, tape("market"));
  const row = ledger.find(({ name, ok }) => name === "Bea" && ok)!;
  const { steps } = (await (await host.review(run.id)).trace(row))!;
  const did = await (await host.review(run.id)).at(200, (onlooker) => onlooker.memories({ bodies: [row.body] }));
  expect(did.filter(({ kind, tick }) => kind === "did" && tick > steps.at(-1)!.ended!).length).toBeGreaterThan(0);
  await page.goto(`${url}&tab=decisions&decision=${row.id}`);
  await shows(page.locator(".aftermath .tick")).toBe(
    steps.flatMap(({ events }) => events.map(({ tick }) => tick)).join("\n"),
  );
  await page.goto(`${url}&tab=decisions&decision=${row.id}&tick=${row.tick + 1}`);
  await shows(page.locator(".aftermath")).toMatch(steps.length > 1 ? /to come/ : /finished|under way/);
});

test("a reply leads to its decision, a row's tick reads as that tick, and Back returns", async () => {
  const { page } = await stored("village", 85, tape("bandit"));
  const reply = page.locator(".story li", { hasText: "take what I need" });
  const tick = (await reply.locator(".tick").textContent())!;
  await button(reply, "Why?").click();
  await page.getByRole("heading", { name: "Rusk’s reply" }).waitFor();
  await region(page, "What came of it").locator(".tick").click();
  await eventually(() => page.getByLabel("Go to tick").getAttribute("placeholder")).toBe(tick);
  await shows(page.locator(".bubbles")).toContain("take what I need");
  await page.goBack();
  await eventually(() => tickShown(page)).toBe(85);
  await page.getByRole("heading", { name: "Rusk’s reply" }).waitFor();
});

const CRIER = `it:kind({ name = "crier", sight = 2, count = 70 })
  it:rule({ run = function(w)
    if w.tick == 7 then print("the seventh") end
    w:event("cry", { text = "cry number " .. w.tick, weight = 3, at = w:bodies()[1] })
  end })`;

test("the story, a memory and the bodies page to their ends, and a search covers all", async () => {
  const { page, url } = await stored(worldWith(CRIER), 2000, {}, "&tab=story");
  await shows(page.locator(".story")).toMatch(/^cry number 1999/);
  await button(page, "Older").click();
  await shows(page.locator(".story")).toMatch(/^cry number 1939/);
  await page.getByLabel("Search the story").fill("SEVENTH");
  await shows(page.locator(".story")).toBe("the seventh7");
  await eventually(() => page.url()).toContain("find=SEVENTH");

  await page.goto(`${url}&tab=bodies&body=1&recall=number+19`);
  for (const newest of [1999, 1939]) {
    await shows(region(page, "Memory").locator("ol")).toContain(`cry number ${newest}`);
    await button(page, "Older").click();
  }
  await button(page, "All bodies").click();
  await page.getByText("and 10 more").waitFor();
  await button(page, "Next").click();
  await eventually(() => page.locator(".rows li").count()).toBe(10);
});

test("every body that is counted can be found, and one that is gone keeps its name", async () => {
  const world = worldWith(`it:kind({ name = "sheep", count = 1 }) it:kind({ name = "guest", sight = 1 })
    it:setup(function(w) w:spawn("guest", { name = "Ada" }) end)
    it:rule({ run = function(w) for _, body in ipairs(w.tick == 5 and w:bodies() or {}) do w:remove(body) end end })`);
  const { page } = await stored(world, 9, {}, "&tab=bodies&tick=2");
  await button(page, /^sheep \d/).click();
  await page.getByLabel("Tick", { exact: true }).fill("9");
  await page.getByText("It is not in the world at this tick").waitFor();
  await shows(page.locator(".heading h2")).toMatch(/^sheep/);
  await button(page, "All bodies").click();
  await shows(page.locator(".rows")).toMatch(/Ada.*left/);
});

test("Restart does what its form shows, an emptied parameter is unset, and a refusal leaves the dialog whole", async () => {
  const { host, viewer } = await viewed(fakeOllama().options);
  const parent = await host.found("market", { live: true, lockstep: true, params: { bakers: 2 } });
  await parent.advance(3);
  const fork = await host.fork(parent.id, { params: { term: 40 }, live: false });
  await fork.advance(2);
  await Promise.all([parent.close(), fork.close()]);
  const page = await pageAt(`${viewer.url}#run=${fork.id}`);
  await page.locator(".viewport[data-tick]").waitFor();
  await button(page, "Restart").click();
  await page.getByLabel("Seed").evaluate((input: HTMLInputElement) => Object.assign(input, { min: "", value: "-1" }));
  await submit(page, "Restart");
  await shows(page.getByRole("alert")).toBe("That seed cannot be used. Give at least 0");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await button(page, "Restart").click();
  await page.locator('[name="param bakers"]').fill("");
  await page
    .getByRole("dialog")
    .locator("form")
    .evaluate((form: HTMLFormElement) => (form.requestSubmit(), form.requestSubmit()));
  await eventually(() => runShown(page)).not.toBe(fork.id);
  expect((await host.storedRun(runShown(page))).params).toEqual({ term: 40 });
  await openTab(page, "Minds");
  await page.getByText("No mind is attached").waitFor();
  expect(await host.runs()).toHaveLength(3);
});

const FAILURES: [string, Parameters<typeof fakeOllama>[0], RegExp][] = [
  ["malformed", () => chatReply("no"), /answers cannot be read.*asked again/],
  [
    "a 404",
    () => Response.json({ error: "model not found" }, { status: 404 }),
    /does not have that model.*asked again/,
  ],
];
for (const [what, behave, notice] of FAILURES)
  test(`when every answer is ${what}, the notice gives that cause, and when it will try again`, async () => {
    const { options } = fakeOllama((call) => (call.path === "/api/chat" ? behave!(call) : undefined));
    const { host, viewer } = await viewed(options);
    void viewer.watch(await host.found("village", { live: true }), { hz: 200 }).play();
    await shows((await pageAt(viewer.url)).getByRole("alert")).toMatch(notice);
  });

test("answers that come late are said to", async () => {
  const options: HostOptions = { ...fakeOllama().options, thought: { lockstep_ticks: 9, wake_ticks: 1 } };
  const world = worldWith(
    `it:verb({ name = "rest", run = function() end }) it:kind({ name = "folk", sight = 1 })
    it:setup(function(w) w:spawn("folk", { name = "Ada", persona = "Ada is slow." }) end)`,
    "seam = { fresh_ticks = 3 }",
  );
  const { host, viewer } = await viewed(options);
  const run = await host.found(world, { live: true, lockstep: true });
  await viewer.watch(run).advance(60, { hz: 0 });
  await shows((await pageAt(viewer.url)).getByRole("alert")).toMatch(/Answers come too late/);
});

test("a recording opens where something is happening, on a timeline of hours with its talk marked", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found("town", tape("town"));
  const watch = viewer.watch(run, { hz: 1 });
  const said = new Promise<number>((resolve) => run.on("event", ({ speech, tick }) => speech && resolve(tick)));
  void watch.play();
  const first = await said;
  const page = await pageAt(viewer.url);
  expect(await tickShown(page)).toBeLessThan(first + 60);
  await page.getByLabel("Speed").selectOption("Max");
  await shows(page.locator(".hours")).toMatch(/12:00.*Day 2/);
  await page.locator(".mark.talk").nth(5).waitFor();
});

test("the town's page opens from disk with its map, story and decisions, and holds no local path", async () => {
  const folder = scratch();
  const [db, out] = [join(folder, "runs.db"), join(folder, "run.html")];
  await moonvale(["run", "town", "--from", tape("town").from, "--db", db]);
  expect(await moonvale(["export", "last", "--db", db, "--out", out])).toMatchObject({ code: 0 });
  const html = readFileSync(out, "utf8");
  expect(html.length).toBeLessThan(5_000_000);
  expect(gunzipSync(Buffer.from(/id="run">([^<]*)/.exec(html)![1]!, "base64")).toString()).not.toContain(ROOT);
  const page = await pageAt(pathToFileURL(out).href);
  await page.getByRole("img", { name: /Map of town, with 25 bodies/ }).waitFor();
  await page.getByLabel("Search the story").fill("lantern party");
  await button(page, "Why?").first().click();
  await shows(region(page, "What came of it")).toMatch(/lantern/i);
  await page.getByLabel("Tick", { exact: true }).fill("300");
  await page.getByText("has yet to be made").waitFor();
});

test("in an exported page, markup stays text and a file's path is cut to its name", async () => {
  const folder = scratch({ "lines.json": "[]" });
  const source = `it:kind({ name = "folk", sight = 1, count = 1 })
    it:rule({ run = function(w) w:event("cry", { text = "</script><img src=x onerror=alert(1)>" .. w.params.file, weight = 5, at = w:bodies()[1] }) end })`;
  const host = await testHost({ db: sqlite(":memory:") });
  const run = await host.found(worldWith(source, 'params = { file = { default = "lines.json" } }'), {
    params: { file: join(folder, "lines.json") },
  });
  await run.advance(1);
  await run.close();
  writeFileSync(join(folder, "run.html"), await exportPage(host, run.id));
  const page = await pageAt(pathToFileURL(join(folder, "run.html")).href);
  await shows(page.locator(".story p")).toBe("</script><img src=x onerror=alert(1)>lines.json");
});

test("an ending is told in the world's own words", async () => {
  const { page } = await stored("werewolf", 1000);
  await shows(page.locator(".notices")).toMatch(/The village wins: both wolves are dead\.|The wolves win\./);
});

test("a recording that its world no longer fits says so, with no diff and no flag", async () => {
  const source = `it:verb({ name = "rest", what = "lie down", run = function() end }) it:kind({ name = "folk", sight = 1 })
    it:setup(function(w) w:spawn("folk", { name = "Ada", persona = "Ada is slow." }) end)`;
  const [{ host, viewer }, record] = [await viewed(fakeOllama().options), join(scratch(), "a.tape")];
  const live = await host.found(worldWith(source), { live: true, lockstep: true, record });
  await live.advance(5);
  await live.close();
  void viewer.watch(await host.found(worldWith(source.replace(/it:setup.*/, "")), { from: record })).play();
  const alert = (await pageAt(viewer.url)).getByRole("alert");
  await shows(alert).toMatch(/the recording has no answer for the world as it now is/);
  expect(await alert.textContent()).not.toMatch(/--\w|Ada is slow/);
});
