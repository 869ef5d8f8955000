import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import {
  type Batch,
  type Environment,
  type EnvironmentOptions,
  flatten,
  openEnvironment,
} from "../dist/learn/index.js";
import { CHILD_RUNTIMES, on } from "./support/runtimes.js";
import { ROOT, scratch, testHost } from "./support/scratch.js";
import { GRID, worldOf } from "./support/worlds.js";

async function open(options: EnvironmentOptions): Promise<Environment> {
  const env = await openEnvironment(options);
  onTestFinished(() => env.close());
  return env;
}

const written = (declarations: string, space = GRID): string => scratch({ "world.lua": worldOf(space, declarations) });
const rowOf = (env: Environment, rows: Float32Array, row: number): number[] => [
  ...rows.subarray(row * env.spec.layout.size, (row + 1) * env.spec.layout.size),
];
/** Unlike each other, and the same for a row however many rows there are. */
const actionsAt = ({ spec }: Environment, step: number): number[] =>
  Array.from(
    { length: spec.rows },
    (_, row) => (Math.imul(step * 31 + row * 7 + 1, 0x9e3779b1) >>> 20) % spec.actions.length,
  );

/** All that the first `rows` rows are told over some steps. */
async function told(env: Environment, steps: number, rows = env.spec.rows): Promise<string[]> {
  const said: string[] = [];
  for (let step = 0; step < steps; step++) {
    const { observations, masks, rewards, active, episodes } = await env.step(actionsAt(env, step));
    const ended = episodes.filter(({ lane }) => lane * env.spec.learners.length < rows);
    const arrays = [observations, masks, rewards, active].map((all) =>
      all.slice(0, (all.length / env.spec.rows) * rows),
    );
    said.push(arrays.join(" ") + JSON.stringify(ended));
  }
  return said;
}

function token(env: Environment, rows: Float32Array, type: string, name: string, row = 0): Record<string, number> {
  const { offset, width, names, columns } = env.spec.layout.groups.find((group) => group.type === type)!;
  const numbers = rowOf(env, rows, row).slice(offset + names.indexOf(name) * width);
  return Object.fromEntries(columns.map((column, i) => [column, numbers[i]!]));
}

// It keeps state in every place that a lane must set aside.
const BUSY_WORLD = `
  it:field({ name = "grass", initial = 1, update = function(value) return value + math.random() end })
  it:meter({ name = "fed", initial = 9, max = 20, passive = 1, lethal_min = true })
  it:kind({ name = "crow", count = 2, sight = 3, habit = function() return "hop" end })
  it:kind({ name = "cow", count = 2, sight = 3 })
  it:verb({ name = "hop", run = function(me, w) w:wander(me) w.state.hops = (w.state.hops or 0) + w:count(me, 2) end })
  it:verb({ name = "graze", ticks = 2, run = function(me, w) me.fed = me.fed + w.grass:at(me) w.grass:set(me, 0) end })
  it:verb({ name = "calve", check = function(me) if me.fed < 8 then return "too thin" end end,
    useful = function() return math.random() < 2 end, run = function(_, w) w:spawn("crow") end })
  it:reward({ kinds = "cow", extrinsic = function(me, w) return me.fed + (w.state.hops or 0) end })
  it:episode({ kinds = "cow", ticks = 14 })`;
const busyWorld = (): string => written(BUSY_WORLD, `${GRID}, vision = { bodies = 2 }`);

/** A bundled world that has no reward of its own. */
function rewarded(name: string): string {
  const source = readFileSync(join(ROOT, "worlds", name, "world.lua"), "utf8");
  return scratch({ "world.lua": source.replace(/^return (\w+)$/m, "$1:reward({ extrinsic = { base = 1 } }) $&") });
}

/** A lane's second episode, which must owe nothing to its first. */
async function secondEpisode(env: Environment, lane: number) {
  const { learners, actions: names } = env.spec;
  const rows = learners.map((_, i) => lane * learners.length + i);
  const [steps, seeds] = [[], []] as [Step[], number[]];
  for (let step = 0, batch = await env.reset(); seeds.length < 2 * rows.length; step++) {
    const seen = rows.map((row) => (batch.active[row] ? rowOf(env, batch.observations, row) : undefined));
    const masks = rows.flatMap((row) => [...batch.masks.subarray(row * names.length, (row + 1) * names.length)]);
    const actions = actionsAt(env, step);
    batch = await env.step(actions);
    const rewards = rows.map((row) => batch.rewards[row]!);
    if (seeds.length >= rows.length) steps.push({ seen, masks, actions: rows.map((row) => actions[row]!), rewards });
    seeds.push(...batch.episodes.filter((episode) => episode.lane === lane).map(({ seed }) => seed));
  }
  return { steps, seed: seeds.at(-1)! };
}
type Step = { seen: (number[] | undefined)[]; masks: number[]; actions: number[]; rewards: number[] };

