import { z } from "zod";
import { messageOf, UsageError } from "../errors.js";
import type { LuaValue } from "../protocol/codec.js";
import { changedLimits } from "../runtime/limits.js";
import { runtimeNamed } from "../runtime/runtimes.js";
import type { LedgerRow } from "../minds/ledger.js";
import type { Questions } from "../minds/questions.js";
import { parseArgument } from "../parse.js";
import { systemClock, systemTimer } from "../clock.js";
import { sqlite } from "../store/database/sqlite.js";
import type { Run } from "../run/run.js";
import { decodeSave } from "../run/save.js";
import { samplesOf, type Weighing, weighingOf } from "../store/queries.js";
import { findRun, type RunQuery } from "../store/runs.js";
import { SCHEMA_VERSION } from "../store/schema.js";
import { type TrackQuery, type TrackRow, tracksOf } from "../store/tracks.js";
import { type Curve, curvesOf, newestTrainings, type TrainingRecord } from "../store/trainings.js";
import { Launcher } from "./launcher.js";
import { firstOllamaUrl } from "./network.js";
import { type HostOptions, HostShape, RunOptions } from "./options.js";
import type { ScriptHost } from "../scripts/script.js";
import { ollamaKeyFor } from "../scripts/ollama.js";
import { ScriptJob, type ScriptOptions } from "../scripts/job.js";
import type { Finding } from "../models/routes.js";
import { diagnoseModels } from "./tools/doctor.js";
import { diffRuns, type RunDiff } from "./stored/diff.js";
import { type Exportable, exportable, type ExportOptions, exportRun } from "./stored/export.js";
import { fork, type ForkOptions } from "./stored/fork.js";
import { describeRun, listRuns, removeNamed, sourcesOf, type StoredRun } from "./stored/listing.js";
import { resume, type ResumeOptions } from "./stored/resume.js";
import { review, type Review } from "./stored/review.js";
import { type StoredSurveyOptions, type Surveyed, surveyRun } from "./stored/survey.js";
import { Agent } from "../scripts/agent.js";
import type { AgentOptions, Features } from "../scripts/agent-types.js";
import type { Replayed, ReplayOptions } from "./bundle/replay.js";
import type { PlotOptions } from "./plot.js";
import type { Forecast, ForecastOptions } from "./sweep/forecast.js";
import { describeSweep, listSweeps, type StoredSweep, type SweepQuery } from "./sweep/results.js";
import { sweep, type SweepOptions, type SweepResult } from "./sweep/sweep.js";
import { work, type WorkOptions } from "./sweep/queue.js";

const TrackOptions = z
  .strictObject({ body: z.int(), field: z.string(), ticks: z.array(z.int()).max(10_000) })
  .partial();

export type LoadOptions = Omit<RunOptions, "seed"> & { world: string };

/** Runs worlds and scripts. Make one with `createHost`. */
export class Host {
  /** @internal */
  readonly parts: ScriptHost;
  readonly #launcher: Launcher;

  /** `folder` is where relative paths start. */
  constructor(
    options: HostOptions,
    private readonly folder = process.cwd(),
  ) {
    parseArgument(HostShape, options, "createHost");
    const ollamaUrl = firstOllamaUrl(options.servers);
    this.parts = {
      runtime: runtimeNamed(options.runtime ?? "wasmoon"),
      limits: changedLimits(options.limits),
      db: options.db ?? sqlite(":memory:"),
      clock: options.clock ?? systemClock,
      timer: options.timer ?? systemTimer,
      fetch: options.fetch,
      ollamaUrl,
      ollamaKey: ollamaKeyFor(ollamaUrl, options.servers),
      print: options.print ?? ((line) => console.log(line)),
    };
    this.#launcher = new Launcher(options, folder, this.parts);
  }

