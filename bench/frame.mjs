// What a frame costs a game's own thread: one tick and all bodies, with 50 characters at 60 ticks a second
// and a model that takes two seconds to answer. Time spent waiting for the Lua worker is the game's to use.
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createHost } from "../dist/index.js";
import { percentile, report } from "./support.mjs";

const [FRAME_MS, WARM_FRAMES, FRAMES] = [1000 / 60, 300, 1800];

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
const named = { name: "slow" };
const host = await createHost({ servers: [slowModel], models: { hero: named, small: named, embedding: named } });
const run = await host.found(fileURLToPath(new URL("../examples/tavern", import.meta.url)), {
  live: true,
  params: { guests: 48 },
});

let isThinking = false;
for (const event of ["ask", "verdict"]) run.on(event, () => (isThinking = true));

const [busyMs, thinkingMs, waitedMs] = [[], [], []];
for (let frame = 0, dueMs = performance.now(); frame < WARM_FRAMES + FRAMES; frame++, dueMs += FRAME_MS) {
  await sleep(Math.max(0, dueMs - performance.now()));
  const [before, startedMs] = [performance.eventLoopUtilization(), performance.now()];
  isThinking = false;
  await run.advance(1);
  await run.bodies();
  if (frame < WARM_FRAMES) continue;
  busyMs.push(performance.eventLoopUtilization(before).active);
  if (isThinking) thinkingMs.push(busyMs.at(-1));
  waitedMs.push(performance.now() - startedMs);
}
const { alive } = await run.summary();
await host.close();

report([
  { what: `the game's thread, ${alive} characters, median ms`, figure: percentile(busyMs, 0.5) },
  { what: "the game's thread, 99th percentile ms", figure: percentile(busyMs, 0.99), atMost: 1 },
  { what: "the game's thread when an answer lands, median ms", figure: percentile(thinkingMs, 0.5) },
  { what: "until the bodies arrive, median ms", figure: percentile(waitedMs, 0.5) },
  { what: "until the bodies arrive, 99th percentile ms", figure: percentile(waitedMs, 0.99) },
]);
