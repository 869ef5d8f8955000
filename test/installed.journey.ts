// A new user's first hour, in an empty folder outside the checkout: `npm run test:installed`.
//
// INSTALL_FROM=tarball or INSTALL_FROM=git installs just as a user does, which compiles SQLite for a minute. Otherwise
// the tarball is installed with its scripts blocked, and borrows the SQLite that the checkout has built.
import { exec, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { executablePath } from "../scripts/chromium.mjs";
import { copyGame, devServer, Playing } from "./support/game.js";
import { needs } from "./support/needs.js";
import { type Finished, node, ROOT, scratch } from "./support/scratch.js";

const FROM = process.env.INSTALL_FROM;
const EXAMPLES = join(ROOT, "..", "shared", "examples");
const SQLITE_BUILD = "node_modules/better-sqlite3/build/Release/better_sqlite3.node";
const BIN = "node_modules/moonvale/dist/cli/main.js";

// A # would end a careless file URL. SQLite's makefile cannot be run under one.
const cwd = mkdtempSync(join(tmpdir(), FROM ? "moonvale é " : "moonvale é #1 "));
const shell = (command: string, folder = cwd) => promisify(exec)(command, { cwd: folder });
const installed = (args: string[], input = ""): Promise<Finished> => node([BIN, ...args], { cwd, input });

async function printed(finishing: Promise<Finished>): Promise<string> {
  const { code, stdout, stderr } = await finishing;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

async function packed(): Promise<string> {
  await shell(`npm pack --pack-destination "${cwd}"`, ROOT);
  return `./${readdirSync(cwd).find((name) => name.endsWith(".tgz"))}`;
}

beforeAll(async () => {
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  const source = FROM === "git" ? `git+${pathToFileURL(ROOT).href}` : await packed();
  await shell(`npm install --no-audit --prefer-offline ${FROM ? "" : "--ignore-scripts"} "${source}"`);
}, 900_000);

afterAll(() => rmSync(cwd, { recursive: true, force: true }));

test.skipIf(FROM)("with install scripts blocked, it says how to build SQLite", async () => {
  const finished = await installed(["run", "orchard"]);
  cpSync(join(ROOT, SQLITE_BUILD), join(cwd, SQLITE_BUILD));
  expect(finished).toMatchObject({ code: 1, stderr: expect.stringContaining("npm rebuild better-sqlite3") });
});

test("npx makes a world, runs it and passes its scenario", async () => {
  for (const command of ["new", "run"]) await shell(`npx --no moonvale ${command} hill`);
  expect((await shell("npx --no moonvale test hill")).stdout).toMatch(/[1-9]\d* passed, 0 failed/);
  expect(await printed(installed(["check", "hill", "--ticks", "20"]))).toContain("fengari");
  expect(await printed(installed(["export", "last", "--table", "bodies"]))).toMatch(/^run,/);
});

test("the village can be played, and a shipped tape replayed", async () => {
  expect(await printed(installed(["play", "village"], "look\n"))).toContain("You are @");
  const tape = "node_modules/moonvale/exemplars/fishery.tape";
  expect(await printed(installed(["run", "fishery", "--from", tape]))).toMatch(/^outcome/m);
});

test("the viewer serves its page, and all that the page names", async () => {
  const viewer = spawn(process.execPath, [BIN, "view", "orchard", "--port", "0"], { cwd });
  onTestFinished(() => void viewer.kill("SIGKILL"));
  const [url] = /http:\S+/.exec(String(await Promise.race([once(viewer.stdout, "data"), once(viewer, "exit")])))!;
  const page = await (await fetch(url)).text();
  const parts = [...page.matchAll(/(?:src|href)="(?!data:)([^"]+)"/g)].map(([, path]) => new URL(path!, url));
  expect(parts.map(String)).toContainEqual(expect.stringMatching(/\.js$/));
  for (const part of parts) expect((await fetch(part)).status, part.href).toBe(200);
  viewer.kill("SIGINT");
  expect(await once(viewer, "exit")).toEqual([0, null]);
});

const inChromium = needs("Chromium", executablePath !== undefined);
inChromium("the example game runs under Vite's development server, with no warning", async () => {
  // Vite cannot serve from under a #.
  const root = scratch();
  cpSync(join(cwd, "node_modules"), join(root, "node_modules"), { recursive: true });
  const game = await Playing.at(await devServer(copyGame(root)));
  await game.press("Maren", "Maren has asked you");
  await game.press("Save", "Saved.");
  await game.press("Load", "Loaded.");
});

test("a policy trains and is scored", async () => {
  const stage = ["survival", "--checkpoint", "first.safetensors"];
  await printed(installed(["train", ...stage, "--steps", "2000"]));
  expect(await printed(installed(["eval", ...stage, "--episodes", "2"]))).toContain("at random");
});

test("a queue says which package it lacks", async () => {
  expect(await installed(["worker", "--db", "postgres://127.0.0.1:1/runs"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("npm install graphile-worker"),
  });
});

const compiled = (file: string, ...flags: string[]): Promise<string> =>
  printed(
    node([join(ROOT, "node_modules/typescript/bin/tsc"), "--strict", "--module", "nodenext", ...flags, file], { cwd }),
  );

test("a program that embeds it passes a strict type check with no other types installed, and runs", async () => {
  writeFileSync(
    join(cwd, "game.ts"),
    `import { createHost, type Verdict } from "moonvale";
     import type { World } from "moonvale/browser";
     const host = await createHost();
     const run = await host.found("orchard", { seed: 1 });
     const verdict: Verdict = await run.propose("Ash", [{ verb: "take", who: "Wren", count: 1 }]);
     // @ts-expect-error
     const wrong: World = 1;
     console.log(verdict.check);
     await host.close();`,
  );
  await compiled("game.ts", "--skipLibCheck", "false");
  expect(await printed(node(["game.js"], { cwd }))).toBe("law\n");
});

test.each(["learn", "viewer"])("moonvale/%s has types, and loads", async (part) => {
  writeFileSync(join(cwd, `${part}.ts`), `import * as part from "moonvale/${part}"; console.log(Object.keys(part));`);
  await compiled(`${part}.ts`, "--skipLibCheck");
  expect(await printed(node([`${part}.js`], { cwd }))).toMatch(/'\w+'/);
});

test.skipIf(!existsSync(EXAMPLES))("embed.mjs runs unchanged (needs ../shared)", async () => {
  cpSync(EXAMPLES, cwd, { recursive: true });
  expect(await printed(node(["embed.mjs"], { cwd }))).toMatch(/^[0-9a-f]{16}\n$/);
});
