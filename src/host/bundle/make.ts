// Packs a stored run or sweep as a bundle, without this machine's paths, and replays each run before it goes in.
import { posix, win32 } from "node:path";
import { MoonvaleError } from "../../errors.js";
import { parsedJson } from "../../json.js";
import { TapeMismatch } from "../../models/call.js";
import { ROLES } from "../../models/settings.js";
import { type TapeRecord, vectorText } from "../../models/tape.js";
import { VERSION } from "../../package-root.js";
import { isDataFile } from "../../protocol/data-files.js";
import { asksMinds } from "../../run/options.js";
import { startLoop, type StartOptions } from "../../run/start.js";
import { runtimeNamed } from "../../runtime/runtimes.js";
import { sqlite } from "../../store/database/sqlite.js";
import { inputsAfter, setupsOf, tapeSince, vectorsOf } from "../../store/history.js";
import { discardRuns } from "../../store/removal.js";
import type { RunRecord } from "../../store/runs.js";
import { surveysOf } from "../../store/surveys.js";
import { findSweep } from "../../store/sweeps.js";
import { Launcher } from "../launcher.js";
import { type Setup, setupFrom, tapeHeader } from "../setup.js";
import { inputOf } from "../stored/rewind.js";
import { LocalPaths } from "../../local-paths.js";
import { statesOf } from "../sweep/job.js";
import type { Plan } from "../sweep/plan.js";
import { planOf, runsIn, summaryAt } from "../sweep/results.js";
import { type BundledRun, sha256, type Stage, zipped } from "./format.js";
import { proofOf, replayRun, Unconfirmed } from "./replay.js";

/** The files of a bundle, with each local path in them cut down to its last name. */
class Contents extends LocalPaths {
  readonly texts = new Map<string, string>();

  /** Takes note of the paths that a run has: its data files', and those of models that a server names by their file. */
  learn({ origin, files, minding }: Setup, inputs: Stage["inputs"]): void {
    for (const name of Object.keys(files)) this.taken.add(name);
    const data = Object.values(origin.params).filter((value) => typeof value === "string" && isDataFile(value));
    const models = ROLES.map((role) => minding.models?.[role]?.name);
    const cast = inputs.map(({ input }) => (input.type === "cast" ? input.driver.model : undefined));
    this.shorten([...data, ...Object.keys(files), ...models, ...cast, ...Object.keys(minding.models?.prices ?? {})]);
  }

  scrubbed<T>(value: T): T {
    return JSON.parse(this.json(value)) as T;
  }

  add(entry: string, text: string): string {
    this.texts.set(entry, text);
    return entry;
  }

  /** Runs that share a file share its entry. A run keeps its data as JSON, whatever form it was read from. */
  addFile(name: string, text: string): string {
    const plain = posix.basename(this.scrubbed(name)).replace(/[^\p{L}\p{N}._-]/gu, "_");
    return this.add(`files/${sha256(text).slice(0, 12)}/${plain}${/\.(lua|json)$/i.test(plain) ? "" : ".json"}`, text);
  }
}

/** A fault's message may have a server's address, and a replay goes only by its kind. */
function withoutAddresses(record: TapeRecord): TapeRecord {
  if (record.type !== "landing" || !record.failure) return record;
  return { ...record, failure: { ...record.failure, message: record.failure.kind } };
}

/** The header and records of the tape that answers for a run from tick `since` to before `until`. */
async function tapeFor(
  launcher: Launcher,
  { run, world }: RunRecord,
  setup: Setup,
  since: number,
  until: number,
  parts: string | undefined,
): Promise<object[]> {
  if (setup.minding.replays !== undefined)
    return setup.tape!.split(/\r\n?|\n/).flatMap((line) => (parsedJson(line) as object | undefined) ?? []);
  if (!asksMinds(setup.minding)) return [];
  const { db } = launcher.parts;
  const rows = (await tapeSince(db, run, since)).filter(({ tick, spare }) => tick < until && !spare);
  const embedder = setup.minding.models?.embedding?.name;
  const vectors = parts === undefined || embedder === undefined ? [] : await vectorsOf(db, run, embedder);
  return [
    { ...tapeHeader(setup, world), parts },
    ...[...vectors].map(([text, vector]) => ({ type: "vector", text, vector: vectorText(vector) })),
    ...rows.map(({ record }) => JSON.parse(record) as object),
    { type: "end", tick: until },
  ];
}

