// Starts a host's runs: it adds files on disk and the store to what src/run does anywhere.
import { resolve } from "node:path";
import { MoonvaleError, UsageError } from "../errors.js";
import { readText, shown } from "../files/read.js";
import { MOST_TAPE_BYTES, recordTape } from "../files/tapes.js";
import { entryOf, namedFiles, vetInherited, worldFiles } from "../files/worlds.js";
import { functionMind, isPolicy, type Mind, policyMind } from "../minds/mind.js";
import type { Servers } from "../models/connect.js";
import type { ModelOptions } from "../models/options.js";
import { Meter } from "../models/meter.js";
import { ollamaUrl } from "../models/ollama.js";
import { ServerPool } from "../models/pool.js";
import { ROLES } from "../models/settings.js";
import { Routes } from "../models/routes.js";
import { parseTape, type Tape } from "../models/tape.js";
import type { WorldDescription } from "../protocol/world-messages.js";
import { type LaunchOptions, launchRun } from "../run/launch.js";
import { asksMinds, asksModels, type MindConfig, resolveRun } from "../run/options.js";
import { Run } from "../run/run.js";
import type { Past, Save } from "../run/save.js";
import type { StartOptions } from "../run/start.js";
import { runtimeNamed } from "../runtime/runtimes.js";
import type { WorldFiles } from "../runtime/world-vm.js";
import type { ScriptHost } from "../scripts/script.js";
import { StepMachine, StepMachineMind } from "../scripts/step-machine.js";
import { StoredCache } from "./stored/cache.js";
import { Archive, storedOf } from "../store/archive.js";
import { newRun, newRunId, type Opening, type RunFacts } from "../store/open-run.js";
import { RunLog } from "../store/run-log.js";
import { findRun, type RunRecord } from "../store/runs.js";
import { migrate } from "../store/schema.js";
import { usualAddress } from "./network.js";
import { type HostOptions, type RunOptions, serversOf, supplyOf } from "./options.js";
import { filesOf, type Setup, tapeHeader, tapeOf, textsOf } from "./setup.js";
import { logWriter } from "./stored/journal.js";

/** When a file that a setup lacks is looked for on disk. */
type DiskUse = "always" | "mid-run" | "never";

export interface Launch extends Pick<
  StartOptions,
  "id" | "past" | "logged" | "scripted" | "hz" | "stretchTicks" | "parentParams"
> {
  setup: Setup;
  disk: DiskUse;
  /** The tape file to write. */
  record?: string | undefined;
  /** What the store holds of this run's answers and vectors. */
  stored?: Tape | undefined;
  opening: (world: WorldDescription, tick: number) => Promise<Opening>;
}

export class Launcher {
  readonly open = new Set<{ close(): Promise<void> }>();
  isClosed = false;
  readonly meter: Meter;
  readonly #cache: StoredCache;
  #servers: Servers | undefined;
  #migrated: Promise<void> | undefined;

  /** `folder` is where relative paths start. */
  constructor(
    readonly options: HostOptions,
    readonly folder: string,
    readonly parts: ScriptHost,
  ) {
    this.meter = new Meter(parts.timer, options.maxCost);
    this.#cache = new StoredCache(parts.db);
  }

