// What a release stored opens whole, and goes on to the figures that the release itself gave.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import * as moonvale from "../src/index.js";
import * as learn from "../src/learn/index.js";
import { type Build, contentOf, FILES, FOLDER, ON_LUAJIT, READINGS, unpack } from "./released/0.2.0/readings.js";
import { on } from "./support/runtimes.js";
import { ROOT, scratch, testHost } from "./support/scratch.js";

const build: Build = { ...moonvale, ...learn, core: join(ROOT, "core") };

/** The bytes as text, and as text again after undoing each way in which a path might have been encoded. */
function decodings(bytes: Buffer): string[] {
  const plain = bytes.toString("latin1");
  const undone = (runs: RegExp, encoding: BufferEncoding, offsets: number[]): string[] =>
    (plain.match(runs) ?? []).flatMap((run) => offsets.map((at) => Buffer.from(run.slice(at), encoding).toString()));
  return [
    plain,
    plain.replaceAll("\0", ""),
    plain.replace(/%2f|\\u002f|\\+\/?/gi, "/"),
    ...undone(/[\w+/-]{12,}/g, "base64", [0, 1, 2, 3]),
    ...undone(/[\da-f]{16,}/gi, "hex", [0, 1]),
  ];
}

function pathsIn(bytes: Buffer): string[] {
  const here = [ROOT, homedir()].map((path) => path.split(/[\\/]/)[1]!.replace(/\W/g, "\\$&")).filter(Boolean);
  const path = new RegExp(`/(${["home", "Users", "tmp", "var", "usr", "opt", ...here].join("|")})/[\\w.-]+`, "g");
  return [...new Set(decodings(bytes).flatMap((text) => text.match(path) ?? []))];
}

describe("the files of 0.2.0", () => {
  const figures = JSON.parse(contentOf("figures.json").toString());

  for (const [name, read] of Object.entries(READINGS)) {
    (name in ON_LUAJIT ? on("luajit") : test)(name, async () => {
      expect(await read(build, unpack(scratch()))).toEqual(figures[name]);
    });
  }

  test("have a reading for every figure, and none is left out of the readings", () => {
    expect(Object.keys(READINGS)).toEqual(Object.keys(figures));
    const beside = ["README.md", "figures.json", "make.ts", "readings.ts", "worlds"];
    expect(readdirSync(FOLDER).sort()).toEqual([...FILES, ...beside].sort());
  });

  test("name no folder but the one that they were made in, even in a database's free pages", () => {
    expect([...FILES, "figures.json"].flatMap((name) => pathsIn(contentOf(name)))).toEqual(["/tmp/moonvale"]);
  });

  test("would be found out if they did, however it was encoded", () => {
    const path = Buffer.from("at /home/ada/world.lua");
    const forms = [
      Buffer.from(path.toString(), "utf16le"),
      Buffer.from(`x${path.toString("base64")}`),
      Buffer.from(path.toString("hex")),
      Buffer.from(encodeURIComponent(path.toString())),
      Buffer.from(JSON.stringify("C:\\home\\ada\\world.lua")),
    ];
    expect(forms.map(pathsIn)).toEqual(forms.map(() => ["/home/ada"]));
  });
});

test("the ledger rows of a step machine of 0.2.0 gain the ids of their decisions, in a fork too", async () => {
  const stored = gunzipSync(readFileSync(join(ROOT, "test/released/0.2.0-agent/runs.db.gz")));
  expect(pathsIn(stored)).toEqual(["/tmp/moonvale"]);
  const file = join(scratch(), "runs.db");
  writeFileSync(file, stored);
  const host = await testHost({ db: moonvale.sqlite(file) });
  const [fork, parent] = await host.runs();
  const run = await host.resume(fork!.run);
  await run.advance(10);
  const ledger = (await run.ledger()).filter(({ model }) => model === "agent");
  const owners = ledger.map(({ decision }) => decision!.task.split("/")[0]);
  expect(owners).toEqual(ledger.map(({ asked }) => (asked < 20 ? parent : fork)!.run));
  const chosen = await Promise.all(ledger.map(async (row) => (await host.weighing(run.id, row))?.chosen));
  // The step that was open when each stopped may have no outcome, and so no rows.
  expect(chosen.filter((verb, i) => verb !== JSON.parse(ledger[i]!.proposal)[0].verb)).toEqual([undefined, undefined]);
});
