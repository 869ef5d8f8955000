// One world, one tape and one file of rows, on six Luas.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { bundledWorlds } from "../src/files/worlds.js";
import { checkWorld, Console, createHost, readText, type RuntimeName, sqlite } from "../src/index.js";
import { CHILD_RUNTIMES, on, RUNTIME_NAMES, stretchFor } from "./support/runtimes.js";
import { CLI, moonvale, ROOT, scratch, testHost, worldWith } from "./support/scratch.js";

const OTHERS = RUNTIME_NAMES.filter((name) => name !== "wasmoon");
const TICKS = 120;

/** Holds what `outcome` gives on each runtime against what it gives on wasmoon. */
function agree(name: string, outcome: (runtime: RuntimeName) => Promise<unknown>): void {
  let expected: Promise<unknown> | undefined;
  for (const runtime of OTHERS) {
    on(runtime)(`${name} on ${runtime} as on wasmoon`, async () => {
      expect(await outcome(runtime)).toEqual(await (expected ??= outcome("wasmoon")));
    });
  }
}

describe.each(bundledWorlds())("%s", (world) => {
  agree("gives the same digest and rows", async (runtime) => {
    const run = await (await testHost({ runtime, limits: { timeMs: 60_000 } })).found(world, { seed: 3 });
    await run.advance(await stretchFor(run, TICKS));
    return [run.tick, await run.digest(), await run.memories(), await run.measures()];
  });
});

agree("the bandit tape replays", async (runtime) => {
  const run = await (await testHost({ runtime })).found("village", { from: join(ROOT, "exemplars/bandit.tape") });
  const lines: string[] = [];
  const console = await Console.open(run, { write: (line) => lines.push(line), patient: true });
  await console.play(readText(join(ROOT, "worlds/village/bandit.txt")), "bandit.txt");
  const rows = await run.memories();
  expect(rows.map((row) => row.event)).toContain("take");
  return [await run.digest(), rows];
});

on(...RUNTIME_NAMES)("a save goes on unchanged as it is handed from each runtime to the next", async () => {
  const straight = await (await testHost()).found("orchard");
  let save = await straight.save();
  for (const runtime of RUNTIME_NAMES) {
    const run = await (await testHost({ runtime })).load(save, { world: "orchard" });
    await Promise.all([run.advance(30), straight.advance(30)]);
    expect(await run.digest(), runtime).toBe(await straight.digest());
    save = await run.save();
  }
});

on(...RUNTIME_NAMES)("a tablua file written under each runtime is read under the others", async () => {
  const path = join(scratch(), "steps.db");
  async function under(runtime: RuntimeName, source: string): Promise<unknown> {
    const host = await createHost({ runtime, db: sqlite(path) });
    const opened = `local t, task = require("tablua").open(require("host").db), ...`;
    return host.eval(`${opened}\n${source}`, `tâche ${runtime}`).finally(() => host.close());
  }
  for (const runtime of RUNTIME_NAMES) {
    await under(
      runtime,
      `t:state({ task = task, n = 1, stage = "bâtir", passed = 1, total = 3 })
       t:candidates(task, 1, { { move = "fix", jev_p = 0.1 + 0.2 } })
       t:decision({ task = task, n = 1, chosen = "fix", by = "jev" })
       t:outcome({ task = task, n = 1, verb = "fix", outcome = "complete", passed = 2, total = 3 })`,
    );
  }
  for (const runtime of RUNTIME_NAMES) {
    const read = await under(runtime, `local set, labels = t:training("progress") return { set.rows, labels }`);
    const [rows, labels] = read as [unknown[][], number[]];
    expect(rows[0]).toEqual(expect.arrayContaining(["fix", "bâtir", 1 / 3, 0.1 + 0.2]));
    expect(rows).toEqual(RUNTIME_NAMES.map(() => rows[0]));
    expect(labels).toEqual(RUNTIME_NAMES.map(() => 1));
  }
});

