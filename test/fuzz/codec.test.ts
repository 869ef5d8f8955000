// Saves come from outside, so both readers of the codec meet bytes that nobody meant.
import fc from "fast-check";
import { expect, test } from "vitest";
import { MoonvaleError } from "../../src/index.js";
import { decode, encode } from "../../src/protocol/codec.js";
import { cases, damaged, FUZZ_TIMEOUT_MS } from "../support/fuzz.js";
import { testHost } from "../support/scratch.js";

const SCRAPS = [
  "n;",
  "t;",
  "i-;",
  "i1;",
  "i0;",
  "d;",
  "s1;",
  "[1;",
  "[0;",
  "{1;",
  "#1;",
  "$1;",
  "r1;",
  "9",
  "-",
  ";",
  "\xff",
];
const REFUSAL = "the bytes are cut short or are not Moonvale's";

const textOf = (bytes: Uint8Array): string => Buffer.from(bytes).toString("latin1");
const bytesOf = (text: string): Uint8Array => Uint8Array.from(Buffer.from(text, "latin1"));

const long = <T>(item: fc.Arbitrary<T>) => fc.array(item, { minLength: 8, maxLength: 9 });
const row = fc.record({ a: fc.nat(9), b: fc.string() }, { requiredKeys: ["a"] });
const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), long(fc.string()), long(row));
const broken = fc.oneof(
  damaged(value.map(encode).map(textOf), SCRAPS),
  fc.array(fc.constantFrom(...SCRAPS)).map((scraps) => scraps.join("")),
);

function refusalOf(bytes: string): string | undefined {
  try {
    decode(bytesOf(bytes));
  } catch (error) {
    return error instanceof MoonvaleError ? error.message : `a fault of our own: ${String(error)}`;
  }
}

test("the host reads damaged bytes or refuses them", { timeout: FUZZ_TIMEOUT_MS }, () => {
  fc.assert(
    fc.property(broken, (bytes) => {
      expect(refusalOf(bytes) ?? REFUSAL).toBe(REFUSAL);
    }),
    cases(3000),
  );
});

test("a few bytes cannot ask for millions of empty rows", () => {
  expect(refusalOf(`[100;${"r1000;[0;".repeat(99)}s1000;${"x".repeat(1000)}`)).toBe(REFUSAL);
});

test("Lua reads damaged bytes or refuses them", { timeout: FUZZ_TIMEOUT_MS }, async () => {
  const source = `local inputs, refusal = ...
    local others = {}
    for _, bytes in ipairs(inputs) do
      local ok, why = pcall(require("codec").decode, bytes)
      if not ok and why ~= refusal then others[why] = string.format("%q", string.gsub(bytes, "[^ -~]", "?")) end
    end
    return others`;
  const inputs = fc.sample(broken, cases(3000)).map(bytesOf);
  expect(await (await testHost()).eval(source, inputs, REFUSAL)).toEqual([]);
});

test("a damaged save is refused, and one with no checksum loads", { timeout: FUZZ_TIMEOUT_MS }, async () => {
  const host = await testHost();
  const first = await host.found("orchard");
  await first.advance(30);
  const save = textOf(await first.save());
  const load = (bytes: string) => host.load(bytesOf(bytes), { world: "orchard" });
  const unchecked = save.slice(0, -4);
  await fc.assert(
    fc.asyncProperty(damaged(fc.constant(save), SCRAPS), async (bytes) => {
      fc.pre(bytes !== save && bytes !== unchecked);
      await expect(load(bytes)).rejects.toThrow("this is not a whole Moonvale save");
    }),
    cases(200),
  );
  expect(await (await load(unchecked)).digest()).toBe(await first.digest());
});
