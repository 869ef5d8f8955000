// Exact retrieval over rows whose texts all differ, beside scoring and sorting every row in the obvious way.
import { readFileSync } from "node:fs";
import { relevanceTo, retrieve } from "../dist/minds/recall.js";
import { median, report, secondsOf } from "./support.mjs";

const [SIZE, USUAL] = [768, 10_000];
const settings = JSON.parse(readFileSync(new URL("../configs/thought.json", import.meta.url), "utf8"));

function randomUnit() {
  const vector = new Float32Array(SIZE).map(() => Math.random() - 0.5);
  const length = Math.sqrt(vector.reduce((sum, x) => sum + x * x, 0));
  return vector.map((x) => x / length);
}

async function milliseconds(work) {
  const times = [];
  while (times.length < 11) times.push(1000 * (await secondsOf(work)));
  return median(times);
}

function streamOf(count) {
  const rows = Array.from({ length: count }, (_, id) => ({
    id,
    tick: 100 * id,
    weight: 1 + (id % 7),
    text: `row ${id}`,
  }));
  const [texts, vectors] = [rows.map(({ text }) => text), rows.map(randomUnit)];
  const [question, now] = [randomUnit(), 100 * count];
  const score = ({ id, tick, weight }) =>
    0.5 ** ((now - tick) / 250) + weight / 10 + vectors[id].reduce((sum, x, i) => sum + x * question[i], 0);
  return {
    obvious: () => rows.map(score).sort((a, b) => b - a),
    ours: () => retrieve(rows, now, relevanceTo(question, texts, vectors), settings),
  };
}

const usual = streamOf(USUAL);
const [usualMs, obviousMs] = [await milliseconds(usual.ours), await milliseconds(usual.obvious)];
const largeMs = await milliseconds(streamOf(10 * USUAL).ours);
report([
  { what: `10,000 rows of ${SIZE} numbers, ms`, figure: usualMs, atMost: 10 },
  { what: "the same, beside the obvious way", figure: usualMs, baseline: ["score and sort", obviousMs] },
  { what: "100,000 rows, ms", figure: largeMs, baseline: ["10,000 rows", usualMs] },
]);
