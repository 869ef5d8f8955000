// What a sweep varies: its axes, the points that they make, and which point the others are compared with.
import { z } from "zod";
import { hint, UsageError } from "../../errors.js";
import { Questions } from "../../minds/questions.js";
import { ThoughtChanges } from "../../models/settings.js";
import { Params } from "../../models/tape.js";

export const MOST_RUNS = 100_000;

const Value = Params.valueType;
type Value = z.infer<typeof Value>;
/** A list of values is an axis. */
const Axes = z.record(z.string(), z.union([Value, z.array(Value).min(1)]));
const named = <T extends z.ZodType>(value: T) =>
  z.record(z.string(), value).refine((values) => Object.keys(values).length > 0, "give at least one");

export const Design = z.strictObject({
  seeds: z.array(z.int().min(0)).min(1),
  ticks: z.int().min(1).default(1000),
  params: Axes.default({}),
  /** Thought settings and parts of a mind, such as `{ recall_rows: [0, 8], notes: ["on", "off"] }`. */
  think: Axes.default({}),
  /** An axis of changes to the host's thought settings, by name. `think` comes on top of each. */
  presets: named(ThoughtChanges).optional(),
  law: z.array(z.unknown()).optional(),
  /** An axis of laws, by name. `null` is the world's own. */
  laws: named(z.array(z.unknown()).nullable()).optional(),
  /** Whether bodies with a persona ask the model servers. They do so in lockstep, so that load changes no result. */
  live: z.boolean().optional(),
  /** Whether every call is made anew, with nothing taken from the cache or put in it. */
  fresh: z.boolean().optional(),
  /** Chat models, each for both lines and plans. */
  models: z.array(z.string().min(1)).min(1).optional(),
  temperatures: z.array(z.number().min(0)).min(1).optional(),
  /** Questions for everyone at the end of each run. Their results are measures whose names begin with `survey.`. */
  survey: Questions.optional(),
  /** The value of each axis at the point that the others are compared with. By default, its first. */
  baseline: Params.optional(),
  /** Keeps its runs apart from those of an earlier sweep that was otherwise the same. */
  name: z.string().optional(),
});
export type Design = z.infer<typeof Design>;

/** One value from each axis. A preset and a law are given by name. */
export const Point = z.object({
  params: Params,
  think: Params.optional(),
  preset: z.string().optional(),
  law: z.string().optional(),
  model: z.string().optional(),
  temperature: z.number().optional(),
});
export type Point = z.infer<typeof Point>;

/** A point's values by the names of their axes. A parameter gives way to any other axis of its name. */
export function axesOf({ params, think, preset, law, model, temperature }: Point): Record<string, Value> {
  const others = Object.entries({ preset, ...think, law, model, temperature }).filter(
    ([, value]) => value !== undefined,
  );
  const isTaken = (name: string): boolean => others.some(([other]) => other === name);
  const own = Object.entries(params).map(([name, value]) => [isTaken(name) ? `set_${name}` : name, value]);
  return Object.fromEntries([...own, ...others]) as Record<string, Value>;
}

/** Every way to take one value from each list. */
function combinations<T>(lists: Record<string, T[]>): Record<string, T>[] {
  return Object.entries(lists).reduce<Record<string, T>[]>(
    (some, [name, values]) => some.flatMap((one) => values.map((value) => ({ ...one, [name]: value }))),
    [{}],
  );
}

const listed = (axes: z.infer<typeof Axes>): Record<string, Value[]> =>
  Object.fromEntries(Object.entries(axes).map(([name, values]) => [name, [values].flat()]));

export function pointsOf(design: Design): Point[] {
  const params = listed(design.params);
  const think = listed(design.think);
  const presets = design.presets ? Object.keys(design.presets) : [undefined];
  const laws = design.laws ? Object.keys(design.laws) : [undefined];
  const { models = [undefined], temperatures = [undefined] } = design;
  const lists = [design.seeds, presets, laws, models, temperatures, ...Object.values(params), ...Object.values(think)];
  const count = lists.reduce((product, list) => product * list.length, 1);
  if (count > MOST_RUNS) throw new UsageError(`this sweep has ${count} runs, over the limit of ${MOST_RUNS}. Split it`);
  return combinations<unknown>({
    params: combinations(params),
    preset: presets,
    think: Object.keys(think).length > 0 ? combinations(think) : [undefined],
    law: laws,
    model: models,
    temperature: temperatures,
  }) as Point[];
}

/** The index of the point that has each value of `baseline`, and the first value of every other axis. */
export function baselineAmong(points: Point[], baseline: Design["baseline"] = {}): number {
  const all = points.map(axesOf);
  const isSame = (a: Value | undefined, b: Value): boolean =>
    String(a).toLowerCase() === String(b).toLowerCase() || (typeof a === "number" && a === Number(b));
  const wanted = Object.entries(baseline);
  for (const [axis, value] of wanted) {
    if (!Object.hasOwn(all[0]!, axis))
      throw new UsageError(
        `the baseline names "${axis}", which is no axis of this sweep. ${hint(axis, Object.keys(all[0]!))}`,
      );
    const values = [...new Set(all.map((axes) => axes[axis]!))];
    if (!values.some((each) => isSame(each, value)))
      throw new UsageError(`the baseline has ${axis}=${value}, which is not swept. Choose from: ${values.join(", ")}`);
  }
  return all.findIndex((axes) => wanted.every(([axis, value]) => isSame(axes[axis], value)));
}
