// A character's page, interviews and the spread of news, in the viewer.
import { join } from "node:path";
import type { Page } from "playwright-core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type Host, type Run, sqlite } from "../src/index.js";
import { chatReply, fakeOllama, instanceOf, seeded } from "../src/testing/index.js";
import { methodsOver } from "../src/viewer/methods.js";
import { OpenRuns } from "../src/viewer/open-runs.js";
import { scratch, testHost, worldWith } from "./support/scratch.js";
import { served } from "./support/served.js";
import {
  button,
  eventually,
  inChromium,
  openTab,
  pageAt,
  region,
  shows,
  tape,
  tickShown,
  viewCommand,
  viewed,
} from "./support/viewer.js";

// Should a host with no server guess at one, its request ends here.
const guessed = vi.hoisted(() => vi.fn<typeof fetch>(() => Promise.reject(new Error("no server was named"))));
vi.mock("../src/patient-fetch.js", () => ({ patientFetch: guessed }));

const HOUR = 100;
const [ADA, BEN, CY, DI] = [1, 2, 3, 4];

/** It starts at 8. Ada has more blocks in a day than a body keeps, and news. Di is out of everyone's sight. */
function lane(notes = "true"): string {
  const code = `
local world = require("world")
local lane = world.new({
  name = "lane",
  space = { type = "grid", map = { "HHMMGG.............." }, legend = { H = "home", M = "mill", G = "green" } },
  clock = { day_ticks = ${24 * HOUR}, start_hour = 8 },
  moves = true,
  parts = { notes = ${notes}, schedule = true, conversation = true, ties = true },
})
for _, name in ipairs({ "home", "mill", "green" }) do lane:place({ name = name }) end
lane:verb({ name = "work", activity = "working", ticks = 5 })
lane:verb({ name = "rest", activity = "resting", ticks = 5 })
lane:kind({ name = "person", sight = 6 })
lane:input({ name = "forget", run = function(w) w:drop_note(w:body("Ben"), "the dance") end })
lane:input({ name = "shock", run = function(w) w:event("shock", { text = "A bang.", to = w:body("Ada"), weight = 10 }) end })
lane:setup(function(w)
  for i, name in ipairs({ "Ada", "Ben", "Cy", "Di" }) do
    w:spawn("person", { name = name, persona = name ~= "Di" and "Kind." or nil }, { x = i < 4 and i or 19, y = 0 })
  end
  local ada, blocks = w:body("Ada"), {}
  for hour = 8, 19 do
    blocks[hour - 7] = { hour = hour, activity = hour % 2 == 0 and "work" or "rest", place = hour % 2 == 0 and "mill" or "home" }
  end
  w:set_schedule(ada, blocks)
  w:set_tie(ada, w:body("Ben"), "my <b>brother</b>")
  w:give_note(ada, { text = "Ada is holding a dance.", topic = "the dance", place = "green", at = w:tick_at(1, 21), going = true })
end)
return lane`;
  return join(scratch({ "world.lua": code }), "world.lua");
}

function methodsOf(host: Host, watched?: Run) {
  const openRuns = new OpenRuns(host);
  if (watched) openRuns.watch(watched, {});
  onTestFinished(() => openRuns.close());
  return methodsOver(openRuns);
}

async function say(run: Run, who: string, to: number, text: string, more = {}): Promise<void> {
  expect(await run.propose(who, [{ verb: "say", to, text, last: true, ...more }])).toMatchObject({ ok: true });
  await run.advance(5);
}

/** A stand-in that gives `answers[key]` to a request whose schema has that key. */
function answering(answers: Record<string, (prompt: string, keys: string[]) => unknown>) {
  const server = fakeOllama(({ format, messages }) => {
    const keys = Object.keys(format?.properties ?? {});
    const answer = answers[keys.find((key) => key in answers) ?? ""];
    return chatReply(answer ? answer(messages.at(-1)!.content, keys) : instanceOf(format, seeded(1)));
  });
  const options = { ...server.options, models: { ...server.options.models, embedding: null } };
  return { ...server, options };
}
const PLANS = { say: (prompt: string) => ({ say: `I was asked ${/asked: "(.*)"/.exec(prompt)?.[1]}` }) };
/** Bodies say only what a test has them say. */
const QUIET = ["talk", "reflection", "ties"];

