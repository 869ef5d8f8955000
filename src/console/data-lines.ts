// What a job proposed in place of steps, in words.
import { z } from "zod";

export const onTheClock = (hour: number): string =>
  `${Math.floor(hour)}:${String(Math.round((hour % 1) * 60)).padStart(2, "0")}`;

const whether = (going: boolean): string => (going ? "will go" : "will not go");

/** The results of the built-in jobs, which a world's own job may give too. */
const Known = z.union([
  z
    .strictObject({ blocks: z.array(z.object({ hour: z.number(), activity: z.string(), place: z.string() })) })
    .transform(({ blocks }) =>
      blocks.map(({ hour, activity, place }) => `${onTheClock(hour)} ${activity} at ${place}`),
    ),
  z
    .strictObject({ topic: z.string(), going: z.boolean(), reason: z.string() })
    .transform(({ topic, going, reason }) => [`${whether(going)} to ${topic}: "${reason}"`]),
  z
    .strictObject({ ties: z.array(z.object({ name: z.string(), text: z.string() })) })
    .transform(({ ties }) => ties.map(({ name, text }) => `of ${name}: "${text}"`)),
  z
    .object({
      from: z.int(),
      text: z.string(),
      place: z.string().optional(),
      at: z.int().optional(),
      going: z.boolean().optional(),
    })
    .transform(({ text, place, at, going }) => [
      `"${text}"`,
      ...(going === undefined ? [] : [`${whether(going)} to ${place} for tick ${at}`]),
    ]),
]);

const shown = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

/** A line for each part of a ledger row's `data`. */
export function linesOfData(data: unknown): string[] {
  const fields = typeof data === "object" && data !== null && !Array.isArray(data) ? Object.entries(data) : [];
  const general = fields.length > 0 ? fields.map(([name, value]) => `${name}: ${shown(value)}`) : [shown(data)];
  return Known.safeParse(data).data ?? general;
}
