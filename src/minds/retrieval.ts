import type { MemoryRow } from "./memory.js";
import type { Thought } from "./settings.js";

/** A row that came to mind, with its three scores, each from 0 to 1 (relevance can be negative), and their weighted sum. */
export interface Recalled {
  row: MemoryRow;
  recency: number;
  weight: number;
  relevance: number;
  score: number;
}

type Settings = Pick<Thought, `recall_${"rows" | "half_life_ticks" | "recency" | "weight" | "relevance"}`>;

/**
 * The cosine of each text to a question, from vectors of length 1. It is 0 where a vector is missing or of another size.
 * Four vectors go through the loop together, which reads the question a quarter as often and is half as fast again.
 */
export function relevanceTo(
  question: Float32Array | undefined,
  texts: readonly string[],
  vectors: readonly (Float32Array | undefined)[],
): (text: string) => number {
  if (!question) return () => 0;
  const [asked, none, cosines] = [
    Float64Array.from(question),
    new Float32Array(question.length),
    new Map<string | undefined, number>(),
  ];
  const usable = (vector: Float32Array | undefined): Float32Array => (vector?.length === asked.length ? vector : none);
  for (let at = 0; at < texts.length; at += 4) {
    const a = usable(vectors[at]);
    const b = usable(vectors[at + 1]);
    const c = usable(vectors[at + 2]);
    const d = usable(vectors[at + 3]);
    let sumA = 0;
    let sumB = 0;
    let sumC = 0;
    let sumD = 0;
    for (let i = 0; i < asked.length; i++) {
      const x = asked[i]!;
      sumA += x * a[i]!;
      sumB += x * b[i]!;
      sumC += x * c[i]!;
      sumD += x * d[i]!;
    }
    cosines
      .set(texts[at], sumA)
      .set(texts[at + 1], sumB)
      .set(texts[at + 2], sumC)
      .set(texts[at + 3], sumD);
  }
  return (text) => cosines.get(text)!;
}

/**
 * The best rows, best first; of equals, the newer. Only the best row of each text is kept, so repeats cannot crowd
 * out the rest.
 */
export function retrieve(
  rows: readonly MemoryRow[],
  tick: number,
  relevanceOf: (text: string) => number,
  settings: Settings,
): Recalled[] {
  const best: Recalled[] = [];
  let bar = -Infinity;
  for (let i = rows.length - 1; i >= 0; i--) {
    const row = rows[i]!;
    const recency = Math.exp((Math.LN2 * (row.tick - tick)) / settings.recall_half_life_ticks);
    const weight = row.weight / 10;
    const relevance = relevanceOf(row.text);
    const score =
      settings.recall_recency * recency + settings.recall_weight * weight + settings.recall_relevance * relevance;
    if (score <= bar) continue;

    const twin = best.findIndex((other) => other.row.text === row.text);
    if (twin >= 0 && best[twin]!.score >= score) continue;
    if (twin >= 0) best.splice(twin, 1);
    best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { row, recency, weight, relevance, score });
    if (best.length > settings.recall_rows) best.pop();
    if (best.length === settings.recall_rows) bar = best.at(-1)!.score;
  }
  return best;
}
