// The game in examples/browser, from a linked install. installed.journey.ts runs it from the tarball.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { build, type Plugin, preview, type Rolldown } from "vite";
import { expect, onTestFinished, test, vi } from "vitest";
import { executablePath } from "../scripts/chromium.mjs";
import { chatReply, fakeOllama } from "../src/testing/index.js";
import { copyGame, devServer, LOCAL, Playing, strictLogger } from "./support/game.js";
import { KEY } from "./support/hosted-services.js";
import { needs } from "./support/needs.js";
import { project, ROOT, testHost } from "./support/scratch.js";

const inChromium = needs("Chromium", executablePath !== undefined);
const GAME = join(ROOT, "examples", "browser");
const ASKED = "Maren has asked you";

/** Gives a function that undoes the edit. */
function edit(root: string, file: string, old: string | RegExp, replacement: string): () => void {
  const path = join(root, file);
  const before = readFileSync(path, "utf8");
  expect(before).toMatch(old);
  writeFileSync(path, before.replaceAll(old, replacement));
  return () => writeFileSync(path, before);
}

/** Builds the game, and gives the modules in each of its scripts. */
async function built(root: string): Promise<Map<string, string[]>> {
  const modules = new Map<string, string[]>();
  const listing: Plugin = {
    name: "listing",
    generateBundle(_, bundle: Rolldown.OutputBundle) {
      for (const chunk of Object.values(bundle))
        if (chunk.type === "chunk") modules.set(`/${chunk.fileName}`, chunk.moduleIds);
    },
  };
  await build({
    root,
    logLevel: "warn",
    customLogger: strictLogger(),
    plugins: [listing],
    worker: { plugins: () => [listing] },
  });
  return modules;
}

/** Serves what was built, and keeps all that it sends, to the page and to its workers alike. */
async function served(root: string): Promise<{ address: string; sent: { url: string; chunks: Buffer[] }[] }> {
  const sent: { url: string; chunks: Buffer[] }[] = [];
  const server = await preview({ root, customLogger: strictLogger(), preview: LOCAL });
  const inner = server.resolvedUrls!.local[0]!;
  onTestFinished(() => server.close());
  const address = await listening(async (request, response) => {
    const { method, url = "", headers } = request;
    const body = method === "POST" ? await text(request) : undefined;
    const reply = await fetch(new URL(url, inner), {
      method,
      body,
      headers: { "content-type": `${headers["content-type"]}` },
    });
    const chunks = [Buffer.from(JSON.stringify([...reply.headers]))];
    sent.push({ url, chunks });
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type")! });
    for await (const chunk of reply.body!) {
      chunks.push(Buffer.from(chunk));
      response.write(chunk);
    }
    response.end();
  });
  return { address, sent };
}

