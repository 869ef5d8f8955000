// Notes, schedules, conversations, ties and interviews, in a world that is not the town. A stand-in makes the choices.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Console, type HostOptions, readThought, type Run } from "../src/index.js";
import { chatReply, fakeOllama, instanceOf, type Schema } from "../src/testing/index.js";
import { ROOT, scratch, testHost } from "./support/scratch.js";

const LOCKSTEP = { live: true, lockstep: true };
const LANE = /```lua world\n([^]*?)```/.exec(readFileSync(join(ROOT, "docs/daily-life.md"), "utf8"))![1]!;
const DAY = 2400;
const at = (day: number, hour: number): number => (day - 1) * DAY + (hour - 8) * 100;

/** The manual's world, with each text replaced, and `more` at the end of its setup. */
function lane(more = "", ...changes: [string | RegExp, string][]): string {
  const source = changes.reduce((text, [old, now]) => text.replace(old, now), LANE);
  return scratch({ "world.lua": source.replace(/end\)\n\nreturn lane/, `${more}\nend)\nreturn lane`) });
}
const declaring = (code: string): [string, string] => ["lane:setup(", `${code}\nlane:setup(`];
const CY = `local cy = w:spawn("person", { name = "Cy", persona = "Cy listens." })
  w:set_schedule(cy, { { hour = 8, activity = "work", place = "mill" } })`;

type Choices = Record<string, unknown>;
const LEAVES: Choices = JSON.parse('{ "then": "leave" }');

/** It takes the first of all options, works by day and sleeps by night, unless `choose` gives a key another value. */
function standIn(choose: (prompt: string) => Choices | string | undefined = () => undefined) {
  let said = 0;
  const usual = (key: string, schema: Schema): unknown => {
    if (key === "say") return `Line ${++said}.`;
    if (!/^\d{4}_/.test(key)) return instanceOf(schema, () => 0);
    return key < "17" ? { do: "work", place: "mill" } : { do: "sleep", place: "home" };
  };
  return fakeOllama(({ path, format, messages }) => {
    if (path !== "/api/chat") return undefined;
    const chosen = choose(messages.at(-1)!.content) ?? {};
    if (typeof chosen === "string") return chatReply(chosen);
    const entries = Object.entries(format.properties!).map(([key, each]) => [key, chosen[key] ?? usual(key, each)]);
    return chatReply(Object.fromEntries(entries));
  });
}

async function live(world: string, server = standIn(), options: HostOptions = {}): Promise<Run> {
  return (await testHost({ ...server.options, ...options })).found(world, LOCKSTEP);
}

const placeOf = async (run: Run, who: string): Promise<string | undefined> =>
  /^You are in the (\w+)/.exec((await run.reading(who)).surroundings ?? "")?.[1];
const asked = async (run: Run, job: string) => (await run.ledger()).filter(({ kind }) => kind === job);
const advanceTo = (run: Run, tick: number): Promise<void> => run.advance(tick - run.tick);
const trail = async (run: Run) => [await run.digest(), await run.ledger(), await run.memories()];

test("with no model, bodies keep their usual days, and one is at its appointment from start to end", async () => {
  const run = await (await testHost()).found(lane());
  const seen = [];
  for (const tick of [at(1, 12), at(1, 18), at(1, 19) - 1, at(1, 20), at(2, 4), at(2, 9)]) {
    await advanceTo(run, tick);
    seen.push(`${await placeOf(run, "Ada")} ${await placeOf(run, "Ben")}`);
  }
  expect(seen).toEqual(["mill mill", "green home", "green home", "home home", "home home", "mill mill"]);
});

