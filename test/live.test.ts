// Against a real Ollama with the model of scripts/tiny-model.mjs, whose weights are random.
import { join } from "node:path";
import { describe, expect } from "vitest";
import { Console, ollama, openai } from "../src/index.js";
import { needs } from "./support/needs.js";
import { moonvale, scratch, testHost } from "./support/scratch.js";

const MODEL = "moonvale-tiny";
const address = process.env.OLLAMA_HOST ?? "127.0.0.1:11434";
const served = await ollama(address)
  .models(AbortSignal.timeout(3000))
  .catch(() => []);
const live = needs(
  `Ollama with ${MODEL}`,
  served.some(({ name }) => name === `${MODEL}:latest`),
);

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
