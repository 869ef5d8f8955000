import { z } from "zod";
import type { Tape } from "../models/tape.js";
import { parse } from "../parse.js";

/** A body's id, or its name in any case. */
export const Who = z.union([z.string(), z.int()], "a body is given by its name or id");
export type Who = z.infer<typeof Who>;

/** What drives a body: `habit`, a mind of the user's own, or else a model, which may differ from the run's. */
export const Cast = z
  .strictObject(
    { mind: z.string(), model: z.string(), temperature: z.number().min(0) },
    {
      error: (issue) =>
        issue.code === "invalid_type" ? 'give an object, such as { mind: "habit" } or { model: "NAME" }' : undefined,
    },
  )
  .partial()
  .refine(
    ({ mind, model, temperature }) => mind === undefined || (model ?? temperature) === undefined,
    "give a mind or a model, not both",
  );
export type Cast = z.infer<typeof Cast>;

/** Everything from outside that can change a run. Each is recorded with the tick that it arrived at. */
export const Input = z.discriminatedUnion("type", [
  z.object({ type: z.literal("propose"), who: Who, steps: z.unknown() }),
  z.object({ type: z.literal("send"), name: z.string(), args: z.unknown().optional() }),
  z.object({
    type: z.literal("answers"),
    answers: z.array(z.object({ name: z.string(), args: z.unknown(), answer: z.unknown() })),
  }),
  z.object({ type: z.literal("eval"), code: z.string() }),
  z.object({ type: z.literal("profile"), who: Who, profile: z.string() }),
  z.object({ type: z.literal("cast"), who: Who, driver: Cast }),
  z.object({ type: z.literal("pass"), who: Who }),
  z.object({ type: z.literal("player") }),
  z.object({ type: z.literal("reload") }),
  z.object({ type: z.literal("away"), who: Who, away: z.boolean() }),
  z.object({ type: z.literal("pause"), paused: z.boolean() }),
]);
export type Input = z.infer<typeof Input>;

/** An input from a tape or an earlier run, to be made again at its tick. */
export const Scripted = z.object({
  tick: z.int(),
  input: Input,
  /** Whether the run goes on without it if it no longer fits, as it may not in a fork. */
  optional: z.boolean().optional(),
});
export type Scripted = z.infer<typeof Scripted>;

export function scriptOf(tape: Tape): Scripted[] {
  return tape.inputs.map(({ tick, input }) => ({
    tick,
    input: parse(Input, input, `${tape.name}: the input at tick ${tick}`),
  }));
}
