// Opens the files in this folder through a build's public API. What 0.2.0 gave for each reading is in figures.json.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import type * as Moonvale from "../../../src/index.js";
import type { Db, Row, Host, HostOptions, ModelServer, Run } from "../../../src/index.js";
import type { TapedCall } from "../../../src/models/tape.js";
import type * as Learn from "../../../src/learn/index.js";

/** `core` is the folder of its Lua. */
export type Build = typeof Moonvale & typeof Learn & { core: string };
/** `folder` has a copy of the files, which the reading may change. */
type Reading = (build: Build, folder: string) => Promise<unknown>;

export const FOLDER = fileURLToPath(new URL(".", import.meta.url));
export const FILES = [
  "runs.db.gz",
  "tablua.db.gz",
  "live.tape",
  "live.save",
  "hare.safetensors",
  "hare.resume.safetensors",
  "hare.lanes",
  "commons.snapshot",
];

/** In the order of starting: the ticks at which each is looked at and forked, and the tick that it goes on to. */
const RUNS = {
  habits: { looks: [0, 1, 109, 110, 150, 237], forkAt: 120, end: 400 },
  "fork of habits": { looks: [60, 129, 130, 200], forkAt: 160, end: 400 },
  killed: { looks: [0, 50, 100], forkAt: 70, end: 200 },
  live: { looks: [0, 21, 45, 100, 160], forkAt: 100, end: 160 },
  "fork of live": { looks: [30, 60], forkAt: 30, end: 160 },
  replay: { looks: [30, 60], forkAt: 30, end: 160 },
  loaded: { looks: [60, 85, 100], forkAt: 85, end: 200 },
  game: { looks: [0, 1, 2, 3], forkAt: 2, end: 3 },
  "fork of game": { looks: [0, 1], forkAt: 0, end: 3 },
};
type RunName = keyof typeof RUNS;

/** Those of 0.2.0. A later release may add more. */
const COLUMNS = {
  bodies: "id name",
  inputs: "id tick input",
  measures: "tick name value",
  memories: "id tick body name kind event text weight about said_by data evidence",
  proposals:
    "id tick asked body name kind model tokens_in tokens_out verdict failed step clause why span_ticks proposal prompt recalled policy",
};

/** For rows that are made anew, since each release has its own prompts. */
const UNPROMPTED = { ...COLUMNS, proposals: COLUMNS.proposals.replace(" prompt recalled", "") };

export function contentOf(name: string): Buffer {
  const bytes = readFileSync(join(FOLDER, name));
  return name.endsWith(".gz") ? gunzipSync(bytes) : bytes;
}

export function unpack(folder: string): string {
  cpSync(join(FOLDER, "worlds"), join(folder, "worlds"), { recursive: true });
  for (const name of FILES) writeFileSync(join(folder, name.replace(/\.gz$/, "")), contentOf(name));
  return folder;
}

/** The values under `keys`, which are parted by spaces. */
const pick = (from: object, keys: string): object =>
  Object.fromEntries(Object.entries(from).filter(([key]) => keys.split(" ").includes(key)));

const hashOf = ({ stableJson }: Build, value: unknown): string =>
  createHash("sha256").update(stableJson(value)).digest("hex").slice(0, 16);

/** A long list, as its length and a hash. */
const hashed = (build: Build, list: readonly unknown[]): string => `${list.length}, ${hashOf(build, list)}`;

/**
 * Gives what the model once answered, to whatever words a later release puts the same question in. It has no other
 * answers, so a live run gets only as far as the stored ones take it.
 */
function repeatingServer(stored: Map<string, TapedCall[]> = new Map()): ModelServer {
  const { models } = JSON.parse(contentOf("live.tape").toString().split("\n")[0]!);
  const refuse = (): Promise<never> => Promise.reject(new Error("a model was asked for what had not been stored"));
  return {
    label: "a repeating server",
    models: async () => [models.hero, models.embedding],
    async chat({ seed, messages }) {
      const name = /^You are (\w+)/.exec(messages.at(-1)!.content)![1];
      const isTurn = messages[0]!.content.includes("- bid(");
      const { answer, cut, tokensIn, tokensOut } = stored.get(`${seed} ${name} ${isTurn}`)?.shift() ?? (await refuse());
      return { text: answer, cut, tokensIn, tokensOut };
    },
    embed: refuse,
    howToStart: "",
    howToInstall: () => "",
  };
}

