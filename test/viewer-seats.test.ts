// A player is sent only what their seat knows, and nothing that they do is lost. In Chromium.
import { readFileSync, writeFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect } from "vitest";
import type { HostOptions, Run, RunOptions } from "../src/index.js";
import { fakeOllama } from "../src/testing/index.js";
import { testHost, worldWith } from "./support/scratch.js";
import {
  button,
  eventually,
  inChromium as test,
  openTab,
  pageAt,
  playToTheEnd,
  runShown,
  shows,
  submit,
  viewed,
} from "./support/viewer.js";

/** `received` gains each message that the page is sent, for as long as the player lives and the game goes on. */
async function offered(options?: HostOptions, runOptions: RunOptions = {}) {
  const { host, viewer } = await viewed(options);
  const run = await host.found("werewolf", { live: options !== undefined, ...runOptions });
  const watch = viewer.watch(run, { hz: 0 });
  await watch.advance(0);
  await watch.offerSeat();
  void watch.play();
  const received: string[] = [];
  const page = await pageAt("about:blank", {}, viewer.url);
  const isPlaying = (): boolean => run.outcome === undefined && run.members.find(({ name }) => name === "Gus")!.alive;
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => isPlaying() && received.push(String(payload))),
  );
  await page.goto(viewer.url);
  return { host, run, page, received };
}

const rolesIn = async (run: Run) => Object.fromEntries((await run.bodies()).map(({ name, role }) => [name, role]));

/** One with which the player's seat is dealt this role. */
async function seedFor(role: string): Promise<number> {
  const host = await testHost();
  for (let seed = 1; ; seed++) if ((await rolesIn(await host.found("werewolf", { seed })))["Gus"] === role) return seed;
}

test("werewolf is played to its end, and no message holds what the seat does not know", async () => {
  const { run, page, received } = await offered(fakeOllama().options, { seed: await seedFor("villager") });
  await page.getByText("There is a seat for you").waitFor();
  expect(run.tick).toBe(0);
  await button(page, "Take part").click();
  await page.getByText("your turn").waitFor();
  await shows(page.getByRole("group", { name: "You" })).toMatch(/You are secretly a/);
  for (const [tab, text] of [
    ["Minds", "your seat does not know"],
    ["Charts", "your seat does not know"],
    ["News", "your seat does not know"],
    ["Decisions", "All"],
  ] as const) {
    await openTab(page, tab);
    await page.getByRole("tabpanel").getByText(text).waitFor();
  }
  await button(page.getByRole("table"), /Anse/).click();
  await page.getByText("Your seat knows no more of them").waitFor();
  await page.evaluate(() => (location.hash = "run=last&tick=0&tab=decisions&decision=1"));
  await page.getByText("has yet to be made").waitFor();
  await page.evaluate((id) => (location.hash = `run=${id}&tab=story`), run.id);
  await playToTheEnd(page, run);

  const [all, review] = [received.join("\n"), run.onlooker];
  const me = run.members.find(({ player }) => player)!.id;
  const rows = await review.memories();
  const known = new Set(rows.filter(({ body }) => body === me).map(({ text }) => text));
  const secrets = rows.filter(({ text }) => !known.has(text)).map(({ text }) => /Word \d+/.exec(text)?.[0] ?? text);
  expect([secrets.length > 3, received.length > 20]).toEqual([true, true]);
  expect(secrets.filter((secret) => all.includes(secret))).toEqual([]);
  expect(all).not.toMatch(/"name":"role"|"prompt"|blunt and quick/);
  expect(new Set(all.match(/You are secretly a \w+/g)).size).toBe(1);
});

