// What can be done from the page, in Chromium.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { openViewer } from "../src/viewer/index.js";
import { fakeOllama } from "../src/testing/index.js";
import { needs } from "./support/needs.js";
import { CLI, ROOT, scratch, testHost, worldWith } from "./support/scratch.js";
import {
  button,
  eventually,
  hasChromium,
  inChromium as test,
  openTab,
  pageAt,
  painted,
  region,
  runShown,
  serving,
  shows,
  submit,
  tape,
  tickShown,
  viewed,
} from "./support/viewer.js";

const COUNTER = `it:kind({ name = "clock", count = 1, state = { n = 0 }, tick = function(me, w) me.n = me.n + w.params.by end })
it:measure("n", function(w) return w:sum("clock", "n") end)`;
const counter = (): string => worldWith(COUNTER, "params = { by = { default = 1, min = 1 } }");

async function playing(world: string, options?: Parameters<typeof viewed>[0]) {
  const { host, viewer } = await viewed(options);
  const run = await host.found(world, { live: options !== undefined });
  void viewer.watch(run).play();
  return { host, run, page: await pageAt(viewer.url) };
}

test("a live run is paused, stepped, sped up and looked back on, by keyboard alone", async () => {
  const { run, page } = await playing(counter());
  await eventually(() => tickShown(page)).toBeGreaterThan(3);
  await page.keyboard.press("Space");
  await page.getByText("paused", { exact: true }).waitFor();
  await run.digest();
  const paused = run.tick;
  await page.keyboard.press(".");
  await eventually(() => tickShown(page)).toBe(paused + 1);
  await page.keyboard.press("]");
  await shows(page.getByRole("tabpanel")).toContain(`n${paused + 1}Plan`);
  await page.keyboard.press(",");
  await page.keyboard.press(",");
  await shows(page.getByRole("tabpanel")).toContain(`n${paused - 1}Plan`);
  expect(run.tick).toBe(paused + 1);

  await page.keyboard.press("l");
  await page.getByText("paused", { exact: true }).waitFor();
  await page.getByRole("tab", { name: "Bodies" }).press("ArrowRight");
  expect(await page.locator(":focus").textContent()).toBe("News");
  await page.getByLabel("Speed").press("End");
  await button(page, "Play").press("Enter");
  // At its own pace this would take over half an hour.
  await eventually(() => run.tick).toBeGreaterThan(20_000);
});

test("a stored run is scrubbed, forked with a change, and compared with its fork", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found(counter());
  await run.advance(900);
  await run.close();
  const page = await pageAt(viewer.url);
  await page.getByRole("link", { name: /trial/ }).click();
  await eventually(() => tickShown(page)).toBe(900);
  await page.keyboard.press("]");
  for (const tick of [700, 20, 500]) {
    await page.getByLabel("Tick", { exact: true }).fill(String(tick));
    await shows(page.getByRole("tabpanel")).toContain(`n${tick}Plan`);
  }

  await button(page, "Fork").click();
  await page.getByRole("dialog").getByLabel("by", { exact: true }).fill("3");
  await submit(page, "Fork");
  await region(page, "Run B").waitFor();
  await eventually(() => tickShown(page)).toBeGreaterThan(510);
  expect(await host.storedRun(runShown(page))).toMatchObject({ parent: run.id, forkedAt: 500, params: { by: "3" } });
  await button(page, "Find where they part").click();
  await button(page, "They part at tick 501").click();
  await eventually(async () => [await tickShown(page, 0), await tickShown(page, 1)]).toEqual([501, 501]);
  await page.keyboard.press("]");
  await shows(page.getByRole("tabpanel")).toContain("n503Plan");
  await button(page, "Show run B in the panel").click();
  await shows(page.getByRole("tabpanel")).toContain("n501Plan");
});