/** By the seed of sampling, which comes from the run's seed, the tick and the body. */
async function storedCalls(db: Db): Promise<Map<string, TapedCall[]>> {
  const rows = await db.exec(`select seed, run, record from tape join runs on runs.id = run
    where parent is null order by run, tape.id`);
  const calls = new Map<string, TapedCall[]>();
  const keys = new Map<number, string>();
  for (const { seed, run, record } of rows) {
    const { type, seq, tick, body, job, calls: made } = JSON.parse(record as string);
    if (type === "landing") calls.set(keys.get(seq)!, [...(calls.get(keys.get(seq)!) ?? []), ...made]);
    if (type !== "ask") continue;
    const [{ id }] = (await db.exec("select id from bodies where run = ? and name = ?", [run, body])) as [Row];
    keys.set(seq, `${Number(seed) * 1000003 + tick * 1009 + Number(id)} ${body} ${job === "turn"}`);
  }
  return calls;
}

async function withHost<T>(build: Build, options: HostOptions, use: (host: Host) => Promise<T>): Promise<T> {
  const host = await build.createHost({ servers: [repeatingServer()], ...options });
  try {
    return await use(host);
  } finally {
    await host.close();
  }
}

function ofDatabase(read: (build: Build, host: Host, ids: Record<RunName, string>) => Promise<unknown>): Reading {
  return async (build, folder) => {
    const db = build.sqlite(join(folder, "runs.db"));
    return withHost(build, { db, servers: [repeatingServer(await storedCalls(db))] }, async (host) => {
      const runs = (await host.runs()).toReversed();
      const ids = Object.fromEntries(Object.keys(RUNS).map((name, i) => [name, runs[i]!.run]));
      return read(build, host, ids as Record<RunName, string>);
    });
  };
}

async function tablesOf(build: Build, host: Host, run: string, columns = COLUMNS): Promise<Record<string, string>> {
  const tables: Record<string, string> = {};
  for (const table of Object.keys(COLUMNS) as (keyof typeof COLUMNS)[]) {
    const lines = (await text(host.export(run, { table, format: "jsonl" }))).split("\n").slice(0, -1);
    const rows = lines.map((line) => pick(JSON.parse(line), columns[table]));
    tables[table] = hashed(build, rows);
  }
  return tables;
}

/** Runs on to a tick, and closes the run. */
async function goneOn(build: Build, host: Host, run: Run, tick: number): Promise<object> {
  await run.advance(tick - run.tick);
  const summary = await run.summary();
  const figures = {
    ...pick(summary, "tick digest outcome alive rows measures verdicts defaults"),
    steps: pick(summary.steps, "bodyTicks plannedTicks refusedWhenDue refusedHabits"),
    minds: pick(summary.minds ?? {}, "requests faults served"),
    state: await run.state(),
    living: hashed(build, await run.bodies()),
  };
  await run.close();
  return { ...figures, tables: await tablesOf(build, host, run.id, UNPROMPTED) };
}

async function reviewed(build: Build, host: Host, run: string, ticks: number[]): Promise<object[]> {
  const review = await host.review(run);
  const looks = [];
  for (const tick of ticks.toReversed()) {
    const look = await review.at(tick, async (onlooker) => ({
      tick: onlooker.tick,
      state: await onlooker.state(),
      scene: hashOf(build, (await onlooker.scene()).bodies),
      questions: onlooker.questions.length,
    }));
    looks.unshift(look);
  }
  return looks;
}

function readingsOf(name: RunName): Record<string, Reading> {
  const { looks, forkAt, end } = RUNS[name];
  // Who is asked next is each release's own choice, so only what was in flight is held to the stored answers.
  const isLive = name === "live" || name === "fork of live";
  async function unasked(run: Run): Promise<Run> {
    if (isLive) await run.setPaused(true);
    return run;
  }
  return {
    [`${name}: is listed and exported`]: ofDatabase(async (build, host, ids) => ({
      ...pick(
        await host.storedRun(ids[name]),
        "run world seed params runtime startedAt parent forkedAt status tick digest outcome alive rows measures verdicts",
      ),
      tables: await tablesOf(build, host, ids[name]),
    })),
    [`${name}: is reviewed`]: ofDatabase((build, host, ids) => reviewed(build, host, ids[name], looks)),
    [`${name}: is resumed`]: ofDatabase(async (build, host, ids) =>
      goneOn(build, host, await unasked(await host.resume(ids[name])), end),
    ),
    [`${name}: is forked, and the fork ${isLive ? "lands what was in flight" : "repeats it"}`]: ofDatabase(
      async (build, host, ids) => {
        const fork = await unasked(await host.fork(ids[name], { at: forkAt }));
        const figures = await goneOn(build, host, fork, end);
        const asksAgain = isLive || name.endsWith("game");
        const diff = pick(await host.diff(ids[name], fork.id), asksAgain ? "from to state" : "same from to");
        return { ...figures, diff };
      },
    ),
  };
}

