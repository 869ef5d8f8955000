/** Runs work in the order that it was given, with no more than `slots` under way at once. */
export class Queue {
  readonly #waiting: (() => void)[] = [];
  #running = 0;

  constructor(readonly slots = 1) {}

  async run<T>(work: () => Promise<T> | T): Promise<T> {
    if (this.#running < this.slots) this.#running++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#running--;
    }
  }
}
