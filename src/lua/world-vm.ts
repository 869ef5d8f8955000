import { z } from "zod";
import { parse } from "../parse.js";
import type { LuaValue } from "./codec.js";
import type { Runtime } from "./runtime.js";
import { type Limits, Vm } from "./vm.js";
import { Report, WorldDescription } from "./world-messages.js";

/** A world's own files, by the names that its code uses for them. */
export interface WorldFiles {
  entry: string;
  /** Gives nothing for a file that does not exist, or that the world may not read. */
  read(name: string): Promise<string | undefined>;
  /** The path that the user knows a file by. */
  pathOf(name: string): string;
}

export interface Founding {
  seed: number;
  params: Record<string, unknown>;
  law?: unknown[] | undefined;
  snapshot?: string | Uint8Array | undefined;
}

const NAMED_FILE = /\brequire\s*\(?\s*["']([\w.\-/]+)["']|["']([^"'\n]+\.(?:json|ya?ml|lua))["']/g;
const Wanted = z.object({ wanted: z.array(z.string()) });
const Founded = z.object({ world: WorldDescription, report: Report });
const Answer = z.object({ value: z.custom<LuaValue>().optional(), report: Report });

/** Reads the named files, and those that they name in turn, so that a `require` inside a habit finds its file too. */
async function gather(source: WorldFiles, names: string[], files: Map<string, string | false>): Promise<void> {
  for (const name of names) {
    if (files.has(name)) continue;
    const text = await source.read(name);
    files.set(name, text ?? false);
    for (const [, module, data] of (name.endsWith(".lua") || name === source.entry ? (text ?? "") : "").matchAll(
      NAMED_FILE,
    )) {
      const stem = module?.replaceAll(".", "/");
      names.push(...(data ? [data] : [`${stem}.lua`, `${stem}/init.lua`]));
    }
  }
}

/** A world in a Lua of its own. Every answer carries a report of what happened while it was made. */
export class WorldVm {
  readonly #vm: Vm;
  readonly #source: WorldFiles;
  readonly #path: string;
  #doing = "while it was being founded";
  #tick = 0;
  #last: Promise<unknown> = Promise.resolve();

  constructor(source: WorldFiles, runtime: Runtime, limits: Limits) {
    this.#source = source;
    this.#path = source.pathOf(source.entry);
    const doing = (): string => `in ${this.#path}, ${this.#doing}`;
    this.#vm = new Vm({ runtime, limits, pathOf: (name) => source.pathOf(name), doing });
  }

  async found(founding: Founding): Promise<z.infer<typeof Founded>> {
    const files = new Map<string, string | false>();
    let wanted = [this.#source.entry];
    let answer: LuaValue;
    do {
      await gather(this.#source, wanted, files);
      answer = await this.#vm.request("found", { ...founding, entry: this.#source.entry, files });
      ({ wanted } = Wanted.parse(answer));
    } while (wanted.length > 0);
    const founded = parse(Founded, answer, this.#path);
    this.#tick = founded.report.tick;
    return founded;
  }

  /** Runs at most `ticks` ticks. The report says how far it got. */
  advance(ticks: number): Promise<Report> {
    return this.#inTurn(async () => {
      this.#doing = ticks === 1 ? `at tick ${this.#tick}` : `at a tick from ${this.#tick} to ${this.#tick + ticks - 1}`;
      return this.#read(await this.#vm.request("advance", ticks)).report;
    });
  }

  /** Calls a method of core/world/run.lua. */
  async call<T>(method: string, args: unknown[], schema: z.ZodType<T>): Promise<{ value: T; report: Report }> {
    const { value, report } = await this.#inTurn(async () => {
      this.#doing = `at tick ${this.#tick}`;
      return this.#read(await this.#vm.request("call", method, ...args));
    });
    return { value: parse(schema, value, `the world's ${method}`), report };
  }

  /** Calls a method of core/world/lanes/init.lua. The caller checks the answer. */
  lanes(method: string, given?: unknown): Promise<LuaValue> {
    this.#doing = "while its lanes were running";
    return this.#vm.request("lanes", method, given);
  }

  close(): Promise<void> {
    return this.#vm.close();
  }

  /** Lua takes one request at a time, and an onlooker may ask while the run is asking too. */
  #inTurn<T>(request: () => Promise<T>): Promise<T> {
    const answer = this.#last.then(request);
    this.#last = answer.catch(() => {});
    return answer;
  }

  #read(answer: LuaValue): z.infer<typeof Answer> {
    const read = parse(Answer, answer, `${this.#path}, ${this.#doing}`);
    this.#tick = read.report.tick;
    return read;
  }
}
