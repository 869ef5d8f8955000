import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { Console, type Run, TapeMismatch } from "../src/index.js";
import { fakeOllama } from "../src/testing/index.js";
import { ROOT, scratch, testHost } from "./support/scratch.js";

const trail = async (run: Run) => ({
  digest: await run.digest(),
  ledger: await run.ledger(),
  rows: await run.memories(),
});

async function record(tape = join(scratch(), "village.tape"), words = "Good morning.") {
  const server = fakeOllama();
  const host = await testHost(server.options);
  const run = await host.found("village", { seed: 3, params: { roll: "3" }, live: true, lockstep: true, record: tape });
  await (
    await Console.open(run, { write() {}, patient: true })
  ).play(`wait 100\ngo Sessa\nsay Sessa ${words}\nwait 600`, "script");
  await run.setPaused(true);
  await run.advance(20);
  const [recorded, { tick }] = [await trail(run), run];
  await run.close();
  return { host, tape, recorded, tick, chats: server.chats().length };
}

test.each([1, 7, 500])(
  "a replay in stretches of %i gives the recording's digest, ledger and rows",
  async (stretchTicks) => {
    const { host, tape, recorded, tick } = await record();
    const replay = await host.found("village", { from: tape, replayInputs: true, stretchTicks });
    await replay.advance(tick);
    expect(await trail(replay)).toEqual(recorded);
    expect(readFileSync(tape, "utf8")).not.toMatch(/accepted|refused|verdict/);
  },
);

test("a differing prompt stops the replay with the body, the tick and a diff", async () => {
  const { host, tape } = await record();
  writeFileSync(tape, readFileSync(tape, "utf8").replaceAll("gruff bandit", "kindly bandit"));
  const stopped = (await host.found("village", { from: tape, replayInputs: true })).advance(500);
  await expect(stopped).rejects.toThrow(TapeMismatch);
  await expect(stopped).rejects.toThrow(
    /at tick \d+, asking Rusk's plan: the prompt differs.*\n- You are Rusk. Rusk is a kindly.*\n\+ You are Rusk. Rusk is a gruff/,
  );
});

test("recording over a tape asks only what changed, and one that is as good leaves no other file", async () => {
  const first = await record();
  const same = await record(first.tape);
  expect([same.chats, same.recorded]).toEqual([0, first.recorded]);
  expect(readdirSync(dirname(first.tape))).toEqual(["village.tape"]);
  const changed = await record(first.tape, "Good night.");
  expect(changed.chats).toBeGreaterThan(0);
  expect(changed.chats).toBeLessThanOrEqual(first.chats - 5);
});

test("a recording that stops short loses none of the tape that it was replacing", async () => {
  const { host, tape } = await record();
  const [text, options] = [
    readFileSync(tape, "utf8"),
    { seed: 3, params: { roll: "3" }, live: true, lockstep: true, record: tape },
  ];
  await (await host.found("village", options)).close();
  expect(readFileSync(tape, "utf8")).toBe(text);
  await expect(host.found("orchard", { live: true, record: tape })).rejects.toThrow("a tape of another world");

  const short = await host.found("village", options);
  await short.advance(30);
  await short.close();
  expect((await record(tape)).chats).toBeLessThanOrEqual(1);
  expect(readdirSync(dirname(tape))).toEqual(["village.tape"]);
});

test("a replay does not credit its answers to another model", async () => {
  const run = await (await testHost()).found("fishery", { from: join(ROOT, "exemplars", "fishery.tape") });
  await run.cast("Ada", { model: "another" });
  await expect(run.advance(1)).rejects.toThrow(/an answer of smollm2.* not of another/);
});

test("a tape cut anywhere replays up to the cut, and then says so", async () => {
  const { host, tape, recorded, tick } = await record();
  const text = readFileSync(tape, "utf8");
  for (const share of [0.2, 0.5, 0.9]) {
    writeFileSync(tape, text.slice(0, text.length * share));
    const [replay, notices] = [await host.found("village", { from: tape, replayInputs: true }), [] as string[]];
    replay.on("notice", (notice) => notices.push(notice.text));
    await replay.advance(tick);
    const ledger = await replay.ledger();
    expect(ledger.length).toBeGreaterThan(0);
    expect(ledger).toEqual(recorded.ledger.slice(0, ledger.length));
    expect(notices).toEqual([expect.stringContaining("the tape has run out")]);
  }
});

test("a tape saved with CRLF, a byte-order mark and blank lines is the same tape", async () => {
  const { host, tape, recorded, tick } = await record();
  writeFileSync(tape, `\ufeff${readFileSync(tape, "utf8").replaceAll("\n", "\r\n\r\n")}`);
  const replay = await host.found("village", { from: tape, replayInputs: true });
  await replay.advance(tick);
  expect(await replay.digest()).toBe(recorded.digest);
});

test("what is not this world's tape is refused, and is never recorded over", async () => {
  const { host, tape } = await record();
  await expect(host.found("orchard", { from: tape, params: {} })).rejects.toThrow(
    /no parameter "roll"|a tape of "village"/,
  );
  const folder = scratch({ "notes.txt": "my notes", "new.tape": '{"tape":"moonvale","version":99}' });
  await expect(host.found("village", { from: join(folder, "new.tape") })).rejects.toThrow("newer Moonvale");
  await expect(host.found("village", { live: true, record: join(folder, "notes.txt") })).rejects.toThrow(
    "not a Moonvale tape",
  );
  expect(readFileSync(join(folder, "notes.txt"), "utf8")).toBe("my notes");
});

test("every shipped tape of a world names a real model and its digest", () => {
  for (const name of ["bandit", "hour", "rumour", "orchard", "fishery", "werewolf"]) {
    const { models } = JSON.parse(readFileSync(join(ROOT, "exemplars", `${name}.tape`), "utf8").split("\n", 1)[0]!);
    expect(models.hero).toMatchObject({
      name: expect.stringMatching(/^smollm2:/),
      digest: expect.stringMatching(/^[0-9a-f]{64}$/),
    });
  }
});
