// The browser entry, installed as a user would have it, served by Vite with no special headers, in Chromium.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { type Browser, chromium, type Page } from "playwright-core";
import { build, createServer, preview, type PreviewServer } from "vite";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { executablePath } from "../scripts/chromium.mjs";
import type * as Entry from "../src/browser/index.js";
import { bundledWorlds } from "../src/files/worlds.js";
import { Console } from "../src/index.js";
import { runtimeNamed } from "../src/runtime/runtimes.js";
import { chatReply, fakeOllama, instanceOf, MODELS, seeded } from "../src/testing/index.js";
import { LOCAL, strictLogger } from "./support/game.js";
import { standIn } from "./support/hosted-services.js";
import { needs } from "./support/needs.js";
import { freshTape, plainReplay, plainSave } from "./support/plain-lua.js";
import { ROOT, scratch, testHost } from "./support/scratch.js";
import { exported, hasTiled, INN, INN_WORLD } from "./support/tiled.js";

/** What the page puts on `window`. */
declare const moonvale: typeof Entry;

const test = needs("Chromium", executablePath !== undefined);

let [root, browser, server] = [] as unknown as [string, Browser, PreviewServer];

beforeAll(async () => {
  if (!executablePath) return;
  root = mkdtempSync(join(tmpdir(), "moonvale-page-"));
  const installed = join(root, "node_modules", "moonvale");
  for (const part of ["package.json", "dist"]) {
    cpSync(join(ROOT, part), join(installed, part), { recursive: true });
  }
  for (const name of Object.keys(JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).dependencies)) {
    const target = join(root, "node_modules", name);
    mkdirSync(dirname(target), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), target, "junction");
  }
  const script = `import * as moonvale from "moonvale/browser"; window.moonvale = moonvale;`;
  writeFileSync(join(root, "index.html"), `<link rel="icon" href="data:,"><script type="module">${script}</script>`);

  await build({ root, logLevel: "error" });
  server = await preview({ root, logLevel: "error", preview: LOCAL });
  browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
});

afterAll(async () => {
  if (!executablePath) return;
  await Promise.all([browser?.close(), server?.close()]);
  rmSync(root, { recursive: true });
});

interface Origins {
  base?: string | undefined;
  modelServer?: string;
}

/** The page may call its own origin and `modelServer`, and nothing else. */
async function open({ base = server.resolvedUrls!.local[0]!, modelServer = base }: Origins = {}): Promise<Page> {
  const page = await browser.newPage();
  const strays: string[] = [];
  page.on("pageerror", (error) => strays.push(error.message));
  const isStray = (url: string): boolean => !url.startsWith(base) && !url.startsWith(`${modelServer}/`);
  // Playwright answers preflights itself while it routes, which would hide a failure of CORS.
  if (modelServer !== base) page.on("request", (request) => isStray(request.url()) && strays.push(request.url()));
  else
    await page.context().route(
      (url) => isStray(url.href),
      (route) => (strays.push(route.request().url()), route.abort()),
    );
  onTestFinished(async () => {
    await page.close();
    expect(strays).toEqual([]);
  });
  await page.goto(base);
  return page;
}

/** Runs the first example of docs/browser.md. */
async function expectManualToRun(page: Page): Promise<void> {
  const manual = readFileSync(join(ROOT, "docs", "browser.md"), "utf8");
  const [, source] = /^```lua world\n([^]*?)^```$/m.exec(manual)!;
  const code = /^```js\n([^]*?)^```$/m.exec(manual)![1]!.replace(/^import .*/gm, "");
  const logged = page.waitForEvent("console", (line) => line.type() === "log");
  await page.evaluate(`(async ({ found }, source) => { ${code} })(moonvale, ${JSON.stringify(source)})`);
  expect((await logged).text()).toMatch(/^Bram has walked [1-9]/);
  expect(await page.evaluate("crossOriginIsolated")).toBe(false);
}