describe("notes", () => {
  test("a line passes its note on whole, whatever the words, and the hearer decides and comes", async () => {
    const run = await live(lane());
    await advanceTo(run, at(1, 18));
    const ada = (await run.body("Ada")).id;
    expect(await run.notes("Ben")).toMatchObject([
      { text: "Ada is holding a dance.", place: "green", at: at(1, 18), from: ada, origin: ada, going: true },
    ]);
    expect(await placeOf(run, "Ben")).toBe("green");
    const [decision] = await asked(run, "decide");
    expect(decision!.prompt).toContain(
      "It is at the green, today at 6 pm.\nIt clashes: at that time you should be asleep",
    );
  });

  test.each([
    ["mentions nothing", { intent: "talk to Ben about something else" }, []],
    ["speaks to no one", { intent: "say nothing" }, []],
    ["declines", { verdict: "I will not go", reason: "Too loud." }, [{ going: false, reason: "Too loud." }]],
  ])("no one comes if the model %s", async (_, choices, notes) => {
    const run = await live(
      lane(),
      standIn(() => choices),
    );
    await advanceTo(run, at(1, 18) + 50);
    expect(await run.notes("Ben")).toMatchObject(notes);
    expect(await placeOf(run, "Ben")).toBe("home");
  });

  test("the seam refuses a line about a note that its speaker lacks, when proposed and when due", async () => {
    const forgets = declaring(
      'lane:input({ name = "forget", run = function(w) w:drop_note(w:body("Ada"), "the dance") end })',
    );
    const run = await (await testHost()).found(lane("", forgets));
    await advanceTo(run, at(1, 10));
    const line = (to: string) => [{ verb: "say", to, text: "Come!", about: "the dance" }];
    expect(await run.propose("Ben", line("Ada"))).toMatchObject({ check: "grounding" });
    expect(await run.propose("Ada", line("Ben"))).toMatchObject({ ok: true });
    await run.send("forget");
    await run.advance(20);
    expect(await run.notes("Ben")).toEqual([]);
  });

  test("one who overhears holds it too, and one who is asleep does not", async () => {
    const dozer = `w:set_schedule(w:spawn("person", { name = "Di" }), { { hour = 8, activity = "sleep", place = "mill" } })`;
    const run = await (await testHost()).found(lane(`${CY}\n${dozer}`));
    await advanceTo(run, at(1, 10));
    await run.propose("Ada", [{ verb: "say", to: "Ben", text: "Come!", about: "the dance" }]);
    await run.advance(15);
    const held = await Promise.all(["Ben", "Cy", "Di"].map((who) => run.notes(who)));
    expect(held.map((notes) => notes.map(({ overheard }) => overheard))).toEqual([[undefined], [true], []]);
  });

  test("a shift that begins during an event is a clash", async () => {
    const late = `w:set_schedule(ben, { { hour = 8, activity = "work", place = "mill" }, { hour = 17, activity = "rest", place = "home" },
      { hour = 18.5, activity = "work", place = "mill" } })`;
    const world = lane(late, declaring('lane:verb({ name = "rest", activity = "resting" })'));
    const run = await live(world, standIn(), { thought: { off: ["schedule"] } });
    await advanceTo(run, at(1, 12));
    expect((await asked(run, "decide"))[0]!.prompt).toContain("before it is over you should be working at the mill");
  });

  test("a decision that cannot be read is not asked for again", async () => {
    const second = 'w:give_note(ben, { text = "A fair.", topic = "fair", place = "green", at = w:tick_at(2, 9) })';
    const run = await live(
      lane(second),
      standIn((prompt) => (prompt.includes("Will you go?") ? "{" : undefined)),
    );
    await advanceTo(run, at(1, 17));
    expect((await asked(run, "decide")).filter(({ name }) => name === "Ben")).toHaveLength(2);
  });

  test("where notes go by words, the hearer holds what its model made of them", async () => {
    const garbled = {
      note: "A ball.",
      puts_off_earlier_meeting: false,
      proposes_meeting: true,
      start_hour: "4 pm",
      start_place: "home",
      you_agreed: true,
    };
    const run = await live(
      lane("", ["notes = true", 'notes = "words"']),
      standIn(() => garbled),
    );
    await advanceTo(run, at(1, 12));
    expect(await run.notes("Ben")).toMatchObject([{ text: "A ball.", place: "home", at: at(1, 16), going: true }]);
  });

  test("hearsay is bounded in a body and in its prompts, and an intention outlasts it", async () => {
    const rumours = 'for i = 1, 31 do w:give_note(ben, { text = "Rumour " .. i .. ".", topic = "r" .. i }) end';
    const own = 'for i = 1, 5 do w:give_note(ada, { text = "Errand " .. i .. "." }) end';
    const run = await live(lane(`${rumours}\n${own}`), standIn(), { thought: { off: ["talk"] } });
    await advanceTo(run, at(1, 10));
    for (let i = 1; i <= 31; i++) {
      await run.propose("Ben", [{ verb: "say", to: "Ada", text: "Psst.", about: `r${i}` }]);
      await run.advance(1);
    }
    const notes = await run.notes("Ada");
    expect([notes.length, notes[0]!.topic]).toEqual([32, "the dance"]);
    await advanceTo(run, at(2, 6));
    const { prompt } = (await asked(run, "schedule")).findLast(({ name }) => name === "Ada")!;
    expect([prompt!.match(/^- Rumour/gm)!.length, prompt!.match(/^- Errand/gm)!.length]).toEqual([6, 5]);
    expect(prompt).not.toContain("holding a dance");
  });
});

