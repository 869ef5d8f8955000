// Drivers that could never answer, or never do.
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Mind, sqlite } from "../src/index.js";
import { fakeOllama } from "../src/testing/index.js";
import { scratch, testHost, worldWith } from "./support/scratch.js";

const MISSING = /the body's model absent is missing from .*ollama pull absent/;

test("a model that the server lacks is refused at the cast, and the run goes on", async () => {
  const server = fakeOllama();
  const run = await (await testHost(server.options)).found("fishery", { live: true });
  await expect(run.cast("Bo", { model: "absent" })).rejects.toThrow(MISSING);
  await run.advance(1);
  expect(new Set(server.chats().map(({ model }) => model))).toEqual(new Set(["hero"]));
});

test("a world that spawns a body with such a model is refused before it is asked or stored", async () => {
  const world = worldWith(`it:kind({ name = "k" })
    it:setup(function(w) w:spawn("k", { name = "Ada", persona = "Ada hums.", model = "absent" }) end)`);
  const server = fakeOllama();
  const host = await testHost(server.options);
  await expect(host.found(world, { live: true })).rejects.toThrow(MISSING);
  expect([server.calls, await host.runs()]).toEqual([[], []]);
  await expect(host.found(world)).resolves.toBeDefined();
});

test("closing does not wait for a hung server at an open question, and a resume asks only what is owed", async () => {
  const file = join(scratch(), "runs.db");
  let hang = (): void => {};
  const hung = new Promise<void>((resolve) => (hang = resolve));
  const first = fakeOllama(() => (first.chats().length < 3 ? undefined : (hang(), new Promise(() => {}))));
  const host = await testHost({ ...first.options, db: sqlite(file) });
  const run = await host.found("fishery", { live: true });
  const advancing = run.advance(5);
  await hung;
  await run.close();
  await advancing;
  expect(first.chats().map(({ signal }) => signal?.aborted)).toEqual([false, false, true]);
  expect(await host.storedRun(run.id)).toMatchObject({ status: "stopped", tick: run.tick });

  const second = fakeOllama();
  const resumed = await (await testHost({ ...second.options, db: sqlite(file) })).resume(run.id);
  await resumed.advance(1);
  expect([(await resumed.ledger()).length, second.chats().length]).toEqual([5, 3]);
});

test("a mind that reports its spending stops a world that waits for it, once the budget is spent", async () => {
  const mind: Mind = (_, spend) => (spend({ tokensIn: 60, tokensOut: 0 }), [{ verb: "fish", tons: 1 }]);
  const run = await (await testHost({ minds: { mind }, thought: { max_tokens: 100 } })).found("fishery");
  for (const name of ["Ada", "Bo", "Cleo"]) await run.cast(name, { mind: "mind" });
  await expect(run.advance(5)).rejects.toThrow(
    "at tick 1 the world is waiting for Ada to answer, and cannot go on: the budget is spent",
  );
});