  get servers(): Servers {
    return (this.#servers ??= serversOf(this.options));
  }

  /** Each run looks for its models anew. A role keeps to a server that was its own, if that is given again. */
  newRoutes(ownServers: MindConfig["ownServers"] = {}): Routes {
    const { shared } = this.servers;
    const own = { ...this.servers.own };
    for (const role of ROLES) {
      const again = shared.find(({ label }) => label === ownServers[role]);
      if (again) own[role] ??= again;
    }
    return new Routes({ ...this.servers, own }, this.parts.timer, this.options.notice);
  }

  /** For calls on the host's models that are part of no run. */
  newPool(): ServerPool {
    const routes = this.newRoutes();
    return new ServerPool(routes, supplyOf(this.options).models, this.meter, (text) => routes.notice(text));
  }

  /** The usual server may be someone else's, or hold other models under the same names, so it is not tried on a guess. */
  checkServersFor(run: string, minding: MindConfig): void {
    const { isUsual, shared } = this.servers;
    const isOwn = minding.servers?.every((label) => ollamaUrl(label) === shared[0]?.ollamaUrl);
    if (!asksModels(minding) || !isUsual || (isOwn ?? usualAddress() !== undefined)) return;
    const names = new Set(ROLES.flatMap((role) => minding.models![role]?.name ?? []));
    const flags = minding.servers?.map((label) => `--server ${label}`).join(" ");
    const file = Object.keys(minding.ownServers ?? {}).length > 0 ? ", from its file of --models" : "";
    throw new UsageError(
      `run ${run} asks ${[...names].join(", ")}, and no server has been given for that. ${flags ? `It last had ${flags}${file}` : "Name one with --server"}`,
    );
  }

  checkOpen(): void {
    if (this.isClosed) throw new MoonvaleError("this host has been closed");
  }

  /** The database, with its tables up to date. */
  async store(): Promise<ScriptHost["db"]> {
    this.checkOpen();
    await (this.#migrated ??= migrate(this.parts.db)).catch((error: unknown) => {
      this.#migrated = undefined;
      throw error;
    });
    return this.parts.db;
  }

  /** If this host has the run open, the calls already made on it come first. */
  async find(name: string): Promise<RunRecord> {
    const db = await this.store();
    const { run: id } = await findRun(db, name);
    // A run that has stopped or is closing has stored all that it will.
    for (const each of this.open) if (each instanceof Run && each.id === id) await each.catchUpStore().catch(() => {});
    return findRun(db, id);
  }

  /** A new run's setup. Its files are read as the world is founded. */
  setupOf(
    world: string,
    options: RunOptions,
    saved?: Save,
    models: ModelOptions | undefined = this.options.models,
  ): Setup {
    const entry = entryOf(world, this.folder);
    const from = options.from === undefined ? undefined : resolve(this.folder, options.from);
    const text = from && readText(from, MOST_TAPE_BYTES);
    const tape = text === undefined ? undefined : parseTape(shown(from!), text);
    const resolved = resolveRun(options, supplyOf({ ...this.options, models }), tape, saved);
    const given = options.params ?? {};
    const inheritance = { source: saved ? "the save" : "the tape", inherited: resolved.origin.params, given };
    const named = { ...vetInherited(entry, this.folder, inheritance), ...namedFiles(given, this.folder) };
    const { runtime, limits } = this.parts;
    return { version: 1, ...resolved, entry, named, runtime: runtime.name, limits, files: {}, tape: text };
  }

  async factsOf(id: string, world: string, { origin: { seed, params }, runtime }: Setup): Promise<RunFacts> {
    return { id, world, seed, params, runtime, startedAt: await this.parts.clock() };
  }

  openingOf(id: string, setup: Setup): Launch["opening"] {
    return async ({ name }, tick) => newRun(await this.factsOf(id, name, setup), tick, textsOf(setup));
  }

  async found(world: string, options: RunOptions, past?: Save): Promise<Run> {
    const id = newRunId();
    const setup = this.setupOf(world, options, past);
    const { record, stretchTicks } = options;
    const opening = this.openingOf(id, setup);
    const { hz, script } = setup;
    return this.launch({ id, setup, past, hz, scripted: [...script], disk: "always", record, stretchTicks, opening });
  }

  /** What any start from a setup needs. Limits that the host was given win over the setup's. */
  basicsOf(setup: Setup, disk: DiskUse): Omit<StartOptions, "id" | "scripted" | "openSource"> {
    const { timeMs = setup.limits.timeMs, memoryBytes = setup.limits.memoryBytes } = this.options.limits ?? {};
    return {
      origin: setup.origin,
      files: this.#filesOf(setup, disk),
      runtime: setup.runtime === this.parts.runtime.name ? this.parts.runtime : runtimeNamed(setup.runtime),
      limits: { timeMs, memoryBytes },
      timer: this.parts.timer,
      hz: 0,
    };
  }

