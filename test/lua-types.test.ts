// template/types describes the Lua API to editors. These tests hold it to the engine, and the docs to it.
import { execFile, spawnSync } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RUN_MEMBERS, snakeCase } from "../src/host/tools/scenarios.js";
import { createHost } from "../src/index.js";
import { needs } from "./support/needs.js";
import { moonvale, ROOT, scratch } from "./support/scratch.js";

type Rules = Record<string, string>;
interface Engine {
  families: { name: string; rules?: Rules; defaults?: object }[];
  checked: { what: string; rules: Rules }[];
  members: object;
  field: object;
}

const textsIn = (folder: string): [string, string][] =>
  readdirSync(join(ROOT, folder))
    .filter((name) => /\.(lua|md)$/.test(name))
    .map((name) => [name, readFileSync(join(ROOT, folder, name), "utf8")]);

const WORLDS = [
  "apothecary",
  "bathhouse",
  "beacon",
  "court",
  "epidemic",
  "evacuation",
  "fishery",
  "market",
  "survival",
];
const sources = WORLDS.flatMap((world) => textsIn(`worlds/${world}`).map(([name, text]) => [`${world}/${name}`, text]));
// No bundled world has a door or a query.
sources.push([
  "gate/world.lua",
  `local it = require("world").new({ name = "gate", space = { type = "grid", width = 2, height = 1 } })
  it:door({ name = "gate", at = { x = 0, y = 0, width = 1, height = 1 } })
  it:query({ name = "is_lit", answer = {}, run = function() end })
  return it`,
]);
// The town reads a spreadsheet, which only a host can.
sources.push([
  "lane/world.lua",
  /```lua world\n([^]*?)```/.exec(readFileSync(join(ROOT, "docs/daily-life.md"), "utf8"))![1]!,
]);
const host = await createHost();
const engine = (await host.eval(
  readFileSync(join(ROOT, "test/support/declared-keys.lua"), "utf8"),
  Object.fromEntries(sources),
  [...WORLDS, "gate", "lane"],
)) as unknown as Engine;
await host.close();

/** Each class's members, with "?" after those that may be left out. */
const classes = new Map<string, string[]>();
for (const [, text] of textsIn("template/types")) {
  for (const block of text.split("---@class ").slice(1)) {
    const [, name, parent] = /^(\w+)(?:: (\w+))?/.exec(block)!;
    const own = [...block.matchAll(/^(?:---@field |function \w+[.:])(\w+\??)/gm)].map(([, member]) => member!);
    classes.set(name!, [...(classes.get(parent!) ?? []), ...own].sort());
  }
}
const namesOf = (name: string): string[] => classes.get(name)!.map((member) => member.replace("?", ""));

test.each(engine.families.filter(({ name, rules }) => rules && name !== "measure"))(
  "a $name has the keys that the engine takes, and needs those that it needs",
  ({ name, rules, defaults = {} }) => {
    const keys = Object.entries(rules!).map(([key, rule]) => (rule.endsWith("?") || key in defaults ? `${key}?` : key));
    expect(classes.get(`${name[0]!.toUpperCase()}${name.slice(1)}Declaration`)).toEqual(keys.sort());
  },
);

test("each table inside a declaration has a class with all its keys", () => {
  const inner = engine.checked.filter(({ what }) => !/^(level|measure|a new) /.test(what));
  const isDescribed = (rules: Rules): boolean =>
    [...classes.keys()].some((name) => Object.keys(rules).every((key) => namesOf(name).includes(key)));
  expect(inner.length).toBeGreaterThan(40);
  expect(inner.filter(({ rules }) => !isDescribed(rules))).toEqual([]);
});

test.each([
  ["WorldBuilder", [...engine.families.slice(1).map(({ name }) => name), "include"]],
  ["World", Object.keys(engine.members)],
  ["Field", Object.keys(engine.field).filter((name) => !["new", "fill", "update", "settle"].includes(name))],
  ["Run", [...RUN_MEMBERS.map(snakeCase), "console", "script"]],
])("%s has the members that it has when running", (name, members) => expect(namesOf(name)).toEqual(members.sort()));

test("the docs name every key and method", () => {
  const code = textsIn("docs").flatMap(([, text]) => text.match(/```[^]*?```|`[^`\n]+`/g) ?? []);
  const words = new Set(code.join(" ").match(/\w+/g));
  const missing = [...classes.keys()].flatMap((name) => namesOf(name).filter((member) => !words.has(member)));
  expect(missing).toEqual([]);
});

const SERVER = "lua-language-server";

function warnings(folder: string): Promise<string[]> {
  const args = ["--check", folder, "--checklevel", "Warning", "--logpath", scratch(), "--metapath", scratch()];
  return new Promise((resolve) => {
    execFile(SERVER, args, (_, stdout) =>
      resolve(
        [...stdout.matchAll(/\.lua:(\d+)[^]*?\(([a-z]+(?:-[a-z]+)+)\)/g)].map(([, line, code]) => `${line} ${code}`),
      ),
    );
  });
}

needs("the Lua language server", spawnSync(SERVER, ["--version"]).status === 0)(
  "in a new world, the language server flags wrong calls and nothing else",
  async () => {
    const cwd = scratch();
    await moonvale(["new", "hill"], { cwd });
    const wrong = [
      `local it = require("world").new({ name = "it", space = { type = "grid", width = "wide" } })`,
      `it:meter({ name = "energy", initial = 1 })`,
      `it:kind({ name = "goat", habit = function(me, w) return w:near(me, "far")[1] and "run" end })`,
      `it:rule({ run = function(w) w:move() end })`,
      `require("scenario")("it runs", function(s) s:found("world.lua"):advnce(1) end)`,
    ];
    appendFileSync(join(cwd, "hill", "wrong.lua"), wrong.join("\n"));
    // The server now and then reports a file twice.
    expect([...new Set(await warnings(join(cwd, "hill")))].sort()).toEqual([
      "1 assign-type-mismatch",
      "2 missing-fields",
      "3 param-type-mismatch",
      "4 missing-parameter",
      "5 undefined-field",
    ]);
  },
  120_000,
);