test.each<[string, () => Partial<EnvironmentOptions>]>([
  ["survival", () => ({ level: "L2_partial_observability", params: { habit: "still" } })],
  ["survival", () => ({ level: "L3_temporal_mechanics", params: { habit: "still", agents: 2 } })],
  ["beacon", () => ({ level: "plain" })],
  ["bathhouse", () => ({ world: rewarded("bathhouse") })],
  ["apothecary", () => ({ world: rewarded("apothecary") })],
  ["a world of fields, habits and births", () => ({ world: busyWorld() })],
])("a lane of %s is step for step an ordinary run of its seed", async (name, more) => {
  const options = { world: name, ...more() };
  const env = await open({ ...options, lanes: 3, episodeTicks: 45 });
  const [{ learners }, { steps, seed }] = [env.spec, await secondEpisode(env, 1)];
  const params = { ...options.params, ...(options.level && { level: options.level }) };
  const run = await (await testHost()).found(options.world, { seed, params });
  expect(steps.length).toBeGreaterThan(5);
  for (const { actions, seen, masks, rewards } of steps) {
    const observed = await Promise.all(learners.map((who) => run.observe(who)));
    expect(observed.map((each) => (each.done ? undefined : [...flatten(each)]))).toEqual(seen);
    expect(observed.flatMap(({ mask }) => mask.map(Number))).toEqual(masks);
    expect(observed[0]!.layout).toEqual(env.spec.layout);
    for (const [i, who] of learners.entries())
      if (seen[i]) await run.propose(who, [run.world.actions[actions[i]!]!.step]);
    await run.advance(1);
    for (const [i, who] of learners.entries())
      if (seen[i]) expect(Math.fround((await run.observe(who)).reward?.total ?? 0)).toBe(rewards[i]);
  }
});

test("a lane's episodes depend on neither the lanes beside it, the threads nor the runtime", async () => {
  const world = busyWorld();
  const stories = [];
  for (const more of [
    { lanes: 2 },
    { lanes: 5, threads: 3 },
    { lanes: 2, runtime: "fengari" },
    { lanes: 2, seed: 2 },
  ]) {
    const env = await open({ world, ...more });
    await env.reset();
    stories.push(await told(env, 32, 4));
  }
  expect(stories[1]).toEqual(stories[0]);
  expect(stories[2]).toEqual(stories[0]);
  expect(stories[3]).not.toEqual(stories[0]);
});

on(...CHILD_RUNTIMES)("every native Lua gives the same lanes", async () => {
  const stories = new Set<string>();
  for (const runtime of ["wasmoon", ...CHILD_RUNTIMES]) {
    const env = await open({ world: "survival", level: "L3_temporal_mechanics", lanes: 2, episodeTicks: 8, runtime });
    await env.reset();
    await env.load(await env.save());
    stories.add((await told(env, 10)).join());
  }
  expect(stories.size).toBe(1);
});

test.each([busyWorld, () => "court"])("a save goes on exactly, on another number of threads (%#)", async (world) => {
  const options = { world: world(), lanes: 3 };
  const [env, other] = [await open(options), await open({ ...options, threads: 2, seed: 9 })];
  await env.reset();
  env.setDifficulty(1.5);
  await told(env, 21);
  const { observations, masks, active } = await env.step(actionsAt(env, 0));
  expect(await other.load(await env.save())).toMatchObject({ observations, masks, active });
  expect(await told(other, 30)).toEqual(await told(env, 30));
});

test("a save that is damaged, or of another environment, is refused and nothing is lost", async () => {
  const [env, other] = [await open({ world: "beacon" }), await open({ world: "beacon", level: "torus" })];
  await Promise.all([env.reset(), other.reset()]);
  const saved = await env.save();
  await expect(other.load(saved)).rejects.toThrow("with another level");
  await expect(env.load(saved.subarray(0, -1))).rejects.toThrow("damaged");
  await expect(env.step([0])).resolves.toBeDefined();
});

test("on survival, standing still lasts 99 steps whatever the habit, and 50 at twice the difficulty", async () => {
  const env = await open({ world: "survival", lanes: 2 });
  async function lives(): Promise<unknown[]> {
    for (;;) {
      const { episodes } = await env.step([-1, env.spec.idle!]);
      if (episodes.length > 0) return episodes.map(({ life, ending }) => [life, ending]);
    }
  }
  await env.reset();
  expect(await lives()).toEqual([
    [99, "died"],
    [99, "died"],
  ]);
  env.setDifficulty(2);
  expect(await lives()).toEqual([
    [50, "died"],
    [50, "died"],
  ]);
});

