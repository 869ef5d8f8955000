// Each hosted service's dialect, against stand-ins. No service is called.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { describe, expect, test } from "vitest";
import { type HostOptions, ollama, openai, service } from "../src/index.js";
import { jsonIn, noAnswer, withThinkingApart } from "../src/models/answer.js";
import { ollamaUrl } from "../src/models/ollama.js";
import { chatReply, fakeOllama, fakeTimer, MODELS } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { completion, events, KEY, standIn } from "./support/hosted-services.js";
import { moonvale, scratch, testHost, worldWith } from "./support/scratch.js";

const GATEWAY = "http://127.0.0.1:1/v1";
const both = (role: object, embedding: object | null = null) => ({ hero: role, small: role, embedding });

/** Plays to the end, and holds that every turn was the model's own. */
async function playWerewolf(options: HostOptions) {
  const host = await testHost({ timer: fakeTimer(), thought: { recent_rows: 3, recall_rows: 2 }, ...options });
  const tape = join(scratch(), "werewolf.tape");
  const run = await host.found("werewolf", { live: true, record: tape });
  await run.advance(1000);
  const { outcome, defaults, minds, verdicts, digest } = await run.summary();
  const ledger = await run.ledger();
  await run.close();
  expect({ defaults, faults: minds!.faults, refused: verdicts.refused }).toEqual({
    defaults: 0,
    faults: {},
    refused: {},
  });
  expect([outcome, verdicts.accepted > 15]).toEqual([expect.any(String), true]);
  const replay = await host.found("werewolf", { from: tape });
  await replay.advance(1000);
  expect([await replay.digest(), await replay.ledger()]).toEqual([digest, ledger]);
  expect(readFileSync(tape, "utf8")).not.toContain(KEY);
  return { ledger, use: minds!.server! };
}

describe("werewolf is played to its end with no default", () => {
  test.each([
    ["openai", true, false],
    ["anthropic", false, false],
    ["google", true, true],
    ["openrouter", true, false],
    ["groq", false, true],
  ] as const)("on %s, given only a key", async (name, hasVectors, showsThinking) => {
    const stand = standIn(name);
    const { ledger, use } = await playWerewolf({ servers: [service(name, stand)] });
    expect([stand.refusals, use.embedCalls > 0]).toEqual([[], hasVectors]);
    expect(ledger[0]!.thinking).toBe(showsThinking ? "Let me see." : undefined);
  });

  test("on a reasoning model that is named by OpenAI's address, and hides its thinking", async () => {
    const stand = standIn("openai");
    await playWerewolf({ servers: [openai("https://api.openai.com/v1", stand)], models: both({ name: "o4-mini" }) });
    expect(stand.refusals).toEqual([]);
  });

  test("on a reasoning model behind a gateway, with a request table", async () => {
    const request = { max_tokens: null, temperature: null, max_completion_tokens: 2000 };
    await playWerewolf({ servers: [openai(GATEWAY, standIn("openai"))], models: both({ name: "o4-mini", request }) });
  });

  test("on Anthropic with thinking, which has its own allowance", async () => {
    const stand = standIn("anthropic");
    const { ledger } = await playWerewolf({
      servers: [service("anthropic", stand)],
      models: both({ thinking: "low" }),
    });
    expect(ledger[0]!.thinking).toBe("Let me see.");
    expect(stand.requests.at(-1)!.max_tokens - 1024).toBeGreaterThanOrEqual(48 + 256);
    expect(stand.requests.at(-1)!.max_tokens).toBeLessThan(2 * 1024);
  });

  test("on a model of Groq's that takes no schema, and on Ollama's cloud, from the form in the prompt alone", async () => {
    await playWerewolf({
      servers: [service("groq", standIn("groq"))],
      models: both({ name: "llama-3.3-70b-versatile" }),
    });
    const { ledger } = await playWerewolf({
      servers: [ollama("127.0.0.1:1", standIn("ollamaCloud"))],
      models: both({ name: "gpt-oss:120b" }),
    });
    expect(ledger[0]!.thinking).toBe("Let me see.");
  });

  test.each([
    ["geminiGateway", both({ name: "gemini-3.5-flash", request: { seed: null } }, { name: "gemini-embedding-001" })],
    ["anthropicGateway", both({ name: "claude-haiku-4-5" })],
    ["lmStudio", both({ name: "qwen3.5-9b" })],
    ["groq", both({ name: "openai/gpt-oss-20b", request: { stream: false } })],
    ["openrouter", both({ name: "openai/gpt-5.4-mini" }, { name: "unlisted" })],
  ] as const)("on %s at an address of the user's own", async (name, models) => {
    expect((await playWerewolf({ servers: [openai(GATEWAY, standIn(name))], models })).use.chatCalls).toBeGreaterThan(
      15,
    );
  });

  test("on models of the AI SDK that are passed in, with chat and vectors from two providers", async () => {
    const claude = createAnthropic({ apiKey: KEY, fetch: standIn("anthropic").fetch })("claude-haiku-4-5");
    const embedding = createOpenAI({ apiKey: KEY, fetch: standIn("openai").fetch }).embedding("text-embedding-3-small");
    expect((await playWerewolf({ models: { hero: claude, small: claude, embedding } })).use.embedCalls).toBeGreaterThan(
      0,
    );
    expect((await playWerewolf({ servers: [claude] })).use.embedCalls).toBe(0);
  });
});

