// A model that fails, or answers nothing of use, must never pass for a result.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { describeSummary, type HostOptions, type Mind, MindFailed, openai, type Run } from "../src/index.js";
import { MindCounts, usableAnswers } from "../src/minds/counts.js";
import { chatReply, embedReply, fakeOllama, fakeTimer, instanceOf, MODELS, seeded } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { needs } from "./support/needs.js";
import { CLI, moonvale, scratch, testHost, worldWith } from "./support/scratch.js";

type Behaviour = NonNullable<Parameters<typeof fakeOllama>[0]>;

const TICKS = 300;
const FLAGS = ["--live", "--fresh", "--model", "hero", "--embedding", "none"];

const yard = (): string =>
  worldWith(`
it:verb({ name = "dig", ticks = 5, args = { depth = { type = "integer", min = 1, max = 9 } },
  run = function(me, _, step) me.dug = me.dug + step.depth end, memory = { text = "{me} dug {depth}" } })
it:kind({ name = "digger", sight = 20, state = { dug = 0 }, verbs = { "dig" } })
it:setup(function(w)
  for i = 1, 3 do w:spawn("digger", { name = "D" .. i, persona = "A digger." }) end
  w:event("note", { text = "the kettle sang", to = w:bodies(), weight = 1 })
  for i = 1, 12 do w:event("note", { text = "bell " .. i .. " rang", to = w:bodies(), weight = 1 }) end
end)
it:measure("dug", function(w) return w:sum("digger", "dug") end)`);

const status = (code: number): Response => Response.json({ error: "no" }, { status: code });

/** A server whose answer depends on the prompt alone, unless it is given some `trouble`. */
function steadyServer() {
  const state: { trouble?: Behaviour | undefined } = {};
  const steady: Behaviour = ({ messages, format }) =>
    format && chatReply(instanceOf(format, seeded(JSON.stringify(messages).length)));
  return Object.assign(
    state,
    fakeOllama(async (call) => (await state.trouble?.(call)) ?? steady(call)),
  );
}

async function hosted(options: HostOptions = {}) {
  const server = steadyServer();
  return { server, host: await testHost({ ...server.options, timer: fakeTimer(), ...options }) };
}

async function trail(run: Run) {
  const { digest, defaults, minds } = await run.summary();
  const counts = { ...minds, server: undefined };
  return { digest, defaults, counts, ledger: await run.ledger(), rows: await run.memories() };
}

async function trailAt(tick: number, started: Promise<Run>) {
  const run = await started;
  await run.advance(tick - run.tick);
  return trail(run).finally(() => run.close());
}

