// The fault simulator. A seed reproduces any failure: FAULT_SEEDS=417..417 npx vitest run test/faults.test.ts
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Run } from "../src/index.js";
import { PLAIN_TEXT } from "../src/models/routes.js";
import { chatReply, embedReply, fakeOllama, fakeTimer, instanceOf, seeded } from "../src/testing/index.js";
import { scratch, testHost, worldWith } from "./support/scratch.js";

const [FIRST, LAST] = (process.env.FAULT_SEEDS ?? "1..25").split("..").map(Number) as [number, number];
const [TICKS, TICK_MS, CAP] = [400, 100, 12];

// Every mark has a number of its own, so the world's state shows exactly which steps took effect.
const WORLD = `
it:verb({ name = "mark", args = { n = { type = "integer", min = 1, max = 1000000000 } },
  run = function(_, w, step) table.insert(w.state.marks, step.n) end, memory = { text = "{me} marked {n}" } })
it:verb({ name = "steal", run = function(_, w) w.state.stolen = true end })
it:law({ { never = "steal" } })
it:rule({ every = 4, run = function(w) w:event("bell", { text = "bell " .. tostring(w.tick) }) end })
it:kind({ name = "soul", sight = 20 })
it:setup(function(w) for i = 1, 4 do w:spawn("soul", { name = "S" .. i, persona = "A soul." }) end end)`;
const SETTINGS = `state = { marks = {}, stolen = false }, seam = { fresh_ticks = ${CAP} }`;

function broken(after: string): Response {
  let isSent = false;
  return new Response(
    new ReadableStream({
      pull: (controller) =>
        isSent ? controller.error(new Error("terminated")) : ((isSent = true), controller.enqueue(Buffer.from(after))),
    }),
  );
}

type Fault = [countedAs: string, respond: () => Response | Promise<Response>];

const TRANSPORT: Fault[] = [
  ...[429, 500, 503].map((status): Fault => [`http_${status}`, () => Response.json({ error: "busy" }, { status })]),
  ["unreachable", () => Promise.reject(new TypeError("fetch failed"))],
  ["dropped", () => broken('{"message":{"content":"{"},"done":false}\n')],
  ["timeout", () => new Promise(() => {})],
  ["malformed", () => new Response("<html>\n")],
];
const CHAT: Fault[] = [
  ["empty", () => chatReply("")],
  ["cut", () => chatReply('{"ste', "length")],
  ["malformed", () => chatReply("I would rather not.")],
  ["malformed", () => chatReply("[".repeat(5000) + "]".repeat(5000))],
  ["enormous", () => chatReply("x".repeat(200_000))],
  ["dropped", () => new Response('{"message":{"content":"aaaa"},"done":false}\n')],
];
const ILLEGAL = (n: number): unknown[][] => [
  [{ verb: "mark", n }, { verb: "steal" }],
  [{ verb: "mark", n }, { verb: "fly" }],
  [
    { verb: "mark", n },
    { verb: "say", to: "Nobody", text: "hello" },
  ],
  [
    { verb: "mark", n },
    { verb: "mark", n: -1 },
  ],
  Array.from({ length: 7 }, () => ({ verb: "mark", n })),
];

async function stateOf(run: Run) {
  const { digest, minds } = await run.summary();
  return { digest, faults: minds!.faults, ledger: await run.ledger(), rows: await run.memories() };
}

test.each(Array.from({ length: LAST - FIRST + 1 }, (_, i) => FIRST + i))("seed %i", async (seed) => {
  const [random, timer, injected] = [seeded(seed), fakeTimer(), {} as Record<string, number>];
  const pick = <T>(list: T[]): T => list[Math.floor(random() * list.length)]!;
  const [rate, inFlight] = [0.1 + 0.5 * random(), pick([1, 1, 3])];
  let [marks, oddSize, isCalm] = [0, 2, false];

  const server = fakeOllama(async (call) => {
    const isEmbedding = call.path === "/api/embed";
    // These faults are the server's own, so it fails the check that follows one.
    if (isEmbedding && call.input[0] === PLAIN_TEXT) return Response.json({ error: "busy" }, { status: 500 });
    await timer.wait(random() < 0.1 && !isCalm ? (CAP + 20 * random()) * TICK_MS : 3 * TICK_MS * random());
    if (random() < rate && !isCalm) {
      const wrongSize: Fault[] = [["vector_size", () => embedReply(call.input, oddSize++)]];
      const [kind, respond] = pick([...TRANSPORT, ...(isEmbedding ? wrongSize : CHAT)]);
      injected[kind] = (injected[kind] ?? 0) + 1;
      return respond();
    }
    if (isEmbedding) return embedReply(call.input);
    if (!call.format.properties?.["steps"]) return chatReply(instanceOf(call.format, random));
    return chatReply({ steps: random() < rate ? pick(ILLEGAL(++marks)) : [{ verb: "mark", n: ++marks }] });
  });
  const thought = { wake_ticks: 5, in_flight: inFlight, catch_up_rows: 10, reflect_weight: 120, greet_ticks: 60 };
  const host = await testHost({
    ...server.options,
    models: { ...server.options.models, timeout_seconds: 4 },
    timer,
    thought,
  });
  const [world, tape] = [worldWith(WORLD, SETTINGS), join(scratch(), "faults.tape")];

  const run = await host.found(world, { seed, live: true, fresh: true, record: tape, hz: 1000 / TICK_MS });
  await run.advance(TICKS);
  // It has not stalled: once the server is well, plans are accepted again.
  isCalm = true;
  await run.advance(150);
  await run.setPaused(true);
  await run.advance(200, { until: () => run.inFlight === 0 });
  const live = await stateOf(run);
  expect(live.ledger.some(({ ok, kind, asked }) => ok && kind === "plan" && asked >= TICKS)).toBe(true);

  const state = await run.state();
  const accepted = live.ledger
    .filter(({ ok, kind }) => ok && kind === "plan")
    .map(({ proposal }) => JSON.parse(proposal)[0].n);
  expect(state.stolen).toBe(false);
  expect(accepted).toEqual(expect.arrayContaining(state.marks as number[]));

  // Requests in flight together can share one failed embedding call, and each of them counts it.
  const { late = 0, ...counted } = live.faults;
  if (inFlight === 1) expect(counted).toEqual(injected);
  for (const [kind, count] of Object.entries(injected)) expect(counted[kind], kind).toBeGreaterThanOrEqual(count);
  const overdue = live.ledger.filter(
    ({ tick, asked, kind, why }) => tick - asked > CAP && kind !== "reflect" && !why?.startsWith("the answer "),
  );
  expect([late, overdue.filter(({ ok }) => ok)]).toEqual([overdue.length, []]);

  const { tick } = run;
  await run.close();
  const replay = await host.found(world, { from: tape, replayInputs: true });
  await replay.advance(tick);
  expect(await stateOf(replay)).toEqual(live);
});
