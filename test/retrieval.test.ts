import fc from "fast-check";
import { expect, test } from "vitest";
import type { MemoryRow } from "../src/index.js";
import { wordsSoFar } from "../src/minds/mind.js";
import { relevanceTo, retrieve } from "../src/minds/recall.js";

const unit = fc.double({ min: 0, max: 2, noNaN: true });

test("retrieval gives what scoring and sorting every row would", () => {
  const row = fc.record({ gap: fc.nat(80), weight: fc.integer({ min: 1, max: 10 }), text: fc.nat(25).map(String) });
  const settings = fc.record({
    recall_rows: fc.integer({ min: 1, max: 9 }),
    recall_half_life_ticks: fc.constant(250),
    recall_recency: unit,
    recall_weight: unit,
    recall_relevance: unit,
  });
  const property = fc.property(fc.array(row, { maxLength: 120, size: "max" }), settings, (drawn, chosen) => {
    let tick = 0;
    const rows = drawn.map(({ gap, ...rest }, id) => ({ ...rest, id, tick: (tick += gap) }) as MemoryRow);
    const relevance = (text: string): number => Math.sin(Number(text));
    const score = (each: MemoryRow): number =>
      chosen.recall_recency * Math.exp((Math.LN2 * (each.tick - tick)) / 250) +
      chosen.recall_weight * (each.weight / 10) +
      chosen.recall_relevance * relevance(each.text);
    const sorted = rows.toSorted((a, b) => score(b) - score(a) || b.id - a.id);
    const expected = sorted
      .filter((each) => sorted.find(({ text }) => text === each.text) === each)
      .slice(0, chosen.recall_rows);
    expect(retrieve(rows, tick, relevance, chosen).map((each) => each.row)).toEqual(expected);
  });
  fc.assert(property, { seed: 1 });
});

test("a cosine counts every element, and is 0 for a vector that is missing or of another size", () => {
  for (let length = 1; length < 10; length++) {
    const counting = Float32Array.from({ length }, (_, i) => i + 1);
    const vectors = [new Float32Array(length).fill(2), undefined, new Float32Array(length + 1).fill(2)];
    const texts = ["a", "b", "c", "d", "e", "f"];
    const cosines = texts.map(relevanceTo(counting, texts, [...vectors, ...vectors]));
    expect(cosines).toEqual([length * (length + 1), 0, 0, length * (length + 1), 0, 0]);
  }
});

test("any beginning of an answer shows a beginning of its words", () => {
  const property = fc.property(fc.string({ unit: "binary" }), fc.nat(), (say, cut) => {
    const answer = JSON.stringify({ say });
    expect(wordsSoFar(answer, "say")).toBe(say);
    expect(say.startsWith(wordsSoFar(answer.slice(0, cut % answer.length), "say"))).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});
