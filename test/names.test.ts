// One rule says when two names are the same, in Lua and in the host.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Console, type Run } from "../src/index.js";
import { folded, oneNamed, unaccented } from "../src/names.js";
import { MOST_DEPARTED } from "../src/run/roster.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { scratch, testHost } from "./support/scratch.js";
import { found, worldOf } from "./support/worlds.js";

const ROOM = `{ type = "aspatial" }`;
const NFD_EMILE = "Émile".normalize("NFD");

const people = (names: string[]): string => `
it:verb({ name = "give", what = "give", args = { who = { type = "body" } }, run = function(_, _, step) print(step.who.name) end })
it:input({ name = "seek", args = { name = { type = "text" } }, run = function(w, args) print((w:body(args.name) or {}).name) end })
it:kind({ name = "p", sight = 1 })
it:setup(function(w) for _, name in ipairs({ "Me", "${names.join('", "')}" }) do w:spawn("p", { name = name }) end end)
it:player(function(w) return w:body("Me") end)`;

async function printedBy(run: Run, work: () => Promise<unknown>): Promise<string | undefined> {
  let printed: string | undefined;
  const stop = run.on("print", (line) => (printed = line));
  await work().finally(stop);
  return printed;
}

/** Each way of naming a body. It gives the name of the body that was reached, or throws why none was. */
const WAYS: Record<string, (run: Run, typed: string) => Promise<string | undefined>> = {
  library: async (run, typed) => (await run.body(typed)).name,
  seam: (run, typed) =>
    printedBy(run, async () => {
      const { ok, why } = await run.propose("Me", [{ verb: "give", who: typed }]);
      if (!ok) throw new Error(why);
      await run.advance(1);
    }),
  console: async (run, typed) => {
    const lines: string[] = [];
    const console = await Console.open(run, { write: (line) => lines.push(line) });
    const name = await printedBy(run, () => console.enter(`give ${typed}`));
    if (name === undefined) throw new Error(lines.join("\n"));
    return name;
  },
  "w:body": async (run, typed) => {
    const name = await printedBy(run, () => run.send("seek", { name: typed }));
    if (name === "nil") throw new Error("there is no body");
    return name;
  },
};

describe.each(Object.entries(WAYS))("by way of the %s", (_, reach) => {
  const NAMES = ["Hà", "Hạ", NFD_EMILE, "Иван", "Νίκος", "İrem Işık", "Strauß", "Łukasz", "Zoë", "Zoe", "한별"];

  test("a name finds its body in any case or encoding, and with its accents left out", async () => {
    const run = await found(ROOM, people(NAMES));
    for (const [name, ...spellings] of [
      ["Hà", "hà", "HÀ"],
      ["Hạ", "hạ", "HẠ".normalize("NFD")],
      [NFD_EMILE, "Émile", "éMILE", "emile"],
      ["Иван", "иван", "ИВАН"],
      ["Νίκος", "νίκοσ", "ΝΙΚΟΣ"],
      ["İrem Işık", "irem ışık", "İREM IŞIK", "irem isik"],
      ["Strauß", "STRAUSS", "STRAUẞ"],
      ["Łukasz", "łukasz", "lukasz"],
      ["Zoë", "zoë"],
      ["Zoe", "zoe"],
      ["한별", "한별".normalize("NFD")],
    ])
      for (const typed of [name!, ...spellings]) expect(await reach(run, typed), typed).toBe(name);
  });

  test("a wrong accent finds no one, and a name that could be two is refused with both", async () => {
    const run = await found(ROOM, people(NAMES));
    await expect(reach(run, "Èmile")).rejects.toThrow(/no body|no one/);
    await expect(reach(run, "ha")).rejects.toThrow('"ha" could be "Hà" or "Hạ". Spell it exactly');
  });

  test("a save from 0.2.0 whose names are now the same loads, and each exact spelling finds its own", async () => {
    const world = scratch({ "world.lua": worldOf(ROOM, people(["Anyone"])) });
    const run = await (await testHost()).load(readFileSync("test/released/0.2.0-names/same-names.save"), { world });
    for (const name of ["Иван", "иван", "Émile", NFD_EMILE]) expect(await reach(run, name)).toBe(name);
    await expect(reach(run, "ИВАН")).rejects.toThrow('"ИВАН" could be "Иван" or "иван"');
  });
});

