// What a live run says in passing and keeps in no row. All of it is bounded, and none is kept for any one page.
import type { Run, Stumble } from "../index.js";

const MOST_NOTES = 100;
const MOST_STUMBLES = 2000;
const LONGEST_NOTE = 2000;

export interface Note {
  tick: number;
  text: string;
}

export class LiveStatus {
  readonly notes: Note[] = [];
  readonly stumbles: Stumble[] = [];
  /** Lines that a model is still writing, by body. */
  readonly drafts = new Map<number, { to: number; words: string }>();
  /** The requests that have been handed out and not answered, by body. */
  readonly asks = new Map<number, { job: string; tick: number; atMs: number }>();
  /** The latest failure of a mind, until one answers again. */
  fault: { kind: string; message: string; count: number } | undefined;
  readonly #stops: (() => void)[];

  constructor(readonly run: Run) {
    const settle = (body: number): void => void (this.drafts.delete(body), this.asks.delete(body));
    this.#stops = [
      run.on("notice", ({ text }) => this.note(text)),
      run.on("print", (text) => this.note(text)),
      run.on("ask", ({ body, job, tick }) => this.asks.set(body, { job, tick, atMs: performance.now() })),
      run.on("line", ({ body, to, words }) => this.drafts.set(body, { to, words })),
      run.on("stumble", (stumble) => this.stumbles.push(stumble) > MOST_STUMBLES && this.stumbles.shift()),
      run.on("verdict", ({ body, kind }) => {
        if (kind === "direct" || kind === "step") return;
        settle(body);
        this.fault = undefined;
      }),
      run.on("fault", ({ body, kind, message }) => {
        settle(body);
        this.fault = { kind, message, count: (this.fault?.count ?? 0) + 1 };
      }),
    ];
  }

  note(text: string): void {
    if (this.notes.push({ tick: this.run.tick, text: text.slice(0, LONGEST_NOTE) }) > MOST_NOTES) this.notes.shift();
  }

  close(): void {
    for (const stop of this.#stops) stop();
  }
}
