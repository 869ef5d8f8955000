import type { LuaValue } from "../protocol/codec.js";
import { Script, type ScriptHost } from "./script.js";

const SOURCE = `local host, module, method = require("host"), ...
  if method ~= "new" then return host.object[method](host.object, select(3, ...)) end
  host.object = require(module).new(host, select(3, ...))`;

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
    await (this.#made ??= this.#script.run([this.module, "new", this.settings]));
    return this.#script.run([this.module, method, ...args]);
  }

  async close(): Promise<void> {
    await this.#script?.vm.close();
  }
}
