// Questions to a stored run, and files of them. A stand-in answers by what its prompt holds.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkedQuestions, type HostOptions, readSurvey } from "../src/index.js";
import { chatReply, fakeOllama } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { moonvale, scratch, testHost, worldWith } from "./support/scratch.js";
import { dbAt, hostAt, steadyOllama, storedRows, STORES } from "./support/stores.js";

const NEWS = `
it:kind({ name = "person", sight = 3 })
it:setup(function(w)
  for i = 1, w.params.people do w:spawn("person", { name = "P" .. i, persona = "Curious." }) end
  w:spawn("person", { name = "Statue" })
end)
it:rule({ every = 1, run = function(w)
  if w.tick == 10 then w:event("news", { text = "The Bridge fell.", to = w:body("P1") }) end
end })`;
/** A crowd on one cell would make a million sightings. */
const news = (people = 2): string =>
  worldWith(people > 100 ? NEWS.replace("sight = 3", "sight = 0") : NEWS, "params = { people = 2 }");

const BRIDGE = { name: "bridge", question: "Any news?", heard_of: "bridge fell" };
const FIRE = { name: "fire", question: "Was there a fire?", expect: "No" };

/** It says yes to anything once it has the news in its prompt. */
function credulous(before: (prompt: string) => Promise<Response | void> | Response | void = () => {}) {
  const server = fakeOllama(async ({ messages }) => {
    const prompt = messages.at(-1)!.content;
    const answer = { say: "=Well.", short_answer: prompt.includes("Bridge fell") ? "yes" : "no" };
    return (await before(prompt)) ?? chatReply(answer);
  });
  return { ...server, options: { ...server.options, models: { ...server.options.models, embedding: null } } };
}

async function stored(options: HostOptions, people = 2) {
  const host = await testHost(options);
  const run = await host.found(news(people), { params: { people } });
  await run.advance(20);
  await run.close();
  return host;
}

describe.each(STORES)("on $name", (store) => {
  store.test("a run's digest, rows and later prompts are the same with and without interviews", async () => {
    async function lived(isAsked: boolean) {
      const [address, server] = [await store.fresh(), steadyOllama()];
      const host = await hostAt(address, server.options);
      const first = await host.found("town", { live: true, lockstep: true, params: { population: 4 } });
      await first.advance(310);
      if (isAsked) await first.survey(["What now?"]);
      await first.advance(300);
      await first.close();
      for (const at of isAsked ? [0, 10, 400, undefined] : []) await host.survey(first.id, ["What now?"], { at });
      const second = await host.resume(first.id);
      await second.advance(900);
      const digest = await second.digest();
      await second.close();
      const prompts = server.chats().map(({ messages }) => JSON.stringify(messages));
      const asked = prompts.filter((prompt) => prompt.includes("What now?"));
      expect(asked.length > 0).toBe(isAsked);
      const others = new Set(prompts.filter((prompt) => !prompt.includes("You are asked")));
      return { digest, rows: await storedRows(dbAt(address), first.id), prompts: others };
    }
    const asked = await lived(true);
    expect(asked.rows.proposals.length).toBeGreaterThan(8);
    expect(asked).toEqual(await lived(false));
  });
});

test("a stored run is asked what it would have been asked at that tick, and no request of its own is made again", async () => {
  const server = steadyOllama();
  const host = await testHost(server.options);
  const run = await host.found("town", { live: true, lockstep: true, fresh: true, params: { population: 4 } });
  const then = [];
  for (const tick of [10, 700]) {
    await run.advance(tick - run.tick);
    then.push(await run.survey(["What now?"]));
  }
  await run.advance(500);
  await run.close();
  const calls = server.chats().length;
  for (const answers of then)
    expect((await host.survey("last", ["What now?"], { at: answers[0]!.tick })).answers).toEqual(answers);
  expect(server.chats().length - calls).toBe(8);
  expect(await host.runs()).toHaveLength(1);
});

