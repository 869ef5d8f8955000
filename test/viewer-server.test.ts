// The viewer's server, as a client that is not its page meets it; and seeking in stored runs.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { stepMachine } from "../src/index.js";
import { Onlooker } from "../src/run/onlooker.js";
import { openViewer } from "../src/viewer/index.js";
import { fakeOllama } from "../src/testing/index.js";
import { moonvale, scratch, testHost, worldWith } from "./support/scratch.js";
import { hostAt, STORES } from "./support/stores.js";
import { eventually, tape, viewCommand, viewed } from "./support/viewer.js";

/** Sends the path and the headers as they are given, which `fetch` would tidy. */
function statusOf(url: string, path: string, headers: Record<string, string> = {}, method = "GET"): Promise<number> {
  return new Promise((resolve, reject) => {
    const { hostname, port } = new URL(url);
    const sent = request({ hostname, port, path, headers, method }, (reply) => resolve(reply.resume().statusCode!));
    sent.on("error", reject).end();
  });
}

async function connected(url: string, options?: WebSocket.ClientOptions) {
  const socket = new WebSocket(url.replace("http", "ws"), options);
  await once(socket, "open");
  onTestFinished(() => socket.terminate());
  const send = (method: string, params: unknown): void => socket.send(JSON.stringify({ id: 1, method, params }));
  async function call(method: string, params: unknown = {}) {
    send(method, params);
    return JSON.parse(String((await once(socket, "message"))[0]));
  }
  return { socket: socket.on("error", () => {}), send, call };
}

test("it is on loopback, and refuses other origins and hosts", async () => {
  const { url } = (await viewed()).viewer;
  const { host, port, origin, search } = new URL(url);
  expect(host).toBe(`127.0.0.1:${port}`);
  for (const headers of [{}, { origin }, { host: `localhost:${port}` }] as Record<string, string>[])
    expect(await statusOf(url, `/${search}`, headers)).toBe(200);
  const foreign: Record<string, string>[] = [
    { host: "elsewhere.example" },
    { host: `elsewhere.example:${port}`, origin: `http://elsewhere.example:${port}` },
    { host: `127.0.0.1.elsewhere.example:${port}` },
    { origin: "http://elsewhere.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
  ];
  for (const headers of foreign) {
    expect(await statusOf(url, `/${search}`, headers), JSON.stringify(headers)).toBe(403);
    await expect(connected(url, { headers })).rejects.toThrow("403");
  }
  expect(await (await connected(url, { origin })).call("featured")).toMatchObject({ id: 1, result: {} });
});

test("it serves the page's own files and no other", async () => {
  const { url } = (await viewed()).viewer;
  const page = await fetch(url);
  expect(page.headers.get("content-security-policy")).toMatch(/default-src 'self'.*frame-ancestors 'none'/);
  const own = [...(await page.text()).matchAll(/(?:src|href)="([^"]+)"/g)].map(([, path]) => path!);
  expect(own).toHaveLength(3);
  for (const path of own) expect(await statusOf(url, path), path).toBe(200);
  for (const path of [
    "/../server.js",
    "/%2e%2e/server.js",
    "/..%2f..%2f..%2fpackage.json",
    "/..\\server.js",
    "//",
    "/%",
  ])
    expect(await statusOf(url, path), path).toBe(404);
  expect(await statusOf(url, "/", {}, "POST")).toBe(405);
});

test("a wrong call is answered with its fault, and a caller that speaks nonsense is dropped", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found("village", tape("bandit"));
  const watch = viewer.watch(run);
  const { call } = await connected(viewer.url);
  const faultOf = async (method: string, params: unknown): Promise<string> => (await call(method, params)).error;
  expect(await faultOf("constructor", {})).toContain("no method");
  expect(await faultOf("frame", { run: run.id, tick: -1 })).toContain("tick");
  expect(await faultOf("frame", { run: "feed" })).toContain('there is no run "feed"');
  expect(await faultOf("start", { world: worldWith("") })).toContain("village");
  expect(await faultOf("step", { run: run.id })).toContain("the page may only look");
  await watch.advance(1);
  expect(await faultOf("walk", { run: run.id, to: [1, 1] })).toContain("replaying a tape");
  for (const nonsense of ["{", "null", "x".repeat(100_000)]) {
    const { socket } = await connected(viewer.url);
    socket.send(nonsense);
    await new Promise((resolve) => socket.on("close", resolve));
  }
  expect((await call("frame", { run: run.id })).result.tick).toBe(1);
});

