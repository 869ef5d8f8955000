// The settings of configs/models.json and configs/thought.json. docs/models.md and docs/minds.md explain them.
import { z } from "zod";
import { hint, UsageError } from "../errors.js";
import { parsedJson } from "../json.js";
import { parseArgument } from "../parse.js";

const count = z.int().min(1);
const whole = z.int().min(0);
const factor = z.number().min(0);

const ThinkingLevel = z.enum(["off", "low", "medium", "high"]);
export type ThinkingLevel = z.infer<typeof ThinkingLevel>;

/** The names under which a key is passed, in a request or in an address. */
export const SECRET_NAME =
  /^(x[-_])?(key|token|sig|code)$|(api|subscription).?key|(api|access|auth).?token|secret|authorization|password/i;

const RequestChanges = z
  .record(z.string(), z.json())
  .refine(
    (fields) => [...JSON.stringify(fields).matchAll(/"([^"]*)":/g)].every(([, name]) => !SECRET_NAME.test(name!)),
    'this is kept with the run, so it cannot hold a key. Name the variable that has it in "key_variable"',
  );
/** Fields to add to a request or, with `null`, to drop. */
export type RequestChanges = z.infer<typeof RequestChanges>;

/** For a million tokens. */
const Price = z.strictObject({ input: factor, output: factor.optional() });
const ChatPrice = Price.required();
export type Price = z.infer<typeof Price>;

const Role = z.strictObject({
  name: z.string().min(1),
  digest: z
    .string()
    .regex(/^(sha256:)?[0-9a-f]{8,64}$/i, "a digest is 8 to 64 hexadecimal digits")
    .optional(),
  request: RequestChanges.optional(),
  price: Price.optional(),
  requests_per_minute: count.optional(),
  tokens_per_minute: count.optional(),
});
const ChatRole = Role.extend({
  max_tokens: count,
  /** Without one, speech and turns are sampled, and all else is not. */
  temperature: factor.optional(),
  price: ChatPrice.optional(),
  thinking: ThinkingLevel.optional(),
  thinking_tokens: count.optional(),
});
const EmbeddingRole = Role.extend({ query_prefix: z.string().optional(), document_prefix: z.string().optional() });

export const CHAT_ROLES = ["hero", "small"] as const;
export const ROLES = [...CHAT_ROLES, "embedding"] as const;
export type RoleName = (typeof ROLES)[number];

/** What a run goes by, and keeps. It holds no address: one from a stranger's tape would be sent the user's key. */
export const Models = z.strictObject({
  hero: ChatRole,
  small: ChatRole,
  embedding: EmbeddingRole.nullable(),
  context_tokens: z.int().min(256),
  timeout_seconds: z.number().positive().max(3600),
  retry_seconds: factor.optional(),
  /** By name, for any chat model, such as a body's own. These win over a role's. */
  prices: z.record(z.string(), ChatPrice).optional(),
});

export const ModelChanges = Models.extend({
  hero: ChatRole.partial(),
  small: ChatRole.partial(),
  embedding: EmbeddingRole.partial().nullable(),
}).partial();

export const Thought = z.strictObject({
  wake_ticks: count,
  in_flight: count.max(256).nullable(),
  /** With 0, an answer lands at the boundary where it was asked, and no habit acts in between. */
  lockstep_ticks: z.int().min(0),
  plan_steps: count,
  plan_reasons: z.boolean(),
  plan_speech: z.boolean(),
  /** Absent, and so false, in a tape or a stored run that was made before there was a choice. */
  full_texts: z.boolean().optional(),
  plans_in_a_row: count,
  lines_in_a_row: count,
  priority_per_weight: factor,
  priority_most_ticks: whole,
  recall_rows: whole,
  recall_half_life_ticks: count,
  recall_recency: factor,
  recall_weight: factor,
  recall_relevance: factor,
  recent_rows: count,
  catch_up_rows: count,
  embed_batch: count,
  reflect_weight: count.nullable(),
  reflect_questions: whole.max(8),
  reflect_statements: count.max(8),
  reflection_weight: count.max(10),
  conversation_lines: count,
  greet_ticks: count.nullable(),
  retell_hops: whole,
  retell_ticks: count,
  // A tape or a stored run from before there were these has none, and goes by the defaults in core/mind/settings.lua.
  small_talk_ticks: count.optional(),
  retell_tries: whole.optional(),
  prompt_notes: count.optional(),
  schedule_hours: z
    .array(z.number().min(0).lt(24))
    .max(48)
    .refine((hours) => new Set(hours).size === hours.length, "each hour may stand only once")
    .optional(),
  revise_weight: count.optional(),
  off: z.array(z.string()).optional(),
  /** Parts that were asked for by name, and which the world must therefore have. */
  on: z.array(z.string()).optional(),
  max_calls: whole.nullable(),
  max_tokens: whole.nullable(),
});

export const ThoughtChanges = Thought.omit({ on: true })
  .extend({
    /** Turns these parts on or off, and leaves the others as they were. */
    parts: z.record(z.string(), z.boolean()),
  })
  .partial();

export type Role = z.infer<typeof Role>;
export type EmbeddingRole = z.infer<typeof EmbeddingRole>;
export type ChatRole = z.infer<typeof ChatRole>;
export type Models = z.infer<typeof Models>;
export type ModelChanges = z.infer<typeof ModelChanges>;
export type Thought = z.infer<typeof Thought>;
export type ThoughtChanges = z.infer<typeof ThoughtChanges>;

function given<T extends object>(changes: T | undefined): T {
  return Object.fromEntries(Object.entries(changes ?? {}).filter(([, value]) => value !== undefined)) as T;
}

