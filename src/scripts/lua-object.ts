import type { LuaValue } from "../protocol/codec.js";
import { Script, type ScriptHost } from "./script.js";

const SOURCE = 'local module, settings = ... return require(module).new(require("host"), settings)';

/** What a core module's `new(host, settings)` makes, in a Lua of its own that starts at the first call. */
export class LuaObject {
  #script: Script | undefined;
  #made: Promise<unknown> | undefined;

  /** It reaches the database and its `ports`, and no network, whatever the host's scripts may. */
  constructor(
    readonly host: ScriptHost,
    readonly module: string,
    readonly settings: object,
  ) {}

  /** Whether its Lua has been closed, or has passed a limit. */
  get hasEnded(): boolean {
    return !!this.#script?.vm.ended;
  }

  async call(method: string, ...args: unknown[]): Promise<LuaValue> {
    this.#script ??= new Script({ ...this.host, fetch: undefined }, { name: this.module, text: SOURCE });
    await (this.#made ??= this.#script.run([this.module, this.settings], false));
    return this.#script.vm.request("method", method, args, args.length);
  }

  async close(): Promise<void> {
    await this.#script?.vm.close();
  }
}
