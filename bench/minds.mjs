// Thoughts per second of model time: the village on one real model and server at 10 ticks a second, beside the
// baseline of plain-policy.mjs. It takes four minutes.     node bench/minds.mjs [chat model] [embedding model]
import { Ollama } from "ollama";
import { createHost } from "../dist/index.js";
import { embedEach, thinkPlainly } from "./plain-policy.mjs";
import { report } from "./support.mjs";

const [chat = "smollm2:360m-instruct-q8_0", embedding = "all-minilm:l6-v2"] = process.argv.slice(2);
const [TICKS, MINUTES, HOUR] = [1000, 1000 / 600, 36_000];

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
await new Ollama({ host: process.env.OLLAMA_HOST }).generate({ model: chat, prompt: "", options: { num_ctx: 4096 } });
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

const later = await host.found("village", { live: true });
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

report(`The baseline, on ${chat}`, [
  ["accepted plans a minute", plain.accepted / MINUTES],
  ["accepted plans a server second", plain.accepted / plain.seconds],
  ["villagers served", plain.served.size],
  ["refusals", listed(plain.refused)],
  ["% of ticks on planned steps but rest", plannedShare((await plainRun.summary()).steps)],
  [`catch-up of ${rows.length} rows, ms`, oneByOneMs],
]);
report("Moonvale", [
  ["accepted plans a minute", accepted / MINUTES],
  ["  against the baseline", accepted / plain.accepted, "4"],
  ["accepted plans a server second", accepted / ours.minds.server.seconds],
  ["  against the baseline", accepted / ours.minds.server.seconds / (plain.accepted / plain.seconds), "2"],
  ["other requests, such as lines", ledger.filter(({ kind }) => kind !== "plan").length],
  ["villagers served", ours.minds.served, "24"],
  ["refusals", listed(ours.verdicts.refused), "none by shape or vocabulary"],
  ["% of ticks on planned steps but rest", plannedShare(ours.steps), "10"],
  ["planned ticks", listed(ours.steps.plannedTicks)],
  ["alive, and the leanest store in grams", `${ours.alive}, ${Math.round(leanest)}`],
  [`catch-up of ${rows.length} rows, ms`, catchUpMs],
  ["  against the baseline", oneByOneMs / catchUpMs, "5"],
]);
await host.close();
