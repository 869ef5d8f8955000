import { resolve } from "node:path";
import { MoonvaleError } from "../errors.js";
import { runtimeNamed } from "../runtime/runtimes.js";
import type { WorldDescription } from "../protocol/world-messages.js";
import type { WorldFiles } from "../runtime/world-vm.js";
import { functionMind, isPolicy, type Mind, policyMind } from "../minds/mind.js";
import { changedModels, type Models } from "../models/settings.js";
import type { Tape } from "../models/tape.js";
import type { Source } from "../minds/scheduler.js";
import { Live } from "../minds/live.js";
import { Replay } from "../minds/replay.js";
import { Run } from "../run/run.js";
import type { Save } from "../run/save.js";
import { type Founded, type StartOptions, startRun } from "../run/start.js";
import { newRun, newRunId, type Opening, type RunFacts } from "../store/open-run.js";
import { RunLog } from "../store/run-log.js";
import { findRun, type RunRecord } from "../store/runs.js";
import { migrate } from "../store/schema.js";
import { logWriter } from "./stored/journal.js";
import { asksMinds, mindConfigFor, serversOf, tapeHeader, tapeOf } from "./mind-config.js";
import { namedFiles, vetInherited } from "./named-files.js";
import { defaultModels, type HostOptions, type RunOptions } from "./options.js";
import type { ScriptHost } from "../scripts/script.js";
import { readyModels } from "../models/readiness.js";
import { filesOf, type MindConfig, type Setup, textsOf } from "./setup.js";
import { StepMachine, StepMachineMind } from "../scripts/step-machine.js";
import { recordTape } from "../files/tapes.js";
import { entryOf, worldFiles } from "../files/worlds.js";

const STRETCH_TICKS = 500;

/** When a file that a setup lacks is looked for on disk. */
type DiskUse = "always" | "mid-run" | "never";

export interface Launch extends Pick<StartOptions, "id" | "past" | "logged" | "scripted" | "hz" | "parentParams"> {
  setup: Setup;
  disk: DiskUse;
  stretchTicks?: number | undefined;
  /** The tape file to write. */
  record?: string | undefined;
  /** What the store holds of this run's answers and vectors. */
  stored?: Tape | undefined;
  opening: (world: WorldDescription, tick: number) => Promise<Opening>;
}

/** Starts runs from their setups, on one host's ports. */
export class Launcher {
  readonly open = new Set<{ close(): Promise<void> }>();
  isClosed = false;
  #migrated: Promise<void> | undefined;

  /** `folder` is where relative paths start. */
  constructor(
    readonly options: HostOptions,
    readonly folder: string,
    readonly parts: ScriptHost,
  ) {}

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
  setupOf(world: string, options: RunOptions, saved?: Save): Setup {
    const entry = entryOf(world, this.folder);
    const { taped, ...minded } = mindConfigFor(this.options, options, this.folder);
    const earlier = saved ?? taped;
    const given = options.params ?? {};
    const inheritance = { source: saved ? "the save" : "the tape", inherited: earlier?.params ?? {}, given };
    const named = { ...vetInherited(entry, this.folder, inheritance), ...namedFiles(given, this.folder) };
    const params = { ...earlier?.params, ...given };
    const origin = { seed: options.seed ?? earlier?.seed ?? 1, params, law: options.law ?? saved?.law };
    const { runtime, limits } = this.parts;
    return {
      version: 1,
      origin,
      entry,
      named,
      runtime: runtime.name,
      limits,
      hz: options.hz ?? 0,
      files: {},
      ...minded,
    };
  }

  async factsOf(id: string, world: string, { origin: { seed, params }, runtime }: Setup): Promise<RunFacts> {
    return { id, world, seed, params, runtime, startedAt: await this.parts.clock() };
  }

  async found(world: string, options: RunOptions, past?: Save): Promise<Run> {
    const [id, setup, { record, stretchTicks }] = [newRunId(), this.setupOf(world, options, past), options];
    const isLacking = (mind = ""): boolean => !!past?.minds.includes(mind) && !setup.minding.minds.includes(mind);
    const orphan = past?.members.find(({ alive, mind }) => alive && isLacking(mind));
    if (orphan)
      throw new MoonvaleError(
        `in this save ${orphan.name} has the mind "${orphan.mind}", which this host lacks. Give it in createHost({ minds })`,
      );
    const opening: Launch["opening"] = async ({ name }, tick) =>
      newRun(await this.factsOf(id, name, setup), tick, textsOf(setup));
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
      thought: setup.minding.thought,
      hz: 0,
      stretchTicks: STRETCH_TICKS,
    };
  }

  /** Checks that the servers have the setup's models, and pins them there to the builds that were found. */
  async launch(launch: Launch): Promise<Run> {
    const [{ setup, disk, record, opening, stretchTicks = STRETCH_TICKS }, db] = [launch, await this.store()];
    const { minding } = setup;
    const minds = asksMinds(minding) ? this.#mindsOf(launch) : {};
    if (asksMinds(minding) && minding.models)
      minding.models = await readyModels(serversOf(this.options), minding.models);

    const options: StartOptions = {
      ...this.basicsOf(setup, disk),
      ...launch,
      texts: () => textsOf(setup),
      stretchTicks,
      openLog: async (world, tick) => new RunLog(db, await opening(world, tick)),
      openSource: (founded) => this.#sourceOf(launch, founded, minds),
      reread: (record ?? minding.replays) === undefined ? () => this.#reread(setup) : undefined,
    };
    const run: Run = await startRun(options, async () => void this.open.delete(run));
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

  #mindsOf({ id, setup: { minding } }: Launch): Record<string, Mind> {
    const timeoutMs = 1000 * this.#rolesOf(minding).timeout_seconds;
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

  #rolesOf({ models }: MindConfig): Models {
    return models ?? changedModels(defaultModels(), this.options.models);
  }

  async #sourceOf(
    { setup, record, stored }: Launch,
    { world, log, parts }: Founded,
    minds: Record<string, Mind>,
  ): Promise<Source | undefined> {
    const { minding } = setup;
    const tape = tapeOf(setup);
    if (tape && minding.replays !== undefined) return Replay.of(tape, world.name, await parts());
    if (!asksMinds(minding)) return undefined;
    const { models, thought, lockstep } = minding;
    const file =
      record === undefined
        ? undefined
        : recordTape(resolve(this.folder, record), { ...tapeHeader(setup, world.name), parts: await parts() });
    return new Live({
      roles: this.#rolesOf(minding),
      servers: models ? serversOf(this.options) : [],
      thought,
      lockstep,
      minds,
      timer: this.parts.timer,
      writer: logWriter(log!, models?.embedding?.name ?? "", stored, file?.writer),
      earlier: [...(file?.earlier ?? (tape ? [tape] : [])), ...(stored ? [stored] : [])],
    });
  }
}
