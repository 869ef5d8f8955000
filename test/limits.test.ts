// Each stated limit is met by the real command, which must refuse in words while it is held to little memory and time.
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chatReply, fakeOllama } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { CLI, type Finished, node, scratch } from "./support/scratch.js";

const MB = 2 ** 20;
const [MOST_MB, MOST_CPU_SECONDS] = [400, 15];
const REPORTS_USE = `process.on("exit", () => {
  if (require("node:worker_threads").isMainThread) require("node:fs").writeFileSync("use.json", JSON.stringify(process.resourceUsage()));
});`;

type Files = Record<string, string | { bytes: number }>;

/** The cap on time is on the processor's, which a busy machine does not stretch. */
async function capped(args: string[], files: Files = {}, env = {}): Promise<Finished> {
  const texts = Object.entries(files).map(([name, file]) => [name, typeof file === "string" ? file : ""]);
  const cwd = scratch({ ...Object.fromEntries(texts), "use.cjs": REPORTS_USE });
  for (const [name, file] of Object.entries(files))
    if (typeof file !== "string") truncateSync(join(cwd, name), file.bytes);
  const flags = ["--max-old-space-size=200", "--require", "./use.cjs"];
  const finished = await node([...flags, CLI, ...args, "--memory-limit", "128", "--db", ":memory:"], { cwd, env });
  expect(finished.stderr).not.toContain("    at ");
  const use = JSON.parse(readFileSync(join(cwd, "use.json"), "utf8")) as NodeJS.ResourceUsage;
  expect(use.maxRSS / 1024).toBeLessThan(MOST_MB);
  expect((use.userCPUTime + use.systemCPUTime) / 1e6).toBeLessThan(MOST_CPU_SECONDS);
  return finished;
}

type Case = [what: string, message: string | RegExp, args: string[], files?: Files];

const GRID = '{ type = "grid", width = 8, height = 8 }';

function inWorld(what: string, message: Case[1], code: string, files: Files = {}, space = GRID): Case {
  const world = `local world = require("world") local it = world.new({ name = "w", space = ${space} }) ${code} return it`;
  return [what, message, ["run", "w.lua", "--ticks", "3"], { ...files, "w.lua": world }];
}

const inScript = (what: string, message: string, code: string, ...flags: string[]): Case => [
  what,
  message,
  ["lua", "s.lua", ...flags],
  { "s.lua": code },
];

const many = (count: number, family: string, keys: string): string =>
  `it:meter({ name = "p", initial = 1, max = 1 })
   for i = 1, ${count} do it:${family}({ name = "n" .. i, ${keys} }) end`;
const NESTED = "local t = {} for _ = 1, 100000 do t = { t } end";
const ALIASES = `- &big "${"x".repeat(MB / 2)}"\n${"- *big\n".repeat(5000)}`;

const CASES: Case[] = [
  inScript("a script's time", "time limit of 0.5 s", "while true do end", "--time-limit", "0.5"),
  inWorld("Lua's memory", "memory limit of 128 MB", 'local s = "x" while true do s = s .. s end'),
  inScript("nesting across the boundary", "nested over 150 deep", `${NESTED} require("host").db:exec("select ?", t)`),
  inWorld("nesting of JSON", "nested over 100 deep", 'world.data("d.json")', { "d.json": "[".repeat(MB) }),
  inWorld("nesting of state", "nested over 32 deep", `${NESTED} it:kind({ name = "k", count = 1, state = { t = t } })`),
  ["a source file", "over the limit of 16 MB", ["run", "w.lua"], { "w.lua": { bytes: 16 * MB + 1 } }],
  ["a console script", "over the limit of 16 MB", ["run", "orchard", "--script", "s"], { s: { bytes: 2000 * MB } }],
  ["a tape", "over the limit of 500 MB", ["run", "orchard", "--from", "t"], { t: { bytes: 500 * MB + 1 } }],
  inWorld("a YAML file", "limit of 1 MB for YAML", 'world.data("d.yaml")', { "d.yaml": "- 1\n".repeat(MB) }),
  inWorld("YAML's aliases", "its aliases make it over 16 MB", 'world.data("d.yaml")', { "d.yaml": ALIASES }),
  ["a sweep's runs", "limit of 100000 runs", ["sweep", "orchard", "--seeds", "1..999999999999"]],
  inWorld("a grid's cells", "at most 16000000 cells", "", {}, '{ type = "grid", width = 1e9, height = 1e9 }'),
  inWorld("a space's axes", "from 1 to 100 axes", "", {}, `{ type = "grid", size = { ${"1, ".repeat(101)} } }`),
  inWorld("meters", /100 meters/, many(100, "meter", "initial = 1, max = 1")),
  inWorld("affordances", /100 affordances/, many(101, "affordance", "at = { 0, 0 }")),
  inWorld(
    "cascades",
    /500 cascades/,
    many(501, "cascade", 'source = "p", target = "p", threshold = 0.5, strength = 1'),
  ),
  inWorld("verbs", /300 verbs/, many(301, "verb", 'what = "w", run = function() end')),
  inWorld("variables", /200 variables/, many(201, "variable", "initial = 1")),
  inWorld("slots and items", "at most 10 slots", "it:inventory({ slots = 1e9 })"),
  inWorld(
    "pending commands",
    "10000 delayed commands are pending",
    `it:kind({ name = "k" }) it:delayed({ name = "d", ticks = 9, run = {} })
     it:setup(function(w) local me = w:spawn("k") while true do w:delay("d", me) end end)`,
  ),
  inWorld(
    "effects that apply one another",
    "over 10 deep",
    `it:kind({ name = "k" })
     local world_now
     it:effect({ name = "e", ticks = 5, reapply = "stack", on_spawn = function(me) world_now:apply("e", me) end })
     it:setup(function(w) world_now = w w:apply("e", w:spawn("k")) end)`,
  ),
];

test.each(CASES)("%s: %s", async (_, message, args, files) => {
  const { code, stderr } = await capped(args, files);
  expect(stderr).toMatch(message);
  expect(code).not.toBe(0);
});

test.each([
  ["a model's answer", "the answer is over 16000 characters", () => chatReply("x".repeat(MB))],
  [
    "a server's reply",
    "the reply is over 33554432 bytes",
    () => new Response(`${" ".repeat(1023)}\n`.repeat(40 * 1024)),
  ],
])("%s: %s, which is a failed call", async (_, message, reply) => {
  const env = { OLLAMA_HOST: await served(fakeOllama(reply).fetch) };
  const flags = ["--live", "--lockstep", "--model", "hero", "--embedding", "none", "--ticks", "30"];
  expect(await capped(["run", "orchard", ...flags], {}, env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
});