/** A digest, a price and prefixes belong to their model, so they do not carry over to another name. */
function changedRole<T extends EmbeddingRole>(role: T, changes: Partial<T> | undefined): T {
  const { digest, price: _price, query_prefix: _query, document_prefix: _document, ...rest } = role;
  if ((changes?.name ?? role.name) !== role.name) return { ...rest, ...given(changes) } as T;
  // Naming a model again takes whichever build the server has now.
  return given({ ...role, digest: changes?.name === undefined ? digest : undefined, ...given(changes) });
}

/** As their makers' model cards give them: the first for a question, and the second for a text to be found. */
const PREFIXES: [RegExp, string, string?][] = [
  [/nomic-embed/i, "search_query: ", "search_document: "],
  [/embeddinggemma/i, "task: search result | query: ", "title: none | text: "],
  [/qwen3-embedding|e5.*instruct/i, "Instruct: Find the memories that bear on a question\nQuery: "],
  [/\be5-/i, "query: ", "passage: "],
  [/arctic-embed(2|.*v2)/i, "query: "],
  [
    /mxbai-embed|arctic-embed|\bbge-(small|base|large)(?!-zh)/i,
    "Represent this sentence for searching relevant passages: ",
  ],
];

/** Prefixes are written into the settings, so that a stored run keeps those that it began with. */
export function withPrefixes(role: EmbeddingRole): EmbeddingRole {
  const [, query_prefix, document_prefix] = PREFIXES.find(([family]) => family.test(role.name)) ?? [];
  return { ...given({ query_prefix, document_prefix }), ...role };
}

function changedEmbedding(role: Models["embedding"], changes: ModelChanges["embedding"]): Models["embedding"] {
  if (changes === undefined) return role;
  if (changes === null) return null;
  const name = changes.name ?? role?.name;
  if (name === undefined) throw new UsageError('the embedding role needs a "name"');
  return withPrefixes(changedRole(role ?? { name }, changes));
}

export const setsTemperature = ({ request = {} }: Role): boolean => JSON.stringify(request).includes('"temperature":');

export function changedModels(models: Models, changes: ModelChanges | undefined): Models {
  const changed = {
    ...models,
    ...given(changes),
    hero: changedRole(models.hero, changes?.hero),
    small: changedRole(models.small, changes?.small),
    embedding: changedEmbedding(models.embedding, changes?.embedding),
  };
  for (const name of CHAT_ROLES) {
    const role = changed[name];
    if (role.thinking === "off" && role.thinking_tokens)
      throw new UsageError(`${name}.thinking_tokens does nothing while its "thinking" is "off". Take one away`);
    if (role.temperature && setsTemperature(role))
      throw new UsageError(
        `a temperature of ${role.temperature} does nothing while ${name}.request changes that field. Take one away`,
      );
  }
  return changed;
}

export type RateLimits = Record<"requests_per_minute" | "tokens_per_minute", number>;

/** A vendor's limits are for a model, so roles that share one keep to the tightest that any of them gives. */
export function rateLimitsOf(models: Models, model: string): RateLimits {
  const roles = ROLES.map((name) => models[name]).filter((role) => role?.name === model);
  const least = (key: keyof RateLimits): number => Math.min(...roles.map((role) => role![key] ?? Infinity));
  return { requests_per_minute: least("requests_per_minute"), tokens_per_minute: least("tokens_per_minute") };
}

/** `first` is the role to go by, if two have the model. */
export function priceOf(models: Models, model: string, first: RoleName = "hero"): Price | undefined {
  if (Object.hasOwn(models.prices ?? {}, model)) return models.prices![model];
  return [first, ...ROLES].map((name) => models[name]).find((role) => role?.name === model && role.price)?.price;
}

export const costOf = ({ input, output = 0 }: Price, tokensIn: number, tokensOut: number): number =>
  (input * tokensIn + output * tokensOut) / 1e6;

export function changedThought(thought: Thought, changes: ThoughtChanges | undefined): Thought {
  const { parts = {}, ...settings } = given(changes);
  const changed = { ...thought, ...settings };
  for (const [name, isOn] of Object.entries(parts)) {
    const [to, from] = isOn ? (["on", "off"] as const) : (["off", "on"] as const);
    changed[to] = [...new Set([...(changed[to] ?? []), name])];
    changed[from] &&= changed[from].filter((each) => each !== name);
  }
  return changed;
}

const SETTINGS = Object.keys(ThoughtChanges.shape);
const WORDS: Record<string, boolean | null> = { on: true, off: false, none: null };

/**
 * Settings and parts by name, as typed: `{ recall_rows: "0", notes: "off" }`. A name that is no setting's is a part's.
 */
export function thoughtFrom(typed: Record<string, string | number | boolean | null>): ThoughtChanges {
  const entries = Object.entries(typed).map(([name, text]): [string, unknown] => {
    const word = String(text).trim().toLowerCase();
    const value = Object.hasOwn(WORDS, word) ? WORDS[word] : parsedJson(word);
    if (["off", "parts", "schedule_hours"].includes(name))
      throw new UsageError(`"${name}" holds several values. Give it in a file of thought settings, or write PART=off`);
    if (!SETTINGS.includes(name) && typeof value !== "boolean")
      throw new UsageError(`there is no thought setting "${name}", and a part is on or off. ${hint(name, SETTINGS)}`);
    return [name, value === undefined ? text : value];
  });
  const settings = Object.fromEntries(entries.filter(([name]) => SETTINGS.includes(name)));
  const parts = entries.filter(([name]) => !SETTINGS.includes(name));
  const changes = { ...settings, parts: parts.length > 0 ? Object.fromEntries(parts) : undefined };
  return given(parseArgument(ThoughtChanges, changes, "think"));
}