describe("a player", () => {
  async function joined(choices: Choices) {
    const world = lane(
      "",
      declaring('lane:player(function(w) return w:spawn("person", { name = "you" }, { x = 13, y = 0 }) end)'),
    );
    const run = await live(
      world,
      standIn(() => choices),
      { thought: { greet_ticks: null } },
    );
    await advanceTo(run, at(1, 9));
    const printed: string[] = [];
    return { run, printed, console: await Console.open(run, { write: (line) => printed.push(line), patient: true }) };
  }
  const MEETING = { note: "Meet.", proposes_meeting: true, start_hour: "2 pm", start_place: "green" };

  test.each([
    [true, "green"],
    [false, "mill"],
  ])("is walked to someone out of sight, who comes to meet them if it agreed (%s)", async (you_agreed, place) => {
    const { run, printed, console } = await joined({ ...MEETING, you_agreed, ...LEAVES });
    expect((await run.reading("you")).sight).toEqual([]);
    await console.enter("say Ben Meet me on the green at two.");
    expect(printed.join("\n")).toMatch(/Ben to you .*: Line \d/);
    await advanceTo(run, at(1, 14));
    expect(await placeOf(run, "Ben")).toBe(place);
  });

  test.each([
    ["call off", { proposes_meeting: false }, ["mill", "mill"]],
    ["move", { start_hour: "4 pm" }, ["mill", "green"]],
  ])("can %s a meeting", async (_, change, places) => {
    const choices: Choices = { ...MEETING, you_agreed: true, ...LEAVES };
    const { run, console } = await joined(choices);
    await console.enter("say Ben Meet me on the green at two.");
    await run.advance(50);
    Object.assign(choices, { note: "A change.", puts_off_earlier_meeting: true }, change);
    await console.enter("say Ben Not at two after all.");
    for (const [i, hour] of [14, 16].entries()) {
      await advanceTo(run, at(1, hour));
      expect(await placeOf(run, "Ben")).toBe(places[i]);
    }
  });

  test("can meet someone tonight at midnight", async () => {
    const { run, console } = await joined({ ...MEETING, start_hour: "midnight", you_agreed: true });
    await console.enter("say Ben Tonight at midnight, on the green.");
    await run.advance(50);
    expect(await run.notes("Ben")).toMatchObject([{ at: at(2, 0), going: true }]);
  });

  test("is remembered the next day, by one who knows what it has been doing", async () => {
    const { run, console } = await joined({ note: "They keep bees.", proposes_meeting: false });
    await console.enter("say Ben I keep bees.");
    await advanceTo(run, at(2, 10));
    await console.enter("say Ben Do you remember me?");
    const { prompt } = (await asked(run, "line")).at(-1)!;
    expect(prompt).toMatch(/from yesterday morning:\n[^]*you said to Ben: "I keep bees\."/i);
    expect(prompt).toContain("- They keep bees. You heard this from you.");
    expect(prompt).toContain("It is the morning of day 2, 10 am. You are working at the mill.");
  });
});

