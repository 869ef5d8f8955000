// Makes the files in this folder with a build of Moonvale 0.2.0, and then has that build give their figures.
//   npx tsx test/released/0.2.0/make.ts BUILD OLLAMA_ADDRESS
// With no address, the files stay as they are and only figures.json is written.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import type { Host, Run } from "../../../src/index.js";
import { type Build, FILES, FOLDER, READINGS, unpack } from "./readings.js";

/** A database keeps the paths of its worlds, so they are run from a place that says nothing of the machine. */
const NEUTRAL = "/tmp/moonvale";
const CHAT = { name: "smollm2:360m-instruct-q8_0" };
const MODELS = { hero: CHAT, small: CHAT, embedding: { name: "all-minilm:l6-v2" } };

const root = resolve(process.argv[2]!);
const server = process.argv[3];
const load = (path: string): Promise<object> => import(pathToFileURL(join(root, "dist", path)).href);
const build = { ...(await load("index.js")), ...(await load("learn/index.js")), core: join(root, "core") } as Build;
assert.equal(JSON.parse(readFileSync(join(root, "package.json"), "utf8")).version, "0.2.0");

async function inEmptyFolder<T>(work: () => Promise<T>): Promise<T> {
  mkdirSync(NEUTRAL);
  process.chdir(NEUTRAL);
  try {
    return await work();
  } finally {
    process.chdir(FOLDER);
    rmSync(NEUTRAL, { recursive: true });
  }
}

async function finish(run: Run, ticks: number): Promise<void> {
  await run.advance(ticks);
  await run.close();
}

async function runOnHabits(host: Host): Promise<void> {
  const begun = await host.found("worlds/commons.lua", { seed: 3, params: { goats: 5 } });
  assert.equal((await begun.propose("Ida", [{ verb: "take", who: "Ole" }])).check, "law");
  assert((await begun.propose("Ole", [{ verb: "say", to: "Ida", text: 'A "fine" day, Ida' }])).ok);
  await begun.advance(95);
  await begun.propose("Ida", [{ verb: "churn" }, { verb: "churn" }, { verb: "churn" }]);
  // Closing leaves a snapshot here, with Ida partway through her plan.
  await finish(begun, 15);
  const resumed = await host.resume(begun.id);
  await resumed.advance(40);
  await resumed.send("rain", { depth: 1.25 });
  await resumed.setProfile("Ida", "thief");
  await finish(resumed, 87);
  await finish(await host.fork(begun.id, { at: 130, params: { hunger: 0.9 } }), 70);
}

async function runLive(host: Host): Promise<void> {
  const live = await host.found("worlds/commons.lua", { live: true, lockstep: true, record: "live.tape" });
  let askedAt = 0;
  live.on("ask", () => (askedAt = live.tick));
  assert((await live.propose("Ole", [{ verb: "say", to: "Ida", text: "How are your goats?" }])).ok);
  await live.advance(45);
  await live.send("rain", { depth: 2 });
  await live.advance(15);
  assert(askedAt > live.tick - 20, `no request is in flight: the last was asked at tick ${askedAt}`);
  writeFileSync("live.save", await live.save());
  await finish(live, 100);
  // This fork keeps its parent's later answers, so it can be resumed with no model.
  await finish(await host.fork(live.id, { at: 60 }), 0);
  await finish(await host.found("worlds/commons.lua", { from: "live.tape", replayInputs: true }), 60);
  await finish(await host.load(readFileSync("live.save"), { world: "worlds/commons.lua" }), 40);

  const game = await host.found("worlds/auction.lua", { live: true, lockstep: true });
  await finish(game, 10);
  await finish(await host.fork(game.id, { at: 1 }), 0);
}

function runUntilKilled(): void {
  const program = `
    const { createHost, sqlite } = await import(${JSON.stringify(join(root, "dist/index.js"))});
    const run = await (await createHost({ db: sqlite("runs.db") })).found("worlds/commons.lua", { seed: 4 });
    await run.advance(50);
    await run.send("rain", { depth: 0.5 });
    await run.advance(50);
    process.exit();`;
  execFileSync(process.execPath, ["--input-type=module", "-e", program]);
}

async function makeDatabase(): Promise<void> {
  const db = build.sqlite("runs.db");
  const host = await build.createHost({ db, servers: [server!], models: MODELS, thought: { wake_ticks: 10 } });
  await runOnHabits(host);
  runUntilKilled();
  await runLive(host);
  await build.train({ world: "worlds/hare.lua", checkpoint: "hare.safetensors", db });
  await host.close();
}

async function makeLanes(): Promise<void> {
  const env = await build.openEnvironment({ world: "worlds/hare.lua", lanes: 3, seed: 5 });
  await env.reset();
  for (let step = 0; step < 17; step++) await env.step(Int32Array.of(step % 4, 1, 2));
  writeFileSync("hare.lanes", await env.save());
  await env.close();
}

async function makeTablua(): Promise<void> {
  const host = await build.createHost({ db: build.sqlite("tablua.db") });
  await host.eval(`
    local t = require("tablua").open(require("host").db)
    for n, move in ipairs({ "write_code", "fix_failure", "undo" }) do
      t:state({ task = "job", n = n, stage = "building", passed = n - 1, total = 3 })
      t:candidates("job", n, { { move = move, jev_p = 0.7 }, { move = "rewrite", jev_p = 0.3 } })
      t:decision({ task = "job", n = n, chosen = move, by = "jev" })
      t:action({ task = "job", n = n, i = 1, cmd = "test", exit = n % 2 })
      t:outcome({ task = "job", n = n, verb = move, outcome = "complete", passed = math.min(n, 2) })
      t:features("job", n, { done = n / 4 }, "asked")
      t:effects("job", n, n == 1 and { { keyword = "wrote", arg = "main.lua" } } or {})
      t:controls("job", n, "click", "editor", { { id = "ok", role = "button", label = "OK", order = 1 } }, "ok")
      t:label("job", n, "contrib", n / 4, "jev_hindsight")
      t:prediction("job", n, "progress", move, 0.75)
    end
    t:run({ task = "job", shipped = true, works = true, steps = 3 })
    t:gate({ name = "tested", predicate = "passed > 0" })
    t:fit("progress", "first", "fit-1", 3)`);
  await host.close();
}

function makeSnapshot(): void {
  const program = `
    package.path = "${build.core}/?.lua;${build.core}/?/init.lua"
    local run = require("world").found("worlds/commons.lua", { seed = 9 })
    run:advance(150)
    run:propose("Ida", { { verb = "churn" }, { verb = "churn" } })
    run:advance(5)
    io.write(run:snapshot())`;
  writeFileSync("commons.snapshot", execFileSync("luajit", ["-e", program]));
}

if (server !== undefined)
  await inEmptyFolder(async () => {
    cpSync(join(FOLDER, "worlds"), "worlds", { recursive: true });
    await makeLanes();
    await makeTablua();
    makeSnapshot();
    await makeDatabase();
    for (const name of FILES) {
      const bytes = readFileSync(name.replace(/\.gz$/, ""));
      writeFileSync(join(FOLDER, name), name.endsWith(".gz") ? gzipSync(bytes, { level: 9 }) : bytes);
    }
  });

const lines: string[] = [];
for (const [name, read] of Object.entries(READINGS)) {
  const figures = await inEmptyFolder(() => read(build, unpack(NEUTRAL)));
  lines.push(`${JSON.stringify(name)}: ${JSON.stringify(figures)}`);
}
writeFileSync(join(FOLDER, "figures.json"), `{\n${lines.join(",\n")}\n}\n`);
