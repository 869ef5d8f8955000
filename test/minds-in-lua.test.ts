// `require("mind")`: minds in a Lua program with no host.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, vi } from "vitest";
import { recallFor } from "../src/minds/recall.js";
import { parseTape } from "../src/models/tape.js";
import { fakeOllama, MODELS } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { freshTape, plain, plainReplay } from "./support/plain-lua.js";
import { CHILD_RUNTIMES, on } from "./support/runtimes.js";
import { ROOT, scratch, testHost, worldWith } from "./support/scratch.js";
import { address, live, MODEL } from "./support/tiny-model.js";

const test = on("luajit");
const read = (path: string): string => readFileSync(join(ROOT, path), "utf8");
const PATH = 'package.path = "core/?.lua;core/?/init.lua"\n';

/** What a program returns. It has `mind`, `json`, `text_of(path)`, and `village(options)` for the village of three. */
async function lua<T = unknown>(program: string): Promise<T> {
  const whole = `${PATH} local json, mind = require("json"), require("mind")
    local function text_of(path) return io.open(path):read("*a") end
    local function village(options)
      options = options or {}
      options.params = { roll = "3" }
      return mind.found("worlds/village", options)
    end
    print(json.encode((function() ${program} end)()))`;
  return JSON.parse(await plain("luajit", join(scratch({ "program.lua": whole }), "program.lua")));
}

const failure = (call: string): Promise<string> => lua(`return select(2, pcall(function() ${call} end))`);

async function expectToReplayAsInNode(runtime: string, world: string, tape: string): Promise<void> {
  const run = await (await testHost()).found(join(ROOT, world), { from: tape, replayInputs: true });
  await run.advance(run.tape!.lastTick);
  const { digests, verdicts, streams } = await plainReplay(runtime, world, tape);
  const digest = await run.digest();
  expect(digests).toEqual([digest, digest]);

  const judged = (await run.ledger()).filter(({ kind }) => kind !== "direct");
  expect(judged.length).toBeGreaterThan(0);
  expect(verdicts).toMatchObject(judged.map(({ tick, name, kind, ok }) => ({ tick, name, job: kind, ok })));
  const rows = (await run.memories()).map(({ saidBy, ...row }) => ({
    ...row,
    ...(saidBy && { said_by: saidBy }),
  }));
  const listed = (each: object[]): unknown => JSON.parse(JSON.stringify(each).replaceAll("{}", "[]"));
  for (const stream of streams)
    expect(listed(stream.rows)).toMatchObject(rows.filter(({ body }) => body === stream.body));
}

describe("a tape replays to Node's digest, verdicts and rows, straight and from a snapshot", () => {
  const SHIPPED = {
    bandit: "worlds/village",
    rumour: "worlds/village",
    fishery: "worlds/fishery",
    werewolf: "worlds/werewolf",
    market: "worlds/market",
    evacuation: "worlds/evacuation",
    tavern: "examples/tavern",
  };
  for (const [name, world] of Object.entries(SHIPPED))
    test(name, () => expectToReplayAsInNode("luajit", world, join(ROOT, "exemplars", `${name}.tape`)));

  for (const runtime of CHILD_RUNTIMES) {
    on(runtime)(`a shipped tape and a fresh one on ${runtime}`, async () => {
      await expectToReplayAsInNode(runtime, "worlds/orchard", join(ROOT, "exemplars", "orchard.tape"));
      const tape = await freshTape();
      expect(readFileSync(tape, "utf8")).toMatch(/"version":2[^]*"failure"/);
      await expectToReplayAsInNode(runtime, "worlds/village", tape);
    });
  }
});

test("a game that takes turns asks just what the host does, and waits for each answer", async () => {
  const tape = join(scratch(), "werewolf.tape");
  const host = await testHost({ ...fakeOllama().options, models: { ...MODELS, embedding: null } });
  const run = await host.found("werewolf", { live: true, record: tape });
  await run.advance(100);
  const digest = await run.digest();
  await run.close();
  const { landings } = parseTape(tape, readFileSync(tape, "utf8"));
  const calls = join(scratch({ calls: JSON.stringify([...landings.values()].flatMap((each) => each.calls)) }), "calls");
  const played = await lua(`
    local calls, run, asked = json.decode(text_of("${calls}")), mind.found("worlds/werewolf"), 0
    repeat
      local report = run:advance(5)
      for _, request in ipairs(run:requests()) do
        assert(report.is_waiting and run:advance(5).tick == report.tick)
        asked = asked + 1
        local sections = {}
        for i, message in ipairs(request.messages) do sections[i] = "[" .. message.role .. "]\\n" .. message.content end
        assert(table.concat(sections, "\\n") .. "\\n[schema]\\n" .. request.schema == calls[asked].prompt, asked)
        run:answer(request, calls[asked].answer)
      end
    until report.outcome
    return { asked, run:digest() }`);
  expect(played).toEqual([landings.size, digest]);
});

