import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { type Db, type HostOptions, ollama, openai, type Run, sqlite, stepMachine } from "../src/index.js";
import { fakeTimer } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { moonvale, scratch, testHost } from "./support/scratch.js";
import { worldOf } from "./support/worlds.js";

const STEPWISE = { wake_ticks: 1, lockstep_ticks: 0 };
const MODELS = { hero: { name: "m" }, small: { name: "m" }, embedding: null };
// Two of the verbs have names that mean something else to an agent outside a world.
const MINE = worldOf(
  '{ type = "aspatial" }',
  `it:verb({ name = "dig", what = "dig for gold", args = { depth = { type = "integer", min = 1, max = 3 } },
     run = function(me) me.gold = me.gold + 1 end })
   for _, name in ipairs({ "answer", "think", "steal" }) do it:verb({ name = name, what = name, run = function() end }) end
   it:law({ { never = "steal" } })
   it:kind({ name = "miner", state = { gold = 0 } })
   it:setup(function(w) w:spawn("miner", { name = "Ada", mind = "agent" }) end)`,
);
const STEPS = `select chosen, "by", outcome, note from tablua_decision join tablua_outcome using (task, n) order by task, n`;

async function mine(options: HostOptions = {}, goal = "gold") {
  const [folder, db] = [scratch({ "world.lua": MINE }), options.db ?? sqlite(":memory:")];
  const host = await testHost({ db, thought: STEPWISE, minds: { agent: stepMachine({ goal }) }, ...options });
  return { host, db, folder };
}

async function goldAfter(ticks: number, founding: Promise<Run>): Promise<number> {
  const run = await founding;
  await run.advance(ticks);
  const { gold } = await run.body("Ada");
  await run.close();
  return gold as number;
}

test.each(["wasmoon", "fengari"])("on %s its steps pass the seam, and become rows", async (runtime) => {
  const { host, db, folder } = await mine({ runtime });
  const run = await host.found(folder, { lockstep: true });
  await run.advance(30);
  const [ledger, { gold }] = [await run.ledger(), await run.body("Ada")];
  await run.close();
  const steps = await db.exec(STEPS);
  const outcomeOf = { dig: "complete", answer: "no_effect", think: "no_effect", steal: "broken" };
  expect(new Set(steps.map(({ chosen }) => chosen))).toEqual(new Set(Object.keys(outcomeOf)));
  expect(steps.length).toBeGreaterThanOrEqual(ledger.length - 1);
  steps.forEach(({ chosen, outcome }, i) => {
    expect(ledger[i]).toMatchObject({ model: "agent", ok: chosen !== "steal" });
    expect(ledger[i]!.proposal).toContain(`"${String(chosen)}"`);
    expect(outcome).toBe(outcomeOf[chosen as keyof typeof outcomeOf]);
  });
  expect(gold).toBe(ledger.filter(({ proposal }) => proposal.includes("dig")).length);
});

test("what it learned in one host carries into a run in the next", async () => {
  const file = join(scratch(), "runs.db");
  const first = await mine({ db: sqlite(file) });
  await goldAfter(80, first.host.found(first.folder, { lockstep: true }));
  await first.host.close();

  const [taught, fresh] = [await mine({ db: sqlite(file) }), await mine()];
  const gold = ({ host, folder }: typeof fresh) => goldAfter(12, host.found(folder, { lockstep: true, seed: 2 }));
  expect(await gold(taught)).toBeGreaterThanOrEqual(9);
  expect(await gold(fresh)).toBeLessThanOrEqual(6);
});

test("a request that was in flight at a save is answered after the load", async () => {
  const { host, folder } = await mine({ thought: { wake_ticks: 1, lockstep_ticks: 5 } });
  const first = await host.found(folder, { lockstep: true });
  await first.advance(2);
  const run = await host.load(await first.save(), { world: folder, lockstep: true });
  await run.advance(4);
  expect(await run.ledger()).toMatchObject([{ model: "agent", asked: 0, tick: 5 }]);
});

test("from the command line it takes its turns in a world that asks, and its tape replays", async () => {
  const cwd = scratch();
  async function summary(...flags: string[]) {
    const { stdout, stderr } = await moonvale(["run", "werewolf", "--json", "--db", "runs.db", ...flags], { cwd });
    return JSON.parse(stdout || JSON.stringify(stderr)) as { digest: string; outcome?: string };
  }
  const { digest, outcome } = await summary("--cast", "Anse=agent", "--record", "agent.tape");
  expect(outcome).toBeDefined();
  expect(await summary("--from", "agent.tape")).toMatchObject({ digest, outcome });
  const db = sqlite(join(cwd, "runs.db"));
  expect(await db.exec(STEPS)).not.toEqual([]);
  await db.close?.();
});

