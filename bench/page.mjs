// What a frame costs a page's own thread in Chromium: one tick and all bodies, as frame.mjs measures it in Node. The model
// is a server on this machine, which streams each answer over two seconds. It goes by Chromium's own trace, so it counts
// every task on that thread: messages, the network's chunks, timers and garbage collection.
// A timer sets the pace, since an animation frame would add the cost of Chromium's own drawing.
// It is measured with `found` called in the page, and then in a worker of the game's own, as examples/browser does.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { build, preview } from "vite";
import { troublesOf } from "../dist/index.js";
import { executablePath } from "../scripts/chromium.mjs";
import { median, percentile, report, scratchFolder, skip } from "./support.mjs";

if (!executablePath) {
  skip("a page's frames", "Chromium");
  process.exit();
}

const [WARM_FRAMES, FRAMES, ANSWER_MS] = [300, 2000, 2000];
const LOCAL = { host: "127.0.0.1", port: 0 };

const vectorOf = (text) =>
  Array.from({ length: 768 }, (_, i) => Math.fround(Math.sin(text.charCodeAt(i % text.length) * i)));
const line = (value) => `${JSON.stringify(value)}\n`;

const model = createServer(async (request, response) => {
  const isOllama = request.url.startsWith("/api");
  if (request.method === "GET") return response.end(line({ models: [{ name: "slow" }] }));
  const { input, format, response_format } = await json(request);
  if (input) {
    const vectors = input.map(vectorOf);
    return response.end(
      line(isOllama ? { embeddings: vectors } : { data: vectors.map((embedding) => ({ embedding })) }),
    );
  }
  const { properties } = format ?? response_format.json_schema.schema;
  const text = properties.say ? '{"say":"Aye, and it will be wetter by morning."}' : '{"steps":[{"verb":"drink"}]}';
  const chunk = (content, done) =>
    isOllama
      ? line({ message: { content }, done, done_reason: done ? "stop" : undefined })
      : `data: ${line({ choices: [{ delta: { content }, finish_reason: done ? "stop" : null }] })}\n`;
  const tokens = text.match(/.{1,3}/g);
  for (const token of tokens) response.write(chunk(await sleep(ANSWER_MS / tokens.length, token), false));
  response.end(chunk("", true));
});
await once(model.listen(LOCAL), "listening");

const root = scratchFolder();
const pathOf = (name) => JSON.stringify(fileURLToPath(import.meta.resolve(name)));
const FILES = {
  "tavern.js": `
    import { found } from ${pathOf("moonvale/browser")};
    const source = ${JSON.stringify(readFileSync(new URL("../examples/tavern/world.lua", import.meta.url), "utf8"))};
    const named = { name: "slow" };
    let run;
    export async function open(server, hear) {
      const thinking = server && { live: true, servers: [server], models: { hero: named, small: named, embedding: named } };
      run = await found({ "world.lua": source }, { params: { guests: 48 }, ...thinking });
      run.on("line", ({ words }) => hear(words));
    }
    export const frame = () => run.advance(1).then(() => run.bodies());
    export const summary = () => run.summary();`,
  "worker.js": `
    import { expose } from ${pathOf("comlink/dist/esm/comlink.mjs")};
    import { frame, open, summary } from "./tavern.js";
    expose({ frame, open, summary });`,
  "index.html": `<script type="module">
    import { proxy, wrap } from ${pathOf("comlink/dist/esm/comlink.mjs")};
    import * as inPage from "./tavern.js";
    window.start = async ({ server, isApart, isIdle }) => {
      const tavern = isApart ? wrap(new Worker(new URL("./worker.js", import.meta.url), { type: "module" })) : inPage;
      await tavern.open(server, proxy(() => {}));
      window.play = async (frames) => {
        for (let frame = 0, dueMs = performance.now(); frame < frames; frame++, dueMs += 1000 / 60) {
          await new Promise((resolve) => setTimeout(resolve, dueMs - performance.now()));
          performance.mark("frame");
          if (!isIdle) await tavern.frame();
        }
        return tavern.summary();
      };
    };</script>`,
};
for (const [name, text] of Object.entries(FILES)) writeFileSync(join(root, name), text);
await build({ root, logLevel: "error", worker: { format: "es" } });
const target = `http://127.0.0.1:${model.address().port}`;
const server = await preview({
  root,
  logLevel: "error",
  preview: { ...LOCAL, proxy: { "/api": target, "/v1": target } },
});
const [address] = server.resolvedUrls.local;
const browser = await chromium.launch({ executablePath });

/** The milliseconds of each frame for which the page's thread was on a processor. */
function framesOf({ traceEvents }) {
  const marks = traceEvents.filter(({ name }) => name === "frame").sort((a, b) => a.ts - b.ts);
  // A mark holds the thread's own clock, which stands still while it waits.
  return marks.slice(1).map(({ tts }, i) => (tts - marks[i].tts) / 1000);
}

async function measure(setting) {
  const page = await browser.newPage();
  const play = (frames) => page.evaluate((count) => window.play(count), frames);
  await page.goto(address);
  await page.evaluate((given) => window.start(given), setting);
  await play(WARM_FRAMES);
  await browser.startTracing(undefined, { categories: ["blink.user_timing"] });
  const summary = await play(FRAMES);
  const frames = framesOf(JSON.parse(await browser.stopTracing()));
  await page.close();
  if (setting.server && (summary.verdicts.accepted === 0 || troublesOf(summary).faults > 0))
    throw new Error(`the characters did not think: ${JSON.stringify(summary)}`);
  return frames;
}

const SETTINGS = {
  "An empty frame": { isIdle: true },
  "In the page, no model": {},
  "In the page, Ollama": { server: address },
  "In the page, OpenAI's protocol": { server: "/v1" },
  "In a worker, Ollama": { server: address, isApart: true },
  "In a worker, OpenAI's protocol": { server: "/v1", isApart: true },
};
const rows = [];
for (const [what, setting] of Object.entries(SETTINGS)) {
  const frames = await measure(setting);
  rows.push(
    { what: `${what}: median ms`, figure: median(frames) },
    { what: `${what}: p99 ms`, figure: percentile(frames, 0.99), atMost: setting.server && 1 },
  );
}
report(rows);
await Promise.all([browser.close(), server.close()]);
model.closeAllConnections();
model.close();
