// A tape is JSON Lines: a header, then records in the order they happened. It never holds a verdict.
import { z } from "zod";
import { MoonvaleError } from "../errors.js";
import { parsedJson } from "../json.js";
import { parse } from "../parse.js";
import { Models, Thought } from "./settings.js";

export const TAPE_VERSION = 1;

export const Params = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));

const Mark = z.object({ tape: z.literal("moonvale"), version: z.literal(TAPE_VERSION) });

export const ScriptHeader = Mark.extend({ script: z.string() });

const WorldHeader = Mark.extend({
  world: z.string(),
  seed: z.int(),
  params: Params,
  /** Absent when no model was attached. */
  models: Models.optional(),
  minds: z.array(z.string()),
  /** The digest of each of those minds that is a checkpoint. */
  policies: z.record(z.string(), z.string()).optional(),
  thought: Thought,
});

const Ask = z.object({ type: z.literal("ask"), seq: z.int(), tick: z.int(), body: z.string(), job: z.string() });

const Usage = { tokensIn: z.number(), tokensOut: z.number(), estimated: z.boolean().optional() };

const Call = z.object({
  /** The model, or the name of a mind of the user's own. */
  model: z.string(),
  /** The whole request as text, which a replay must match byte for byte. */
  prompt: z.string(),
  /** The temperature and seed, when the temperature is above 0. */
  sampling: z.tuple([z.number(), z.number()]).optional(),
  answer: z.string(),
  /** All that the model wrote, when the answer was wrapped in more. */
  raw: z.string().optional(),
  cut: z.boolean(),
  ...Usage,
});

/** `step` counts the request's calls from 0, embeddings among them. */
const Failure = z.object({ step: z.int(), kind: z.string(), message: z.string(), prompt: z.string().optional() });

/** The model calls that a mind of the user's own said it had made. */
const Spent = z.object({ mind: z.string(), calls: z.int(), ...Usage });

const Landing = z.object({
  type: z.literal("landing"),
  seq: z.int(),
  tick: z.int(),
  calls: z.array(Call),
  failure: Failure.optional(),
  spent: Spent.optional(),
});

const TapeRecord = z.discriminatedUnion("type", [
  Ask,
  Landing,
  z.object({ type: z.literal("vector"), text: z.string(), vector: z.base64() }),
  z.object({ type: z.literal("input"), tick: z.int(), input: z.unknown() }),
  z.object({ type: z.literal("restart"), tick: z.int() }),
  z.object({ type: z.literal("end"), tick: z.int() }),
]);

export type TapeHeader = z.infer<typeof WorldHeader>;
export type ScriptHeader = z.infer<typeof ScriptHeader>;
export type TapeRecord = z.infer<typeof TapeRecord>;
export type Ask = Omit<z.infer<typeof Ask>, "type">;
export type Call = z.infer<typeof Call>;
export type Failure = z.infer<typeof Failure>;
export type Spent = z.infer<typeof Spent>;
export type Landing = z.infer<typeof Landing>;

export interface Tape<Header = TapeHeader> {
  name: string;
  header: Header;
  asks: Ask[];
  landings: Map<number, Landing>;
  vectors: Map<string, Float32Array>;
  inputs: { tick: number; input: unknown }[];
  restarts: Set<number>;
  /** The last tick that the tape speaks of. */
  lastTick: number;
}

export function vectorText(vector: Float32Array): string {
  const view = new DataView(new ArrayBuffer(4 * vector.length));
  for (let i = 0; i < vector.length; i++) view.setFloat32(4 * i, vector[i]!, true);
  let binary = "";
  // In pieces, since each byte becomes an argument.
  for (let at = 0; at < view.byteLength; at += 4096)
    binary += Reflect.apply(String.fromCharCode, null, new Uint8Array(view.buffer.slice(at, at + 4096))) as string;
  return btoa(binary);
}

function vectorFrom(text: string): Float32Array {
  const binary = atob(text);
  const [view, vector] = [new DataView(new ArrayBuffer(binary.length)), new Float32Array(binary.length >> 2)];
  for (let i = 0; i < binary.length; i++) view.setUint8(i, binary.charCodeAt(i));
  for (let i = 0; i < vector.length; i++) vector[i] = view.getFloat32(4 * i, true);
  return vector;
}

function parseHeader(name: string, line: string, shape: z.ZodType): unknown {
  const mark = z.object({ tape: z.literal("moonvale"), version: z.number() }).safeParse(parsedJson(line)).data;
  if (!mark) throw new MoonvaleError(`${name} is not a Moonvale tape. Make one with --live --record`);
  if (mark.version > TAPE_VERSION) {
    throw new MoonvaleError(`${name} is a tape of version ${mark.version}, from a newer Moonvale. Upgrade to play it`);
  }
  const isScripts = ScriptHeader.safeParse(parsedJson(line)).success;
  if (isScripts !== (shape === ScriptHeader)) {
    const [kind, command] = isScripts ? ["script", "lua"] : ["world", "run"];
    throw new MoonvaleError(`${name} is the tape of a ${kind}. Use it with moonvale ${command}`);
  }
  return parse(shape, parsedJson(line), `${name}:1`);
}

/** `shape` is the header to expect: a world's, unless it is given. */
export function parseTape<Header = TapeHeader>(name: string, text: string, shape?: z.ZodType<Header>): Tape<Header> {
  const [first, ...lines] = text.split(/\r\n?|\n/).flatMap((line, i) => (line.trim() ? [{ line, number: i + 1 }] : []));
  const header = parseHeader(name, first?.line ?? "", shape ?? WorldHeader) as Header;
  const tape: Tape<Header> = {
    name,
    header,
    asks: [],
    landings: new Map(),
    vectors: new Map(),
    inputs: [],
    restarts: new Set(),
    lastTick: 0,
  };
  for (const { line, number } of lines) {
    const json = parsedJson(line);
    // A kill can leave half a line, but only at the very end and with no line break after it.
    if (json === undefined && number === lines.at(-1)!.number && !/[\r\n]\s*$/.test(text)) break;
    if (json === undefined)
      throw new MoonvaleError(`${name}:${number}: this line is not JSON. Restore the tape, or record it again`);
    const record = parse(TapeRecord, json, `${name}:${number}`);
    if (record.type === "vector") tape.vectors.set(record.text, vectorFrom(record.vector));
    else tape.lastTick = record.tick;
    if (record.type === "ask") tape.asks[record.seq] = record;
    if (record.type === "landing") tape.landings.set(record.seq, record);
    if (record.type === "input") tape.inputs.push(record);
    if (record.type === "restart") tape.restarts.add(record.tick);
  }
  return tape;
}