describe("where the world waits", () => {
  const LOCKSTEP = { live: true, lockstep: true, fresh: true };
  const OUTAGES: [string, Behaviour][] = [
    ["status 429", () => status(429)],
    ["status 400", () => status(400)],
    ["status 500", () => status(500)],
    ["refused", () => Promise.reject(new TypeError("refused"))],
    ["status 500", ({ path }) => (path === "/api/embed" ? status(500) : undefined)],
  ];

  describe.each([
    ["plans", yard, { in_flight: 1 }],
    ["plans asked side by side, which land at once", yard, { in_flight: 3, lockstep_ticks: 0 }],
    ["plans that land together", yard, { in_flight: 3 }],
    ["turns", () => "werewolf", { in_flight: 2 }],
  ])("for %s", (_, worldOf, thought) => {
    test.each(OUTAGES)("an outage (%s) fails the run, which resumes as if there had been none", async (why, outage) => {
      const world = worldOf();
      const { server, host } = await hosted({ thought: { ...thought, recent_rows: 2, recall_rows: 2 } });
      const straight = await trailAt(TICKS, host.found(world, LOCKSTEP));
      const outageAfter = server.calls.length + 5;
      server.trouble = (call) => (server.calls.length > outageAfter ? outage(call) : undefined);

      const run = await host.found(world, LOCKSTEP);
      const failure: unknown = await run.advance(TICKS).catch((error: unknown) => error);
      await run.close();
      expect(failure).toBeInstanceOf(MindFailed);
      const stored = await host.storedRun(run.id);
      expect(stored).toMatchObject({ status: "failed", tick: run.tick, digest: null });
      expect(stored.error).toMatch(new RegExp(`^at tick ${run.tick} .*cannot go on: .*${why}`));

      server.trouble = undefined;
      expect(await trailAt(TICKS, host.resume(run.id))).toEqual(straight);
      expect(await trailAt(TICKS, host.fork(run.id, { at: 1 }))).toEqual(straight);
    });
  });

  test("a call that is never answered fails the run", async () => {
    const server = fakeOllama(() => new Promise(() => {}));
    const timer = { ...fakeTimer(), after: (_: number, act: () => void) => (setImmediate(act), () => {}) };
    const run = await (await testHost({ ...server.options, timer })).found(yard(), LOCKSTEP);
    await expect(run.advance(TICKS)).rejects.toThrow(/3 calls failed.*no answer within 120 s/);
  });

  test("a call that fails and then succeeds changes nothing but the count of retries", async () => {
    const { server, host } = await hosted();
    const world = yard();
    const straight = await trailAt(TICKS, host.found(world, LOCKSTEP));
    server.trouble = () => (server.calls.length % 3 === 0 ? undefined : status(429));
    const run = await host.found(world, LOCKSTEP);
    await run.advance(TICKS);
    expect(await trail(run)).toEqual(straight);
    expect(describeSummary(await run.summary()).join("\n")).toMatch(/retries +\d\d failed calls were made again/);
  });

  test("a model that repeats itself until Ollama gives up has given a cut answer, which no resume would mend", async () => {
    const { server, host } = await hosted();
    server.trouble = ({ format }) => format && new Response('{"message":{"content":"\\n"},"done":false}\n'.repeat(31));
    const { counts } = await trailAt(30, host.found(yard(), LOCKSTEP));
    expect(counts.faults).toEqual({ cut: 3 });
  });

  test("a mind of the user's own that throws fails the run, which resumes", async () => {
    let lastGoodTick = Infinity;
    const own: Mind = ({ tick }) => {
      if (tick > lastGoodTick) throw new Error("out of credit");
      return [{ verb: "dig", depth: 1 + (tick % 9) }];
    };
    const host = await testHost({ minds: { own }, timer: fakeTimer() });
    const world = yard();
    const started = async (): Promise<Run> => {
      const run = await host.found(world, { lockstep: true });
      await run.cast("D1", { mind: "own" });
      return run;
    };
    const straight = await trailAt(TICKS, started());
    lastGoodTick = 100;
    await expect(trailAt(TICKS, started())).rejects.toThrow(/waiting for D1.*out of credit/);
    lastGoodTick = Infinity;
    expect(await trailAt(TICKS, host.resume("last"))).toEqual(straight);
  });

  test("a failure on a tape lands as it did, even for a turn", async () => {
    const { host } = await hosted({ models: { ...MODELS, embedding: null } });
    const tape = join(scratch(), "fishery.tape");
    const recorded = await trailAt(1, host.found("fishery", { live: true, record: tape }));
    const [header, ...rest] = readFileSync(tape, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const failed = { type: "landing", seq: 0, tick: 0, calls: [], failure: { kind: "http_429", message: "busy" } };
    const later = rest.map((each) => ("seq" in each ? { ...each, seq: each.seq + 1 } : each));
    const records = [header, rest[0], failed, ...later];
    writeFileSync(tape, records.map((each) => `${JSON.stringify(each)}\n`).join(""));
    const replayed = await trailAt(1, host.found("fishery", { from: tape }));
    expect(replayed).toMatchObject({ digest: recorded.digest, counts: { faults: { http_429: 1 } } });
  });
});

describe("the command line", () => {
  async function commandLine() {
    const server = steadyServer();
    const cwd = scratch();
    const url = await served(server.fetch);
    const ask = (...args: string[]) => moonvale([...args, "--server", url], { cwd, input: "wait 60\n" });
    return { server, cwd, ask };
  }

  test("says where a run failed and how to go on", async () => {
    const { server, ask } = await commandLine();
    server.trouble = () => status(400);
    const { code, stderr } = await ask("run", yard(), "--ticks", "100", "--lockstep", ...FLAGS);
    expect(code).toBe(1);
    expect(stderr).toMatch(
      /error: at tick 20 .*status 400: no\nSaved at tick 20. To go on: moonvale resume \w+ --ticks 80/,
    );
    server.trouble = undefined;
    expect(await ask("resume", "last", "--ticks", "80")).toMatchObject({ code: 0 });
  });

  test("says how to go on from a game or a script, and lists what the failed run had met", async () => {
    const { server, cwd, ask } = await commandLine();
    writeFileSync(join(cwd, "wait.txt"), "wait 60\n");
    for (const args of [["play"], ["run", "--script", "wait.txt"]]) {
      const good = server.chats().length + 1;
      server.trouble = () => (server.chats().length > good ? status(400) : chatReply(""));
      const { code, stderr } = await ask(...args, yard(), "--lockstep", ...FLAGS);
      expect(stderr).toMatch(/status 400: no\nSaved at tick \d+. To go on: moonvale resume \w+/);
      expect(code).toBe(1);
    }
    expect((await moonvale(["runs"], { cwd })).stdout).toMatch(/ failed +1 +1 +0 /);
  });

  const atTerminal = needs("script", process.platform === "linux" && spawnSync("script", ["--version"]).status === 0);
  atTerminal("exits 1 from a watched run that got no usable answer", async () => {
    const server = steadyServer();
    server.trouble = () => chatReply("");
    const words = `run fishery --watch --port 0 --ticks 1 --hz 0 --server ${await served(server.fetch)} ${FLAGS.join(" ")}`;
    const child = spawn("script", ["-qefc", `exec '${process.execPath}' '${CLI}' ${words}`, "/dev/null"], {
      cwd: scratch(),
    });
    onTestFinished(() => void child.kill());
    let output = "";
    child.stdout.on("data", (chunk) => (output += chunk));
    await vi.waitUntil(() => server.chats().length > 1, 20_000);
    child.stdin.write("\x03");
    expect(await once(child, "close")).toEqual([1, null]);
    expect(output).toContain("error: no mind gave a usable answer");
  });

  test("marks the runs of a sweep that spent their budget", async () => {
    const { cwd, ask } = await commandLine();
    const flags = ["--ticks", "100", "--max-calls", "2", ...FLAGS];
    const { stdout } = await ask("sweep", yard(), "--seeds", "1", "--out", "a.csv", ...flags);
    expect(stdout).toContain("1 (1 out of budget)");
    expect(readFileSync(join(cwd, "a.csv"), "utf8")).toMatch(
      /,budget_spent,dug,tokens_in,tokens_out\n.*,true,\d+,200,20\n/,
    );
    expect((await ask("run", yard(), "--lockstep", ...flags)).stdout).toMatch(/budget +spent/);
  });

  test("exits 1 from a run, resume, fork or play that got no usable answer, and lists its troubles", async () => {
    const { server, cwd, ask } = await commandLine();
    const world = yard();
    expect(await ask("run", world, "--ticks", "110", "--lockstep", ...FLAGS)).toMatchObject({ code: 0 });
    server.trouble = () => chatReply('{"ste', "length");
    for (const [args, why] of [
      [["resume", "last", "--ticks", "100"], / after tick 110: all \d+ requests/],
      [["fork", "last", "--ticks", "100"], / after tick 210: all \d+ requests/],
      [["play", world, "--lockstep", ...FLAGS], /: all \d+ requests/],
      [["run", "werewolf", "--ticks", "3", ...FLAGS], /: all \d+ requests/],
    ] as const) {
      const { code, stderr } = await ask(...args);
      expect(stderr).toMatch(new RegExp(`error: no mind gave a usable answer${why.source}.*cut off`));
      expect(code).toBe(1);
    }
    const { stdout } = await moonvale(["runs", "--limit", "1"], { cwd });
    expect(stdout).toMatch(/faults +refusals +defaults\n.* ([1-9]\d*) +\1 +[1-9]\d* .*no mind gave a usable answer/);
  });

  test("shows a sweep's faults, refusals and defaults in its table and its CSV", async () => {
    const { server, cwd, ask } = await commandLine();
    server.trouble = ({ messages }) => (messages.at(-1)!.content.startsWith("You are Ada") ? chatReply("") : undefined);
    const { code, stdout } = await ask("sweep", "fishery", "--seeds", "1", "--ticks", "1", "--out", "a.csv", ...FLAGS);
    expect(code).toBe(0);
    expect(stdout).toMatch(/faults +refusals +defaults +tokens in +tokens out\n.* empty 3 +proposals 3 +1 +700 +70\n/);
    expect(readFileSync(join(cwd, "a.csv"), "utf8")).toMatch(/outcome,faults,refusals,defaults,.*\n.*,3,3,1,/);

    server.trouble = () => chatReply("");
    const failed = await ask("sweep", "fishery", "--seeds", "2", "--ticks", "1", ...FLAGS);
    expect(failed).toMatchObject({ code: 1, stdout: expect.stringMatching(/ 0 \(1 failed\)\n$/) });
    expect(failed.stderr).toContain("no mind gave a usable answer");
  });
});

test("a run that cannot pay for a turn is stored with its counts and measures, and no digest", async () => {
  const { host } = await hosted({ thought: { max_calls: 2 } });
  const run = await host.found("fishery", { live: true });
  const measures = await run.measures();
  await expect(run.advance(1)).rejects.toThrow("the budget is spent");
  await run.close();
  const minds = { calls: 2, budgetSpent: true };
  expect(await host.storedRun(run.id)).toMatchObject({ status: "failed", digest: null, measures, minds });
});

test("a model that gives nothing usable is named beside a healthy one, but not for one unlucky answer", async () => {
  const { server, host } = await hosted();
  server.trouble = ({ model, format }) => (model === "other" && format ? chatReply("{", "length") : undefined);
  const run = await host.found(yard(), { live: true, lockstep: true });
  await run.cast("D1", { model: "other" });
  await run.advance(70);
  const early = (await run.summary()).minds!;
  expect(early).toMatchObject({ unusable: 1, unanswered: undefined });
  const { counts } = await trailAt(TICKS, Promise.resolve(run));
  expect(counts.usable).toBeGreaterThan(0);
  expect(counts.unanswered).toMatch(/^"other" gave no usable answer in \d+ requests.*cut off/);
});

test("a run that ends while its first answer is still awaited is no result", async () => {
  const { server, host } = await hosted();
  server.trouble = () => new Promise(() => {});
  const { counts } = await trailAt(TICKS, host.found(yard(), { live: true }));
  expect(counts).toMatchObject({ usable: 0, unanswered: expect.stringContaining("no answer had landed by tick 300") });
});

test("faults that were stored before answers were told apart do not count as usable", () => {
  const stored = { requests: 6, landings: 6, drops: 0, catchUps: 1, calls: 5, tokensIn: 0, tokensOut: 0 };
  expect(usableAnswers(MindCounts.parse({ ...stored, faults: [["http_429", 2]] }))).toBe(3);
});

test("answers that the law refuses are still the model's own choices", async () => {
  const { host } = await hosted();
  const { counts, ledger } = await trailAt(
    50,
    host.found(yard(), { live: true, lockstep: true, law: [{ never: "dig" }] }),
  );
  expect(ledger.map(({ check }) => check)).toEqual(["law", "law", "law"]);
  expect(counts).toMatchObject({ usable: 3, unanswered: undefined });
});

test.each<[string, Behaviour]>([
  ["status 429", () => status(429)],
  ["cut off", ({ format }) => format && chatReply("{", "length")],
])("a sweep's runs that met %s are failures, and the same sweep later gives the true figures", async (why, trouble) => {
  const { server, host } = await hosted();
  const world = yard();
  const design = { seeds: [1, 2], ticks: 100, live: true };
  const { cells } = await host.sweep(world, { ...design, fresh: true });
  server.trouble = trouble;
  const failed = await host.sweep(world, design);
  expect(failed).toMatchObject({ done: 0, failed: 2 });
  expect(failed.cells[0]!.measures).toEqual({});
  expect(failed.cells[0]!.failed[0]!.error).toContain(why);
  server.trouble = undefined;
  const mended = await host.sweep(world, design);
  expect(mended).toMatchObject({ done: 2, failed: 0, reused: 0, cells: [{ measures: cells[0]!.measures }] });
  expect(cells[0]!.measures["dug"]!.mean).toBeGreaterThan(0);
});

describe("a recording", () => {
  const textsBeside = (tape: string): string[] =>
    readdirSync(dirname(tape)).map((name) => readFileSync(join(dirname(tape), name), "utf8"));

  test.each<[string, boolean, Behaviour]>([
    ["an outage", false, () => status(503)],
    ["an outage in lockstep", true, () => status(503)],
    ["cut answers", true, ({ format }) => format && chatReply("{", "length")],
  ])("that meets only %s leaves the tape as it was", async (_, lockstep, trouble) => {
    const { server, host } = await hosted();
    const record = join(scratch(), "yard.tape");
    await trailAt(100, host.found(yard(), { live: true, lockstep: true, record }));
    const good = readFileSync(record, "utf8");
    server.trouble = trouble;
    const run = await host.found(yard(), { live: true, lockstep, record, hz: 100 });
    await run.cast("D1", { model: "other" });
    await run.cast("D2", { model: "other" });
    await run.cast("D3", { model: "other" });
    await run.advance(TICKS).catch(() => {});
    await run.close();
    expect(textsBeside(record)).toEqual([good]);
  });

  test("that goes as far with fewer answers keeps the old tape beside it, and one that fails keeps its own", async () => {
    const record = join(scratch(), "yard.tape");
    const options = { live: true, lockstep: true, record };
    await trailAt(TICKS, (await hosted()).host.found(yard(), options));
    const good = readFileSync(record, "utf8");

    const other = await hosted({ models: { ...MODELS, small: { name: "other" } } });
    other.server.trouble = () => (other.server.chats().length > 3 ? status(503) : undefined);
    await expect(
      other.host.found(yard(), options).then((run) => run.advance(TICKS).finally(() => run.close())),
    ).rejects.toThrow(MindFailed);
    expect(textsBeside(record)).toEqual([good, expect.stringContaining('"model":"other"')]);

    await trailAt(TICKS, (await hosted({ thought: { max_calls: 4 } })).host.found(yard(), options));
    expect(readFileSync(record, "utf8")).not.toBe(good);
    expect(textsBeside(record)).toContain(good);
  });

  test("of a script, made during an outage, leaves the tape as it was", async () => {
    let code = 200;
    const host = await testHost({ fetch: () => ({ status: code, body: "{}" }) });
    const record = join(scratch(), "calls.tape");
    const source = 'return require("host").fetch({ url = "http://mock/" }).status';
    await host.eval({ source, record });
    const good = readFileSync(record, "utf8");
    code = 503;
    expect(await host.eval({ source, record })).toBe(503);
    expect(textsBeside(record)).toEqual([good]);
  });
});

describe("a text that the embedding server refuses", () => {
  test.each<[string, (texts: string[]) => Response]>([
    ["with a status", () => status(500)],
    ["by leaving it out", (texts) => embedReply(texts.slice(1))],
  ])("%s costs only its own vector, and the run replays and resumes", async (_, refuse) => {
    const { server, host } = await hosted({ thought: { recall_rows: 12 } });
    server.trouble = ({ input }) => (input?.some((text) => text.includes("kettle")) ? refuse(input) : undefined);
    const world = yard();
    const options = { live: true, lockstep: true };
    const record = join(scratch(), "yard.tape");
    const live = await trailAt(TICKS, host.found(world, { ...options, record }));
    expect(live.counts.faults).toEqual({ no_vector: 1 });
    expect(live.ledger.filter(({ ok }) => ok).length).toBeGreaterThan(10);
    expect(readFileSync(record, "utf8").match(/"text":"[^"]*","vector":""/g)).toEqual([
      expect.stringContaining("kettle"),
    ]);
    expect(await trailAt(TICKS, host.found(world, { from: record }))).toEqual(live);
    await trailAt(130, host.found(world, options));
    server.trouble = undefined;
    expect(await trailAt(TICKS, host.resume("last"))).toEqual(live);
  });

  test("may be the question itself", async () => {
    const { server, host } = await hosted();
    server.trouble = ({ input }) => (input?.some((text) => text.includes("matters")) ? status(500) : undefined);
    const { ledger } = await trailAt(30, host.found(yard(), { live: true, lockstep: true }));
    expect(ledger[0]!.recalled!.map(({ relevance }) => relevance)).toEqual(Array.from({ length: 8 }, () => 0));
  });
});

