// `host.agent`, and the triage example on each of its hosts.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { transformWithOxc } from "vite";
import { expect, test } from "vitest";
import { type AgentOptions, type HostOptions, sqlite, type Task } from "../src/index.js";
import { chatReply, fakeDecider, fakeOllama, MODELS } from "../src/testing/index.js";
import { on } from "./support/runtimes.js";
import { moonvale, scratch, testHost } from "./support/scratch.js";

const TOOLS = {
  look: { what: "Look it up.", run: () => ({ note: "found it", features: { known: true } }) },
  fail: { what: "Break.", run: () => Promise.reject(new Error("no disk")) },
  reply: { what: "Write back.", run: () => ({ done: true }) },
};
type Name = keyof typeof TOOLS;

async function agentWith(options: Partial<AgentOptions<Name>>, hostOptions: HostOptions = {}) {
  const host = await testHost(hostOptions);
  return { host, agent: host.agent<Name>({ tools: TOOLS, explore: 0, ...options }) };
}

test("tools run as they are picked, and each step becomes rows", async () => {
  const [states, picks] = [[] as string[], fakeDecider<Name>(["fail", "look", "reply"])];
  const { agent } = await agentWith({ decider: (state, ...rest) => (states.push(state), picks(state, ...rest)) });
  const task = await agent.begin("Where is my parcel?", { features: { plan: "solo", known: false } });
  expect(await task.step()).toBeUndefined();
  expect(task.steps).toEqual([{ n: 1, verb: "fail", outcome: "broken", note: "fail raised an error: no disk" }]);
  expect(await task.run()).toEqual({ stop: "done", steps: 3, cost: 0 });
  expect(states[2]).toMatch(/known: true\nplan: solo\nRequest: Where is my parcel\?[^]*no disk[^]*found it/);
  const { outcome, feature, category } = await task.rows();
  expect(outcome.map(({ progress }) => progress)).toEqual([0, 1, 1]);
  expect(feature.map(({ value }) => value)).toEqual([0, 0, 1]);
  expect(category[0]).toMatchObject({ name: "plan", value: "solo" });
  expect(await task.run()).toEqual({ stop: "done", steps: 3, cost: 0 });
});

test("a task stops at its limit, and another host goes on with it", async () => {
  const file = join(scratch(), "agent.db");
  const first = await agentWith({ decider: fakeDecider(["look", "look"]) }, { db: sqlite(file) });
  const task = await first.agent.begin("Help", { id: "ticket-7" });
  expect(await task.run({ maxSteps: 2 })).toMatchObject({ stop: "steps", steps: 2 });
  await first.host.close();
  await expect(task.step()).rejects.toThrow("this agent has been closed");

  const { agent } = await agentWith({ decider: fakeDecider(["reply"]) }, { db: sqlite(file) });
  await expect(agent.begin("Help", { id: "ticket-7" })).rejects.toThrow(/begun already. Resume it/);
  expect(await agent.resume("ticket-8")).toBeUndefined();
  const resumed = (await agent.resume("ticket-7"))!;
  expect(resumed).toMatchObject({ text: "Help", features: { known: true }, steps: [{ n: 1 }, { n: 2 }] });
  expect(await resumed.run()).toMatchObject({ stop: "done", steps: 3 });
});

test.each(["tool", "decider", "model"])("a %s that hangs is aborted, and the task goes on later", async (which) => {
  const [stop, why] = [new AbortController(), new Error("enough")];
  const hang = (): Promise<never> => new Promise(() => stop.abort(why));
  const at = (name: string) => which === name && !stop.signal.aborted;
  const server = fakeOllama(({ signal }) =>
    at("model")
      ? new Promise((_, reject) => (signal!.addEventListener("abort", reject), stop.abort(why)))
      : chatReply({ choice: "reply" }),
  );
  const { agent } = await agentWith(
    {
      tools: { ...TOOLS, reply: { what: "", run: () => (at("tool") ? hang() : { done: true }) } },
      ...(which === "model" ? { live: true } : { decider: () => (at("decider") ? hang() : { choice: "reply" }) }),
    },
    server.options,
  );
  const task = await agent.begin("Help");
  await expect(task.run({ signal: stop.signal })).rejects.toBe(why);
  expect((await task.rows()).decision).toEqual([]);
  expect(await task.run()).toMatchObject({ stop: "done", steps: 1 });
});

test("tasks run side by side, and a slow tool holds up no other", async () => {
  let release = (): void => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  const run = async ({ text }: { text: string }) => {
    if (text === "slow") await held;
    return { done: true };
  };
  const reply = { what: "", run };
  const { agent } = await agentWith({ tools: { ...TOOLS, reply }, decider: () => ({ choice: "reply" }) });
  const slow = (await agent.begin("slow")).run();
  expect(await (await agent.begin("quick")).run()).toMatchObject({ stop: "done" });
  release();
  expect(await slow).toMatchObject({ stop: "done", steps: 1 });
});

test("a priced model's calls count against the task's limit of cost", async () => {
  const { options } = fakeOllama(() => chatReply({ choice: "look" }));
  const models = { ...MODELS, hero: { name: "hero", price: { input: 1000, output: 0 } } };
  const { agent } = await agentWith({ live: true }, { ...options, models });
  const { stop, steps, cost } = await (await agent.begin("Help")).run({ maxCost: 0.5 });
  // One call finds that there are no log probabilities, and each decision is then three votes, of 100 tokens each.
  expect([stop, steps, cost]).toEqual(["cost", 2, expect.closeTo(0.7)]);
});