const CALL = { model: "m", messages: [], schema: undefined, maxTokens: 9, contextTokens: 256, temperature: 0, seed: 1 };
const chatWith = (reply: () => Response) =>
  openai(GATEWAY, { fetch: async () => reply() }).chat(CALL, AbortSignal.timeout(5000), () => {});
const piece = (delta: object, finish_reason?: string) => ({ choices: [{ delta, finish_reason }] });

test.each([
  ["an error alone", [{ error: { message: "overloaded" } }], { kind: "dropped", message: /overloaded/ }],
  ["a finish in error", [piece({ content: "{" }, "error")], { kind: "dropped", message: /before it was done/ }],
  ["no finish", [piece({ content: "{" })], { kind: "dropped", message: /finish reason/ }],
  ["a refusal", [piece({ refusal: "I cannot." }, "stop")], { kind: "refusal", message: /refused to answer: I cannot/ }],
])("a stream with %s is a fault, and no answer", async (_, chunks, { kind, message }) => {
  await expect(chatWith(() => events(...chunks))).rejects.toMatchObject({
    kind,
    message: expect.stringMatching(message),
  });
});

test("OpenRouter's refusal is not taken for an empty answer, nor its wrong key for a missing model", async () => {
  const refusing = service("openrouter", { key: KEY, fetch: async () => events(piece({ refusal: "No." }, "stop")) });
  await expect(refusing.chat(CALL, AbortSignal.timeout(5000), () => {})).rejects.toMatchObject({ kind: "refusal" });
  const { fetch } = standIn("openrouter");
  const openList: typeof fetch = (url, init) => fetch(url, init?.body ? init : { headers: { authorization: KEY } });
  const host = await testHost({ servers: [service("openrouter", { key: "wrong", fetch: openList })] });
  const problems = (await host.diagnose()).filter(({ ok }) => !ok).map(({ text }) => text);
  expect(problems).toEqual([1, 2, 3].map(() => expect.stringContaining("put its key in OPENROUTER_API_KEY")));
});

test("one blank answer does not make a model that can think start thinking", async () => {
  const server = fakeOllama(() =>
    server.calls.length === 1 ? Response.json({ done: true, eval_count: 1 }) : undefined,
  );
  const fetch: typeof server.fetch = async (url, init) =>
    (url as string).endsWith("/show") ? Response.json({ capabilities: ["thinking"] }) : server.fetch(url, init);
  const host = await testHost({ servers: [ollama("127.0.0.1:1", { fetch })], models: MODELS });
  await (await host.found("fishery", { live: true })).advance(1);
  expect(server.chats()).toEqual(Array.from({ length: 6 }, () => expect.objectContaining({ think: false })));
});

