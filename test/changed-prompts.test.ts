// A later release will have other prompts. This is one: a copy of the package with each built-in template changed.
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import * as today from "../src/index.js";
import { type Build, contentOf, READINGS, unpack } from "./released/0.2.0/readings.js";
import { fakeOllama } from "../src/testing/index.js";
import { ROOT, scratch } from "./support/scratch.js";

async function laterRelease(): Promise<Build> {
  const folder = scratch();
  for (const name of ["dist", "core", "configs", "worlds", "package.json"])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  const jobs = readdirSync(join(folder, "core/mind/jobs")).map((name) => `jobs/${name}`);
  for (const name of ["prompt.lua", ...jobs]) {
    const file = join(folder, "core/mind", name);
    const text = readFileSync(file, "utf8");
    expect(text).toMatch(/You (are|play)/);
    writeFileSync(file, text.replace(/You (are|play)/g, "Pretend that you $1"));
  }
  const load = (entry: string) => import(/* @vite-ignore */ pathToFileURL(join(folder, "dist", entry)).href);
  return { ...(await load("index.js")), ...(await load("learn/index.js")), core: join(folder, "core") };
}

async function replayed({ createHost }: Pick<Build, "createHost">, from: string) {
  const { world } = JSON.parse(readFileSync(from, "utf8").split("\n")[0]!);
  const host = await createHost();
  const run = await host.found(world === "tavern" ? join(ROOT, "examples/tavern") : world, {
    from,
    replayInputs: true,
  });
  const notices: string[] = [];
  run.on("notice", ({ text }) => notices.push(text));
  await run.advance(run.tape!.lastTick);
  const trail = [await run.digest(), await run.ledger(), await run.memories(), (await run.summary()).minds];
  await host.close();
  return { trail, wasCompared: !notices.some((text) => text.includes("not compared")) };
}

test("every shipped tape, and a fresh one, replays to the same figures, though only today's prompts are compared", async () => {
  const fresh = join(scratch(), "fresh.tape");
  const host = await today.createHost(fakeOllama().options);
  await (await host.found("village", { live: true, lockstep: true, record: fresh })).advance(120);
  await host.close();
  const later = await laterRelease();
  const shipped = readdirSync(join(ROOT, "exemplars")).filter((name) => name.endsWith(".tape"));
  for (const tape of [fresh, ...shipped.map((name) => join(ROOT, "exemplars", name))]) {
    const { trail, wasCompared } = await replayed(today, tape);
    expect(wasCompared, tape).toBe(true);
    expect(await replayed(later, tape), tape).toEqual({ trail, wasCompared: false });
  }
}, 120_000);

test("what 0.2.0 stored of its live runs is reviewed and replayed to its old figures", async () => {
  const later = await laterRelease();
  const figures = JSON.parse(contentOf("figures.json").toString());
  const names = Object.keys(READINGS).filter((name) => /(live|game): is reviewed|^replay: is re|^the tape/.test(name));
  expect(names.length).toBeGreaterThan(6);
  for (const name of names) {
    expect(await READINGS[name]!(later, unpack(scratch())), name).toEqual(figures[name]);
  }
}, 120_000);
