// What core/world/views/life.lua shows to an onlooker.
import { z } from "zod";
import { luaRecord, luaText } from "./shapes.js";
import { Note, WorldDescription } from "./world-messages.js";

const Block = z.object({ hour: z.number(), activity: z.string(), place: luaText });

/** It runs from one dawn to the next, as a schedule does. */
const Day = z.object({
  calendar: WorldDescription.shape.calendar.unwrap(),
  number: z.int(),
  dawn: z.int(),
  /** Its dawn or, if that was later, the tick at which the episode began. */
  begins: z.int(),
  usual: z.array(Block),
  /** The blocks that its mind last chose for this day, if it has. */
  today: z.array(Block),
  /** The latest blocks and appointments that it came to and began, on any day. When it left each is not kept. */
  lived: z.array(z.object({ tick: z.int(), activity: z.string().optional(), place: luaText })),
  /** Whether earlier ones may have made way for these. */
  may_have_lived_more: z.boolean(),
  /** What each verb is seen as, such as "working" for `work`. */
  activities: luaRecord(luaText),
});

export const Life = z.object({
  /** For the living, in a world with schedules. */
  day: Day.optional(),
  place: luaText.optional(),
  /** What it can be seen to be doing. */
  activity: luaText.optional(),
  talking_with: z.array(luaText),
  notes: z.array(Note),
  /** What the world says that each other body is to it, and what it has lately thought of that one. */
  ties: z.array(z.object({ body: z.int(), given: luaText.optional(), latest: luaText.optional() })),
});
export type Life = z.infer<typeof Life>;

/** As its oldest note has it. */
export const News = Note.pick({ text: true, place: true, at: true }).extend({
  id: z.string(),
  topic: luaText,
  held_by: z.int(),
});
export type News = z.infer<typeof News>;

export const Spread = News.extend({
  /** In the order that they came by it. */
  holders: z.array(z.object({ body: z.int(), note: Note })),
  /** All whom some holder knows to have heard it, whether or not they hold a note of it. */
  heard_by: z.array(z.int()),
});
export type Spread = z.infer<typeof Spread>;