test("a stream with harmless quirks is read", async () => {
  const lines = [
    ": keep-alive",
    'data: {"choices":[],"prompt_filter_results":[]}',
    'data:{"choices":[{"delta":{"role":"assistant","content":null}}]}',
    'event: message\r\ndata: {"choices":[{"delta":{"content":"Hi"},"finish_reason":null}],"usage":null}',
    'data: {"choices":[{"finish_reason":"eos"}],"usage":{"prompt_tokens":9000}}',
  ];
  const answer = await chatWith(() => new Response(lines.map((line) => `${line}\r\n\r\n`).join("")));
  expect(answer).toMatchObject({ text: "Hi", cut: false, tokensIn: 9000 });
});

test.each([
  ['Sure!\n```JSON\n{"a":"```"}\n```\nAnything else?', '{"a":"```"}', undefined],
  ['I choose {"a":1}.', '{"a":1}', undefined],
  ['maybe {"a":2}</think>{"a":1}', '{"a":1}', 'maybe {"a":2}'],
  ['{"a":"</think>"}', '{"a":"</think>"}', undefined],
  ['<think>so {"a":2}', "", 'so {"a":2}'],
  ["No.", "No.", undefined],
])("the answer in %j is found", (text, answer, thinking) => {
  const apart = withThinkingApart({ ...noAnswer(), text });
  expect([jsonIn(apart.text), apart.thinking]).toEqual([answer, thinking]);
});

describe("an answer that no schema held", () => {
  const WORLD = `
it:verb({ name = "note", args = { text = { type = "text", max = 30 } }, run = function() end })
it:verb({ name = "nap" })
it:kind({ name = "clerk", verbs = { "note", "nap" } })
it:setup(function(w) w:spawn("clerk", { name = "Ann", persona = "A clerk." }) end)`;

  async function planned(answer: unknown, thought = {}) {
    const server = fakeOllama(({ format }) => format && chatReply(answer));
    const run = await (
      await testHost({ ...server.options, thought })
    ).found(worldWith(WORLD), { live: true, lockstep: true });
    await run.advance(21);
    const [row] = await run.ledger();
    return { ok: row!.ok, steps: JSON.parse(row!.proposal), prompt: row!.prompt, schema: server.chats()[0]!.format };
  }

  test("is kept to the steps that were offered, and to a declared limit of text", async () => {
    const note = { note: { text: "The stove is lit. The cat is out and will not come in." } };
    const { ok, steps, prompt } = await planned({ steps: [note, "nap", { verb: "nap" }, { nap: {} }] });
    expect([ok, steps]).toEqual([
      true,
      [{ verb: "note", text: "The stove is lit." }, { verb: "nap" }, { verb: "nap" }],
    ]);
    expect(prompt).toContain('Each STEP is {"note":{"text":text of up to 30 characters}} or {"nap":true}\n');
  });

  test("gives its reason before its choice, even on a server that sorts the keys", async () => {
    const { steps, schema } = await planned(
      { steps: [{ reason: "Tired.", step: { nap: true } }] },
      { plan_reasons: true },
    );
    const keys = Object.keys(schema.properties!["steps"]!.items!.properties!);
    expect([steps, keys, keys.toSorted()]).toEqual([[{ verb: "nap", reason: "Tired." }], ["reason", "step"], keys]);
  });
});

