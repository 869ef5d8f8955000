// CSV and TSV as spreadsheets save them: read as they were meant, or refused at the line that is unclear.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { filesOf } from "../src/browser/files.js";
import type { Column } from "../src/protocol/csv-columns.js";
import { csvAsJson } from "../src/protocol/csv.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { moonvale, scratch, testHost } from "./support/scratch.js";

const reader = (columns = "nil"): string => `local world = require("world")
local it = world.new({ name = "reader", space = { type = "aspatial" }, params = { people = "people.csv" } })
it:setup(function(w) w.state.rows = world.data(w.params.people, ${columns}) end)
it:measure("age", function(w) return w.state.rows[1].age or 0 end)
return it`;

async function rowsIn(text: string, columns?: string, runtime = "wasmoon"): Promise<unknown> {
  const host = await testHost({ runtime });
  const run = await host.found(scratch({ "world.lua": reader(columns), "people.csv": text }));
  return (await run.state())["rows"];
}

const PEOPLE = [
  { name: "Ash", age: 34, share: 0.5 },
  { name: "Wu, Zoë", age: 1200, share: -1.25 },
];

test.for([
  ["commas", 'name,age,share\nAsh,34,0.5\n"Wu, Zoë",1200,-1.25'],
  ["semicolons and decimal commas", "\ufeffname;age;share\r\nAsh;34;0,5\r\nWu, Zoë;1.200;-1,25\r\n;;\r\n"],
  ["decimal commas in quotes", 'name,age,share\nAsh,34,"0,5"\n"Wu, Zoë",1200,"-1,25"'],
  ["tabs and thousands", "name\tage\tshare\t\rAsh\t34\t50%\t\r\rWu, Zoe\u0308\t1,200\t−1.25\t\r"],
  ["a title", 'People,,\nName , AGE,share\nAsh, 34, 5E-01\n  \n "Wu, Zoë",1200.0,-1.25'],
  ["details above", "Made;today\nBy;me\n\nname;age;share\nAsh;34;0.5\nWu, Zoë;1200;-1.25"],
  ["Excel's separator line", "sep=|\nname|age|share\nAsh|34|0.5\nWu, Zoë|1200|-1.25"],
])("a table with %s is read", async ([, text]) => {
  expect(await rowsIn(text!)).toEqual(PEOPLE);
});

for (const runtime of RUNTIME_NAMES) {
  on(runtime)(`cells keep their kinds on ${runtime}`, async () => {
    const text = 'Post Code,ok,id,note,n\n00123,TRUE,12345678901234567890,"a\n""é""",\n00456,false,x,,3000000000';
    expect(await rowsIn(text, "nil", runtime)).toEqual([
      { post_code: "00123", ok: true, id: "12345678901234567890", note: 'a\n"é"' },
      { post_code: "00456", ok: false, id: "x", n: 3e9 },
    ]);
  });
}

test.for([
  ["name;age\nAsh;34\nBo;1,234", ':3: age is "1,234", which could be 1.234 or 1234'],
  ["name;age\nAsh;1.5\nBo;2,5", ':3: age is "2,5", but line 2 has "1.5"'],
  ['name,age\n"A\r\nsh",3\nBo,n/a\nCy,4', ':4: age is "n/a", in a column of numbers'],
  ["name,job\nAsh,#REF!", ":2: job is .* formula that failed"],
  ["name,age\nAsh,3\nWu, Zoë,4\nCy,5", ':3: "4" is in column 3, which has no name on line 1'],
  ["name,job,home\nAsh,cook,\nBo,smith", ":3: this row has 2 of the 3 cells"],
  ["Ash,34\nBo,35", ":1: this row should name the columns"],
  ["name,\nAsh,cook\nBo,smith", ":2: either this row or line 1"],
  ["By,me\n\nname,job\nAsh,cook", ":1: either this row or line 3"],
  ["name,Name\nAsh,Bo", ':1: two columns are named "name"'],
  ["name,job\nAsh,cook\nname,job\nBo,smith", ":3: this row repeats the names"],
  ["name,age\nAsh,3\nBo,4\nTotal,7", ":4: this row looks like a total"],
  ["name,a,b\nAsh,3,1\nBo,4,2\nCy,1,2\nKaikki,8,5", ":5: this row looks like a total"],
  ["name,age\nAsh,3\nBo,4\n,\nFrom the census,", ":5: this row looks like a note"],
  ['name,age\nAsh,3\n"Bo,4\nCy,5', ":3: a quote in this row"],
  ["\n,,\n", ":1: this file holds nothing"],
])("%j is refused at its line", async ([text, message]) => {
  await expect(rowsIn(text!)).rejects.toThrow(new RegExp(`people\\.csv${message}`));
});

