// A request in flight, as the plain data from which the very same request can be made again.
import { z } from "zod";
import { Reading } from "../protocol/world-messages.js";
import { Want } from "./agenda.js";

export const Errand = z.object({
  /** Its place among the run's requests, its tick, and how long the body's stream was then. */
  asking: z.object({ seq: z.int(), tick: z.int(), rows: z.int() }),
  turn: z.union([
    z.object({ body: z.int(), job: Want.shape.job, want: Want }),
    z.object({ body: z.int(), job: z.enum(["plan", "reflect"]) }),
  ]),
  reading: Reading,
  mind: z.string().optional(),
  embeds: z.array(z.string()),
  /** Whether it only catches up on vectors. */
  isBehind: z.boolean(),
});
export type Errand = z.infer<typeof Errand>;