describe("roles", () => {
  const TALK = { live: true, lockstep: true, params: { roll: "3" } };

  test("a call goes to a server that has its model, and vectors get their prefixes", async () => {
    const chat = fakeOllama();
    const vectors = standIn((path, { input }) =>
      Response.json({
        data: path.endsWith("models") ? [{ id: "nomic-embed-text" }] : input.map(() => ({ embedding: [1, 2] })),
      }),
    );
    const host = await testHost({
      servers: [openai(GATEWAY, vectors), ...chat.options.servers],
      models: { ...MODELS, embedding: { name: "nomic-embed-text" } },
      thought: { recall_rows: 1 },
    });
    await (await host.found("village", TALK)).advance(400);
    const texts: string[] = vectors.requests.flatMap(({ input }) => input);
    expect(new Set(texts.map((text) => text.split(" ")[0]))).toEqual(new Set(["search_query:", "search_document:"]));
    expect(chat.calls.length).toBe(chat.chats().length);
  });

  test("two roles on one model each keep their own server and request", async () => {
    const servers = { hero: fakeOllama(), small: fakeOllama() };
    const role = (name: "hero" | "small", top_k: number) => ({
      name: "other",
      server: servers[name].options.servers[0],
      request: { options: { top_k, seed: null } },
    });
    const host = await testHost({
      models: { hero: role("hero", 1), small: role("small", 2), embedding: null },
      thought: { greet_ticks: 50 },
    });
    await (await host.found("village", TALK)).advance(400);
    const sent = (name: "hero" | "small") => servers[name].chats().map(({ options }) => options);
    expect(sent("hero")[0]).toEqual({ num_predict: expect.any(Number), num_ctx: 4096, temperature: 0.6, top_k: 1 });
    expect(sent("small")).toEqual(sent("small").map(() => expect.objectContaining({ top_k: 2 })));
  });

  test.each([
    [{ name: "o4-mini", temperature: 0.7 }, "o4-mini cannot take a temperature of 0.7"],
    [{ name: "o4-mini", thinking: "off" }, "o4-mini cannot stop thinking"],
  ] as const)("a setting that the model passes over is refused: %j", async (role, message) => {
    const host = await testHost({ servers: [service("openai", standIn("openai"))], models: both(role) });
    await expect((await host.found("werewolf", { live: true })).advance(5)).rejects.toThrow(message);
  });

  test("an answer that thinking left no room for says so", async () => {
    const server = openai(
      GATEWAY,
      standIn((path, body) => (body.model ? completion(body, true) : Response.json([{ id: "m" }]))),
    );
    const host = await testHost({
      servers: [server],
      models: both({ name: "m", thinking: "low", thinking_tokens: 9 }),
    });
    const run = await host.found("village", TALK);
    await run.advance(21);
    expect((await run.summary()).minds!.unanswered).toContain('spent its tokens on thinking. Raise "thinking_tokens"');
  });

  test("an answer that the server itself could not read is the model's fault, and stops no run", async () => {
    const failed = events({ error: { message: "Failed to parse input at pos 2: {x" } });
    const server = openai(
      GATEWAY,
      standIn((_, body) => (body.model ? failed.clone() : Response.json([{ id: "m" }]))),
    );
    const run = await (await testHost({ servers: [server], models: both({ name: "m" }) })).found("village", TALK);
    await run.advance(21);
    expect((await run.summary()).minds).toMatchObject({ faults: { empty: 3 }, server: { retries: 0 } });
  });

  test("a key cannot be put where the run would keep it", async () => {
    await expect(testHost({ models: { hero: { request: { api_key: KEY } } } })).rejects.toThrow(
      /cannot hold a key[^-]*$/,
    );
  });
});

test.each([
  ["", "http://127.0.0.1:11434"],
  ["::", "http://[::1]:11434"],
  ["::1", "http://[::1]:11434"],
  ["[::1]:99", "http://[::1]:99"],
  [' "0.0.0.0" ', "http://127.0.0.1:11434"],
  [":80", "http://127.0.0.1"],
  ["ollama.com", "https://ollama.com"],
  ["https://box/ollama/", "https://box/ollama"],
])("OLLAMA_HOST=%j is read as Ollama reads it", (given, url) => expect(ollamaUrl(given)).toBe(url));