/** With `parts`, the fingerprint of the built-in prompts, a replay makes each prompt again and compares it. */
async function packed(
  launcher: Launcher,
  contents: Contents,
  record: RunRecord,
  ticks: number,
  parts: string | undefined,
): Promise<BundledRun> {
  const { db } = launcher.parts;
  const { run, world, runtime } = record;
  const proof = await proofOf(db, await summaryAt(launcher, record, ticks));
  const isCut = record.tick > proof.tick;
  const setups = (await setupsOf(db, run)).filter(({ tick }) => !isCut || tick < proof.tick);
  if (setups[0]!.tick > 0)
    throw new MoonvaleError(
      `run ${run} began from a save, so it cannot be replayed from its founding. Bundle a run that was founded`,
    );
  const made = (await inputsAfter(db, run, 0)).map((each) => ({ tick: each.tick, input: inputOf(run, each) }));

  const stages: Stage[] = [];
  for (const [i, stored] of setups.entries()) {
    const setup = setupFrom(run, stored);
    const next = setups[i + 1];
    const inputs = made
      .slice(stored.inputs, next?.inputs)
      .filter(({ tick, input }) => input.type !== "reload" && !(isCut && tick >= proof.tick));
    contents.learn(setup, inputs);
    const records = await tapeFor(launcher, record, setup, stored.tick, next?.tick ?? proof.tick, parts);
    const tape = records.map((each) => `${contents.json(withoutAddresses(each as TapeRecord))}\n`).join("");
    const files = Object.entries(setup.files).map(([name, { text }]) => [name, contents.addFile(name, text)]);
    stages.push({
      tick: stored.tick,
      origin: setup.origin,
      entry: win32.basename(setup.entry),
      files: Object.fromEntries(files) as Stage["files"],
      tape: tape ? contents.add(`tapes/${run}-${i + 1}.tape`, tape) : undefined,
      inputs,
    });
  }
  const asked = (await surveysOf(db, run)).filter(({ tick }) => tick <= proof.tick);
  contents.shorten(asked.flatMap(({ answers }) => answers.map(({ model }) => model)));
  const surveys = asked.length > 0 ? contents.add(`surveys/${run}.json`, contents.json(asked)) : undefined;
  return contents.scrubbed({ run, world, runtime, ...proof, stages, surveys });
}

async function fingerprintOf(launcher: Launcher, { run }: RunRecord): Promise<string> {
  const setup = setupFrom(run, (await setupsOf(launcher.parts.db, run))[0]!);
  let fingerprint!: string;
  const openSource: StartOptions["openSource"] = async ({ parts }) => void (fingerprint = await parts());
  await (await startLoop({ ...launcher.basicsOf(setup, "never"), id: "", scripted: [], openSource })).close(true);
  return fingerprint;
}

async function runsOf(launcher: Launcher, name: string): Promise<{ records: RunRecord[]; plan?: Plan }> {
  const db = await launcher.store();
  const sweep = await findSweep(db, name);
  if (!sweep) {
    const record = await launcher.find(name);
    if (record.status === "stopped" || record.status === "ended") return { records: [record] };
    throw new MoonvaleError(
      `run ${record.run} is ${record.status}, so it has no digest to confirm. Close it, or resume it to its end`,
    );
  }
  const plan = planOf(sweep);
  const ids = runsIn(plan);
  const done = new Map(
    (await statesOf(db, ids, plan)).flatMap(({ record, isDone }) => (isDone ? [[record.run, record]] : [])),
  );
  if (done.size === ids.length) return { records: ids.map((id) => done.get(id)!), plan };
  throw new MoonvaleError(
    `sweep ${sweep.id} has ${done.size} of its ${ids.length} runs, and a bundle of those would hide the rest. Give its command again, to finish it`,
  );
}

export async function makeBundle(launcher: Launcher, name: string): Promise<Uint8Array> {
  const { records, plan } = await runsOf(launcher, name);
  const [first] = records as [RunRecord];
  const contents = new Contents();
  const parts = await fingerprintOf(launcher, first);
  const db = sqlite(":memory:");
  const trial = new Launcher({}, launcher.folder, { ...launcher.parts, db, runtime: runtimeNamed(first.runtime) });
  const bundle = { name: "the bundle", path: "bundle.zip", read: (entry: string) => contents.texts.get(entry)! };

  async function confirmed(record: RunRecord, fingerprint: string | undefined): Promise<BundledRun> {
    const bundled = await packed(launcher, contents, record, plan?.ticks ?? record.tick, fingerprint);
    try {
      await discardRuns(db, [(await replayRun(trial, bundle, bundled)).run]);
      return bundled;
    } catch (error) {
      if (!(error instanceof Unconfirmed)) throw error;
      // Another release made its prompts. Its answers can still be replayed, and judged afresh.
      if (error.cause instanceof TapeMismatch && fingerprint !== undefined) return confirmed(record, undefined);
      throw new MoonvaleError(
        `no bundle was made, since it would not replay: ${error.message}. The world may keep the path of a file, or not repeat itself, which \`moonvale check\` finds`,
      );
    }
  }
  try {
    const runs: BundledRun[] = [];
    for (const record of records) runs.push(await confirmed(record, parts));
    return zipped({ moonvale: VERSION, sweep: plan && contents.scrubbed(plan), runs }, contents.texts);
  } finally {
    await db.close?.();
  }
}
