import { z } from "zod";
import type { LuaValue } from "../lua/codec.js";
import type { WorldEvent } from "../lua/world-messages.js";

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

/** Every body's stream. Streams only grow. */
export class Memory {
  readonly #rows: MemoryRow[] = [];
  readonly #streams = new Map<number, MemoryRow[]>();

  /** Every row, in the order written. */
  get rows(): readonly MemoryRow[] {
    return this.#rows;
  }

  stream(body: number): readonly MemoryRow[] {
    return this.#streams.get(body) ?? [];
  }

  write(fields: Omit<MemoryRow, "id">): MemoryRow {
    return this.keep({ ...fields, id: this.#rows.length + 1 });
  }

  /** Takes a row that has its id already, as the next of an earlier run's. */
  keep(row: MemoryRow): MemoryRow {
    this.#rows.push(row);
    const stream = this.#streams.get(row.body);
    if (stream) stream.push(row);
    else this.#streams.set(row.body, [row]);
    return row;
  }

  /** Writes one row for each of an event's audience. */
  witness({ tick, name, text, weight, by, about, audience, data, speech }: WorldEvent): MemoryRow[] {
    return audience.map((body, i) =>
      this.write({
        tick,
        body,
        kind: body === by ? "did" : speech ? "heard" : "saw",
        event: name,
        text,
        weight: speech?.weights[i] ?? weight,
        about,
        ...(speech && { saidBy: by }),
        ...(data !== undefined && { data }),
      }),
    );
  }
}
