// Questions that someone looking on can put to a run's memories. They leave no trace in it.
import type { MemoryRow } from "../minds/memory.js";
import { type Recalled, relevanceTo, retrieve } from "../minds/recall.js";
import type { Thought } from "../models/settings.js";
import { folded } from "../names.js";
import type { RunState } from "./state.js";

/** How one body first came to hear of something. */
export interface Hearing {
  body: string;
  from: string;
  tick: number;
  text: string;
}

export async function recalled(
  { tick, scheduler }: RunState,
  rows: MemoryRow[],
  question: string,
  thought: Thought,
): Promise<Recalled[]> {
  const texts = [...new Set(rows.map(({ text }) => text))];
  const [asked, ...vectors] = (await scheduler?.source.peek([question, ...texts])) ?? [];
  return retrieve(rows, tick, relevanceTo(asked, texts, vectors), thought);
}

export async function hearings(runState: RunState, words: string): Promise<Hearing[]> {
  const sought = folded(words);
  const first = new Map<number, MemoryRow>();
  for await (const page of runState.written.memoryPages()) {
    for (const row of page) {
      const spoken = row.kind === "heard" ? folded(row.text.slice(row.text.indexOf('"'))) : "";
      if (spoken && !first.has(row.body) && spoken.includes(sought)) first.set(row.body, row);
    }
  }
  const rows = [...first.values()];
  const nameOf = await runState.namesOf(rows.flatMap(({ body, saidBy }) => [body, saidBy!]));
  return rows.map(({ body, saidBy, tick, text }) => ({ body: nameOf(body), from: nameOf(saidBy!), tick, text }));
}
