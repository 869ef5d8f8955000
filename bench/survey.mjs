// How busy a survey keeps a server: two questions for each of 1,000 bodies, in 32 slots of a stand-in that takes 200 ms a call.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createHost, sqlite } from "../dist/index.js";
import { report, scratchFolder, secondsOf } from "./support.mjs";

const SLOTS = 32;
const CALL_MS = 200;
const QUESTIONS = ["What is new?", "Who is here?"];

const WORLD = `local it = require("world").new({ name = "crowd", params = { people = 1 }, space = { type = "grid", width = 300, height = 300 } })
it:kind({ name = "person", sight = 6 })
it:setup(function(w)
  for i = 1, w.params.people do w:spawn("person", { name = "P" .. i, persona = "Curious." }) end
end)
it:rule({ every = 10, run = function(w) w:event("news", { text = "The bell rang at " .. w.tick, to = w:bodies() }) end })
return it`;

async function busyShare(people) {
  let calls = 0;
  const standIn = {
    label: "a stand-in",
    models: async () => [{ name: "slow" }],
    embed: () => assert.fail("no vectors are asked for"),
    chat: () => (calls++, sleep(CALL_MS, { text: '{"say":"Aye."}', cut: false, tokensIn: 200, tokensOut: 10 })),
  };
  const folder = scratchFolder();
  writeFileSync(join(folder, "world.lua"), WORLD);
  const models = { hero: { name: "slow" }, small: { name: "slow" }, embedding: null };
  const host = await createHost({ servers: [standIn], models, db: sqlite(join(folder, "runs.db")) });
  const run = await host.found(folder, { params: { people } });
  await run.advance(200);
  await run.close();
  const seconds = await secondsOf(() => host.survey(run.id, QUESTIONS, { thought: { in_flight: SLOTS } }));
  await host.close();
  assert.equal(calls, people * QUESTIONS.length);
  return (calls * CALL_MS) / 1000 / SLOTS / seconds;
}

report([
  { what: "1,000 bodies, share of 32 slots that is busy", figure: await busyShare(1000), atLeast: 0.8 },
  { what: "10,000 bodies, the same", figure: await busyShare(10_000) },
]);
