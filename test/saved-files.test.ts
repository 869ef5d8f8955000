// Files as people really save them give the same run, or an error that names the cause.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readThought, type RunOptions } from "../src/index.js";
import { moonvale, ROOT, scratch, testHost } from "./support/scratch.js";

const shipped = (path: string): string => readFileSync(join(ROOT, path), "utf8");
const fileOf = (name: string, text: string): string => join(scratch({ [name]: text }), name);

const village = (param: string, path: string): [string, RunOptions] => [
  "village",
  { params: { settle: 0, roll: "3", [param]: path } },
];

const SAMPLES: Record<string, { text: string; found: (path: string) => [string, RunOptions] }> = {
  "roll.json": { text: shipped("configs/village/roll-3.json"), found: (path) => village("roll", path) },
  "law.yaml": {
    text: "- never: take\n  unless: bandit\n- never: hand\n  over:\n    grams: 5\n",
    found: (path) => village("law", path),
  },
  "orchard.tape": { text: shipped("exemplars/orchard.tape"), found: (from) => ["orchard", { from }] },
  "orchard.lua": { text: shipped("worlds/orchard/world.lua"), found: (path) => [path, {}] },
};

async function outcomeOf(name: string, change: (text: string) => string): Promise<unknown> {
  const { text, found } = SAMPLES[name]!;
  const run = await (await testHost()).found(...found(fileOf(name, change(text))));
  await run.advance(30);
  return [await run.digest(), run.world.law, await run.ledger()];
}

test.each(Object.keys(SAMPLES))("%s means the same with a byte-order mark and any line ends", async (name) => {
  const plain = await outcomeOf(name, (text) => text);
  for (const ending of ["\r\n", "\r", " \n\n"])
    expect(await outcomeOf(name, (text) => `\ufeff${text.replaceAll("\n", ending)}`)).toEqual(plain);
});

describe("a slip that would change the run in silence is refused", () => {
  test.each([
    ["law.yaml", /[^]*/, "", "law.yaml:1: this file holds nothing"],
    ["law.yaml", "grams: 5", "grams:", "law.yaml:4: clause 2: over names no amount"],
    ["law.yaml", "bandit", "bandit.", 'law.yaml:2: clause 1: "bandit." is no profile'],
    ["law.yaml", "bandit", '" bandit"', '" bandit" is no profile'],
    ["roll.json", '"Maren"', '"Maren "', '"Maren " cannot be typed as a name'],
    ["roll.json", '"Maren"', '""', '"" cannot be typed as a name'],
    ["orchard.tape", /}\n$/, ",}\n", "orchard.tape:10: this line is not JSON"],
  ])("in %s, %s as %j", async (name, from, to, message) => {
    await expect(outcomeOf(name, (text) => text.replace(from, to))).rejects.toThrow(message);
  });
});

test("settings that are not JSON are refused on one line, which names no wrong place", () => {
  expect(() => readThought(fileOf("t.json", '{\n"wake_ticks": 5,\n}'))).toThrow(/t\.json:3: this is not JSON/);
  expect(() => readThought(fileOf("t.json", "// mine\n{\n}\n"))).toThrow(/^.*t\.json(:1)?: this is not JSON: .*$/);
});

test("a run prints the same in any locale, time zone and folder", async () => {
  const args = ["run", "village", "--script", join(ROOT, "worlds/village/bandit.txt")];
  const printed = async (env: object, cwd: string): Promise<string> =>
    (await moonvale([...args, "--from", join(ROOT, "exemplars/bandit.tape")], { env, cwd })).stdout.replace(
      /^(run +\w+|ticks .*)/gm,
      "",
    );
  const [plain, turkish] = await Promise.all([
    printed({ LC_ALL: "C", TZ: "UTC" }, scratch()),
    printed({ LC_ALL: "tr_TR.UTF-8", TZ: "Asia/Kathmandu" }, join(scratch({ "İş #1 %20/.keep": "" }), "İş #1 %20")),
  ]);
  expect(plain).toContain("digest");
  expect(turkish).toBe(plain);
});