test.each<[Partial<AgentOptions<Name>>, RegExp]>([
  [{ decider: () => Promise.reject(new Error("offline")) }, /could not reach the decider: .*offline/],
  [{ decider: () => ({ choice: "shout" as Name }) }, /keeps giving malformed answers/],
  [{ decider: fakeDecider(), allowed: () => [] }, /no tool is allowed/],
])("a task that cannot go on ends, and says why: %#", async (options, why) => {
  const { agent } = await agentWith(options);
  expect(await (await agent.begin("Help")).run()).toMatchObject({ stop: "failed", why: expect.stringMatching(why) });
});

test.each<[object, RegExp]>([
  [{}, /either a "decider", or "live"/],
  [{ decider: fakeDecider(), explor: 1 }, /Did you mean "explore"/],
  [{ decider: fakeDecider(), allowed: () => ["lok"] }, /"lok", which is no tool. Did you mean "look"/],
  [{ decider: fakeDecider(), tools: { a: { what: "", run: () => ({ outcome: "ok" }) } } }, /what the tool "a" returns/],
])("%j is refused", async (options, message) => {
  await expect(agentWith(options).then(async ({ agent }) => (await agent.begin("Help")).run())).rejects.toThrow(
    message,
  );
});

test("a script file gives its result, and can be aborted", async () => {
  const folder = scratch({
    "sum.lua": "return { sum = ... + 1 }",
    "module.lua": "return { run = print }",
    "endless.lua": 'require("host").started() while true do end',
  });
  const [host, stop] = [await testHost(), new AbortController()];
  expect(await host.runFile(join(folder, "sum.lua"), 41)).toEqual({ sum: 42 });
  expect(await host.runFile(join(folder, "module.lua"))).toBeNull();
  const ports = { started: () => void setImmediate(() => stop.abort(new Error("enough"))) };
  await expect(host.runFile({ path: join(folder, "endless.lua"), ports, signal: stop.signal })).rejects.toThrow(
    "enough",
  );
});

const TRIAGE = "examples/triage/triage.lua";
const figuresIn = (output: string): number[] => [...output.matchAll(/: ([\d.]+) steps/g)].map(([, n]) => Number(n));
const underHost = async (file: string, seed: string): Promise<number[]> =>
  figuresIn((await moonvale(["lua", TRIAGE, "--db", file, seed], { cwd: process.cwd() })).stdout);
function onBareLuaJit(file: string, seed: string): number[] {
  const env = { ...process.env, LUA_PATH: "core/?.lua;core/?/init.lua", MOONVALE_DB: file };
  return figuresIn(execFileSync("luajit", [TRIAGE, seed], { env, encoding: "utf8" }));
}

async function rowsIn(file: string) {
  const db = sqlite(file);
  const tables = ["state", "feature", "category", "candidate", "decision", "outcome", "prediction", "fit"];
  const rows = await Promise.all(
    tables.map(async (name) => db.exec(`select * from tablua_${name} order by 1, 2, 3, 4`)),
  );
  await db.close?.();
  return rows.map((table) => table.map((row) => ({ ...row, at: undefined })));
}

test("triage in TypeScript learns to at most 1.2 steps a ticket", async () => {
  const { code } = await transformWithOxc(readFileSync("examples/triage/triage.ts", "utf8"), "triage.ts");
  const figures = figuresIn(execFileSync("node", ["--input-type=module"], { input: code, encoding: "utf8" }));
  expect(figures[0]).toBeGreaterThan(2);
  expect(figures[4]).toBeLessThanOrEqual(1.2);
});

on("luajit")(
  "triage in Lua writes the same rows under the host and on bare LuaJIT, and each takes up the other's",
  async () => {
    const [hosted, bare] = [join(scratch(), "hosted.db"), join(scratch(), "bare.db")];
    const figures = await underHost(hosted, "1");
    expect([figures[0]! > 2, figures[1]! > 1.2, figures[4]! <= 1.2]).toEqual([true, true, true]);
    expect(onBareLuaJit(bare, "1")).toEqual(figures);
    expect(await rowsIn(bare)).toEqual(await rowsIn(hosted));

    const goneOn = await underHost(bare, "2");
    expect(goneOn[1]).toBeLessThanOrEqual(1.2);
    expect(onBareLuaJit(hosted, "2")).toEqual(goneOn);
  },
);

test("a task has one handle, so that looking it up in mid-step loses nothing", async () => {
  const reply = { what: "", run: async (): Promise<object> => ({ done: (await agent.resume("y")) === task }) };
  const { agent } = await agentWith({ tools: { ...TOOLS, reply }, decider: () => ({ choice: "reply" }) });
  const task: Task = await agent.begin("first", { id: "y" });
  await expect(agent.begin("second", { id: "y" })).rejects.toThrow("begun already");
  expect(await task.run()).toMatchObject({ stop: "done", steps: 1 });
  expect((await task.rows()).decision).toMatchObject([{ by: "jev" }]);
});

test("by default it learns past a decider's favourite", async () => {
  const tools = { retry: { what: "", run: () => ({ outcome: "no_effect" as const }) }, reply: TOOLS.reply };
  const agent = (await testHost()).agent({ tools, decider: () => ({ choice: "retry" }) });
  const steps: number[] = [];
  while (steps.length < 30) steps.push((await (await agent.begin("Help")).run()).steps);
  expect(steps.slice(-10).reduce((sum, each) => sum + each)).toBeLessThan(14);
});
