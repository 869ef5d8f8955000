// Rate limits, prices, the cache and estimates.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { describeSummary, type HostOptions, openai, type RunOptions, sqlite } from "../src/index.js";
import { Meter } from "../src/models/meter.js";
import { chatReply, embedReply, fakeOllama, fakeTimer, instanceOf, MODELS, seeded } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { standIn } from "./support/hosted-services.js";
import { CLI, moonvale, scratch, testHost, worldWith } from "./support/scratch.js";

type Behaviour = NonNullable<Parameters<typeof fakeOllama>[0]>;

const TICKS = 400;
const LOCKSTEP = { live: true, lockstep: true };
const PRICE = { input: 1000, output: 10_000 };
/** Every call of the stand-in has 100 tokens in and 10 out. */
const CALL_COST = 0.2;

/** The weather, which is in every prompt from then on, is told half way. */
const yard = (): string =>
  worldWith(
    `
it:verb({ name = "dig", ticks = 5, args = { depth = { type = "integer", min = 1, max = 9999 } },
  run = function(me, _, step) me.dug = me.dug + step.depth end, memory = { text = "{me} dug {depth}" } })
it:kind({ name = "digger", state = { dug = 0 }, verbs = { "dig" }, view = function(_, w) return w.tick >= 200 and w.params.weather or "" end })
it:setup(function(w) for i = 1, 3 do w:spawn("digger", { name = "D" .. i, persona = "A digger." }) end end)
it:measure("dug", function(w) return w:sum("digger", "dug") end)`,
    'params = { weather = "dry" }',
  );

/** Its answers depend on the prompt alone, and on the seed when it samples. */
const steady: Behaviour = ({ messages, format, options }) => {
  const seed = options?.temperature === 0 ? 0 : (options as { seed?: number } | undefined)?.seed;
  return format && chatReply(instanceOf(format, seeded(JSON.stringify(messages).length + (seed ?? 0))));
};

const withRoles = (role: object, embedding = {}) => ({
  hero: { ...MODELS.hero, ...role },
  small: { ...MODELS.small, ...role },
  embedding: { ...MODELS.embedding, ...embedding },
});
const PRICED = withRoles({ price: PRICE }, { price: { input: 0 } });

async function hosted(options: HostOptions = {}, trouble: Behaviour = () => undefined) {
  const server = fakeOllama(async (call) => (await trouble(call)) ?? steady(call));
  const timer = options.timer ?? fakeTimer();
  const host = await testHost({
    ...server.options,
    timer,
    ...options,
    thought: { recall_rows: 2, reflect_weight: null, ...options.thought },
  });
  const world = yard();
  async function play(given: RunOptions = {}) {
    const run = await host.found(world, { ...LOCKSTEP, ...given });
    const notices: string[] = [];
    run.on("notice", ({ text }) => notices.push(text));
    await run.advance(TICKS);
    return { ...(await run.summary()), ledger: await run.ledger(), notices };
  }
  return { server, timer, host, world, play };
}

const throttle = (headers = {}): Response => Response.json({ error: "slow down" }, { status: 429, headers });

