// Thoughts per second of model time: the village on one real model and server at 10 ticks a second, beside the
// plain policy of baselines/. It takes four minutes.     node bench/minds.mjs [chat model] [embedding model]
import { Ollama } from "ollama";
import { createHost } from "../dist/index.js";
import { embedEach, thinkPlainly } from "./baselines/plain-policy.mjs";
import { report, skip } from "./support.mjs";

const [chat = "smollm2:360m-instruct-q8_0", embedding = "all-minilm:l6-v2"] = process.argv.slice(2);
const [TICKS, MINUTES, HOUR] = [1000, 1000 / 600, 36_000];

if (!process.env.OLLAMA_HOST) {
  skip("thinking", `OLLAMA_HOST to name an Ollama with ${chat} and ${embedding}`);
  process.exit();
}
const client = new Ollama({ host: process.env.OLLAMA_HOST });

const host = await createHost({
  models: { hero: { name: chat }, small: { name: chat }, embedding: { name: embedding } },
});
const listed = (counts) =>
  Object.entries(counts)
    .map(([name, count]) => `${name} ${count}`)
    .join(", ") || "none";
const plannedShare = ({ plannedTicks, bodyTicks }) =>
  (100 * (Object.values(plannedTicks).reduce((a, b) => a + b, 0) - (plannedTicks.rest ?? 0))) / bodyTicks;

// Neither side pays for loading the models.
await client.generate({ model: chat, prompt: "", options: { num_ctx: 4096 } });
await embedEach(embedding, ["warm"]);

const plainRun = await host.found("village");
const plain = await thinkPlainly(plainRun, { chat, embedding }, TICKS);

const run = await host.found("village", { live: true, hz: "watched" });
await run.advance(TICKS);
const ours = await run.summary();
const ledger = await run.ledger();
const accepted = ledger.filter(({ kind, ok }) => kind === "plan" && ok).length;
const leanest = Math.min(...(await run.bodies()).map(({ store }) => store));
await run.close();
// The server may still be working on the call that closing dropped, which would slow the next many times over.
await client.generate({ model: chat, prompt: "Hello", options: { num_ctx: 4096, num_predict: 1 } });

const later = await host.found("village", { live: true, fresh: true });
await later.setPaused(true);
await later.advance(HOUR);
const rows = await later.memories("Sessa");
let startedMs = performance.now();
// Recall gives every row of the stream its vector, by the same batches as a catch-up.
await later.recall("Sessa", "What has happened?");
const catchUpMs = performance.now() - startedMs;
startedMs = performance.now();
await embedEach(
  embedding,
  rows.map(({ text }) => text),
);
const oneByOneMs = performance.now() - startedMs;

const beside = (what, figure, base, atLeast) => ({ what, figure, baseline: ["plain policy", base], atLeast });
report([
  beside("accepted plans a minute", accepted / MINUTES, plain.accepted / MINUTES, 4),
  beside("accepted plans a server second", accepted / ours.minds.server.seconds, plain.accepted / plain.seconds, 2),
  beside("an hour's vectors, rows/s", (1000 * rows.length) / catchUpMs, (1000 * rows.length) / oneByOneMs, 5),
  { what: `villagers served (plain policy: ${plain.served.size})`, figure: ours.minds.served, atLeast: 24 },
  { what: `refusals (plain policy: ${listed(plain.refused)})`, figure: listed(ours.verdicts.refused) },
  { what: "% of ticks on planned steps but rest", figure: plannedShare(ours.steps), atLeast: 10 },
  { what: `the leanest store of ${ours.alive} alive, g`, figure: leanest },
]);
console.error(`Planned ticks: ${listed(ours.steps.plannedTicks)}`);
await host.close();
