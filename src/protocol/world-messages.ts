// What a world's Lua sends to the host. World code is untrusted, so all of it is checked.
import { z } from "zod";
import type { LuaValue } from "./codec.js";
import { Labels } from "./labels.js";
import { Contract } from "./observations/layout.js";
import { withTokens } from "./observations/tokens.js";
import { emptyAsRecord, luaRecord, luaText } from "./shapes.js";

const ids = z.array(z.int());
const scalar = z.union([luaText, z.boolean(), z.custom<number>((value) => typeof value === "number")]);
const anyNumber = z.union([z.number(), z.bigint().transform(Number)]);
export const Data = luaRecord(z.custom<LuaValue>());

export const CHECKS = ["shape", "vocabulary", "grounding", "law", "reach", "freshness"] as const;
export type Check = (typeof CHECKS)[number];

export const Verdict = z.object({
  ok: z.boolean(),
  /** The first check that failed. */
  check: z.enum(CHECKS).optional(),
  /** The step that failed it, counted from 1. */
  step: z.int().optional(),
  clause: z.int().optional(),
  why: luaText.optional(),
  /** The most ticks that an accepted plan will take, leaving out routines and walks. */
  ticks: z.number().optional(),
});

export const WorldEvent = z.object({
  tick: z.int(),
  name: z.string(),
  text: luaText,
  weight: z.int(),
  by: z.int().optional(),
  about: ids,
  audience: ids,
  data: z.custom<LuaValue>().optional(),
  speech: z.object({ to: z.int().optional(), words: luaText, weights: ids }).optional(),
});

export const Member = z.object({
  id: z.int(),
  name: luaText,
  alive: z.boolean(),
  has_persona: z.boolean(),
  mind: luaText.optional(),
  player: z.boolean().optional(),
  away: z.boolean().optional(),
  /** Whether it acts only when the world asks it. */
  turns: z.boolean().optional(),
});

export const Stumble = z.object({
  tick: z.int(),
  body: z.int(),
  verb: z.string(),
  check: z.enum(CHECKS),
  why: luaText,
  clause: z.int().optional(),
  /** The step, if no verdict has covered it: one of a routine, of a plan from world code, or at the end of a walk. */
  step: Data.optional(),
  /** Who chose what was refused, where that was no proposal. */
  from: z.enum(["habit", "world"]).optional(),
});
export const Measures = luaRecord(anyNumber);

/** The tracked fields of one kind's bodies at one tick. `values` has each body's in turn. */
export const Tracked = z
  .object({
    tick: z.int(),
    kind: z.string(),
    fields: z.array(z.string()),
    bodies: ids,
    values: z.array(z.union([anyNumber, z.boolean(), luaText])),
  })
  .refine(({ fields, bodies, values }) => values.length === fields.length * bodies.length);

/** What `w:ask` has put to a body. */
export const Question = z.object({ body: z.int(), text: luaText, verbs: z.array(z.string()), retries: z.int() });

/** What came of loading a save into a patched world. Each line is a sentence for the world's author. */
export const Patch = z.object({
  /** The version of the world that made the save. */
  from: z.int(),
  to: z.int(),
  /** What the load changed by itself, to fit the save in. */
  adjusted: z.array(luaText),
  /** What the patch changed, and the save does not have. */
  missed: z.array(luaText),
  /** What the save has, and the world no longer has a place for. */
  lost: z.array(luaText),
});
export type Patch = z.infer<typeof Patch>;

export const Report = z.object({
  patch: Patch.optional(),
  tick: z.int(),
  outcome: luaText.optional(),
  spoken: z.boolean().optional(),
  questions: z.array(Question).optional(),
  may_hold: z.boolean().optional(),
  has_queries: z.boolean().optional(),
  /** The queries that got no answer from the game, and whether each had defaults. */
  unanswered: luaRecord(z.boolean()).optional(),
  events: z.array(WorldEvent),
  arrivals: z.array(Member),
  stumbles: z.array(Stumble),
  samples: z.array(z.object({ tick: z.int(), values: Measures })),
  tracks: z.array(Tracked).optional(),
  printed: z.array(luaText),
  printed_at: z.array(z.int()).optional(),
  /** Who owes an answer, how many answers have been dropped in all, and who has just been given a default. */
  minds: z.object({ owing: ids, drops: z.int(), defaulted: ids }).optional(),
});