test("a page that stops asking is sent nothing and costs the world no call", async () => {
  const { host, viewer } = await viewed();
  const [run, scenes] = [await host.found("village"), vi.spyOn(Onlooker.prototype, "scene")];
  onTestFinished(() => scenes.mockRestore());
  const [watch, { socket, call }, heard] = [viewer.watch(run), await connected(viewer.url), vi.fn()];
  await call("frame", { run: run.id });
  socket.on("message", heard);
  await watch.advance(2000, { hz: 0 });
  expect([heard.mock.calls.length, scenes.mock.calls.length]).toEqual([0, 1]);
  await eventually(async () => (await call("frame", { run: run.id })).result.tick).toBe(2000);
});

test("a page that asks and never reads is dropped, and the run goes on", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found("schelling", { params: { size: "large" } });
  const [watch, { socket, send }] = [viewer.watch(run), await connected(viewer.url)];
  socket.pause();
  await eventually(() => {
    for (let i = 0; i < 10; i++) send("frame", { run: run.id });
    return socket.readyState;
  }).toBeGreaterThan(WebSocket.OPEN);
  await watch.advance(3, { hz: 0 });
  expect(run.tick).toBe(3);
});

test("a great ground and crowd make a frame of bounded size, and a faulty glyph harms nothing", async () => {
  const { host, viewer } = await viewed();
  const world = scratch({
    "world.lua": `local it = require("world").new({ name = "plain", space = { type = "grid", width = 900, height = 700 } })
      it:field({ name = "slope", initial = function(_, x) return x == 0 and math.huge or x end })
      it:kind({ name = "ant", count = 31000 })
      return it`,
  });
  const faulty = worldWith('it:field({ name = "f", initial = 1, glyph = function() math.random() error("no") end })');
  const { call } = await connected(viewer.url);
  const { result } = await call("frame", { run: viewer.watch(await host.found(world)).run.id });
  expect(JSON.stringify(result).length).toBeLessThan(600_000);
  expect(result.picture.scene).toMatchObject({ bodies: { alive: 31000, counts: [30000] }, fields: [{ high: 896 }] });

  const { run } = viewer.watch(await host.found(faulty));
  const digest = await run.digest();
  expect((await call("frame", { run: run.id })).result.picture.scene.fields[0].shades).toHaveLength(100);
  expect(await run.digest()).toBe(digest);
});

test("a review shows each tick as it was, in any order, across answers, inputs and a reload", async () => {
  const world = worldWith(`it:verb({ name = "roam", run = function(me, w) w:move(me, math.random(-1, 1), 1) end })
    it:verb({ name = "pace", ticks = 3, run = function(me, w) w:move(me, 0, -2) end })
    it:kind({ name = "k", sight = 9, habit = function() return "roam" end })
    it:setup(function(w) for i = 1, 3 do w:spawn("k", { name = "K" .. i, persona = "Hums." }) end end)`);
  const host = await testHost(fakeOllama().options);
  const run = await host.found(world, { live: true, lockstep: true });
  const look = async (at: Onlooker) => [
    await at.scene(),
    await at.memories(),
    await at.proposals(),
    at.minds()!.inFlight,
  ];
  const seen: unknown[] = [];
  const review = await host.review(run.id);
  for (; run.tick <= 240; await run.advance(1)) {
    if (run.tick % 70 === 5) await run.propose("K1", [{ verb: "pace" }]);
    if (run.tick === 100) writeFileSync(world, readFileSync(world, "utf8").replace("0, -2", "3, -1"));
    if (run.tick === 100) await run.reload();
    seen.push(await look(run.onlooker));
    if (run.tick % 80 === 79) expect(await review.at(run.tick - 1, look)).toEqual(seen.at(-2));
  }
  await run.close();

  const isAsItWas = fc.asyncProperty(fc.nat(240), async (tick) => {
    expect(await review.at(tick, look)).toEqual(seen[tick]);
  });
  await fc.assert(isAsItWas, { seed: 1, numRuns: 15 });
  await review.survey();
  await fc.assert(isAsItWas, { seed: 2, numRuns: 25, examples: [[99], [100], [0]] });
  await expect(review.at(242, look)).rejects.toThrow("has ticks 0 to 241, and not 242");
});