describe("a day", () => {
  test("has every block that was lived, however many, as of the tick that is asked for", async () => {
    const host = await testHost();
    const run = await host.found(lane());
    await run.advance(14 * HOUR);
    await run.close();
    const { life } = methodsOf(host);
    const { planned, lived, now } = (await life({ run: run.id, body: ADA, tick: 13.5 * HOUR }))!.day!;
    expect(lived.map(({ tick }) => 8 + Math.round(tick / HOUR))).toEqual([
      8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 21,
    ]);
    expect(lived.at(-1)).toMatchObject({ what: "waiting", place: "green" });
    expect(now.place).toBe("green");
    expect(planned.slice(-3)).toEqual([
      { from: 11 * HOUR, to: 13 * HOUR, what: "resting", place: "home", source: "usual" },
      { from: 13 * HOUR, to: 14 * HOUR, what: "the dance", place: "green", source: "appointment" },
      { from: 14 * HOUR, to: 21 * HOUR, what: "resting", place: "home", source: "usual" },
    ]);
    expect((await life({ run: run.id, body: ADA, tick: 150 }))!.day!.lived).toEqual(lived.slice(0, 2));
    expect(await life({ run: run.id, body: DI })).toEqual({ notes: [], reflections: [], ties: [], canAnswer: false });
    expect(await life({ run: run.id, body: 99 })).toBeNull();
  });

  test("keeps the morning's plan when the afternoon's is revised, and shows a plan that led elsewhere", async () => {
    let place = "green";
    const chosen = (_: string, keys: string[]) => Object.fromEntries(keys.map((key) => [key, { do: "rest", place }]));
    const { options } = answering({ "1900_free": chosen });
    const host = await testHost({ ...options, thought: { off: QUIET } });
    const run = await host.found(lane(), { live: true, lockstep: true });
    await run.advance(4.5 * HOUR);
    place = "mill";
    await run.send("shock");
    await run.advance(HOUR);
    await run.propose("Ada", [{ verb: "GO_TO", place: "home" }]);
    const { planned, errands } = (await methodsOf(host, run).life({ run: run.id, body: ADA }))!.day!;
    expect(planned.slice(2, 6).map((span) => `${span.source} ${span.place}`)).toEqual([
      "today green",
      "today green",
      "today mill",
      "today mill",
    ]);
    expect(errands).toEqual([{ tick: 5.5 * HOUR, steps: [{ verb: "GO_TO", args: [["place", "home"]] }], more: 0 }]);
  });
});

describe("news", () => {
  test("tells hearing from overhearing, and one who has forgotten from one who has yet to hear", async () => {
    const host = await testHost();
    const run = await host.found(lane());
    const { news, spread } = methodsOf(host, run);
    const [{ id } = { id: "" }] = await news({ run: run.id });
    await say(run, "Ada", BEN, "Come and dance.", { about: "the dance" });
    await say(run, "Ada", CY, "You know already.", { about: "the dance" });
    const heard = { by: { name: "Ada" }, words: "Come and dance.", overheard: [{ name: "Cy" }] };
    expect(await spread({ run: run.id, news: id })).toMatchObject({
      sources: [{ name: "Ada", going: true }],
      tellings: [{ ...heard, told: [{ name: "Ben" }] }],
      unaware: [{ name: "Di" }],
    });
    await run.send("forget");
    expect(await spread({ run: run.id, news: id })).toMatchObject({
      tellings: [{ ...heard, to: "Ben", told: [] }],
      without: [{ name: "Ben" }],
      unaware: [{ name: "Di" }],
    });
    expect(await spread({ run: run.id, news: "nothing" })).toBeNull();
  });

  test("that goes by words is known by its place and time, and shows what each hearer made of it", async () => {
    const meeting = { proposes_meeting: true, start_day: "today", start_hour: "9 pm", start_place: "green" };
    const { options } = answering({
      note: () => ({ ...meeting, note: "A ball.", topic: "ball", worth_telling_others: true }),
    });
    const host = await testHost({ ...options, thought: { off: [...QUIET, "schedule"] } });
    const run = await host.found(lane('"words"'), { live: true, lockstep: true });
    await say(run, "Ada", BEN, "Come and dance.", { about: "the dance" });
    await run.advance(HOUR);
    const { news, spread } = methodsOf(host, run);
    const pieces = await news({ run: run.id });
    expect(pieces).toMatchObject([{ topic: "the dance", held_by: 2 }]);
    expect(await spread({ run: run.id, news: pieces[0]!.id })).toMatchObject({
      tellings: [{ words: "Come and dance.", noted: "A ball.", told: [{ name: "Ben" }] }],
      without: [{ name: "Cy" }],
    });
  });
});

test("looking and interviewing change no digest, in a live run's present or its past", async () => {
  async function digestOf(isLookedAt: boolean): Promise<string> {
    const host = await testHost({ ...answering(PLANS).options, thought: { off: QUIET } });
    const run = await host.found(lane(), { live: true, lockstep: true });
    await say(run, "Ada", BEN, "Come and dance.", { about: "the dance" });
    await run.advance(HOUR);
    const { life, conversations, news, spread, interview } = methodsOf(host, run);
    for (const tick of isLookedAt ? [undefined, 0] : []) {
      const at = { run: run.id, tick, body: BEN };
      const [[piece]] = await Promise.all([news(at), life(at), conversations(at)]);
      await spread({ ...at, news: piece!.id });
      const notes = tick === 0 ? [] : ["Ada is holding a dance."];
      expect(await interview({ ...at, question: "Why?" })).toMatchObject({
        tick: tick ?? run.tick,
        text: "I was asked Why?",
        notes,
      });
    }
    await run.advance(HOUR);
    return run.digest();
  }
  expect(await digestOf(true)).toBe(await digestOf(false));
});

