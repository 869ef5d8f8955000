import { z } from "zod";
import { messageOf, MoonvaleError, UsageError } from "../errors.js";
import type { LuaValue } from "../lua/codec.js";
import { runtimeNamed } from "../lua/runtimes.js";
import { DEFAULT_LIMITS } from "../lua/vm.js";
import { changedModels } from "../minds/settings.js";
import { parseArgument } from "../parse.js";
import { systemClock, systemTimer } from "../ports/clock.js";
import { sqlite } from "../ports/sqlite.js";
import type { Run } from "../run/run.js";
import { decodeSave, type Save } from "../run/save.js";
import { startRun } from "../run/start.js";
import { migrate, SCHEMA_VERSION } from "../store/schema.js";
import { mindingFor, serversOf } from "./minding.js";
import { ollamaUrl } from "./ollama-url.js";
import { defaultModels, type HostOptions, HostShape, RunOptions } from "./options.js";
import type { ScriptHost } from "./script.js";
import { ScriptJob, type ScriptOptions } from "./script-job.js";
import { examine, type Finding } from "./servers.js";
import { RunMinds } from "./step-machine.js";
import { entryOf, worldFiles } from "./worlds.js";

const STRETCH_TICKS = 500;

export type LoadOptions = Omit<RunOptions, "seed"> & { world: string };

/** Runs worlds and scripts. Make one with `createHost`. */
export class Host {
  /** @internal */
  readonly parts: ScriptHost;
  readonly #open = new Set<{ close(): Promise<void> }>();
  #closed = false;

  /** `folder` is where relative paths start. */
  constructor(
    private readonly options: HostOptions,
    private readonly folder = process.cwd(),
  ) {
    parseArgument(HostShape, options, "createHost");
    this.parts = {
      runtime: runtimeNamed(options.runtime ?? "wasmoon"),
      limits: {
        timeMs: options.limits?.timeMs ?? DEFAULT_LIMITS.timeMs,
        memoryBytes: options.limits?.memoryBytes ?? DEFAULT_LIMITS.memoryBytes,
      },
      db: options.db ?? sqlite(":memory:"),
      clock: options.clock ?? systemClock,
      timer: options.timer ?? systemTimer,
      fetch: options.fetch,
      ollamaUrl: ollamaUrl(options),
      print: options.print ?? ((line) => console.log(line)),
    };
  }

  /**
   * Founds a world: a `.lua` file, a folder with `world.lua`, or the name of a bundled one.
   * @example const run = await host.found("orchard", { seed: 1, params: { pickers: 3 } });
   */
  async found(world: string, options: RunOptions = {}): Promise<Run> {
    return this.#start(world, parseArgument(RunOptions, options, "found"));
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
    return this.#start(world, rest, decodeSave(bytes));
  }

  /**
   * Runs Lua as a script, in a fresh state. Arguments arrive as `...`, and its first result comes back.
   * @example await host.eval("return ... + 1", 41); // 42
   */
  async eval(source: string | (ScriptOptions & { source: string }), ...args: unknown[]): Promise<LuaValue> {
    return this.#runScript(() => ScriptJob.ofSource(this.parts, this.folder, source), args);
  }

  /**
   * Runs a script file, which may `require` the files under its folder. What it returns is ignored.
   * @example await host.runFile({ path: "agent.lua", from: "agent.tape" });
   */
  async runFile(path: string | (ScriptOptions & { path: string }), ...args: unknown[]): Promise<void> {
    await this.#runScript(() => ScriptJob.ofFile(this.parts, this.folder, path), args);
  }

  /** Says whether the model servers have their models and the database opens, and how to mend what is wrong. */
  async diagnose(): Promise<Finding[]> {
    const { findings } = await examine(serversOf(this.options), changedModels(defaultModels(), this.options.models));
    const database = await migrate(this.parts.db).then(
      () => ({ ok: true, text: `the database opens, at version ${SCHEMA_VERSION}` }),
      (error: unknown) => ({ ok: false, text: messageOf(error) }),
    );
    return [...findings, database];
  }

  /** Closes every run and script, and then the database. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    const closings = await Promise.allSettled([...this.#open].map((each) => each.close()));
    await this.parts.db.close?.();
    for (const closing of closings) if (closing.status === "rejected") throw closing.reason;
  }

  async #runScript(open: () => ScriptJob, args: unknown[]): Promise<LuaValue> {
    this.#checkOpen();
    const script = open();
    this.#open.add(script);
    try {
      return await script.run(args);
    } finally {
      this.#open.delete(script);
    }
  }

  async #start(world: string, options: RunOptions, saved?: Save): Promise<Run> {
    this.#checkOpen();
    const entry = entryOf(parseArgument(z.string(), world, "the world"), this.folder);
    const own = new RunMinds(this.parts, this.options.minds);
    const minding = await mindingFor({ ...this.options, minds: own.minds }, options, this.folder, this.parts.timer);
    const earlier = saved ?? minding.taped;
    const origin = { seed: options.seed ?? earlier?.seed ?? 1, params: { ...earlier?.params, ...options.params } };
    const run: Run = await startRun({
      ...this.parts,
      ...minding,
      ...origin,
      files: worldFiles(entry, origin.params, this.folder),
      law: options.law ?? saved?.law,
      hz: options.hz ?? 0,
      stretchTicks: options.stretchTicks ?? STRETCH_TICKS,
      saved,
      openSource: (description) => minding.openSource(description, origin),
      isTaped: (options.record ?? options.from) !== undefined,
      onClose: () => own.close().finally(() => this.#open.delete(run)),
    });
    own.join(run);
    this.#open.add(run);
    return run;
  }

  #checkOpen(): void {
    if (this.#closed) throw new MoonvaleError("this host has been closed");
  }
}

/**
 * Every port has a default and can be swapped. A port may return a promise; Lua sees a plain call.
 * @example const host = await createHost({ runtime: "fengari", db: sqlite("runs.db") });
 */
export async function createHost(options: HostOptions = {}): Promise<Host> {
  return new Host(options);
}
