// The embedded ranker beside scikit-learn, on the same rows.   PYTHON=… node bench/ranker.mjs [seed]
import { createHost } from "../dist/index.js";
import { seeded } from "../dist/testing/index.js";
import { median, pythonPeer, report } from "./support.mjs";

const [TRAIN_ROWS, TEST_ROWS, LONG_ROWS] = [[300, 3000], 10_000, 50_000];
const COLUMNS = ["move", "kind", "size", "age", "noise", "colour"];
const [MOVES, KINDS, COLOURS] = ["glue nail oil patch", "door floor roof", "red green blue grey"].map((names) =>
  names.split(" "),
);

/** Each gives the logit of progress. The last two columns never matter. */
const TASKS = {
  "a sum": ([move, kind, size, age]) =>
    0.6 * MOVES.indexOf(move) - 0.9 + (kind === "roof" ? 1 : -0.5) + 0.06 * (size - 50) - 0.2 * (age - 5),
  "a move for each case": ([move, kind, size]) =>
    move === (size > 70 ? "patch" : MOVES[KINDS.indexOf(kind)]) ? 1.7 : -2,
  "an interaction": ([move, kind, size, age]) =>
    (size > 40 !== age > 6) === (move === "glue" || move === "oil") && kind !== "roof" ? 2 : -2,
};

const random = seeded(Number(process.argv[2] ?? 1));
const pick = (list) => list[Math.floor(random() * list.length)];
function sample(count, logit) {
  const rows = Array.from({ length: count }, () => [
    pick(MOVES),
    pick(KINDS),
    100 * random(),
    10 * random(),
    random(),
    pick(COLOURS),
  ]);
  return { rows, labels: rows.map((row) => Number(random() < 1 / (1 + Math.exp(-logit(row))))) };
}
const brier = (chances, labels) => chances.reduce((sum, p, i) => sum + (p - labels[i]) ** 2, 0) / labels.length;

const FIT = `local host, columns, train, labels, test = require("host"), ...
  local started, chances, times = host.now(), {}, {}
  local id = host.ranker:fit({ columns = columns, rows = train }, labels)
  local seconds = host.now() - started
  for index, pair in ipairs(host.ranker:predict(id, { columns = columns, rows = test })) do chances[index] = pair[2] end
  return { chances = chances, seconds = seconds }`;

const peer = pythonPeer("ranker.py", "the ranker's scores", ["sklearn"]);
const host = await createHost();
const rows = [];
for (const [name, logit] of Object.entries(TASKS)) {
  for (const count of TRAIN_ROWS) {
    const [train, test] = [sample(count, logit), sample(TEST_ROWS, logit)];
    const { chances } = await host.eval(FIT, COLUMNS, train.rows, train.labels, test.rows);
    const theirs = await peer.ask(JSON.stringify({ train: train.rows, labels: train.labels, test: test.rows }));
    const [best] = Object.entries(theirs)
      .map(([model, each]) => [model, brier(each, test.labels)])
      .sort((a, b) => a[1] - b[1]);
    const what = `Brier score, ${name}, ${count.toLocaleString("en")} rows`;
    rows.push({ what, figure: brier(chances, test.labels), baseline: best, atMost: 1.1 });
  }
}
peer.end();

const long = sample(LONG_ROWS, TASKS["an interaction"]);
const seconds = [];
while (seconds.length < 3) seconds.push((await host.eval(FIT, COLUMNS, long.rows, long.labels, [])).seconds);
report([...rows, { what: "a fit of the interaction on 50,000 rows, s", figure: median(seconds) }]);
await host.close();
