// The town beyond its recording: its size, its roster, and how its costs grow. A stand-in counts the calls.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type LedgerRow, readThought } from "../src/index.js";
import { fakeOllama } from "../src/testing/index.js";
import { ROOT, scratch, testHost } from "./support/scratch.js";

const FOLDER = join(ROOT, "worlds/town");
const ROSTER = readFileSync(join(FOLDER, "residents.csv"), "utf8");
const DAY = 5760;

const rosterOf = (text: string): string => join(scratch({ "people.csv": text }), "people.csv");

async function ledgerOf(residents: string, ticks: number): Promise<LedgerRow[]> {
  const { options } = fakeOllama();
  const host = await testHost({
    ...options,
    models: { ...options.models, embedding: null },
    thought: readThought("study"),
  });
  const run = await host.found("town", { live: true, lockstep: true, params: { residents: rosterOf(residents) } });
  await run.advance(ticks);
  return run.ledger();
}

test("it is under 250 lines of Lua, with no prompt of its own", () => {
  const files = readdirSync(FOLDER).filter((name) => /(?<!_test)\.lua$/.test(name));
  const code = files.map((name) => readFileSync(join(FOLDER, name), "utf8")).join("");
  expect(code.trimEnd().split("\n").length).toBeLessThan(250);
  expect(code).not.toMatch(/prompt|:job\(|:slot\(/);
});

test("250 residents need at most 12 times the calls of 25, and each thinks no less", async () => {
  const [header, ...rows] = ROSTER.trim().split("\n");
  const names = rows.map((row) => row.split(",")[0]!).join("|");
  // Only the first 25 bring news.
  const copy = (i: number): string[] =>
    rows.map((row, at) =>
      (at < 2 ? rows[at + 2]!.replace(/^\w+/, row.split(",")[0]!) : row)
        .replace(new RegExp(`\\b(${names})\\b`, "g"), `$1${i}`)
        .replace(/",(\w+),/, `",$1${i},`),
    );
  const crowd = [header, ...rows, ...[1, 2, 3, 4, 5, 6, 7, 8, 9].flatMap(copy)].join("\n");
  const few = (await ledgerOf(ROSTER, DAY)).length;
  const many = await ledgerOf(crowd, DAY);
  expect(new Set(many.map(({ body }) => body)).size).toBe(250);
  expect(many.length / few).toBeLessThanOrEqual(12);
  expect(many.length / few).toBeGreaterThan(8);
}, 240_000);

test("the tenth day's prompts are within 2% of the length of the second's", async () => {
  const rows = await ledgerOf(ROSTER.replace("hall,2,18", "hall,11,18").split("\n").slice(0, 26).join("\n"), 10 * DAY);
  const meanOf = (day: number, among: LedgerRow[]): number => {
    const days = among.filter(({ asked }) => Math.floor(asked / DAY + 1 / 3) + 1 === day);
    return days.reduce((sum, { prompt }) => sum + prompt!.length, 0) / days.length;
  };
  const growthOf = (among: LedgerRow[]): number => meanOf(10, among) / meanOf(2, among);
  expect(growthOf(rows)).toBeLessThan(1.02);
  // One job's may grow a little, until a body has a tie to each whom it meets.
  for (const job of ["greet", "line", "schedule", "reflect", "ties"])
    expect(growthOf(rows.filter(({ kind }) => kind === job)), job).toBeLessThan(1.1);
}, 240_000);

test("a roster as a spreadsheet saves it gives the same town", async () => {
  const host = await testHost();
  const saved = `\ufeffOur people\n\n${ROSTER.replace("name,about", "Name,About").replace(",bakery,", ",Bakery,")}\n`;
  const digests = [];
  for (const text of [ROSTER, saved.replaceAll("\n", "\r\n")]) {
    const run = await host.found("town", { params: { residents: rosterOf(text) } });
    await run.advance(300);
    digests.push(await run.digest());
  }
  expect(digests[1]).toBe(digests[0]);
});

test("a fork under way refuses to call the party off, which it could not do", async () => {
  const host = await testHost();
  const run = await host.found("town");
  await run.advance(200);
  await expect(host.fork(run.id, { at: 100, params: { event: false } })).rejects.toThrow(
    "only as the world is founded",
  );
});

test.each([
  [",bakery,6,14,", ",bakery,,14,", /people\.csv: Marit needs all of work, from and to/],
  [",bakery,6,14,", ",bakery,22,6,", /Marit must work from an hour to a later one/],
  [",bakery,6,14,", ",forge,6,14,", /Marit.*"forge".*bakery/],
  ["hall,2,18", "hall,,18", /Marit needs all of news, place, day and hour/],
  ["hall,2,18", "hall,1,6", /Marit.*after 8 am on day 1/],
  ["husband, steady and too quiet | Pia", "husband, Pia", /Marit has the tie .* put \| between them/],
  [",household,", ",houshold,", /people\.csv:1: the column "houshold" would not be read. Rename it "household"/],
  ["\nPia,", "\nMarit,", /two residents are named Marit/],
  ["Anders: my husband", "Andres: my husband", /Marit has the tie "Andres/],
])("a roster with %s changed to %s is refused", async (old, now, message) => {
  const residents = rosterOf(ROSTER.replace(old, now));
  await expect((await testHost()).found("town", { params: { residents } })).rejects.toThrow(message);
});
