// Scripts and plain-Lua minds over real HTTP: against stand-ins that refuse what each service refuses, and a real Ollama.
import { readFileSync, writeFileSync } from "node:fs";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { allowNet, ollama } from "../src/index.js";
import { instanceOf, seeded } from "../src/testing/index.js";
import { plain } from "./support/plain-lua.js";
import { on } from "./support/runtimes.js";
import { moonvale, scratch, testHost } from "./support/scratch.js";
import { live, MODEL } from "./support/tiny-model.js";

const HELLO = JSON.stringify({ done: true, message: { content: "hello" } });
const CHAT = 'return (require("ports.mercury").ollama(require("host"), { model = "m" }):chat({ user = "hi" }))';

async function listening(answer: (request: IncomingMessage, response: ServerResponse, body: string) => unknown) {
  const server = createServer(
    (request, response) => void text(request).then((body) => answer(request, response, body)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function luajit(program: string): Promise<unknown> {
  const head = `package.path = "core/?.lua;core/?/init.lua"
    local curl, json, mind = require("ports.curl"), require("json"), require("mind")`;
  return JSON.parse(await plain("luajit", "-e", `${head} print(json.encode((function() ${program} end)()))`));
}

describe("a rate limit", () => {
  function throttled(): Promise<string> {
    let calls = 0;
    const headers = { "Retry-After": "20", "Set-Cookie": "account=ada" };
    return listening((_, response) => (++calls <= 5 ? response.writeHead(429, headers).end() : response.end(HELLO)));
  }
  const waitsOf = (seconds: number[]): boolean[] => seconds.map((each) => each >= 20 && each <= 25);

  test("is waited out by a script, whose tape replays it and holds no other header", async () => {
    const pauses: number[] = [];
    const timer = {
      nowMs: () => performance.now(),
      sleep: async (ms: number) => void pauses.push(ms / 1000),
      after: () => () => {},
    };
    const host = await testHost({ servers: [await throttled()], timer });
    const tape = join(scratch(), "calls.tape");
    const source = `local _, record = require("ports.mercury").ollama(require("host"), { model = "m" }):chat({ user = "hi" })
      return { record.tries, record.waited >= 100 }`;
    expect(await host.eval({ source, live: true, record: tape })).toEqual([6, true]);
    expect(waitsOf(pauses)).toEqual([true, true, true, true, true]);
    expect(new Set(pauses).size).toBeGreaterThan(1);
    expect(await host.eval({ source, from: tape })).toEqual([6, true]);
    expect(readFileSync(tape, "utf8")).not.toContain("account");
  });

  on("luajit")("is waited out through curl", async () => {
    const pauses = await luajit(`
      local pauses = {}
      function curl.sleep(seconds) pauses[#pauses + 1] = seconds end
      require("ports.mercury").ollama(curl, { model = "m", url = "${await throttled()}" }):chat({ user = "hi" })
      return pauses`);
    expect(waitsOf(pauses as number[])).toEqual([true, true, true, true, true]);
  });
});

test("a script waits for as long as its timeout, whatever Node's own fetch would", async () => {
  const usual = getGlobalDispatcher();
  setGlobalDispatcher(new Agent({ headersTimeout: 1 }));
  onTestFinished(() => setGlobalDispatcher(usual));
  // It answers only once Node's fetch has given up on it.
  const held: ServerResponse[] = [];
  const url = await listening((_, response) => held.push(response));
  const ours = allowNet(["127.0.0.1"])({ method: "GET", url, headers: {}, timeout: 60 });
  await vi.waitFor(() => expect(held).toHaveLength(1));
  await expect(fetch(url)).rejects.toMatchObject({ cause: { code: "UND_ERR_HEADERS_TIMEOUT" } });
  held[0]!.end();
  expect(await ours).toMatchObject({ status: 200 });
});

describe("OLLAMA_API_KEY", () => {
  const KEY = "key-0123456789";
  async function echoing() {
    const seen: (string | undefined)[] = [];
    const url = await listening(({ headers, url: path }, response) => {
      seen.push(headers.authorization);
      if (path!.endsWith("/api/chat")) return response.end(HELLO);
      return response.writeHead(path!.endsWith("/echo") ? 200 : 401).end(`é ${headers.authorization}`);
    });
    return { url, seen };
  }

  test("goes with a live script's calls, and reaches neither the script nor its tape", async () => {
    const { url, seen } = await echoing();
    const cwd = scratch({
      "s.lua": `local host = require("host")
        print((function() ${CHAT} end)())
        for _, path in ipairs({ "/echo", "/deny" }) do print(host.fetch({ url = host.ollama_url .. path }).body) end`,
    });
    const env = { OLLAMA_HOST: url, OLLAMA_API_KEY: KEY };
    const live = await moonvale(["lua", "s.lua", "--live", "--record", "s.tape"], { cwd, env });
    expect(live).toMatchObject({ code: 0, stdout: "hello\né Bearer [key]\né Bearer [key]\n" });
    expect(seen).toEqual([`Bearer ${KEY}`, `Bearer ${KEY}`, `Bearer ${KEY}`]);
    expect(readFileSync(join(cwd, "s.tape"), "utf8")).not.toContain(KEY);
    expect(await moonvale(["lua", "s.lua", "--from", "s.tape"], { cwd })).toMatchObject({ stdout: live.stdout });
  });

  test("goes nowhere else, and gives way to a key of the script's", async () => {
    const { url, seen } = await echoing();
    vi.stubEnv("OLLAMA_API_KEY", KEY);
    vi.stubEnv("OLLAMA_HOST", `${url}/behind`);
    onTestFinished(() => void vi.unstubAllEnvs());
    const source = 'local url, key = ... require("host").fetch({ url = url, headers = { Authorization = key } })';
    const host = await testHost({ fetch: allowNet(["127.0.0.1"]) });
    for (const path of ["/behind/a", "/other", "/behind/../other"]) await host.eval({ source, live: true }, url + path);
    await host.eval({ source, live: true }, `${url}/behind/a`, "own");
    await host.eval(source, `${url}/behind/a`);
    await (await testHost({ servers: [ollama(url)] })).eval({ source: CHAT, live: true });
    expect(seen).toEqual([`Bearer ${KEY}`, undefined, undefined, "own", undefined, undefined]);
  });
});

test("a tape from before schemas kept their order, and thinking had its own tokens, still replays", async () => {
  const source = `local schema = { properties = { a = {}, z = {} }, required = { "z", "a" } }
    local port = require("ports.mercury").compatible(require("host"), { url = "http://mock/v1", model = "m" })
    return (port:chat({ user = ..., json = schema, reasoning_effort = "low" }))`;
  const body =
    '{"max_tokens":600,"messages":[{"content":"hi","role":"user"}],"model":"m","reasoning_effort":"low","response_format":{"json_schema":{"name":"reply","schema":{"properties":{"a":{},"z":{}},"required":["z","a"]}},"type":"json_schema"},"temperature":0.5}';
  const answer = JSON.stringify({ status: 200, body: '{"choices":[{"message":{"content":"{}"}}]}' });
  const prompt = `POST /v1/chat/completions\n${body.replaceAll(',"', ',\n"')}`;
  const records = [
    { tape: "moonvale", version: 1, script: "eval" },
    { type: "ask", seq: 0, tick: 0, body: "eval", job: "fetch" },
    {
      type: "landing",
      seq: 0,
      tick: 0,
      calls: [{ model: "m", prompt, answer, tokensIn: 0, tokensOut: 0, cut: false }],
    },
    { type: "end", tick: 1 },
  ];
  const from = join(scratch(), "old.tape");
  writeFileSync(from, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  const host = await testHost();
  expect(await host.eval({ source, from }, "hi")).toBe("{}");
  await expect(host.eval({ source, from }, "ho")).rejects.toThrow(/call 1 differs/);
});

test("recording again asks afresh what failed inside a 200", async () => {
  const replies = ['{"error":{"code":402,"message":"no credit"}}', HELLO];
  const host = await testHost({ fetch: () => ({ status: 200, body: replies.shift()! }) });
  const record = join(scratch(), "calls.tape");
  const source = `return tostring(select(2, pcall(function() ${CHAT} end)))`;
  expect(await host.eval({ source, record })).toMatch(/HTTP 402.*no credit/);
  expect(await host.eval({ source, record })).toBe("hello");
});

interface Chat {
  model: string;
  response_format?: { json_schema: { strict?: boolean; schema: Parameters<typeof instanceOf>[0] } };
  [field: string]: unknown;
}

const schemaHas = (chat: Chat, keywords: RegExp): boolean => keywords.test(JSON.stringify(chat.response_format));
/** By model: why its service would refuse a chat. */
const REFUSALS: Record<string, (chat: Chat) => unknown> = {
  "gpt-5.4-mini": (chat) =>
    ("max_tokens" in chat && "use max_completion_tokens") ||
    ("temperature" in chat && "only the default temperature") ||
    (chat.response_format?.json_schema.strict && schemaHas(chat, /"(min|max)Length":/) && "no lengths when strict"),
  "gemini-3.5-flash": (chat) => "seed" in chat && 'Unknown name "seed"',
  "claude-haiku-4-5": (chat) =>
    (!chat.response_format?.json_schema.strict && "strict must be true") ||
    (schemaHas(chat, /"(minimum|maximum|minLength|maxLength|maxItems)":/) && "no bounds"),
  "openai/gpt-oss-20b": (chat) =>
    (chat["stream"] && "no schema with a stream") || ("chat_template_kwargs" in chat && "unsupported property"),
};

/** Its models think, and fence their answers. */
function hostedService(answerTo: (chat: Chat) => unknown): Promise<string> {
  return listening((_, response, body) => {
    const chat = JSON.parse(body) as Chat;
    const message = REFUSALS[chat.model]!(chat);
    if (message) return response.writeHead(400).end(JSON.stringify([{ error: { message } }]));
    const content = `<think>Let me see.</think>\n\`\`\`json\n${JSON.stringify(answerTo(chat))}\n\`\`\``;
    return response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
  });
}

describe.each(Object.keys(REFUSALS))("a stand-in for the service of %s", (model) => {
  test("answers Mercury, with no setting but its name", async () => {
    const url = await hostedService(() => ({ age: 3 }));
    const source = `local url, model = ...
      local schema = { type = "object", properties = { age = { type = "integer", maximum = 9 } }, required = { "age" } }
      local text, record = require("ports.mercury").compatible(require("host"), { url = url, model = model })
        :chat({ user = "hi", json = schema })
      return { text, record.thinking }`;
    const host = await testHost({ fetch: allowNet(["127.0.0.1"]) });
    expect(await host.eval(source, url, model)).toEqual(['{"age":3}', "Let me see."]);
  });

  on("luajit")("plays werewolf to its end in plain Lua", async () => {
    const random = seeded(1);
    const strictness = new Set<unknown>();
    const url = await hostedService(({ response_format }) => {
      strictness.add(response_format!.json_schema.strict);
      return instanceOf(response_format!.json_schema.schema, random);
    });
    const played = await luajit(`
      local role = { name = "${model}", server = "${url}/v1", thinking = "low" }
      local run, verdicts = mind.found("worlds/werewolf", { models = { hero = role, small = role } }), {}
      for _ = 1, 2000 do
        local report = run:advance(1)
        if report.faults[1] then return report.faults[1] end
        for _, verdict in ipairs(report.verdicts) do verdicts[verdict.check or verdict.thinking] = true end
        if report.outcome then return verdicts end
        for _, request in ipairs(run:requests()) do
          local server = mind.server(request.server)
          run:answer(request, server.read(curl.fetch({ method = "POST", url = server.url, body = server.body(request) }).body))
        end
      end`);
    expect(played).toEqual({ "Let me see.": true });
    expect([...strictness]).toEqual([true]);
  });
});

describe("the roles of plain-Lua minds", () => {
  const ASKED = `local function asked(models)
    local run = mind.found("worlds/village", { params = { roll = "3" }, models = models })
    run:advance(1)
    return run:requests()[1], run
  end`;

  on("luajit")("give their requests a server, thinking and changes", async () => {
    const [url, body] = (await luajit(`${ASKED}
      local request = asked({
        hero = { name = "m", thinking = "high", thinking_tokens = 900 },
        small = { name = "m", server = "::", thinking = "low", thinking_tokens = 100, max_tokens = 50,
          request = { truncate = json.null, options = { top_k = 5 } } },
      })
      local server = mind.server(request.server)
      return { server.url, json.decode(server.body(request)), request.max_tokens }`)) as [string, object];
    expect(url).toBe("http://[::1]:11434/api/chat");
    expect(body).toMatchObject({ think: "low", options: { num_ctx: 4096 + 900, top_k: 5 } });
    expect(body).not.toHaveProperty("truncate");
    expect(await luajit('return mind.server("anthropic").url')).toBe("https://api.anthropic.com/v1/chat/completions");
  });

  on("luajit")("fail by name when thinking takes every token", async () => {
    const faults = await luajit(`${ASKED}
      local request, run = asked({})
      run:answer(request, { text = "<think>Let me", cut = true })
      return run:advance(1).faults`);
    expect(faults).toMatchObject([{ why: expect.stringContaining("Raise `thinking_tokens`"), thinking: "Let me" }]);
  });

  on("luajit")("refuse by name what only the host can do", async () => {
    const refusals = await luajit(`${ASKED}
      local said = {}
      for i, hero in ipairs({ { price = {} }, { tokens_per_minute = 9 }, { thinking = "max" }, { request = { stream = true } } }) do
        said[i] = tostring(select(2, pcall(asked, { hero = hero })))
      end
      return said`);
    const starts = [
      ".price needs the host",
      ".tokens_per_minute needs the host",
      ": thinking must",
      ": request cannot",
    ];
    expect(refusals).toEqual(starts.map((start) => expect.stringContaining(`models.hero${start}`)));
  });
});

live(
  "a real Ollama writes a schema's keys in the order of `required`, and says when it has cut an answer",
  async () => {
    const source = `local port = require("ports.mercury").ollama(require("host"), { model = "${MODEL}", seed = 1 })
    local schema = { type = "object", required = { "zeta", "alpha" },
      properties = { alpha = { type = "boolean" }, zeta = { type = "boolean" } } }
    local text, whole = port:chat({ user = "hi", json = schema })
    local _, short = port:chat({ user = "hi", json = schema, max_tokens = 3 })
    return { text, whole.cut, short.cut }`;
    const answers = await (await testHost()).eval({ source, live: true });
    expect(answers).toEqual([expect.stringMatching(/"zeta"[^]*"alpha"/), false, true]);
  },
);
