// What a frame costs a game's own thread: one tick and all bodies, with 50 characters at 60 ticks a second and a
// model that takes two seconds to answer. Time spent waiting for another thread is the game's to use.
// It is measured with the host on the game's thread, and then with the host in a worker of the game's own.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { createHost } from "../dist/index.js";
import { median, percentile, report } from "./support.mjs";

const [FRAME_MS, WARM_FRAMES, FRAMES] = [1000 / 60, 300, 1000];

const slowModel = {
  label: "a slow model",
  models: async () => [{ name: "slow" }],
  embed: async (_, texts) => ({
    vectors: texts.map((text) => Array.from({ length: 768 }, (_, i) => text.charCodeAt(i % text.length))),
  }),
  chat: ({ schema }) =>
    sleep(2000, {
      text: schema.properties.say ? '{"say":"Aye."}' : '{"steps":[{"verb":"drink"}]}',
      cut: false,
      tokensIn: 200,
      tokensOut: 10,
    }),
};

async function openTavern() {
  const named = { name: "slow" };
  const host = await createHost({ servers: [slowModel], models: { hero: named, small: named, embedding: named } });
  const tavern = fileURLToPath(new URL("../examples/tavern", import.meta.url));
  const run = await host.found(tavern, { live: true, params: { guests: 48 } });
  return { frame: () => run.advance(1).then(() => run.bodies()), close: () => host.close() };
}

async function openTavernApart() {
  const worker = new Worker(new URL(import.meta.url));
  await once(worker, "message");
  const frame = () => (worker.postMessage("frame"), once(worker, "message"));
  return { frame, close: () => worker.terminate() };
}

async function rowsOf(where, { frame, close }) {
  const [busyMs, waitedMs] = [[], []];
  for (let count = 0, dueMs = performance.now(); count < WARM_FRAMES + FRAMES; count++, dueMs += FRAME_MS) {
    await sleep(Math.max(0, dueMs - performance.now()));
    const [before, startedMs] = [performance.eventLoopUtilization(), performance.now()];
    await frame();
    if (count < WARM_FRAMES) continue;
    busyMs.push(performance.eventLoopUtilization(before).active);
    waitedMs.push(performance.now() - startedMs);
  }
  await close();
  return [
    { what: `${where}: the game's thread, median ms`, figure: median(busyMs) },
    { what: `${where}: the game's thread, p99 ms`, figure: percentile(busyMs, 0.99), atMost: 1 },
    { what: `${where}: until the bodies arrive, p99 ms`, figure: percentile(waitedMs, 0.99) },
  ];
}

if (isMainThread) {
  report(await rowsOf("host in the game", await openTavern()));
  report(await rowsOf("host in a worker", await openTavernApart()));
} else {
  const { frame } = await openTavern();
  parentPort.on("message", () => void frame().then((bodies) => parentPort.postMessage(bodies)));
  parentPort.postMessage("ready");
}