test("answers stand beside their rows, and are checked against them and against controls", async () => {
  const host = await stored(credulous().options);
  const { answers, figures } = await host.survey("last", [BRIDGE, FIRE]);
  expect(answers.map(({ name, item, choice, expected }) => [name, item, choice, expected].join(" "))).toEqual([
    "P1 bridge yes yes",
    "P1 fire yes no",
    "P2 bridge no no",
    "P2 fire no no",
  ]);
  expect(answers[0]!.recalled).toContainEqual(expect.objectContaining({ tick: 10, text: "The Bridge fell." }));
  expect(figures).toEqual({ bridge: 0.5, "bridge.in_rows": 0.5, "bridge.agrees": 1, controls_failed: 0.5 });
  expect((await host.survey("last", [BRIDGE], { at: 5 })).figures).toMatchObject({ bridge: 0, "bridge.in_rows": 0 });
  const forgetful = await host.survey("last", [BRIDGE], { thought: { recall_rows: 0 } });
  expect(forgetful.figures).toMatchObject({ bridge: 0, "bridge.agrees": 0.5 });
  await expect(host.survey("last", [BRIDGE], { thought: { max_calls: 1 } })).rejects.toThrow("does nothing");
  await expect(host.survey("last", [BRIDGE], { at: 21 })).rejects.toThrow("only reached tick 20");
  await expect(host.survey("last", [BRIDGE], { who: ["Statue"] })).rejects.toThrow("has no persona");
});

test("a scale has a mean, a choice has shares, and an answer of no use is counted in neither", async () => {
  const server = credulous((prompt) => {
    if (prompt.includes("You are P3")) return chatReply("no JSON");
    const [low, high] = prompt.includes("tea") ? ["tea", "tea"] : ["2", "5"];
    return chatReply({ say: "So.", short_answer: prompt.includes("You are P1") ? low : high });
  });
  const questions = [
    { name: "joy", question: "How glad?", form: "1 to 5" },
    { name: "drink", question: "Which?", form: "tea | coffee" },
  ];
  const host = await stored(server.options, 3);
  const { answers, figures } = await host.survey("last", questions);
  expect(figures).toEqual({ joy: 3.5, "drink.tea": 1, "drink.coffee": 0 });
  expect(answers.filter(({ error }) => error).map(({ name }) => name)).toEqual(["P3", "P3"]);
  await expect(host.survey("last", questions, { who: ["p3"] })).rejects.toThrow("no answer was of any use");
});

test("a survey that is stopped keeps no half table, and pays for no answer twice", async () => {
  const [server, stop] = [credulous(), new AbortController()];
  const host = await stored(server.options, 9);
  const exported = async () => {
    let text = "";
    for await (const piece of host.export("last", { table: "interviews", format: "jsonl" })) text += piece;
    return text.split("\n").length - 1;
  };
  const onProgress = ({ done }: { done: number }) => (done === 3 ? stop.abort() : undefined);
  expect((await host.survey("last", [BRIDGE], { signal: stop.signal, onProgress })).answers.length).toBeLessThan(9);
  expect(await exported()).toBe(0);
  for (const in_flight of [1, 2]) await host.survey("last", [BRIDGE], { thought: { in_flight } });
  expect([await exported(), server.chats().length]).toEqual([9, 9]);
});

test("a survey of 1,000 bodies fills all 32 slots, and no more", async () => {
  // Calls are answered only in full batches, so a slot that stayed empty would hang the test.
  const batch: (() => void)[] = [];
  let [seen, out, most] = [0, 0, 0];
  const server = credulous(async () => {
    most = Math.max(most, ++out);
    await new Promise<void>((resolve) => {
      batch.push(resolve);
      if (++seen % 32 === 0 || seen === 1000) for (const answer of batch.splice(0)) answer();
    });
    out--;
  });
  const host = await stored(server.options, 1000);
  const { answers } = await host.survey("last", [BRIDGE], { thought: { in_flight: 32 } });
  expect([new Set(answers.map(({ name }) => name)).size, most]).toEqual([1000, 32]);
});