test("a goal that the body lacks is refused before the first tick, whether it was spawned or cast", async () => {
  const { host, folder } = await mine({}, "golf");
  await expect(host.found(folder)).rejects.toThrow(/no number "golf".*Did you mean "gold"/);
  expect(await moonvale(["run", "orchard", "--cast", "Ash=agent", "--goal", "baskit"])).toMatchObject({
    code: 2,
    stderr: 'error: Ash has no number "baskit" to be its goal. Did you mean "basket"?\n',
  });
});

/** An Ollama whose model likes to dig, 2 deep. */
function diggingModel(): Promise<string> {
  return served(async (url, { body }) => {
    if (url.endsWith("/api/tags")) return Response.json({ models: [{ name: "m:latest" }] });
    const [forced] = ((await new Response(body).json()) as { format: { enum?: string[] } }).format.enum ?? [];
    const content = JSON.stringify(forced ?? { verb: "dig", depth: 2 });
    const logprobs = [{ logprob: forced === "dig" ? -1 : -9 }];
    return Response.json({ done: true, message: { content }, logprobs, prompt_eval_count: 100, eval_count: 3 });
  });
}

test("a model picks its verbs and arguments, and the tape replays with no server, mind or rows", async () => {
  const { host, db, folder } = await mine({ servers: [await diggingModel()], models: MODELS });
  const tape = join(folder, "mine.tape");
  const live = await host.found(folder, { live: true, lockstep: true, record: tape });
  await live.advance(6);
  const [digest, ledger] = [await live.digest(), await live.ledger()];
  await live.close();
  expect(JSON.parse(ledger[0]!.proposal)).toEqual([{ verb: "dig", depth: 2 }]);
  const [row] = await db.exec("select jev_p from tablua_candidate where move = 'dig' and n = 1");
  expect(row!["jev_p"]).toBeCloseTo(1 / (1 + 3 * Math.exp(-8)), 6);

  const replay = await (await testHost()).found(folder, { from: tape });
  await replay.advance(6);
  expect([await replay.digest(), await replay.ledger()]).toEqual([digest, ledger]);
});

test("its options are weighed with thinking off, whatever the role's level", async () => {
  const levels = new Set<unknown>();
  const upstream = await diggingModel();
  const url = await served(async (path, { method, body }) => {
    const { logprobs, think } = body ? JSON.parse(body as string) : { logprobs: false, think: false };
    if (logprobs) levels.add(think);
    return fetch(upstream + new URL(path).pathname, { method, ...(body && { body }) });
  });
  const { host, folder } = await mine({ servers: [url], models: { ...MODELS, hero: { name: "m", thinking: "high" } } });
  await (await host.found(folder, { live: true, lockstep: true })).advance(2);
  expect([...levels]).toEqual([false]);
});

test("its model's failure fails a run in lockstep, and an answer with no counts is estimated", async () => {
  let status = 429;
  const url = await served(async (path, { body }) => {
    if (path.endsWith("/api/tags")) return Response.json({ models: [{ name: "m:latest" }] });
    const [forced] = ((await new Response(body).json()) as { format: { enum?: string[] } }).format.enum ?? [];
    return Response.json(
      { done: true, message: { content: JSON.stringify(forced ?? {}) }, logprobs: [{ logprob: -1 }] },
      { status },
    );
  });
  const { host, folder } = await mine({ servers: [url], models: MODELS, timer: fakeTimer() });
  const failed = await host.found(folder, { live: true, lockstep: true });
  await expect(failed.advance(2)).rejects.toThrow(/waiting for Ada.*calls failed.*status 429/);
  await failed.close();
  status = 200;
  const resumed = await host.resume(failed.id);
  await resumed.advance(2);
  const { minds } = await resumed.summary();
  expect(minds).toMatchObject({ landings: 2, estimated: 2 });
  expect(minds!.tokensIn).toBeGreaterThan(100);
});