const ask = async (page: Page, question: string): Promise<void> => {
  await page.getByLabel("Question").fill(question);
  await page.keyboard.press("Enter");
};

inChromium("the town's recording shows a life and the spread of a piece of news, as of the tick on show", async () => {
  vi.stubEnv("OLLAMA_HOST", undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { host, viewer } = await viewed();
  const run = await host.found("town", tape("town"));
  await run.advance(2600);
  await run.close();
  const page = await pageAt(`${viewer.url}#run=${run.id}&tab=bodies&body=5`);
  await shows(page.getByRole("list", { name: "Planned" })).toMatch(/8:00 working · bakery.*12:00 eating · home 3/);
  await shows(page.getByRole("list", { name: "Lived" })).toMatch(/working · bakery.*12:\d\d eating · home 3.*Now/);
  await shows(region(page, "On its mind")).toMatch(
    /hall · day 2, 18:00 will go.*I love dancing.*Told by Marit · day 1, 8:28/,
  );
  await shows(region(page, "Ties")).toContain("Noor my elder sister");

  await ask(page, "Any plans?");
  await shows(region(page, "Interview").getByRole("alert")).toMatch(`moonvale view ${run.id} --server`);
  expect(await page.getByLabel("Question").inputValue()).toBe("Any plans?");
  expect(guessed).not.toHaveBeenCalled();

  await openTab(page, "News");
  await button(page, /Marit's party/).click();
  await shows(page.locator(".tiles")).toBe("Were told9Overheard15Yet to hear0");
  const first = page.locator(".tellings > li").first();
  await shows(first).toMatch(/Marit told Pia.*8:28.*throwing a party.*Overheard by Liesl/);
  await shows(first.locator(".tellings")).toContain("Pia told Tobias");
  await button(first, "day 1, 8:28").click();
  await shows(page.locator(".tiles")).toBe("Were told1Overheard1Yet to hear22");
  await page.reload();
  await shows(region(page, "Yet to hear")).toContain("Tobias");
  await button(first, "Liesl").click();
  await shows(region(page, "On its mind")).toMatch(/undecided.*Overheard from Marit/);
});

inChromium("conversations page back to the first, open to their lines, and go to their tick", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found(lane());
  for (let i = 1; i <= 20; i++) await say(run, "Ada", BEN, `<i>Line ${i}.</i>`);
  await run.close();
  const page = await pageAt(`${viewer.url}#run=${run.id}&tab=bodies&body=${ADA}`);
  const talks = region(page, "Conversations");
  await shows(region(page, "Ties")).toContain("my <b>brother</b>");
  for (const newest of ["day 1, 8:57", "day 1, 8:34"]) {
    await shows(talks.locator("summary").first()).toContain(newest);
    await button(talks, "Earlier").click();
  }
  await eventually(() => talks.locator("summary").count()).toBe(4);
  expect(await button(talks, "Earlier").isDisabled()).toBe(true);
  await talks.locator("summary").last().click();
  await talks.getByText("<i>Line 1.</i>").waitFor();
  await button(talks, "day 1, 8:00").click();
  await eventually(() => tickShown(page)).toBeLessThan(5);
  await eventually(() => talks.locator("summary").count()).toBe(1);

  // Cy only overheard.
  expect((await methodsOf(host).conversations({ run: run.id, body: CY })).total).toBe(0);
});

inChromium("a stored run is interviewed on the server and the model that `view` is given", async () => {
  const db = join(scratch(), "runs.db");
  const host = await testHost({ db: sqlite(db) });
  const run = await host.found(lane());
  await say(run, "Ada", BEN, "Come and dance.", { about: "the dance" });
  await host.close();
  const server = await served(answering(PLANS).fetch);
  const { url } = await viewCommand([
    "last",
    "--db",
    db,
    "--server",
    server,
    "--model",
    "other",
    "--embedding",
    "none",
  ]);
  const page = await pageAt(`${url}#run=${run.id}&tab=bodies&body=${BEN}`);
  await ask(page, "<u>Any news?</u>");
  const interview = region(page, "Interview");
  await shows(interview.locator("blockquote")).toBe("I was asked <u>Any news?</u>");
  await shows(interview.getByRole("list", { name: "Recalled" })).toMatch(/Come and dance.*Ada is holding a dance/);
  await shows(interview).toContain("Answered by other");
});

inChromium("a world with none of these parts adds nothing to a body's page, and says what News is for", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found(worldWith(`it:kind({ name = "ant", count = 1 })`));
  const { life, conversations } = methodsOf(host, viewer.watch(run).run);
  expect(await life({ run: run.id, body: 1 })).toEqual({ notes: [], reflections: [], ties: [], canAnswer: false });
  expect(await conversations({ run: run.id, body: 1 })).toEqual({ talks: [], total: 0, hasMore: false });
  const page = await pageAt(`${viewer.url}#run=${run.id}&tab=news`);
  await shows(page.getByRole("tabpanel")).toContain("this shows who told whom");
});
