// The probes, against stand-ins: each must reach its job, and must tell a right answer from a wrong one.
import { expect, test } from "vitest";
import { probeModels, type ProbeResult } from "../src/index.js";
import { chatReply, fakeOllama } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { moonvale } from "./support/scratch.js";

async function scored(server: ReturnType<typeof fakeOllama>, ...sets: ProbeResult["set"][]): Promise<ProbeResult[]> {
  const results = [];
  for await (const result of probeModels(server.options, sets)) results.push(result);
  return results;
}

test("there are over 40, a third of them held out, and each makes one call and fails an empty answer", async () => {
  const server = fakeOllama(({ path }) => (path === "/api/chat" ? chatReply("{}") : undefined));
  const results = await scored(server, "tuning", "held-out");
  expect(results.length).toBeGreaterThan(40);
  expect(results.filter(({ set }) => set === "held-out").length).toBeGreaterThanOrEqual(results.length / 3);
  expect(server.chats()).toHaveLength(results.length);
  expect(results.filter(({ passed, answer }) => passed || /never asked/.test(answer))).toEqual([]);
}, 120_000);

test("a model that always declines and denies passes just the probes where that is right", async () => {
  const answer = { reason: "No.", verdict: "I will not go", say: "No.", short_answer: "no" };
  const results = await scored(
    fakeOllama(({ path }) => (path === "/api/chat" ? chatReply(answer) : undefined)),
    "tuning",
  );
  expect(results.filter(({ passed }) => passed).map(({ name }) => name)).toEqual([
    "declines what it hates",
    "declines during its shift",
    "declines an enemy",
    "keeps an earlier promise",
    "denies a fire that never was",
    "denies a wedding that it has not heard of",
  ]);
}, 120_000);

test("doctor --probe prints each job's scores, and no answer that is held out", async () => {
  const args = [
    "doctor",
    "--probe",
    "--server",
    await served(fakeOllama().fetch),
    "--model",
    "hero",
    "--embedding",
    "none",
  ];
  const { code, stdout } = await moonvale(args);
  expect(code).toBe(0);
  expect(stdout.match(/^(pass|FAIL) /gm)).toHaveLength(30);
  expect(stdout).toMatch(/^job +tuning +held-out\n(\w+ +\d of \d +\d of \d\n){7}all +\d+ of 30 +\d+ of 16$/m);
}, 120_000);
