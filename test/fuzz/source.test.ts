// The readers of Lua, org and JSON text. Whole Lua comes from a grammar, so where each statement starts is known.
import fc from "fast-check";
import { expect, test } from "vitest";
import { parsedJson } from "../../src/json.js";
import { cases, damaged, FUZZ_TIMEOUT_MS } from "../support/fuzz.js";
import { testHost } from "../support/scratch.js";

/** A template whose gaps are drawn, and whose spaces may become line breaks or comments. */
function lua(words: TemplateStringsArray, ...gaps: fc.Arbitrary<string>[]): fc.Arbitrary<string> {
  const blank = fc.constantFrom(" ", " ", " ", "\n", "\n  ", " --[[ end ]] ", " -- do\n");
  const parts = words.flatMap((text, i) => [
    ...text.split(/( )/).map((piece) => (piece === " " ? blank : fc.constant(piece))),
    ...gaps.slice(i, i + 1),
  ]);
  return fc.tuple(...parts).map((drawn) => drawn.join(""));
}

const name = fc.constantFrom("a", "b2", "_", "ending", "do_it", "e");
const literal = fc.oneof(
  fc.constantFrom("nil", "true", "...", "1", "1.", ".5", "1e-5", "0xA.8p+1", "{}"),
  fc.constantFrom("'end'", '"\\""', "'\\\\'", "'\\z\n  do'", "'a\\\nb'", "[[\nend]]", "[=[]] if ]=]", "'--'"),
);
const operator = fc.constantFrom("+", "-", "..", "==", "~=", "<", ">", ">>", "//", "and", "or");
const { statement } = fc.letrec<Record<"value" | "statement" | "block", string>>((tie) => {
  const [value, block] = [tie("value"), tie("block")];
  const shallow = { maxDepth: 2, depthIdentifier: "lua" };
  return {
    block: fc.oneof(shallow, fc.constant(""), tie("statement"), lua`${tie("statement")} return ${value}`),
    value: fc.oneof(
      shallow,
      fc.oneof(literal, name),
      lua`${value} ${operator} ${value}`,
      lua`not ${value}`,
      lua`( ${value} )`,
      lua`{ ${name} = ${value} ; [ ${value} ] = 1 }`,
      lua`${name} . ${name} : ${name} ( ${value} )`,
      lua`function ( ... ) ${block} end`,
    ),
    statement: fc.oneof(
      lua`local ${name}`,
      lua`local ${name} < close >`,
      lua`local ${name} , ${name} = ${value}`,
      lua`g . ${name} , g [ ${value} ] = ${value}`,
      lua`g : ${name} ${fc.constantFrom("'x'", "{}", "[[x]]", "()")} ;`,
      lua`local function ${name} ( ... ) ${block} end`,
      lua`function g . ${name} ( ... ) ${block} end`,
      lua`do ${block} end`,
      lua`do goto on :: on :: end`,
      lua`while ${value} do break end`,
      lua`repeat ${block} until ${value}`,
      lua`for ${name} in ${value} do ${block} end`,
      lua`if ${value} then ${block} elseif ${value} then else ${block} end`,
    ),
  };
});

const program = fc.tuple(fc.array(statement, { minLength: 1, maxLength: 5 }), fc.constantFrom("\n", "\r\n"));
const statements = program.map(([all, ending]) => all.map((each) => `${each}\n`.replaceAll("\n", ending)));

/** The inputs for which `check`, a Lua function, gives a complaint or raises one. The shortest comes first. */
async function complaints(check: string, inputs: unknown[]): Promise<unknown[]> {
  const source = `local check, found = ${check}, {}
    for _, input in ipairs(...) do
      local _, complaint = pcall(check, input)
      found[#found + 1] = complaint and { input, complaint } or nil
    end
    return found`;
  const found = (await (await testHost({ limits: { timeMs: 600_000 } })).eval(source, inputs)) as unknown[];
  return found.sort((a, b) => JSON.stringify(a).length - JSON.stringify(b).length).slice(0, 4);
}

