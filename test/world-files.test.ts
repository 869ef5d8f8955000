// Which files a world can read, who can name one outside its folder, and what is said of one that is not read.
import { execFile } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { filesOf } from "../src/browser/files.js";
import { evaluate, train } from "../src/learn/index.js";
import { on } from "./support/runtimes.js";
import { CLI, moonvale, ROOT, scratch, testHost } from "./support/scratch.js";
import { button, inChromium, pageAt, viewed } from "./support/viewer.js";

const reader = (file = '"own.json"'): string => `local world = require("world")
local it = world.new({ name = "reader", space = { type = "grid", width = 3, height = 3 }, params = { file = ${file} } })
it:setup(function(w) w.state.read = world.data(w.params.file).n end)
it:measure("read", function(w) return w.state.read end)
return it`;

/** A world that reads the file which its parameter names, with one of its own and one outside. */
function readerIn(more: Record<string, string> = {}) {
  const files = { "w/world.lua": reader(), "w/own.json": '{"n": 1}', "outside.json": '{"n": 42}', ...more };
  const cwd = scratch(files);
  const command = async (...args: string[]) => {
    const { code, stdout, stderr } = await moonvale([...args, "--ticks", "1", "--json"], { cwd });
    return code === 0 ? JSON.parse(stdout).measures.read : stderr;
  };
  /** A tape that was recorded with this value. */
  const tapeWith = async (file: string): Promise<string> => {
    const host = await testHost({ minds: { idle: () => [] } });
    const run = await host.found(join(cwd, "w"), { record: join(cwd, "made.tape") });
    await run.advance(1);
    await run.close();
    const [header, ...rest] = readFileSync(join(cwd, "made.tape"), "utf8").split("\n");
    const edited = JSON.stringify({ ...JSON.parse(header!), params: { file } });
    writeFileSync(join(cwd, "given.tape"), [edited, ...rest].join("\n"));
    return "given.tape";
  };
  return { cwd, world: join(cwd, "w"), outside: join(cwd, "outside.json"), command, tapeWith };
}

describe("a file outside a world's folder", () => {
  test("is not named by a tape, whether it exists or not, until the user gives the --set that is shown", async () => {
    const { command, tapeWith, outside } = readerIn();
    for (const file of ["outside.json", "absent.json", "../outside.json"])
      expect(await command("run", "w", "--from", await tapeWith(file))).toContain(`give --set file=${file} `);
    expect(await command("run", "w", "--from", await tapeWith(outside))).toContain(`--set 'file=${outside}'`);
    expect(await command("run", "w", "--from", await tapeWith("outside.json"), "--set", "file=outside.json")).toBe(42);
  });

  test("a tape still names the world's own, but none stands in for the user's of the same name", async () => {
    const { command, tapeWith } = readerIn({ "w/other.json": '{"n": 2}', "w/outside.json": '{"n": 3}' });
    for (const file of ["other.json", "w/other.json"])
      expect(await command("run", "w", "--from", await tapeWith(file))).toBe(2);
    expect(await command("run", "w", "--from", await tapeWith("outside.json"))).toContain("--set file=outside.json");
  });

  test("is not named by a save", async () => {
    const { world, outside } = readerIn();
    const host = await testHost();
    const save = await (await host.found(world, { params: { file: outside } })).save();
    await expect(host.load(save, { world })).rejects.toThrow(/the save sets "file" .* --set/);
    expect(await (await host.load(save, { world, params: { file: outside } })).state()).toEqual({ read: 42 });
  });

  test("is not named by a checkpoint", async () => {
    const lesson = readFileSync(join(ROOT, "test", "lessons", "corridor.lua"), "utf8");
    const { cwd, outside } = readerIn({
      "w/learn.lua": lesson.replace("world.new({", 'world.new({ params = { file = "own.json" },'),
    });
    const [world, checkpoint] = [join(cwd, "w", "learn.lua"), join(cwd, "policy.safetensors")];
    await train({ world, checkpoint, steps: 1, params: { file: outside } });
    const refusal = /the checkpoint sets "file" .* --set/;
    await expect(evaluate({ world, checkpoint, episodes: 1 })).rejects.toThrow(refusal);
    await expect(train({ world, checkpoint, resume: true })).rejects.toThrow(refusal);
    await evaluate({ world, checkpoint, episodes: 1, params: { file: outside } });
  });

  test("is not named by the world's default, in a run, a sweep or a fork", async () => {
    const { world, outside } = readerIn();
    const host = await testHost();
    const run = await host.found(world);
    writeFileSync(join(world, "world.lua"), reader(JSON.stringify(outside)));
    await expect(host.found(world)).rejects.toThrow(outside);
    await expect(host.sweep(world, { seeds: [1], ticks: 1 })).rejects.toThrow(outside);
    await expect(host.fork(run.id, { at: 0, world })).rejects.toThrow(outside);
  });

  test("that the user named stays that file through resume, fork and sweep, from any folder", async () => {
    const { cwd, world, command } = readerIn();
    expect(await command("run", "w", "--set", "file=outside.json")).toBe(42);
    expect(await command("resume", "last")).toBe(42);
    writeFileSync(join(cwd, "outside.json"), '{"n": 43}');
    const elsewhere = { cwd: scratch({ "outside.json": '{"n": 7}' }) };
    const fork = ["fork", "last", "--at", "0", "--world", world, "--db", join(cwd, ".moonvale", "runs.db"), "--json"];
    expect(JSON.parse((await moonvale(fork, elsewhere)).stdout).measures.read).toBe(43);
    expect(await command("fork", "last", "--at", "0", "--set", "file=own.json")).toBe(1);
    const { cells } = await (
      await testHost()
    ).sweep(world, { seeds: [1], params: { file: join(cwd, "outside.json") } });
    expect(cells[0]!.measures["read"]!.mean).toBe(43);
  });

  test("that a tape's name would reach from another folder is not read by a fork made there", async () => {
    const { cwd, world, command, tapeWith } = readerIn({ "w/other.json": '{"n": 2}' });
    await command("run", "w", "--from", await tapeWith("other.json"));
    const fork = ["fork", "last", "--at", "0", "--world", world, "--db", join(cwd, ".moonvale", "runs.db"), "--json"];
    const { stdout } = await moonvale(fork, { cwd: scratch({ "other.json": '{"n": 7}' }) });
    expect(JSON.parse(stdout).measures.read).toBe(2);
  });

  inChromium("is not named by a default that the viewer's form tidies", async () => {
    const { world, outside } = readerIn();
    const source = reader(JSON.stringify(outside.replace(".json", ".js\non")));
    writeFileSync(join(world, "world.lua"), source.replace("world.data(w.params.file).n", "0"));
    const { host, viewer } = await viewed();
    await viewer.watch(await host.found(world)).advance(1, { hz: 0 });
    const page = await pageAt(viewer.url);
    await button(page, /Restart/).click();
    await page.getByRole("dialog").locator("button[type=submit], button.primary").click();
    await expect
      .poll(async () => (await host.runs()).map(({ params }) => params), { timeout: 60_000 })
      .toEqual([{}, {}]);
  });
});

