// The settings of configs/models.json and configs/thought.json. docs/minds.md says what each one does.
import { z } from "zod";

const count = z.int().min(1);
const whole = z.int().min(0);
const factor = z.number().min(0);

export const ModelName = z.strictObject({
  name: z.string().min(1),
  digest: z
    .string()
    .regex(/^(sha256:)?[0-9a-f]{8,64}$/i, "a digest is 8 to 64 hexadecimal digits")
    .optional(),
});
export const ChatRole = ModelName.extend({ max_tokens: count, temperature: factor });

export const Models = z.strictObject({
  hero: ChatRole,
  small: ChatRole,
  embedding: ModelName.nullable(),
  context_tokens: z.int().min(256),
  timeout_seconds: z.number().positive().max(3600),
});

export const ModelChanges = Models.extend({
  hero: ChatRole.partial(),
  small: ChatRole.partial(),
}).partial();

export const Thought = z.strictObject({
  wake_ticks: count,
  in_flight: count.max(256).nullable(),
  /** With 0, an answer lands at the boundary where it was asked, and no habit acts in between. */
  lockstep_ticks: z.int().min(0),
  plan_steps: count,
  plan_reasons: z.boolean(),
  plan_speech: z.boolean(),
  /** Absent, and so false, in a tape or a stored run that was made before there was a choice. */
  full_texts: z.boolean().optional(),
  plans_in_a_row: count,
  lines_in_a_row: count,
  priority_per_weight: factor,
  priority_most_ticks: whole,
  recall_rows: count,
  recall_half_life_ticks: count,
  recall_recency: factor,
  recall_weight: factor,
  recall_relevance: factor,
  recent_rows: count,
  catch_up_rows: count,
  embed_batch: count,
  reflect_weight: count.nullable(),
  reflect_questions: count.max(8),
  reflect_statements: count.max(8),
  reflection_weight: count.max(10),
  conversation_lines: count,
  greet_ticks: count.nullable(),
  retell_hops: whole,
  retell_ticks: count,
  max_calls: whole.nullable(),
  max_tokens: whole.nullable(),
});

export const ThoughtChanges = Thought.partial();

export type ChatRole = z.infer<typeof ChatRole>;
export type Models = z.infer<typeof Models>;
export type ModelChanges = z.infer<typeof ModelChanges>;
export type Thought = z.infer<typeof Thought>;
export type ThoughtChanges = z.infer<typeof ThoughtChanges>;

function given<T extends object>(changes: T | undefined): T {
  return Object.fromEntries(Object.entries(changes ?? {}).filter(([, value]) => value !== undefined)) as T;
}

/** A pinned digest belongs to its model, so it does not carry over to another name. */
function changedRole(role: ChatRole, changes: Partial<ChatRole> | undefined): ChatRole {
  const { digest, ...rest } = role;
  return { ...rest, ...(changes?.name === undefined && digest ? { digest } : {}), ...given(changes) };
}

export function changedModels(models: Models, changes: ModelChanges | undefined): Models {
  const [hero, small] = [changedRole(models.hero, changes?.hero), changedRole(models.small, changes?.small)];
  return { ...models, ...given(changes), hero, small };
}

export function changedThought(thought: Thought, changes: ThoughtChanges | undefined): Thought {
  return { ...thought, ...given(changes) };
}
