// What a world's `brain` and `training` may say, with the defaults. `check` reads them too, with no trainer loaded.
import { z } from "zod";
import { MoonvaleError, UsageError } from "../errors.js";
import { emptyAsRecord } from "./shapes.js";
import type { Inspection } from "./world-messages.js";
import { parse } from "../parse.js";

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const table = <Shape extends z.ZodRawShape>(shape: Shape) => z.preprocess(emptyAsRecord, z.strictObject(shape));

const variant = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.strictObject({ type: z.literal(type), ...shape });

type Variant = z.ZodObject<{ type: z.ZodLiteral<string> }>;

const DEFAULT_TYPES = new Set<unknown>();

/** A table whose keys depend on its `type`. The first is the default, and a bare name stands for `{ type = name }`. */
function oneOf<const Variants extends readonly [Variant, ...Variant[]]>(...variants: Variants) {
  const types = variants.map(({ shape }) => shape.type.value);
  DEFAULT_TYPES.add(types[0]);
  const typed = (value: unknown): unknown => {
    const written = typeof value === "string" ? { type: value } : emptyAsRecord(value ?? {});
    return isTable(written) ? { type: types[0], ...written } : written;
  };
  return z.preprocess(typed, z.discriminatedUnion("type", variants, `choose from: ${types.join(", ")}`));
}

const count = (usual: number, most = 2 ** 24) => z.int().min(1).max(most).default(usual);
const share = (usual: number) => z.number().min(0).max(1).default(usual);
const below1 = (usual: number) => z.number().min(0).lt(1).default(usual);
const size = (usual: number) => z.number().min(0).default(usual);
const positive = (usual: number) => z.number().positive().default(usual);

const WIDEST = 4096;
/** How many steps PPO unrolls a recurrent brain over. */
export const USUAL_SEQUENCE = 8;

const stack = {
  layers: z.array(z.int().min(1).max(WIDEST)).max(16).default([128, 128]),
  activation: z.enum(["relu", "gelu", "swish", "tanh", "elu"]).default("relu"),
  dropout: below1(0),
  layer_norm: z.boolean().default(false),
};
const tokens = {
  ...stack,
  embedding: count(32, WIDEST),
  pool: z.enum(["mean", "attention"]).default("mean"),
  heads: z.int().min(1).max(64).optional(),
};

export const Brain = oneOf(
  variant("feedforward", stack),
  variant("dueling", stack),
  variant("token_set", tokens),
  variant("recurrent", { ...tokens, memory: count(32, WIDEST) }),
);

const moments = { rate: positive(1e-3), beta1: below1(0.9), beta2: below1(0.999), epsilon: positive(1e-8) };

const Optimizer = oneOf(
  variant("adam", moments),
  variant("adamw", { ...moments, weight_decay: size(0.01) }),
  variant("sgd", { rate: positive(0.01), momentum: below1(0.9) }),
  variant("rmsprop", { rate: positive(1e-3), decay: below1(0.99), epsilon: positive(1e-8) }),
);

const Schedule = oneOf(
  variant("constant", {}),
  variant("step_decay", { every_steps: count(100_000, Number.MAX_SAFE_INTEGER), factor: share(0.5) }),
  variant("cosine", { to: share(0) }),
  variant("exponential", { to: z.number().positive().max(1).default(0.1) }),
);

const room = { size: count(100_000), min_size: count(1000) };

const Replay = oneOf(
  variant("uniform", room),
  variant("prioritized", { ...room, alpha: share(0.6), beta: share(0.4) }),
  variant("sequence", { ...room, length: count(8, 64) }),
);

const Algorithm = oneOf(
  variant("ppo", {
    rollout: count(64, 4096),
    epochs: count(2, 100),
    batch: count(512, 65_536),
    sequence: z.int().min(1).max(64).optional(),
    lambda: share(0.95),
    clip: positive(0.2),
    entropy_weight: size(0.01),
    final_entropy_weight: z.number().min(0).optional(),
    value_weight: positive(0.5),
  }),
  variant("dqn", {
    double: z.boolean().default(true),
    batch: count(256, 65_536),
    update_every: count(4),
    target_every: z.int().min(1).optional(),
    loss: oneOf(
      variant("smooth_l1", { beta: positive(1) }),
      variant("huber", { delta: positive(1) }),
      variant("mse", {}),
    ),
    epsilon: table({ start: share(1), least: share(0.01), decay: share(0.995) }).prefault({}),
    replay: Replay,
  }),
);

const Novelty = table({
  layers: z.array(z.int().min(1).max(WIDEST)).max(16).default([256, 128]),
  features: count(128, WIDEST),
  rate: positive(1e-4),
  batch: count(128, 65_536),
  anneal: table({
    window: count(100),
    variance: size(100),
    life_share: share(0.4),
    decay: share(0.995),
    least: share(0.01),
  }).prefault({}),
});

const Curriculum = oneOf(
  variant("static", {}),
  variant("adversarial", {
    stages: z.array(z.number().min(0)).min(1).default([0.2, 0.5, 0.8, 1, 1]),
    window: count(100),
    advance: share(0.7),
    retreat: share(0.3),
    entropy: share(0.5),
  }),
);

const everySteps = z.int().min(1).optional();

export const Training = table({
  algorithm: Algorithm,
  steps: count(1_000_000, Number.MAX_SAFE_INTEGER),
  lanes: count(64, 65_536),
  discount: share(0.99),
  optimizer: Optimizer,
  schedule: Schedule,
  max_gradient_norm: positive(0.5),
  /** Left out, it is on where the world's reward asks the trainer for novelty. */
  novelty: z.preprocess((value) => (value === true ? {} : value), z.union([z.literal(false), Novelty])).optional(),
  curriculum: Curriculum,
  evaluation: table({ every_steps: everySteps, episodes: count(32) }).prefault({}),
  checkpoints: table({ every_steps: everySteps, keep: z.int().min(0).default(0) }).prefault({}),
});