describe("a server that reports no usage", () => {
  const answer = '{"steps":[{"verb":"dig","depth":1}]}';
  const event = JSON.stringify({ choices: [{ delta: { content: answer }, finish_reason: "stop" }] });
  const speaksOpenAi = openai("http://mock/v1", {
    fetch: async (url) =>
      (url as string).endsWith("/models")
        ? Response.json({ data: [{ id: "hero" }, { id: "small" }] })
        : new Response(`data: ${event}\n\n`),
  });
  const speaksOllama = fakeOllama(() => Response.json({ message: { content: answer }, done: true })).options
    .servers[0]!;

  test.each([speaksOpenAi, speaksOllama])("at $label is still held to the budget, by an estimate", async (server) => {
    const models = { ...MODELS, embedding: null };
    const host = await testHost({ servers: [server], models, thought: { max_tokens: 1000 } });
    const world = yard();
    const record = join(scratch(), "yard.tape");
    const run = await host.found(world, { live: true, lockstep: true, record });
    await run.advance(TICKS);
    expect(describeSummary(await run.summary()).join("\n")).toMatch(/tokens +\d,?\d+ in, \d+ out; an estimate/);
    const live = await trailAt(TICKS, Promise.resolve(run));
    expect(live.counts).toMatchObject({ requests: 3, estimated: 3 });
    expect(await trailAt(TICKS, host.found(world, { from: record }))).toEqual(live);
  });
});

