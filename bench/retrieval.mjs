// Exact retrieval over rows whose texts all differ, beside scoring and sorting every row in the obvious way.
import { readFileSync } from "node:fs";
import { relevanceTo, retrieve } from "../dist/minds/retrieval.js";
import { median, report } from "./support.mjs";

const SIZE = 768;
const settings = JSON.parse(readFileSync(new URL("../configs/thought.json", import.meta.url), "utf8"));

function randomUnit() {
  const vector = Float32Array.from({ length: SIZE }, () => Math.random() - 0.5);
  const length = Math.hypot(...vector);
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
  const rows = Array.from({ length: count }, (_, id) => ({
    id,
    tick: 100 * id,
    weight: 1 + (id % 7),
    text: `row ${id}`,
  }));
  const [texts, vectors, question, now] = [
    rows.map(({ text }) => text),
    rows.map(randomUnit),
    randomUnit(),
    100 * count,
  ];
  const score = ({ id, tick, weight }) =>
    0.5 ** ((now - tick) / 250) + weight / 10 + vectors[id].reduce((sum, x, i) => sum + x * question[i], 0);
  const obvious = () => rows.map(score).sort((a, b) => b - a);
  report(`Retrieval over ${count.toLocaleString("en")} rows of ${SIZE} numbers, in ms`, [
    ["the obvious way", count > 10_000 ? "not run" : milliseconds(obvious)],
    [
      "Moonvale",
      milliseconds(() => retrieve(rows, now, relevanceTo(question, texts, vectors), settings)),
      count > 10_000 ? "" : "under 10",
    ],
  ]);
}