describe("limits", () => {
  test.each([{}, { "retry-after": "20" }, { "retry-after-ms": "5" }])(
    "a server that throttles nine calls in ten, with the headers %j, gives the digest of one that does not",
    async (headers) => {
      const random = seeded(7);
      const straight = await (await hosted()).play();
      const throttled = await (await hosted({}, () => (random() < 0.9 ? throttle(headers) : undefined))).play();
      expect([throttled.digest, throttled.ledger]).toEqual([straight.digest, straight.ledger]);
      expect(throttled.minds).toMatchObject({
        faults: {},
        server: { retries: expect.toSatisfy((count: number) => count > 150) },
      });
    },
  );

  test.each([
    ["seconds", { "retry-after": "20" }],
    ["a date", { "retry-after": "Mon, 04 Jan 2027 10:00:20 GMT", date: "Mon, 04 Jan 2027 10:00:00 GMT" }],
  ])("a wait that is asked for in %s is kept, and shown", async (_, headers) => {
    const times: number[] = [];
    const { play, timer } = await hosted({}, () => (times.push(timer.nowMs()) === 1 ? throttle(headers) : undefined));
    const summary = await play();
    expect(times[1]! - times[0]!).toSatisfy((ms: number) => ms >= 20_000 && ms <= 25_000);
    expect(summary.notices).toEqual([
      expect.stringMatching(/^waiting 2\d s to try again after .*status 429: slow down/),
    ]);
    expect(describeSummary(summary).join("\n")).toMatch(/waits +2\d/);
  });

  test("in real time the world goes on, and nothing is asked until the wait is over", async () => {
    const times: number[] = [];
    const { play, timer } = await hosted({}, () =>
      times.push(timer.nowMs()) === 1 ? throttle({ "retry-after": "20" }) : undefined,
    );
    const { minds, ledger } = await play({ lockstep: false, hz: 10 });
    expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(20_000);
    expect([minds!.faults, ledger.length > 0]).toEqual([{ http_429: 1 }, true]);
  });

  test.each([
    ["a wait of a day", () => throttle({ "retry-after": "86400" }), "asks for a wait of 86400 s"],
    [
      "no credit",
      () => Response.json({ error: { message: "No credit", code: "insufficient_quota" } }, { status: 429 }),
      "No credit",
    ],
  ])("%s stops the run at once", async (_, reply, message) => {
    const { play, timer } = await hosted({}, reply);
    await expect(play()).rejects.toThrow(message);
    await expect(play()).rejects.toThrow(/wait of 86400 s|No credit/);
    expect(timer.nowMs()).toBe(0);
  });

  test.each([{ requests_per_minute: 5 }, { tokens_per_minute: 1200 }])(
    "%j holds over all the runs of a sweep",
    async (limit) => {
      const times: number[] = [];
      const notices: string[] = [];
      const options = { models: withRoles({ ...limit, temperature: 1 }), notice: (text: string) => notices.push(text) };
      const { host, world, timer } = await hosted({ ...options, thought: { in_flight: 3 } }, ({ format }) =>
        format ? void times.push(timer.nowMs()) : undefined,
      );
      expect(await host.sweep(world, { seeds: [1, 2], ticks: 200, live: true, jobs: 2 })).toMatchObject({ done: 2 });
      const busiest = Math.max(...times.map((from) => times.filter((ms) => ms >= from && ms < from + 60_000).length));
      expect(busiest).toSatisfy((calls: number) => calls >= 3 && calls <= (limit.requests_per_minute ?? 1200 / 110));
      expect(notices[0]).toMatch(/^waiting \d+ s for the rate limit of small/);
    },
  );

  test.each([["run", "--lockstep"], ["sweep"]])("Ctrl-C ends the wait of a %s, which can go on", async (...command) => {
    const url = await served(fakeOllama(() => throttle({ "retry-after": "600" })).fetch);
    const flags = ["--live", "--server", url, "--model", "small", "--embedding", "none"];
    const child = spawn(process.execPath, [CLI, ...command, yard(), ...flags], { cwd: scratch() });
    onTestFinished(() => void child.kill("SIGKILL"));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    await vi.waitUntil(() => /waiting \d+ s/.test(output), 30_000);
    child.kill("SIGINT");
    expect(await once(child, "close")).toEqual([130, null]);
    expect(output).toMatch(/To go on: moonvale resume|The same command goes on/);
  });

  test("roles that share a model share its limit", async () => {
    const { play, timer } = await hosted({ models: { ...MODELS, hero: { name: "small", requests_per_minute: 12 } } });
    expect([(await play()).minds!.calls, timer.nowMs() > 60_000]).toEqual([24, true]);
  });

  test("no minute holds more than its limits, whatever the calls' sizes and times", async () => {
    const calls = fc.array(fc.record({ tokens: fc.integer({ min: 1, max: 500 }), gapMs: fc.nat(30_000) }), {
      maxLength: 40,
    });
    const property = fc.property(calls, fc.integer({ min: 1, max: 9 }), (list, requests_per_minute) => {
      let nowMs = 0;
      const meter = new Meter({ ...fakeTimer(), nowMs: () => nowMs });
      const made = list.map(({ tokens, gapMs }) => {
        nowMs += gapMs;
        nowMs += meter.pacedMs("m", { requests_per_minute, tokens_per_minute: 1000 }, tokens);
        meter.begin("m", { tokens, cost: 0 });
        return { nowMs, tokens };
      });
      for (const first of made) {
        const minute = made.filter((each) => each.nowMs >= first.nowMs && each.nowMs <= first.nowMs + 60_000);
        expect(minute.length).toBeLessThanOrEqual(requests_per_minute);
        expect(minute.reduce((sum, { tokens }) => sum + tokens, 0)).toBeLessThanOrEqual(1000);
      }
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("money", () => {
  test("a summary gives the cost of its tokens, and none if some have no price", async () => {
    const { play, server, host, world } = await hosted({ models: PRICED });
    const { minds } = await play();
    expect(minds!.cost).toBeCloseTo(CALL_COST * server.chats().length);
    expect(minds!.server!.paid).toBeCloseTo(minds!.cost!);
    const run = await host.found(world, LOCKSTEP);
    await run.cast("D1", { model: "other" });
    await run.advance(50);
    expect((await run.summary()).minds!.cost).toBeUndefined();
  });

  test.each([1, 16])(
    "a limit is never passed with %i calls at once, and the run resumes as if it had none",
    async (in_flight) => {
      const db = join(scratch(), "runs.db");
      const { play, server, host } = await hosted({
        models: PRICED,
        maxCost: 6,
        db: sqlite(db),
        thought: { in_flight },
      });
      await expect(play()).rejects.toThrow(/stops at tick \d+: .* has been spent.*limit of 6/);
      expect(CALL_COST * server.chats().length).toSatisfy((paid: number) => paid > 1 && paid <= 6);
      await host.close();
      const resumed = await (await hosted({ db: sqlite(db) })).host.resume("last");
      await resumed.advance(TICKS - resumed.tick);
      expect(await resumed.digest()).toBe((await (await hosted()).play()).digest);
    },
  );

  test("a limit stops a run in real time, is one for a whole sweep, and is refused without prices", async () => {
    await expect((await hosted({ models: PRICED, maxCost: 5 })).play({ lockstep: false, hz: 10 })).rejects.toThrow(
      "limit of 5",
    );
    const { host, world, server } = await hosted({ models: PRICED, maxCost: 12 });
    const result = await host.sweep(world, { seeds: [1, 2, 3, 4, 5, 6], temperatures: [1], ticks: TICKS, live: true });
    expect(result).toMatchObject({ done: 1, failed: 1, paid: expect.closeTo(CALL_COST * server.chats().length) });
    expect(result.paid).toBeLessThanOrEqual(12);
    await expect((await hosted({ maxCost: 1 })).play()).rejects.toThrow("needs a price for hero");
  });

  test("a limit is refused if a request takes away the limit of tokens", async () => {
    const models = withRoles({ price: PRICE, request: { options: { num_predict: null } } }, { price: { input: 0 } });
    await expect((await hosted({ models, maxCost: 9 })).play()).rejects.toThrow("needs a limit of tokens");
  });

  test("each model of an axis has its own price, or none", async () => {
    const models = { small: { price: PRICE }, embedding: null, prices: { hero: { input: 0, output: 1000 } } };
    const { host, world } = await hosted({ models });
    const { cells } = await host.sweep(world, { seeds: [1], ticks: 50, live: true, models: ["hero", "other"] });
    expect(cells.map(({ cost }) => cost)).toEqual([0.03, undefined]);
  });

  test("an estimate makes few calls, stores nothing, and is near what the sweep then takes", async () => {
    const { host, world, server } = await hosted({ models: PRICED, timer: undefined });
    const design = { seeds: [1, 2, 3], temperatures: [1], ticks: 1000 };
    const forecast = await host.estimate(world, design);
    expect([server.calls.length, await host.runs()]).toEqual([forecast.sample.calls, []]);
    const { cells, paid } = await host.sweep(world, { ...design, live: true });
    const calls = server.chats().length - forecast.sample.calls;
    expect(forecast.sample.calls).toBeLessThan(calls / 20);
    for (const ratio of [forecast.calls / calls, forecast.tokensIn / cells[0]!.tokensIn, forecast.cost! / paid!])
      expect(Math.abs(ratio - 1)).toBeLessThan(0.15);
  });

  test("the command line shows estimates, costs and the cache", async () => {
    const cwd = scratch({ "priced.json": JSON.stringify({ small: { price: PRICE } }) });
    const url = await served(fakeOllama(steady).fetch);
    const flags = [
      yard(),
      "--live",
      "--server",
      url,
      "--models",
      "priced.json",
      "--model",
      "small",
      "--embedding",
      "none",
    ];
    const say = async (...args: string[]) => (await moonvale([args[0]!, ...flags, ...args.slice(1)], { cwd })).stdout;
    expect(await say("run", "--estimate", "--ticks", "100")).toMatch(
      /from 3 real calls, which cost 0.600\n\ncalls +6\n.*\ncost +1\.\d\d\n/,
    );
    expect(await say("sweep", "--seeds", "1..2", "--ticks", "100")).toMatch(
      /tokens in +tokens out +cost\n.* 1,200 +120 +2.40\n\nEvery seed gave the same transcript.*\n\nThis command paid 1.20. The cache answered 6 calls./,
    );
    expect(await say("run", "--lockstep", "--ticks", "100")).toMatch(
      /cache +answered 6 calls\ncost +1.20 for these tokens; 0.00 paid now/,
    );
    expect(await say("run", "--lockstep", "--ticks", "100", "--fresh")).toContain("1.20 paid now");
  });
});

describe("the cache", () => {
  test.each([1, 3])("three cells that share their first half pay for it once, %i at a time", async (jobs) => {
    const { host, world, server } = await hosted({ models: PRICED });
    const design = { seeds: [1], params: { weather: ["dry", "rain", "snow!"] }, ticks: TICKS, live: true, jobs };
    const { cells, paid } = await host.sweep(world, design);
    const calls = cells[0]!.runs[0]!.minds!.calls;
    expect([calls, server.chats().length]).toEqual([24, 12 + 3 * 12]);
    expect(paid).toBeCloseTo(CALL_COST * 48);
    const fresh = await host.sweep(world, { ...design, fresh: true });
    expect(server.chats().length).toBe(48 + 3 * 24);
    expect(fresh.cells.map(({ runs }) => runs[0]!.digest)).toEqual(cells.map(({ runs }) => runs[0]!.digest));
  });

  test("serves another host, vectors too, until the run that paid is removed", async () => {
    const db = join(scratch(), "runs.db");
    const first = await hosted({ db: sqlite(db) });
    const paidFor = await first.play();
    expect(paidFor.minds!.server!.embedCalls).toBeGreaterThan(0);
    await first.host.close();
    const { play, server, host } = await hosted({ db: sqlite(db) });
    expect([(await play()).ledger, server.calls]).toEqual([paidFor.ledger, []]);
    await host.removeRuns(paidFor.run);
    await play();
    expect(server.chats().length).toBe(first.server.chats().length);
  });

  test.each([
    ["at a temperature", { temperature: 0.8 }],
    ["by a model that is sent no temperature", { request: { options: { temperature: null } } }],
  ])("keeps apart the seeds that are sampled %s", async (_, role) => {
    const { play } = await hosted({ models: withRoles(role) });
    const runs = [await play({ seed: 1 }), await play({ seed: 2 }), await play({ seed: 1 })];
    expect(runs.map(({ minds }) => minds!.server!.cached)).toEqual([0, 0, 24]);
    expect(runs[1]!.measures).not.toEqual(runs[0]!.measures);
  });

  test.each([{ thinking: "low" }, { max_tokens: 99 }, { request: { options: { top_k: 1 } } }])(
    "does not answer for a role with %j",
    async (role) => {
      const db = join(scratch(), "runs.db");
      await (await hosted({ db: sqlite(db) })).play();
      expect((await (await hosted({ db: sqlite(db), models: withRoles(role) })).play()).minds!.server!.cached).toBe(0);
    },
  );

  test("seeds at temperature 0 pay once for what they share, even side by side", async () => {
    const { host, world, server } = await hosted();
    await host.sweep(world, { seeds: [1, 2, 3, 4], ticks: 50, live: true, jobs: 4 });
    expect(server.chats().length).toBe(3);
  });

  test("a fresh fork asks again, and so does a recording whose small role has changed", async () => {
    const record = join(scratch(), "yard.tape");
    const first = await hosted({ models: withRoles({ name: "other" }) });
    await first.play({ record });
    await (await first.host.fork("last", { at: 0, fresh: true })).advance(TICKS);
    expect(first.server.chats().length).toBe(2 * 24);
    await first.host.close();
    const second = await hosted({
      models: { ...withRoles({ name: "other" }), small: { name: "other", thinking: "high" } },
    });
    await second.play({ record });
    expect(second.server.chats().length).toBe(24);
  });

  test("a server with no digests shares no answers, and no finished runs, with another", async () => {
    const db = join(scratch(), "runs.db");
    for (const address of ["127.0.0.1:1/v1", "127.0.0.1:2/v1", "127.0.0.1:2/v1?deployment=b"]) {
      const server = standIn("lmStudio");
      const role = { name: "qwen3.5-9b" };
      const models = { hero: role, small: role, embedding: null };
      const { host, world } = await hosted({ db: sqlite(db), servers: [openai(`http://${address}`, server)], models });
      await host.sweep(world, { seeds: [1], ticks: 50, live: true });
      expect(server.requests.length, address).toBe(3);
    }
  });

  test("vectors are not mixed with those of a model that had the same name", async () => {
    let size = 64;
    const { play } = await hosted(
      { models: withRoles({ temperature: 1 }) },
      ({ input }) => input && embedReply(input, size),
    );
    await play();
    size = 32;
    await expect(play({ seed: 2 })).rejects.toThrow("gives 32 numbers, and the cache holds 64");
  });

  test("keeps no answer that could not be read", async () => {
    let isBroken = true;
    const { play } = await hosted({}, ({ format }) => (format && isBroken ? chatReply("Hm.") : undefined));
    expect((await play()).minds!.usable).toBe(0);
    isBroken = false;
    expect((await play()).minds).toMatchObject({ usable: 24, faults: {} });
  });
});
