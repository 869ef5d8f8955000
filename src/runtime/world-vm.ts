import { z } from "zod";
import { Queue } from "../queue.js";
import { MoonvaleError } from "../errors.js";
import { parse } from "../parse.js";
import type { LuaValue } from "../protocol/codec.js";
import { RefusedFile } from "../protocol/data-files.js";
import { Journal, type Request } from "./journal.js";
import { Fault, LimitError, LuaError, withPaths } from "./lua-error.js";
import type { Runtime } from "./runtime.js";
import { luaText } from "../protocol/shapes.js";
import { type Limits, Vm } from "./vm.js";
import { Report, WorldDescription } from "../protocol/world-messages.js";

/** A world's own files, by the names that its code uses for them. */
export interface WorldFiles {
  entry: string;
  /** Gives nothing for a file that does not exist. Rejects with a `RefusedFile` for one that may not be read. */
  read(name: string): Promise<string | undefined>;
  /** In place of `read`, for a file that the world first asks for once it is running. */
  readLate?(name: string): Promise<string | undefined>;
  /** Every file that there is, for a Lua that cannot ask for one as it runs. */
  names?: string[];
  /** The path that the user knows a file by. */
  pathOf(name: string): string;
}

export interface Founding {
  seed: number;
  params: Record<string, unknown>;
  law?: unknown[] | undefined;
  snapshot?: Snapshot | undefined;
  /** Whether the world's files are known to be those that the snapshot was taken with. */
  isUnedited?: boolean | undefined;
}

export const Snapshot = z.union([z.string(), z.instanceof(Uint8Array)]);
export type Snapshot = z.infer<typeof Snapshot>;