const CUTS_AT_STATEMENTS = `function(pieces)
  local cut = require("tablua.units").cut(table.concat(pieces))
  for index, piece in ipairs(pieces) do
    if not cut[index] or cut[index].source ~= piece then return "unit " .. index .. " differs" end
  end
end`;

test("units fall on the statements of any Lua", { timeout: FUZZ_TIMEOUT_MS }, async () => {
  expect(await complaints(CUTS_AT_STATEMENTS, fc.sample(statements, cases(300)))).toEqual([]);
});

test.each([[["local a <close>\n", "local b\n"]], [["repeat local a until b >\nc\n", "d()\n"]]])(
  "%j is two units",
  async (pieces) => {
    expect(await complaints(CUTS_AT_STATEMENTS, [pieces])).toEqual([]);
  },
);

test("a unit is not added where an unfinished statement would swallow it", async () => {
  const source = 'return select(2, require("tablua.edit").apply("a.lua", "local a = 1 +\\n", "b", "local b = 2"))';
  expect(await (await testHost()).eval(source)).toMatch(/^an unfinished statement would swallow the new unit/);
});

const code = statements.map((all) => all.join(""));
const org = code.map(
  (body) =>
    `#+title: t\n* Notes\n** n\n* Feature\n#+begin_src feature\nScenario: s\n Given g\n#+end_src\n` +
    `* Code\n** u\n:PROPERTIES:\n:kind: fn\n:END:\n#+begin_src lua\n${body}#+end_src\n* Page\n#+begin_src lua\n#+end_src\n`,
);
// prettier-ignore
const SCRAPS = [
  "\n", "\r", "\0", "\ufeff", "é", "* ", "\n* Code\n", ",*", "\n#+end_src\n", "\n#+begin_src\n", "\n:END:\n", "#!",
  "end", "function", "(", "{", "}", "[[", "]]", "--", "'", "\\", "w:verb({ name = 'v' })", "test.step('", "return",
];

test("a damaged file keeps its bytes, and an edit to it is made or refused", { timeout: FUZZ_TIMEOUT_MS }, async () => {
  const check = `function(file)
    local edit, source, path, text = require("tablua.edit"), require("tablua.source"), file[1], file[2]
    local rows = path == "a.org" and source.decode(text)
    if rows and source.compile(rows) ~= text then return "it does not compile back" end
    for _, unit in ipairs(edit.list(path, text) or {}) do
      if not edit.read(path, text, unit.name) then return unit.name .. " is listed and cannot be read" end
    end
    local edited, why = edit.apply(path, text, "added", "local added = 1")
    if not edited and not why then return "an edit is refused with no reason" end
    if edited and not string.find(edit.read(path, edited, "added") or "", "local added = 1", 1, true) then
      return "an edit is made and cannot be read back"
    end
  end`;
  const file = fc.oneof(
    fc.tuple(fc.constant("a.lua"), damaged(code, SCRAPS)),
    fc.tuple(fc.constant("a.org"), damaged(org, SCRAPS)),
  );
  expect(await complaints(check, fc.sample(file, cases(300)))).toEqual([]);
});

test("JSON is refused just when JavaScript refuses it", { timeout: FUZZ_TIMEOUT_MS }, async () => {
  const scraps = [...'{}[]",:\\-.e01 \n\0é'.split(""), "\\u", "null", "true"];
  // A number too large to hold is the one thing that it reads and we refuse.
  const check = `function(case)
    local _, why = require("json").decode(case[1])
    if case[2] ~= (why == nil) and not string.find(why or "", "too large") then return why or "it is read" end
  end`;
  const texts = fc.sample(damaged(fc.json({ maxDepth: 2 }), scraps), cases(1000));
  const judged = texts.map((text) => [text, parsedJson(text) !== undefined]);
  expect(await complaints(check, judged)).toEqual([]);
});