test("two runs that were alike can be compared again once they have gone on", async () => {
  const { host, viewer } = await viewed();
  const world = counter();
  const [a, b] = [await host.found(world), await host.found(world)];
  const advance = (ticks: number) => Promise.all([a, b].map((run) => viewer.watch(run).run.advance(ticks)));
  await advance(5);
  const page = await pageAt(`${viewer.url}#run=${a.id}&beside=${b.id}`);
  await button(page, "Find where they part").click();
  await shows(page.locator(".parting")).toBe("They are alike at every tick up to 5.");
  await advance(4);
  await button(page, "Look again").click();
  await shows(page.locator(".parting")).toBe("They are alike at every tick up to 9.");
});

test("a changed parameter restarts the world, and a wrong one is refused in the form", async () => {
  const { host, run, page } = await playing("village");
  await button(page, "Restart").click();
  await page.getByLabel(/^roll/).fill("nobody.json");
  await submit(page, "Restart");
  await shows(page.getByRole("dialog").getByRole("alert")).toContain("nobody.json");
  expect(run.isOver).toBe(false);
  await page.getByLabel(/^roll/).fill("3");
  await page.getByLabel("Seed").fill("7");
  await submit(page, "Restart");
  await shows(page.getByRole("list", { name: "Legend" })).toMatch(/^person 3soil/);
  expect([(await host.storedRun(runShown(page))).seed, (await host.storedRun(run.id)).status]).toEqual([7, "stopped"]);
});

test("you walk up to a villager and speak, and the answer is seen as it is written", async () => {
  const rest = new AbortController();
  const piece = (content: string) =>
    new TextEncoder().encode(`${JSON.stringify({ message: { content }, done: false })}\n`);
  const server = fakeOllama(({ model, format }) => {
    if (model !== "hero" || !JSON.stringify(server.calls.at(-1)!.messages).includes("Any news?")) return undefined;
    const start = (stream: ReadableStreamDefaultController): void => {
      stream.enqueue(piece(`{"${Object.keys(format.properties!)[0]}": "The river is`));
      rest.signal.addEventListener("abort", () => {
        stream.enqueue(piece(' rising."}'));
        stream.enqueue(new TextEncoder().encode('{"done":true,"done_reason":"stop"}\n'));
        stream.close();
      });
    };
    return new Response(new ReadableStream({ start }));
  });
  const { host, viewer } = await viewed({ ...server.options, thought: { greet_ticks: null, retell_hops: 0 } });
  const run = await host.found("village", { live: true, lockstep: true, params: { roll: "3" } });
  // The world starts only once the walk has, so that it goes the same way however slow the page is.
  const watch = viewer.watch(run, { hz: 25 });
  await watch.advance(0);
  const page = await pageAt(viewer.url);
  await button(page, "Take part").click();
  await page.getByLabel("to", { exact: true }).selectOption({ label: "Maren" });
  await page.getByPlaceholder("Your words").fill("Any news?");
  await page.keyboard.press("Enter");
  await page.getByText("Walking over…").waitFor();
  void watch.play();
  await shows(page.locator(".bubble.draft")).toBe("Maren to youThe river is");
  rest.abort();
  await shows(page.locator(".story .speech")).toMatch(
    /Maren to youThe river is rising\.[^]*you to MarenWhy\?Any news\?/,
  );
  expect((await run.ledger()).find(({ name }) => name === "you")!.proposal).toContain('"walk"');
});

test("in the town, speaking to someone far off walks you to them, and they answer", async () => {
  const { host, viewer } = await viewed({ ...fakeOllama().options, thought: { greet_ticks: null, off: ["schedule"] } });
  const run = await host.found("town", { live: true, lockstep: true });
  const watch = viewer.watch(run, { hz: 100 });
  await watch.advance(0);
  const page = await pageAt(viewer.url);
  await button(page, "Take part").click();
  await page.getByLabel("to", { exact: true }).selectOption({ label: "Anders" });
  await page.getByPlaceholder("Your words").fill("How is the boat?");
  await page.keyboard.press("Enter");
  void watch.play();
  await shows(page.locator(".story .speech")).toMatch(/Anders to youWord[^]*you to AndersWhy\?How is the boat\?/);
});