test("its model's calls are in the summary and the ledger, and the budget stops them, in a replay too", async () => {
  const thought = { ...STEPWISE, max_calls: 12 };
  const { host, folder } = await mine({ servers: [await diggingModel()], models: MODELS, thought });
  const tape = join(folder, "mine.tape");
  async function after20(founding: Promise<Run>) {
    const run = await founding;
    await run.advance(20);
    const [{ minds, digest }, ledger] = [await run.summary(), await run.ledger()];
    await run.close();
    return { ...minds, server: undefined, digest, ledger };
  }
  const live = await after20(host.found(folder, { live: true, lockstep: true, record: tape }));
  // A decision is a call for each of the four verbs, and one for the arguments.
  expect(live).toMatchObject({ requests: 3, calls: 15, tokensIn: 1500, tokensOut: 45 });
  expect(live.ledger[0]).toMatchObject({ tokensIn: 500, tokensOut: 15 });
  expect(await after20((await testHost()).found(folder, { from: tape }))).toEqual(live);
});

type Forced = { enum?: string[] };
const liking = (forced: string | undefined): number => (forced === "dig" ? -1 : -9);

/** The digging model, as a fetch function that speaks both protocols. `fails` is told how many chats there have been. */
function diggingFetch({
  weigh = liking as (forced?: string) => number | undefined,
  fails = (() => false) as (chats: number) => boolean,
} = {}) {
  const keys: (string | null)[] = [];
  const fetch: typeof globalThis.fetch = async (url, init) => {
    if (!init?.body) return Response.json({ models: [{ name: "m" }], data: [{ id: "m" }] });
    keys.push(new Headers(init.headers).get("authorization"));
    if (fails(keys.length)) return Response.json({}, { status: 503 });
    const asked = JSON.parse(init.body as string) as {
      logprobs?: boolean;
      format?: Forced;
      response_format?: { json_schema: { schema: Forced } };
    };
    const [forced] = (asked.format ?? asked.response_format?.json_schema.schema)?.enum ?? [];
    const isChoice = /Reply with one option|one option>/.test(init.body as string);
    const content = JSON.stringify(forced ?? (isChoice ? { choice: "dig" } : { verb: "dig", depth: 2 }));
    const logprob = asked.logprobs ? weigh(forced) : undefined;
    const logprobs = logprob === undefined ? null : [{ logprob: logprob / 2 }, { logprob: logprob / 2 }];
    if ((url as string).endsWith("/api/chat")) return Response.json({ done: true, message: { content }, logprobs });
    const choice = { delta: { content }, logprobs: { content: logprobs }, finish_reason: "stop" };
    return new Response(`data: ${JSON.stringify({ choices: [choice] })}\n\n`);
  };
  return { fetch, keys };
}

/** No server is at this address: its calls go to the fetch function beside it. */
const NOWHERE = "http://127.0.0.1:1";

test.each([ollama, openai])("a server given as an object gets its calls, with its key: %o", async (serverOf) => {
  const { fetch, keys } = diggingFetch();
  const elsewhere = diggingFetch();
  vi.stubEnv("OLLAMA_HOST", await served(elsewhere.fetch));
  onTestFinished(() => void vi.unstubAllEnvs());
  const { host, db, folder } = await mine({ servers: [serverOf(NOWHERE, { key: "k-123", fetch })], models: MODELS });
  const run = await host.found(folder, { live: true, lockstep: true });
  await run.advance(2);
  const { minds } = await run.summary();
  await run.close();
  expect(elsewhere.keys).toEqual([]);
  expect(new Set(keys)).toEqual(new Set(["Bearer k-123"]));
  expect(minds).toMatchObject({ calls: keys.length, server: { chatCalls: keys.length } });
  const [row] = await db.exec("select jev_p from tablua_candidate where move = 'dig' and n = 1");
  expect(row!["jev_p"]).toBeCloseTo(1 / (1 + 3 * Math.exp(-8)), 6);
});

test("a call that fails while the world waits is made again, and changes no choice", async () => {
  async function played(fails: (chats: number) => boolean) {
    const servers = [ollama(NOWHERE, diggingFetch({ fails }))];
    const minds = { agent: stepMachine({ goal: "gold", explore: 0.5 }) };
    const { host, db, folder } = await mine({ servers, minds, models: MODELS, timer: fakeTimer() });
    const run = await host.found(folder, { live: true, lockstep: true });
    await run.advance(8);
    const summary = await run.summary();
    await run.close();
    return { digest: summary.digest, steps: await db.exec(STEPS), retries: summary.minds!.server!.retries };
  }
  const troubled = await played((chats) => chats === 5 || chats === 13);
  expect(troubled).toEqual({ ...(await played(() => false)), retries: 2 });
});

