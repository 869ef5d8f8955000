// A run or sweep as one file: that it replays elsewhere, holds nothing of this machine, and is not trusted.
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type Host, MoonvaleError, ollama } from "../src/index.js";
import { fakeOllama } from "../src/testing/index.js";
import { ROOT, scratch, testHost, worldWith } from "./support/scratch.js";
import { dbAt, hostAt, steadyOllama, storedRows, STORES } from "./support/stores.js";

const LIVE = { live: true, lockstep: true };
const PEOPLE = readFileSync(join(ROOT, "exemplars/study/people.csv"), "utf8");

const saved = (bytes: Uint8Array): string => join(scratch({ "study.zip": bytes }), "study.zip");
const textsIn = (bytes: Uint8Array): Record<string, string> =>
  Object.fromEntries(Object.entries(unzipSync(bytes)).map(([name, content]) => [name, strFromU8(content)]));

function changed(bytes: Uint8Array, entry: RegExp, change: (text: string) => string): string {
  const entries = Object.entries(textsIn(bytes)).map(
    ([name, text]) => [name, entry.test(name) ? change(text) : text] as const,
  );
  expect(Object.fromEntries(entries)).not.toEqual(textsIn(bytes));
  return saved(zipSync(Object.fromEntries(entries.map(([name, text]) => [name, strToU8(text)]))));
}

async function ran(host: Host, ...[world, options]: Parameters<Host["found"]>): Promise<string> {
  const run = await host.found(world, options);
  await run.advance(400);
  await run.close();
  return run.id;
}

describe.each(STORES)("on $name", (store) => {
  store.test("a fork of a live run with a player replays from its founding, to the same rows", async () => {
    const [here, there] = [await store.fresh(), await store.fresh()];
    const host = await hostAt(here, steadyOllama().options);
    const run = await host.found("town", { ...LIVE, params: { population: 5 } });
    await run.advance(100);
    const player = await run.addPlayer();
    await run.propose(player, [{ verb: "say", to: "Pia", text: "Meet me at noon." }]);
    await run.advance(600);
    const fork = await host.fork(run.id, { at: 110, law: [], thought: { recall_rows: 1 } });
    await fork.advance(500);
    await fork.close();
    await host.survey(fork.id, ["Well?"]);

    const reader = await hostAt(there);
    const { runs } = await reader.replay(saved(await host.bundle(fork.id)));
    expect(runs[0]!.digest).toBe((await host.storedRun(fork.id)).digest);
    const { measures: _own, ...rows } = await storedRows(dbAt(here), fork.id);
    expect(await storedRows(dbAt(there), runs[0]!.run)).toMatchObject(rows);
    expect(await dbAt(there).exec("select name from interviews")).toHaveLength(5);
    expect(await reader.runs()).toHaveLength(1);
  });
});

test("a run that was edited on the way replays through each of its worlds", async () => {
  const world = worldWith(`it:setup(function(w) w.state.n = 0 end)
it:rule({ every = 1, run = function(w) w.state.n = w.state.n + 1 end })
it:measure("n", function(w) return w.state.n end)`);
  const host = await testHost();
  const run = await host.found(world);
  await run.advance(10);
  writeFileSync(world, readFileSync(world, "utf8").replace("+ 1", "+ 100"));
  await run.reload();
  await run.advance(10);
  await expect(host.bundle(run.id)).rejects.toThrow("is open");
  await run.close();
  expect((await (await testHost()).replay(saved(await host.bundle(run.id)))).runs[0]!.measures).toEqual({ n: 1010 });
});

test("a run that began from a save is refused", async () => {
  const host = await testHost();
  const first = await host.found("orchard");
  await first.advance(10);
  await (await host.load(await first.save(), { world: "orchard" })).close();
  await expect(host.bundle("last")).rejects.toThrow("began from a save");
});

test("a sweep gives the same table elsewhere, from the same bytes each time, with no path, address or key", async () => {
  const residents = join(scratch({ "people.csv": PEOPLE }), "people.csv");
  const server = steadyOllama();
  const servers = [ollama("http://127.0.0.1:4321?key=hunter2", { fetch: server.fetch })];
  const host = await testHost({ ...server.options, servers });
  const survey = [{ question: "A party?", heard_of: "party" }];
  const design = {
    seeds: [1, 2],
    ticks: 500,
    live: true,
    params: { residents },
    think: { notes: ["on", "off"] },
    survey,
  };
  const { id, cells } = await host.sweep("town", design);
  const bytes = await host.bundle(id);
  expect(await host.bundle("last-sweep")).toEqual(bytes);
  const whole = JSON.stringify(textsIn(bytes));
  for (const secret of [dirname(residents), ROOT, "hunter2", "127.0.0.1"]) expect(whole).not.toContain(secret);

  const { sweep } = await (await testHost()).replay(saved(bytes));
  const figuresOf = ({ runs, params: _params, axes: _axes, ...cell }: (typeof cells)[number]) => ({
    ...cell,
    runs: runs.map(({ digest, measures }) => ({ digest, measures })),
  });
  expect(sweep!.cells.map(figuresOf)).toEqual(cells.map(figuresOf));
  expect(sweep!.cells[1]!.axes).toEqual({ residents: "people.csv", notes: "off" });
});

test("a fault's message, which names its server, is left out", async () => {
  let calls = 0;
  const server = fakeOllama(({ path }) => {
    if (path === "/api/chat" && ++calls === 1) return new Response("down at secret.example", { status: 400 });
    return undefined;
  });
  const host = await testHost(server.options);
  const run = await host.found("orchard", { live: true, hz: 0 });
  while (Object.keys((await run.summary()).minds!.faults).length === 0) await run.advance(10);
  await run.close();
  const bytes = await host.bundle(run.id);
  expect(JSON.stringify(textsIn(bytes))).toMatch(/http_400/);
  expect(JSON.stringify(textsIn(bytes))).not.toMatch(/secret\.example|127\.0\.0\.1/);
});