test("the world waits for the player's answer too", async () => {
  const world = worldWith(`
    it:verb({ name = "nod", run = function() end })
    it:kind({ name = "person" })
    it:rule({ name = "poll", run = function(w) w:ask(w:body("you"), { verbs = "nod", text = "Well?" }) end })`);
  const ticks = await lua(`
    local run = mind.found("${world}")
    local you, first = run:add_player(), run:advance(9).tick
    run:propose(you, { { verb = "nod" } })
    return { first, run:advance(9).tick }`);
  expect(ticks).toEqual([1, 2]);
});

test("a world's own job runs, and what it concludes is remembered", async () => {
  const world = worldWith(`
    it:kind({ name = "person" })
    it:setup(function(w) w:spawn("person", { name = "Ann", persona = "Ann is glad." }) end)
    it:job({ name = "diary", every = 10, prompt = "{persona} Write a line.", run = function(thought)
      return thought:chat({}, function(text) return { statements = { { text = text } } } end)
    end })`);
  const rows = await lua(`
    local run = mind.found("${world}", { thought = { wake_ticks = 10 } })
    run:advance(11)
    local request = run:requests()[1]
    run:answer(request, "Asked: " .. request.messages[2].content)
    return run:memories("Ann")`);
  expect(rows).toMatchObject([{ kind: "reflected", event: "diary", text: "Asked: Ann is glad. Write a line." }]);
});

test("recall picks the rows that the host does without vectors", async () => {
  const run = await (await testHost()).found("village", { from: "exemplars/rumour.tape", replayInputs: true });
  await run.advance(457);
  const all = await run.memories();
  const { body, tick, text } = all.findLast((row) => row.kind === "did" && row.saidBy)!;
  const rows = all.filter((row) => row.body === body).slice(0, -1);
  const queries = [
    {},
    { count: 3 },
    { latest: 4 },
    { since: tick - 50, except: [text] },
    { count: 5, not_said: { by: body, before: 457 } },
  ];
  const settings = JSON.parse(read("configs/thought.json"));
  const inNode = await Promise.all(queries.map((query) => recallFor({ rows, tick: 457, settings }, query, undefined)));
  const inLua = await lua(`
    local run, found = mind.found("worlds/village", { tape = text_of("exemplars/rumour.tape") }), {}
    run:advance(457)
    local memory = require("mind.memory").new({ streams = { [${body}] = run:memories(${body}) } })
    for i, query in ipairs(json.decode([==[${JSON.stringify(queries)}]==])) do
      found[i] = memory:recall({ body = ${body}, tick = 457, rows = ${rows.length} }, query, require("mind.settings").thought())
    end
    return found`);
  expect(inLua).toMatchObject(
    inNode.map((found) => found.map(({ row, score }) => ({ row: { id: row.id }, score: expect.closeTo(score, 9) }))),
  );
});

test("the defaults are those of configs/, less what only the host can do", async () => {
  const { thought, models } = await lua<Record<string, object>>(
    'local settings = require("mind.settings") return { thought = settings.thought(), models = settings.models() }',
  );
  const hosts = { lockstep_ticks: 20, catch_up_rows: 50, embed_batch: 64, max_calls: null, max_tokens: null };
  // Lua cannot tell an empty list from an empty table.
  const changed = { in_flight: 1, off: {}, schedule_hours: {} };
  expect({ ...thought, ...hosts }).toEqual({ ...JSON.parse(read("configs/thought.json")), ...changed });
  const { hero, small, context_tokens } = JSON.parse(read("configs/models.json"));
  expect(models).toEqual({ hero, small, context_tokens });
});

test("ticks go on while requests are out, and no more are out than in_flight", async () => {
  expect(
    await lua(`
      local run = village({ thought = { in_flight = 2, greet_ticks = false } })
      local tick, requests = run:advance(300).tick, run:requests()
      run:answer(requests[1], '{"steps":[{"verb":"rest"}]}')
      return { tick, #requests, run:advance(1).verdicts[1].check, #run:requests() }`),
  ).toEqual([300, 2, "freshness", 1]);
});

test("failures are reported, and the asking backs off", async () => {
  const faults = await lua(`
    local run, faults = village(), {}
    for _ = 1, 400 do
      for _, fault in ipairs(run:advance(1).faults) do faults[#faults + 1] = fault end
      for _, request in ipairs(run:requests()) do run:answer(request, mind.ollama.read('{"error":"busy"}')) end
    end
    return faults`);
  expect(faults).toMatchObject([1, 2, 101, 251].map((tick) => ({ tick, why: expect.stringContaining("busy") })));
});

