import { resolve } from "node:path";
import { z } from "zod";
import { UsageError } from "../errors.js";
import type { LuaValue } from "../protocol/codec.js";
import type { Ports } from "../runtime/vm.js";
import { parseArgument } from "../parse.js";
import type { Timer } from "../clock.js";
import { withOllama } from "./ollama.js";
import { noNetwork, Script, scriptFile, type ScriptHost, type ScriptSource } from "./script.js";
import { recordFetch, replayFetch, type TapedFetch } from "./tape.js";

export interface ScriptOptions {
  /** Whether the script may reach the host's Ollama, beside whatever the fetch port allows. */
  live?: boolean | undefined;
  /** The tape to write the script's calls to. */
  record?: string | undefined;
  /** The tape to answer the script's calls from. */
  from?: string | undefined;
  /** Functions of your own, which the script finds in `require("host")`. */
  ports?: Ports | undefined;
  /** Ends the script wherever it is, and rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

const portName = z.string().regex(/^\w+(\.\w+)?$/);
const Options = z
  .strictObject({
    live: z.boolean(),
    record: z.string(),
    from: z.string(),
    signal: z.instanceof(AbortSignal),
    ports: z.record(
      portName,
      z.custom<Ports[string]>((port) => typeof port === "function", "this must be a function"),
    ),
  })
  .partial();

/** A replay does not wait between tries, but its clock moves as if it had. */
function hurried(timer: Timer): Timer {
  let skippedMs = 0;
  return {
    nowMs: () => timer.nowMs() + skippedMs,
    sleep: async (ms) => void (skippedMs += ms),
    after: (ms, act) => timer.after(ms, act),
  };
}

/** One run of a script, with its tape. */
export class ScriptJob {
  readonly #script: Script;
  readonly #signal: AbortSignal | undefined;
  readonly #tape: TapedFetch | undefined;

  static ofSource(host: ScriptHost, folder: string, given: unknown): ScriptJob {
    const shape = Options.extend({ source: z.string() });
    const { source, ...options } = parseArgument(shape, typeof given === "string" ? { source: given } : given, "eval");
    return new ScriptJob(host, folder, { name: "eval", text: source }, options);
  }

  static ofFile(host: ScriptHost, folder: string, given: unknown): ScriptJob {
    const shape = Options.extend({ path: z.string() });
    const { path, ...options } = parseArgument(shape, typeof given === "string" ? { path: given } : given, "runFile");
    return new ScriptJob(host, folder, scriptFile(resolve(folder, path)), options);
  }

  private constructor(host: ScriptHost, folder: string, source: ScriptSource, options: ScriptOptions) {
    const { live, record, from, ports, signal } = options;
    signal?.throwIfAborted();
    this.#signal = signal;
    if (from !== undefined && (live || record !== undefined))
      throw new UsageError(`a replay asks no server, so "from" cannot go with "${live ? "live" : "record"}"`);
    const fetch = live ? withOllama(host) : host.fetch;
    if (record !== undefined && !fetch) throw new UsageError(`"record" does nothing while ${noNetwork().message}`);
    if (record !== undefined) this.#tape = recordFetch(resolve(folder, record), source.name, fetch!);
    if (from !== undefined) this.#tape = replayFetch(resolve(folder, from));
    const timer = from === undefined ? host.timer : hurried(host.timer);
    this.#script = new Script({ ...host, timer, fetch: this.#tape?.fetch ?? fetch, ports }, source);
  }

  async run(args: unknown[]): Promise<LuaValue> {
    let isWhole = false;
    const abort = (): void => void this.close();
    this.#signal?.addEventListener("abort", abort);
    try {
      const result = await this.#script.run(args);
      isWhole = true;
      return result;
    } catch (error) {
      throw this.#signal?.aborted ? this.#signal.reason : error;
    } finally {
      this.#signal?.removeEventListener("abort", abort);
      await this.close();
      this.#tape?.close(isWhole);
    }
  }

  close(): Promise<void> {
    return this.#script.vm.close();
  }
}
