import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Console } from "../src/index.js";
import { chatReply, fakeOllama } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { moonvale, ROOT, scratch, testHost, worldWith } from "./support/scratch.js";

test("new makes a world that runs, checks and passes its scenario, which can fail", async () => {
  const cwd = scratch();
  for (const command of ["new", "run", "check", "test"])
    expect((await moonvale([command, "my hill"], { cwd })).code).toBe(0);
  expect(existsSync(join(cwd, ".moonvale", "runs.db"))).toBe(true);
  expect(await moonvale(["new", "my hill"], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("already holds files"),
  });

  const world = join(cwd, "my hill", "world.lua");
  writeFileSync(world, readFileSync(world, "utf8").replace("me.energy + 4", "me.energy"));
  expect(await moonvale(["test"], { cwd })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/FAIL +grazing gives energy[^]*world_test.lua:9/),
  });
});

test("the reference names every command and flag, and no other flag", async () => {
  const page = readFileSync(join(ROOT, "docs", "cli.md"), "utf8");
  const commands = (await moonvale(["--help"])).stdout.match(/(?<=^ {2})(?!help)[a-z][\w-]+/gm)!;
  expect(commands.filter((name) => !new RegExp(`^\\| \`${name}[ \`]`, "m").test(page))).toEqual([]);
  const helps = await Promise.all(commands.map(async (name) => (await moonvale([name, "--help"])).stdout));
  const flagsIn = (text: string): Set<string> => new Set(text.match(/--[a-z][\w-]*/g));
  expect(flagsIn(page)).toEqual(flagsIn(helps.join("\n")));
});

test("npm start's command replays the town", async () => {
  const [, , ...args] = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).scripts.start.split(" ");
  const { code, stdout } = await moonvale([...args, "--db", ":memory:"], { cwd: ROOT });
  expect(code).toBe(0);
  expect(stdout).toMatch(/Otto to Fenn \[words of smollm3[^]*will not go to Marit's party[^]*attended +18/);
  expect(stdout).not.toContain("not compared");
});

test.each([
  [["run"], "missing required argument"],
  [["run", "vilage"], 'Did you mean "village"?'],
  [["run", "orchard", "--ticks", "many"], "--ticks takes a whole number"],
  [["run", "orchard", "--set", "pickers"], "--set takes name=value"],
  [["run", "orchard", "--set", "pickerz=2"], 'Did you mean "pickers"?'],
  [["run", "orchard", "--set", "pickers=many"], 'parameter "pickers" must be'],
  [["run", "survival", "--level", "nowhere"], 'there is no level "nowhere"'],
  [["run", "orchard", "--runtime", "fengary"], 'Did you mean "fengari"?'],
  [["run", "orchard", "--record", "x.tape"], "--record does nothing without --live"],
  [["run", "orchard", "--cast", "Wren=habbit"], 'Did you mean "habit"?'],
])("%j is wrong usage", async (args, message) => {
  const { code, stdout, stderr } = await moonvale(args);
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain("    at ");
});

test("lua runs a script with its arguments, on the database that is named", async () => {
  const cwd = scratch({
    "s.lua":
      'local db = require("host").db db:exec("create table if not exists t (x); insert into t values (?)", { ... }) print(#db:exec("select * from t"))',
  });
  await moonvale(["lua", "s.lua", "a", "--db", "mine.db"], { cwd });
  expect((await moonvale(["lua", "s.lua", "b", "--db", "mine.db"], { cwd })).stdout).toBe("2\n");
});

test("a script means the same however it was saved, and a mistake names its line", async () => {
  const cwd = scratch({
    "clean.txt": "go 10 2\nsay Rusk Hello\nwait 5\n",
    "messy.txt": "\ufeff# walk\r\n\r\n  GO  10 2\r\nSay rusk Hello \r\nWAIT 5",
    "bad.txt": "look\nwiat 5",
  });
  const play = (script: string) => moonvale(["run", "village", "--script", script, "--json"], { cwd });
  expect(JSON.parse((await play("messy.txt")).stdout).digest).toBe(JSON.parse((await play("clean.txt")).stdout).digest);
  expect(await play("bad.txt")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('bad.txt:2: there is no command "wiat". Did you mean "wait"?'),
  });
});

test("play goes on after a mistake, marks a model's words, and lets none of them steer the terminal", async () => {
  const server = fakeOllama(({ format }) =>
    format?.properties?.["say"] ? chatReply({ say: "Hi \u001b[2J\nthere." }) : undefined,
  );
  const input = "dance\ngo Rusk\nsay Rusk Hello\nrecall Rusk hello\nledger\nwho\nhelp\n";
  const flags = ["--live", "--lockstep", "--model", "hero", "--embedding", "vectors"];
  const { code, stdout } = await moonvale(["play", "village", ...flags], {
    input,
    env: { OLLAMA_HOST: await served(server.fetch) },
  });
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /no command "dance"[^]*Rusk to you \[words of hero\]: Hi \ufffd\[2J there\.[^]*recency +weight +relevance[^]*press NAME STEP/,
  );
  expect(stdout).not.toContain("\u001b");
});

test("the console completes commands, names and verbs", async () => {
  const console = await Console.open(await (await testHost()).found("village"), { write() {} });
  expect(["rec", "say se", "press Rusk ta"].map((line) => console.complete(line)[0])).toEqual([
    ["recall "],
    ["Sessa "],
    ["take "],
  ]);
});

test("you are told what you witnessed as the world was set up", async () => {
  const world = worldWith(`it:kind({ name = "k", sight = 1 }) it:player(function(w) return w:body(1) end)
    it:setup(function(w) w:event("deal", { text = "You were dealt an ace", to = w:spawn("k") }) end)`);
  expect((await moonvale(["play", world])).stdout).toContain("0  You were dealt an ace");
});

test("you are told of your own death", async () => {
  const { stdout } = await moonvale(["play", "village", "--set", "carrying=1"], { input: "wait 20\ngo north\n" });
  expect(stdout).toMatch(/12 +You have died\.[^]*you are dead/);
});
