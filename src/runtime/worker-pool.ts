// Starting a thread or a process, and warming its compiler, costs far more than a new Lua state does. So one whose
// state ended quietly is kept for a moment, in case another state is wanted.
import type { LuaState, StateOptions } from "./runtime.js";

const MOST_SPARES = 3;
const KEEP_MS = 2000;

/** A thread or process that holds one Lua state at a time. While idle, it does not keep the host alive. */
export interface LuaWorker extends LuaState {
  onCall: StateOptions["onCall"] | undefined;
  readonly isIdle: boolean;
  processorMs(): Promise<number>;
  /** Throws its state away and boots another. Left out where that is no quicker than a new worker. */
  renew?: (() => Promise<unknown>) | undefined;
}

interface Spare {
  luaWorker: LuaWorker;
  memoryBytes: number;
  expiry: NodeJS.Timeout;
}

/** Hands out the states of one runtime. */
export class WorkerPool {
  readonly #spares = new Set<Spare>();
  #ahead: { luaWorker: Promise<LuaWorker>; memoryBytes: number } | undefined;

  /** `open` gives a worker whose first state has booted. */
  constructor(private readonly open: (memoryBytes: number) => Promise<LuaWorker>) {}

  /** Offers a worker that is being opened before anyone has asked for it. */
  offer(luaWorker: Promise<LuaWorker>, memoryBytes: number): void {
    // A failure to open is reported to whoever takes it.
    luaWorker.catch(() => {});
    this.#ahead = { luaWorker, memoryBytes };
  }

  readonly start = async ({ memoryBytes, onCall }: StateOptions): Promise<LuaState> => {
    const luaWorker = await this.#take(memoryBytes);
    luaWorker.onCall = onCall;
    let ended: Promise<void> | undefined;
    return {
      exchange: (message) => luaWorker.exchange(message),
      processorMs: () => luaWorker.processorMs(),
      kill: () => (ended ??= this.#retire(luaWorker, memoryBytes)),
    };
  };

  async #take(memoryBytes: number): Promise<LuaWorker> {
    if (this.#ahead?.memoryBytes === memoryBytes) {
      const { luaWorker } = this.#ahead;
      this.#ahead = undefined;
      return luaWorker;
    }
    for (const spare of this.#spares) {
      if (spare.memoryBytes !== memoryBytes) continue;
      this.#spares.delete(spare);
      clearTimeout(spare.expiry);
      try {
        await spare.luaWorker.renew!();
        return spare.luaWorker;
      } catch {
        await spare.luaWorker.kill();
      }
    }
    return this.open(memoryBytes);
  }

  async #retire(luaWorker: LuaWorker, memoryBytes: number): Promise<void> {
    luaWorker.onCall = undefined;
    if (!luaWorker.renew || !luaWorker.isIdle || this.#spares.size >= MOST_SPARES) return luaWorker.kill();
    const expiry = setTimeout(() => void (this.#spares.delete(spare), luaWorker.kill()), KEEP_MS).unref();
    const spare = { luaWorker, memoryBytes, expiry };
    this.#spares.add(spare);
  }
}
