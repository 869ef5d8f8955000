// What core/mind/ sends to the host. A world's own parts run there, so all of it is checked.
import { z } from "zod";
import { emptyAsRecord, luaText } from "./shapes.js";
import { Observation, Reading } from "./world-messages.js";

/** A job that a body is due for. */
export const Wanted = z.object({
  body: z.int(),
  job: z.string(),
  /** On chat models. */
  calls: z.int(),
  /** The tick from which it could have been asked. */
  since: z.number().default(0),
  uses_rows: z.boolean().default(false),
});
export type Wanted = z.infer<typeof Wanted>;

export const Begun = z.object({ body: z.int(), mind: luaText.optional(), calls: z.int(), is_due: z.boolean() });
export type Begun = z.infer<typeof Begun>;

export const Query = z.preprocess(
  emptyAsRecord,
  z
    .strictObject({
      question: luaText,
      count: z.int().min(0),
      latest: z.int().min(1),
      since: z.number(),
      before: z.number(),
      between: z.int(),
      conversation: z.int(),
      except: z.array(luaText),
      except_events: z.array(luaText),
      not_said: z.object({ by: z.int(), before: z.number() }),
    })
    .partial(),
);
export type Query = z.infer<typeof Query>;

const Chat = z
  .object({
    role: z.enum(["hero", "small"]),
    model: luaText,
    messages: z.array(z.object({ role: z.enum(["system", "user", "assistant"]), content: luaText })),
    schema: luaText.optional(),
    max_tokens: z.number(),
    context_tokens: z.int(),
    temperature: z.number().min(0),
    is_usual_temperature: z.boolean().optional(),
    seed: z.int(),
  })
  .transform(({ schema, max_tokens, context_tokens, is_usual_temperature, ...rest }, context) => {
    try {
      const parsed = schema === undefined ? undefined : (JSON.parse(schema) as object);
      return {
        ...rest,
        ...(is_usual_temperature && { isUsualTemperature: true }),
        schema: parsed,
        maxTokens: max_tokens,
        contextTokens: context_tokens,
      };
    } catch {
      context.addIssue("its schema is not JSON");
      return z.NEVER;
    }
  });

export const Shown = z.array(
  z.object({ row: z.int(), recency: z.number(), weight: z.number(), relevance: z.number() }),
);

/** What a job wants next, or has come to. */
export const JobStep = z.discriminatedUnion("type", [
  z.object({ type: z.literal("recall"), query: Query }),
  z.object({ type: z.literal("chat"), chat: Chat, stream: z.object({ key: z.string(), to: z.int() }).optional() }),
  z.object({ type: z.literal("fault"), kind: z.string(), message: luaText }),
  z.object({ type: z.literal("result"), json: luaText, shown: Shown.optional() }),
]);
export type JobStep = z.infer<typeof JobStep>;

const Cause = z.object({ heard: luaText, to: z.int(), question: luaText, refusal: luaText }).partial();
export const Occasion = z.object({ reading: Reading, cause: z.preprocess(emptyAsRecord, Cause) });
export const PolicyInput = z.object({ observation: Observation, memory: z.array(z.number()) });
