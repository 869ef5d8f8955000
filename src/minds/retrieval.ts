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

/** Four sums side by side run about twice as fast as one, since each addition need not wait for the last. */
export function dot(a: Float32Array, b: Float32Array): number {
  let s0 = 0,
    s1 = 0,
    s2 = 0,
    s3 = 0,
    i = 0;
  for (const end = a.length - 3; i < end; i += 4) {
    s0 += a[i]! * b[i]!;
    s1 += a[i + 1]! * b[i + 1]!;
    s2 += a[i + 2]! * b[i + 2]!;
    s3 += a[i + 3]! * b[i + 3]!;
  }
  for (; i < a.length; i++) s0 += a[i]! * b[i]!;
  return s0 + s1 + s2 + s3;
}

/**
 * The best rows, best first; of equals, the newer. Only the best row of each text is kept, so repeats cannot crowd
 * out the rest. It is exact: a row goes unscored only when a perfect cosine could not bring it in.
 */
export function retrieve(
  rows: readonly MemoryRow[],
  tick: number,
  relevanceOf: (text: string) => number,
  settings: Settings,
): Recalled[] {
  const best: Recalled[] = [];
  const cosines = new Map<string, number>();
  let bar = -Infinity;
  for (let i = rows.length - 1; i >= 0; i--) {
    const row = rows[i]!;
    const recency = Math.exp((Math.LN2 * (row.tick - tick)) / settings.recall_half_life_ticks);
    const weight = row.weight / 10;
    const sure = settings.recall_recency * recency + settings.recall_weight * weight;
    if (sure + settings.recall_relevance <= bar) continue;

    let relevance = cosines.get(row.text);
    if (relevance === undefined) cosines.set(row.text, (relevance = Math.min(1, relevanceOf(row.text))));
    const score = sure + settings.recall_relevance * relevance;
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