for (const store of STORES) {
  store.test(`${store.name} gives the page a run's past, its samples, a step machine's rows and sweeps`, async () => {
    const [thought, minds] = [{ wake_ticks: 1, lockstep_ticks: 0 }, { agent: stepMachine() }];
    const host = await hostAt(await store.fresh(), { thought, minds });
    const run = await host.found("orchard", { lockstep: true });
    await run.cast("Ash", { mind: "agent" });
    await run.advance(20);
    const [scene, [first]] = [await run.onlooker.scene(), await run.ledger()];
    await run.cast("Ash", { mind: "habit" });
    await run.advance(480);
    await run.close();
    expect(await (await host.review(run.id)).at(20, (onlooker) => onlooker.scene())).toEqual(scene);
    expect((await host.samples(run.id, 200))["picked"]!.steps).toEqual([200, 400, 500]);
    const fork = await host.fork(run.id, { at: 20 });
    expect((await host.weighing(fork.id, first!))!.chosen).toBe(JSON.parse(first!.proposal)[0].verb);
    const anew = await host.fork(run.id, { at: 0, seed: 9, replayInputs: "casts" });
    expect([anew.seed, (await anew.body("Ash"))["mind"]]).toEqual([9, "agent"]);
    await expect(host.fork(run.id, { at: 1, seed: 9 })).rejects.toThrow("Fork at tick 0");
    for (let i = 0; i < 2; i++) await host.sweep("beacon", { seeds: [1], ticks: 5 });
    expect(await host.sweeps()).toMatchObject([{ world: "beacon", done: 1 }]);
  });
}

test("view opens on a stored run, ends cleanly, and says what is wrong with its words", async () => {
  const cwd = scratch();
  const { run } = JSON.parse((await moonvale(["run", "orchard", "--ticks", "40", "--json"], { cwd })).stdout);
  const { url, child, ended } = await viewCommand(["last"], cwd);
  expect((await (await connected(url)).call("featured")).result.run).toBe(run);
  const refusals = [
    [["--port", new URL(url).port], 1, "another program is using it. Name another, or 0 for any"],
    [["--port", "70000"], 2, "from 0 to 65535"],
    [["last", "--seed", "3", "--port", "0"], 2, "--seed is for a new run"],
    [["vilage", "--port", "0"], 2, 'Did you mean "village"?'],
  ] as const;
  for (const [words, code, text] of refusals)
    expect(await moonvale(["view", ...words], { cwd })).toMatchObject({ code, stderr: expect.stringContaining(text) });
  child.kill("SIGINT");
  expect(await ended).toBe(0);
});

test("view holds a world at its start until a page shows it", async () => {
  const { call } = await connected((await viewCommand(["orchard", "--hz", "0"])).url);
  const { run } = (await call("featured")).result;
  expect((await call("frame", { run })).result).toMatchObject({ tick: 0, live: { isSteered: true } });
  await eventually(async () => (await call("frame", { run })).result.tick).toBeGreaterThan(0);
});

test("closing the viewer closes the runs that the page started, and no other", async () => {
  const host = await testHost();
  const [viewer, mine] = [await openViewer(host, { port: 0 }), await host.found("orchard")];
  viewer.watch(mine);
  const { call } = await connected(viewer.url);
  for (let i = 0; i < 6; i++) await call("start", { world: "beacon" });
  const open = async (): Promise<number> => (await host.runs()).filter(({ status }) => status === "open").length;
  expect(await open()).toBeLessThanOrEqual(5);
  await viewer.close();
  expect([await open(), mine.isOver]).toEqual([1, false]);
});
