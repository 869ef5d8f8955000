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

/** Maps `items` with at most `jobs` at work. After a failure it starts no more, and rejects once those have settled. */
export async function inParallel<T, R>(items: readonly T[], jobs: number, work: (item: T) => Promise<R>): Promise<R[]> {
  const queue = new Queue(jobs);
  const errors: unknown[] = [];
  const attempt = async (item: T) => errors.length === 0 && work(item).catch((error: unknown) => errors.push(error));
  const results = await Promise.all(items.map((item) => queue.run(() => attempt(item))));
  if (errors.length > 0) throw errors[0];
  return results as R[];
}
