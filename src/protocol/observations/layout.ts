// Where each number of an observation lies, by what core/world/views/senses/contract.lua says of a world.
import { z } from "zod";
import { luaText } from "../shapes.js";

const named = z.array(z.object({ name: luaText }));
const sensed = z.array(
  z.object({ name: luaText, width: z.int(), bounds: z.tuple([z.number(), z.number()]).optional() }),
);

export const Contract = z.object({
  space: z.object({
    axes: z.array(z.string()),
    size: z.array(z.number()),
    is_grid: z.boolean(),
    wraps: z.boolean(),
    metric: z.enum(["euclidean", "manhattan", "chebyshev"]),
    reach: z.number(),
    window: z.number().optional(),
  }),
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

export function layoutOf(contract: Contract): Layout {
  const { axes } = contract.space;
  const way = [...axes.map((axis) => `offset_${axis}`), ...axes.map((axis) => `sign_${axis}`), "distance", "underfoot"];
  const oneOf = (list: { name: string }[]): string[] => list.map(({ name }) => `is_${name}`);
  const itemVariables = contract.item_variables.flatMap(({ name, width }) => columnsOf(name, width));
  const wanted: [TokenType, names: string[], columns: string[]][] = [
    ["self", ["self"], contract.has_long_actions ? [...axes, "busy"] : axes],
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