export type Brain = z.output<typeof Brain>;
export type Training = z.output<typeof Training>;
export type Optimizer = Training["optimizer"];
export type Novelty = z.output<typeof Novelty>;
export type AlgorithmOf<Type> = Extract<Training["algorithm"], { type: Type }>;

export interface Settings {
  brain: Brain;
  training: Training;
}

/** Keys that take the place of the declared ones, table within table. A new `type` starts its table afresh. */
export type Changes = Record<string, unknown>;

function changed(declared: unknown, change: unknown): unknown {
  const [base, to] = [declared, change].map((value) => (typeof value === "string" ? { type: value } : value));
  if (!isTable(base) || !isTable(to) || !(isTable(declared) || isTable(change))) return change;
  const { type = base["type"] } = to;
  if (base["type"] === undefined ? type !== undefined && !DEFAULT_TYPES.has(type) : type !== base["type"])
    return change;
  return { ...base, ...Object.fromEntries(Object.entries(to).map(([key, each]) => [key, changed(base[key], each)])) };
}

const declaredIn = ({ families }: Inspection, family: string): unknown[] =>
  families.find(({ name }) => name === family)?.declarations ?? [];

export function rewardedKinds(inspection: Inspection): string[] {
  const [reward] = declaredIn(inspection, "reward") as { kinds?: string | string[] }[];
  return [reward?.kinds ?? (declaredIn(inspection, "kinds") as { name: string }[]).map(({ name }) => name)].flat();
}

function asksForNovelty(inspection: Inspection): boolean {
  const [reward] = declaredIn(inspection, "reward");
  const intrinsic = isTable(reward) && reward["intrinsic"];
  return isTable(intrinsic) && (intrinsic["novelty"] ?? "trainer") === "trainer";
}

/** The first setting that would have no effect beside the others, or that cannot work with them. */
function clash({ brain, training }: Settings, inspection: Inspection): string | undefined {
  const { algorithm, novelty, curriculum, checkpoints, steps } = training;
  const isRecurrent = brain.type === "recurrent";
  if ("pool" in brain && brain.pool === "mean" && brain.heads) return 'heads does nothing without pool = "attention"';
  if (brain.layers.length === 0 && (brain.dropout > 0 || brain.layer_norm))
    return "dropout and layer_norm do nothing without layers";
  if (checkpoints.keep > 0 && (checkpoints.every_steps ?? 0) >= steps)
    return "no checkpoint comes before the last, so there is none to keep. Lower every_steps";
  if (
    curriculum.type === "adversarial" &&
    !declaredIn(inspection, "meters").some((meter) => isTable(meter) && meter["passive"])
  )
    return "a curriculum scales the meters' passive drains, and this world has none";
  if (novelty && !asksForNovelty(inspection))
    return "novelty does nothing unless the reward weighs it. Give the reward intrinsic = { weight = 0.1 }";
  if (algorithm.type === "dqn") {
    const { replay } = algorithm;
    if (replay.min_size > Math.min(replay.size, steps))
      return "the replay's min_size is above its size or the steps, so it would never learn";
    return isRecurrent === (replay.type === "sequence")
      ? undefined
      : 'a recurrent brain and replay = "sequence" go together. Declare both or neither';
  }
  if (brain.type === "dueling") return 'a dueling brain gives action values, so it needs algorithm = "dqn"';
  if (brain.dropout > 0) return 'dropout would spoil the ratios that PPO clips. Remove it, or use algorithm = "dqn"';
  if (!isRecurrent) return algorithm.sequence ? "sequence does nothing unless the brain is recurrent" : undefined;
  return algorithm.rollout % (algorithm.sequence ?? USUAL_SEQUENCE)
    ? "rollout must be a multiple of sequence"
    : undefined;
}

/**
 * A world's brain and training, with `changes` made and the defaults filled in. A brain that is `kept` takes the
 * declared one's place. `pathOf` shows a file of the world's.
 */
export function settingsOf(
  inspection: Inspection,
  changes: {
    brain?: Changes | undefined;
    training?: Changes | undefined;
    steps?: number | undefined;
    kept?: Brain | undefined;
  } = {},
  pathOf = (file: string): string => file,
): Settings {
  const placeOf = (key: keyof Settings): string => {
    const { file, line } = inspection.families.find(({ name }) => name === key) ?? {};
    return file === undefined || changes[key] ? key : `${pathOf(file)}:${line}: ${key}`;
  };
  const read = <T>(key: keyof Settings, schema: z.ZodType<T>): T => {
    const [declared = {}] = declaredIn(inspection, key);
    const written = changed(emptyAsRecord(declared), changes[key] ?? {});
    return parse(schema, written, placeOf(key), changes[key] ? UsageError : MoonvaleError);
  };
  const settings = { brain: changes.kept ?? read("brain", Brain), training: read("training", Training) };
  settings.training.steps = changes.steps ?? settings.training.steps;
  const problem = clash(settings, inspection);
  if (problem) throw new MoonvaleError(`${placeOf("training")}: ${problem}`);
  settings.training.novelty ??= asksForNovelty(inspection) && Novelty.parse({});
  const { algorithm, steps, lanes } = settings.training;
  // A value reaches one step further back with each copy, so even a short training needs some dozens.
  if (algorithm.type === "dqn")
    algorithm.target_every ??= Math.min(1000, Math.ceil(steps / lanes / algorithm.update_every / 50));
  return settings;
}