describe("a data file that exists", () => {
  const files = { "w/map.tmj": '{"n": 5}', "w/table.csv": "n\n5\n", "w/a..b.json": '{"n": 6}', "table.txt": "5" };

  test("is read if it is a Tiled map, and otherwise refused for its kind", async () => {
    const { command } = readerIn(files);
    expect(await command("run", "w", "--set", "file=map.tmj")).toBe(5);
    expect(await command("run", "w", "--set", "file=table.txt")).toContain('"table.txt": a data file must be JSON, ');
    expect(await command("run", "w", "--set", "file=absent.json")).toContain('there is no data file "absent.json"');
  });

  test("outside the folder is refused at its line, in the same words as one that does not", async () => {
    const { cwd, world, command } = readerIn();
    symlinkSync(cwd, join(world, "up"));
    for (const file of ["../outside.json", "../absent.json", "up/outside.json", "up/absent.json"]) {
      writeFileSync(join(world, "world.lua"), reader(JSON.stringify(file)));
      expect(await command("run", "w")).toContain(`world.lua:3: cannot read "${file}": that name, or a link on`);
    }
    expect(await command("run", "w", "--set", "file=outside.json")).toBe(42);
  });

  test("is found in a browser by any spelling of its name, or refused for its kind", async () => {
    const page = filesOf({ "world.lua": "", "./maps/a.tmj": "{}", "b.yaml": "n: 5" });
    for (const name of ["maps/a.tmj", "./maps//a.tmj", "lib/../maps/a.tmj"]) expect(await page.read(name)).toBe("{}");
    await expect(page.read("b.yaml")).rejects.toThrow("must be JSON");
  });

  on("luajit")("is read or refused with its cause in plain Lua, where no name leaves the folder", async () => {
    const { world, outside } = readerIn({
      ...files,
      "a/w/world.lua": reader('"configs/c.json"'),
      "configs/c.json": "{}",
    });
    async function said(file: string, path = "world.lua", params = "{}"): Promise<string> {
      writeFileSync(join(world, "world.lua"), reader(JSON.stringify(file)));
      const program = `package.path = ${JSON.stringify(`${ROOT}/core/?.lua;${ROOT}/core/?/init.lua`)}
        local ok, run = pcall(require("world").found, "${path}", { params = ${params} })
        print(ok and run:measures().read or run)`;
      return (await promisify(execFile)("luajit", ["-e", program], { cwd: world })).stdout.trim();
    }
    expect([await said("map.tmj"), await said("a..b.json")]).toEqual(["5", "6"]);
    expect(await said("table.csv")).toMatch(/^world\.lua:3: .*must be JSON/);
    for (const file of [outside, "../outside.json", "../absent.json"])
      expect(await said(file)).toContain("leaves the world's folder");
    expect(await said("own.json", "../a/w")).toContain("only a world in worlds/NAME");
    expect(await said("own.json", "world.lua", `{ file = ${JSON.stringify(outside)} }`)).toBe("42");
  });
});

test("text piped to play must be UTF-8, as a script's must", async () => {
  const cwd = scratch();
  const play = async (bytes: Buffer) => {
    const playing = promisify(execFile)(process.execPath, [CLI, "play", "village"], { cwd });
    playing.child.stdin!.end(bytes);
    return playing;
  };
  expect((await play(Buffer.from("\uFEFFsay café\r\n"))).stdout).toContain("> say café\n");
  await expect(play(Buffer.from("look\nsay café\n", "latin1"))).rejects.toMatchObject({
    code: 1,
    stdout: expect.not.stringContaining("caf"),
    stderr: expect.stringContaining("line 2 of the piped input: it is not UTF-8 text. Save it as UTF-8"),
  });
});
