import type { Query } from "../protocol/mind-messages.js";
import type { MemoryRow } from "./memory.js";
import type { Models, Thought } from "../models/settings.js";

/** A row that came to mind, with its three scores, each from 0 to 1 (relevance can be negative), and their weighted sum. */
export interface Recalled {
  row: MemoryRow;
  recency: number;
  weight: number;
  relevance: number;
  score: number;
}

type Settings = Pick<Thought, `recall_${"rows" | "half_life_ticks" | "recency" | "weight" | "relevance"}`>;

interface Recalling {
  rows: readonly MemoryRow[];
  tick: number;
  settings: Settings;
  models?: Models | undefined;
}

/**
 * The cosine of each text to a question, from vectors of length 1. It is 0 where one is missing or of another size.
 * The loop takes four vectors and two numbers at a time, which JavaScript runs a third faster than one by one.
 */
export function relevanceTo(
  question: Float32Array | undefined,
  texts: readonly string[],
  vectors: readonly (Float32Array | undefined)[],
): (text: string) => number {
  if (!question?.length) return () => 0;
  const [asked, none] = [Float64Array.from(question), new Float32Array(question.length)];
  const usable = (at: number): Float32Array => (vectors[at]?.length === asked.length ? vectors[at] : none);
  const [cosines, places] = [new Float64Array(texts.length + 3), new Map<string, number>()];
  for (let at = 0; at < texts.length; at += 4)
    dotFour(asked, usable(at), usable(at + 1), usable(at + 2), usable(at + 3), cosines, at);
  texts.forEach((text, at) => places.set(text, at));
  return (text) => cosines[places.get(text)!]!;
}

function dotFour(
  asked: Float64Array,
  a: Float32Array,
  b: Float32Array,
  c: Float32Array,
  d: Float32Array,
  out: Float64Array,
  at: number,
): void {
  const odd = asked.length % 2;
  const first = odd * asked[0]!;
  let sumA = first * a[0]!;
  let sumB = first * b[0]!;
  let sumC = first * c[0]!;
  let sumD = first * d[0]!;
  for (let i = odd; i < asked.length; i += 2) {
    const x = asked[i]!;
    const y = asked[i + 1]!;
    sumA += x * a[i]! + y * a[i + 1]!;
    sumB += x * b[i]! + y * b[i + 1]!;
    sumC += x * c[i]! + y * c[i + 1]!;
    sumD += x * d[i]! + y * d[i + 1]!;
  }
  out[at] = sumA;
  out[at + 1] = sumB;
  out[at + 2] = sumC;
  out[at + 3] = sumD;
}

function scored(row: MemoryRow, tick: number, relevance: number, settings: Settings): Recalled {
  const recency = Math.exp((Math.LN2 * (row.tick - tick)) / settings.recall_half_life_ticks);
  const weight = row.weight / 10;
  const score =
    settings.recall_recency * recency + settings.recall_weight * weight + settings.recall_relevance * relevance;
  return { row, recency, weight, relevance, score };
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
  if (settings.recall_rows === 0) return [];
  const best: Recalled[] = [];
  let bar = -Infinity;
  for (let i = rows.length - 1; i >= 0; i--) {
    const row = rows[i]!;
    const recalled = scored(row, tick, relevanceOf(row.text), settings);
    const { score } = recalled;
    if (score <= bar) continue;

    const twin = best.findIndex((other) => other.row.text === row.text);
    if (twin >= 0 && best[twin]!.score >= score) continue;
    if (twin >= 0) best.splice(twin, 1);
    best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, recalled);
    if (best.length > settings.recall_rows) best.pop();
    if (best.length === settings.recall_rows) bar = best.at(-1)!.score;
  }
  return best;
}

/** Vectors are made only when they can change the outcome: with few enough texts, all of them come to mind. */
export function textsToEmbed(rows: readonly MemoryRow[], settings: Settings): string[] {
  const texts =
    settings.recall_relevance > 0 && settings.recall_rows > 0 ? [...new Set(rows.map((row) => row.text))] : [];
  return texts.length > settings.recall_rows ? texts : [];
}

/** Vectors are known by what their model was sent, and some models need to be told which text is the question. */
export const asDocument = (models: Models | undefined, text: string): string =>
  `${models?.embedding?.document_prefix ?? ""}${text}`;

export const toEmbed = (models: Models | undefined, question: string, texts: string[]): string[] => [
  `${models?.embedding?.query_prefix ?? ""}${question}`,
  ...texts.map((text) => asDocument(models, text)),
];

function fitting(query: Query): (row: MemoryRow) => boolean {
  const { since = -Infinity, before = Infinity, between, conversation, not_said } = query;
  const texts = new Set(query.except);
  const events = new Set(query.except_events);
  const isBetween = ({ body, saidBy, about: [to] }: MemoryRow): boolean =>
    (saidBy === between && (to ?? body) === body) || (saidBy === body && to === between);
  const conversationOf = ({ saidBy, data }: MemoryRow): unknown =>
    saidBy !== undefined && (data as { conversation?: number } | undefined)?.conversation;
  return (row) =>
    row.tick >= since &&
    row.tick < before &&
    !texts.has(row.text) &&
    !events.has(row.event) &&
    !(not_said && row.saidBy === not_said.by && row.tick < not_said.before) &&
    (between === undefined || isBetween(row)) &&
    (conversation === undefined || conversationOf(row) === conversation);
}

/** Answers a job's query of a body's rows. core/mind/thought.lua says what each key of one means. */
export async function recallFor(
  { rows: stream, tick, settings, models }: Recalling,
  query: Query,
  embed: ((texts: string[]) => Promise<Float32Array[]>) | undefined,
): Promise<Recalled[]> {
  const { question, count, latest = Infinity } = query;
  const rows = stream.filter(fitting(query)).slice(-latest);
  const wanted = { ...settings, recall_rows: count ?? settings.recall_rows };
  const texts = question !== undefined && embed ? textsToEmbed(rows, wanted) : [];
  const [asked, ...vectors] = texts.length > 0 ? await embed!(toEmbed(models, question!, texts)) : [];
  const relevanceOf = relevanceTo(asked, texts, vectors);
  if (count === undefined) return rows.map((row) => scored(row, tick, relevanceOf(row.text), settings));
  return retrieve(rows, tick, relevanceOf, wanted);
}
