// Hosted models take only a part of JSON Schema, and refuse a request that goes beyond it.
import type { JSONSchema7 as Schema } from "json-schema";

function inWords({ minimum, maximum, maxLength, minItems, maxItems }: Schema): string[] {
  return [
    minimum !== undefined && `at least ${minimum}`,
    maximum !== undefined && `at most ${maximum}`,
    maxLength !== undefined && `at most ${maxLength} characters`,
    minItems !== undefined && `at least ${minItems} items`,
    maxItems !== undefined && `at most ${maxItems} items`,
  ].filter((each) => each !== false);
}

const eachOf = (schemas: unknown[] | undefined): Schema[] | undefined =>
  schemas?.map((each) => strictSchema(each as Schema));

/** The same schema with its bounds put into words, a type beside its options, and every object closed and complete. */
export function strictSchema(schema: Schema): Schema {
  const { type, enum: options, anyOf, oneOf, items, properties, description } = schema;
  const words = [description ?? [], inWords(schema)].flat().join("; ");
  const inner = Object.entries(properties ?? {}).map(([name, each]) => [name, strictSchema(each as Schema)] as const);
  return {
    ...Object.fromEntries(Object.entries(schema).filter(([keyword]) => !/^(min|max|oneOf)/.test(keyword))),
    type: type ?? (options && (typeof options[0] as "string" | "number" | "boolean")),
    description: words || undefined,
    anyOf: eachOf(anyOf ?? oneOf),
    items: items && strictSchema(items as Schema),
    ...(properties && {
      properties: Object.fromEntries(inner),
      required: Object.keys(properties),
      additionalProperties: false,
    }),
  };
}