test.each([
  ["none", () => undefined, (3 + 1 / 4) / 4],
  ["those that the schema left", (forced?: string) => (forced ? 0 : Math.log(0.7)), 0.7],
])("a server whose log probabilities are %s is asked another way", async (_, weigh, chance) => {
  const { fetch, keys } = diggingFetch({ weigh });
  const { host, db, folder } = await mine({ servers: [openai(NOWHERE, { fetch })], models: MODELS });
  const run = await host.found(folder, { live: true, lockstep: true });
  await run.advance(1);
  const first = keys.length;
  await run.advance(1);
  expect(keys.length - first).toBeLessThan(first);
  const [row] = await db.exec("select jev_p from tablua_candidate where move = 'dig' and n = 1");
  expect(row!["jev_p"]).toBeCloseTo(chance, 4);
});

const CREW = MINE.replace(
  'w:spawn("miner", { name = "Ada", mind = "agent" })',
  'for _, name in ipairs({ "Ada", "Bo", "Cy" }) do w:spawn("miner", { name = name, mind = "agent" }) end',
)
  .replace("me.gold = me.gold + 1", 'me.gold = me.gold + 1 if me.name == "Cy" and me.gold == 5 then w:kill(me) end')
  .replace("run = function(me) me.gold", "run = function(me, w) me.gold");

/** Everything that the machine has written, with the run's id taken out. */
async function written(db: Db, run: Run) {
  const tables = ["state", "candidate", "decision", "outcome", "prediction", "saved_step"];
  const rows = await Promise.all(tables.map(async (name) => db.exec(`select * from tablua_${name} order by 1, 2, 3`)));
  const all = {
    rows,
    ledger: await run.ledger(),
    digest: await run.digest(),
    calls: (await run.summary()).minds!.calls,
  };
  return JSON.parse(JSON.stringify(all, (key, value) => (key === "at" ? undefined : value)).replaceAll(run.id, "run"));
}

test.each([
  ["by lot", 0, false],
  ["with answers in flight", 3, false],
  ["with a model", 1, true],
])("a run that is resumed in another host equals a straight one, %s", async (_, lockstep_ticks, live) => {
  const [world, total] = [scratch({ "world.lua": CREW }), live ? 30 : 130];
  async function played(stretches: number[]) {
    const file = join(scratch(), "runs.db");
    let [id, result]: [string | undefined, unknown] = [undefined, undefined];
    for (const ticks of stretches) {
      const [db, minds] = [sqlite(file), { agent: stepMachine({ goal: "gold", explore: 0.4 }) }];
      const model = live ? { servers: [ollama(NOWHERE, diggingFetch())], models: MODELS } : {};
      const host = await testHost({ db, minds, thought: { wake_ticks: 1, lockstep_ticks }, ...model });
      const run: Run = await (id ? host.resume(id) : host.found(world, { lockstep: true, live }));
      await run.advance(ticks);
      id = run.id;
      if (run.tick >= total) {
        // So that no decision is under way while its rows are read.
        await run.setPaused(true);
        await run.advance(5);
        result = await written(db, run);
      }
      await host.close();
    }
    return result as { rows: { note?: string }[][] };
  }
  const straight = await played([total]);
  expect(straight.rows[3]!.filter(({ note }) => note === "it died")).toHaveLength(1);
  expect(await played([7, 1, 14, total - 22])).toEqual(straight);
});

test("each ledger row names its decision", async () => {
  const { host, db, folder } = await mine();
  const run = await host.found(folder, { lockstep: true });
  await run.advance(105);
  const ledger = (await run.ledger()).slice(0, -1);
  expect(ledger.at(-1)!.decision).toEqual({ task: `${run.id}/1/2`, n: 4 });
  const chosen = "select chosen from tablua_decision where task = ? and n = ?";
  for (const { decision, proposal } of ledger)
    expect(await db.exec(chosen, [decision!.task, decision!.n])).toEqual([{ chosen: JSON.parse(proposal)[0].verb }]);
});

test("its model is told the situation in the world's own words", async () => {
  const prompts: string[] = [];
  const digging = diggingFetch();
  const fetch: typeof digging.fetch = (url, init) => (prompts.push(init?.body as string), digging.fetch(url, init));
  const slot = 'it:slot({ name = "situation", text = function(me) return "The lamp gutters." end }) it:law(';
  const { host } = await mine({ servers: [ollama(NOWHERE, { fetch })], models: MODELS });
  const run = await host.found(scratch({ "world.lua": MINE.replace("it:law(", slot) }), { live: true, lockstep: true });
  await run.advance(1);
  expect(prompts.at(-1)).toContain("The lamp gutters.");
});