const Cell = z.object({ x: z.int(), y: z.int() });

const Single = z.object({
  name: z.string(),
  type: z.enum(["body", "place", "choice", "boolean", "integer", "number", "text"]),
  min: z.number().optional(),
  max: z.number().optional(),
  default: scalar.optional(),
  options: z.array(z.union([luaText, z.number()])).optional(),
  /** In a menu, the corners of a box of cells that a place may be chosen from. */
  from: Cell.optional(),
  to: Cell.optional(),
});

export const Argument = Single.extend({
  type: z.enum([...Single.shape.type.options, "list"]),
  default: z.union([scalar, z.array(z.union([scalar, Cell]))]).optional(),
  /** What a list holds. Its `min` and `max` count the items. */
  of: Single.optional(),
});

export const Verb = z.object({
  name: z.string(),
  what: luaText,
  ticks: z.int(),
  /** Whether it may take any number of ticks beyond those: a routine, or a verb that walks first. */
  open_ended: z.boolean().optional(),
  speech: z.boolean(),
  /** Whether it is speech that only those named can hear. */
  private: z.boolean().optional(),
  args: z.array(Argument),
});

export const WorldDescription = z.object({
  name: luaText,
  what: luaText.optional(),
  /** A description for people. Unlike `what`, it is in no prompt. */
  about: luaText.optional(),
  labels: Labels,
  hz: z.int(),
  /** The space in words, such as "12 by 8" or "no space". */
  space: z.string(),
  /** 0 in an aspatial world, as is `height`. */
  width: z.int(),
  height: z.int(),
  seam: z.object({ max_steps: z.int(), horizon_ticks: z.int(), fresh_ticks: z.int() }),
  /** In a world with a clock. Day 1 may have begun before the run did. */
  calendar: z.object({ day_ticks: z.int(), first_midnight: z.int() }).optional(),
  prompts: luaRecord(luaText),
  law: z.array(luaText),
  kinds: z.array(z.string()),
  meters: z.array(z.string()),
  affordances: z.array(z.string()),
  /** Every step that a mask speaks of. An action's id is its index. */
  actions: z.array(z.object({ name: luaText, step: z.looseObject({ verb: z.string() }) })),
  fields: z.array(z.string()),
  measures: z.array(z.string()),
  inputs: z.array(z.string()),
  queries: z.array(z.string()),
  params: z.array(
    z.object({ name: z.string(), what: luaText.optional(), default: scalar.optional(), value: scalar.optional() }),
  ),
  verbs: z.array(Verb),
  /** The `max` of the texts that have one of their own, by verb and argument. */
  text_limits: luaRecord(luaRecord(z.number())),
  commands: z.array(z.object({ name: z.string(), usage: luaText, what: luaText })),
});

export const Grounding = z.looseObject({ tick: z.int(), ids });

export const Reading = z.object({
  id: z.int(),
  name: luaText,
  persona: luaText.optional(),
  model: luaText.optional(),
  temperature: z.number().min(0).optional(),
  grounding: Grounding,
  state: z.array(z.object({ name: z.string(), value: scalar, max: z.number().optional(), unit: luaText.optional() })),
  here: z.array(z.object({ name: z.string(), value: anyNumber })),
  sight: z.array(z.object({ id: z.int(), name: luaText, distance: z.number() })),
  view: luaText.optional(),
  /** The part of `view` that names its places and the objects near it. */
  surroundings: luaText.optional(),
  menu: z.array(Verb),
});