const PAIR = `
  it:meter({ name = "life", initial = 1, max = 1, lethal_min = true })
  it:kind({ name = "a", count = 2 })
  it:verb({ name = "wait" })
  it:verb({ name = "die", run = function(me) me.life = 0 end })
  it:verb({ name = "win", run = function(_, w) w:finish({ outcome = "won" }) end })
  it:verb({ name = "go", run = function(me, w) w:leave(me) end })
  it:reward({ extrinsic = { base = 1 }, intrinsic = { weight = 0.5 } })
  it:episode({ ticks = 2, bonus = 10 })`;

test("termination is kept apart from truncation, and a lane begins again once all its learners are done", async () => {
  const env = await open({ world: written(PAIR) });
  const flags = ({ rewards, terminated, truncated, active, episodes }: Batch): string =>
    [rewards, terminated, truncated, active, episodes.map(({ ending }) => ending)].join(" ");
  await env.reset();
  const first = await env.step([1, 0]);
  expect(flags(first)).toBe("0,1 1,0 0,0 0,1 died");
  expect(token(env, first.finals, "meter", "life")).toEqual({ present: 1, value: 0 });
  expect(rowOf(env, first.observations, 0).every((number) => number === 0)).toBe(true);
  const second = await env.step([2, 0]);
  expect(flags(second)).toBe("0,11 0,0 0,1 1,1 retired");
  expect(second.episodes).toMatchObject([{ learner: 1, life: 2, reward: 12 }]);
  expect([...second.finalMasks.subarray(4), second.noveltyWeights[1]]).toEqual([1, 1, 1, 1, 0.5]);
  expect(flags(first)).toBe("0,1 1,0 0,0 0,1 died");
  expect(flags(await env.step([3, 2]))).toBe("1,1 1,1 0,0 1,1 left,won");
});

test("the law binds a learner, though a mask does not show it, and its habit never steps in", async () => {
  const env = await open({
    world: written(`it:kind({ name = "a", count = 1, state = { n = 0 }, habit = function() return "work" end })
      it:verb({ name = "work", run = function(me) me.n = me.n + 1 end })
      it:verb({ name = "steal", run = function(me) me.n = me.n + 100 end })
      it:law({ { never = "steal" } }) it:reward({ extrinsic = { terms = { { of = "n" } } } })`),
  });
  expect([...(await env.reset()).masks]).toEqual([1, 1]);
  expect(env.spec.idle).toBeUndefined();
  const paid = [];
  for (const action of [1, -1, 0]) paid.push((await env.step([action])).rewards[0]);
  expect(paid).toEqual([0, 0, 1]);
});

test("a learner that takes turns has a mask only while it is asked, and -1 takes the default", async () => {
  const env = await open({
    world: written(`it:kind({ name = "a", count = 1, turns = true, state = { n = 0 } })
      for i, name in ipairs({ "low", "high", "other" }) do it:verb({ name = name, run = function(me) me.n = i end }) end
      it:rule({ every = 2, run = function(w) w:ask(w:bodies(), { verbs = { "low", "high" }, text = "?", default = "low" }) end })
      it:reward({ extrinsic = { terms = { { of = "n" } } } })`),
  });
  await env.reset();
  const said = [];
  for (const action of [1, 1, 1, 0, -1]) {
    const { masks, rewards } = await env.step([action]);
    said.push(`${masks.join("")} ${rewards[0]}`);
  }
  expect(said).toEqual(["000 0", "110 0", "000 2", "110 2", "000 1"]);
});

test("the way to a place is the nearest copy's in sight, round a wrapped edge", async () => {
  const env = await open({
    world: written(
      `it:kind({ name = "a" }) it:reward({}) it:setup(function(w) w:spawn("a", { x = 0, y = 4 }) end)
       it:affordance({ name = "WELL", at = { { 3, 4 }, { 7, 5 } } }) it:affordance({ name = "FAR", at = { 4, 0 } })`,
      `{ type = "grid", width = 8, height = 8, boundary = "wrap", metric = "manhattan" }, vision = { radius = 3 }`,
    ),
  });
  const { observations } = await env.reset();
  expect(token(env, observations, "affordance", "WELL")).toEqual({
    present: 1,
    offset_x: -1 / 8,
    offset_y: 1 / 8,
    sign_x: -1,
    sign_y: 1,
    distance: 2 / 16,
    underfoot: 0,
    open: 1,
    progress: 0,
  });
  expect(new Set(Object.values(token(env, observations, "affordance", "FAR")))).toEqual(new Set([0]));
});