test("a world that names its columns gets only those, each of its type", async () => {
  const columns = '{ name = "string", house = "string", age = "integer", job = "string?" }';
  expect(await rowsIn("name,house,age,other\nAsh,1.10,3,1\nBo,2b,4,#REF!", columns)).toEqual([
    { name: "Ash", house: "1.10", age: 3 },
    { name: "Bo", house: "2b", age: 4 },
  ]);
  const refusal = (text: string, given = columns) => expect(rowsIn(text, given)).rejects;
  await refusal("name,huose,age\nAsh,1,3").toThrow('csv:1: there is no column "house". Did you mean "huose"?');
  await refusal("name,house,age\n\nAsh,1,3.5").toThrow("csv:3: age must be a whole number, and got 3.5");
  await refusal("name,house,age\n,1,3").toThrow("csv:2: name must be text, and its cell is empty");
  await refusal("age\n3", '{ age = "numbr" }').toThrow(/world\.lua:3: .*Did you mean "number"/);
});

test("whatever a spreadsheet writes comes back, with any separator and decimal mark", () => {
  const words = fc
    .string({ unit: fc.constantFrom(...'ab,;\t"\n é'.split("")), maxLength: 6 })
    .map((text) => `x${text}x`);
  const row = fc.tuple(words, fc.option(words), fc.integer({ min: -1e7, max: 1e7 }));
  const rows = fc.array(row, { minLength: 1, maxLength: 8 });
  const saved = fc.property(
    rows,
    fc.constantFrom(",", ";", "\t"),
    fc.constantFrom(".", ","),
    (table, delimiter, mark) => {
      const cells = table.map(([a, b, cents]) => [a, b, (cents / 100).toFixed(2).replace(".", mark)]);
      const text = stringify([["a", "b", "n"], ...cells], {
        delimiter,
        record_delimiter: "windows",
        quoted_match: "\n",
      });
      const [a, b, n] = (JSON.parse(csvAsJson(text, parse)) as { columns: Column[] }).columns;
      expect([a!.texts, b!.texts]).toEqual([table.map(([each]) => each), table.map(([, each]) => each ?? "")]);
      expect(n!.values).toEqual(table.map(([, , cents]) => cents / 100));
    },
  );
  fc.assert(saved, { seed: 1, numRuns: 1000 });
});

test("a browser reads a table as Node does", async () => {
  const text = "name;age\nZoë;1,5";
  const page = filesOf({ "world.lua": "", "people.CSV": text });
  expect([page.names, await page.read("people.CSV")]).toEqual([["world.lua", "people.CSV"], csvAsJson(text, parse)]);
});

test("a user's own file replaces the world's, and a resume and a fork go by it as it was", async () => {
  const cwd = scratch({ "w/world.lua": reader(), "w/people.csv": "age\n1", "mine.tsv": "name\tage\nAsh\t2" });
  const age = async (...args: string[]): Promise<number> =>
    JSON.parse((await moonvale([...args, "--ticks", "2", "--json"], { cwd })).stdout).measures.age;
  expect(await age("run", "w", "--set", "people=mine.tsv")).toBe(2);
  writeFileSync(join(cwd, "mine.tsv"), "name\tage\nAsh\t3");
  expect([await age("resume", "last"), await age("fork", "last", "--at", "0")]).toEqual([2, 2]);
  expect(await age("fork", "last", "--at", "0", "--set", "people=mine.tsv")).toBe(3);
});
