// Writes a world's declarations as a TypeScript interface, which world-types.ts reads.
import { z } from "zod";
import type { LuaValue } from "../protocol/codec.js";
import { luaRecord, luaText } from "../protocol/shapes.js";
import { Data } from "../protocol/world-messages.js";

const Item = z.object({ type: z.string(), options: z.array(z.unknown()).optional() });
const Arg = Item.extend({ name: z.string(), default: z.unknown().optional(), of: Item.optional() });
type Arg = z.infer<typeof Arg>;
const Signature = z.object({ name: z.string(), args: z.array(Arg) });

export const Shapes = z.object({
  name: luaText,
  axes: z.array(z.string()),
  kinds: z.array(z.object({ name: z.string(), fields: luaRecord(z.array(z.custom<LuaValue>())) })),
  state: Data,
  measures: z.array(z.string()),
  events: z.array(luaText),
  has_other_events: z.boolean(),
  verbs: z.array(Signature),
  inputs: z.array(Signature),
  queries: z.array(Signature.extend({ answer: z.array(Arg) })),
});

type Member = [key: string, type: string, isOptional?: boolean];

const quoted = (value: unknown): string => JSON.stringify(value);
const union = (types: string[]): string => [...new Set(types)].join(" | ") || "never";
const listOf = (type: string): string => (/^\w+$/.test(type) ? `${type}[]` : `Array<${type}>`);
const member = ([key, type, isOptional]: Member): string =>
  `${/^[A-Za-z_]\w*$/.test(key) ? key : quoted(key)}${isOptional ? "?" : ""}: ${type}`;
const inline = (members: Member[]): string =>
  members.length > 0 ? `{ ${members.map(member).join("; ")} }` : "Record<string, never>";
const block = (members: Member[]): string =>
  members.length > 0 ? `{\n${members.map((each) => `  ${member(each).replaceAll("\n", "\n  ")};\n`).join("")}}` : "{}";

/** An empty table could become a list or a record, and says nothing of what it will hold. */
function typeOf(value: LuaValue): string {
  if (typeof value === "bigint") return "number";
  if (value === null || value instanceof Uint8Array || value instanceof Map) return "unknown";
  if (typeof value !== "object") return typeof value;
  if (Array.isArray(value)) return value.length > 0 ? listOf(union(value.map(typeOf))) : "unknown";
  return inline(membersOf(value as Record<string, LuaValue>));
}

const membersOf = (values: Record<string, LuaValue>): Member[] =>
  Object.keys(values)
    .sort()
    .map((key) => [key, typeOf(values[key]!)]);

const fieldsOf = (fields: Record<string, LuaValue[]>): Member[] =>
  Object.keys(fields)
    .sort()
    .map((key) => [key, union(fields[key]!.map(typeOf))]);

/** The file stands alone, so that a page's project needs none of Node's types. */
export function typescriptOf(shapes: z.infer<typeof Shapes>): string {
  const words = shapes.name.match(/[\p{L}\p{N}]+/gu) ?? [];
  const name = `${words.map((word) => word[0]!.toUpperCase() + word.slice(1)).join("")}World`.replace(
    /^(?=\p{N})/u,
    "_",
  );
  const coordinate = (axis: string): Member => [axis, axis === "node" ? "string | number" : "number"];
  const given: Record<string, string> = {
    body: "string | number",
    place: "{ x: number; y: number }",
    point: "Array<number | string>",
    integer: "number",
    text: "string",
  };
  const shown = {
    ...given,
    body: `${name}["bodies"][keyof ${name}["bodies"]]`,
    point: inline(shapes.axes.map(coordinate)),
  };
  const valueType = (arg: Pick<Arg, "type" | "options" | "of">, types: typeof given): string => {
    if (arg.of) return listOf(valueType(arg.of, types));
    return arg.type === "choice" ? union(arg.options!.map(quoted)) : (types[arg.type] ?? arg.type);
  };
  const toGive = (args: Arg[]): Member[] =>
    args.map((arg) => [arg.name, valueType(arg, given), arg.default !== undefined]);
  const toRead = (args: Arg[]): Member[] => args.map((arg) => [arg.name, valueType(arg, shown)]);

  const optionalTexts = ["doing", "called", "profile", "persona", "mind", "model"];
  const body = block([
    ["id", "number"],
    ["name", "string"],
    ["alive", "boolean"],
    ["busy", "boolean"],
    ...shapes.axes.map(coordinate),
    ...optionalTexts.map((key): Member => [key, "string", true]),
    ["temperature", "number", true],
    ["player", "boolean", true],
    ["away", "boolean", true],
  ]);
  const steps = shapes.verbs.map((verb) =>
    inline([["verb", quoted(verb.name)], ...toGive(verb.args), ["reason", "string", true]]),
  );
  const world = block([
    [
      "bodies",
      block(
        shapes.kinds.map((kind) => [
          kind.name,
          `Body & ${inline([["kind", quoted(kind.name)], ...fieldsOf(kind.fields)])}`,
        ]),
      ),
    ],
    ["state", block(membersOf(shapes.state))],
    ["measures", block(shapes.measures.map((measure) => [measure, "number"]))],
    ["events", union([...shapes.events.map(quoted), ...(shapes.has_other_events ? ["(string & {})"] : [])])],
    ["steps", steps.map((step) => `\n  | ${step}`).join("") || "never"],
    ["inputs", block(shapes.inputs.map((input) => [input.name, inline(toGive(input.args))]))],
    [
      "queries",
      block(
        shapes.queries.map((query) => [
          query.name,
          block([
            ["args", inline(toRead(query.args))],
            ["answer", inline(toGive(query.answer))],
          ]),
        ]),
      ),
    ],
  ]);
  const head = "// Written by `moonvale types`. After a change to the world, run that again.";
  return `${head}\n\ninterface Body ${body}\n\nexport interface ${name} ${world.replaceAll(": \n", ":\n")}\n`;
}