test("a click on the ground walks there, a key walks a step, and a refusal is explained", async () => {
  const { run, page } = await playing(
    worldWith(
      `it:kind({ name = "k", colour = "red" })
      it:verb({ name = "fly", check = function() return "you have no wings" end })
      it:player(function(w) return w:spawn("k", { name = "you", x = 1, y = 1 }) end)`,
      "moves = true",
    ),
  );
  const where = async () => [(await run.body("you")).x, (await run.body("you")).y];
  await button(page, "Take part").click();
  await page.getByLabel("Verb").selectOption("fly");
  await button(page, "Do").click();
  await page.getByText("You cannot fly: you have no wings").waitFor();
  await page.keyboard.press("d");
  await eventually(where).toEqual([2, 1]);
  const { x, y, width, height } = (await page.getByRole("img", { name: /^Map of/ }).boundingBox())!;
  await page.mouse.click(x + width / 2 + 10, y + height / 2 + 5);
  await eventually(where).toEqual([5, 5]);
  await eventually(async () => (await painted(page, [255, 0, 0])).x).toBeGreaterThan(x + width / 2);
});

test("in a game of turns the world waits for your answer, or for you to pass", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found("werewolf");
  await run.addPlayer();
  void viewer.watch(run, { hz: 0 }).play();
  const page = await pageAt(viewer.url);
  await page.getByText("your turn").waitFor();
  const asked = run.tick;
  await button(page, "Pass").click();
  await eventually(() => run.tick).toBeGreaterThan(asked);
});

test("a recording is taken part in through a fork", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found("village", tape("bandit"));
  await viewer.watch(run).advance(30, { hz: 0 });
  const page = await pageAt(viewer.url);
  await button(page, "Take part").click();
  await submit(page, "Fork");
  await page.getByPlaceholder("Your words").fill("Hello?");
  await page.getByLabel("to", { exact: true }).selectOption({ label: "Rusk" });
  await button(page, "Say").click();
  await page.getByText(/no mind is there to answer/).waitFor();
  expect([run.tick, (await host.storedRun(runShown(page))).forkedAt]).toEqual([30, 30]);
});

test("a game that is over is taken part in from its first tick", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found("werewolf");
  await viewer.watch(run, { hz: 0 }).play();
  const page = await pageAt(viewer.url);
  await button(page, "Take part").click();
  await submit(page, "Fork");
  await eventually(() => runShown(page)).not.toBe(run.id);
  // The deal is by chance, and may be the player's end before their first turn.
  await page
    .getByText(/your turn|Watch from the start/)
    .first()
    .waitFor();
  expect((await host.storedRun(runShown(page))).forkedAt).toBe(0);
  const isSeated = await (
    await host.review(runShown(page))
  ).at(0, ({ members }) => [...members.values()].some(({ player }) => player));
  expect(isSeated).toBe(true);
});

test("a save starts one run however many are over, and the one that it follows can still be opened", async () => {
  const world = counter();
  const { host, viewer } = await viewed();
  const runs = [await host.found(world), await host.found(world)];
  for (const run of runs)
    await viewer
      .watch(run)
      .advance(3, { hz: 0 })
      .then(() => run.close());
  const [page, { id }] = [await pageAt(viewer.url), runs[1]!];
  await page.getByText("stored", { exact: true }).waitFor();
  writeFileSync(world, readFileSync(world));
  await page.getByText("live", { exact: true }).waitFor();
  await eventually(() => tickShown(page)).toBeGreaterThan(3);
  expect(await host.runs()).toHaveLength(3);

  await page.getByRole("link", { name: "Runs" }).click();
  await page.getByRole("link", { name: `trial ${id.slice(0, 6)}` }).click();
  await button(page, "Step back").click();
  await eventually(() => tickShown(page)).toBe(2);
  await page.getByTitle(id).waitFor();
});