const NAMED_FILE = /\brequire\s*\(?\s*["']([\w.\-/]+)["']|["']([^"'\n]+\.(?:json|tmj|ya?ml|lua))["']/g;
const Wanted = z.object({ wanted: z.array(z.string()) });
const Founded = z.object({ world: WorldDescription, report: Report });
const Attempt = z.object({ snapshot: Snapshot.optional(), obstacle: Fault.optional() });
const Answer = z.object({ value: z.custom<LuaValue>().optional(), report: Report });

/** What ends a stretch early, besides what the minds must hear of. */
export interface Stops {
  for_queries?: boolean;
  condition?: string | undefined;
}
const UNTIMED = { is_untimed: true };
/** The share of the time limit for which a tick may run, the second time, before its loop is looked for. */
const PATIENCE = 0.1;

/** `false` for a file that does not exist. A refusal is raised only if the world does ask, since names are guessed. */
type SentFile = string | false | { refusal: string };

async function toSend(reading: Promise<string | undefined>): Promise<SentFile> {
  try {
    return (await reading) ?? false;
  } catch (error) {
    if (error instanceof RefusedFile) return { refusal: error.message };
    throw error;
  }
}

/** Reads the named files, and those that they name in turn, which saves the world asking for each. */
async function gather(source: WorldFiles, names: string[], files: Map<string, SentFile>): Promise<void> {
  for (const name of names) {
    if (files.has(name)) continue;
    const file = await toSend(source.read(name));
    files.set(name, file);
    const text = typeof file === "string" ? file : "";
    for (const [, module, data] of (name.endsWith(".lua") || name === source.entry ? text : "").matchAll(NAMED_FILE)) {
      const stem = module?.replaceAll(".", "/");
      names.push(...(data ? [data] : [`${stem}.lua`, `${stem}/init.lua`]));
    }
  }
}

/** A world in a Lua of its own. Every answer carries a report of what happened while it was made. */
export class WorldVm {
  /** How many files the world has asked for, and been given, since it was founded. */
  lateFiles = 0;
  #vm: Vm;
  #journal = new Journal([]);
  /** What a journal starts with, but for the state. */
  #founding: { files: Map<string, SentFile>; params?: unknown; law?: unknown } = { files: new Map() };
  #mindConfig: unknown;
  readonly #path: string;
  readonly #hasPorts: boolean;
  #source: WorldFiles;
  #isFounded = false;
  #isClosed = false;
  #doing = "while it was being founded";
  #tick = 0;
  /** Lua takes one request at a time, and an onlooker or a mind may ask while the run is asking too. */
  readonly #queue = new Queue();
  /** Lines that came ahead of the answer to the request under way. */
  #printed: string[] = [];

  constructor(
    source: WorldFiles,
    readonly runtime: Runtime,
    readonly limits: Limits,
  ) {
    this.#source = source;
    this.#path = source.pathOf(source.entry);
    this.#hasPorts = !runtime.isPortless;
    const doing = (): string => `in ${this.#path}, ${this.#doing}`;
    const ports = {
      print: (lines: LuaValue) => void (this.#printed = this.#printed.concat(z.array(luaText).parse(lines))),
      file: (name: LuaValue) => this.#file(luaText.parse(name)),
    };
    this.#vm = new Vm({ serves: "world", runtime, limits, ports, pathOf: this.pathOf, doing });
  }

  readonly pathOf = (name: string): string => this.#source.pathOf(name);

  get hasEnded(): boolean {
    return this.#vm.ended;
  }

  async found({ isUnedited, ...founding }: Founding): Promise<z.infer<typeof Founded>> {
    const { entry, names = [] } = this.#source;
    const files = new Map<string, SentFile>();
    const options = { ...founding, entry, files, is_unedited: isUnedited, has_ports: this.#hasPorts };
    let wanted = [entry, ...names];
    let answer: LuaValue;
    do {
      await gather(this.#source, wanted, files);
      answer = await this.#request("found", options);
      ({ wanted } = Wanted.parse(answer));
    } while (wanted.length > 0);
    const founded = parse(Founded, answer, this.#path);
    this.#isFounded = true;
    this.#founding = options;
    this.#journal = new Journal([["found", options]]);
    this.#complete(founded.report);
    return founded;
  }

  /** As `found` from a snapshot, for a world that no snapshot can hold: this Lua goes on, under a new run's settings. */
  async takeOver(source: WorldFiles, { params, law }: Founding): Promise<z.infer<typeof Founded>> {
    this.#source = source;
    const { value, report } = await this.#ask("amend", { params, law });
    this.#founding = { ...this.#founding, params, law };
    return { world: parse(WorldDescription, value, this.#path), report };
  }

  /** Rejects if a parameter differs from what it was `before`, and can make no difference now. */
  async checkEffect(before: Founding["params"]): Promise<void> {
    await this.#ask("check_effect", before);
  }

  /** A snapshot that is sure to hold the run, or else what stands in the way of one. */
  async trySnapshot(isRestored = false): Promise<Snapshot | LuaError> {
    const startedMs = performance.now();
    const { snapshot, obstacle } = (await this.call("try_snapshot", [isRestored], Attempt)).value;
    if (snapshot === undefined) {
      this.#journal.putOff(performance.now() - startedMs);
      return new LuaError(withPaths(obstacle!, this.pathOf));
    }
    const start: Request[] = [["found", { ...this.#founding, snapshot, is_unedited: true }]];
    if (this.#mindConfig) start.push(["attach_minds", this.#mindConfig, (await this.#ask("minds", "state")).value]);
    this.#journal = new Journal(start, performance.now() - startedMs);
    return snapshot;
  }

  /** Runs at most `ticks` ticks. The report says how far it got. */
  async advance(ticks: number, stops: Stops | typeof UNTIMED = {}): Promise<Report> {
    if (this.#journal.isLong) await this.trySnapshot();
    return this.#queue.run(async () => {
      const [from, startedMs] = [this.#tick, performance.now()];
      this.#doing = ticks === 1 ? `at tick ${from}` : `at a tick from ${from} to ${from + ticks - 1}`;
      const { report } = this.#read(await this.#request("advance", ticks, stops));
      this.#journal.add(["advance", report.tick - from, UNTIMED], performance.now() - startedMs);
      return report;
    });
  }

  /** The world in a new Lua, as it was when its last whole tick had ended. `report` tells of those in the failed stretch. */
  async before(failure: Error): Promise<{ vm: WorldVm; report: Report | undefined }> {
    const fault = [failure, failure.cause].find((each) => each instanceof LuaError);
    const vm = await this.#copy();
    try {
      return { vm, report: fault?.wholeTicks ? await vm.advance(fault.wholeTicks, UNTIMED) : undefined };
    } catch (error) {
      await vm.close();
      throw error;
    }
  }

  /** Has core/host/world.lua carry out one of its operations. */
  async ask<T>(operation: string, args: unknown[], schema: z.ZodType<T>): Promise<{ value: T; report: Report }> {
    const { value, report } = await this.#ask(operation, ...args);
    return { value: parse(schema, value, `the world's ${typeof args[0] === "string" ? args[0] : operation}`), report };
  }

  /** Calls a method of core/world/run.lua. */
  call<T>(method: string, args: unknown[], schema: z.ZodType<T>): Promise<{ value: T; report: Report }> {
    return this.ask("call", [method, ...args], schema);
  }

  /** Calls a method of core/world/lanes/init.lua. The caller checks the answer. */
  lanes(method: string, given?: unknown): Promise<LuaValue> {
    this.#doing = "while its lanes were running";
    return this.#request("lanes", method, given);
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.#vm.close();
  }

  #read(answer: LuaValue): z.infer<typeof Answer> {
    const read = parse(Answer, answer, `${this.#path}, ${this.#doing}`);
    this.#complete(read.report);
    return read;
  }

  #complete(report: Report): void {
    this.#tick = report.tick;
    if (this.#printed.length > 0) report.printed = this.#printed.splice(0).concat(report.printed);
  }

  #ask(operation: string, ...args: unknown[]): Promise<z.infer<typeof Answer>> {
    return this.#queue.run(async () => {
      this.#doing = `at tick ${this.#tick}`;
      const startedMs = performance.now();
      const answer = this.#read(await this.#request(operation, ...args));
      this.#journal.add([operation, ...args], performance.now() - startedMs);
      if (operation === "attach_minds" || operation === "detach_minds") this.#mindConfig = args[0];
      return answer;
    });
  }

  /** A failure carries what was printed before it. */
  #request(...request: Request): Promise<LuaValue> {
    const hadEnded = this.hasEnded;
    return this.#vm.request(...request).catch(async (error: unknown) => {
      if (error instanceof MoonvaleError) error.printed = this.#printed.splice(0).concat(error.printed ?? []);
      if (error instanceof LimitError && error.limit === "time" && !hadEnded && request[0] !== "lanes")
        await this.#findLoop(error, request);
      throw error;
    });
  }

  async #copy(): Promise<WorldVm> {
    const copy = new WorldVm(this.#source, this.runtime, this.limits);
    copy.lateFiles = this.lateFiles;
    copy.#isFounded = this.#isFounded;
    copy.#founding = this.#founding;
    copy.#mindConfig = this.#mindConfig;
    copy.#tick = this.#tick;
    try {
      copy.#journal = await this.#journal.replayIn(copy.#vm);
    } catch (error) {
      await copy.close();
      throw error;
    }
    copy.#printed = [];
    return copy;
  }

  /** Does the same again in a Lua that watches itself, and keeps that one, which stands in the loop and can be read. */
  async #findLoop(error: LimitError, request: Request): Promise<void> {
    const copy = await this.#copy().catch(() => undefined);
    const seconds = (this.limits.timeMs / 1000) * PATIENCE;
    const loop = copy && (await copy.#vm.request("trap_loop", seconds, ...request).catch((fault: unknown) => fault));
    if (!(loop instanceof LuaError && loop.line !== undefined) || this.#isClosed) return copy?.close();
    this.#vm = copy!.#vm;
    error.cause = loop;
    error.message += `\n${loop.message}`;
  }

  async #file(name: string): Promise<SentFile> {
    const source = this.#source;
    const file = await toSend(this.#isFounded && source.readLate ? source.readLate(name) : source.read(name));
    if (this.#isFounded && typeof file === "string") this.lateFiles++;
    // Whatever becomes of the file, the journal must be replayed with this text.
    this.#founding.files.set(name, file);
    return file;
  }
}
