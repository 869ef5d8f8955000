import fc from "fast-check";
import { expect, test } from "vitest";
import { Fit } from "../src/scripts/ranker.js";
import { testHost } from "./support/scratch.js";

test.each([1, 2])("after 30 tasks, rank mode halves the steps and beats the base rate (seed %i)", async (seed) => {
  const figures: number[] = [];
  const host = await testHost({ print: (line) => figures.push(Number(line.split(": ")[1])) });
  await host.runFile("bench/learning.lua", seed);
  const [alone, ranked, brier, baseBrier] = figures;
  expect(ranked).toBeLessThanOrEqual(alone! / 2);
  expect(brier).toBeLessThan(baseBrier!);
});

test("a fit gives a probability for any row, and the same rows give the same fit", () => {
  const row = fc.tuple(fc.constantFrom("a", "b", "c"), fc.double({ noNaN: true, min: -1e12, max: 1e12 }), fc.string());
  const labelled = fc.array(fc.tuple(row, fc.constantFrom(0, 1)), { minLength: 1, maxLength: 40 });
  const property = fc.property(labelled, row, (pairs, unseen) => {
    const table = { columns: ["move", "size", "note"], rows: pairs.map(([cells]) => cells) };
    const labels = pairs.map(([, label]) => label);
    const fit = new Fit(table, labels, [0]);
    expect(new Fit(table, labels, [0]).id).toBe(fit.id);
    expect(fit.predict({ ...table, rows: [...table.rows, unseen] }).every((p) => p >= 0 && p <= 1)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("its chances come near the true rates, where a move's worth depends on the cause", () => {
  const rates = { "glue crack": 8, "glue gap": 1, "nail crack": 3, "nail gap": 6 };
  const cases = Object.entries(rates).flatMap(([name, rate]) =>
    Array.from({ length: 100 }, (_, i) => ({ row: name.split(" "), label: Number(i % 10 < rate) })),
  );
  const columns = ["move", "cause"];
  const fit = new Fit(
    { columns, rows: cases.map(({ row }) => row) },
    cases.map(({ label }) => label),
    [],
  );
  for (const [name, rate] of Object.entries(rates))
    expect(fit.predict({ columns, rows: [name.split(" ")] })[0]).toBeCloseTo(rate / 10, 1);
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
