import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { fakeOllama } from "../../src/testing/index.js";
import { scratch, testHost } from "./scratch.js";

/** What a Lua prints as it comes, with no host. */
export async function plain(runtime: string, ...args: string[]): Promise<string> {
  const [command, ...first] = runtime === "luerl" ? ["escript", "test/support/plain-luerl.escript"] : [runtime];
  return (await promisify(execFile)(command!, [...first, ...args], { maxBuffer: 2 ** 26 })).stdout.trim();
}

interface PlainReplay {
  /** Straight, and by way of a snapshot. */
  digests: [string, string];
  verdicts: object[];
  streams: { body: number; rows: object[] }[];
}

export async function plainReplay(runtime: string, world: string, tape: string): Promise<PlainReplay> {
  return JSON.parse(await plain(runtime, "test/support/plain-replay.lua", world, tape));
}

interface PlainSave {
  /** The digests as it was loaded, and after the ticks. */
  loaded: string;
  digest: string;
  /** How many requests were made again. */
  requests: number;
  patch?: object;
  save: Uint8Array;
}

/** Goes on from a save, or from a founding, with `require(module)`, and saves again. */
export async function plainSave(
  runtime: string,
  module: "world" | "mind",
  world: string,
  save: Uint8Array | undefined,
  ticks: number,
): Promise<PlainSave> {
  const file = save ? [join(scratch({ save }), "save")] : [];
  const printed = JSON.parse(await plain(runtime, "test/support/plain-save.lua", module, world, `${ticks}`, ...file));
  return { ...printed, save: Buffer.from(printed.save, "hex") };
}

/** A new tape of the village of three, with talk, reflections, a failed call and a mind of the host's own. */
export async function freshTape(): Promise<string> {
  const tape = join(scratch(), "fresh.tape");
  const server = fakeOllama(({ path }) =>
    path === "/api/chat" && server.chats().length === 3 ? new Response("overloaded", { status: 503 }) : undefined,
  );
  const thought = { reflect_weight: 8, wake_ticks: 10 };
  const host = await testHost({ ...server.options, thought, minds: { idler: () => [{ verb: "rest" }] } });
  const run = await host.found("village", { seed: 4, params: { roll: "3" }, live: true, record: tape });
  await run.cast("Maren", { mind: "idler" });
  await run.propose(await run.addPlayer(), [{ verb: "say", to: "Sessa", text: "A wolf is at the spring." }]);
  const hasAll = async (): Promise<boolean> => {
    const accepted = (await run.ledger()).filter(({ ok }) => ok).map(({ kind }) => kind);
    return server.chats().length > 4 && ["line", "plan", "reflect"].every((job) => accepted.includes(job));
  };
  while (!(await hasAll())) await run.advance(10, { hz: 200 });
  await run.close();
  return tape;
}
