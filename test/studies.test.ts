// Sweeps over how minds think, what their tables own up to, their pictures, and a run's talk as tables.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test, vi } from "vitest";
import { pairedDifferences } from "../src/host/sweep/statistics.js";
import type { ExportOptions, Host } from "../src/index.js";
import { chatReply, fakeOllama, instanceOf, seeded } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { moonvale, ROOT, scratch, testHost, worldWith } from "./support/scratch.js";
import { dbAt, hostAt, PATIENTLY, POSTGRES, started, steadyOllama } from "./support/stores.js";

const TOWN = { seeds: [1, 2], ticks: 700, live: true, params: { population: 5 } };
const SURVEY = [
  { name: "party", question: "A party?", heard_of: "party" },
  { question: "A fire?", expect: "no" },
];

async function exported(host: Host, name: string, options: ExportOptions): Promise<string> {
  let text = "";
  for await (const piece of host.export(name, options)) text += piece;
  return text;
}
const rowsOf = async (host: Host, name: string, table: ExportOptions["table"]) =>
  parse<Record<string, string>>(await exported(host, name, { table }), { columns: true });

test("a setting and a part are axes, and each takes effect", async () => {
  const host = await testHost(steadyOllama().options);
  const think = { recall_rows: ["0", 8], schedule: ["ON", false] };
  const { cells } = await host.sweep("town", { ...TOWN, seeds: [1], ticks: 1500, think });
  const seen = [];
  for (const { axes, runs } of cells) {
    const asked = await rowsOf(host, runs[0]!.run, "proposals");
    // A line carries the latest rows whatever is recalled.
    const recalls = asked.some(({ kind, prompt }) => !/line|greet/.test(kind!) && prompt!.includes("You remember"));
    seen.push([axes["recall_rows"], axes["schedule"], recalls, asked.some(({ kind }) => kind === "schedule")]);
  }
  expect(seen).toEqual([
    [0, "on", false, true],
    [0, "off", false, false],
    [8, "on", true, true],
    [8, "off", true, false],
  ]);
});

test.each<[object, RegExp]>([
  [{ think: { recal_rows: [0, 8] } }, /no thought setting "recal_rows".*Did you mean "recall_rows"/],
  [{ think: { notse: ["on"] } }, /"notse".*Did you mean "notes"/],
  [{ think: { plan: ["on", "off"] } }, /this world has no "plan" to turn on/],
  [{ think: { recall_rows: [-1] } }, /recall_rows/],
  [{ think: { recall_rows: [8, "8.0"] } }, /twice/],
  [{ think: { notes: "off" }, live: false }, /"think" does nothing/],
  [{ survey: ["Well?"], live: false }, /"survey" does nothing/],
  [{ presets: { a: {}, b: {} } }, /come to the same settings/],
  [{ baseline: { population: 6 } }, /population=6, which is not swept/],
])("a sweep with %j is refused before anything is stored", async (more, message) => {
  const host = await testHost(steadyOllama().options);
  await expect(host.sweep("town", { ...TOWN, ...more })).rejects.toThrow(message);
  expect(await host.runs()).toEqual([]);
});

test("a fork turns one part on, and leaves another off", async () => {
  const host = await testHost({ ...steadyOllama().options, thought: { off: ["schedule", "talk"] } });
  await (await host.found("town", { live: true, lockstep: true, params: { population: 5 } })).close();
  const fork = await host.fork("last", { at: 0, thought: { parts: { schedule: true } } });
  await fork.advance(700);
  expect(new Set((await fork.ledger()).map(({ kind }) => kind))).toEqual(new Set(["schedule"]));
});

test("differences are paired by seed, over the seeds that both have", () => {
  const runs = (values: Record<number, number>) =>
    Object.entries(values).map(([seed, x]) => ({ seed: Number(seed), measures: { x } }));
  // As R's t.test(c(11, 52, 103), c(10, 50, 100), paired = TRUE) has it.
  expect(pairedDifferences(runs({ 1: 11, 2: 52, 3: 103, 4: 9 }), runs({ 0: 7, 1: 10, 2: 50, 3: 100 }))["x"]).toEqual({
    n: 3,
    mean: 2,
    low: expect.closeTo(-0.4841, 3),
    high: expect.closeTo(4.4841, 3),
  });
});

