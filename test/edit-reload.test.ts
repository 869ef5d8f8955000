import { spawnSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { Console, editUnit } from "../src/index.js";
import { scratch, testHost } from "./support/scratch.js";

const ORCHARD = readFileSync("worlds/orchard/world.lua", "utf8");

function edit(cwd: string, input: string, ...args: string[]) {
  return spawnSync(process.execPath, [resolve("dist/cli/main.js"), "edit", ...args], { cwd, input, encoding: "utf8" });
}

test("edit lists units, shows one, and replaces it with no other byte changed", () => {
  const saved = `\uFEFF${ORCHARD.replaceAll("\n", "\r\n")}-- café`;
  const folder = scratch({ "real.lua": saved });
  symlinkSync("real.lua", join(folder, "world.lua"));
  chmodSync(join(folder, "real.lua"), 0o640);
  expect(edit(folder, "", "world.lua").stdout).toMatch(/^verb\.wander +line \d+$/m);

  const shown = edit(folder, "", "world.lua", "verb.wander", "--show").stdout;
  const source = shown.replace("ticks = 2", "ticks = 7").replaceAll("\r\n", "\n");
  expect(edit(folder, source, "world.lua", "verb.wander").stderr).toBe("replaced verb.wander in world.lua\n");
  expect(readFileSync(join(folder, "real.lua"), "utf8")).toBe(saved.replace("ticks = 2", "ticks = 7"));
  expect(lstatSync(join(folder, "world.lua")).isSymbolicLink()).toBe(true);
  expect(statSync(join(folder, "real.lua")).mode & 0o777).toBe(0o640);
  expect(readdirSync(folder)).toEqual(["real.lua", "world.lua"]);
});

test.each([
  [["world.lua", "verb.pick", "--with", "bad.lua"], 1, /does not compile/],
  [["world.lua", "verb.pick"], 1, /does not define 'verb.pick'/],
  [["world.lua", "verb.pik", "--show"], 1, /Did you mean "verb.pick"/],
  [["world.lua", "--with", "bad.lua"], 2, /needs the name of a unit/],
  [["world.lua", "orchard:verb"], 1, /several units/],
  [["nowhere.lua"], 1, /there is no file/],
])("edit %j is refused, and changes nothing", (args, code, message) => {
  const folder = scratch({ "world.lua": ORCHARD, "bad.lua": "orchard:verb({" });
  expect(edit(folder, "", ...args)).toMatchObject({ status: code, stderr: expect.stringMatching(message) });
  expect(readFileSync(join(folder, "world.lua"), "utf8")).toBe(ORCHARD);
});

async function playing() {
  const [file, lines] = [join(scratch({ "world.lua": ORCHARD }), "world.lua"), [] as string[]];
  const run = await (await testHost()).found(file);
  const console = await Console.open(run, { write: (line) => lines.push(line) });
  await console.enter("wait 30");
  return { file, lines, run, console };
}

test("reload keeps the state and the memories, and takes up a new verb", async () => {
  const { file, lines, run, console } = await playing();
  const before = [await run.digest(), await run.memories()];
  const verb = 'orchard:verb({ name = "conjure", what = "conjure apples", run = function(me) me.basket = 99 end })';
  expect(await editUnit(file, "verb.conjure", verb)).toBe("added");
  await console.enter("reload");
  expect(lines.at(-1)).toMatch(/orchard is reloaded; conjure is new/);
  expect([await run.digest(), await run.memories()]).toEqual(before);
  await console.enter("conjure");
  expect((await run.body(console.you)).basket).toBe(99);
});

test.each([
  ["a misspelt key", 'orchard:kind({ name = "picker", sihgt = 4 })', /world\.lua:\d+.*sight/],
  ["a habit that fails", 'orchard:kind({ name = "picker", habit = function(me) return me.a.b end })', /world\.lua:\d+/],
])("after an edit with %s, reload says where, and the run goes on as it would have", async (_, source, message) => {
  const [{ file, run, console }, untouched] = [await playing(), await playing()];
  await editUnit(file, "kind.picker", source);
  await expect(console.enter("reload")).rejects.toThrow(message);
  await Promise.all([run.advance(50), untouched.run.advance(50)]);
  expect(await run.digest()).toBe(await untouched.run.digest());
});

test("a run that is being recorded refuses to reload", async () => {
  const record = join(scratch(), "run.tape");
  const run = await (await testHost({ minds: { idle: () => [] } })).found("orchard", { record });
  await expect(run.reload()).rejects.toThrow(/a tape holds one world/);
});
