import { z } from "zod";
import { hint, MoonvaleError, UsageError } from "./errors.js";

// zod compiles a schema on its first use, which costs a start more than it saves unless the schema is used often.
const WORTH_COMPILING = 10;
const uses = new WeakMap<z.ZodType, number>();

function misspelt(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "unrecognized_keys" || !(issue.inst instanceof z.ZodObject)) return undefined;
  const [key = ""] = issue.keys;
  return `there is no key "${key}". ${hint(key, Object.keys(issue.inst.shape))}`;
}

/** Checks something read from outside. A misspelt key is reported first, since it explains the other faults. */
export function parse<T>(schema: z.ZodType<T>, value: unknown, what: string, Failure = MoonvaleError): T {
  const count = uses.get(schema) ?? 0;
  if (count < WORTH_COMPILING) uses.set(schema, count + 1);
  const result = schema.safeParse(value, { error: misspelt, jitless: count < WORTH_COMPILING });
  if (result.success) return result.data;
  const { issues } = result.error;
  const issue = issues.find((each) => each.code === "unrecognized_keys") ?? issues[0]!;
  const place = issue.path.length > 0 ? `${z.core.toDotPath(issue.path)}: ` : "";
  throw new Failure(`${what}: ${place}${issue.message}`);
}

/** Checks the arguments of a library call. */
export function parseArgument<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  return parse(schema, value, what, UsageError);
}