describe("conversations", () => {
  test("run their length, and each prompt begins as the speaker's last did", async () => {
    const run = await live(lane("", [/ *w:give_note.*\n/, ""]), standIn(), {
      thought: { conversation_lines: 6, lockstep_ticks: 2 },
    });
    await advanceTo(run, at(1, 12));
    const lines = (await run.memories("Ada")).filter(({ saidBy }) => saidBy !== undefined);
    expect(lines.map(({ data }) => data)).toEqual([
      ...Array(5).fill({ conversation: 1 }),
      { conversation: 1, last: true },
    ]);
    const [first, , third] = (await asked(run, "line")).map(({ prompt }) => prompt!);
    expect(third!.startsWith(first!.slice(0, first!.indexOf("Just now")))).toBe(true);
    expect(third).toMatch(/"Line 1\."\n.*"Line 2\."\nJust now .*"Line 3\."/);
  });

  test("hold those in them, take in a third, and end after a silence", async () => {
    const measure = declaring('lane:measure("others", function(w) return #w:talking_with(w:body("Ben")) end)');
    const run = await (await testHost()).found(lane(CY, measure));
    await advanceTo(run, at(1, 16) + 90);
    for (const who of ["Ada", "Cy"]) {
      await run.propose(who, [{ verb: "say", to: "Ben", text: "Wait." }]);
      await run.advance(10);
    }
    await run.advance(100);
    expect([await run.measures(), await placeOf(run, "Ben")]).toEqual([{ others: 2 }, "mill"]);
    await run.advance(150);
    expect([await run.measures(), await placeOf(run, "Ben")]).toEqual([{ others: 0 }, "home"]);
  });

  test.each([
    ["leaves", LEAVES, 2],
    ["cannot be read", "{", 1],
  ])("end at once when the one who is spoken to %s", async (_, answer, lines) => {
    const measure = declaring('lane:measure("others", function(w) return #w:talking_with(w:body("Ben")) end)');
    const run = await live(
      lane("", measure),
      standIn((prompt) => (prompt.includes("Just now") ? answer : undefined)),
    );
    await run.advance(150);
    expect((await run.memories("Ada")).filter(({ saidBy }) => saidBy !== undefined)).toHaveLength(lines);
    expect(await run.measures()).toEqual({ others: 0 });
  });

  test("an answer may hand something over", async () => {
    const give = declaring(
      `lane:verb({ name = "give", args = { to = { type = "body" } }, memory = { text = "{me} gave {to} a pear" } })`,
    );
    const server = standIn((prompt) => ({
      with: prompt.startsWith("You are Ben") ? { give: { to: "Ada" } } : "nothing",
    }));
    const run = await live(lane("", give), server);
    await run.advance(200);
    const texts = (await run.memories("Ada")).map(({ text }) => text).join("\n");
    expect(texts).toMatch(/Ben said to Ada: "Line 2\."\nBen gave Ada a pear/);
  });
});

describe("schedules", () => {
  test("today's is followed, and is asked for again at dawn and after an event of weight", async () => {
    const bang = declaring(
      'lane:input({ name = "bang", run = function(w) w:event("bang", { to = w:body("Ben"), weight = 9 }) end })',
    );
    const run = await live(
      lane("", bang),
      standIn(() => ({ "0800_work": { do: "work", place: "green" } })),
      { thought: { off: ["talk"] } },
    );
    await advanceTo(run, at(1, 12));
    expect(await placeOf(run, "Ben")).toBe("green");
    await run.send("bang");
    await advanceTo(run, at(2, 8));
    const bens = (await asked(run, "schedule")).filter(({ name }) => name === "Ben");
    expect(bens.map(({ asked: tick }) => tick)).toEqual([0, at(1, 12), at(2, 5)]);
  });

  test.each([
    [{ do: "work", place: "moon" }, "grounding"],
    [{ do: "say", place: "green" }, "vocabulary"],
    [{ do: 5 }, "shape"],
  ])("after the block %o is refused by %s, the usual day stands", async (block, check) => {
    const run = await live(
      lane(),
      standIn(() => ({ "0800_work": block })),
    );
    await advanceTo(run, at(1, 12));
    expect((await asked(run, "schedule")).map((row) => row.check)).toEqual([check, check]);
    expect(await placeOf(run, "Ben")).toBe("mill");
  });

  test("the law binds a block's steps", async () => {
    const run = await (await testHost()).found(lane("", declaring('lane:law({ { never = "work" } })')));
    await advanceTo(run, at(1, 12));
    expect((await run.summary()).steps.refusedHabits["law"]).toBeGreaterThan(0);
  });
});

