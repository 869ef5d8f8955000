// Values cross intact, both ways, on every runtime.
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { createHost, type LuaValue } from "../src/index.js";
import { decode, encode } from "../src/protocol/codec.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";

const SEED = 20_270_102;

const key = fc.oneof(fc.constantFrom("__proto__", "constructor", "", "1", "a", "b", "é\0"), fc.string());
const text = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.constantFrom("", "\0", "a\0b", "\uFEFFx", "s5;", "é".repeat(300)),
);
const notUtf8 = fc.uint8Array().map((bytes) => Uint8Array.of(...bytes, 0xff));

function valuesOf(number: fc.Arbitrary<number | bigint>): fc.Arbitrary<LuaValue> {
  const scalar = fc.oneof(text, notUtf8, number, fc.boolean());
  const record = (item: fc.Arbitrary<LuaValue>) =>
    fc.array(fc.tuple(key, item), { maxLength: 5 }).map((entries) => Object.fromEntries(entries));
  const long = <T>(item: fc.Arbitrary<T>) => fc.array(item, { minLength: 8, maxLength: 14 });
  return fc.letrec<{ value: LuaValue }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      scalar,
      fc.array(tie("value"), { maxLength: 4 }),
      record(tie("value")),
      long(number),
      long(text),
      long(record(scalar).map((row) => ({ ...row, n: 1.5 }))),
    ),
  })).value;
}

const wideInteger = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).filter((x) => !Number.isSafeInteger(Number(x)));
const finite = fc.double({ noNaN: true, min: -1e308, max: 1e308 });
const common = fc.oneof(fc.integer(), fc.maxSafeInteger(), finite, fc.constantFrom(-0, 5e-324, 2 ** 31, 2 ** 53, 1e21));
const NUMBERS = {
  wasmoon: fc.oneof(common, fc.double(), wideInteger),
  fengari: fc.oneof(common, fc.double()),
  "lua5.4": fc.oneof(common, fc.double(), wideInteger),
  "lua5.5": fc.oneof(common, fc.double(), wideInteger),
  luajit: fc.oneof(common, fc.double()),
  luerl: fc.oneof(common, wideInteger),
};

describe.each(RUNTIME_NAMES)("on %s", (runtime) => {
  async function evaluate(source: string, ...args: unknown[]): Promise<LuaValue> {
    const host = await createHost({ runtime });
    onTestFinished(() => host.close());
    return host.eval(source, ...args);
  }

  on(runtime)("any value comes back as it went", async () => {
    const values = fc.sample(valuesOf(NUMBERS[runtime]), { seed: SEED, numRuns: 300 });
    const back = (await evaluate("return { ... }", ...values)) as LuaValue[];
    expect(back).toHaveLength(values.length);
    for (const [i, value] of values.entries()) expect(back[i]).toEqual(value);
    expect(Object.keys(Object.prototype)).toEqual([]);
  });

  on(runtime)("Lua sees the bytes, numbers and absences that were sent", async () => {
    const rows = Array.from({ length: 450 }, (_, i) => ({ n: i, half: i / 2, ...(i % 2 ? { odd: `é${i}` } : {}) }));
    const source = `
      local text, bytes, rows, holed, odd = ...
      local function is_integer(x) return not math.type or math.type(x) == "integer" end
      return {
        #text, string.byte(text, 2), string.byte(bytes, 1), #rows, is_integer(rows[450].n), rows[450].half * 2 == 449,
        rows[450].odd, rows[449].odd == nil, holed[2] == nil and holed[3], odd.__proto__.x, odd.none == nil,
      }`;
    const odd = JSON.parse('{ "__proto__": { "x": 1 }, "none": null }') as unknown;
    expect(await evaluate(source, "a\0é", Uint8Array.of(0xff), rows, [1, null, 3], odd)).toEqual([
      4,
      0,
      255,
      450,
      true,
      true,
      "é449",
      true,
      3,
      1,
      true,
    ]);
  });

  on(runtime)("the host sees the values that Lua made", async () => {
    const source = `return { {}, { {} }, { 1, nil, 3 }, { [0] = "zero" }, { ["1"] = "a" }, string.char(0, 255), 0.1, -7 }`;
    expect(await evaluate(source)).toEqual([
      [],
      [[]],
      [1, null, 3],
      new Map([[0, "zero"]]),
      { 1: "a" },
      Uint8Array.of(0, 255),
      0.1,
      -7,
    ]);
  });

  on(runtime)("what is not data is refused", async () => {
    await expect(evaluate("return { print }")).rejects.toThrow("a function cannot leave Lua");
    await expect(evaluate("local t = {} t[1] = t return t")).rejects.toThrow("holds itself");
    await expect(evaluate("return ...", new Date())).rejects.toThrow("a Date cannot go into Lua");
  });
});

test("the host reads back what it wrote, nulls included", () => {
  const holed = fc.array(fc.record({ a: fc.option(text), b: fc.option(common) }), { minLength: 8 });
  fc.assert(
    fc.property(fc.oneof(valuesOf(NUMBERS.wasmoon), holed), (value) => {
      expect(decode(encode(value))).toEqual(value);
    }),
    { seed: SEED, numRuns: 300 },
  );
});

test("bytes that are cut short are refused", () => {
  fc.assert(
    fc.property(valuesOf(common), fc.nat(), (value, cut) => {
      const bytes = encode(value);
      expect(() => decode(bytes.subarray(0, cut % bytes.length))).toThrow("cut short");
    }),
    { seed: SEED, numRuns: 300 },
  );
});
