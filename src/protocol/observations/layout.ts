// Where each number of an observation lies, by what core/world/views/senses/contract.lua says of a world.
import { z } from "zod";
import { luaText } from "../shapes.js";

const named = z.array(z.object({ name: luaText }));
const sensed = z.array(
  z.object({ name: luaText, width: z.int(), bounds: z.tuple([z.number(), z.number()]).optional() }),
);

const CoordinateSpace = z.object({
  form: z.literal("coordinates"),
  axes: z.array(z.string()),
  size: z.array(z.number()),
  is_grid: z.boolean(),
  wraps: z.boolean(),
  metric: z.enum(["euclidean", "manhattan", "chebyshev"]),
  reach: z.number(),
  window: z.number().optional(),
});
export type CoordinateSpace = z.infer<typeof CoordinateSpace>;

/** A space that works out its own numbers for where a body stands, and for the way to a thing. These are their names. */
const MeasuredSpace = z.object({
  form: z.literal("measured"),
  position: z.array(z.string()),
  way: z.array(z.string()),
});
export type MeasuredSpace = z.infer<typeof MeasuredSpace>;

export const Contract = z.object({
  space: z.discriminatedUnion("form", [CoordinateSpace, MeasuredSpace]),
  /** Whether each body's senses hold the affordances that it sees. If not, all are sent once in an episode. */
  has_sites_in_sight: z.boolean(),
  actions: z.int(),
  kinds: z.array(z.object({ name: luaText, meters: z.array(z.int()) })),
  meters: sensed,
  affordances: named,
  bodies: z.int(),
  slots: z.int(),
  items_in_sight: z.int(),
  items: named,
  item_variables: sensed,
  effects: named,
  variables: sensed,
  /** Whether any level has a clock, and whether this one does. */
  has_clock: z.boolean(),
  tells_hour: z.boolean(),
  has_long_actions: z.boolean(),
});
export type Contract = z.infer<typeof Contract>;

export type TokenType = "self" | "meter" | "affordance" | "body" | "item" | "effect" | "variable" | "clock";

/** The tokens of one type: `count` of them, each `width` numbers long, from `offset` on in a flat observation. */
export interface TokenGroup {
  type: TokenType;
  offset: number;
  count: number;
  width: number;
  /** What each token stands for. */
  names: string[];
  /** What each number of a token means. The first is always "present". */
  columns: string[];
}

/** A flat observation is its tokens laid end to end. Every number is from -1 to 1. */
export interface Layout {
  size: number;
  groups: TokenGroup[];
}

const numbered = (name: string, count: number): string[] => Array.from({ length: count }, (_, i) => `${name}_${i + 1}`);
const namesOf = (list: { name: string }[]): string[] => list.map(({ name }) => name);
const columnsOf = (name: string, width: number): string[] => (width === 1 ? [name] : numbered(name, width));
const valuesOf = (list: { width: number }[]): string[] =>
  columnsOf("value", Math.max(0, ...list.map(({ width }) => width)));

function spaceColumns(space: Contract["space"]): Pick<MeasuredSpace, "position" | "way"> {
  if (space.form === "measured") return space;
  const along = (name: string): string[] => space.axes.map((axis) => `${name}_${axis}`);
  return { position: space.axes, way: [...along("offset"), ...along("sign"), "distance", "underfoot"] };
}

export function layoutOf(contract: Contract): Layout {
  const { position, way } = spaceColumns(contract.space);
  const oneOf = (list: { name: string }[]): string[] => list.map(({ name }) => `is_${name}`);
  const itemVariables = contract.item_variables.flatMap(({ name, width }) => columnsOf(name, width));
  const wanted: [TokenType, names: string[], columns: string[]][] = [
    ["self", ["self"], contract.has_long_actions ? [...position, "busy"] : position],
    ["meter", namesOf(contract.meters), valuesOf(contract.meters)],
    ["affordance", namesOf(contract.affordances), [...way, "open", "progress"]],
    ["body", numbered("nearest", contract.bodies), [...way, ...oneOf(contract.kinds)]],
    [
      "item",
      [...numbered("slot", contract.slots), ...numbered("nearest", contract.items_in_sight)],
      [...way, "held", "age", ...oneOf(contract.items), ...itemVariables],
    ],
    ["effect", namesOf(contract.effects), ["intensity", "left"]],
    ["variable", namesOf(contract.variables), valuesOf(contract.variables)],
    ["clock", contract.has_clock ? ["hour"] : [], ["sine", "cosine"]],
  ];
  const layout: Layout = { size: 0, groups: [] };
  for (const [type, names, columns] of wanted.filter(([, names]) => names.length > 0)) {
    const [count, width] = [names.length, columns.length + 1];
    layout.groups.push({ type, offset: layout.size, count, width, names, columns: ["present", ...columns] });
    layout.size += count * width;
  }
  return layout;
}