test("a wolf is shown the other wolf, keeps the keyboard between turns, and is dealt anew at a restart", async () => {
  const seed = await seedFor("wolf");
  let answer = (): void => {};
  const slow = fakeOllama(({ path }) =>
    path === "/api/chat" ? new Promise((resolve) => (answer = () => resolve(undefined))) : undefined,
  );
  const { page, run, host: own } = await offered(slow.options, { seed });
  await button(page, "Take part").click();
  await shows(page.getByRole("group", { name: "You" })).toMatch(/secretly a wolf. The other wolf is \w+/);
  await eventually(() => page.evaluate(() => document.activeElement?.getAttribute("placeholder"))).toBe("Your words");
  await page.keyboard.type("Take Fay.\n");
  await page.getByText("The others are taking their turns").waitFor();
  await page.keyboard.type("fr");
  await shows(page.locator(".notices")).toMatch(/Someone was asked/);
  expect(await page.getByRole("dialog").count()).toBe(0);

  await button(page, "Restart").click();
  await page.getByLabel("Minds").selectOption("Habits alone");
  await submit(page, "Restart");
  answer();
  await eventually(() => runShown(page)).not.toBe(run.id);
  await page
    .getByText(/your turn|Watch from the start/)
    .first()
    .waitFor();
  expect((await own.storedRun(runShown(page))).seed).not.toBe(seed);
});

test("a game that a failing model stops keeps its secrets, until the player chooses to look", async () => {
  const { options } = fakeOllama(({ path }) =>
    path === "/api/chat" ? Response.json({ error: "out of memory" }, { status: 400 }) : undefined,
  );
  const { page, run, received } = await offered(options, { seed: await seedFor("villager") });
  const wolves = Object.entries(await rolesIn(run)).filter(([, role]) => role === "wolf");
  await button(page, "Take part").click();
  await shows(page.getByRole("alert")).toMatch(/The run has stopped.*out of memory/);
  expect(await page.getByRole("alert").textContent()).not.toMatch(new RegExp(wolves.map(([name]) => name).join("|")));
  expect(received.join()).not.toContain('"name":"role"');
  await button(page, "Look behind the curtain").click();
  await shows(page.getByRole("table")).toMatch(/seer/);
});

test("to watch is a choice, and whoever has watched is dealt another game", async () => {
  const { host, page, run } = await offered();
  await button(page, "Watch").click();
  await shows(page.getByRole("table")).toMatch(/seer/);
  await button(page, "Take part").click();
  await submit(page, "Fork");
  await eventually(() => runShown(page)).not.toBe(run.id);
  expect((await host.storedRun(runShown(page))).seed).not.toBe(1);
});

test("a watched game is not dealt again at a restart, and four more runs give no game away", async () => {
  const { host, page, run } = await offered(undefined, { seed: await seedFor("wolf") });
  await button(page, "Take part").click();
  await page.getByText("your turn").waitFor();
  await button(page, "Restart").click();
  await page.getByLabel("Seed").fill(String((await host.storedRun(run.id)).seed));
  await submit(page, "Restart");
  await eventually(() => runShown(page)).not.toBe(run.id);
  const seated = runShown(page);
  for (let count = 0; count < 5; count++) {
    await page.getByRole("link", { name: "Runs" }).click();
    await button(page, "werewolf").click();
    await button(page, "Watch").click();
  }
  await button(page, "Restart").click();
  await submit(page, "Restart");
  await page.getByText("There is a seat for you").waitFor();
  expect((await host.storedRun(runShown(page))).seed).not.toBe(1);
  await page.evaluate((id) => (location.hash = `run=${id}`), seated);
  await button(page, "Look behind the curtain").waitFor();
  expect(await page.getByRole("table").textContent()).not.toMatch(/seer/);
});