test("a mask covers more actions than one number holds", async () => {
  const env = await open({
    world: written(`it:kind({ name = "a", count = 1 }) it:reward({})
      it:verb({ name = "bid", args = { n = { type = "integer", min = 0, max = 59 } },
        check = function(_, _, step) if step.n % 7 ~= 0 then return "no" end end })`),
  });
  expect([...(await env.reset()).masks]).toEqual(Array.from({ length: 60 }, (_, n) => Number(n % 7 === 0)));
});

const VARIED = `it:meter({ name = "p", initial = 1, max = 1 }) it:meter({ name = "q", initial = 0, max = 1 })
  it:kind({ name = "a", count = 1 }) it:verb({ name = "wait" }) it:reward({})`;

test("a share of episodes starts as declared, and only when varied starts are asked for", async () => {
  const world = written(
    `${VARIED} it:starts({ share = 0.75, meters = { p = { 0.2, 0.6 } }, run = function(me) me.q = me.p end })`,
  );
  async function starts(options: Partial<EnvironmentOptions>): Promise<number[][]> {
    const env = await open({ world, lanes: 400, threads: 1, ...options });
    const { observations } = await env.reset();
    return Array.from({ length: 400 }, (_, row) =>
      ["p", "q"].map((name) => token(env, observations, "meter", name, row).value!),
    );
  }
  expect(new Set((await starts({})).map(String))).toEqual(new Set(["1,0"]));
  const varied = (await starts({ starts: "varied" })).filter(([p]) => p !== 1);
  expect(varied.length / 400).toBeCloseTo(0.75, 1);
  expect(varied.every(([p, q]) => p === q && p! >= 0.2 && p! <= 0.6)).toBe(true);
  expect(new Set(varied.map(String)).size).toBe(varied.length);
});

test.each<[string, Partial<EnvironmentOptions>, string | RegExp]>([
  [`it:kind({ name = "a", count = 1 }) it:verb({ name = "wait" })`, {}, /world\.lua:1: trial has no reward/],
  [`it:kind({ name = "a", count = 1 }) it:reward({})`, {}, "has no action"],
  [`it:kind({ name = "a" }) it:verb({ name = "wait" }) it:reward({})`, {}, "no body is there to learn"],
  [VARIED, { starts: "varied" }, "declares no varied starts"],
  [`${VARIED} it:starts({ meters = { p = { 0, 2 } } })`, {}, /world\.lua:3: starts: p must stay between/],
  [`${VARIED} it:starts({ meters = { p = 0.5 } })`, {}, "takes a lowest and a highest"],
  [VARIED, { learners: ["a 2"] }, 'Did you mean "a 1"'],
  [VARIED, { learners: ["a", "a 1"] }, "named twice"],
  [VARIED, { lanes: 0 }, "lanes"],
])("what cannot be opened says why (%#)", async (declarations, options, message) => {
  await expect(open({ world: written(declarations), ...options })).rejects.toThrow(message);
});

test("a wrong call is refused, and the environment goes on", async () => {
  const env = await open({ world: written(VARIED), lanes: 2 });
  await expect(env.step([0, 0])).rejects.toThrow("await reset() or load() first");
  await env.reset();
  await expect(env.step([0])).rejects.toThrow("give 2 actions");
  await expect(env.step([0, 1])).rejects.toThrow("row 1 has the action 1");
  const stepping = env.step([0, 0]);
  await expect(env.step([0, 0])).rejects.toThrow("one call at a time");
  expect([...(await stepping).active]).toEqual([1, 1]);
  await env.close();
  await expect(env.step([0, 0])).rejects.toThrow("has been closed");
});

test.each([
  [`error("ouch")`, /world\.lua:3: at tick 0, in the turn of a 1: ouch \(lane 1, in the episode of seed \d+\)/],
  [`me.p = "full"`, /meter "p" must be a number/],
  [`while true do end`, /time limit of 1 s/],
])("a lane that does %s ends the environment with the cause", async (deed, message) => {
  const world = written(`${VARIED} it:verb({ name = "slip", run = function(me) ${deed} end })`);
  const env = await open({ world, lanes: 2, limits: { timeMs: deed.startsWith("while") ? 1000 : 10_000 } });
  await env.reset();
  await expect(env.step([0, 1])).rejects.toThrow(message);
  await expect(env.reset()).rejects.toThrow(message);
});