test("a run goes on from a snapshot as it would have, and makes the same request again", async () => {
  const [straight, resumed] = await lua<{ requests: string[] }[]>(`
    local function play(run, seen)
      for _ = 1, 200 do
        for _, request in ipairs(run:requests()) do
          seen[#seen + 1] = mind.ollama.body(request)
          run:answer(request, request.job == "plan" and '{"steps":[{"verb":"wander"}]}' or '{"say":"Aye."}')
        end
        run:advance(1)
      end
      return { requests = seen, digest = run:digest(), rows = run:memories("Sessa") }
    end
    local run = village({ seed = 3 })
    run:propose(run:add_player(), { { verb = "say", to = "Sessa", text = "Hello." } })
    run:advance(20)
    local resumed = village({ snapshot = run:snapshot() })
    return { play(run, {}), play(resumed, {}) }`);
  expect(straight!.requests.join()).toContain("Hello.");
  expect(resumed).toEqual(straight);
});

test("a snapshot of a world without minds opens", async () => {
  const [before, after] = await lua<string[]>(`
    local run = require("world").found("worlds/village", { params = { roll = "3" } })
    run:advance(20)
    return { run:digest(), village({ snapshot = run:snapshot() }):digest() }`);
  expect(after).toBe(before);
});

test("mistakes are refused, with the fix", async () => {
  const bandit = 'text_of("exemplars/bandit.tape")';
  const asked = "local run = village() run:advance(1) local request = run:requests()[1]";
  const mistakes = {
    "village({ model = {} })": 'Did you mean "models"?',
    "village({ thought = { max_calls = 5 } })": 'thought has no key "max_calls"',
    "village({ thought = { greet_ticks = true } })": "greet_ticks must be a whole number from 1 up or false",
    'village({ models = { hero = "llama" } })': "hero must be a table",
    'village({ snapshot = "damaged" })': "are not Moonvale's",
    'village({ tape = "exemplars/bandit.tape" })': "must be the text of a world's tape",
    [`village({ tape = ${bandit}, seed = 2 })`]: "a tape has its own `seed`",
    [`village({ tape = ${bandit} .. "{\\n" })`]: "line 60 of the tape is damaged",
    [`mind.found("worlds/orchard", { tape = ${bandit} })`]: 'a tape of "village", not of "orchard"',
    [`${asked} run:answer(request, "{}") run:answer(request, "{}")`]: "only once",
    [`${asked} run:answer(request, { message = "" })`]: 'an answer has no key "message"',
    "village().requests()": "with a colon",
  };
  for (const [call, said] of Object.entries(mistakes)) expect(await failure(call), call).toContain(said);
});

test("a tape cannot name a file outside the world", async () => {
  const folder = scratch({ "roll.json": read("configs/village/roll-3.json") });
  const params = `"params":${JSON.stringify({ roll: join(folder, "roll.json") })}`;
  writeFileSync(join(folder, "a.tape"), read("exemplars/bandit.tape").replace('"params":{}', params));
  expect(await failure(`mind.found("worlds/village", { tape = text_of("${folder}/a.tape") })`)).toContain(
    "leaves the world's folder",
  );
});

test("the examples of the manual print what it says", async () => {
  const examples = [...read("docs/minds-in-lua.md").matchAll(/^```lua\n([^]*?)^```\n\n```text prints\n([^]*?)^```$/gm)];
  expect(examples.length).toBe(3);
  for (const [, code, prints] of examples) {
    const printed = await plain("luajit", "-e", PATH + code);
    for (const line of prints!.trim().split("\n")) expect(printed).toContain(line);
  }
});

test("the example says why a server gave no answer", async () => {
  vi.stubEnv("OLLAMA_HOST", await served(async () => Response.json({ error: "no such model" }, { status: 404 })));
  await expect(plain("luajit", "examples/talk.lua")).rejects.toThrow(/could not think: .*no such model/);
  vi.unstubAllEnvs();
});

live("the example talks to a villager through a real Ollama", async () => {
  expect(await plain("luajit", "examples/talk.lua", MODEL, "What's for sale?")).toMatch(
    /a stranger said to Sessa: "What's for sale\?"[^]*Sessa said to a stranger: ".+"$/s,
  );
});

live("a request in OpenAI's form is answered under its schema", async () => {
  const verdict = await lua(`
    local run = village({ models = { small = { name = "${MODEL}", temperature = 1, max_tokens = 700 } } })
    run:advance(1)
    local request, path = run:requests()[1], "${scratch()}/body.json"
    local file = io.open(path, "w")
    file:write(mind.openai.body(request))
    file:close()
    local reply = io.popen("curl -sS ${address}/v1/chat/completions -d '@" .. path .. "'"):read("*a")
    run:answer(request, assert(mind.openai.read(reply)))
    return run:advance(1).verdicts[1]`);
  expect(verdict).toMatchObject({ job: "plan", ok: true });
});
