// What a frame costs a page's own thread in Chromium: one tick and all bodies, as frame.mjs measures it in Node. The model
// is a server on this machine, which streams each answer over two seconds. It goes by Chromium's own trace, so it counts
// every task on that thread: messages, the network's chunks, timers and garbage collection.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { build, preview } from "vite";
import { executablePath } from "../scripts/chromium.mjs";
import { median, percentile, report, scratchFolder, skip } from "./support.mjs";

if (!executablePath) {
  skip("a page's frames", "Chromium");
  process.exit();
}

const [WARM_FRAMES, FRAMES, ANSWER_MS] = [600, 3000, 2000];
const LOCAL = { host: "127.0.0.1", port: 0 };

const vectorOf = (text) =>
  Array.from({ length: 768 }, (_, i) => Math.fround(Math.sin(text.charCodeAt(i % text.length) * i)));
const line = (value) => `${JSON.stringify(value)}\n`;

let answers = 0;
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
  answers++;
});
await once(model.listen(LOCAL), "listening");

const root = scratchFolder();
const entry = fileURLToPath(new URL("../dist/browser/index.js", import.meta.url));
const script = `import { found } from ${JSON.stringify(entry)}; window.found = found;`;
writeFileSync(join(root, "index.html"), `<script type="module">${script}</script>`);
await build({ root, logLevel: "error", build: { minify: !process.env.PROFILE } });
const target = `http://127.0.0.1:${model.address().port}`;
const server = await preview({
  root,
  logLevel: "error",
  preview: { ...LOCAL, proxy: { "/api": target, "/v1": target } },
});
const [address] = server.resolvedUrls.local;
const browser = await chromium.launch({ executablePath });

async function open(page, servers) {
  const source = readFileSync(new URL("../examples/tavern/world.lua", import.meta.url), "utf8");
  await page.goto(address);
  await page.evaluate(
    async ([source, servers]) => {
      const named = { name: "slow" };
      const thinking = servers.length > 0 && {
        live: true,
        servers,
        models: { hero: named, small: named, embedding: named },
      };
      const run = await window.found({ "world.lua": source }, { params: { guests: 48 }, ...thinking });
      run.on("fault", ({ message }) => reportError(new Error(message)));
      window.play = async (frames, isIdle) => {
        for (let frame = 0; frame < frames; frame++) {
          await new Promise(requestAnimationFrame);
          console.timeStamp("frame");
          if (!isIdle) await run.advance(1).then(() => run.bodies());
        }
      };
    },
    [source, servers],
  );
}

/** The milliseconds of each frame for which the page's thread was on a processor. */
function framesOf({ traceEvents }) {
  const marks = traceEvents.filter(({ name }) => name === "TimeStamp").sort((a, b) => a.ts - b.ts);
  // A mark holds the thread's own clock, which stands still while it waits.
  return marks.slice(1).map(({ tts }, i) => (tts - marks[i].tts) / 1000);
}

async function measure(servers, isIdle = false) {
  const page = await browser.newPage();
  page.on("pageerror", (error) => Promise.reject(error));
  await open(page, servers);
  await page.evaluate(([frames, isIdle]) => window.play(frames, isIdle), [WARM_FRAMES, isIdle]);
  answers = 0;
  await browser.startTracing(undefined, { categories: ["devtools.timeline"] });
  await page.evaluate(([frames, isIdle]) => window.play(frames, isIdle), [FRAMES, isIdle]);
  const frames = framesOf(JSON.parse(await browser.stopTracing()));
  await page.close();
  if (servers.length > 0 && answers === 0) throw new Error("no character thought");
  return frames;
}

const idle = await measure([], true);
const rows = [
  { what: "An empty frame: median ms", figure: median(idle) },
  { what: "An empty frame: p99 ms", figure: percentile(idle, 0.99) },
];
for (const [what, servers] of Object.entries({ "No model": [], Ollama: [address], "OpenAI's protocol": ["/v1"] })) {
  const frames = await measure(servers);
  rows.push(
    { what: `${what}: median ms`, figure: median(frames) },
    { what: `${what}: p99 ms`, figure: percentile(frames, 0.99), atMost: 1 },
  );
}
report(rows);
await Promise.all([browser.close(), server.close()]);
model.closeAllConnections();
model.close();