describe("the command line", () => {
  test("takes a service's name and its key, sends that key nowhere else, and keeps it nowhere", async () => {
    const keys: (string | null)[] = [];
    const other = await served(async (url, { headers, body }) => {
      keys.push(new Headers(headers).get("authorization"));
      expect(url).toMatch(/\/v1\/\w+\?key=in-query$/);
      const data = body ? JSON.parse(body as string).input.map(() => ({ embedding: [1, 2] })) : [{ id: "e" }];
      return Response.json({ data });
    });
    const env = { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: await served(standIn("openai").fetch) };
    const cwd = scratch();
    const flags = [
      "--server",
      "OpenAI",
      "--server",
      `${other.slice("http://".length)}/v1?key=in-query`,
      "--embedding",
      "e",
    ];
    const { code, stdout, stderr } = await moonvale(
      ["run", "werewolf", "--live", "--hz", "0", "--record", "a.tape", ...flags],
      { env, cwd },
    );
    expect([code, stdout]).toEqual([0, expect.stringMatching(/defaults +0 /)]);
    expect(new Set(keys)).toEqual(new Set([null]));
    const resumed = await moonvale(["fork", "last", "--at", "2"], { env: { OLLAMA_HOST: other }, cwd });
    expect(resumed).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`It last had --server openai --server ${other}/v1\n`),
    });
    for (const text of [
      stdout,
      stderr,
      ...["a.tape", ".moonvale/runs.db"].map((name) => readFileSync(join(cwd, name), "latin1")),
    ])
      expect(text).not.toMatch(/stand-in-secret|in-query/);
  });

  test("a resume keeps each role to the server that was its own", async () => {
    const servers = { hero: fakeOllama(), small: fakeOllama() };
    const urls = [await served(servers.hero.fetch), await served(servers.small.fetch)];
    const models = {
      hero: { name: "other", server: urls[0] },
      small: { name: "other", server: urls[1] },
      embedding: null,
    };
    const cwd = scratch({ "roles.json": JSON.stringify(models) });
    await moonvale(["run", "orchard", "--live", "--lockstep", "--fresh", "--ticks", "30", "--models", "roles.json"], {
      cwd,
    });
    for (const flags of [urls.flatMap((url) => ["--server", url]), ["--models", "roles.json"]]) {
      const before = servers.small.chats().length;
      expect((await moonvale(["resume", "last", "--ticks", "200", ...flags], { cwd })).code).toBe(0);
      expect(servers.small.chats().length).toBeGreaterThan(before);
    }
    expect(servers.hero.chats().filter(({ format }) => format.properties!["steps"])).toEqual([]);
  });

  test("doctor names the cause and the fix of a call that fails", async () => {
    const doctor = async (name: Parameters<typeof standIn>[0], key: string, ...flags: string[]) => {
      const url = `${await served(standIn(name).fetch)}/v1`;
      const args = ["doctor", "--server", url, "--embedding", "none", "--db", ":memory:", ...flags];
      return moonvale(args, { env: { OPENAI_API_KEY: key } });
    };
    expect((await doctor("openai", KEY, "--model", "o4-mini")).stdout).toMatch(
      /FAIL +a call on the hero model failed: .*give this role "request": \{"max_tokens":null,"temperature":null,"max_completion_tokens":2000\}/,
    );
    expect((await doctor("geminiGateway", KEY, "--model", "gemini-3.5-flash")).stdout).toMatch(
      /Unknown name "seed".*\{"seed":null\}/,
    );
    expect((await doctor("groq", "sk-wrong")).stdout).toMatch(
      /FAIL .*status 401: .*Bearer \[key\]; put its key in OPENAI_API_KEY/,
    );
    expect((await doctor("lmStudio", KEY)).stdout).toMatch(/gemma4:e4b is missing from .*, which has qwen3.5-9b/);
    expect(await doctor("lmStudio", KEY, "--model", "qwen3.5-9b")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("the small model answers in form"),
    });
    const env = { ANTHROPIC_API_KEY: "", ANTHROPIC_BASE_URL: "" };
    expect((await moonvale(["doctor", "--server", "anthropic", "--db", ":memory:"], { env })).stdout).toContain(
      "anthropic: there is no key; put its key in ANTHROPIC_API_KEY",
    );
  });
});
