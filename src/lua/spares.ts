// Starting a thread or a process, and warming its compiler, costs far more than a new Lua state does. So one whose
// state ended quietly is kept for a moment, in case another state is wanted.
import type { LuaState, StateOptions } from "./runtime.js";

const MOST_SPARES = 3;
const KEEP_MS = 2000;

/** A thread or process that holds one Lua state at a time. While idle, it does not keep the host alive. */
export interface Vessel extends LuaState {
  onCall: StateOptions["onCall"] | undefined;
  readonly isIdle: boolean;
  processorMs(): Promise<number>;
  /** Throws its state away and boots another. Left out where that is no quicker than a new vessel. */
  renew?: (() => Promise<unknown>) | undefined;
}

interface Spare {
  vessel: Vessel;
  memoryBytes: number;
  expiry: NodeJS.Timeout;
}

/** Hands out the states of one runtime. */
export class Spares {
  readonly #spares = new Set<Spare>();
  #ahead: { vessel: Promise<Vessel>; memoryBytes: number } | undefined;

  /** `open` gives a vessel whose first state has booted. */
  constructor(private readonly open: (memoryBytes: number) => Promise<Vessel>) {}

  /** Offers a vessel that is being opened before anyone has asked for it. */
  offer(vessel: Promise<Vessel>, memoryBytes: number): void {
    // A failure to open is reported to whoever takes it.
    vessel.catch(() => {});
    this.#ahead = { vessel, memoryBytes };
  }

  readonly start = async ({ memoryBytes, onCall }: StateOptions): Promise<LuaState> => {
    const vessel = await this.#take(memoryBytes);
    vessel.onCall = onCall;
    let ended: Promise<void> | undefined;
    return {
      exchange: (message) => vessel.exchange(message),
      processorMs: () => vessel.processorMs(),
      kill: () => (ended ??= this.#retire(vessel, memoryBytes)),
    };
  };

  async #take(memoryBytes: number): Promise<Vessel> {
    if (this.#ahead?.memoryBytes === memoryBytes) {
      const { vessel } = this.#ahead;
      this.#ahead = undefined;
      return vessel;
    }
    for (const spare of this.#spares) {
      if (spare.memoryBytes !== memoryBytes) continue;
      this.#spares.delete(spare);
      clearTimeout(spare.expiry);
      try {
        await spare.vessel.renew!();
        return spare.vessel;
      } catch {
        await spare.vessel.kill();
      }
    }
    return this.open(memoryBytes);
  }

  async #retire(vessel: Vessel, memoryBytes: number): Promise<void> {
    vessel.onCall = undefined;
    if (!vessel.renew || !vessel.isIdle || this.#spares.size >= MOST_SPARES) return vessel.kill();
    const expiry = setTimeout(() => void (this.#spares.delete(spare), vessel.kill()), KEEP_MS).unref();
    const spare = { vessel, memoryBytes, expiry };
    this.#spares.add(spare);
  }
}
