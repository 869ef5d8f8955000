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
