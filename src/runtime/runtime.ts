/** One Lua state that has run `core/host/boot.lua`, wherever it lives. */
export interface LuaState {
  /** Sends one message and resolves with its answer. Rejects with `OutOfMemory`, or whatever else killed the state. */
  exchange(message: Uint8Array): Promise<Uint8Array>;
  /** Ends the state at once, even in the middle of an endless loop. */
  kill(): Promise<void>;
  /** The processor time that its thread or process has used, even in the middle of a loop. A browser cannot tell. */
  processorMs?(): Promise<number>;
}

export interface StateOptions {
  memoryBytes: number;
  /** Answers a call that Lua makes on a port. Lua is blocked until it resolves, and it never rejects. */
  onCall: (message: Uint8Array) => Promise<Uint8Array>;
}

/** Anything that can start a Lua state and exchange byte messages with it. */
export interface Runtime {
  name: string;
  /** Whether its Lua cannot wait for the host, and so can call no port. */
  isPortless?: boolean;
  /** The most memory that it can have, whatever limit is set. */
  mostMemoryBytes?: number | undefined;
  /** For one that is installed apart: how to install it, unless it is there. */
  whyMissing?(): string | undefined;
  start(options: StateOptions): Promise<LuaState>;
}

export class OutOfMemory extends Error {}

/** What `core/host/boot.lua` is given by a Lua that runs inside JavaScript. */
export interface BootLink {
  readCore(name: string): Uint8Array | undefined;
  callHost(message: Uint8Array): Uint8Array;
}

/** Answers one message, on the thread that the Lua runs on. */
export type Handler = (message: Uint8Array) => Uint8Array;

/** The one answer that a Lua on another thread or process may owe. */
export class AwaitedAnswer {
  #waiting: { resolve(answer: Uint8Array): void; reject(error: unknown): void } | undefined;
  #failure: Error | undefined;

  /** Whether Lua is alive and owes nothing. */
  get isIdle(): boolean {
    return !this.#waiting && !this.#failure;
  }

  /** Calls `ask`, unless Lua has already failed. */
  async next(ask: () => void): Promise<Uint8Array> {
    if (this.#failure) throw this.#failure;
    ask();
    return new Promise((resolve, reject) => (this.#waiting = { resolve, reject }));
  }

  arrive(answer: Uint8Array): void {
    this.#waiting?.resolve(answer);
    this.#waiting = undefined;
  }

  /** The first failure stands for good. */
  fail(error: Error): void {
    this.#failure ??= error;
    this.#waiting?.reject(this.#failure);
  }
}
