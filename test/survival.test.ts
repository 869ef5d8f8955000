import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { replayTrace } from "../src/index.js";
import { chatReply, fakeOllama } from "../src/testing/index.js";
import { moonvale, ROOT, scratch, testHost } from "./support/scratch.js";

const TRACES = join(ROOT, "../shared/traces/townlet");

describe.skipIf(!existsSync(TRACES))("Townlet's own traces", () => {
  test.each(["tour-l1", "neglect-l2", "hours-l3", "stacked-l0"])("%s matches", async (name) => {
    const result = await replayTrace(await testHost(), "survival", join(TRACES, `${name}.json`));
    expect(result.difference).toBeUndefined();
    expect(result.steps).toBeGreaterThan(80);
  });
});

test("diff --trace exits 0 on a match, and 1 on an altered number or an empty trace", async () => {
  const { world } = await (await testHost()).found("survival");
  // One step north from the middle of an empty row, worked out from the rules.
  const step = {
    action: "UP",
    pos: [3, 3],
    meters: [0.97, 0.995, 0.982, 0.997, 0, 0.498, 0.996, 0.994],
    reward: 0.994015,
  };
  const diff = (steps: object[]) => {
    const trace = {
      meter_names: world.meters,
      action_names: world.actions.map(({ name }) => name),
      affordances: Object.fromEntries(world.affordances.map((name) => [name, [0, 0]])),
      start: [3, 4],
      initial_meters: [1, 1, 1, 1, 0, 0.5, 1, 1],
      initial_mask: 0b111011111111,
      steps: steps.map((each) => ({ ...each, done: false, mask: 0b111011111111 })),
    };
    return moonvale(["diff", "survival", "--trace", "t.json"], { cwd: scratch({ "t.json": JSON.stringify(trace) }) });
  };
  expect(await diff([step])).toMatchObject({ code: 0 });
  expect(await diff([{ ...step, meters: step.meters.with(1, 0.9952) }])).toMatchObject({
    code: 1,
    stdout: "step 1: meters.health is 0.9952 in the trace and 0.995 in survival\n",
  });
  expect(await diff([])).toMatchObject({ code: 1, stderr: expect.stringContaining("no steps") });
});

test("it moves to a grid of six dimensions by a change of space alone", async () => {
  const folder = scratch();
  cpSync(join(ROOT, "worlds/survival"), folder, { recursive: true });
  const entry = join(folder, "world.lua");
  const space = `space = { type = "grid", size = { 3, 3, 3, 3, 3, 3 }, metric = "manhattan" },`;
  writeFileSync(entry, readFileSync(entry, "utf8").replace(/space = \{.*\},/, space));
  const run = await (await testHost()).found(folder, { params: { level: "L2_partial_observability" } });
  await run.advance(40);
  expect(run.world.actions.slice(10, 13).map(({ name }) => name)).toEqual(["DIM5_NEG", "DIM5_POS", "INTERACT"]);
  expect((await run.observe(1)).position).toHaveLength(6);
  expect((await run.memories()).map(({ text }) => text)).toContain("Agent1 used SLEEP");
});

test("a body with a persona is asked like any other, and the law binds what it answers", async () => {
  const steps = [{ verb: "INTERACT" }];
  const server = fakeOllama(({ path }) => (path === "/api/chat" ? chatReply({ steps }) : undefined));
  const run = await (
    await testHost(server.options)
  ).found("survival", {
    params: { persona: "Mira is thrifty.", layout: "declared", habit: "still" },
    law: [{ never: "INTERACT", at: "WORK" }],
    live: true,
    lockstep: true,
  });
  await run.send("move_body", { who: 1, at: [4, 4] });
  await run.advance(60);
  expect(server.chats()[0]!.messages.at(-1)!.content).toMatch(
    /Mira is thrifty.*energy 1 of 1.*WORK is here \(costs energy 0.3/s,
  );
  expect((await run.ledger())[0]).toMatchObject({ ok: false, check: "law", clause: 1 });
  expect((await run.body(1)).money).toBe(0);
});

test("its observation has one shape on every level", async () => {
  const [host, shapes] = [await testHost(), new Set<string>()];
  for (const level of ["L0_0_minimal", "L2_partial_observability", "L3_temporal_mechanics"]) {
    const { tokens } = await (await host.found("survival", { params: { level } })).observe(1);
    shapes.add(tokens.map(({ type, rows }) => `${type} ${rows.length}x${rows[0]!.length}`).join(", "));
  }
  expect([...shapes]).toEqual(["self 1x3, meter 8x2, affordance 14x9, clock 1x3"]);
});