test("the manual's example runs, with a mind that the page supplies", async () => expectManualToRun(await open()));

const RELEASED = { exclude: ["moonvale"], include: ["wasmoon", "fastest-levenshtein", "zod"] };
for (const [settings, optimizeDeps] of Object.entries({
  "no settings": {},
  "the settings that 0.2.0 needed": RELEASED,
}))
  test(`it runs under Vite's development server too, with ${settings}`, async () => {
    const dev = await createServer({ root, customLogger: strictLogger(), optimizeDeps, server: LOCAL });
    onTestFinished(() => dev.close());
    await dev.listen();
    await expectManualToRun(await open({ base: dev.resolvedUrls!.local[0] }));
  });

test("a tape's prompts are compared in the page, whose Lua has the same fingerprint as Node's", async () => {
  const tape = readFileSync(await freshTape(), "utf8").replace(/"prompt":"/, "$&Altered. ");
  const replaying = (await open()).evaluate(async (tape) => {
    const run = await moonvale.found("village", { tape, replayInputs: true });
    await run.advance(run.tape!.lastTick);
  }, tape);
  await expect(replaying).rejects.toThrow(/the prompt differs from the tape's[^]*Altered/);
});

test("a pack of Lua that cannot be fetched is named", async () => {
  const page = await open();
  await page.context().route(/graphs-.*\.txt/, (route) => route.fulfill({ body: "<!doctype html>" }));
  const source = 'return require("world").new({ name = "net", space = { type = "graph", nodes = { "a" } } })';
  const founding = page.evaluate((world) => moonvale.found(world).then(String, String), { "world.lua": source });
  expect(await founding).toMatch(/graphs-.*\.txt could not be fetched/);
});

test("every bundled world gives Node's digest and rows", async () => {
  const [page, host] = [await open(), await testHost()];
  for (const world of bundledWorlds()) {
    const inNode = await host.found(world, { seed: 5 });
    await inNode.advance(100);
    const inPage = await page.evaluate(async (name) => {
      const run = await moonvale.found(name, { seed: 5 });
      await run.advance(100);
      return [await run.digest(), await run.memories(), await run.close()];
    }, world);
    expect(inPage, world).toEqual([await inNode.digest(), await inNode.memories(), undefined]);
  }
});

const withTiled = needs("Chromium and Tiled", executablePath !== undefined && hasTiled);
withTiled("a Tiled map with packed layers gives Node's digest", async () => {
  const page = await open();
  const host = await testHost();
  for (const format of ["gzip", "zstd"] as const) {
    const files = { ...(await exported(INN, format)), "world.lua": INN_WORLD };
    const inNode = await host.found(scratch(files));
    await inNode.advance(30);
    const inPage = await page.evaluate(async (world) => {
      const run = await moonvale.found(world);
      await run.advance(30);
      return run.digest();
    }, files);
    expect(inPage).toBe(await inNode.digest());
  }
});

test("the bandit tape replays as in Node, and a save made in the page loads there", async () => {
  const [page, host, from] = [await open(), await testHost(), join(ROOT, "exemplars", "bandit.tape")];
  const inNode = await host.found("village", { from, replayInputs: true });
  await inNode.advance(300);
  const [digest, ledger, save] = await page.evaluate(
    async (tape) => {
      const run = await moonvale.found("village", { tape, replayInputs: true });
      await run.advance(300);
      return [await run.digest(), await run.ledger(), [...(await run.save())]] as const;
    },
    readFileSync(from, "utf8"),
  );
  expect(ledger.some((row) => row.name === "Rusk" && row.kind === "line")).toBe(true);
  expect([digest, ledger]).toEqual([await inNode.digest(), await inNode.ledger()]);
  expect(await (await host.load(Uint8Array.from(save), { world: "village" })).digest()).toBe(digest);
});

const withLuaJit = needs("Chromium and luajit", executablePath !== undefined && !runtimeNamed("luajit").whyMissing?.());
withLuaJit("a save goes from Node to the page, to bare LuaJIT, and back to the page", async () => {
  const [page, run] = [await open("bare.html"), await (await testHost()).found("orchard")];
  const playOn = (bytes: Uint8Array) =>
    page.evaluate(
      async (save) => {
        const loaded = await moonvale.found("orchard", { save: Uint8Array.from(save) });
        await loaded.advance(20);
        return { digest: await loaded.digest(), rows: await loaded.memories(), save: [...(await loaded.save())] };
      },
      [...bytes],
    );
  await run.advance(20);
  const first = await playOn(await run.save());
  const last = await playOn(
    (await plainSave("luajit", "mind", "worlds/orchard", Uint8Array.from(first.save), 20)).save,
  );
  await run.advance(60);
  expect([last.digest, last.rows]).toEqual([await run.digest(), await run.memories()]);
});

withLuaJit("a shipped tape and a fresh one each give one digest in Node, in the page and on bare LuaJIT", async () => {
  const page = await open();
  const host = await testHost();
  for (const from of [join(ROOT, "exemplars", "rumour.tape"), await freshTape()]) {
    const inNode = await host.found("village", { from, replayInputs: true });
    await inNode.advance(inNode.tape!.lastTick);
    const inPage = await page.evaluate(
      async (tape) => {
        const run = await moonvale.found("village", { tape, replayInputs: true });
        await run.advance(run.tape!.lastTick);
        return run.digest();
      },
      readFileSync(from, "utf8"),
    );
    const { digests } = await plainReplay("luajit", "worlds/village", from);
    expect([inPage, digests[0]]).toEqual([await inNode.digest(), await inNode.digest()]);
  }
});

test("errors and limits are as clear as in Node, and the page lives on", async () => {
  const page = await open();
  const failure = (world: Entry.World, options: Entry.FoundOptions = {}): Promise<string> =>
    page.evaluate(([a, b]) => moonvale.found(a, b).then(String, String), [world, options] as const);
  const growing = 'local s = "x" while true do s = s .. s end';
  expect(await failure({ "world.lua": "while true do end" }, { limits: { timeMs: 300 } })).toContain("time limit");
  expect(await failure({ "world.lua": growing }, { limits: { memoryBytes: 2 ** 26 } })).toContain("limit of 64 MB");
  expect(await failure({ "world.lua": 'require("a")', "a.lua": "\nio.open()" })).toContain("LuaError: a.lua:2:");
  expect(await failure("orchid")).toContain('Did you mean "orchard"?');
  expect(await failure("orchard", { lockstep: true })).toContain('"lockstep" does nothing without "live", or a mind');
});

const GREETING = "Good day to you, stranger.";

/** An Ollama on another origin, whose answer depends on the prompt alone. It ends a line only once `heard` settles. */
async function modelServer({ allowsPages = true, heard = Promise.resolve() } = {}) {
  const fake = fakeOllama(({ path, messages, format }) => {
    if (path !== "/api/chat") return undefined;
    const seed = createHash("sha256").update(JSON.stringify(messages)).digest().readUInt32LE();
    return chatReply(format.properties?.["say"] ? { say: GREETING } : instanceOf(format, seeded(seed)));
  });
  const http = createHttpServer(async (request, response) => {
    if (allowsPages)
      response.setHeader("access-control-allow-origin", "*").setHeader("access-control-allow-headers", "*");
    if (request.method === "OPTIONS" || !allowsPages) return void response.end();
    const reply = await fake.fetch(`http://127.0.0.1${request.url}`, { body: await text(request) });
    const [first = "", ...rest] = (await reply.text()).split("\n");
    response.write(`${first}\n`);
    if (first.includes("Good day")) await heard;
    response.end(rest.join("\n"));
  });
  await once(http.listen(LOCAL), "listening");
  onTestFinished(() => (http.closeAllConnections(), void http.close()));
  return { url: `http://127.0.0.1:${(http.address() as AddressInfo).port}`, calls: fake.calls };
}

test("a villager talks through a model server as in Node, with his line streamed and his rows embedded", async () => {
  let hear = (): void => {};
  const { url, calls } = await modelServer({ heard: new Promise((resolve) => (hear = resolve)) });
  const page = await open({ modelServer: url });
  await page.exposeFunction("hear", hear);
  const script = "go 10 2\nsay Rusk Have you any food?\nwait 40";

  const inPage = await page.evaluate(
    async ([address, models, lines]) => {
      const servers = [moonvale.ollama(address)];
      const run = await moonvale.found("village", { live: true, lockstep: true, servers, models });
      const drafts: string[] = [];
      run.on("line", ({ words }) => {
        drafts.push(words);
        (globalThis as unknown as { hear(): void }).hear();
      });
      await (await moonvale.Console.open(run, { write() {}, patient: true })).play(lines, "script");
      const state = [await run.digest(), await run.ledger(), await run.memories()];
      return { drafts, state, recalled: await run.recall("Rusk", "Have you any food?") };
    },
    [url, MODELS, script] as const,
  );
  expect(inPage.drafts.slice(0, 2)).toEqual(["Good day t", GREETING]);
  expect(calls.flatMap(({ input }) => input ?? [])).toContainEqual(expect.stringContaining("Have you any food?"));
  const nearest = inPage.recalled.toSorted((a, b) => b.relevance - a.relevance)[0]!;
  expect(nearest.relevance).toBeGreaterThan(0);
  expect(nearest.row.text).toContain("Have you any food?");

  const host = await testHost({ servers: [url], models: MODELS });
  const inNode = await host.found("village", { live: true, lockstep: true });
  await (await Console.open(inNode, { write() {}, patient: true })).play(script, "script");
  expect(inPage.state).toEqual([await inNode.digest(), await inNode.ledger(), await inNode.memories()]);
  // Scores are left out, since JavaScript engines differ in the last bit of a power.
  const recalled = await inNode.recall("Rusk", "Have you any food?");
  expect(inPage.recalled.map(({ row }) => row)).toEqual(recalled.map(({ row }) => row));
});

test("a page asks a hosted service, with a key that it is given", async () => {
  const stand = standIn("anthropic");
  const page = await open();
  await page.exposeFunction("send", async (url: string, init: RequestInit) => (await stand.fetch(url, init)).text());
  const summary = await page.evaluate(async (key) => {
    const { send } = globalThis as unknown as { send(this: void, url: unknown, init: object): Promise<string> };
    const fetch: typeof globalThis.fetch = async (url, init) =>
      new Response(await send(url, { body: init?.body, headers: Object.fromEntries(new Headers(init?.headers)) }));
    const run = await moonvale.found("fishery", {
      live: true,
      servers: [moonvale.service("anthropic", { key, fetch })],
    });
    await run.advance(1);
    return run.summary();
  }, stand.key);
  expect([summary.verdicts.accepted, summary.defaults, stand.refusals]).toEqual([5, 0, []]);
});

test("a page has no default server, and is told of one that refuses its origin", async () => {
  const { url } = await modelServer({ allowsPages: false });
  const page = await open({ modelServer: url });
  const failure = (options: Entry.FoundOptions): Promise<string> =>
    page.evaluate((given) => moonvale.found("village", given).then(String, String), options);
  expect(await failure({ live: true })).toContain('"live" needs "servers"');
  expect(await failure({ live: true, servers: [""] })).toContain("servers[0]");
  await expect(page.evaluate("moonvale.ollama()")).rejects.toThrow("A page has no default");
  expect(await failure({ servers: [url] })).toContain('"servers" does nothing without "live"');
  expect(await failure({ live: true, servers: [url], models: MODELS })).toContain("origin in OLLAMA_ORIGINS");
  expect(await failure({ live: true, servers: [`${url}/v1`] })).toContain("allow this page's origin (CORS)");
});