const STORED_RUNS: Record<string, Reading> = {
  ...Object.assign({}, ...(Object.keys(RUNS) as RunName[]).map(readingsOf)),
  "stored runs are compared": ofDatabase(async (_, host, ids) => {
    const diffs = [
      await host.diff(ids.habits, ids["fork of habits"]),
      await host.diff(ids.live, ids.replay),
      await host.diff(ids.live, ids.habits),
    ];
    return diffs.map((diff) => pick(diff, "same from to tick stateTick"));
  }),
  "a training is listed with its curves": ofDatabase(async (build, host) => {
    const [training] = await host.trainings();
    const curves = await host.curves(training!.id);
    return {
      ...pick(training!, "id world algorithm seed status steps"),
      curves: hashed(build, Object.entries(curves)),
    };
  }),
};

const OTHER_FILES: Record<string, Reading> = {
  "the tape replays": (build, folder) =>
    withHost(build, {}, async (host) => {
      const options = { from: join(folder, "live.tape"), replayInputs: true };
      return goneOn(build, host, await host.found(join(folder, "worlds/commons.lua"), options), 160);
    }),

  "the save goes on by habit": (build, folder) =>
    withHost(build, {}, async (host) => {
      const run = await host.load(contentOf("live.save"), { world: join(folder, "worlds/commons.lua") });
      return { loaded: await run.digest(), ...(await goneOn(build, host, run, 200)) };
    }),

  "the save goes on with its minds, from the tape": (build, folder) =>
    withHost(build, {}, async (host) => {
      const options = { world: join(folder, "worlds/commons.lua"), from: join(folder, "live.tape") };
      return goneOn(build, host, await host.load(contentOf("live.save"), options), 160);
    }),

  "the checkpoint is scored": async (build, folder) => {
    const files = { world: join(folder, "worlds/hare.lua"), checkpoint: join(folder, "hare.safetensors") };
    return pick(await build.evaluate({ ...files, episodes: 8 }), "digest steps life reward survived");
  },

  "the checkpoint drives a body": (build, folder) =>
    withHost(build, { minds: { trained: build.policy(join(folder, "hare.safetensors")) } }, async (host) => {
      const run = await host.found(join(folder, "worlds/hare.lua"));
      await run.cast(1, { mind: "trained" });
      await run.advance(10);
      return { digest: await run.digest(), steps: (await run.ledger()).map(({ proposal }) => proposal) };
    }),

  // The weights that a training comes to hold for one version of Node alone, so they are left out.
  "the checkpoint's training is resumed": async (build, folder) => {
    const files = { world: join(folder, "worlds/hare.lua"), checkpoint: join(folder, "hare.safetensors") };
    return pick(await build.train({ ...files, resume: true, steps: 1088 }), "training steps episodes finished");
  },

  "the lanes go on": async (build, folder) => {
    const env = await build.openEnvironment({ world: join(folder, "worlds/hare.lua"), lanes: 3, seed: 5 });
    try {
      await env.load(contentOf("hare.lanes"));
      const numbers = [];
      const episodes = [];
      for (let step = 0; step < 30; step++) {
        const batch = await env.step(Int32Array.of(3, step % 4, 0));
        numbers.push(...batch.observations, ...batch.masks, ...batch.rewards);
        episodes.push(...batch.episodes);
      }
      return { numbers: hashed(build, numbers), episodes };
    } finally {
      await env.close();
    }
  },

  "the tablua file is read, and takes another step": (build, folder) =>
    withHost(build, { db: build.sqlite(join(folder, "tablua.db")) }, (host) =>
      host.eval(`
        local t = require("tablua").open(require("host").db)
        t:state({ task = "next", n = 1, stage = "building", passed = 0, total = 1 })
        t:decision({ task = "next", n = 1, chosen = "write_code", by = "jev" })
        t:outcome({ task = "next", n = 1, verb = "write_code", outcome = "complete", passed = 1 })
        local figures = { scored = t:scored("progress"), fitted = t:fitted("progress", "first"), counts = {} }
        for _, head in ipairs({ "progress", "ship", "contrib", "effect:wrote", "control" }) do
          local train, labels = t:training(head)
          figures[head] = { rows = train.rows, labels = labels }
        end
        for _, name in ipairs({ "state", "candidate", "decision", "action", "outcome", "run", "gate" }) do
          figures.counts[name] = t:count(name)
        end
        return figures`),
    ),
};

export const ON_LUAJIT: Record<string, Reading> = {
  "the snapshot goes on in plain Lua": async ({ core }, folder) => {
    const program = `
      package.path = ${JSON.stringify(`${core}/?.lua;${core}/?/init.lua`)}
      local run = require("world").found("worlds/commons.lua", { snapshot = io.read("*a") })
      local loaded = run:digest()
      run:advance(145)
      print(require("json").encode({
        loaded = loaded, digest = run:digest(), measures = run:measures(), cheeses = run:body("Ida").cheeses,
      }))`;
    const input = contentOf("commons.snapshot");
    return JSON.parse(execFileSync("luajit", ["-e", program], { cwd: folder, input, encoding: "utf8" }));
  },
};

export const READINGS = { ...STORED_RUNS, ...OTHER_FILES, ...ON_LUAJIT };