/** docs/daily-life.md says what each key means. */
export const Note = z.object({
  text: luaText,
  topic: luaText.optional(),
  place: luaText.optional(),
  at: z.int().optional(),
  ticks: z.int().optional(),
  activity: z.string().optional(),
  going: z.boolean().optional(),
  reason: luaText.optional(),
  since: z.int(),
  from: z.int().optional(),
  origin: z.int().optional(),
  overheard: z.boolean().optional(),
  conversation: z.int().optional(),
});
export type Note = z.infer<typeof Note>;

/** One tick's reward, part by part. */
export const Reward = z.object({
  total: anyNumber,
  extrinsic: anyNumber,
  intrinsic: anyNumber,
  /** What a trainer should multiply its own measure of novelty by. */
  intrinsic_weight: anyNumber,
  shaping: luaRecord(anyNumber),
  modifiers: luaRecord(anyNumber),
  /** What normalising and clipping added to the parts above. */
  adjustment: anyNumber,
  retirement: anyNumber,
  /** The sum of the totals in this episode. */
  so_far: anyNumber,
});

/** What a policy is given. */
export const Observation = z
  .object({
    contract: Contract,
    senses: z.array(anyNumber),
    /** Whether each of the world's actions is worth taking. */
    mask: z.array(z.boolean()),
    position: z.array(anyNumber),
    /** The affordance that the body used in the last tick. */
    used: z.string().optional(),
    reward: Reward.optional(),
    done: z.boolean(),
    ending: z.enum(["died", "left", "retired"]).optional(),
  })
  .transform(withTokens);

/** The compiled world. A function appears as the word "function" and a hash of its code. */
export const Inspection = z.object({
  name: luaText,
  level: luaText.optional(),
  levels: z.array(z.object({ name: luaText, what: luaText.optional() })),
  hash: z.string(),
  families: z.array(
    z.object({
      name: z.string(),
      hash: z.string(),
      declarations: z.array(z.custom<LuaValue>()),
      file: luaText.optional(),
      line: z.int().optional(),
    }),
  ),
});

export const Tally = z.object({
  alive: z.int(),
  body_ticks: z.number(),
  defaults: z.int(),
  planned_ticks: luaRecord(z.number()),
  refused_when_due: luaRecord(z.number()),
  refused_habits: luaRecord(z.number()),
  last_refused_habit: luaText.optional(),
});

export const CommandResult = z.preprocess(
  emptyAsRecord,
  z.object({ text: luaText.optional(), steps: z.array(z.unknown()).optional(), again: z.boolean().optional() }),
);

export const WorldMap = z.object({ left: z.int(), top: z.int(), rows: z.array(z.array(luaText)) });

export type Verdict = z.infer<typeof Verdict>;
export type WorldEvent = z.infer<typeof WorldEvent>;
export type Member = z.infer<typeof Member>;
export type Stumble = z.infer<typeof Stumble>;
export type Tracked = z.infer<typeof Tracked>;
export type Question = z.infer<typeof Question>;
export type Report = z.infer<typeof Report>;
export type Argument = z.infer<typeof Argument>;
export type Verb = z.infer<typeof Verb>;
export type WorldDescription = z.infer<typeof WorldDescription>;
export type Grounding = z.infer<typeof Grounding>;
export type Reading = z.infer<typeof Reading>;
export type Observation = z.infer<typeof Observation>;
export type Inspection = z.infer<typeof Inspection>;
export type Tally = z.infer<typeof Tally>;
export type CommandResult = z.infer<typeof CommandResult>;
export type WorldMap = z.infer<typeof WorldMap>;

/** One step of a plan: a verb and its arguments. A body is given by its name or id. */
export interface Step {
  verb: string;
  reason?: string;
  [argument: string]: unknown;
}

/** A body as plain data. Its kind's state and meters stand beside these fields. */
export interface BodyView {
  id: number;
  name: string;
  kind: string;
  alive: boolean;
  /** Absent in an aspatial world, as is `y`. */
  x: number;
  y: number;
  /** Whether a step is under way or waiting in its mailbox. */
  busy: boolean;
  /** The verb of the step under way. */
  doing?: string;
  profile?: string;
  persona?: string;
  // oxlint-disable-next-line typescript/no-explicit-any -- each world declares its own state
  [state: string]: any;
}