test("laws and presets are axes at the command line, which says when seeds are no replicates", async () => {
  const server = fakeOllama(({ format }) => chatReply(instanceOf(format, seeded(3))));
  const cwd = scratch({ "slow.json": '{ "catch_up_rows": 7 }', "short.json": '{ "embed_batch": 7 }' });
  const model = ["--live", "--server", await served(server.fetch), "--model", "hero", "--embedding", "none"];
  const axes = ["--law", "own,none", "--thought", "slow.json,short.json", "--baseline", "law=none"];
  const { stdout } = await moonvale(["sweep", "fishery", "--seeds", "1,2", "--ticks", "1", ...axes, ...model], { cwd });
  expect(stdout).toMatch(/preset +law +model +runs[^]*slow +own[^]*slow +none[^]*short +own[^]*short +none/);
  expect(stdout).toContain("less the baseline (preset=slow, law=none)");
  expect(stdout).toContain("Every seed gave the same transcript.");
  expect(stdout).toMatch(/The transcripts at .*preset=short, law=none are the baseline's/);
});

test("a law on an axis binds its runs", async () => {
  const ban = [{ never: "pick" }];
  const { cells } = await (await testHost()).sweep("orchard", { seeds: [1, 2], ticks: 100, laws: { own: null, ban } });
  const [free, banned] = cells.map(({ measures }) => measures["picked"]!.mean);
  const inBasketsAtFirst = 4;
  expect([free! > inBasketsAtFirst, banned]).toEqual([true, inBasketsAtFirst]);
  expect(cells[1]!.differences!["picked"]!.mean).toBe(banned! - free!);
});

test("a survey's results are columns and its tokens are counted, and adding one runs nothing again", async () => {
  const server = steadyOllama();
  const host = await testHost(server.options);
  const plain = await host.sweep("town", TOWN);
  const calls = server.chats().length;
  const shares: number[] = [];
  const { cells } = await host.sweep("town", {
    ...TOWN,
    survey: SURVEY,
    onProgress: ({ share }) => shares.push(share),
  });
  expect(
    server
      .chats()
      .slice(calls)
      .every(({ messages }) => messages.at(-1)!.content.includes("You are asked")),
  ).toBe(true);
  expect(cells[0]).toMatchObject({ seedsAlike: false, tokensIn: plain.cells[0]!.tokensIn + 2 * 5 * 2 * 100 });
  expect([shares[0], shares.at(-1), shares.toSorted((a, b) => a - b)]).toEqual([0.75, 1, shares]);

  const answers = await rowsOf(host, "last-sweep", "interviews");
  for (const run of await rowsOf(host, "last-sweep", "runs")) {
    const yeses = (item: string) =>
      answers.filter((each) => each["seed"] === run["seed"] && each["item"] === item && each["choice"] === "yes");
    expect([run["survey.party"], run["survey.controls_failed"]].map(Number)).toEqual([
      yeses("party").length / 5,
      yeses("q2").length / 5,
    ]);
  }
  expect(await host.sweep("town", { ...TOWN, survey: SURVEY })).toMatchObject({ reused: 2 });
});

test("a survey that meets an outage fails only its own sweep, and the same call finishes it", async () => {
  let isDown = true;
  const server = fakeOllama(({ messages }) =>
    isDown && messages?.at(-1)!.content.includes("You are asked") ? new Response("gone", { status: 400 }) : undefined,
  );
  const host = await testHost(server.options);
  const design = { ...TOWN, seeds: [1], survey: SURVEY };
  const { id } = await host.sweep("town", { ...design, survey: undefined });
  const earlier = await rowsOf(host, id, "cells");
  expect(await host.sweep("town", design)).toMatchObject({ done: 0, failed: 1 });
  expect(await rowsOf(host, id, "cells")).toEqual(earlier);
  await expect(rowsOf(host, "last-sweep", "cells")).rejects.toThrow("has none of its 1 runs");
  isDown = false;
  expect(await host.sweep("town", design)).toMatchObject({ done: 1, failed: 0 });
});

test("a sweep's rows never go past its last tick", async () => {
  const host = await testHost();
  const { id, cells } = await host.sweep("orchard", { seeds: [1], ticks: 100 });
  const [table, measures] = [await rowsOf(host, id, "cells"), await rowsOf(host, id, "measures")];
  const longer = await host.resume(cells[0]!.runs[0]!.run);
  await longer.advance(200);
  await longer.close();
  expect(await rowsOf(host, id, "cells")).toEqual(table);
  await expect(rowsOf(host, id, "measures")).rejects.toThrow("resumed past the sweep's last tick");
  await host.replay(join(scratch({ "cut.zip": await host.bundle(id) }), "cut.zip"));
  expect((await rowsOf(host, "last-sweep", "measures")).at(-1)!["tick"]).toBe(measures.at(-1)!["tick"]);
});

test("the table of cells counts the runs that spent their budget", async () => {
  const host = await testHost(steadyOllama().options);
  await host.sweep("town", { ...TOWN, think: { max_calls: ["none", 2] } });
  const cells = (await rowsOf(host, "last-sweep", "cells")).filter(({ measure }) => measure === "invited");
  expect(cells.map(({ budget_spent }) => budget_spent)).toEqual(["0", "2"]);
});

test("the first law is the baseline, even beside a file that is named by a number", async () => {
  const cwd = scratch({ "2020.json": '[{ "never": "pick" }]' });
  const { stdout } = await moonvale(["sweep", "orchard", "--seeds", "1,2", "--ticks", "50", "--law", "own,2020.json"], {
    cwd,
  });
  expect(stdout).toContain("less the baseline (law=own)");
});

test("a forecast counts the survey", async () => {
  const host = await testHost(steadyOllama().options);
  const { live: _live, ...design } = TOWN;
  const [without, surveyed] = [
    await host.estimate("town", design),
    await host.estimate("town", { ...design, survey: SURVEY }),
  ];
  expect(surveyed.calls - without.calls).toBe(2 * 5 * 2);
});

POSTGRES.test("two workers, one killed in a survey, give the table that one process gives", async () => {
  const address = await POSTGRES.fresh();
  // At a temperature of 0 the cache lets one seed's answer serve another, so the seed must not sway it.
  const steady = fakeOllama(({ messages, format, options }) =>
    chatReply(instanceOf(format, seeded(JSON.stringify([messages, options.temperature && options]).length))),
  );
  let isHeld = false;
  const stalling = await served(async (url, init) => {
    isHeld ||= (init.body as string).includes("A fire?");
    return isHeld ? new Promise<never>(() => {}) : steady.fetch(url, init);
  });
  const models = { ...steady.options.models, embedding: null };
  const design = { ...TOWN, think: { notes: ["on", "off"] }, survey: SURVEY };
  const host = await hostAt(address, { models });
  await host.runs();
  const queued = host.sweep("town", { ...design, queue: true });

  const doomed = started(["worker", "--db", address, "--jobs", "1", "--server", stalling]);
  await vi.waitFor(() => expect(isHeld).toBe(true), PATIENTLY);
  const survivor = started(["worker", "--db", address, "--until-idle", "--server", await served(steady.fetch)]);
  await survivor.says("started");
  doomed.child.kill("SIGKILL");
  expect((await survivor.ended).code).toBe(0);

  expect(await queued).toMatchObject({ done: 4, failed: 0 });
  const alone = await testHost({ ...steady.options, models });
  await alone.sweep("town", design);
  expect(await exported(host, "last-sweep", { table: "cells" })).toBe(
    await exported(alone, "last-sweep", { table: "cells" }),
  );
  expect(await dbAt(address).exec("select name from interviews")).toHaveLength(4 * 5 * 2);
});

test("a measure counts who knows something", async () => {
  const world = worldWith(
    `it:kind({ name = "person", sight = 3 })
it:setup(function(w)
  w:give_note(w:spawn("person"), { text = "It is on Sunday.", topic = "Åsa's Party" })
  w:give_note(w:spawn("person"), { text = "They say that åsa's party is off." })
  w:give_note(w:spawn("person"), { text = "A party." })
end)
it:measure("aware", function(w) return #w:who_knows("ÅSA'S party") end)`,
    "parts = { notes = true }",
  );
  expect(await (await (await testHost()).found(world)).measures()).toEqual({ aware: 2 });
});

test("the town's recording exports each line once, each invitation, and a transcript", async () => {
  const host = await testHost();
  const run = await host.found("town", { from: join(ROOT, "exemplars/town.tape") });
  await run.advance(9000);
  const said = (await run.memories()).filter(({ body, saidBy }) => body === saidBy);
  const { invited } = await run.measures();
  await run.close();
  const lines = await rowsOf(host, "last", "conversations");
  expect(lines.map(({ speaker, listener, words }) => `${speaker} said to ${listener}: "${words}"`)).toEqual(
    said.map(({ text }) => text),
  );
  const invitations = (await rowsOf(host, "last", "notes")).filter(({ topic }) => topic === "Marit's party");
  expect(invitations).toHaveLength(invited!);
  for (const note of invitations.filter(({ name }) => name !== "Marit")) {
    const line = lines.find(({ tick, speaker }) => tick === note["since"] && speaker === note["told_by"])!;
    expect([line["about"], JSON.parse(line["heard_by"]!)]).toEqual([
      note["topic"],
      expect.arrayContaining([note["name"]]),
    ]);
  }
  const transcript = await exported(host, "last", { format: "txt" });
  expect(transcript).toMatch(/^Day 1, 8:17 \(tick 70\): Tobias and Teo\n {2}Tobias: /m);
  expect(transcript).toMatch(/Gunnar decided not to go to Marit's party\n {2}".*noise/);
  for (const { words } of lines) expect(transcript).toContain(words);
});

const TRACKED = `
it:kind({ name = "ant", state = { load = 0, mood = "<b>calm" }, track = { "load", "mood" } })
it:setup(function(w) for i = 1, w.params.ants do w:spawn("ant", { name = "<A&" .. i .. "\\1", load = i * w.params.gain }) end end)
it:measure("total", function(w) return w.tick * w.params.ants * w.params.gain + w.tick * math.random() end)`;
const tracked = (): string => worldWith(TRACKED, "params = { ants = 2, gain = 1 }");
const labelsIn = (svg: string): string[] => [...svg.matchAll(/<(?:text|tspan)[^>]*>([^<]+)/g)].map(([, text]) => text!);

test("a run is drawn with its measures and tracks, and its words stay text", async () => {
  const cwd = scratch();
  expect((await moonvale(["run", tracked(), "--ticks", "100", "--plot", "run.svg"], { cwd })).code).toBe(0);
  const labels = labelsIn(readFileSync(join(cwd, "run.svg"), "utf8"));
  expect(labels).toEqual(
    expect.arrayContaining(["total", "ant.load", "ant.mood", "&lt;b&gt;calm", "&lt;A&amp;2\ufffd"]),
  );
  const typo = await moonvale(["run", tracked(), "--ticks", "1", "--plot", "run.svg", "--measure", "totl"], { cwd });
  expect([typo.code, typo.stderr]).toEqual([2, expect.stringContaining('Did you mean "total"')]);
});

test("a sweep is drawn at its means, as lines with intervals or as a heat map", async () => {
  const host = await testHost();
  const { id, cells } = await host.sweep(tracked(), {
    seeds: [1, 2, 3],
    ticks: 1000,
    params: { ants: [20, 30, 40], gain: [1, 5] },
  });
  const lines = await host.plot(id);
  for (const { measures } of cells) {
    const { low, high } = measures["total"]!;
    expect(lines).toMatch(new RegExp(`low: ${Math.floor(low!)}\\.\\d+; high: ${Math.floor(high!)}\\.`));
  }
  const means = cells.map(({ measures }) => Math.round(measures["total"]!.mean).toLocaleString("en"));
  expect(labelsIn(await host.plot(id, { chart: "heatmap" }))).toEqual(expect.arrayContaining(means));
  expect(await host.plot(cells[0]!.runs[0]!.run)).toContain("ant.load: median and quartiles");
});

test("files on an axis are drawn apart, by their last names", async () => {
  const people = readFileSync(join(ROOT, "exemplars/study/people.csv"), "utf8");
  const folder = scratch({ "a.csv": people, "b.csv": people });
  const host = await testHost();
  const residents = ["a.csv", "b.csv"].map((name) => join(folder, name));
  const svg = await host.plot((await host.sweep("town", { seeds: [1], ticks: 1, params: { residents } })).id);
  expect(labelsIn(svg)).toEqual(expect.arrayContaining(["a.csv", "b.csv"]));
  expect(svg).not.toContain(folder);
});
