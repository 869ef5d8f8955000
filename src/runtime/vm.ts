import { messageOf, MoonvaleError } from "../errors.js";
import { decode, encode, type LuaValue } from "../protocol/codec.js";
import type { Limits } from "./limits.js";
import { Fault, LimitError, LuaError, withPaths } from "./lua-error.js";
import { type LuaState, OutOfMemory, type Runtime } from "./runtime.js";
import { Watchdog } from "./watchdog.js";

export { DEFAULT_LIMITS, type Limits } from "./limits.js";

export type Ports = Record<string, (...args: LuaValue[]) => unknown>;

export interface VmOptions {
  serves: "world" | "script";
  runtime: Runtime;
  limits: Limits;
  ports?: Ports;
  /** Turns a file's name in Lua into the path that the user knows it by. */
  pathOf(file: string): string;
  /** Says what Lua is doing, for the message when a limit ends it. */
  doing(): string;
}

// A loop that only reads the clock, prints or looks for files is as stuck as one that does nothing.
const NO_PROGRESS = new Set(["clock", "now", "epoch", "print", "file"]);

export const requestBytes = (operation: string, ...args: unknown[]): Uint8Array =>
  encode([operation, args.length, ...args]);

/** A Lua state under its limits: requests in, values out, and port calls answered in between. */
export class Vm {
  readonly #options: VmOptions;
  readonly #state: Promise<LuaState>;
  readonly #watchdog: Watchdog;
  #interrupt: ((error: Error) => void) | undefined;
  #loaded: Promise<unknown> | undefined;
  #isLoaded = false;
  #started: LuaState | undefined;
  #ended: Error | undefined;

  constructor(options: VmOptions) {
    this.#options = options;
    this.#watchdog = new Watchdog(
      options.limits.timeMs,
      async () => this.#started?.processorMs?.(),
      () => void this.#end(this.#pastLimit("time")),
    );
    this.#state = options.runtime.start({ ...options.limits, onCall: (message) => this.#answer(message) });
    // A failure to start is reported by the first request.
    this.#state.catch(() => {});
  }

  get ended(): boolean {
    return this.#ended !== undefined;
  }

  /** One request at a time: the caller awaits each before making the next. */
  async request(operation: string, ...args: unknown[]): Promise<LuaValue> {
    return this.send(requestBytes(operation, ...args));
  }

  async send(message: Uint8Array): Promise<LuaValue> {
    // Loading the core is slow on some Luas, and is none of the user's doing, so it is not timed.
    if (!this.#isLoaded) {
      const kind = encode([this.#options.serves]);
      await (this.#loaded ??= this.#exchange(kind, false).then((answer) => this.#resultOf(answer)));
      this.#isLoaded = true;
    }
    return this.#resultOf(await this.#exchange(message, true));
  }

  async #resultOf(answer: Uint8Array): Promise<LuaValue> {
    const [ok, result = null] = decode(answer) as LuaValue[];
    if (ok) return result;
    const fault = Fault.parse(result);
    if (fault.message.endsWith("not enough memory")) throw await this.#end(this.#pastLimit("memory"));
    throw new LuaError(withPaths(fault, (file) => this.#options.pathOf(file)));
  }

  async close(): Promise<void> {
    await this.#end(new MoonvaleError("this Lua has been closed"));
  }

  async #exchange(message: Uint8Array, isTimed: boolean): Promise<Uint8Array> {
    // Once started, a request is sent before its caller goes on, so that the caller can work beside Lua.
    const state = (this.#started ??= await this.#state);
    if (this.#ended) throw this.#ended;
    if (isTimed) this.#watchdog.start();
    try {
      return await new Promise((resolve, reject) => {
        this.#interrupt = reject;
        state.exchange(message).then(resolve, reject);
      });
    } catch (error) {
      const crash = new MoonvaleError(
        `${this.#options.runtime.name} stopped ${this.#options.doing()}: ${messageOf(error)}`,
      );
      throw await this.#end(error instanceof OutOfMemory ? this.#pastLimit("memory") : crash);
    } finally {
      this.#watchdog.stop();
    }
  }

  async #answer(message: Uint8Array): Promise<Uint8Array> {
    const [name, count, ...args] = decode(message) as [string, number, ...LuaValue[]];
    const isProgress = !NO_PROGRESS.has(name);
    if (isProgress) this.#watchdog.stop();
    try {
      const port = this.#options.ports?.[name];
      if (!port) throw new MoonvaleError(`there is no port "${name}" here`);
      return encode([true, await port(...Array.from({ length: count }, (_, i) => args[i] ?? null))]);
    } catch (error) {
      return encode([false, messageOf(error)]);
    } finally {
      if (isProgress && !this.#ended) this.#watchdog.start();
    }
  }

  #pastLimit(limit: "time" | "memory"): LimitError {
    const { timeMs, memoryBytes } = this.#options.limits;
    const { name, mostMemoryBytes = Infinity } = this.#options.runtime;
    if (limit === "memory" && memoryBytes >= mostMemoryBytes) {
      const passed = `the ${mostMemoryBytes / 2 ** 20} MB that is all ${name} can have ${this.#options.doing()}`;
      const advice = "Look for a table or string that keeps growing, or run it under Node with --runtime lua5.4";
      return new LimitError(limit, `Lua used up ${passed}. ${advice}`);
    }
    const [passed, look, option] =
      limit === "time"
        ? [`its time limit of ${timeMs / 1000} s`, "a loop that never ends", "--time-limit (limits.timeMs)"]
        : [
            `its memory limit of ${memoryBytes / 2 ** 20} MB`,
            "a table or string that keeps growing",
            "--memory-limit (limits.memoryBytes)",
          ];
    return new LimitError(limit, `Lua passed ${passed} ${this.#options.doing()}. Look for ${look}, or raise ${option}`);
  }

  /** Resolves with the reason that Lua ended for, which is the first one given. */
  async #end(reason: Error): Promise<Error> {
    this.#ended ??= reason;
    this.#interrupt?.(this.#ended);
    await this.#state.then(
      (state) => state.kill(),
      () => {},
    );
    return this.#ended;
  }
}