async function listening(answer: (...args: Parameters<RequestListener>) => Promise<unknown>): Promise<string> {
  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
  await once(server.listen(LOCAL), "listening");
  onTestFinished(() => (server.closeAllConnections(), void server.close()));
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("its types are those that its world gives", async () => {
  const run = await (await testHost()).found(join(GAME, "world"));
  expect(readFileSync(join(GAME, "world", "world.d.ts"), "utf8")).toBe(await run.types());
});

inChromium(
  "with no model, Moonvale is at most 300 kB of the page, and what the game does not use stays behind",
  async () => {
    const root = copyGame(project());
    const modules = await built(root);
    const { address, sent } = await served(root);
    const game = await Playing.at(address);
    await game.press("Maren", ASKED);
    await game.press("Save", "Saved.");
    await game.press("Load", "Loaded.");

    // The page's own script has nothing of Moonvale's. The game's worker is counted, though a little of it is the game's.
    const isGames = (url: string): boolean => /^\/$|\.css$|\/index-[\w-]+\.js$/.test(url);
    const fetched = [...new Set(sent.map(({ url }) => url.replace(/\?.*/, "")))];
    const modulesIn = (urls: string[]): string[] => urls.flatMap((url) => modules.get(url) ?? []);
    expect(modulesIn(fetched.filter(isGames)).filter((id) => /dist[\\/](?!esm)|zod/.test(id))).toEqual([]);
    const ours = fetched.filter((url) => !isGames(url));
    const sizes = Object.fromEntries(ours.map((url) => [url, gzipSync(readFileSync(join(root, "dist", url))).length]));
    const bytes = Object.values(sizes).reduce((sum, size) => sum + size);
    expect(bytes, JSON.stringify(sizes, null, 1)).toBeLessThanOrEqual(300_000);

    const packs = ours.flatMap((url) => /([\w-]+)-[\w-]{8}\.(?:txt|wasm)$/.exec(url)?.[1] ?? []);
    expect(packs.sort()).toEqual(["daily-life", "engine", "loading", "lua", "places", "tiled"]);
    const unused =
      /ai-sdk|ollama|\/diff\/|csv|fflate|fzstd|\/console\/|bundled|\/(scheduler|live|replay|pool|http)\.js/;
    expect(modulesIn(ours)).toContainEqual(expect.stringContaining("run/run.js"));
    expect(modulesIn(ours).filter((id) => unused.test(id))).toEqual([]);
  },
);

inChromium("the quest is begun in the first version, saved, and finished in the second", async () => {
  const root = copyGame(project());
  // The first version had no Odo and no buns, and kept its coins under another name.
  const patches = [
    edit(root, "world/world.lua", "version = 2,", ""),
    edit(root, "world/world.lua", /harbour:migration\(\{[^]*?\n\}\)/g, ""),
    edit(root, "world/world.lua", ', "Odo" }', " }"),
    edit(root, "world/world.lua", " bun = 0,", ""),
    edit(root, "world/world.lua", "coins = 3", "purse = 3"),
    ...["world/shop.lua", "world/quest.lua", "src/panels.ts"].map((file) => edit(root, file, ".coins", ".purse")),
  ];
  await built(root);
  const { address } = await served(root);
  const game = await Playing.at(address);
  expect(await game.page.locator("#people button").allTextContents()).toEqual(["Maren", "Tobin", "Pip"]);
  await game.press("Maren", ASKED);
  await game.press("Tobin", "Oil is five coins");
  await game.press("Buy lamp oil", "That costs 5 coins.");
  await game.walkTo(18, 16);
  await game.sees("shell × 1");
  await game.press("Tobin", "Oil is five coins");
  await game.press("Sell a shell", "Sold.");
  await game.press("Buy lamp oil", "0 coins, oil × 1");
  await game.press("Save", "Saved.");

  for (const patch of patches.reverse()) patch();
  await built(root);
  await game.page.reload();
  await game.sees("3 coins");
  await game.press("Load", "0 coins, oil × 1");
  await game.press("Pip", "Pip has handed you the lantern.");
  await game.press("Maren", "The trees hide this spot.");
  await game.press("Raise the lantern", "The ferry cannot see you from here.");
  await game.press("Odo", "Try the end of the pier.");
  await game.walkTo(31, 10);
  const isDone = game.page.getByText("The ferry is coming in.");
  await vi.waitUntil(
    async () => {
      await game.page.locator("#raise").dispatchEvent("click");
      return isDone.isVisible();
    },
    { timeout: 60_000, interval: 200 },
  );
  await game.sees("10 coins, lantern × 1, oil × 1");
});

async function proxyTo(url: string): Promise<string> {
  const env = { PORT: "0", MODEL_URL: url, MODEL: "the-real-model", MODEL_KEY: KEY };
  const proxy = spawn(process.execPath, [join(GAME, "proxy.mjs")], { env });
  onTestFinished(() => void proxy.kill());
  return /http:\S+/.exec(String(await once(proxy.stdout, "data")))![0];
}

inChromium(
  "a reply streams in through the proxy as text, it grants the quest, and the key never reaches the page",
  async () => {
    let finish = (): void => {};
    const seen = new Promise<void>((resolve) => (finish = resolve));
    const calls = new Set<string>();
    const service = await listening(async (request, response) => {
      const { model, response_format } = (await json(request)) as { model: string; response_format: object };
      calls.add(`${model} ${request.headers.authorization}`);
      const write = (content: string, finish_reason?: string): boolean =>
        response.write(`data: ${JSON.stringify({ choices: [{ delta: { content }, finish_reason }] })}\n\n`);
      response.writeHead(200, { "content-type": "text/event-stream", "x-echo": KEY });
      if (JSON.stringify(response_format).includes("ask_for_help")) {
        write('{"say":"A <b>dark</b> night');
        await seen;
        write(' for a ferry.","then":"stay","with":{"verb":"ask_for_help","who":"the traveller"}}', "stop");
      } else write('{"intent":"say nothing","say":"Hm."}', "stop");
      response.end();
    });
    vi.stubEnv("PROXY_URL", await proxyTo(`${service}/v1`));
    onTestFinished(() => void vi.unstubAllEnvs());
    const root = copyGame(project());
    await built(root);
    const { address, sent } = await served(root);
    const game = await Playing.at(address);
    await game.page.getByLabel("Voices").selectOption("proxy");
    await game.press("Use", "The voices have changed.");
    await game.press("Maren", "A <b>dark</b> night");
    expect(await game.page.locator("#reply").textContent()).toBe("A <b>dark</b> night");
    finish();
    await game.sees("A <b>dark</b> night for a ferry.");
    await game.sees(ASKED);

    expect([...calls]).toEqual([`the-real-model Bearer ${KEY}`]);
    const received = sent.map(({ chunks }) => Buffer.concat(chunks).toString()).join("\n");
    expect([received.includes("for a ferry."), received.includes(KEY)]).toEqual([true, false]);
  },
);

test("the proxy chooses the model and the price, takes only its one call, and passes on no refusal", async () => {
  const asked: unknown[] = [];
  const service = await listening(async (request, response) => {
    asked.push(await json(request));
    response.writeHead(401).end(`the key ${KEY} is wrong`);
  });
  const proxy = await proxyTo(service);
  const post = (path: string, body: string, type = "application/json"): Promise<Response> =>
    fetch(proxy + path, { method: "POST", body, headers: { "content-type": type } });
  const refused = await post("/v1/chat/completions", '{"model":"dear","max_tokens":1e6,"n":50,"messages":[]}');
  expect([refused.status, (await refused.text()).includes(KEY)]).toEqual([401, false]);
  const others = [
    await post("/v1/files", "{}"),
    await post("/v1/chat/completions", "{}", "text/plain"),
    await post("/v1/chat/completions", JSON.stringify({ messages: "x".repeat(70_000) })),
    await post("/v1/chat/completions", "{"),
  ];
  expect(others.map(({ status }) => status)).toEqual([404, 404, 413, 502]);
  expect(asked).toEqual([{ model: "the-real-model", max_tokens: 400, messages: [] }]);
});

inChromium("with Ollama, the quest goes on though the model only ever talks", async () => {
  let answers = 0;
  const fake = fakeOllama(({ format }) =>
    chatReply(
      JSON.stringify(format).includes("ask_for_help") ? { say: `Answer ${++answers}.` } : { intent: "say nothing" },
    ),
  );
  const ollama = await listening(async (request, response) => {
    response.setHeader("access-control-allow-origin", "*").setHeader("access-control-allow-headers", "*");
    if (request.method === "OPTIONS") return response.end();
    return response.end(
      await (await fake.fetch(`http://127.0.0.1${request.url}`, { body: await text(request) })).text(),
    );
  });
  const game = await Playing.at(await devServer(copyGame(project())), ollama);
  await game.page.getByLabel("Voices").selectOption("ollama");
  await game.page.getByLabel("Ollama's address").fill(ollama);
  await game.page.getByLabel("Ollama's model").fill("hero");
  await game.press("Use", "The voices have changed.");
  await game.press("Maren", "Answer 1.");
  await game.page.getByLabel("Your words").fill("Can I help?");
  await game.press("Say", ASKED);
  expect(JSON.stringify(fake.chats())).toContain("Can I help?");
});

inChromium(
  "Vite's development server runs it with no warning, and an edit to its Lua changes the running game",
  async () => {
    const root = copyGame(project());
    const game = await Playing.at(await devServer(root));
    await game.press("Maren", ASKED);
    edit(root, "world/people.lua", "local people = {}", "local people = = {}");
    await game.sees("people.lua:4: syntax error");
    await game.press("Maren", "Oil first.");
    edit(root, "world/people.lua", /= = \{\}([^]*)Oil first\./g, "= {}$1Oil, and be quick.");
    await game.sees("Reloaded.");
    await game.press("Maren", "Oil, and be quick.");
  },
);