test.each([
  ["Ann", "ANN"],
  ["Иван", "иван"],
  ["Émile", NFD_EMILE],
  ["Strauß", "Strauss"],
])("%s and %s cannot both be spawned", async (one, other) => {
  await expect(found(ROOM, people([one, other]))).rejects.toThrow(`"${other}", which is the same name as "${one}"`);
});

test("a label spelt exactly wins over a name that is only the same", async () => {
  const run = await found(
    ROOM,
    `it:kind({ name = "p" }) it:setup(function(w)
      w:spawn("p")
      w:spawn("p", { name = "P 1" })
      w.state.ids = { w:body("p 1").id, w:body("P 1").id }
    end)`,
  );
  expect(await run.onlooker.state()).toEqual({ ids: [1, 2] });
});

test("removing a body frees its name, and leaves its near namesake", async () => {
  const run = await found(
    ROOM,
    `it:kind({ name = "p" }) it:setup(function(w)
      local gone, kept = w:spawn("p", { name = "Hà" }), w:spawn("p", { name = "Hạ" })
      w:remove(gone)
      assert(w:body("Hà") == nil and w:body("ha") == kept)
      w:spawn("p", { name = "HÀ" })
    end)`,
  );
  expect((await run.bodies()).map(({ name }) => name)).toEqual(["Hạ", "HÀ"]);
});

test("the name of a body that went long ago does not fall to a near namesake", async () => {
  const run = await found(
    ROOM,
    `it:kind({ name = "p", sight = 1 }) it:setup(function(w)
      for _, name in ipairs({ "Zoe", "Zoë", "Hà", "Hạ" }) do
        w:event("note", { text = name, to = w:spawn("p", { name = name }) })
      end
      w:remove(w:body("Zoe"))
      w:remove(w:body("Hà"))
      for _ = 1, ${MOST_DEPARTED} do w:remove(w:spawn("p")) end
    end)`,
  );
  await run.advance(1);
  expect(run.members.map(({ name }) => name)).not.toContain("Zoe");
  expect((await run.memories("zoe")).map(({ text }) => text)).toEqual(["Zoe"]);
  await expect(run.memories("ha")).rejects.toThrow('could be "Hà" or "Hạ"');
});

test("the seam's refusal names no one out of sight, and an absent body's name does not fall to another", async () => {
  const run = await found(
    `{ type = "grid", width = 9, height = 1 }`,
    `it:verb({ name = "give", what = "give", args = { who = { type = "body" } } })
    it:kind({ name = "p", sight = 2 })
    it:setup(function(w)
      for name, x in pairs({ Me = 0, ["Hà"] = 1, ["Hạ"] = 2, ["Há"] = 8, ["Zoë"] = 1, Zoe = 8 }) do
        w:spawn("p", { name = name, x = x, y = 0 })
      end
    end)`,
  );
  const why = async (who: string) => (await run.propose("Me", [{ verb: "give", who }])).why;
  expect(await why("ha")).toContain('could be "Hà" or "Hạ". Spell');
  expect(await why("Zoe")).toContain("no one that Me could see");
});

