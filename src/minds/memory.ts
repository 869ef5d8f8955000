import { z } from "zod";
import type { LuaValue } from "../protocol/codec.js";
import type { WorldEvent } from "../protocol/world-messages.js";

/** One row of a body's stream. */
export const MemoryRow = z.object({
  id: z.int(),
  tick: z.int(),
  body: z.int(),
  kind: z.enum(["saw", "did", "heard", "reflected"]),
  /** The name of the event or verb that it records. */
  event: z.string(),
  text: z.string(),
  /** From 1 to 10. */
  weight: z.int(),
  about: z.array(z.int()),
  saidBy: z.int().optional(),
  data: z.custom<LuaValue>().optional(),
  /** For a reflection, the ids of the rows that it rests on. */
  evidence: z.array(z.int()).optional(),
});
export type MemoryRow = z.infer<typeof MemoryRow>;

/** One row for each of an event's audience, numbered from `firstId`. */
export function rowsOf(event: WorldEvent, firstId: number): MemoryRow[] {
  const { tick, name, text, weight, by, about, audience, data, speech } = event;
  return audience.map((body, i) => ({
    id: firstId + i,
    tick,
    body,
    kind: body === by ? "did" : speech ? "heard" : "saw",
    event: name,
    text,
    weight: speech?.weights[i] ?? weight,
    about,
    ...(speech && { saidBy: by }),
    ...(data !== undefined && { data }),
  }));
}

/** What was said, in a row of speech. Its text ends with the words in double quotes, and has none among them. */
export const wordsOf = ({ text }: Pick<MemoryRow, "text">): string =>
  text.slice(text.lastIndexOf('"', text.length - 2) + 1, -1);
