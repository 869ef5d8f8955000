// Starting a thread or a process, and warming its compiler, costs far more than a new Lua state does. So one whose
// state ended quietly is kept for a moment, in case another state is wanted.
import type { LuaState, StateOptions } from "./runtime.js";

const MOST_SPARES = 3;
const KEEP_MS = 2000;

/** A thread or process that holds one Lua state at a time. While idle, it does not keep the host alive. */
export interface Vessel extends LuaState {
  onCall: StateOptions["onCall"] | undefined;
  readonly isIdle: boolean;
  /** Throws its state away and boots another. Left out where that is no quicker than a new vessel. */
  renew?: (() => Promise<unknown>) | undefined;
}

interface Spare {
  vessel: Vessel;
  memoryBytes: number;
  expiry: NodeJS.Timeout;
}

/** A runtime's `start`, given how to open a vessel whose first state has booted. */
export function starter(open: (memoryBytes: number) => Promise<Vessel>): (options: StateOptions) => Promise<LuaState> {
  const spares = new Set<Spare>();

  async function take(memoryBytes: number): Promise<Vessel> {
    for (const spare of spares) {
      if (spare.memoryBytes !== memoryBytes) continue;
      spares.delete(spare);
      clearTimeout(spare.expiry);
      try {
        await spare.vessel.renew!();
        return spare.vessel;
      } catch {
        await spare.vessel.kill();
      }
    }
    return open(memoryBytes);
  }

  async function retire(vessel: Vessel, memoryBytes: number): Promise<void> {
    vessel.onCall = undefined;
    if (!vessel.renew || !vessel.isIdle || spares.size >= MOST_SPARES) return vessel.kill();
    const expiry = setTimeout(() => void (spares.delete(spare), vessel.kill()), KEEP_MS).unref();
    const spare = { vessel, memoryBytes, expiry };
    spares.add(spare);
  }

  return async ({ memoryBytes, onCall }) => {
    const vessel = await take(memoryBytes);
    vessel.onCall = onCall;
    let ended: Promise<void> | undefined;
    return {
      exchange: (message) => vessel.exchange(message),
      kill: () => (ended ??= retire(vessel, memoryBytes)),
    };
  };
}
