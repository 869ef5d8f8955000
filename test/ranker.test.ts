import fc from "fast-check";
import { expect, test } from "vitest";
import type { Host } from "../src/index.js";
import { seeded } from "../src/testing/index.js";
import { CHILD_RUNTIMES, on } from "./support/runtimes.js";
import { testHost } from "./support/scratch.js";

test.each([1, 2])("after 30 tasks, rank mode halves the steps and beats the base rate (seed %i)", async (seed) => {
  const figures: number[] = [];
  const host = await testHost({ print: (line) => figures.push(Number(line.split(": ")[1])) });
  await host.runFile("bench/learning.lua", seed);
  const [alone, ranked, brier, baseBrier] = figures;
  expect(ranked).toBeLessThanOrEqual(alone! / 2);
  expect(brier).toBeLessThan(baseBrier!);
});

type Cell = string | number;

async function fitted(host: Host, rows: Cell[][], labels: number[], test: Cell[][], options = {}) {
  const source = `local ranker, rows, labels, test, options = require("host").ranker, ...
    local columns, chances = {}, {}
    for index in ipairs(rows[1]) do columns[index] = "c" .. index end
    local id = ranker:fit({ columns = columns, rows = rows }, labels, options)
    for index, pair in ipairs(ranker:predict(id, { columns = columns, rows = test })) do chances[index] = pair[2] end
    return { id = id, chances = chances }`;
  return (await host.eval(source, rows, labels, test, options)) as { id: string; chances: number[] };
}

test("a fit gives a probability for any row", async () => {
  const host = await testHost();
  const row = fc.tuple(
    fc.constantFrom("a", "b", "c"),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.string(),
  );
  const labelled = fc.array(fc.tuple(row, fc.constantFrom(0, 1)), { minLength: 1, maxLength: 40 });
  const property = fc.asyncProperty(labelled, row, async (pairs, unseen) => {
    const [rows, labels] = [pairs.map(([cells]) => cells), pairs.map(([, label]) => label)];
    const { chances } = await fitted(host, rows, labels, [...rows, unseen], { words: [2] });
    expect(chances.filter((p) => p >= 0 && p <= 1)).toHaveLength(rows.length + 1);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("its chances come near the true rates, where a move's worth depends on the cause", async () => {
  const rates = { "glue crack": 8, "glue gap": 1, "nail crack": 3, "nail gap": 6 };
  const cases = Object.keys(rates).map((name) => name.split(" "));
  const rows = cases.flatMap((row) => Array.from({ length: 100 }, () => row));
  const labels = rows.map((row, i) => Number(i % 10 < rates[row.join(" ") as keyof typeof rates]));
  const { chances } = await fitted(await testHost(), rows, labels, cases);
  Object.values(rates).forEach((rate, i) => expect(chances[i]).toBeCloseTo(rate / 10, 1));
});

/** Progress takes a move, a word and two numbers at once, and no one of them says anything alone. */
function puzzle(count: number, seed: number) {
  const random = seeded(seed);
  const rows = Array.from({ length: count }, () => {
    return [random() < 0.5 ? "glue" : "nail", random() < 0.5 ? "An OAK door." : "a pine door", random(), random()];
  });
  const labels = rows.map(([move, text, size, age]) =>
    Number((move === "glue") === (text === "An OAK door." ? Number(size) > 0.3 : Number(age) > 0.7)),
  );
  return { rows, labels };
}

test("it finds what depends on several columns at once", async () => {
  const [train, test] = [puzzle(600, 1), puzzle(300, 2)];
  const { chances } = await fitted(await testHost(), train.rows, train.labels, test.rows, { words: [1] });
  expect(chances.filter((p, i) => Math.round(p) === test.labels[i]).length).toBeGreaterThan(280);
});

for (const runtime of ["fengari", ...CHILD_RUNTIMES] as const)
  on(runtime)(`on ${runtime} the same rows give the same fit as on wasmoon`, async () => {
    const { rows, labels } = puzzle(60, 3);
    const fitOn = async (name: string) => fitted(await testHost({ runtime: name }), rows, labels, rows, { words: [1] });
    expect(await fitOn(runtime)).toEqual(await fitOn("wasmoon"));
  });

test.each([
  ['ranker:predict("gone", one)', /no fit "gone"/],
  ["ranker:fit(one, { 1, 0 })", /1 rows and 2 labels/],
  ["ranker:fit(one, { 2 })", /only the labels 0 and 1/],
  ['ranker:fit(one, { 1 }, { task = "regression" })', /only classifies/],
  ["ranker:fit(one, { 1 }, { categoricals = {} })", /Did you mean "categorical"/],
  ['ranker:predict(ranker:fit(one, { 1 }), { columns = { "b" }, rows = { { 1 } } })', /needs the columns/],
])("%s is refused", async (call, message) => {
  const setUp = 'local ranker, one = require("host").ranker, { columns = { "a" }, rows = { { 1 } } }';
  await expect((await testHost()).eval(`${setUp} ${call}`)).rejects.toThrow(message);
});