for (const runtime of RUNTIME_NAMES) {
  on(runtime)(`a script's calendar is UTC on ${runtime}`, async () => {
    const source = `
      local leap = os.time({ year = 2028, month = 2, day = 29, hour = 13, min = 5, sec = 9 })
      return { leap, os.date("!%F %T", leap), os.date("%c", leap), os.date("*t", leap).yday, os.date("%Y, 100%%") }`;
    const host = await testHost({ runtime, clock: () => "2030-01-01T00:00:00Z" });
    expect(await host.eval(source)).toEqual([
      Date.UTC(2028, 1, 29, 13, 5, 9) / 1000,
      "2028-02-29 13:05:09",
      "Tue Feb 29 13:05:09 2028",
      60,
      "2030, 100%",
    ]);
  });
}

describe("check --runtimes all", () => {
  const thatDoes = (code: string): string =>
    worldWith(`
      it:kind({ name = "thing", state = { note = "" }, tick = function(me, w) if w.tick == 6 then ${code} end end })
      it:setup(function(w) w:spawn("thing", { name = "Ann" }) end)`);

  on(...RUNTIME_NAMES)("names the first tick and value at which a runtime parts", async () => {
    const world = thatDoes('me.note = "half of 4 is " .. 4 / 2');
    const { code, stdout } = await moonvale(["check", world, "--runtimes", "all", "--ticks", "20"]);
    expect(stdout).toContain("wasmoon and lua5.4 agree");
    expect(stdout).toContain(
      'wasmoon and luajit part: by tick 7, Ann.note is "half of 4 is 2.0" in one and "half of 4 is 2" in the other',
    );
    expect(code).toBe(1);
  });

  on("luajit", "luerl")("goes on past a runtime on which the world fails", async () => {
    const findings = await checkWorld(thatDoes("me.note = 7 // 2"), { runtimes: ["wasmoon", "luajit", "luerl"] });
    expect(findings.slice(2)).toEqual([
      { ok: false, text: expect.stringMatching(/^it fails on luajit: .*world\.lua:3: syntax error/) },
      { ok: true, text: "wasmoon and luerl agree" },
    ]);
  });
});

test("check finds state kept in a local, in a world that ends early", async () => {
  const world = worldWith(`
    local count = 0
    it:rule({ name = "count", run = function(w)
      count = count + 1
      if count == 6 then w:finish({ outcome = "done" }) end
    end })`);
  const [, resumed] = await checkWorld(world, { runtimes: ["wasmoon"] });
  expect(resumed).toEqual({ ok: false, text: expect.stringContaining('the world has changed the local "count"') });
});

test("a record from Lua has its keys sorted", async () => {
  const names = ["e", "b", "f", "a", "d", "c"];
  const world = worldWith(names.map((name) => `it:measure("${name}", function() return 1 end)`).join("\n"));
  expect(Object.keys(await (await (await testHost()).found(world)).measures())).toEqual(names.toSorted());
});

test("a runtime that is not installed gives the command that installs it", async () => {
  const env = { PATH: scratch() };
  const { code, stderr } = await moonvale(["run", "orchard", "--runtime", "luajit", "--db", ":memory:"], { env });
  expect([code, stderr]).toEqual([1, expect.stringContaining("Install it with: apt install luajit")]);
  const { stdout } = await moonvale(["check", "orchard", "--runtimes", "all", "--ticks", "2"], { env });
  expect(stdout).toMatch(/wasmoon and fengari agree[^]*apt install erlang-luerl/);
});

/** The parent of each process that is running, by its id. */
function parents(): Map<number, number> {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" }).trim().split("\n");
  const living = lines.map((line) => line.trim().split(/\s+/)).filter(([, , state]) => !state!.startsWith("Z"));
  return new Map(living.map(([pid, parent]) => [Number(pid), Number(parent)]));
}

for (const runtime of CHILD_RUNTIMES) {
  on(runtime)(`a host that is killed while ${runtime} is in an endless loop leaves no child behind`, async () => {
    const cwd = scratch({ "spin.lua": 'print("spinning") while true do end' });
    const host = spawn(process.execPath, [CLI, "lua", "spin.lua", "--runtime", runtime, "--time-limit", "100"], {
      cwd,
    });
    onTestFinished(() => void host.kill("SIGKILL"));
    await once(host.stdout, "data");

    const [family, before] = [[host.pid!], parents()];
    for (const pid of family) for (const [child, parent] of before) if (parent === pid) family.push(child);
    expect(family.length).toBeGreaterThan(2);
    host.kill("SIGKILL");
    await vi.waitFor(() => expect([...parents().keys()].filter((pid) => family.includes(pid))).toEqual([]), 30_000);
  });
}
