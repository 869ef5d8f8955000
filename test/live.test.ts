// Against a real Ollama with the model of scripts/tiny-model.mjs, whose weights are random, and against llama-server.
import { join } from "node:path";
import { Ollama } from "ollama";
import { describe, expect, vi } from "vitest";
import { allowNet, Console, ollama, openai } from "../src/index.js";
import { LLAMA_SERVER, llamaServer } from "./support/llama-server.js";
import { needs } from "./support/needs.js";
import { moonvale, scratch, testHost } from "./support/scratch.js";
import { address as given, hasModel, live, MODEL } from "./support/tiny-model.js";

// With no OLLAMA_HOST, every test here is skipped.
const address = given ?? "127.0.0.1:1";

// At temperature 0 random weights repeat one token until the server gives up.
const role = { name: MODEL, temperature: 1, max_tokens: 700 };
const models = { hero: role, small: role, embedding: { name: MODEL }, context_tokens: 8192 };

describe.each([
  ["Ollama's protocol", ollama(address)],
  ["OpenAI's protocol", openai(`${address.includes("://") ? "" : "http://"}${address}/v1`)],
])("%s", (_, server) => {
  live("a village plans and talks under its schemas, and its tape replays", async () => {
    const tape = join(scratch(), "live.tape");
    const host = await testHost({ servers: [server], models, thought: { recall_rows: 1 } });
    const run = await host.found("village", { params: { roll: "3" }, live: true, lockstep: true, record: tape });
    await (
      await Console.open(run, { write() {}, patient: true })
    ).play("go 10 2\nsay Rusk Hello there.\nwait 120", "script");
    const [ledger, summary] = [await run.ledger(), await run.summary()];
    expect(ledger.filter(({ kind, ok }) => kind === "plan" && ok).length).toBeGreaterThan(1);
    expect(ledger.find(({ kind }) => kind === "line")).toMatchObject({ name: "Rusk", ok: true, model: MODEL });
    expect(summary.minds).toMatchObject({ server: { embedCalls: expect.toSatisfy((calls: number) => calls > 0) } });
    expect([summary.minds!.faults, summary.verdicts.refused.shape, summary.verdicts.refused.vocabulary]).toEqual([
      {},
      undefined,
      undefined,
    ]);
    await run.close();

    const replay = await host.found("village", { from: tape, replayInputs: true });
    await replay.advance(summary.tick);
    expect([await replay.digest(), await replay.ledger()]).toEqual([summary.digest, ledger]);
  });
});

live("the server refuses a prompt that is too long, rather than cutting it", async () => {
  const call = { model: MODEL, schema: { type: "boolean" }, maxTokens: 8, contextTokens: 256, temperature: 1, seed: 1 };
  const messages = [{ role: "user" as const, content: "far too long ".repeat(100) }];
  await expect(
    ollama(address).chat({ ...call, messages }, AbortSignal.timeout(60_000), () => {}),
  ).rejects.toMatchObject({ kind: "http_400" });
});

live("the orchard thinks from the command line, with one model for every role", async () => {
  const cwd = scratch({ "models.json": JSON.stringify({ small: { temperature: 1 } }) });
  const flags = ["--live", "--lockstep", "--models", "models.json", "--model", MODEL, "--embedding", MODEL];
  const { stdout, code } = await moonvale(["run", "orchard", "--ticks", "100", "--json", ...flags], { cwd });
  expect([code, JSON.parse(stdout).verdicts.accepted > 0]).toEqual([0, true]);
});

