import { hint, UsageError } from "../errors.js";
import type { Stumble, WorldEvent } from "../protocol/world-messages.js";
import type { LedgerRow } from "../minds/ledger.js";
import type { MemoryRow } from "../minds/memory.js";
import type { MindEvents } from "../minds/scheduler.js";

export interface RunEvents extends MindEvents {
  /** Something happened in the world. */
  event: WorldEvent;
  /** A row was added to a body's stream. */
  row: MemoryRow;
  /** The seam has judged a proposal. */
  verdict: LedgerRow;
  /** A planned step was refused when it came due, which ended its plan. */
  stumble: Stumble;
  /** World code called `print`. */
  print: string;
  /** A line for the run's story that no body remembers: a print, or a profile that was set from outside. */
  note: { tick: number; text: string };
}

type Listeners = { [Name in keyof RunEvents]: Set<(event: RunEvents[Name]) => void> };

export class Emitter {
  readonly #listeners: Listeners = {
    event: new Set(),
    row: new Set(),
    verdict: new Set(),
    stumble: new Set(),
    default: new Set(),
    print: new Set(),
    note: new Set(),
    ask: new Set(),
    line: new Set(),
    fault: new Set(),
    notice: new Set(),
  };
  readonly #errors: unknown[] = [];
  readonly #waiting: (() => void)[] = [];

  on<Name extends keyof RunEvents>(name: Name, listener: (event: RunEvents[Name]) => void): () => void {
    if (!Object.hasOwn(this.#listeners, name)) {
      throw new UsageError(`a run has no event "${name}". ${hint(name, Object.keys(this.#listeners))}`);
    }
    this.#listeners[name].add(listener);
    return () => void this.#listeners[name].delete(listener);
  }

  isHeard(name: keyof RunEvents): boolean {
    return this.#listeners[name].size > 0;
  }

  /** A listener's error waits for `rethrow`, so that it cannot leave a stretch half taken in. */
  emit<Name extends keyof RunEvents>(name: Name, event: RunEvents[Name]): void {
    for (const listener of this.#listeners[name]) {
      try {
        listener(event);
      } catch (error) {
        this.#errors.push(error);
      }
    }
  }

  /** For what happens as a run starts, when no one can be listening yet. It waits for `emitWaiting`. */
  emitLater<Name extends keyof RunEvents>(name: Name, event: RunEvents[Name]): void {
    this.#waiting.push(() => this.emit(name, event));
  }

  emitWaiting(): void {
    for (const emit of this.#waiting.splice(0)) emit();
  }

  rethrow(): void {
    if (this.#errors.length > 0) throw this.#errors.splice(0)[0];
  }
}
