// The viewer in Chromium: frame times with 1,000 bodies and on a graph, scrubbing an hour, and what a page costs a run.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { WebSocket } from "ws";
import { createHost, sqlite } from "../dist/index.js";
import { openViewer } from "../dist/viewer/index.js";
import { executablePath } from "../scripts/chromium.mjs";
import { median, percentile, report, scratchFolder, secondsOf, skip } from "./support.mjs";

const [FRAMES, SEEKS, HOUR_TICKS] = [150, 12, 36_000];
const SURVEY_MS = 2500;
const SWARM = `local it = require("world").new({ name = "swarm", space = { type = "grid", width = 80, height = 50 } })
  it:kind({ name = "ant", count = 1000, tick = function(me, w) w:wander(me) end })
  return it`;
const WEB = `local it = require("world").new({ name = "web", space = { type = "graph" } })
  it:kind({ name = "node", count = 2000 })
  it:kind({ name = "walker", tick = function(me, w) w:wander(me) end })
  it:setup(function(w)
    local nodes = w:bodies("node")
    w:connect(nodes, { type = "small_world", degree = 6, rewire = 0.1 })
    for i = 1, 200 do w:spawn("walker", nil, nodes[10 * i]) end
  end)
  return it`;

/** In the page: the time from each frame to the next, and how much of it the page's own drawing took. */
async function timeFrames(count) {
  const [request, gapsMs, drawingMs] = [requestAnimationFrame, [], []];
  let spentMs = 0;
  window.requestAnimationFrame = (draw) =>
    request((nowMs) => {
      const startedMs = performance.now();
      draw(nowMs);
      spentMs += performance.now() - startedMs;
    });
  for (let lastMs = await new Promise(request); gapsMs.length < count; spentMs = 0) {
    const nowMs = await new Promise(request);
    gapsMs.push(nowMs - lastMs);
    drawingMs.push(spentMs);
    lastMs = nowMs;
  }
  return { gapsMs, drawingMs };
}

/** In the page: the time from moving the slider to the frame that shows that tick. */
async function timeSeeks(ticks) {
  const [slider, timesMs] = [document.querySelector("input[type=range]"), []];
  for (const tick of ticks) {
    const startedMs = performance.now();
    slider.value = tick;
    slider.dispatchEvent(new Event("input"));
    while (document.querySelector(".viewport").dataset.tick !== String(tick)) await new Promise(requestAnimationFrame);
    timesMs.push(performance.now() - startedMs);
  }
  return timesMs;
}

async function crowd(run, name, viewer, open) {
  void viewer.watch(run).play();
  const page = await open(run);
  await page.evaluate(timeFrames, FRAMES / 4);
  const { gapsMs, drawingMs } = await page.evaluate(timeFrames, FRAMES);
  await Promise.all([page.close(), run.close()]);
  return [
    { what: `${name}: median frame, ms`, figure: median(gapsMs), atMost: 17 },
    { what: `${name}: 95th percentile frame, ms`, figure: percentile(gapsMs, 0.95) },
    { what: `${name}: 95th percentile of drawing, ms`, figure: percentile(drawingMs, 0.95) },
  ];
}

async function hour(host, open) {
  const from = fileURLToPath(new URL("../exemplars/hour.tape", import.meta.url));
  const run = await host.found("village", { from, replayInputs: true });
  await run.advance(run.tape.lastTick);
  await run.close();
  // Steps of the golden ratio leap back and forth over the whole run.
  const ticks = (first) =>
    Array.from({ length: SEEKS }, (_, i) => Math.floor((((first + i) * 0.618034) % 1) * HOUR_TICKS));
  const page = await open(run);
  const early = await page.evaluate(timeSeeks, ticks(1));
  await page.waitForTimeout(SURVEY_MS);
  const later = await page.evaluate(timeSeeks, ticks(1 + SEEKS));
  await page.close();
  return Object.entries({ "as it opens": early, "once surveyed": later }).flatMap(([when, timesMs]) => [
    { what: `scrubbing an hour ${when}: median, ms`, figure: median(timesMs), atMost: 300 },
    { what: `scrubbing an hour ${when}: slowest, ms`, figure: Math.max(...timesMs), atMost: 300 },
  ]);
}

async function cost(host, viewer, open) {
  const run = await host.found("village");
  viewer.watch(run);
  const pace = async () => 10_000 / (await secondsOf(() => run.advance(10_000)));
  await pace();
  const baseline = ["no page", await pace()];
  const socket = new WebSocket(viewer.url.replace("http", "ws"));
  const ask = () => socket.send(JSON.stringify({ id: 1, method: "frame", params: { run: run.id } }));
  socket.on("open", ask).on("message", () => setTimeout(ask, 16));
  const asked = await pace();
  socket.on("error", () => {}).terminate();
  const page = await open(run);
  const watched = await pace();
  const debugging = await page.context().newCDPSession(page);
  await debugging.send("Debugger.enable");
  await debugging.send("Debugger.pause");
  return [
    { what: "village flat out, asked for 60 frames a second, ticks/s", figure: asked, baseline },
    { what: "village flat out, with Chromium drawing it, ticks/s", figure: watched, baseline },
    { what: "village flat out, with a page that has hung, ticks/s", figure: await pace(), baseline },
  ];
}

if (executablePath) {
  const folder = scratchFolder();
  writeFileSync(join(folder, "world.lua"), SWARM);
  writeFileSync(join(folder, "web.lua"), WEB);
  const host = await createHost({ db: sqlite(join(folder, "runs.db")) });
  const [viewer, browser] = [await openViewer(host, { port: 0 }), await chromium.launch({ executablePath })];
  const open = async (run) => {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(`${viewer.url}#run=${run.id}`);
    await page.locator(".viewport[data-tick]").waitFor();
    return page;
  };
  try {
    report([
      ...(await crowd(
        await host.found("village", { params: { people: 1000, settle: 500 } }),
        "1,000 villagers",
        viewer,
        open,
      )),
      ...(await crowd(await host.found(folder), "1,000 bodies, all moving", viewer, open)),
      ...(await crowd(await host.found(join(folder, "web.lua")), "a graph of 2,000 nodes", viewer, open)),
      ...(await hour(host, open)),
      ...(await cost(host, viewer, open)),
    ]);
  } finally {
    await browser.close();
    await viewer.close();
    await host.close();
  }
} else skip("the viewer", "Chromium");