test("the command shows each answer with its rows, and writes a table that no spreadsheet runs", async () => {
  const cwd = scratch({ "q.csv": "name,question,expect,heard_of\nbridge,Any news?,,bridge\nfire,A fire?,no,\n" });
  const model = ["--server", await served(credulous().fetch), "--model", "hero", "--embedding", "none"];
  await moonvale(["run", news(), "--ticks", "20"], { cwd });
  const one = await moonvale(["interview", "last", "A fire?", "--who", "p1", "--expect", "no", ...model], { cwd });
  expect(one.stdout).toMatch(/P1 \(yes, where the right answer is no\): =Well\.\n[^]*from tick 10: The Bridge fell/);
  const all = await moonvale(["interview", "last", "--survey", "q.csv", "--out", "a.csv", ...model], { cwd });
  expect(all.stdout).toMatch(/2 of 2 agree with their rows\n.*1 of 2 failed this control/);
  const lines = readFileSync(join(cwd, "a.csv"), "utf8").match(/^\w{12},\w{12},.*/gm);
  expect(lines).toHaveLength(4);
  expect(lines![0]).toContain(",P1,bridge,Any news?,'=Well.,yes,1,yes,");
  expect((await moonvale(["interview", "last", ...model], { cwd })).code).toBe(2);
});

describe("a file of questions", () => {
  const read = (name: string, text: string) => readSurvey(join(scratch({ [name]: text }), name));
  const CLEAN = 'name,question,form,expect\njoy,"Glad, or not?",1..5,\nfire,A fire?,yes/no,no\n';

  test("means the same however it was saved", async () => {
    const questions = await read("q.csv", CLEAN);
    const saved =
      "\ufeffMy survey\r\n\r\nName;Question;Form;Expect\r\njoy;Glad, or not?;1-5;\r\n;;;\r\nfire;A fire?;Y/N;FALSE\r\n";
    expect(await read("q.csv", saved)).toEqual(questions);
    expect(await read("q.json", JSON.stringify(questions))).toEqual(questions);
    expect(await read("q.txt", "Glad, or not?\r\n\r\nA fire?")).toMatchObject([{ form: "text" }, { name: "q2" }]);
  });

  test.each([
    ["expect\n", "expected\n", /q\.csv:1: the column "expected" would not be read. Did you mean "expect"/],
    ["1..5", "likert", /q\.csv:2: there is no form "likert"/],
    ["1..5", "5..1", /q\.csv:2: the scale 5..1 must rise/],
    ["no,no", "no,never", /q\.csv:3: "never" is not among its answers/],
    ["yes/no", "text", /q\.csv:3: an answer in text cannot be checked/],
    ["fire,", "joy,", /q\.csv:3: the name "joy" is taken/],
    ["A fire?", "", /q\.csv:3: question/],
  ])("with %j changed to %j is refused", (old, now, message) =>
    expect(read("q.csv", CLEAN.replace(old, now))).rejects.toThrow(message),
  );

  test("that has been checked is one that checks to itself", () => {
    const word = fc.stringMatching(/^[a-z0-9.|/ -]{1,8}$/);
    const form = fc.oneof(word, fc.array(word), fc.constantFrom("YES or no", "-3 to 3", "a|b", "Text"));
    fc.assert(
      fc.property(form, fc.option(fc.constantFrom("a", "no", 2), { nil: undefined }), (written, right) => {
        let questions;
        try {
          questions = checkedQuestions([{ question: "Well?", form: written, expect: right }]);
        } catch (error) {
          return (error as Error).name === "UsageError";
        }
        return isDeepStrictEqual(checkedQuestions(questions), questions);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});
