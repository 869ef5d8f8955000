// What a world can add to a mind, and what a mind in TypeScript can borrow from the built-in one.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Mind, Run } from "../src/index.js";
import { chatReply, fakeOllama } from "../src/testing/index.js";
import { ROOT, scratch, testHost, worldWith } from "./support/scratch.js";

const LOCKSTEP = { live: true, lockstep: true };
const trail = async (run: Run) => ({
  digest: await run.digest(),
  ledger: await run.ledger(),
  rows: await run.memories(),
});

const FROG = `it:verb({ name = "croak", ticks = 20 })
it:kind({ name = "frog", sight = 3, state = { wet = 0 } })
it:input({ name = "tell", args = { text = { type = "text" } }, run = function(w, a) w:event("news", { text = a.text, to = w:bodies() }) end })
it:setup(function(w) w:spawn("frog", { name = "Lily", persona = "Calm." }) end)`;

async function frog(parts: string, answer: unknown = "Ribbit.") {
  const server = fakeOllama(({ path, format }) => (path === "/api/chat" && !format ? chatReply(answer) : undefined));
  const host = await testHost(server.options);
  const world = worldWith(`${FROG}\n${parts}`);
  const record = join(scratch(), "frog.tape");
  return { server, host, world, record, run: await host.found(world, { ...LOCKSTEP, record }) };
}

describe("the manual's world", () => {
  const source = /```lua world\n([^]*?)```/.exec(readFileSync(join(ROOT, "docs/mind-parts.md"), "utf8"))![1]!;
  async function pond() {
    const server = fakeOllama(({ path, format }) =>
      path === "/api/chat"
        ? chatReply(format.properties!["aim"] ? { aim: "hide" } : { steps: [{ verb: "croak" }] })
        : undefined,
    );
    return { server, host: await testHost(server.options), world: scratch({ "world.lua": source }) };
  }

  test("has a job, a slot and a scorer in under 30 lines, and the job's result reaches later prompts", async () => {
    expect(source.trim().split("\n").length).toBeLessThan(30);
    const { host, world } = await pond();
    const run = await host.found(world, LOCKSTEP);
    await run.advance(700);
    const ledger = await run.ledger();
    const resolved = ledger.filter(({ kind }) => kind === "resolve");
    expect(resolved).toMatchObject([{ asked: 300, ok: true, proposal: '"hide"' }, { asked: 650 }]);
    const plans = ledger.filter(({ kind }) => kind === "plan");
    expect(plans.map(({ prompt }) => prompt!.includes("You have resolved: hide"))).toEqual(
      plans.map(({ asked }) => asked > 300),
    );
  });

  test.each([310, 400])("goes on from tick %i as it would have, after a save, a resume or a fork", async (tick) => {
    const { host, world } = await pond();
    const straight = await host.found(world, LOCKSTEP);
    await straight.advance(700);
    const stopped = await host.found(world, LOCKSTEP);
    await stopped.advance(tick);
    const save = await stopped.save();
    await stopped.close();
    const later = [
      await host.load(save, { world, ...LOCKSTEP }),
      await host.resume(stopped.id),
      await host.fork(straight.id, { at: tick }),
    ];
    for (const run of later) {
      await run.advance(700 - tick);
      expect(await trail(run)).toEqual(await trail(straight));
    }
  });
});

test.each([
  ["", false],
  [`it:scorer({ name = "fear", score = function(row) return row.text:find("heron") and 5 or 0 end })`, true],
  [`it:scorer({ name = "recency", score = function(row) return 5 - row.tick end })`, true],
])("a scorer decides what is recalled: %s", async (scorer, isRecalled) => {
  const { run } = await frog(scorer);
  await run.send("tell", { text: "a heron came" });
  await run.advance(990);
  for (let i = 0; i < 12; i++) await run.send("tell", { text: `ripple ${i}` });
  await run.advance(100);
  expect((await run.ledger()).at(-1)!.prompt!.includes("heron")).toBe(isRecalled);
});

test("a job's prose becomes a memory, and its tape replays whatever its `due` writes or draws", async () => {
  const { run, host, world, record } = await frog(`it:job({ name = "diary", prompt = "Write, {name}.",
    due = function(me, w, mind) me.wet, mind.looks = me.wet + math.random(), 1 return w.tick % 200 == 100 and { day = w.tick } end,
    run = function(t) return t:chat({}, function(text) return { statements = { { text = t.cause.day .. ": " .. text } } } end) end })`);
  await run.advance(400);
  const live = await trail(run);
  expect(live.rows).toMatchObject([
    { kind: "reflected", event: "diary", text: "100: Ribbit." },
    { text: "300: Ribbit." },
  ]);
  expect((await run.body("Lily"))["wet"]).toBe(0);
  await run.close();
  const replay = await host.found(world, { from: record });
  await replay.advance(400);
  expect(await trail(replay)).toEqual(live);
});

test("a job's steps pass the seam, and a built-in job can be turned off", async () => {
  const { run } = await frog(`it:job({ name = "plan", enabled = false })
    it:job({ name = "whim", every = 50, calls = 1, run = function(t) return { steps = { { verb = t.tick == 50 and "fly" or "croak" } } } end })`);
  await run.advance(200);
  expect((await run.ledger()).map(({ kind, check }) => [kind, check])).toEqual([
    ["whim", "vocabulary"],
    ["whim", undefined],
  ]);
});

