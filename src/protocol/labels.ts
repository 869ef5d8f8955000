// What people are shown in place of a world's own names. None of it is in a prompt, a hash or a digest.
import { z } from "zod";
import { luaRecord, luaText } from "./shapes.js";

const Label = z.object({
  /** Shown in place of the name. For an outcome, it is a whole sentence. */
  label: luaText.optional(),
  unit: luaText.optional(),
  what: luaText.optional(),
  /** Words for some of a state's values, by the value as text. */
  values: luaRecord(luaText).optional(),
  /** Whether a state holds a body or its id, and otherwise stands for no one. */
  body: z.boolean().optional(),
  /** Whether a state is bookkeeping, which a table leaves out. */
  internal: z.boolean().optional(),
});
export type Label = z.infer<typeof Label>;

const named = luaRecord(Label);

/** Each by name. `state` covers the world's own state, the state and meters of bodies, and variables. */
export const Labels = z.object({ measures: named, fields: named, state: named, outcomes: named });
export type Labels = z.infer<typeof Labels>;