describe("on two real servers", () => {
  const both = needs(`llama-server, and Ollama with ${MODEL}`, hasModel && LLAMA_SERVER !== undefined);
  const thought = { recent_rows: 2, recall_rows: 2 };
  const CHAT = ["-c", "8192", "--chat-template", "chatml"];

  // Random bytes over 127 are seldom UTF-8, which llama-server fails on. The first three tokens are not bytes.
  const request = { logit_bias: Array.from({ length: 128 }, (_, byte) => [3 + 128 + byte, false]) };

  /** Ollama has made the model into the file that llama.cpp reads. */
  async function weights(): Promise<string> {
    const { modelfile } = await new Ollama({ host: ollama(address).ollamaUrl }).show({ model: MODEL });
    return /^FROM (.*)$/m.exec(modelfile)![1]!;
  }

  for (const [chatOn, flags] of [
    ["llama-server", CHAT],
    ["Ollama", ["--embeddings", "--pooling", "mean"]],
  ] as const) {
    both(
      `werewolf ends with no default, with chat on ${chatOn} and vectors on the other`,
      async () => {
        const llama = await llamaServer(await weights(), "on-llama", ...flags);
        const [chat, vectors] = chatOn === "Ollama" ? [MODEL, "on-llama"] : ["on-llama", MODEL];
        const each = { ...role, name: chat, ...(chatOn !== "Ollama" && { request }) };
        const roles = { ...models, hero: { ...each, max_tokens: 20 }, small: each, embedding: { name: vectors } };
        const host = await testHost({ servers: [address, llama.url], models: roles, thought });
        const run = await host.found("werewolf", { live: true });
        await run.advance(1000);
        const { outcome, defaults, minds } = await run.summary();
        expect([outcome, defaults, minds!.server!.embedCalls > 0]).toEqual([expect.any(String), 0, true]);
      },
      180_000,
    );
  }

  both("a decider weighs its options on each server, from a script and from TypeScript", async () => {
    const llama = await llamaServer(await weights(), MODEL, ...CHAT);
    const source = `local host, url, model, request = require("host"), ...
      local port = require("ports.decider").compatible(host, { url = url, model = model, request = request })
      local answers, record = port:decide("A board is loose.", { next = { kind = "choice", text = "Next?", options = { go = "", no = "" } } })
      return { record.method, answers.next.probabilities.go + answers.next.probabilities.no }`;
    const tool = { what: "Mend it.", run: () => ({ done: true }) };
    for (const url of [llama.url, `${ollama(address).ollamaUrl}/v1`]) {
      const host = await testHost({
        fetch: allowNet(["127.0.0.1"]),
        servers: [url],
        models: { ...models, hero: { ...role, request } },
      });
      expect(await host.eval(source, url, MODEL, request)).toEqual(["forced", expect.closeTo(1)]);
      const task = await host
        .agent({ tools: { go: tool, no: tool }, live: true, explore: 0 })
        .begin("A board is loose.");
      expect(await task.run()).toMatchObject({ stop: "done", steps: 1 });
    }
  });

  for (const lockstep of [true, false]) {
    both(
      `a run ${lockstep ? "in lockstep" : "in real time"} goes on when its server is killed and started again`,
      async () => {
        const llama = await llamaServer(await weights(), MODEL, ...CHAT);
        const host = await testHost({
          servers: [llama.url],
          models: { ...models, embedding: null },
          thought: { wake_ticks: 10 },
        });
        const run = await host.found("village", { params: { roll: "3" }, live: true, lockstep, hz: lockstep ? 0 : 50 });
        const seen = { plans: 0, troubles: 0 };
        run.on("verdict", ({ ok }) => (seen.plans += Number(ok)));
        run.on("fault", () => seen.troubles++);
        run.on("notice", ({ text }) => (seen.troubles += Number(text.startsWith("waiting"))));
        await run.advance(5000, { until: () => seen.plans > 0 });
        await llama.stop();
        let enough = Infinity;
        const advancing = run.advance(5000, { until: () => seen.plans >= enough });
        await vi.waitUntil(() => seen.troubles > 0, 60_000);
        await llama.start();
        enough = seen.plans + 4;
        await advancing;
        const { minds } = await run.summary();
        expect(seen.plans).toBeGreaterThanOrEqual(enough);
        expect([minds!.server!.retries > 0, "unreachable" in minds!.faults]).toEqual([lockstep, !lockstep]);
      },
      180_000,
    );
  }
});
