// Exact retrieval over rows whose texts all differ, beside scoring and sorting every row in the obvious way.
import { readFileSync } from "node:fs";
import { dot, retrieve } from "../dist/minds/retrieval.js";
import { median, report } from "./support.mjs";

const SIZE = 768;
const settings = JSON.parse(readFileSync(new URL("../configs/thought.json", import.meta.url), "utf8"));

function randomUnit() {
  const vector = Float32Array.from({ length: SIZE }, () => Math.random() - 0.5);
  const length = Math.sqrt(dot(vector, vector));
  return vector.map((x) => x / length);
}

function milliseconds(work) {
  return median(
    Array.from({ length: 15 }, () => {
      const started = performance.now();
      work();
      return performance.now() - started;
    }),
  );
}

for (const count of [10_000, 100_000]) {
  // Rows of one tick and one weight are the worst case, since none can be ruled out unscored.
  const rows = Array.from({ length: count }, (_, id) => ({ id, tick: 0, weight: 2, text: `row ${id}` }));
  const spread = rows.map((row) => ({ ...row, tick: row.id * 100, weight: 1 + (row.id % 7) }));
  const [vectors, question] = [new Map(rows.map(({ text }) => [text, randomUnit()])), randomUnit()];
  const relevance = (text) => dot(question, vectors.get(text));
  const obvious = () =>
    rows
      .map((row) => ({
        row,
        score:
          row.weight / 10 +
          0.5 ** (-row.tick / 250) +
          vectors.get(row.text).reduce((sum, x, i) => sum + x * question[i], 0),
      }))
      .sort((a, b) => b.score - a.score);
  report(`Retrieval over ${count.toLocaleString("en")} rows of ${SIZE} numbers, in ms`, [
    ["the obvious way", count > 10_000 ? "not run" : milliseconds(obvious)],
    [
      "Moonvale, worst case",
      milliseconds(() => retrieve(rows, 0, relevance, settings)),
      count > 10_000 ? "" : "under 10",
    ],
    ["Moonvale, rows spread over time", milliseconds(() => retrieve(spread, count * 100, relevance, settings))],
  ]);
}
