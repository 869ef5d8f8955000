import { execFile } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { type FetchRequest, ollama, openai, scenariosIn, TapeMismatch } from "../src/index.js";
import { scratch, testHost } from "./support/scratch.js";

const KEY = "sk-secret-0123456789";
const CHAT = `local key, said = ..., {}
  local mercury = require("ports.mercury").compatible(require("host"), { url = "http://mock/v1", model = "m", key = key })
  for index, user in ipairs({ select(2, ...) }) do
    said[index] = tostring((select(2, pcall(mercury.chat, mercury, { user = user }))))
  end
  return said`;

/** A host whose fetch port numbers its answers, and fails when it is asked to. Its pauses take no time. */
async function mocked() {
  const [asked, pauses]: [string[], number[]] = [[], []];
  function fetch({ body, headers }: FetchRequest) {
    const { content } = (JSON.parse(String(body)) as { messages: { content: string }[] }).messages[0]!;
    asked.push(content);
    if (content === "drop") throw new Error("the connection was reset");
    if (content === "deny") return { status: 401, body: JSON.stringify({ error: `bad ${headers["Authorization"]}` }) };
    return {
      status: 200,
      body: JSON.stringify({ choices: [{ message: { content: `${content} é ${asked.length}` } }] }),
    };
  }
  const timer = { nowMs: () => 0, sleep: async (ms: number) => void pauses.push(ms), after: () => () => {} };
  return { host: await testHost({ fetch, timer }), asked, pauses, tape: join(scratch(), "calls.tape") };
}

test("a replay gives the same answers and failures, with no server, key or pause", async () => {
  const { host, asked, pauses, tape } = await mocked();
  const prompts = ["hello", "drop", "deny", "hello"];
  const live = (await host.eval({ source: CHAT, record: tape }, KEY, ...prompts)) as string[];
  expect(live).toEqual(["hello é 1", expect.stringMatching(/was reset/), expect.stringMatching(/401/), "hello é 6"]);
  expect(readFileSync(tape, "utf8")).not.toMatch(/sk-secret|Authorization/i);

  asked.length = pauses.length = 0;
  const replayed = await host.eval({ source: CHAT, from: tape }, "x-x", ...prompts);
  expect(replayed).toEqual(live.map((text) => text.replace("[key]", "[hidden]")));
  expect([asked, pauses]).toEqual([[], []]);
});

test("a script that leaves its tape stops with a diff, whatever pcall it is in", async () => {
  const { host, tape } = await mocked();
  await host.eval({ source: CHAT, record: tape }, KEY, "one\ntwo");
  const replay = (...prompts: string[]) => host.eval({ source: CHAT, from: tape }, KEY, ...prompts);
  await expect(replay("one\nthree")).rejects.toThrow(TapeMismatch);
  await expect(replay("one\nthree")).rejects.toThrow(/call 1 differs[^]*\n- two",\n\+ three",$/);
  await expect(replay("one\ntwo", "more")).rejects.toThrow(/run out at call 2/);
  await expect(replay()).rejects.toThrow(/made 0 calls, and the tape holds 1/);
});

test("recording again asks only what changed or failed", async () => {
  const { host, asked, tape } = await mocked();
  await host.eval({ source: CHAT, record: tape }, KEY, "a", "b", "a", "deny");
  const again = (await host.eval({ source: CHAT, record: tape }, KEY, "a", "c", "a", "a", "deny")) as string[];
  expect(again.slice(0, 4)).toEqual(["a é 1", "c é 5", "a é 3", "a é 6"]);
  expect(asked.slice(4)).toEqual(["c", "a", "deny"]);
  expect(readdirSync(join(tape, ".."))).toEqual(["calls.tape"]);
});

test("bytes survive a tape, and signatures and passwords in addresses stay off it", async () => {
  const tape = join(scratch(), "calls.tape");
  const replies = ['{"url":"http://mock/up?part=1&X-Signature=abc123"}', new Uint8Array([0, 255])];
  const host = await testHost({ fetch: () => ({ status: 200, body: replies.shift()! }) });
  const source = `local fetch = require("host").fetch
    local url = require("json").decode(fetch({ url = "http://ada:hunter2@mock/start" }).body).url
    return fetch({ method = "PUT", url = url, body = string.char(254) }).body`;
  expect(await host.eval({ source, record: tape })).toEqual(await host.eval({ source, from: tape }));
  expect(readFileSync(tape, "utf8")).not.toMatch(/abc123|hunter2/);
});

test("a world's tape and a script's are not taken for each other, and no other file is recorded over", async () => {
  const { host, tape } = await mocked();
  await host.eval({ source: "", record: tape });
  await expect(host.found("orchard", { from: tape })).rejects.toThrow(/the tape of a script/);
  await expect(host.eval({ source: "", from: tape, live: true })).rejects.toThrow(/cannot go with "live"/);
  writeFileSync(tape, "my notes");
  await expect(host.eval({ source: "", record: tape })).rejects.toThrow(/not a Moonvale tape/);
  expect(readFileSync(tape, "utf8")).toBe("my notes");
});

test("a script with no network is told so at once", async () => {
  const timer = { nowMs: () => 0, sleep: vi.fn(), after: () => () => {} };
  expect(await (await testHost({ timer })).eval(CHAT, KEY, "hi")).toEqual([expect.stringMatching(/has no network/)]);
  expect(timer.sleep).not.toHaveBeenCalled();
});

test("scripts find Ollama where OLLAMA_HOST says", async () => {
  vi.stubEnv("OLLAMA_HOST", "models.example:8080");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await (await testHost()).eval('return require("host").ollama_url')).toBe("http://models.example:8080");
});

test.each([
  ["models.example", "http://models.example:11434"],
  ["models.example:80", "http://models.example"],
  [":8080", "http://127.0.0.1:8080"],
  ["[::1]", "http://[::1]:11434"],
  ["https://models.example/behind/", "https://models.example/behind"],
])("scripts find an Ollama that was given as an object, at %s", async (address, url) => {
  const host = await testHost({ servers: [openai("http://other.example/v1"), ollama(address)] });
  expect(await host.eval('return require("host").ollama_url')).toBe(url);
});

test("from its tape, the agent mends the bakery until its scenarios pass", async () => {
  const passes = async (folder: string): Promise<number> => {
    const scenarios = await scenariosIn(join(folder, "scenarios.lua"));
    const results = await Promise.allSettled(scenarios.map(({ run }) => run()));
    return results.filter(({ status }) => status === "fulfilled").length;
  };
  const out = join(scratch(), "bakery");
  await promisify(execFile)(process.execPath, ["exemplars/mend/mend.mjs", "--out", out]);
  expect([await passes("exemplars/mend/bakery"), await passes(out)]).toEqual([1, 3]);
});