  async launch(launch: Launch): Promise<Run> {
    const { setup, disk, record, opening } = launch;
    const { minding } = setup;
    const db = await this.store();
    const roles = minding.models ?? supplyOf(this.options).models;
    const tape = tapeOf(setup);
    const run: Run = await launchRun({
      ...this.basicsOf(setup, disk),
      ...launch,
      minding,
      tape,
      roles,
      minds: asksMinds(minding) ? this.#mindsOf(launch, 1000 * roles.timeout_seconds) : {},
      routes: this.newRoutes(minding.ownServers),
      meter: this.meter,
      cache: minding.fresh ? undefined : this.#cache.of(launch.id, minding.lockstep),
      texts: () => textsOf(setup),
      openLog: async (world, tick) => new RunLog(db, await opening(world, tick)),
      openRecording: this.#recorderOf(launch, tape),
      reread: (record ?? minding.replays) === undefined ? () => this.#reread(setup) : undefined,
      onClose: () => this.open.delete(run),
    });
    this.open.add(run);
    return run;
  }

  /** Goes on from a stored run's past in a run that is kept nowhere, but for its calls in the cache. */
  async launchCopy(of: string, setup: Setup, past: Past | undefined): Promise<Run> {
    const db = await this.store();
    const { minding } = setup;
    const run: Run = await launchRun({
      ...this.basicsOf(setup, "never"),
      id: `a copy of ${of}`,
      // What was in flight would be asked again, and paid for.
      past: past && { ...past, scheduler: past.scheduler && { ...past.scheduler, pending: [] } },
      archive: past && new Archive(db, await storedOf(db, of)),
      scripted: [],
      minding,
      tape: undefined,
      roles: minding.models!,
      minds: {},
      routes: this.newRoutes(minding.ownServers),
      meter: this.meter,
      cache: minding.fresh ? undefined : this.#cache.of(of, minding.lockstep),
      onClose: () => this.open.delete(run),
    });
    this.open.add(run);
    return run;
  }

  #filesOf(setup: Setup, use: DiskUse): WorldFiles {
    const disk = worldFiles(setup.entry, setup.origin.params, setup.named);
    return filesOf(setup, use === "always" ? disk : undefined, use === "never" ? undefined : disk);
  }

  #reread(setup: Setup): ReturnType<NonNullable<StartOptions["reread"]>> {
    const edited = { ...setup, files: {} };
    return { files: this.#filesOf(edited, "always"), texts: () => textsOf(edited) };
  }

  #mindsOf({ id, setup: { minding } }: Launch, timeoutMs: number): Record<string, Mind> {
    const entries = minding.minds.map((name): [string, Mind] => {
      const machine = minding.machines[name];
      const mind = this.options.minds?.[name] ?? (machine && new StepMachine(machine));
      const digest = minding.policies?.[name];
      if (digest !== undefined && !(isPolicy(mind) && mind.digest === digest))
        throw new MoonvaleError(
          `run ${id} is driven by the checkpoint ${digest.slice(0, 16)}. Give that one with --checkpoint, or as the mind "${name}"`,
        );
      if (isPolicy(mind)) return [name, policyMind(name, mind)];
      if (mind instanceof StepMachine) return [name, new StepMachineMind(name, mind.options, this.parts, id)];
      if (mind) return [name, functionMind(name, mind, this.parts.timer, timeoutMs)];
      throw new MoonvaleError(
        `run ${id} asks the mind "${name}", which this host lacks. Go on from a program that gives it, or fork the run on habits alone`,
      );
    });
    return Object.fromEntries(entries);
  }

  /** Answers go to the store, and to the file `record`. `tape` is one that a fork's parent replayed. */
  #recorderOf({ setup, record, stored }: Launch, tape: Tape | undefined): LaunchOptions["openRecording"] {
    return async ({ world, log, parts }) => {
      const file =
        record === undefined
          ? undefined
          : recordTape(resolve(this.folder, record), { ...tapeHeader(setup, world.name), parts: await parts() });
      return {
        writer: logWriter(log!, setup.minding.models?.embedding?.name ?? "", stored, file?.writer),
        earlier: [...(setup.minding.fresh ? [] : (file?.earlier ?? [tape])), stored].filter(
          (each) => each !== undefined,
        ),
      };
    };
  }
}
