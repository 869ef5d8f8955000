// A tape is JSON Lines: a header, then records in the order they happened. It never holds a verdict.
import { z } from "zod";
import { MoonvaleError } from "../errors.js";
import { parsedJson } from "../json.js";
import { parse } from "../parse.js";
import { Shown } from "../protocol/mind-messages.js";
import { Models, Thought } from "./settings.js";

export const TAPE_VERSION = 2;

export const Params = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));

const Mark = z.object({ tape: z.literal("moonvale"), version: z.literal([1, TAPE_VERSION]) });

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
  /** The fingerprint of the built-in parts that made its prompts. */
  parts: z.string().optional(),
});

/** Format 1 has the body's name, and no `id`. */
const Ask = z.object({
  type: z.literal("ask"),
  seq: z.int(),
  tick: z.int(),
  id: z.int().optional(),
  body: z.string(),
  job: z.string(),
});

const Usage = { tokensIn: z.number(), tokensOut: z.number(), estimated: z.boolean().optional() };

const TapedCall = z.object({
  /** The model, or the name of a mind of the user's own. */
  model: z.string(),
  /** The whole request as text, which a replay must match byte for byte. */
  prompt: z.string(),
  /** The temperature and seed, when the answer was sampled. One of 0 is for a model that took no notice of it. */
  sampling: z.tuple([z.number(), z.number()]).optional(),
  answer: z.string(),
  /** All that the model wrote, when the answer was wrapped in more. */
  raw: z.string().optional(),
  /** What it thought first. It is empty if its server said only that it did. */
  thinking: z.string().optional(),
  cut: z.boolean(),
  ...Usage,
});

const Failure = z.object({
  kind: z.string(),
  message: z.string(),
  model: z.string().optional(),
  prompt: z.string().optional(),
});

/** The model calls that a mind of the user's own said it had made. */
const Spent = z.object({ calls: z.int(), ...Usage });

// Only as much as can be handed to the seam, which judges the rest.
const flat = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const orTableOf = <T extends z.ZodType>(item: T) => z.union([flat, z.array(item), z.record(z.string(), item)]);
export const Steps = z.array(z.record(z.string(), orTableOf(orTableOf(flat))));

/** How a policy weighed the actions that its mask allowed. */
export const PolicyScores = z.object({
  checkpoint: z.string(),
  digest: z.string(),
  /** DQN gives each action's value, and PPO its probability. */
  measure: z.enum(["value", "probability"]),
  scores: z.array(z.object({ action: z.string(), score: z.number() })),
});
export type PolicyScores = z.infer<typeof PolicyScores>;

export const Choice = PolicyScores.extend({
  /** An index into the world's actions, or -1 if the mask allows none. */
  action: z.int(),
  memory: z.array(z.number()),
});

/** The key of a step machine's decision among its rows. */
export const DecisionId = z.object({ task: z.string(), n: z.int() });

/** What an asking came to. It is all that a replay needs. */
export const Result = z
  .object({
    steps: Steps,
    /** Rows for the body to remember. */
    statements: z.array(z.object({ text: z.string(), evidence: z.array(z.number()) })),
    /** Whatever else a job gives, such as a schedule. */
    data: z.unknown(),
    unreadable: z.enum(["empty", "cut", "malformed"]),
    why: z.string(),
    /** The rows in the prompt, best first. */
    recalled: Shown,
    policy: PolicyScores,
    decision: DecisionId,
    /** What a policy carries to the next tick. */
    memory: z.array(z.number()),
  })
  .partial();

const Landing = z.object({
  type: z.literal("landing"),
  seq: z.int(),
  tick: z.int(),
  calls: z.array(TapedCall),
  failure: Failure.optional(),
  spent: Spent.optional(),
  /** Absent after a failure, and in format 1, whose calls core/mind/format_1.lua reads. */
  result: Result.optional(),
});

const TapeRecord = z.discriminatedUnion("type", [
  Ask,
  Landing,
  z.object({ type: z.literal("vector"), text: z.string(), vector: z.base64() }),
  z.object({ type: z.literal("input"), tick: z.int(), input: z.unknown() }),
  // Format 1 marks where stopped asking started again.
  z.object({ type: z.literal("restart"), tick: z.int() }),
  z.object({ type: z.literal("end"), tick: z.int() }),
]);

export type TapeHeader = z.infer<typeof WorldHeader>;
export type ScriptHeader = z.infer<typeof ScriptHeader>;
export type TapeRecord = z.infer<typeof TapeRecord>;
export type Ask = Omit<z.infer<typeof Ask>, "type">;
export type TapedCall = z.infer<typeof TapedCall>;
export type Steps = z.infer<typeof Steps>;
export type Choice = z.infer<typeof Choice>;
export type Result = z.infer<typeof Result>;
export type Landing = z.infer<typeof Landing>;

export interface Tape<Header = TapeHeader> {
  name: string;
  header: Header;
  asks: Map<number, Ask>;
  landings: Map<number, Landing>;
  /** Its askings and landings, in the order that they were made. */
  timeline: (z.infer<typeof Ask> | Landing)[];
  vectors: Map<string, Float32Array>;
  inputs: { tick: number; input: unknown }[];
  /** The last tick that the tape speaks of. */
  lastTick: number;
}

export interface TapeWriter {
  /** In a file, the record is on disk when this returns. */
  write(record: TapeRecord): void;
  /** Resolves once a store has all that has been written. */
  flush?(): Promise<void>;
  /** `isWhole` is false when an error stopped the run. */
  close(isWhole: boolean): void;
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

export function vectorFrom(text: string): Float32Array {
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
    asks: new Map(),
    timeline: [],
    landings: new Map(),
    vectors: new Map(),
    inputs: [],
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
    else tape.lastTick = Math.max(tape.lastTick, record.tick);
    // What was in flight when a run stopped is asked again when it goes on.
    if (record.type === "landing" || (record.type === "ask" && !tape.asks.has(record.seq))) tape.timeline.push(record);
    if (record.type === "ask") tape.asks.set(record.seq, record);
    if (record.type === "landing") tape.landings.set(record.seq, record);
    if (record.type === "input") tape.inputs.push(record);
  }
  tape.timeline.sort((a, b) => a.tick - b.tick);
  return tape;
}
