// In lockstep a run depends on its world alone: not on slots, servers, their speed or how many others are thinking.
import { expect, test } from "vitest";
import { chatReply, fakeOllama, instanceOf, MODELS, seeded } from "../src/testing/index.js";
import { testHost, worldWith } from "./support/scratch.js";

/** Answers by the prompt alone, in a shuffled order. */
function shuffling(seed: number) {
  const random = seeded(seed);
  const load = { now: 0, most: 0 };
  const server = fakeOllama(async ({ path, messages, format }) => {
    if (path !== "/api/chat") return undefined;
    load.most = Math.max(load.most, ++load.now);
    await new Promise((resolve) => setTimeout(resolve, 4 * random()));
    load.now--;
    return chatReply(instanceOf(format, seeded(JSON.stringify(messages).length)));
  });
  return { load, servers: server.options.servers };
}

async function village(slots: number, serverCount: number) {
  const fakes = Array.from({ length: serverCount }, (_, i) => shuffling(slots + i));
  const servers = fakes.flatMap((fake) => fake.servers);
  const host = await testHost({ servers, models: MODELS, thought: { in_flight: slots, greet_ticks: 100 } });
  const run = await host.found("village", { live: true, lockstep: true });
  await run.advance(400);
  return { most: fakes[0]!.load.most, trail: [await run.digest(), await run.ledger(), await run.memories()] };
}

test("1 slot and 16 give one run, on one server or two", async () => {
  const one = await village(1, 1);
  expect(one.most).toBe(1);
  expect((await village(16, 1)).trail).toEqual(one.trail);
  expect((await village(16, 2)).trail).toEqual(one.trail);
});

test("a body acts as often among 25 as among 5", async () => {
  async function askedAt(count: number): Promise<number[]> {
    const world = worldWith(`it:verb({ name = "nod", ticks = 5 }) it:kind({ name = "soul" })
      it:setup(function(w) for i = 1, ${count} do w:spawn("soul", { name = "S" .. i, persona = "Calm." }) end end)`);
    const run = await (await testHost(fakeOllama().options)).found(world, { live: true, lockstep: true });
    await run.advance(300);
    return (await run.ledger()).filter(({ name }) => name === "S5").map(({ asked }) => asked);
  }
  expect([await askedAt(5), await askedAt(25)]).toEqual(Array(2).fill([0, 50, 100, 150, 200, 250]));
});