test.each(["```json\n@\n```", "```\n@```\n", "<think>\nhm {}\n</think>\n@", "<think></think>\n```json\n@\n```"])(
  "an answer wrapped as %j is read, and the tape keeps all that was written",
  async (wrapping) => {
    const { server, host } = await hosted();
    const raw = wrapping.replace("@", '{"steps":[{"verb":"dig","depth":7}]}');
    server.trouble = ({ format }) => format && chatReply(raw);
    const world = yard();
    const record = join(scratch(), "yard.tape");
    const live = await trailAt(30, host.found(world, { live: true, lockstep: true, record }));
    expect(live.ledger[0]).toMatchObject({ ok: true, proposal: '[{"verb":"dig","depth":7}]' });
    expect(await trailAt(30, host.found(world, { from: record }))).toEqual(live);
    expect(live.ledger[0]!.thinking).toBe(wrapping.includes("hm") ? "hm {}" : undefined);
    if (wrapping.includes("`")) expect(readFileSync(record, "utf8")).toContain('"raw":"```');
  },
);

describe("a text argument", () => {
  async function offered(job: "turn" | "plan" | "line", max: string, thought = {}) {
    const world = worldWith(`
local text = { type = "text", ${max} }
it:verb({ name = "tell", speech = ${job === "line"}, args = { text = text, to = ${job === "line" ? '{ type = "body" }' : "nil"} } })
it:kind({ name = "teller", sight = 20, verbs = { "tell" }, turns = ${job === "turn"} })
it:setup(function(w)
  local teller = w:spawn("teller", { name = "A", persona = "Wordy." })
  w:spawn("teller", { name = "B" })
  if ${job === "turn"} then w:ask({ teller }, { verbs = "tell", text = "Well?" }) end
end)`);
    const { server, host } = await hosted({ thought });
    const run = await host.found(world, { live: true, lockstep: true });
    if (job === "line") await run.propose("B", [{ verb: "tell", to: "A", text: "Well?" }]);
    await run.advance(30);
    const call = server.chats()[0]!;
    const maxLength = /"maxLength":(\d+)/.exec(JSON.stringify(call.format))?.[1];
    return [maxLength && Number(maxLength), (call.options as { num_predict?: number }).num_predict];
  }

  test.each([
    ["turn", "max = 800", 800, 48 + 256 + 800],
    ["line", "max = 800", 800, 48 + 800],
    ["plan", "max = 400", 400, 256 + 3 * 400],
    ["turn", "max = 20", 20, 48 + 256],
    ["turn", "", 144, 48 + 256],
    // Such a limit in a schema would crash Ollama.
    ["turn", "max = 5000", undefined, 48 + 256 + 4096 / 2],
  ] as const)("of a %s with { %s } is offered %s characters, in %i tokens", async (job, max, characters, tokens) => {
    expect(await offered(job, max)).toEqual([characters, tokens]);
  });

  test("is kept short without full_texts", async () => {
    expect(await offered("turn", "max = 800", { full_texts: false })).toEqual([144, 48 + 256]);
  });
});