test("a saved file is taken up, an error shows with its line, and a run that it stopped goes on", async () => {
  const world = counter();
  const source = readFileSync(world, "utf8");
  const save = (from: string, to: string): void => {
    writeFileSync(`${world}.new`, source.replace(from, to));
    renameSync(`${world}.new`, world);
  };
  const { run, page } = await playing(world);
  await eventually(() => tickShown(page)).toBeGreaterThan(1);
  save("me.n = me.n +", "me.n +=");
  await shows(page.getByRole("alert")).toMatch(/was refused.*world\.lua:3: syntax error/);
  await shows(page.locator(".excerpt [aria-current=true]")).toContain("me.n += w.params.by");
  const refusedAt = run.tick;
  await eventually(() => run.tick).toBeGreaterThan(refusedAt);

  save("count = 1,", 'count = 1, colour = "red",');
  await eventually(async () => (await painted(page, [255, 0, 0])).area).toBeGreaterThan(0);
  await page.getByRole("alert").waitFor({ state: "detached" });
  expect([runShown(page), (await run.body(1))["n"] > refusedAt]).toEqual([run.id, true]);

  // Too late for a reload's trial to find.
  save("me.n = me.n +", "assert(w.tick < 5000) me.n = me.n +");
  await eventually(async () => (await painted(page, [255, 0, 0])).area).toBe(0);
  await page.getByLabel("Speed").selectOption("Max");
  await shows(page.getByRole("alert")).toMatch(/The run has stopped.*world\.lua:3: at tick 5000/);
  save("", "");
  await eventually(() => tickShown(page)).toBeGreaterThan(5000);
  expect(runShown(page)).toBe(run.id);
});

test("a page that loses its server says so, and shows the true state once it or another is back", async () => {
  const host = await testHost();
  const [run, first] = [await host.found(counter()), await openViewer(host, { port: 0 })];
  await first.watch(run).advance(5, { hz: 0 });
  const page = await pageAt(`${first.url}#run=${run.id}&tab=bodies&body=1`);
  await shows(page.getByRole("tabpanel")).toContain("n5Plan");
  await first.close();
  await shows(page.getByRole("alert")).toContain("Moonvale has stopped or cannot be reached");

  await run.advance(200);
  const port = Number(new URL(first.url).port);
  const second = await openViewer(host, { port });
  onTestFinished(() => second.close());
  second.watch(run);
  await shows(page.getByRole("tabpanel")).toContain("n205Plan");
  await eventually(async () => [await tickShown(page), await page.getByRole("alert").count()]).toEqual([205, 0]);

  await second.close();
  const [next, third] = [await host.found("orchard"), await openViewer(host, { port })];
  onTestFinished(() => third.close());
  third.watch(next);
  await page.getByRole("heading", { name: "orchard" }).waitFor();
});

const atTerminal = needs(
  "Chromium and script",
  hasChromium && existsSync("/usr/bin/script") && process.platform === "linux",
);
const inTerminal = (words: string, cwd: string) =>
  serving("script", ["-qefc", `exec '${process.execPath}' '${CLI}' ${words} --db :memory: --port 0`, "/dev/null"], cwd);

atTerminal("npm start prints the address, plays the recorded town, and goes on until Ctrl-C", async () => {
  const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")) as { scripts: { start: string } };
  const { url, child, output, ended } = await inTerminal(scripts.start.split(" ").slice(2).join(" "), ROOT);
  const page = await pageAt(url);
  await page.getByLabel("Speed").selectOption("4×");
  await shows(page.locator(".story")).toContain("throwing a party tomorrow at the hall");
  await eventually(output).toContain("will go to Marit's party");
  child.stdin!.write("\x03");
  expect(await ended).toBe(0);
});

atTerminal("play serves the run that is typed into, and the page can pause it", async () => {
  const { url, child, output, ended } = await inTerminal("play village", scratch());
  const page = await pageAt(url);
  child.stdin!.write("press Rusk rest\r");
  await button(page, "Look behind the curtain").click();
  await openTab(page, "Decisions");
  await button(page, /Rusk direct step/).waitFor();
  await button(page, "Pause").click();
  await eventually(output).toContain("Paused from the viewer.");
  child.stdin!.write("quit\r");
  expect(await ended).toBe(0);
});
