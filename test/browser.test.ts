// The browser entry, installed as a user would have it, served by Vite with no special headers, in Chromium.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { build, createServer, preview, type PreviewServer } from "vite";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { executablePath } from "../scripts/chromium.mjs";
import type * as Entry from "../src/browser/index.js";
import { bundledWorlds } from "../src/files/worlds.js";
import { needs } from "./support/needs.js";
import { ROOT, testHost } from "./support/scratch.js";

/** What the page puts on `window`. */
declare const moonvale: typeof Entry;

const test = needs("Chromium", executablePath !== undefined);
const LOCAL = { host: "127.0.0.1", port: 0 };

let [root, browser, server] = [] as unknown as [string, Browser, PreviewServer];

beforeAll(async () => {
  if (!executablePath) return;
  root = mkdtempSync(join(tmpdir(), "moonvale-page-"));
  const installed = join(root, "node_modules", "moonvale");
  for (const part of ["package.json", "dist", "core", "worlds", "configs"]) {
    cpSync(join(ROOT, part), join(installed, part), { recursive: true });
  }
  for (const name of ["wasmoon", "zod", "fastest-levenshtein", "diff"]) {
    cpSync(join(ROOT, "node_modules", name), join(root, "node_modules", name), { recursive: true, dereference: true });
  }
  cpSync(join(ROOT, "examples", "browser"), root, { recursive: true });
  const script = `import * as moonvale from "moonvale/browser"; window.moonvale = moonvale;`;
  writeFileSync(join(root, "bare.html"), `<link rel="icon" href="data:,"><script type="module">${script}</script>`);

  const input = ["index.html", "bare.html"].map((page) => join(root, page));
  await build({ root, logLevel: "error", build: { rolldownOptions: { input } } });
  server = await preview({ root, logLevel: "error", preview: LOCAL });
  browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
});

afterAll(async () => {
  if (!executablePath) return;
  await Promise.all([browser?.close(), server?.close()]);
  rmSync(root, { recursive: true });
});

async function open(path: string, base = server.resolvedUrls!.local[0]!): Promise<Page> {
  const page = await browser.newPage();
  const strays: string[] = [];
  page.on("pageerror", (error) => strays.push(error.message));
  await page.context().route(
    (url) => !url.href.startsWith(base),
    (route) => (strays.push(route.request().url()), route.abort()),
  );
  onTestFinished(async () => {
    await page.close();
    expect(strays).toEqual([]);
  });
  await page.goto(base + path);
  return page;
}

async function expectExampleToRun(page: Page): Promise<void> {
  await page.getByText(/Wren took 1 apple/).waitFor({ timeout: 60_000 });
  expect(await page.evaluate("crossOriginIsolated")).toBe(false);
}

test("the example runs with a mind that the page supplies", async () => expectExampleToRun(await open("")));

test("it runs under Vite's development server too", async () => {
  const dev = await createServer({ root, logLevel: "error", server: { ...LOCAL, hmr: false } });
  onTestFinished(() => dev.close());
  await dev.listen();
  await expectExampleToRun(await open("", dev.resolvedUrls!.local[0]));
});

test("every bundled world gives Node's digest and rows", async () => {
  const [page, host] = [await open("bare.html"), await testHost()];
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

test("the bandit tape replays as in Node, and a save made in the page loads there", async () => {
  const [page, host, from] = [await open("bare.html"), await testHost(), join(ROOT, "exemplars", "bandit.tape")];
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

test("errors and limits are as clear as in Node, and the page lives on", async () => {
  const page = await open("bare.html");
  const failure = (world: Entry.World, options: Entry.FoundOptions = {}): Promise<string> =>
    page.evaluate(([a, b]) => moonvale.found(a, b).then(String, String), [world, options] as const);
  const growing = 'local s = "x" while true do s = s .. s end';
  expect(await failure({ "world.lua": "while true do end" }, { limits: { timeMs: 300 } })).toContain("time limit");
  expect(await failure({ "world.lua": growing }, { limits: { memoryBytes: 2 ** 26 } })).toContain("limit of 64 MB");
  expect(await failure({ "world.lua": 'require("a")', "a.lua": "\nio.open()" })).toContain("LuaError: a.lua:2:");
  expect(await failure("orchid")).toContain('Did you mean "orchard"?');
  expect(await failure("orchard", { lockstep: true })).toContain('"lockstep" does nothing without "minds"');
});
