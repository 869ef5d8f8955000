// What a live run says in passing and keeps in no row. All of it is bounded, and none is kept for any one page.
import type { Run } from "../index.js";

const MOST_NOTES = 10_000;
const LONGEST_NOTE = 2000;

export interface Note {
  tick: number;
  text: string;
}

/** `malformed` and `late` are answers that came, and could not be used. */
export interface Fault {
  kind: string;
  message: string;
  /** How many in a row. */
  count: number;
  tick: number;
  retryAt: number;
}

const UNUSABLE: Record<string, string> = { shape: "malformed", freshness: "late" };

export class LiveStatus {
  readonly notes: Note[] = [];
  /** Lines that a model is still writing, by body. */
  readonly drafts = new Map<number, { to: number; words: string }>();
  /** The requests that have been handed out and not answered, by body. */
  readonly asks = new Map<number, { job: string; tick: number; atMs: number }>();
  /** The latest failure of a mind, until one answers again. */
  fault: Fault | undefined;
  readonly #stops: (() => void)[];

  constructor(readonly run: Run) {
    const settle = (body: number): void => void (this.drafts.delete(body), this.asks.delete(body));
    const failed = (fault: Omit<Fault, "count">): Fault => ({ ...fault, count: (this.fault?.count ?? 0) + 1 });
    this.#stops = [
      run.on("notice", ({ text }) => this.note(text)),
      run.on("note", ({ text, tick }) => this.note(text, tick)),
      run.on("ask", ({ body, job, tick }) => this.asks.set(body, { job, tick, atMs: performance.now() })),
      run.on("line", ({ body, to, words }) => this.drafts.set(body, { to, words })),
      run.on("verdict", ({ body, kind, check = "", why = "", tick }) => {
        if (kind === "direct" || kind === "step") return;
        settle(body);
        this.fault = UNUSABLE[check] ? failed({ kind: UNUSABLE[check], message: why, tick, retryAt: tick }) : undefined;
      }),
      run.on("fault", ({ body, kind, message, tick, retryAt }) => {
        settle(body);
        this.fault = failed({ kind, message, tick, retryAt });
      }),
    ];
  }

  note(text: string, tick = this.run.tick): void {
    if (this.notes.push({ tick, text: text.slice(0, LONGEST_NOTE) }) > MOST_NOTES) this.notes.shift();
  }

  close(): void {
    for (const stop of this.#stops) stop();
  }
}