test("once a night a sleeper reflects, and renews its ties beside what the world gave", async () => {
  const run = await live(
    lane(),
    standIn(() => ({ opinions: [{ name: "Ben", opinion: "He came." }] })),
  );
  await advanceTo(run, at(2, 16));
  for (const job of ["reflect", "ties"]) {
    const adas = (await asked(run, job)).filter(({ name }) => name === "Ada");
    expect(adas.map(({ ok, asked: tick }) => ok && tick >= at(1, 17) && tick < at(2, 8))).toEqual([true]);
  }
  const talk = (await run.ledger()).findLast(({ name, kind }) => name === "Ada" && /greet|line/.test(kind));
  expect(talk!.prompt).toContain("Your view of Ben: my brother. Lately: He came.");
});

describe("turning parts off", () => {
  const PARTS: [string, RegExp][] = [
    ["situation", /^It is the/m],
    ["background", /Ada loves to dance/],
    ["memory", /You remember|^reflect/m],
    ["talk", /^(greet|line)$/m],
    ["reflection", /^reflect$/m],
    ["notes", /On your mind|"tell |^decide$/m],
    ["schedule", /^schedule$/m],
    ["conversation", /"say nothing"/],
    ["ties", /Your view of|^ties$/m],
  ];
  async function transcript(thought: HostOptions["thought"]): Promise<string> {
    const run = await live(lane(), standIn(), { thought });
    await advanceTo(run, at(2, 12));
    return (await run.ledger()).map(({ kind, prompt }) => `${kind}\n${prompt}`).join("\n");
  }

  test.each(PARTS)("%s leaves no sign", async (part, sign) => {
    expect(await transcript({})).toMatch(sign);
    expect(await transcript({ off: [part] })).not.toMatch(sign);
  });

  test("the preset `talk` asks for talk and nothing that moves a body", async () => {
    const run = await live(lane("", ["schedule = true", "schedule = true, plan = true"]), standIn(), {
      thought: readThought("talk"),
    });
    await advanceTo(run, at(2, 12));
    expect(new Set((await run.ledger()).map(({ kind }) => kind))).toEqual(new Set(["greet", "decide", "line", "ties"]));
  });

  test("a misspelt part is refused", async () => {
    await expect(live(lane(), standIn(), { thought: { off: ["note"] } })).rejects.toThrow(/no part "note".*"notes"/);
  });

  test("a world's own job may have the name of a part that it lacks", async () => {
    const job = declaring('lane:job({ name = "ties", every = 50, run = function() return { data = 1 } end })');
    const run = await live(lane("", job, [", ties = true", ""], [/ *w:set_tie.*\n/, ""]));
    await run.advance(200);
    expect(await asked(run, "ties")).not.toEqual([]);
  });
});

test("an interview gives its rows, and leaves no trace in the run, its tape or a later prompt", async () => {
  async function recorded(interviews: boolean) {
    const server = standIn((prompt) =>
      prompt.includes("You are asked") ? { say: "A dance.", short_answer: "yes" } : undefined,
    );
    const record = join(scratch(), "lane.tape");
    const run = await (await testHost(server.options)).found(lane(), { ...LOCKSTEP, record });
    await advanceTo(run, at(1, 15));
    const answer = interviews && (await run.interview("Ben", 'Any "news"?', { form: "yes/no" }));
    await advanceTo(run, at(2, 12));
    const left = [await trail(run), (await run.summary()).minds!.tokensIn];
    await run.close();
    return { answer, left: [...left, readFileSync(record, "utf8")] };
  }
  const { answer, left } = await recorded(true);
  expect(answer).toMatchObject({
    text: "A dance.",
    choice: "yes",
    recalled: expect.arrayContaining([expect.objectContaining({ text: expect.stringContaining("Ada said") })]),
  });
  expect(left).toEqual((await recorded(false)).left);
  await expect((await (await testHost()).found(lane())).interview("Ben", "Well?")).rejects.toThrow("needs a model");
});

test("an interview has the tie to whoever its question names, though they are out of sight", async () => {
  const server = standIn();
  const run = await live(lane("w:place(ada, 0, 0) w:place(ben, 13, 0)"), server);
  await run.interview("Ada", "Who is ben to you?");
  expect(server.chats()[0]!.messages.at(-1)!.content).toMatch(/Your view of Ben: my brother[^]*You see no one/);
});

test("a save, a fork, a replay and any stretch go on from the middle of a talk as the straight run does", async () => {
  const server = standIn(() => ({ say: "Hello." }));
  const host = await testHost(server.options);
  const world = lane(CY);
  const record = join(scratch(), "lane.tape");
  const end = at(2, 12);
  const straight = await host.found(world, { ...LOCKSTEP, record });
  await advanceTo(straight, end);
  const wanted = await trail(straight);
  const middle = (await asked(straight, "line"))[1]!.asked + 5;
  await straight.close();
  const stopped = await host.found(world, LOCKSTEP);
  await advanceTo(stopped, middle);
  const others = [
    await host.load(await stopped.save(), { world, ...LOCKSTEP }),
    await host.fork(straight.id, { at: middle }),
    await host.found(world, { ...LOCKSTEP, stretchTicks: 7 }),
    await host.found(world, { from: record }),
    await (await testHost({ runtime: "fengari" })).found(world, { from: record }),
  ];
  for (const run of others) {
    await advanceTo(run, end);
    expect(await trail(run)).toEqual(wanted);
  }
}, 60_000);

test("a save goes on in a world that has lost a place and an activity", async () => {
  const host = await testHost();
  const old = await host.found(lane());
  await advanceTo(old, at(1, 12));
  const edited = LANE.replaceAll("green", "park").replaceAll('"work"', '"grind"');
  const run = await host.load(await old.save(), { world: scratch({ "world.lua": edited }) });
  await advanceTo(run, at(1, 18) + 50);
  expect(await placeOf(run, "Ada")).toBe("home");
  expect(await run.notes("Ada")).toEqual([expect.not.objectContaining({ going: true })]);
});

test.each<[string, [string | RegExp, string], RegExp]>([
  ["a misspelt part", ["ties = true", "tie = true"], /world\.lua:\d+: parts has no key "tie".*"ties"/],
  [
    "a method of a part that is off",
    [", ties = true", ""],
    /w has no "set_tie". Give world.new parts = { ties = true }/,
  ],
  ["a schedule with no clock", [/ *clock.*\n/, ""], /a schedule needs a `clock`/],
  [
    "a block at no place",
    ['place = "mill"', 'place = "mil"'],
    /world\.lua:\d+: .*block 1: there is no place "mil".*"mill"/,
  ],
  ["a block of no activity", ['activity = "work",', 'activity = "wrk",'], /block 1: there is no activity "wrk"/],
  ["two blocks at one hour", ["hour = 17", "hour = 8"], /block 2 needs an hour of its own/],
  ["an appointment with no place", ['place = "green", ', ""], /`going` needs `place` and `at`/],
  ["a duty that is no activity", ['activity = "working", ', ""], /`duty` belongs to a verb with an `activity`/],
])("%s is refused", async (_, change, message) => {
  await expect((await testHost()).found(lane("", change))).rejects.toThrow(message);
});