test("an answer outside a job's schema is refused, and only the calls that were made are counted", async () => {
  const answers = [{ aim: "hide" }, {}, { aim: { deep: 1 } }, { aim: "fly" }];
  const host = await testHost(fakeOllama(() => chatReply(answers.shift())).options);
  const world = worldWith(`${FROG} it:job({ name = "plan", enabled = false })
    local schema = { type = "object", required = { "aim" }, properties = { aim = { enum = { "hide" } } } }
    it:job({ name = "aim", every = 1, calls = 5, prompt = "Aim?", run = function(t)
      return t:chat({ schema = schema }, function(answer) return { data = answer.aim:upper() } end) end })`);
  const run = await host.found(world, { ...LOCKSTEP, fresh: true });
  await run.advance(80);
  expect((await run.summary()).minds!.calls).toBe(1);
  await run.advance(150);
  expect((await run.ledger()).map(({ check }) => check)).toEqual([undefined, "shape", "shape", "shape"]);
});

test("what a job keeps outlasts a cast to habit and back", async () => {
  const { run } =
    await frog(`it:slot({ name = "persona", text = function(_, _, mind) return "Plans: " .. (mind.n or 0) end })
    it:job({ name = "plan", landed = function(mind) mind.n = (mind.n or 0) + 1 end })`);
  await run.advance(30);
  await run.cast("Lily", { mind: "habit" });
  await run.cast("Lily", { model: "small" });
  await run.advance(50);
  expect((await run.ledger())[1]!.prompt).toContain("Plans: 1");
});

test("a built-in job takes a further condition and hook, whose `mind` cannot upset its own", async () => {
  const { run } =
    await frog(`it:slot({ name = "persona", text = function(_, _, mind) return "Plans: " .. (mind.id or 0) end })
    it:job({ name = "plan", due = function(_, w) return w.tick ~= 50 end,
      landed = function(mind) mind.id, mind.answer, mind.free_at = (mind.id or 0) + 1, "yes", 1e9 end })`);
  await run.advance(180);
  const ledger = await run.ledger();
  expect(ledger.map(({ asked }) => asked).slice(0, 2)).toEqual([0, 100]);
  expect(ledger[1]!.prompt).toContain("Plans: 1");
});

test.each([
  [`it:job({ name = "x", run = print })`, /world\.lua:\d+: .*is never due/],
  [`it:job({ name = "direct", every = 5, run = print })`, /world\.lua:\d+: .*a name that the engine uses/],
  [
    `it:job({ name = "x", every = 5, run = function(t) t:chat({}, print) end, prompt = "Hi" })`,
    /world\.lua:\d+: .*must return a request/,
  ],
  [
    `local function ask(t) return t:chat({}, function() return ask(t) end) end
    it:job({ name = "x", every = 5, calls = 3, run = ask, prompt = "Hi" })`,
    /world\.lua:\d+: .*more calls than its/,
  ],
  [
    `it:job({ name = "x", every = 5, run = function(t) return t:recall({ cuont = 1 }, print) end })`,
    /world\.lua:\d+: .*"count"/,
  ],
  [
    `it:job({ name = "x", every = 5, run = function() return { data = { [6] = "wake" } } end })`,
    /world\.lua:\d+: .*JSON can hold/,
  ],
  [`it:slot({ name = "memories", text = print })`, /world\.lua:\d+: .*filled by the built-in jobs/],
  [`it:job({ name = "x", every = 5 })`, /world\.lua:\d+: .*run/],
  [`it:job({ name = "x", every = 5, run = print, prompt = "{nmae}" })`, /world\.lua:\d+: .*Did you mean "name"/],
  [`it:job({ name = "x", every = 5, run = function() return { step = {} } end })`, /world\.lua:\d+: .*"steps"/],
  [`it:job({ name = "x", every = 5, run = function(t) return t.nothing.here end })`, /world\.lua:\d+: .*nil/],
  [`it:slot({ name = "x", text = function() return {} end })`, /world\.lua:\d+: .*slot "x"/],
])("a mistake is named at its line: %s", async (parts, message) => {
  await expect(frog(parts).then(({ run }) => run.advance(200))).rejects.toThrow(message);
});

test("a mind in TypeScript recalls, reads its run, streams, and uses the built-in prompts", async () => {
  const seen: unknown[] = [];
  const mine: Mind = async (_, __, { recall, think, stream }) => {
    seen.push((await recall("heron"))[0]!.row.text, (await run.memories("Lily")).length);
    stream("Rib");
    return think(({ messages }) => (seen.push(messages.at(-1)!.content), '{"steps":[{"verb":"croak"}]}'));
  };
  const run = await (await testHost({ minds: { mine } })).found(worldWith(FROG), { lockstep: true });
  run.on("line", ({ words }) => seen.push(words));
  await run.cast("Lily", { mind: "mine" });
  await run.send("tell", { text: "a heron came" });
  await run.advance(21);
  expect(seen).toEqual(["a heron came", 1, "Rib", expect.stringMatching(/^You are Lily. Calm.[^]*- a heron came/)]);
  expect(await run.ledger()).toMatchObject([{ ok: true, model: "mine" }]);
});

test("one that thinks with the run's own model is counted for it", async () => {
  const host = await testHost({ ...fakeOllama().options, minds: { mine: (_, __, { think }) => think() } });
  const run = await host.found(worldWith(FROG), LOCKSTEP);
  await run.cast("Lily", { mind: "mine" });
  await run.advance(21);
  expect((await run.summary()).minds).toMatchObject({ calls: 1, usable: 1 });
});
