// Questions that someone looking on can put to a run's memories. They leave no trace in it.
import type { MemoryRow } from "../minds/memory.js";
import { type Recalled, relevanceTo, retrieve } from "../minds/retrieval.js";
import type { Thought } from "../minds/settings.js";
import type { Chronicle } from "./chronicle.js";

/** How one body first came to hear of something. */
export interface Hearing {
  body: string;
  from: string;
  tick: number;
  text: string;
}

export async function recalled(
  { tick, scheduler }: Chronicle,
  rows: MemoryRow[],
  question: string,
  thought: Thought,
): Promise<Recalled[]> {
  const texts = [...new Set(rows.map(({ text }) => text))];
  const [asked, ...vectors] = (await scheduler?.source.peek([question, ...texts])) ?? [];
  return retrieve(rows, tick, relevanceTo(asked, texts, vectors), thought);
}

export function hearings(chronicle: Chronicle, rows: MemoryRow[], words: string): Hearing[] {
  const [first, nameOf] = [new Map<number, Hearing>(), (id: number) => chronicle.member(id).name];
  for (const { kind, body, saidBy, tick, text } of rows) {
    const spoken = kind === "heard" ? text.slice(text.indexOf('"')).toLowerCase() : "";
    if (spoken && !first.has(body) && spoken.includes(words.toLowerCase()))
      first.set(body, { body: nameOf(body), from: nameOf(saidBy!), tick, text });
  }
  return [...first.values()];
}