test("a fork leaves behind the data that it replaced, and an interview its model's path and its server", async () => {
  const folder = scratch({ "real.csv": PEOPLE.replaceAll("Gunnar", "Secretname"), "anonymous.csv": PEOPLE });
  const model = "/models/private/small.gguf";
  const server = fakeOllama(({ messages }) =>
    JSON.stringify(messages).includes("You are Pia") ? new Response("{ not\n") : undefined,
  );
  const fetch: typeof server.fetch = async (url, init) =>
    (url as string).endsWith("/api/tags")
      ? Response.json({ models: [{ name: `${model}:latest`, digest: "abcdef0123456789" }] })
      : server.fetch(url, init);
  const host = await testHost({ servers: [ollama("127.0.0.1:4321", { fetch })] });
  await ran(host, "town", { params: { residents: join(folder, "real.csv") } });
  const fork = await host.fork("last", { at: 0, params: { residents: join(folder, "anonymous.csv") } });
  await fork.advance(10);
  await fork.close();
  const models = { hero: { name: model }, small: { name: model }, embedding: null };
  const { answers } = await host.survey(fork.id, ["Well?"], { models });
  expect(answers.filter(({ error }) => error).map(({ name }) => name)).toEqual(["Pia"]);
  const whole = JSON.stringify(textsIn(await host.bundle(fork.id)));
  expect(whole).toContain("small.gguf");
  for (const secret of [folder, "Secretname", "/models/private", "127.0.0.1"]) expect(whole).not.toContain(secret);
});

test("a sweep with a run missing is refused", async () => {
  const [host, stop] = [await testHost(), new AbortController()];
  const onProgress = ({ done }: { done: number }) => (done === 1 ? stop.abort() : undefined);
  await host.sweep("orchard", { seeds: [1, 2], ticks: 10, jobs: 1, signal: stop.signal, onProgress });
  await expect(host.bundle("last-sweep")).rejects.toThrow("has 1 of its 2 runs");
});

describe("a bundle that is not as it was written", () => {
  async function orchard(): Promise<Uint8Array> {
    const host = await testHost(steadyOllama().options);
    return host.bundle(await ran(host, "orchard", LIVE));
  }

  test.each<[string, RegExp, (text: string) => string, RegExp]>([
    ["its seed", /bundle\.json/, (text) => text.replace('"seed": 1', '"seed": 2'), /not confirmed/],
    ["a measure", /bundle\.json/, (text) => text.replace(/"picked": \d+/, '"picked": 999'), /comes to the measures/],
    ["a prompt", /\.tape$/, (text) => text.replace("You are", "You were"), /leaves its tape .* the prompt differs/],
    ["its version", /bundle\.json/, (text) => text.replace('"version": 1', '"version": 2'), /from a newer Moonvale/],
    ["a file's entry", /bundle\.json/, (text) => text.replace(/"files\/\w+/, '"../..'), /lacks its file/],
  ])("in %s is refused, and nothing is kept", async (_, entry, change, message) => {
    const reader = await testHost();
    await expect(reader.replay(changed(await orchard(), entry, change))).rejects.toThrow(message);
    expect(await reader.runs()).toEqual([]);
  });

  test("cannot have a file read or written outside it, even by a fork", async () => {
    const folder = scratch({ "secret.json": '{ "n": 7 }', "world.lua": "" });
    const world = worldWith(`it:measure("n", function() return (pcall(world.data, "secret.json")) and 1 or 0 end)`);
    const host = await testHost();
    const bytes = await host.bundle(await ran(host, world));
    const path = join(folder, "study.zip");
    const entry = JSON.stringify(join(folder, "world.lua"));
    writeFileSync(
      path,
      readFileSync(changed(bytes, /bundle\.json/, (text) => text.replace('"entry": "world.lua"', `"entry": ${entry}`))),
    );
    const reader = await testHost();
    const { run } = (await reader.replay(path)).runs[0]!;
    expect(await (await reader.fork(run, { at: 0 })).measures()).toEqual({ n: 0 });
    const sources = await reader.sources(run);
    expect([sources.entry, ...sources.files].filter((each) => existsSync(each))).toEqual([]);
  });

  test("is refused by the size that it declares, before it is unpacked", async () => {
    const bytes = Buffer.from(zipSync({ "bundle.json": randomBytes(2 ** 20) }));
    bytes.writeUInt32LE(2 ** 29, bytes.indexOf("PK\x01\x02", 0, "latin1") + 24);
    await expect((await testHost()).replay(saved(bytes))).rejects.toThrow("would unpack to more than 500 MB");
  });

  test("by any cut or changed byte gives a plain error, or the same run", async () => {
    const host = await testHost();
    const id = await ran(host, worldWith(`it:measure("tick", function(w) return w.tick end)`));
    const [bytes, { digest }] = [await host.bundle(id), await host.storedRun(id)];
    const place = fc.nat(bytes.length - 1);
    await fc.assert(
      fc.asyncProperty(place, fc.option(fc.nat(255), { freq: 5 }), async (at, byte) => {
        const spoilt = byte === null ? bytes.slice(0, at) : bytes.with(at, byte);
        return host.replay(saved(spoilt)).then(
          ({ runs }) => runs[0]!.digest === digest,
          (error: unknown) => error instanceof MoonvaleError,
        );
      }),
      { seed: 1, numRuns: 40 },
    );
  });
});