test("the console tells apart verbs and choices that differ only in case or accent", async () => {
  const run = await found(
    ROOM,
    `for _, name in ipairs({ "use", "USE" }) do
      it:verb({ name = name, what = "use", args = { it = { type = "choice", options = { "pâte", "pâté" } } },
        run = function(_, _, step) print(name .. " " .. step.it) end })
    end
    it:kind({ name = "p" })`,
  );
  const console = await Console.open(run, { write() {} });
  expect(await printedBy(run, () => console.enter("use PÂTÉ"))).toBe("use pâté");
  expect(await printedBy(run, () => console.enter("USE pâte"))).toBe("USE pâte");
  await expect(console.enter("use pate")).rejects.toThrow('could be "pâte" or "pâté"');
});

describe.each(RUNTIME_NAMES)("on %s", (runtime) => {
  const evaluate = async (source: string, ...args: unknown[]) => (await testHost({ runtime })).eval(source, ...args);

  // These blocks have long been settled, so any Node's Unicode agrees on them.
  const BLOCKS = [
    [0x20, 0x7e],
    [0xa0, 0x17f],
    [0x300, 0x36f],
    [0x386, 0x45f],
    [0x5b0, 0x5ea],
    [0x621, 0x652],
    [0x905, 0x94d],
    [0x1e00, 0x1fff],
    [0x3041, 0x309a],
    [0xac00, 0xd7a3],
    [0x10400, 0x1044f],
  ] as const;
  const letter = fc.oneof(...BLOCKS.map(([min, max]) => fc.integer({ min, max }).map((n) => String.fromCodePoint(n))));
  const tricky = fc.constantFrom(..."aAàÀạeéiIıİßẞsσςΣ\u0300\u0302\u0307\u0323\u0345".split(""));

  on(runtime)("Lua folds a name as the host does", async () => {
    const name = fc.string({ unit: fc.oneof(letter, tricky), maxLength: 8 });
    const names = fc.sample(name, { seed: 1, numRuns: runtime === "luerl" ? 100 : 1000 });
    const forms = await evaluate(
      `local names, forms = require("names"), {}
      for i, name in ipairs(...) do forms[i] = { names.folded(name), names.unaccented(name) } end
      return forms`,
      names,
    );
    expect(forms).toEqual(names.map((each) => [folded(each), unaccented(each)]));
  });

  on(runtime)("Lua picks the name that the host does", async () => {
    const name = fc.string({ unit: tricky, minLength: 1, maxLength: 2 });
    const cases = fc.sample(fc.tuple(name, fc.uniqueArray(name, { minLength: 12, maxLength: 12 })), {
      seed: 2,
      numRuns: 100,
    });
    const picked = await evaluate(
      `local names, picked = require("names"), {}
      local function itself(name) return name end
      for i, case in ipairs(...) do
        local found = names.matching(case[1], case[2], itself)
        picked[i] = found[2] and names.ambiguity(case[1], found, itself) or found[1] or "no one"
      end
      return picked`,
      cases,
    );
    const expected = cases.map(([typed, all]) => {
      try {
        return oneNamed(typed, all, String) ?? "no one";
      } catch (error) {
        return (error as Error).message;
      }
    });
    expect(picked).toEqual(expected);
    expect(expected.some((each) => each.includes("could be"))).toBe(true);
  });

  on(runtime)("names that are not UTF-8 stay apart", async () => {
    const keys = await evaluate(
      `local names, char = require("names"), string.char
      return { names.folded("a" .. char(233)) == names.folded("A" .. char(233)), names.folded(char(233)) == names.folded(char(232)) }`,
    );
    expect(keys).toEqual([true, false]);
  });
});

const PLAIN_LUA = "lua5.4";

on(PLAIN_LUA)("Unicode's tables are loaded only for a name that is not ASCII", () => {
  const program = `package.path = "core/?.lua;core/?/init.lua"
    local run = require("world").found("worlds/orchard")
    print(run:body("ASH").name, package.loaded.unicode ~= nil)
    print(pcall(run.body, run, "Åsh") or package.loaded.unicode ~= nil)`;
  expect(execFileSync(PLAIN_LUA, ["-e", program], { encoding: "utf8" })).toBe("Ash\tfalse\ntrue\n");
});