  /**
   * Founds a world: a `.lua` file, a folder with `world.lua`, or the name of a bundled one.
   * @example const run = await host.found("orchard", { seed: 1, params: { pickers: 3 } });
   */
  async found(world: string, options: RunOptions = {}): Promise<Run> {
    return this.#launcher.found(
      parseArgument(z.string(), world, "the world"),
      parseArgument(RunOptions, options, "found"),
    );
  }

  /**
   * Goes on from `run.save()`, in the same world or an edited one.
   * @example const run = await host.load(await readFile("slot-1.save"), { world: "village" });
   */
  async load(bytes: Uint8Array, options: LoadOptions): Promise<Run> {
    const { world, ...rest } = parseArgument(
      RunOptions.omit({ seed: true }).extend({ world: z.string() }),
      options,
      "load",
    );
    if (!(bytes instanceof Uint8Array)) throw new UsageError("load takes the bytes that run.save() gave");
    return this.#launcher.found(world, rest, decodeSave(bytes));
  }

  /**
   * The runs in the database, newest first. Here and below, a run is named by its id, the start of its id, or "last".
   * @example const failures = await host.runs({ search: "village failed", limit: 20 });
   */
  async runs(query: RunQuery = {}): Promise<StoredRun[]> {
    return listRuns(await this.#launcher.store(), query);
  }

  async storedRun(run: string): Promise<StoredRun> {
    return describeRun(await this.#launcher.store(), run);
  }

  /** Removes runs with all their rows, and gives their ids. Their forks stay whole. */
  async removeRuns(...runs: string[]): Promise<string[]> {
    return removeNamed(await this.#launcher.store(), runs);
  }

  /**
   * Goes on with a stored run from where it stopped, with the files and settings that it had.
   * @example await (await host.resume("last")).advance(1000);
   */
  resume(run: string, options: ResumeOptions = {}): Promise<Run> {
    return resume(this.#launcher, run, options, "named");
  }

  /**
   * Starts a new run from a tick of a stored one.
   * @example const lawless = await host.fork("last", { at: 500, law: [] });
   */
  fork(run: string, options: ForkOptions = {}): Promise<Run> {
    return fork(this.#launcher, run, options);
  }

  /** Opens a stored run for looking at, at any tick. Close it when done. */
  review(run: string): Promise<Review> {
    return review(this.#launcher, run);
  }

  /** A stored run's measures by name, at the sampled ticks that are multiples of `everyTicks`, and at the last. */
  async samples(run: string, everyTicks = 1): Promise<Record<string, Curve>> {
    const db = await this.#launcher.store();
    return samplesOf(db, (await findRun(db, run)).run, parseArgument(z.int().min(1), everyTicks, "everyTicks"));
  }

  /**
   * The fields that a stored run's kinds `track`, by tick, body and field. For a great many rows, use `export`.
   * @example const opinions = await host.tracks("last", { body: 3, field: "opinion" });
   */
  async tracks(run: string, query: TrackQuery = {}): Promise<TrackRow[]> {
    const db = await this.#launcher.store();
    return tracksOf(db, (await findRun(db, run)).run, parseArgument(TrackOptions, query, "tracks"));
  }

  /** The paths of a stored run's world: its first file, and all that it read. */
  async sources(run: string): Promise<{ entry: string; files: string[] }> {
    return sourcesOf(await this.#launcher.store(), run);
  }

  /** What a step machine weighed for a row of a run's ledger, once it has learned how the step went. */
  async weighing(run: string, row: LedgerRow): Promise<Weighing | undefined> {
    const db = await this.#launcher.store();
    await findRun(db, run);
    return weighingOf(db, row);
  }

  /** Finds the first tick at which two stored runs part. Rejects if they have no tick in common. */
  diff(a: string, b: string): Promise<RunDiff> {
    return diffRuns(this.#launcher, a, b);
  }

  /**
   * One table of a stored run or sweep, as pieces of CSV or JSON Lines, or else its transcript.
   * @example await writeFile("measures.csv", host.export("last", { table: "measures" }));
   */
  export(run: string, options: ExportOptions = {}): AsyncIterable<string> {
    return exportRun(this.#launcher, run, options);
  }

  /** The id of a stored run or sweep, and the tables that it can export. The latest sweep is "last-sweep". */
  exportable(runOrSweep: string): Promise<Exportable> {
    return exportable(this.#launcher, runOrSweep);
  }

  /**
   * Questions the bodies of a stored run, as they were at any tick. The run stays as it was.
   * @example const { answers } = await host.survey("last", ["What did you do today?"], { at: 2400 });
   */
  survey(run: string, questions: Questions, options: StoredSurveyOptions = {}): Promise<Surveyed> {
    return surveyRun(this.#launcher, run, questions, options);
  }

  /**
   * Draws a stored run's measures and tracks, or a sweep's means, as SVG.
   * @example await writeFile("figure.svg", await host.plot("last-sweep"));
   */
  async plot(runOrSweep: string, options: PlotOptions = {}): Promise<string> {
    return (await import("./plot.js")).plot(this.#launcher, runOrSweep, options);
  }

  /**
   * Packs a finished run or sweep as one zip file that replays anywhere, with no model.
   * @example await writeFile("study.zip", await host.bundle("last-sweep"));
   */
  async bundle(runOrSweep: string): Promise<Uint8Array> {
    return (await import("./bundle/make.js")).makeBundle(this.#launcher, runOrSweep);
  }

  /** Replays a bundle into this host's database. Rejects, and keeps nothing, unless every run is confirmed. */
  async replay(path: string, options: ReplayOptions = {}): Promise<Replayed> {
    return (await import("./bundle/replay.js")).replayBundle(this.#launcher, path, options);
  }

  /**
   * Runs every seed at every point of the axes. Runs that the database has from the same sweep are not run again.
   * @example const { cells } = await host.sweep("village", { seeds: [1, 2, 3], params: { plants: [6, 12] } });
   */
  sweep(world: string, options: SweepOptions): Promise<SweepResult> {
    return sweep(this.#launcher, world, options);
  }

  /**
   * Forecasts what a live sweep, or with one seed a live run in lockstep, would take. It makes a few real calls.
   * @example const { calls, cost, hours } = await host.estimate("village", { ticks: 5000, seeds: [1, 2, 3] });
   */
  async estimate(world: string, options: ForecastOptions = {}): Promise<Forecast> {
    return (await import("./sweep/forecast.js")).forecast(this.#launcher, world, options);
  }

  /** The results of the sweeps in the database, newest first. With `before`, those older than that sweep. */
  async sweeps(query: SweepQuery = {}): Promise<StoredSweep[]> {
    return listSweeps(await this.#launcher.store(), query);
  }

  /** The result of one sweep, by its id or as "last-sweep". */
  async storedSweep(sweep: string): Promise<StoredSweep> {
    return describeSweep(await this.#launcher.store(), sweep);
  }

  /** The trainings in the database, newest first. */
  async trainings(): Promise<TrainingRecord[]> {
    return newestTrainings(await this.#launcher.store());
  }

  /** A training's curves, by name. */
  async curves(training: string): Promise<Record<string, Curve>> {
    return curvesOf(await this.#launcher.store(), training);
  }

  /** Takes the runs of queued sweeps from PostgreSQL, until its signal aborts. */
  work(options: WorkOptions = {}): Promise<void> {
    return work(this.#launcher, options);
  }

  /**
   * Runs Lua as a script, in a fresh state. Arguments arrive as `...`, and its first result comes back.
   * @example await host.eval("return ... + 1", 41); // 42
   */
  async eval(source: string | (ScriptOptions & { source: string }), ...args: unknown[]): Promise<LuaValue> {
    return this.#runScript(() => ScriptJob.ofSource(this.parts, this.folder, source), args);
  }

  /**
   * Runs a script file, which may `require` the files under its folder. Its first result comes back, if that is plain data.
   * @example await host.runFile({ path: "agent.lua", from: "agent.tape" });
   */
  async runFile(path: string | (ScriptOptions & { path: string }), ...args: unknown[]): Promise<LuaValue> {
    return this.#runScript(() => ScriptJob.ofFile(this.parts, this.folder, path), args);
  }

  /**
   * A step machine whose tools are functions. It learns from its rows in the host's database.
   * @example const task = await host.agent({ tools, live: true }).begin("Mend the fence");
   */
  agent<Name extends string, F extends Record<keyof F, Features[string]> = Features>(
    options: AgentOptions<Name, F>,
  ): Agent<Name, F> {
    const launcher = this.#launcher;
    launcher.checkOpen();
    const agent: Agent<Name, F> = new Agent(
      options,
      this.parts,
      () => launcher.newPool(),
      () => launcher.open.delete(agent),
    );
    launcher.open.add(agent);
    return agent;
  }

  /** Makes one real call for each role and opens the database, and says how to mend what is wrong. */
  async diagnose(): Promise<Finding[]> {
    const findings = await diagnoseModels(this.#launcher);
    const database = await this.#launcher.store().then(
      () => ({ ok: true, text: `the database opens, at version ${SCHEMA_VERSION}` }),
      (error: unknown) => ({ ok: false, text: messageOf(error) }),
    );
    return [...findings, database];
  }

  /** Closes every run and script, and then the database. */
  async close(): Promise<void> {
    if (this.#launcher.isClosed) return;
    this.#launcher.isClosed = true;
    const closings = await Promise.allSettled([...this.#launcher.open].map((each) => each.close()));
    await this.parts.db.close?.();
    for (const closing of closings) if (closing.status === "rejected") throw closing.reason;
  }

  async #runScript(open: () => ScriptJob, args: unknown[]): Promise<LuaValue> {
    this.#launcher.checkOpen();
    const script = open();
    this.#launcher.open.add(script);
    try {
      return await script.run(args);
    } finally {
      this.#launcher.open.delete(script);
    }
  }
}

/**
 * Every port has a default and can be swapped. A port may return a promise; Lua sees a plain call.
 * @example const host = await createHost({ runtime: "fengari", db: sqlite("runs.db") });
 */
export async function createHost(options: HostOptions = {}): Promise<Host> {
  return new Host(options);
}
