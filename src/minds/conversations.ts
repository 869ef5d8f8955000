// Rows of speech as lines, and lines as conversations.
import { z } from "zod";
import { type MemoryRow, wordsOf } from "./memory.js";

export const LineData = z.object({ conversation: z.int().optional(), about: z.string().optional() }).catch({});

/** A line may name a body without being said to it. */
export const listenerOf = ({ text, about }: Pick<MemoryRow, "text" | "about">): number | undefined =>
  text.slice(0, -wordsOf({ text }).length - 1).includes(" said to ") ? about[0] : undefined;

interface Said {
  tick: number;
  conversation?: number | undefined;
  speaker: number | string;
  listener: number | string | undefined;
}

/** Where a world numbers no conversations, one is what two bodies say to each other with no long silence. */
export class Conversations<Line extends Said> {
  /** In the order that they began. */
  readonly all: Line[][] = [];
  readonly #latest = new Map<number | string, Line[]>();

  constructor(readonly silenceTicks: number) {}

  add(line: Line): void {
    const key = line.conversation ?? JSON.stringify([String(line.speaker), String(line.listener ?? "")].sort());
    const lines = this.#latest.get(key);
    if (lines && line.tick - lines.at(-1)!.tick <= this.silenceTicks) lines.push(line);
    else this.#latest.set(key, this.all[this.all.push([line]) - 1]!);
  }
}

export interface Line extends Said {
  /** The id of its row. */
  id: number;
  speaker: number;
  listener: number | undefined;
  words: string;
  /** The topic of the note that it passed on. */
  about?: string | undefined;
}
export type Conversation = Line[];

/** The conversations of one body's stream, less those that it only overheard. */
export function conversationsIn(stream: readonly MemoryRow[], silenceTicks: number): Conversation[] {
  const conversations = new Conversations<Line>(silenceTicks);
  for (const row of stream) {
    const { id, tick, saidBy: speaker, data = {} } = row;
    if (speaker !== undefined)
      conversations.add({ id, tick, speaker, listener: listenerOf(row), words: wordsOf(row), ...LineData.parse(data) });
  }
  const body = stream[0]?.body;
  return conversations.all.filter((lines) => lines.some((line) => line.speaker === body || line.listener === body));
}
