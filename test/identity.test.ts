import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { yamlAsJson } from "../src/files/yaml.js";
import type { Inspection } from "../src/index.js";
import { GRID, worldOf } from "./support/worlds.js";
import { scratch, testHost } from "./support/scratch.js";

async function inspected(files: Record<string, string>): Promise<Inspection> {
  return (await (await testHost()).found(scratch(files))).inspect();
}

const SOURCE = worldOf(
  GRID,
  `local BITE = 2
   local function eat(me) me.energy = me.energy + BITE end
   it:meter({ name = "energy", initial = 1, max = 9 })
   it:variable({ name = "secret", writable_by = { "engine" } })
   it:verb({ name = "eat", run = function(me) eat(me) end })
   it:law({ { never = "eat" } })`,
);

test.each([
  ["max = 9", "max = 8", ["meters"]],
  ["BITE = 2", "BITE = 3", ["verbs"]],
  ["+ BITE", "- BITE", ["verbs"]],
  [`{ "engine" }`, "{}", ["variables"]],
  ["never", "allow", ["law"]],
  ["width = 8", "width = 9", ["space"]],
  ["max = 9", "max = 9.0, passive = 0", []],
  ["eat(me) end", "\n-- a comment\n  eat( me )\nend", []],
])("changing %s to %s moves the hashes of %j", async (from, to, moved) => {
  const before = await inspected({ "world.lua": SOURCE });
  const after = await inspected({ "world.lua": SOURCE.replace(from, to) });
  expect(after.families.filter(({ hash }, i) => hash !== before.families[i]!.hash).map(({ name }) => name)).toEqual(
    moved,
  );
  expect(after.hash === before.hash).toBe(moved.length === 0);
});

test("the names, order and formats of included files change nothing but where a family is said to be", async () => {
  const [one, two] = ["zest", "alarm"].map((name) => ({ meters: [{ name, initial: 1, max: 2 }] }));
  const including = (files: string) => worldOf(GRID, `it:kind({ name = "a" }) it:include({ ${files} })`);
  const first = await inspected({
    "world.lua": including(`"a.json", "b.yaml"`),
    "a.json": JSON.stringify(one),
    "b.yaml": stringify(two),
  });
  const second = await inspected({
    "world.lua": including(`"parts/x.lua", "y.yml"`),
    "parts/x.lua": `return function(it) it:meter({ name = "alarm", initial = 1, max = 2 }) end`,
    "y.yml": stringify(one),
  });
  const placeless = ({ families, ...rest }: typeof first) => [
    rest,
    families.map(({ file: _file, line: _line, ...family }) => family),
  ];
  expect(placeless(second)).toEqual(placeless(first));
});

test("fengari gives survival the hashes that wasmoon does", async () => {
  const on = async (runtime: string) => (await (await testHost({ runtime })).found("survival")).inspect();
  expect(await on("fengari")).toEqual(await on("wasmoon"));
});

test("YAML becomes the JSON that it stands for, or is refused with its line", () => {
  const values = fc.jsonValue().map((value) => JSON.parse(JSON.stringify(value)) as unknown);
  fc.assert(
    fc.property(values, (value) => {
      expect(JSON.parse(yamlAsJson(stringify(value), "f.yaml"))).toEqual(value);
    }),
    { seed: 7 },
  );
  expect(JSON.parse(yamlAsJson("a: &a { x: 1 }\nb: { <<: *a, y: 2 }", "f.yaml"))).toEqual({
    a: { x: 1 },
    b: { x: 1, y: 2 },
  });
  expect(() => yamlAsJson("a: 1\na: 2", "f.yaml")).toThrow("f.yaml:2:");
  expect(() => yamlAsJson("a: 1\nb: .inf", "f.yaml")).toThrow("f.yaml:2:");
});