test("words that are refused only when they come due come back too", async () => {
  const { page } = await joined(
    worldWith(`it:verb({ name = "dig", ticks = 100, run = function(me) me.dug = true end, each = function() end, finish = function(me) me.is_tired = true end })
    it:verb({ name = "say", speech = true, args = { text = { type = "text" } }, check = function(me) return me.is_tired and "you are too tired" or nil end })
    it:kind({ name = "folk", sight = 3, state = { dug = false, is_tired = false } })
    it:player(function(w) return w:spawn("folk", { name = "Ada" }) end)`),
  );
  await button(page, "Pause").click();
  await page.getByText("paused", { exact: true }).waitFor();
  await page.getByLabel("Verb").selectOption("dig");
  await button(page, "Do").click();
  await button(page, "Step").click();
  await shows(page.getByRole("group", { name: "You" })).toContain("dug yes");
  await page.getByLabel("Verb").selectOption("say");
  const words = page.getByPlaceholder("Your words");
  await words.fill("Hello");
  await button(page, "Say").click();
  await eventually(() => words.inputValue()).toBe("");
  await button(page, "Play").click();
  await page.getByText("You could not say: you are too tired").waitFor();
  await eventually(() => words.inputValue()).toBe("Hello");
});

async function joined(world: string): Promise<{ run: Run; page: Page; you: number }> {
  const { host, viewer } = await viewed();
  const run = await host.found(world);
  const you = await run.addPlayer();
  void viewer.watch(run, { hz: 60 }).play();
  return { run, you, page: await pageAt(viewer.url) };
}

const done = async (run: Run, you: number): Promise<string[]> =>
  (await run.onlooker.memories({ bodies: [you] })).filter(({ kind }) => kind === "did").map(({ text }) => text);

test("handing to someone far off walks you there, and your store and what moved are shown", async () => {
  const { run, page, you } = await joined("village");
  const others = run.members.filter(({ id }) => id !== you);
  const distances = await run.onlooker.distances(
    you,
    others.map(({ id }) => id),
  );
  const { name } = others[distances.indexOf(Math.max(...distances.map(Number)))]!;
  await page.getByLabel("Verb").selectOption("hand");
  await page.getByLabel("who", { exact: true }).selectOption({ label: name });
  await page.getByRole("spinbutton").fill("5");
  await button(page, "Do").click();
  await shows(page.getByRole("group", { name: "You" })).toMatch(new RegExp(`\\d g.*handed 5.0 grams to ${name}`));
});

test("a second step waits for the first, and words that are refused come back", async () => {
  const { run, page, you } = await joined(
    worldWith(`it:verb({ name = "say", speech = true, args = { text = { type = "text" } },
      check = function(_, _, step) return step.text == "rude" and "that is not said here" or nil end })
    it:kind({ name = "folk", sight = 3 })
    it:player(function(w) return w:spawn("folk", { name = "Ada" }) end)`),
  );
  await button(page, "Pause").click();
  await page.getByText("paused", { exact: true }).waitFor();
  const words = page.getByPlaceholder("Your words");
  for (const text of ["one", "two", "rude"]) {
    await words.fill(text);
    await button(page, "Say").click();
    await eventually(() => words.inputValue()).toBe("");
  }
  await page.getByText(/To come:.*two.*rude/).waitFor();
  await button(page, "Play").click();
  await page.getByText("You cannot say: that is not said here").waitFor();
  expect([await words.inputValue(), await done(run, you)]).toEqual(["rude", ['Ada said: "one"', 'Ada said: "two"']]);
});

test("a slip in a verb that only the player uses is mended, and they go on in their body", async () => {
  const world =
    worldWith(`it:verb({ name = "wave", memory = { text = "{me} waved" }, run = function(me) me.waves = me.waves + {} end })
    it:kind({ name = "folk", sight = 3, state = { waves = 0 } })
    it:player(function(w) return w:spawn("folk", { name = "Ada" }) end)`);
  const { run, page, you } = await joined(world);
  await eventually(() => run.tick).toBeGreaterThan(5);
  await button(page, "Do").click();
  await page.getByText("The run has stopped").waitFor();
  writeFileSync(world, readFileSync(world, "utf8").replace("+ {}", "+ 1"));
  await shows(page.getByRole("group", { name: "You" })).toMatch(/waves 1.*waved/);
  expect([runShown(page), await done(run, you)]).toEqual([run.id, ["Ada waved"]]);
});
