// What slots buy in lockstep: 32 villagers on a stand-in model that takes 100 ms a call, with 1 slot and with 16.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { createHost } from "../dist/index.js";
import { report, secondsOf } from "./support.mjs";

const TICKS = 200;

const standIn = {
  label: "a stand-in",
  models: async () => [{ name: "slow" }],
  embed: () => assert.fail("no vectors are asked for"),
  chat: ({ schema }) =>
    sleep(100, {
      text: schema.properties.say ? '{"say":"Aye."}' : '{"steps":[{"verb":"wander"}]}',
      cut: false,
      tokensIn: 200,
      tokensOut: 10,
    }),
};

async function runWith(slots) {
  const models = { hero: { name: "slow" }, small: { name: "slow" }, embedding: null };
  const host = await createHost({ servers: [standIn], models, thought: { in_flight: slots } });
  const run = await host.found("village", { live: true, lockstep: true, params: { people: 32 } });
  const seconds = await secondsOf(() => run.advance(TICKS));
  const { digest, minds } = await run.summary();
  await host.close();
  return { digest, rate: minds.landings / seconds };
}

const one = await runWith(1);
const many = await runWith(16);
assert.equal(many.digest, one.digest);
report([{ what: "32 bodies in 16 slots, answers/s", figure: many.rate, baseline: ["1 slot", one.rate], atLeast: 10 }]);
