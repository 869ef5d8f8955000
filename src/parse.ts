import { z } from "zod";
import { hint, MoonvaleError, UsageError } from "./errors.js";

function keysAt(schema: unknown, path: readonly PropertyKey[]): string[] {
  if (schema instanceof z.ZodArray) return keysAt(schema.element, path.slice(1));
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return keysAt(schema.unwrap(), path);
  if (!(schema instanceof z.ZodObject)) return [];
  return path.length === 0 ? Object.keys(schema.shape) : keysAt(schema.shape[String(path[0])], path.slice(1));
}

function explain(schema: z.ZodType, issue: z.core.$ZodIssue): string {
  const place = issue.path.length > 0 ? `${z.core.toDotPath(issue.path)}: ` : "";
  if (issue.code !== "unrecognized_keys") return place + issue.message;
  const key = issue.keys[0] ?? "";
  return `${place}there is no key "${key}". ${hint(key, keysAt(schema, issue.path))}`;
}

/** Checks something read from outside. A misspelt key is reported first, since it explains the other faults. */
export function parse<T>(schema: z.ZodType<T>, value: unknown, what: string, Failure = MoonvaleError): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { issues } = result.error;
  const issue = issues.find((each) => each.code === "unrecognized_keys") ?? issues[0]!;
  throw new Failure(`${what}: ${explain(schema, issue)}`);
}

/** Checks the arguments of a library call. */
export function parseArgument<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  return parse(schema, value, what, UsageError);
}
